name: linktally
description: Checks the links of a built site, and fails on an error that is not accepted as known.

inputs:
  folder:
    description: The built site
    required: true
  site:
    description: Its domain, with its path if it has one
    required: true
  accept-file:
    description: The rules of known issues, as --write-accept writes them
    default: ""
  fail-on:
    description: The findings or the severity that fail the step
    default: error

runs:
  using: composite
  steps:
    - name: Install linktally
      shell: bash
      run: command -v linktally || cargo install --locked --path "$GITHUB_ACTION_PATH/../.."
    - name: Check the links
      shell: bash
      env:
        FOLDER: ${{ inputs.folder }}
        SITE: ${{ inputs.site }}
        ACCEPT_FILE: ${{ inputs.accept-file }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        count=(linktally count "$FOLDER" --domain "$SITE" --summary ${ACCEPT_FILE:+--accept-file "$ACCEPT_FILE"})
        "${count[@]}" --output linktally.md
        # A step's summary takes 1 MiB.
        head -c 1000000 linktally.md >>"$GITHUB_STEP_SUMMARY"
        "${count[@]}" --output linktally.xml --fail-on "$FAIL_ON"
    - name: Publish the tickets and the JUnit report
      if: always()
      uses: actions/upload-artifact@v4
      with:
        name: linktally
        path: |
          linktally.md
          linktally.xml

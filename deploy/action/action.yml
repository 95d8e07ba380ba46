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
  artifact-name:
    description: The artifact with the tickets and the JUnit report. By default, each use has a name of its own.
    default: ""

runs:
  using: composite
  steps:
    - name: Install linktally
      shell: bash
      env:
        RELEASES: ${{ github.server_url }}/${{ github.action_repository || github.repository }}/releases/download
      run: bash "$GITHUB_ACTION_PATH/install"
    - name: Check the links
      id: check
      shell: bash
      env:
        FOLDER: ${{ inputs.folder }}
        SITE: ${{ inputs.site }}
        ACCEPT_FILE: ${{ inputs.accept-file }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: bash "$GITHUB_ACTION_PATH/check"
    - name: Publish the tickets and the JUnit report
      if: always() && steps.check.outputs.artifact-name
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact-name || steps.check.outputs.artifact-name }}
        path: |
          linktally.md
          linktally.xml

# Builds linktally for each system when a tag such as v0.2.0 is pushed, and attaches the files to a release.
name: Release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the version, by which the Action finds its release
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup default 1.95.0 && rustup component add llvm-tools
      - run: tests/run-command-line
      - run: deploy/build-release ${{ matrix.target }}
      - name: Install the wheel, and count with it
        run: |
          python -m pip install --no-index --find-links target/dist linktally
          linktally count tests/fixtures/audit/crawl.csv --summary
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist/linktally*
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Attach the files and their checksums to the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          CHANGELOG: ${{ github.server_url }}/${{ github.repository }}/blob/${{ github.ref_name }}/deploy/CHANGELOG.md
        run: |
          sha256sum linktally* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes "Before you upgrade, read the [changelog]($CHANGELOG)." linktally* SHA256SUMS

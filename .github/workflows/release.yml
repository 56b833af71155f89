name: Release

# A tag makes a draft release. A run by hand only builds, to try the six platforms.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    # Each runner builds for itself, as aws-lc needs a C compiler for its target.
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { runner: windows-11-arm, target: aarch64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      # The Windows runners have no NASM.
      AWS_LC_SYS_PREBUILT_NASM: "1"
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install && rustup target add "$TARGET"
      - run: cargo release-files --target "$TARGET"
      - name: Start what was built
        run: |
          unzip target/release-files/*.zip -d target/unzipped
          target/unzipped/terraform-provider-azfix_v* --version
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/release-files/*.zip
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build the task before any secret is in reach
        run: rustup toolchain install && cargo build --locked --example tasks
      - uses: actions/download-artifact@v4
        with:
          path: target/release-files
          merge-multiple: true
      - name: Sum up, and sign if there is a key
        env:
          GPG_PRIVATE_KEY: ${{ secrets.GPG_PRIVATE_KEY }}
          GPG_PASSPHRASE: ${{ secrets.GPG_PASSPHRASE }}
        run: |
          sign=()
          if [ -n "$GPG_PRIVATE_KEY" ]; then
            gpg --batch --import <<<"$GPG_PRIVATE_KEY"
            sign=(--sign "$(gpg --list-secret-keys --with-colons | awk -F: '$1 == "fpr" { print $10; exit }')")
          fi
          cargo release-files --no-build --tag "$GITHUB_REF_NAME" "${sign[@]}"
      - run: gh release create "$GITHUB_REF_NAME" target/release-files/* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

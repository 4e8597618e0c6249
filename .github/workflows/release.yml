name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: .github/package.sh ${{ matrix.target }}
        shell: bash
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          # The archive is named after the crate's version, so a tag that differs finds no file.
          path: target/dist/agent-receipt-${{ github.ref_name }}-${{ matrix.target }}.*
          if-no-files-found: error

  page:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup target add wasm32-unknown-unknown
      - run: cargo install --locked "wasm-bindgen-cli@$(sed -n 's/^wasm-bindgen = "=\(.*\)"$/\1/p' web/Cargo.toml)"
      - run: node web/build.mjs && mv target/web/agent-receipt.html "agent-receipt-$GITHUB_REF_NAME.html"
      - uses: actions/upload-artifact@v6
        with:
          name: page
          path: agent-receipt-*.html
          if-no-files-found: error

  # Apart from the build, so that no dependency's code runs with the right to write.
  publish:
    needs: [build, page]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: sha256sum agent-receipt-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes agent-receipt-* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}

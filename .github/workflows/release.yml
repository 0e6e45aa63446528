# On a release: publishes the site, and attaches it and the command's binaries to the release.
# In the repository's settings, set the source of Pages to "GitHub Actions", and let the
# environment `github-pages` deploy from tags.
name: Release

on:
  release:
    types: [published]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: release
  cancel-in-progress: false

jobs:
  site:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: actions/cache@v5
        with:
          path: ~/.cache/lanescope
          key: tools-${{ hashFiles('xtask/src/tools.rs') }}
      - run: cargo xtask test
      - uses: actions/upload-artifact@v7
        with:
          name: lanescope-site
          path: target/lanescope-site.tar.gz
      - uses: actions/upload-pages-artifact@v4
        with:
          path: dist

  # Each archive has the site beside the program, where `lanescope serve` looks for it.
  command:
    needs: site
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, platform: linux-x86_64 }
          - { runner: ubuntu-22.04-arm, platform: linux-aarch64 }
          - { runner: macos-latest, platform: macos-aarch64 }
          - { runner: windows-latest, platform: windows-x86_64, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      NAME: lanescope-${{ matrix.platform }}
      PROGRAM: lanescope${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo build --release --locked --package lanescope
      - uses: actions/download-artifact@v8
        with:
          name: lanescope-site
      - run: |
          mkdir -p "$NAME/site"
          tar -xzf lanescope-site.tar.gz -C "$NAME/site"
          cp "target/release/$PROGRAM" LICENSE README.md "$NAME"
          "$NAME/$PROGRAM" verify examples/01-dead-lanes.mir
          tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ env.NAME }}
          path: ${{ env.NAME }}.tar.gz

  attach:
    if: github.event_name == 'release'
    needs: command
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: lanescope-*
          merge-multiple: true
      - run: |
          sha256sum lanescope-*.tar.gz > SHA256SUMS
          gh release upload "$TAG" lanescope-*.tar.gz SHA256SUMS --clobber
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.release.tag_name }}

  pages:
    needs: site
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

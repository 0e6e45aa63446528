# Publishes the site. In the repository's settings, set the source of Pages to "GitHub Actions".
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: actions/cache@v4
        with:
          path: ~/.cache/lanescope
          key: tools-${{ hashFiles('xtask/src/tools.rs') }}
      - run: cargo xtask test
      - uses: actions/upload-artifact@v4
        with:
          name: lanescope-site
          path: target/lanescope-site.tar.gz
      - uses: actions/upload-pages-artifact@v3
        with:
          path: dist

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  prebuild:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Linux images, since a prebuild needs at least the glibc that it was built with.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-14, windows-2022]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup update stable
      - run: npm ci --ignore-scripts
      - run: npx playwright-core install --with-deps chromium
      - if: runner.os == 'Linux'
        run: sudo apt-get install -y redis-server
      - if: runner.os == 'macOS'
        run: brew install valkey
      - run: npm test
      - run: node test/package/install.mjs tarball
      - uses: actions/upload-artifact@v4
        with:
          name: prebuilds-${{ matrix.os }}
          path: prebuilds

  package:
    needs: prebuild
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup update stable
      - run: .ci/run
      - uses: actions/download-artifact@v4
        with:
          pattern: prebuilds-*
          path: prebuilds
          merge-multiple: true
      - run: npm pack
      - uses: actions/upload-artifact@v4
        with:
          name: tarball
          path: spectrograde-*.tgz

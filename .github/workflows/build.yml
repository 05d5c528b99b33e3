# The commands of docs/development/building.md, on each system. A tag such as v0.3.0 also makes a release.
name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle needs a system as new as the one that built it, so this is the oldest on offer.
        system: [windows-latest, macos-latest, ubuntu-22.04]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install what Qt needs on Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb xauth fonts-noto-cjk
          sudo "$(command -v python)" -B -c "import sys; sys.path.insert(0, 'scripts'); import system; system.require('Qt', system.QT_LIBRARIES)"
      - run: python scripts/dev.py test
      - uses: actions/setup-java@v4
        if: runner.os == 'Linux'
        with:
          distribution: temurin
          java-version: "17"
      - run: python scripts/dev.py slow
        if: runner.os == 'Linux'
      - run: python scripts/dev.py bundle
      - run: python scripts/dev.py installs
      - uses: actions/upload-artifact@v4
        with:
          name: bundle-${{ runner.os }}
          path: dist/CycleSwap-*.zip*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Attach the three zips
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --title "CycleSwap $GITHUB_REF_NAME" --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

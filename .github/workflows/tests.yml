name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/setup-node@v6
        with:
          node-version: 24

      - if: runner.os == 'Linux'
        run: make test

      # Students' code is confined on Linux alone, so the other two run the tests that grade nothing.
      - if: runner.os != 'Linux'
        run: python -m pip install --requirement requirements.txt
      - if: runner.os != 'Linux'
        name: Test the package and the handouts
        env:
          PYTHONUTF8: "1"
        run: >-
          python -m pytest tests/core tests/quantization tests/simulation tests/survey
          tests/training tests/chapters tests/checks/test_zoo.py tests/handouts
      - if: runner.os != 'Linux'
        name: Run the students' and instructors' commands
        run: python -m pytest -m platforms tests/platforms/test_windows.py
      - if: runner.os != 'Linux'
        run: floatbook build

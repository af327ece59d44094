name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt
      - run: rustup override set 1.95.0
      - uses: Swatinem/rust-cache@v2
      - run: cargo fmt --check
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked
      - name: Run install.ps1 in Windows PowerShell 5.1
        if: runner.os == 'Windows'
        run: cargo test --locked --test suite install_ps1 -- --ignored
      - name: Check the scripts, and each way to install
        if: runner.os == 'Linux'
        run: |
          shellcheck installers/install.sh scripts/*.sh
          scripts/check-installs.sh

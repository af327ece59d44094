name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # Tells the programs where to look for updates.
  CURSOR_USAGE_REPOSITORY: ${{ github.repository }}

jobs:
  version:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the package's version
        run: |
          version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::the tag is $GITHUB_REF_NAME, but Cargo.toml says $version"
            exit 1
          fi

  test:
    needs: version
    uses: ./.github/workflows/test.yml

  # Made once, since a program that is built for another processor cannot print it.
  manual:
    needs: version
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95.0 --profile minimal
      - run: cargo +1.95.0 run --locked --no-default-features -- completions man >cursor-usage.1
      - uses: actions/upload-artifact@v7
        with:
          name: manual
          path: cursor-usage.1
          if-no-files-found: error

  build:
    needs: manual
    strategy:
      matrix:
        include:
          - { target: aarch64-apple-darwin, os: macos-latest }
          - { target: x86_64-apple-darwin, os: macos-latest, cross: true }
          - { target: aarch64-pc-windows-msvc, os: windows-latest, cross: true }
          - { target: x86_64-pc-windows-msvc, os: windows-latest }
          - { target: aarch64-unknown-linux-musl, os: ubuntu-24.04-arm }
          - { target: x86_64-unknown-linux-musl, os: ubuntu-24.04 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95.0 --profile minimal --target "$TARGET"
      - run: rustup override set 1.95.0
      # As in scripts/platforms.sh, whose build is the measured one. Zig also replaces musl's
      # slow allocator.
      - if: runner.os == 'Linux'
        run: |
          python3 -m venv "$RUNNER_TEMP/zig"
          "$RUNNER_TEMP/zig/bin/pip" install -r scripts/zig-requirements.txt
          PATH=$RUNNER_TEMP/zig/bin:$PATH cargo zigbuild --locked --release --target "$TARGET"
      - if: runner.os != 'Linux'
        run: cargo build --locked --release --target "$TARGET"
      - name: Have these very programs do the main job
        if: ${{ !matrix.cross }}
        run: cargo test --locked --test suite releases::elsewhere
        env:
          PROGRAMS_UNDER_TEST: ${{ github.workspace }}/target/${{ matrix.target }}/release
      - run: scripts/check-size.sh "target/$TARGET/release"
      - uses: actions/download-artifact@v8
        with:
          name: manual
          path: manual
      - run: scripts/package.sh programs dist "$TARGET" "target/$TARGET/release" manual/cursor-usage.1
      - uses: actions/upload-artifact@v7
        with:
          name: programs-${{ matrix.target }}
          path: dist
          if-no-files-found: error

  release:
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v8
        with:
          pattern: programs-*
          path: dist
          merge-multiple: true
      - run: scripts/package.sh installers dist "$GITHUB_REPOSITORY"
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          options=(--verify-tag --generate-notes)
          # The installers and `update` never take a pre-release.
          if [[ $GITHUB_REF_NAME == *-* ]]; then options+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${options[@]}" dist/*

  crate:
    needs: release
    if: vars.PUBLISH_CRATE == 'true'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95.0 --profile minimal
      - name: Name the repository, for cargo-binstall and the update check
        run: |
          grep -q '^repository =' Cargo.toml ||
            sed -i "/^license =/a repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\"" Cargo.toml
      - run: cargo +1.95.0 publish --locked --allow-dirty
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}

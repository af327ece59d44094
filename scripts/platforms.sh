#!/usr/bin/env bash
# Checks the other platforms from Debian or Ubuntu on x86-64.
#
#   scripts/platforms.sh                 all three checks
#   scripts/platforms.sh windows [ARGS]  the tests of the Windows build, under Wine
#   scripts/platforms.sh macos           clippy for Apple silicon; linking needs Apple's SDK
#   scripts/platforms.sh musl            the static Linux release
#
# Needs micromamba and python3, and installs the rest: Debian's MinGW and Wine, and under
# CROSS_DIR a compiler with the source of std, so that no target has to be added with rustup.
set -euo pipefail
cd "$(dirname "$0")/.."

cross=${CROSS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/cursor-usage-cross}
rust=1.95.0
wine=/usr/lib/wine/wine64

export PATH=$cross/rust/bin:$cross/zig/bin:$PATH
export RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR=$cross/target CARGO_INCREMENTAL=0
export WINEPREFIX=$cross/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml=' LC_ALL=C.UTF-8

set_up_rust() {
    [[ -x $cross/rust/bin/cargo ]] ||
        micromamba create -qy -p "$cross/rust" -c conda-forge "rust=$rust" "rust-src=$rust"
}

set_up_zig() {
    [[ -x $cross/zig/bin/cargo-zigbuild ]] && return
    python3 -m venv "$cross/zig"
    "$cross/zig/bin/pip" install -q -r scripts/zig-requirements.txt
}

set_up_wine() {
    if [[ ! -x $wine ]] || ! command -v x86_64-w64-mingw32-gcc >/dev/null; then
        local as_root=()
        ((EUID == 0)) || as_root=(sudo)
        "${as_root[@]}" apt-get update -q
        "${as_root[@]}" apt-get install -qy --no-install-recommends -o DPkg::Lock::Timeout=300 \
            gcc-mingw-w64-x86-64-win32 wine wine64
    fi
    local random=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
    [[ -f $random ]] && return
    "$wine" wineboot --init
    # Rust's std imports this library, which Wine 8 lacks.
    x86_64-w64-mingw32-gcc -shared -xc - -ladvapi32 -o "$random" <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
C
}

windows() {
    set_up_wine
    CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=$wine \
        cargo test --locked -Zbuild-std --target x86_64-pc-windows-gnu "$@"
}

macos() {
    set_up_zig
    cargo-zigbuild clippy --locked -Zbuild-std --target aarch64-apple-darwin --all-targets -- -D warnings
}

musl() {
    set_up_zig
    local target=x86_64-unknown-linux-musl
    # A std built from source comes without musl's start-up objects; zig supplies them.
    CARGO_TARGET_X86_64_UNKNOWN_LINUX_MUSL_RUSTFLAGS='-C link-self-contained=no' \
        cargo-zigbuild build --locked -Zbuild-std=std,panic_abort --target $target --release
    scripts/check-size.sh "$CARGO_TARGET_DIR/$target/release"
}

mkdir -p "$cross"
set_up_rust
case ${1:-all} in
    all) for check in windows macos musl; do $check; done ;;
    windows | macos | musl) "$@" ;;
    *) echo "usage: $0 [windows [CARGO TEST ARGUMENTS] | macos | musl]" >&2; exit 2 ;;
esac

#!/bin/sh
# Installs cursor-usage and its hook without root, then runs `cursor-usage install`.
# From a checkout it builds them; anywhere else it downloads the newest release.
set -eu

# `owner/name` on GitHub, filled in by the release workflow.
repository=''

usage() {
    cat <<'TEXT'
Usage: install.sh [OPTIONS]

Puts cursor-usage and its hook in ~/.local/bin, or in CURSOR_USAGE_INSTALL_DIR, then runs
`cursor-usage install` with the options, such as --mcp. That sets up each host that you use.
TEXT
}

fail() {
    printf 'error: %s\n' "$1" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null
}

# Building OpenSSL takes half of a first build, and the system's gets security updates.
has_system_openssl() {
    [ "$(uname -s)" = Linux ] && pkg-config --atleast-version 1.1.1 openssl 2>/dev/null
}

need_build_tools() {
    missing=''
    cargo --version >/dev/null 2>&1 || missing="
  cargo: install Rust from https://rustup.rs"
    if [ "$(uname -s)" = Darwin ]; then
        xcode-select -p >/dev/null 2>&1 || missing="$missing
  cc: run xcode-select --install"
    else
        tools='' needed='cc make perl'
        ! has_system_openssl || needed=cc
        for tool in $needed; do
            has "$tool" || tools="${tools:+$tools, }$tool"
        done
        [ -z "$tools" ] || missing="$missing
  $tools: run sudo apt install build-essential perl (Fedora: sudo dnf install gcc make perl)"
    fi
    [ -z "$missing" ] || fail "building from a checkout needs tools that are missing:$missing"
}

# A subshell, so that the wider PATH is not taken for the user's.
build() (
    PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    need_build_tools
    echo "Building cursor-usage. The first time, this takes several minutes."
    set -- --release --locked --manifest-path "$1"
    ! has_system_openssl || set -- "$@" --no-default-features
    cargo build "$@" || fail "the build failed; nothing was changed"
    # Only cargo knows where its settings put the programs.
    cargo run --quiet "$@" -- update --copy-to "$folder"
)

find_target() {
    case $(uname -s) in
        Linux) system=unknown-linux-musl ;;
        Darwin) system=apple-darwin ;;
        MINGW* | MSYS* | CYGWIN*) fail "on Windows, run install.ps1 in PowerShell" ;;
        *) fail "there is no release for $(uname -s); run this script from a checkout to build one" ;;
    esac
    case $(uname -m) in
        x86_64 | amd64) processor=x86_64 ;;
        aarch64 | arm64) processor=aarch64 ;;
        *) fail "there is no release for $(uname -m); run this script from a checkout to build one" ;;
    esac
    # Under Rosetta, uname names the processor that is being imitated.
    if [ $system = apple-darwin ] && [ "$(sysctl -n sysctl.proc_translated 2>/dev/null)" = 1 ]; then
        processor=aarch64
    fi
    target=$processor-$system
}

is_loopback() {
    printf '%s\n' "$1" | grep -Eq '^https?://(localhost|127(\.[0-9]+){3}|\[::1\])(:[0-9]+)?(/|$)'
}

need_secure() {
    case $1 in
        https://*) ;;
        *) is_loopback "$1" || fail "releases are fetched over https only, or from this machine" ;;
    esac
}

# Saves the address $1 as the file $2 in the work folder.
fetch() {
    need_secure "$1"
    if is_loopback "$1"; then set -- "$@" --noproxy '*'; else set -- "$@" --proto '=https'; fi
    url=$1 file=$2
    shift 2
    reached=$(curl --fail --silent --show-error --location --globoff --connect-timeout 20 \
        --speed-time 30 --write-out '%{url_effective}' --output "$work/$file" "$@" --url "$url") ||
        fail "could not download $file; nothing was changed, so check the connection and try again"
    need_secure "$reached"
}

fetch_asset() {
    if [ -f "$work/release.json" ]; then
        url=$(grep -Eo '"browser_download_url"[[:space:]]*:[[:space:]]*"[^"]*"' "$work/release.json" |
            cut -d '"' -f 4 | sed 's,\\/,/,g' | grep -E "/$1(\?|\$)" | head -n 1)
        [ -n "$url" ] || fail "the release has no $1"
    else
        # Not through GitHub's API, whose hourly allowance a whole office shares.
        url=https://github.com/$repository/releases/latest/download/$1
    fi
    fetch "$url" "$1"
}

sha256() {
    if has sha256sum; then sha256sum; else shasum -a 256; fi | cut -c 1-64
}

# A subshell, so that the work folder is gone before `install` starts.
download() (
    [ -n "${CURSOR_USAGE_UPDATE_URL:-}$repository" ] ||
        fail "this script does not know where releases are published; run it from a checkout, or set CURSOR_USAGE_UPDATE_URL"
    for tool in curl tar gzip; do
        has $tool || fail "$tool is missing; install it with your package manager"
    done
    has sha256sum || has shasum || fail "sha256sum is missing; install coreutils"
    find_target
    archive=cursor-usage-$target.tar.gz
    # Not in /tmp, where some systems let no program run.
    work=$(mktemp -d "$HOME/.cursor-usage-download.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    trap 'exit 1' HUP INT TERM

    echo "Downloading $archive."
    [ -z "${CURSOR_USAGE_UPDATE_URL:-}" ] || fetch "$CURSOR_USAGE_UPDATE_URL" release.json
    fetch_asset "$archive.sha256"
    fetch_asset "$archive"
    [ "$(sha256 <"$work/$archive")" = "$(head -c 64 "$work/$archive.sha256" | tr A-F a-f)" ] ||
        fail "$archive does not match its SHA-256 checksum; nothing was changed, so try again later"
    (cd "$work" && tar -xzf "$archive") || fail "could not unpack $archive; nothing was changed"
    "$work/cursor-usage" update --copy-to "$folder" --released || fail "nothing was installed"
)

quoted() {
    printf "'%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")"
}

advise_on_path() {
    found=$(command -v cursor-usage) || found=''
    [ "$found" != "$folder/cursor-usage" ] || return 0
    if [ -n "$found" ]; then
        printf '\nAnother cursor-usage comes first on your PATH: %s\n' "$found"
    else
        printf '\nThe hook works as it is, but the cursor-usage command is not on your PATH.\n'
    fi
    # shellcheck disable=SC2016 # The user's shell is to expand it.
    if [ "$folder" = "$HOME/.local/bin" ]; then word='"$HOME/.local/bin"'; else word=$(quoted "$folder"); fi
    case ${SHELL:-}:$(uname -s) in
        */fish:*) printf 'Run this once:\n  fish_add_path %s\n' "$word" && return ;;
        */zsh:*) profile=.zshrc ;;
        */bash:Darwin) profile=.bash_profile ;;
        */bash:*) profile=.bashrc ;;
        *) profile=.profile ;;
    esac
    printf 'Run this line, and add it to ~/%s:\n  export PATH=%s:%s\n' "$profile" "$word" "\"\$PATH\""
}

main() {
    case ${1:-} in -h | --help) usage && return ;; esac
    [ -d "${HOME:-}" ] || fail "could not find your home folder; set HOME"
    # sudo may keep the user's HOME, and the user could not write to what root makes there.
    if [ "$(id -u 2>/dev/null)" = 0 ] && [ -z "$(find "$HOME/." -prune -user 0)" ]; then
        fail "this is running as root, but $HOME belongs to another user; run it as that user, without sudo"
    fi
    folder=${CURSOR_USAGE_INSTALL_DIR:-$HOME/.local/bin}
    case $folder in
        /*) ;;
        \~/*) folder=$HOME/${folder#??} ;;
        *) folder=$PWD/$folder ;;
    esac
    folder=${folder%/}

    # Piped into a shell, $0 is that shell, and stdin is this script.
    case $0 in *.sh) piped=false ;; *) piped=true ;; esac
    manifest=$(dirname -- "$0")/../Cargo.toml
    if ! $piped && grep -qs '^name = "cursor-usage"' "$manifest"; then
        build "$manifest" </dev/null
    else
        download </dev/null
    fi

    echo
    status=0
    # `install` may ask a question, which needs the keyboard.
    if $piped && [ -t 1 ] && (: </dev/tty) 2>/dev/null; then
        "$folder/cursor-usage" install "$@" </dev/tty || status=$?
    else
        "$folder/cursor-usage" install "$@" || status=$?
    fi
    advise_on_path
    return $status
}

# In braces, so that a download cut short anywhere runs nothing.
{ main "$@"; }

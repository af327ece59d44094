#!/bin/sh
# Makes the files of a release in OUT.
#
#   scripts/package.sh programs OUT TARGET FOLDER [MAN]   the archive of FOLDER's programs, and its SHA-256
#   scripts/package.sh installers OUT OWNER/NAME          both installers, set to download from there
#
# MAN is the man page, for programs that cannot run on this machine to print it.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)

programs() {
    archive=cursor-usage-$2.tar.gz
    suffix=''
    [ ! -f "$3/cursor-usage.exe" ] || suffix=.exe
    work=$(mktemp -d)
    trap 'rm -r "$work"' EXIT
    if [ $# = 4 ]; then cat "$4"; else "$3/cursor-usage$suffix" completions man; fi >"$work/cursor-usage.1"
    # Without the variable, macOS adds a hidden file for each one's attributes.
    COPYFILE_DISABLE=1 tar -czf - -C "$(cd "$3" && pwd)" "cursor-usage$suffix" "cursor-usage-hook$suffix" \
        -C "$root" LICENSE README.md -C "$work" cursor-usage.1 >"$1/$archive"
    cd "$1"
    if command -v sha256sum >/dev/null; then sha256sum "$archive"; else shasum -a 256 "$archive"; fi >"$archive.sha256"
}

installers() {
    for name in install.sh install.ps1; do
        sed "s|\(repository *= *\)''|\1'$2'|" "$root/installers/$name" >"$1/$name"
        grep -q "'$2'" "$1/$name"
    done
}

case ${1:-}:$# in
    programs:4 | programs:5 | installers:3) mkdir -p "$2" && "$@" ;;
    *) sed -n 's/^#  /usage:/p' "$0" >&2 && exit 2 ;;
esac

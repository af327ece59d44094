#!/bin/sh
# Installs the programs outside the checkout in three ways, and has each pair do the main job:
# from the archive, from the packaged crate, and from git (which sees only what is committed).
#
# It makes debug builds in the usual target folder, so that no dependency is built again.
set -eu
cd "$(dirname "$0")/.."
mkdir -p "${CARGO_TARGET_DIR:=target}"
CARGO_TARGET_DIR=$(cd "$CARGO_TARGET_DIR" && pwd)
export CARGO_TARGET_DIR
work=$(mktemp -d)
trap 'rm -rf "$work"; forget' EXIT

# In one target folder, cargo takes a build of one copy of our source for a build of another.
forget() {
    cargo clean --quiet --locked --package cursor-usage
}

forget
cargo build --locked
scripts/package.sh programs "$work" host "$CARGO_TARGET_DIR/debug"
mkdir -p "$work/archive/bin" "$work/source"
tar -xzf "$work/cursor-usage-host.tar.gz" -C "$work/archive/bin"

cargo package --locked --no-verify --allow-dirty --target-dir "$work/packaged"
tar -xzf "$work"/packaged/package/*.crate -C "$work/source" --strip-components 1
forget
cargo install --locked --debug --root "$work/crate" --path "$work/source"
rm -r "$work/source"

forget
cargo install --locked --debug --root "$work/git" --git "file://$PWD"
forget

for way in archive crate git; do
    echo "Installed from: $way"
    PROGRAMS_UNDER_TEST=$work/$way/bin cargo test --locked --quiet --test suite -- \
        --exact releases::elsewhere::installed_programs_do_the_main_job >"$work/log" || true
    # Cargo would also succeed if no test had that name.
    grep ' 1 passed' "$work/log" || { cat "$work/log" && exit 1; }
done

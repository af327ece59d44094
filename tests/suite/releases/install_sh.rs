//! What only `install.sh` meets: a pipe, a shell's profile, and a machine without build tools.

use std::fs;
use std::os::unix::fs::symlink;

use super::server::{Releases, archive_name, real_archive, target};
use super::{BIN, MARK, installed, source};
use crate::support::{CLI, Home, assert_has, run};

fn script() -> Vec<u8> {
    fs::read(source("installers/install.sh")).unwrap()
}

/// Puts a shell script first on the PATH. A shell writes it, so that no test's child has it open.
fn stand_in(home: &mut Home, name: &str, body: &str) {
    let write = r#"mkdir -p tools && cat >"tools/$0" && chmod +x "tools/$0""#;
    run(
        home.command("sh").args(["-c", write, name]),
        format!("#!/bin/sh\n{body}\n").as_bytes(),
    )
    .ok();
    let path = format!("{}:/usr/bin:/bin", home.path("tools").display());
    home.set("PATH", path);
}

#[test]
fn piped_it_installs_and_gives_a_path_line_that_works() {
    let mut home = Home::new();
    Releases::of(&mut home).publish(&archive_name(), real_archive());
    home.set("SHELL", "/bin/zsh")
        .set("CURSOR_USAGE_INSTALL_DIR", "~/my $tools/");
    let said = run(
        home.command("sh").args(["-s", "--", "--host", "claude"]),
        &script(),
    )
    .ok();
    assert_has(&said, &["Installed for Claude Code", "~/.zshrc"]);

    let line = format!("{}; command -v cursor-usage", said.lines().last().unwrap());
    let found = run(home.command("sh").args(["-c", &line]), b"").ok();
    assert_eq!(
        found.trim(),
        home.path("my $tools/cursor-usage").to_str().unwrap()
    );
}

#[test]
fn cut_short_it_does_nothing() {
    let mut home = Home::new();
    let (releases, script) = (Releases::of(&mut home), script());
    let end = script.trim_ascii_end().len();
    for length in (0..end).step_by(211).chain(end - 20..end) {
        run(&mut home.command("sh"), &script[..length]);
    }
    assert!(releases.requests().is_empty() && home.files().is_empty());
    run(&mut home.command("sh"), &script[..end]);
    assert_eq!(releases.requests().len(), 1);
}

#[test]
fn a_published_copy_downloads_from_its_repository() {
    let mut home = Home::new();
    let mut package = home.command(source("scripts/package.sh"));
    run(package.args(["installers", "out", "owner/name"]), b"").ok();
    assert_has(
        &home.read("out/install.ps1"),
        &["$repository = 'owner/name'"],
    );

    stand_in(&mut home, "curl", r#"echo "$@" >&2; exit 1"#);
    home.set("CURSOR_USAGE_UPDATE_URL", "");
    let url = format!(
        "https://github.com/owner/name/releases/latest/download/cursor-usage-{}",
        target()
    );
    assert_has(
        &run(home.command("sh").arg("out/install.sh"), b"").fails(1),
        &[&url, "--proto =https"],
    );
}

/// A real build takes minutes; `scripts/check-installs.sh` makes one.
#[test]
fn in_a_checkout_it_has_cargo_build_the_programs() {
    let mut home = Home::new();
    let cargo = r#"echo "$@" >>cargo.log; [ "$1" = run ] || exit 0
        while [ "$1" != -- ]; do shift; done; shift; exec "$BUILT" "$@""#;
    stand_in(&mut home, "cargo", cargo);
    for tool in ["cc", "make", "perl"] {
        stand_in(&mut home, tool, "");
    }
    stand_in(&mut home, "pkg-config", "[ -f has-openssl ]");
    home.set("BUILT", CLI);

    let said = run(home.command("sh").arg(source("installers/install.sh")), b"").ok();
    assert_has(
        &said,
        &[
            "Installed for Cursor",
            r#"export PATH="$HOME/.local/bin":"$PATH""#,
        ],
    );
    assert_has(&home.read("cargo.log"), &["build --release --locked"]);
    assert!(installed(&home, "cursor-usage-hook").exists() && !home.path(BIN).join(MARK).exists());

    let builds_with_the_systems_openssl = || {
        let log = home.read("cargo.log");
        log.matches("--no-default-features").count()
    };
    assert_eq!(builds_with_the_systems_openssl(), 0);
    home.write("has-openssl", "");
    run(home.command("sh").arg(source("installers/install.sh")), b"").ok();
    let expected = if cfg!(target_os = "linux") { 2 } else { 0 };
    assert_eq!(builds_with_the_systems_openssl(), expected);
}

#[test]
fn an_archive_holds_the_man_page() {
    let mut home = Home::new();
    stand_in(&mut home, "cursor-usage", r#"echo "page from $*""#);
    stand_in(&mut home, "cursor-usage-hook", "");
    let mut package = home.command(source("scripts/package.sh"));
    run(package.args(["programs", "out", "any", "tools"]), b"").ok();
    let mut tar = home.command("tar");
    tar.args(["-xzOf", "out/cursor-usage-any.tar.gz", "cursor-usage.1"]);
    assert_eq!(run(&mut tar, b"").ok(), "page from completions man\n");
}

#[test]
fn on_a_fresh_machine_it_names_every_missing_tool() {
    let mut home = Home::new();
    let tools = home.path("tools");
    fs::create_dir(&tools).unwrap();
    for tool in ["dirname", "grep", "uname"] {
        symlink(which::which(tool).unwrap(), tools.join(tool)).unwrap();
    }
    home.set("PATH", tools);

    let said = run(
        home.command("/bin/sh").arg(source("installers/install.sh")),
        b"",
    )
    .fails(1);
    let compiler = if cfg!(target_os = "macos") {
        "xcode-select"
    } else {
        "cc, make, perl: run"
    };
    assert_has(
        &said,
        &["cargo: install Rust from https://rustup.rs", compiler],
    );
    assert!(!home.path(BIN).exists());
}

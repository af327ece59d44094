//! `update` replacing both programs, or neither.

use std::fs;
use std::process::Stdio;

use super::server::{Releases, archive_name, real_archive};
use super::{BIN, MARK, NAMES, VERSION, installed, listing};
use crate::setup::{SETTINGS, install_as_0_1_0};
use crate::support::{CLI, HOOK, Home, Outcome, assert_has, run};

/// A home with the programs put in place as the installers do it.
fn release_install() -> (Home, Releases) {
    let mut home = Home::new();
    let releases = Releases::of(&mut home);
    home.run(&["update", "--copy-to", BIN, "--released"]).ok();
    (home, releases)
}

fn update(home: &Home, options: &[&str]) -> Outcome {
    run(
        home.command(installed(home, "cursor-usage"))
            .arg("update")
            .args(options),
        b"",
    )
}

#[track_caller]
fn assert_version(home: &Home, version: &str) {
    for name in NAMES {
        let said = run(home.command(installed(home, name)).arg("--version"), b"").ok();
        assert_eq!(said.trim(), format!("{name} {version}"));
    }
}

#[test]
fn both_programs_are_replaced_while_they_run() {
    let (home, releases) = release_install();
    releases.publish(&archive_name(), real_archive());
    let before = listing(&home.path(BIN));
    let mut server = home.command(installed(&home, "cursor-usage"));
    let mut server = server.arg("mcp").stdin(Stdio::piped()).spawn().unwrap();

    assert_has(&update(&home, &[]).ok(), &["Updated cursor-usage"]);
    for (name, built) in NAMES.into_iter().zip([CLI, HOOK]) {
        let path = installed(&home, name);
        let file = path.file_name().unwrap().to_str().unwrap();
        assert_ne!(listing(&home.path(BIN))[file], before[file]);
        assert!(fs::read(&path).unwrap() == fs::read(built).unwrap());
    }
    assert_version(&home, VERSION);
    assert!(server.try_wait().unwrap().is_none());
    assert!(server.wait().unwrap().success());

    // Windows kept the old program while it ran. The next daily check clears it away.
    fs::remove_file(home.path(".cursor-usage/update.json")).unwrap();
    run(
        home.command(installed(&home, "cursor-usage"))
            .arg("refresh"),
        b"",
    );
    assert!(listing(&home.path(BIN)).keys().eq(before.keys()));
}

#[test]
fn an_update_brings_the_hook_entries_up_to_date() {
    let (home, releases) = release_install();
    install_as_0_1_0(&home);
    releases.publish(&archive_name(), real_archive());
    assert_has(&update(&home, &[]).ok(), &["Updated our hook entries"]);
    assert!(home.read(SETTINGS).contains("PostToolBatch"));
}

#[test]
fn the_background_finishes_an_update_that_0_1_0_made() {
    let (home, _releases) = release_install();
    install_as_0_1_0(&home);
    home.config("update-check", "off");
    let record = r#"{"checkedBy": "0.1.0", "lastCheckedAt": "2027-01-01T00:00:00Z"}"#;
    home.write(".cursor-usage/update.json", record);
    let refresh = || {
        run(
            home.command(installed(&home, "cursor-usage"))
                .arg("refresh"),
            b"",
        )
    };
    refresh();
    assert!(home.read(SETTINGS).contains("PostToolBatch"));

    // It does so once. What the user changes afterwards stays.
    install_as_0_1_0(&home);
    refresh();
    assert!(!home.read(SETTINGS).contains("PostToolBatch"));
}

#[test]
fn a_broken_release_changes_nothing() {
    let (home, releases) = release_install();
    let before = listing(&home.path(BIN));
    releases.break_in_turn(&archive_name(), "does not run", |words| {
        assert_has(
            &update(&home, &[]).fails(1),
            &["could not update to 99.0.0", words],
        );
        assert_eq!(listing(&home.path(BIN)), before);
    });
    assert_version(&home, VERSION);
}

#[test]
fn check_and_dismiss_download_nothing() {
    let (home, releases) = release_install();
    releases.publish(&archive_name(), b"");
    assert_has(
        &update(&home, &["--check"]).ok(),
        &["99.0.0 is out", "Run `cursor-usage update`"],
    );
    assert_has(
        &update(&home, &["--dismiss"]).ok(),
        &["99.0.0 is dismissed"],
    );
    assert_eq!(releases.requests().len(), 1);
}

#[test]
fn a_copy_that_is_not_ours_is_left_to_its_owner() {
    let (home, releases) = release_install();
    releases.publish(&archive_name(), b"");
    let advice = || {
        update(&home, &["--json"]).json()["howToUpdate"]
            .as_str()
            .unwrap()
            .to_owned()
    };

    let list = home.write(
        ".local/.crates.toml",
        "[v1]\n\"cursor-usage 0.1.0 (path+file:///x)\" = []",
    );
    assert_has(&advice(), &["cargo install"]);
    fs::remove_file(list).unwrap();
    // A build from source takes the place of the release.
    home.run(&["update", "--copy-to", BIN]).ok();
    assert!(!home.path(BIN).join(MARK).exists());
    assert_has(&advice(), &["installers"]);
    assert!(
        releases
            .requests()
            .iter()
            .all(|request| request.starts_with("GET /latest "))
    );
}

#[test]
fn the_first_program_is_put_back_when_the_second_cannot_be_replaced() {
    let home = Home::new();
    fs::create_dir_all(installed(&home, "cursor-usage").join("in the way")).unwrap();
    let hook = installed(&home, "cursor-usage-hook");
    fs::write(&hook, "the old hook").unwrap();

    assert_has(
        &home.run(&["update", "--copy-to", BIN]).fails(1),
        &["could not replace"],
    );
    assert!(fs::read(hook).unwrap() == b"the old hook");
    assert_eq!(listing(&home.path(BIN)).len(), 2);
}

/// Shell scripts stand in for the programs of other versions.
#[cfg(unix)]
mod other_versions {
    use super::*;
    use crate::releases::server::archive;

    fn publish(releases: &Releases, scripts: &[&str]) {
        let scripts: Vec<_> = scripts
            .iter()
            .map(|line| format!("#!/bin/sh\n{line}\n"))
            .collect();
        let programs: Vec<_> = scripts.iter().map(String::as_bytes).collect();
        releases.publish(&archive_name(), &archive(&programs));
    }

    #[test]
    fn only_a_whole_working_pair_is_taken() {
        let (home, releases) = release_install();
        let cli = "echo cursor-usage 99.0.0";
        for (scripts, words) in [
            (&[cli][..], "holds no cursor-usage-hook"),
            (&[cli, "exit 1"], "cursor-usage-hook does not run"),
            (&[cli, "echo hello"], "some other program"),
            (
                &[cli, "echo cursor-usage-hook 98.0.0"],
                "its hook is 98.0.0",
            ),
        ] {
            publish(&releases, scripts);
            assert_has(&update(&home, &[]).fails(1), &[words]);
            assert_version(&home, VERSION);
        }
    }

    #[test]
    fn a_link_on_the_path_leads_to_the_real_pair() {
        let (home, releases) = release_install();
        publish(
            &releases,
            &["echo cursor-usage 99.0.0", "echo cursor-usage-hook 99.0.0"],
        );
        let link = home.path("link");
        std::os::unix::fs::symlink(installed(&home, "cursor-usage"), &link).unwrap();

        let outcome = run(home.command(&link).args(["update", "--json"]), b"");
        assert_eq!(outcome.json()["installed"], "99.0.0");
        assert_version(&home, "99.0.0");
        assert!(link.is_symlink());
        assert_eq!(listing(&home.path(BIN)).len(), 3);
    }
}

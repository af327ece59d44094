//! Ways in which a user could be stuck: a full disk, and `sudo`.

use std::os::unix::fs::{MetadataExt, chown};

use crate::support::*;

#[test]
#[ignore = "needs to mount a small disk, with unshare"]
fn uninstall_works_on_a_full_disk() {
    let home = Home::new();
    let script = r#"
        mkdir small && mount -t tmpfs -o size=512k none small && cd small || exit
        export HOME="$PWD"
        mkdir .claude .cursor
        printf '{"model": "opus"}' >.claude/settings.json
        printf '{"version": 1, "hooks": {}}' >.cursor/hooks.json
        "$0" install >/dev/null || exit
        cat /dev/zero >filler 2>/dev/null
        "$0" uninstall >/dev/null && cat .claude/settings.json .cursor/hooks.json"#;
    let mut shell = home.command("unshare");
    shell.args(["--map-root-user", "--mount", "sh", "-c", script, CLI]);
    let originals = r#"{"model": "opus"}{"version": 1, "hooks": {}}"#;
    assert_eq!(run(&mut shell, b"").ok(), originals);
}

#[test]
fn root_is_refused_in_another_users_home() {
    let home = Home::new();
    let is_root = home.root.metadata().unwrap().uid() == 0;
    // Only root can be in this trap, and only root can give a home away.
    if !is_root || chown(&home.root, Some(1000), None).is_err() {
        return;
    }
    for command in ["install", "doctor", "update"] {
        assert_has(&home.run(&[command]).fails(1), &["without sudo"]);
    }
    let script = include_bytes!("../../../installers/install.sh");
    assert_has(
        &run(&mut home.command("sh"), script).fails(1),
        &["without sudo"],
    );
    assert_eq!(home.root.read_dir().unwrap().count(), 0);
}

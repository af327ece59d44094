//! Storing through ruflo: shell scripts stand in for it, and the last tests use the real one.
#![cfg(unix)]

use std::path::Path;

use super::*;
use crate::support::{assert_has, run};

/// Logs its call, and keeps the value for `retrieve`.
const HONEST: &str = r#"echo "${0##*/} $RUFLO_DAEMON_AUTOSTART $CLAUDE_FLOW_AUTO_UPDATE $*" >> calls
for argument; do [ "$last" = --value ] && printf %s "$argument" > value; last=$argument; done
cat value"#;

/// A home whose PATH holds these scripts and `cat`, and nothing else.
fn home_with_programs(programs: &[(&str, &str)]) -> Home {
    let mut home = home_with([call(1)]);
    fs::create_dir(home.path("bin")).unwrap();
    std::os::unix::fs::symlink("/bin/cat", home.path("bin/cat")).unwrap();
    for (name, script) in programs {
        // Written by another process, so that no thread of this one holds it open when it runs.
        let write = format!("cat > bin/{name} && chmod +x bin/{name}");
        run(
            home.command("sh").args(["-c", &write]),
            format!("#!/bin/sh\n{script}\n").as_bytes(),
        )
        .ok();
    }
    let path = home.path("bin");
    home.set("PATH", path);
    home
}

#[test]
fn ruflo_is_run_only_where_there_is_an_agentdb_and_never_on_a_dry_run() {
    let home = home_with_programs(&[("ruflo", HONEST), ("npx", HONEST)]);
    assert_has(&track(&home, "s1", &[]).ok(), &["| Stored in | ledger |"]);
    home.write(".swarm/memory.db", "");
    track(&home, "s1", &["--dry-run"]).ok();
    assert!(!home.path("calls").exists());

    assert_has(
        &track(&home, "s1", &[]).ok(),
        &["| Stored in | ledger, AgentDB |"],
    );
    let place = "--namespace cost-tracking --key session-s1";
    let (store, check) = (
        format!("ruflo 0 false memory store {place}"),
        format!("memory retrieve {place}"),
    );
    assert_has(&home.read("calls"), &[&store, "--upsert", &check]);
    assert_eq!(home.read_json("value")["total_cost_usd"], 3);
}

#[test]
fn npx_is_the_fallback_and_the_database_may_be_elsewhere() {
    let mut home = home_with_programs(&[("npx", HONEST)]);
    home.write(
        "flow/claude-flow.config.json",
        r#"{"memory": {"persistPath": "data"}}"#,
    );
    home.write("flow/data/memory.db", "");
    track(home.set("CLAUDE_FLOW_CWD", "flow"), "s1", &[]).ok();
    assert_has(
        &home.read("flow/calls"),
        &["npx 0 false -y @claude-flow/cli@3.42.5 memory store"],
    );
}

#[test]
fn a_failed_store_exits_1_and_the_ledger_keeps_the_session() {
    for (programs, cause) in [
        (
            &[("claude-flow", "echo 'disk on fire' >&2; exit 3")][..],
            "disk on fire",
        ),
        (
            &[("ruflo", "echo '{\"total_cost_usd\":1}'")],
            "did not come back",
        ),
        (&[], "could not find ruflo"),
    ] {
        let home = home_with_programs(programs);
        home.write(".swarm/memory.db", "");
        let outcome = track(&home, "s1", &[]);
        assert_has(
            &outcome.stdout,
            &["**FAILED** (could not", cause, "| Stored in | ledger |"],
        );
        assert_has(&outcome.fails(1), &[cause]);
        fs::remove_dir_all(home.path(".claude")).unwrap();
        assert_eq!(cost(&home), 3.0);
    }
}

/// A home with a database made by the real ruflo, in its mode without a native SQLite module.
fn home_with_real_ruflo() -> Home {
    let tools =
        std::env::var_os("CURSOR_USAGE_TEST_TOOLS").expect("CURSOR_USAGE_TEST_TOOLS is unset");
    let programs = std::path::absolute(Path::new(&tools).join("node_modules/.bin")).unwrap();
    assert!(
        programs.join("claude-flow").exists(),
        "install @claude-flow/cli@3.42.5 in {tools:?}"
    );
    let node = which::which("node").unwrap();
    let mut home = home_with([call(1).with("cwd", "/work/Zoë's \"shop\" 100%")]);
    let path = [
        &programs,
        node.parent().unwrap(),
        Path::new("/usr/bin"),
        Path::new("/bin"),
    ];
    home.set("PATH", std::env::join_paths(path).unwrap())
        .set("CLAUDE_FLOW_DISABLE_BRIDGE", "1");
    ruflo(&home, &["init"]);
    home
}

#[track_caller]
fn ruflo(home: &Home, args: &[&str]) -> String {
    let mut command = home.command("claude-flow");
    command
        .env("RUFLO_DAEMON_AUTOSTART", "0")
        .env("CLAUDE_FLOW_AUTO_UPDATE", "false");
    run(command.arg("memory").args(args), b"").ok()
}

#[test]
#[ignore = "needs @claude-flow/cli in CURSOR_USAGE_TEST_TOOLS"]
fn the_real_ruflo_reads_back_the_latest_record() {
    let home = home_with_real_ruflo();
    track(&home, "s1", &[]).ok();
    append(&home, "s1", jsonl([call(2)]));
    let record: Value = serde_json::from_str(&track(&home, "s1", &["--json"]).ok()).unwrap();
    assert_eq!(record["total_cost_usd"], 6);
    let stored = ruflo(
        &home,
        &[
            "retrieve",
            "--namespace",
            "cost-tracking",
            "--key",
            "session-s1",
            "--value-only",
        ],
    );
    assert_eq!(serde_json::from_str::<Value>(&stored).unwrap(), record);
    let listed = ruflo(
        &home,
        &["list", "--namespace", "cost-tracking", "--format", "json"],
    );
    assert_eq!(listed.matches("\"session-s1\"").count(), 1, "{listed}");
}

#[test]
#[ignore = "needs @claude-flow/cli in CURSOR_USAGE_TEST_TOOLS"]
fn the_real_ruflo_failing_to_store_is_a_failure() {
    let home = home_with_real_ruflo();
    home.write(".swarm/memory.db", "not a database");
    assert_has(
        &track(&home, "s1", &[]).fails(1),
        &["could not store session-s1"],
    );
}

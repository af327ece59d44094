//! Kills, full disks, rivals and servers that misbehave.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::time::Duration;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::install::{HOOKS, SERVERS, hosts_files};
use crate::support::*;

const THEIRS: &str =
    "{\n  \"version\": 1,\n  \"hooks\": {\"stop\": [{\"command\": \"guard\"}]}\n}\n";

#[test]
fn two_installers_at_once_add_each_entry_once() {
    let home = &Home::new();
    home.write(HOOKS, THEIRS);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| home.run(&["install", "--mcp", "--every-tool"]).ok());
        }
    });
    assert_eq!(home.read(HOOKS).matches("cursor-usage-hook").count(), 4);
    home.run(&["uninstall"]).ok();
    assert_eq!(hosts_files(home), [(HOOKS.into(), THEIRS.into())]);
}

#[test]
fn an_edit_that_the_host_makes_meanwhile_is_kept() {
    let cursor = Cursor::on("pro-bonus");
    cursor.write(
        HOOKS,
        r#"{"hooks": {"postToolUse": [{"command": "cursor-usage-reminder.sh"}]}}"#,
    );
    cursor.write(SERVERS, r#"{"mcpServers": {"cursor-usage": {"command": "cursor-usage-optimizer", "env": {"CURSOR_USAGE_VERBOSE": "1"}}}}"#);
    // Saving the carried setting is the last step before the files are replaced, so holding its
    // lock stops the installer exactly there.
    let lock = std::fs::File::open(cursor.write(".cursor-usage/locks/store", "")).unwrap();
    lock.lock().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| cursor.run(&["install"]).ok());
        let receipts = || {
            cursor
                .path(".cursor-usage/receipts")
                .read_dir()
                .map_or(0, Iterator::count)
        };
        eventually("the changes are staged", || receipts() >= 4);
        cursor.write(HOOKS, THEIRS);
        drop(lock);
    });
    assert_has(&cursor.read(HOOKS), &["guard", "cursor-usage-hook"]);
}

#[cfg(unix)]
#[test]
fn a_full_disk_changes_nothing() {
    let home = Home::new();
    home.write(HOOKS, THEIRS);
    home.write(STORE, r#"{"verbose": true}"#);
    let before = hosts_files(&home);
    for command in ["install --mcp", "config set verbose off"] {
        // A limit on file size fails a write just as a full disk does.
        let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {command}");
        assert_has(
            &run(home.command("sh").args(["-c", &script, CLI]), b"").fails(1),
            &["could not write", "free space"],
        );
    }
    assert_eq!(
        (hosts_files(&home), home.read_json(STORE)),
        (before, json!({"verbose": true}))
    );
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs strace"]
fn a_kill_at_any_write_leaves_whole_files_and_can_be_undone() {
    let mut kills = 0;
    for calls in ["write", "fsync", "rename,renameat,renameat2"] {
        for nth in 1.. {
            let home = Home::new();
            home.write(HOOKS, THEIRS);
            home.write(STORE, r#"{"verbose": true}"#);
            let killed = |command: &[&str]| {
                let inject = format!("inject={calls}:signal=KILL:when={nth}");
                run(
                    home.command("strace")
                        .args(["-o", "/dev/null", "-e", &inject, CLI])
                        .args(command),
                    b"",
                )
                .code
                    != 0
            };
            let outcomes = [
                killed(&["config", "set", "followup", "on"]),
                killed(&["install", "--mcp"]),
            ];
            assert_eq!(home.read_json(STORE)["verbose"], true);
            assert_eq!(
                home.read_json(HOOKS)["hooks"]["stop"][0]["command"],
                "guard"
            );
            home.run(&["install", "--mcp"]).ok();
            home.run(&["uninstall"]).ok();
            assert_eq!(
                hosts_files(&home),
                [(HOOKS.into(), THEIRS.into())],
                "{calls} {nth}"
            );
            if outcomes == [false, false] {
                break;
            }
            kills += 1;
        }
    }
    assert!(kills > 20, "{kills}");
}

#[test]
fn replies_that_hang_trickle_or_never_end_are_given_up_on() {
    let misbehave = |chunk: &'static [u8], pause: u64, cause: &str| {
        let (listener, mut cursor) = (
            TcpListener::bind("127.0.0.1:0").unwrap(),
            Cursor::on("pro-bonus"),
        );
        cursor.set(
            "CURSOR_USAGE_API_URL",
            format!("http://{}", listener.local_addr().unwrap()),
        );
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten().take(4) {
                std::thread::spawn(move || {
                    let _ = stream
                        .read(&mut [0; 4096])
                        .and(stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n"));
                    for _ in 0..20_000 / pause.max(1) {
                        let Ok(()) = stream.write_all(chunk) else {
                            return;
                        };
                        std::thread::sleep(Duration::from_millis(pause));
                    }
                });
            }
        });
        assert_has(&cursor.run(&[]).fails(1), &[cause]);
    };
    std::thread::scope(|scope| {
        scope.spawn(|| misbehave(b"", 20_000, "timed out after 8 s"));
        scope.spawn(|| misbehave(b" ", 100, "timed out after 8 s"));
        misbehave(&[b' '; 65_536], 0, "limit of 32 MB");
    });
}

#[cfg(target_os = "linux")]
#[test]
fn input_past_a_limit_is_refused_within_little_memory_and_time() {
    let cursor = crate::hook::ready("legacy-requests");
    let capped = |script: &str, input: &str| {
        let script = format!("ulimit -d 30000; ulimit -t 20; {script}");
        run(
            cursor.command("sh").args(["-c", &script, CLI, HOOK]),
            input.as_bytes(),
        )
    };
    let usual_advice = cursor.told(PROMPT, "a");
    assert_has(&usual_advice, &["finish in one"]);
    for (file, command, limit) in [
        (HOOKS, "install", "8 MB"),
        (STORE, "config", "8 MB"),
        (
            ".cursor-usage/templates/conserve.md.j2",
            "templates check",
            "256 kB",
        ),
    ] {
        let path = cursor.write(file, "{}");
        std::fs::File::options()
            .write(true)
            .open(&path)
            .unwrap()
            .set_len(4 << 30)
            .unwrap();
        let refusal = capped(&format!("\"$0\" {command} >&2"), "").fails(1);
        assert_has(&refusal, &[file, limit]);
        // A hook that crashed would print `{}`, so only the advice shows that it carried on.
        let prompt_in_new_chat = cursor.event(PROMPT, command).to_string();
        let reply = capped("\"$1\"", &prompt_in_new_chat).json();
        assert_has(&text_of(&reply), &[&usual_advice]);
        std::fs::remove_file(path).unwrap();
    }
    assert_eq!(
        capped(r#"{ printf '{"model":"'; cat /dev/zero; } | "$1""#, "").ok(),
        "{}\n"
    );
}

#[test]
fn names_from_cursor_cannot_steer_a_terminal() {
    let (cursor, name) = (
        Cursor::on("pro-plus-two-pools"),
        json!("a\x1b]0;x\x07\u{9b}2J\u{202e}"),
    );
    cursor.edit("/api/usage-summary", |body| {
        body["membershipType"] = name.clone()
    });
    cursor.edit("/api/dashboard/get-aggregated-usage-events", |body| {
        body["aggregations"][0]["modelIntent"] = name
    });
    for command in [
        &["usage"][..],
        &["usage", "--raw"],
        &["breakdown"],
        &["breakdown", "--json"],
    ] {
        let shown = run(
            cursor.command(CLI).args(command).env("CLICOLOR_FORCE", "1"),
            b"",
        )
        .ok();
        assert!(
            shown.contains("0;x")
                && !shown.contains(['\x07', '\u{9b}', '\u{202e}'])
                && !shown.contains("\x1b]"),
            "{shown}"
        );
    }
}

fn leaves<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
    match value {
        Value::Object(members) => members
            .values_mut()
            .for_each(|member| leaves(member, found)),
        Value::Array(items) => items.iter_mut().for_each(|item| leaves(item, found)),
        leaf => found.push(leaf),
    }
}

#[test]
fn any_reply_gives_a_reading_or_a_named_failure() {
    let odd = vec![
        json!(null),
        json!(0),
        json!(-1),
        json!(1e-300),
        json!(9e15),
        json!(1e308),
        json!("NaN"),
        json!("7"),
        json!([]),
        json!({}),
        json!(false),
        json!("9999-12-30T00:00:00Z"),
        json!("0001-01-01T00:00:00Z"),
    ];
    let plans = vec![
        "team-requests",
        "pro-plus-two-pools",
        "unified-weekly",
        "enterprise-overall-cap",
        "free-percent-only",
    ];
    let changes = prop::collection::vec(
        (any::<prop::sample::Index>(), prop::sample::select(odd)),
        1..30,
    );
    proptest!(seeded(40), |(name in prop::sample::select(plans), changes in changes)| {
        let (cursor, mut plan) = (Cursor::on(name), scenario(name));
        plan["responses"].as_object_mut().unwrap().remove("/api/dashboard/get-filtered-usage-events");
        let mut found = Vec::new();
        plan["responses"].as_object_mut().unwrap().values_mut().for_each(|reply| leaves(&mut reply["body"], &mut found));
        for (index, value) in changes {
            **index.get_mut(&mut found) = value;
        }
        cursor.serve(&plan);
        cursor.config("verbose", "on");
        let usage = cursor.usage();
        prop_assert!(usage["ok"] == true || usage["errorKind"].is_string());
        prop_assert_eq!(cursor.run(&[]).code, i32::from(usage["ok"] == false));
        prop_assert!(cursor.run(&["breakdown"]).code <= 1);
        let footer = usage["footer"].as_str().unwrap();
        prop_assert!(footer.contains("Cursor Usage: ") && !footer.contains("NaN") && !footer.contains("inf"), "{}", footer);
    });
}

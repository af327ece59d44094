//! The worker that follows Claude Code's chats, and the copy to AgentDB.

use super::*;

#[test]
fn without_a_budget_a_turn_still_gives_the_chats_cost_and_context() {
    let home = home_at_noon();
    let chat = Chat::new(&home, "a");
    for context in [10_000, 150_000] {
        let usage = json!({"cache_read_input_tokens": context, "output_tokens": 1000});
        chat.log("claude-sonnet-4-6", usage, Timestamp::now());
    }
    chat.fire("Stop");
    wait_until_idle(&home);
    let cost = home.read_json(&files_ending(&home, ".cost")[0]);
    assert_eq!(cost["usd"], 0.078);
    assert_eq!(cost["contextTokens"], 150_000);
    assert_eq!(cost["stepUsd"], 0.06);
    assert_eq!(cost["freshStepUsd"], 0.018);

    assert_eq!(chat.fire(STEP), json!({}));
    let requests = home.path(".cursor-usage/requests");
    assert_eq!(
        fs::read_dir(requests).unwrap().count(),
        0,
        "a step asks for nothing"
    );
}

#[cfg(target_os = "linux")]
fn count_workers(home: &Home) -> usize {
    let processes = fs::read_dir("/proc").unwrap().flatten();
    let is_ours = |process: &fs::DirEntry| {
        let arguments = fs::read_to_string(process.path().join("cmdline")).unwrap_or_default();
        arguments.contains("refresh") && arguments.contains(home.root.to_str().unwrap())
    };
    processes.filter(is_ours).count()
}

#[cfg(target_os = "linux")]
#[test]
fn twenty_chats_share_one_worker_and_a_wait_for_the_ledger_is_no_failure() {
    let home = home_at_noon();
    let chats = Vec::from_iter((0..20).map(|number| Chat::new(&home, &format!("chat-{number}"))));
    budget(&home, "set 1000 --period day --enforce").ok();
    let rival = rusqlite::Connection::open(home.path(".cursor-usage/ledger.db")).unwrap();
    rival.execute_batch("BEGIN EXCLUSIVE").unwrap();
    std::thread::scope(|scope| {
        for chat in &chats {
            scope.spawn(move || {
                for event in [SUBMIT, STEP, STEP] {
                    chat.call();
                    assert_eq!(chat.fire(event), json!({}));
                }
            });
        }
    });
    assert_eq!(count_workers(&home), 1);

    drop(rival);
    chats[0].wait_for("$180.00 today");
    for chat in &chats {
        chat.fire("Stop");
    }
    eventually("the worker ends", || count_workers(&home) == 0);
}

#[test]
fn a_failure_is_brought_up_and_loses_no_call() {
    let home = home_at_noon();
    home.run(&["install", "--host", "claude"]).ok();
    let chat = Chat::new(&home, "a");
    chat.call();
    chat.fire("Stop");
    chat.wait_for("$3.00 today");

    let prices = home.write(".cursor-usage/prices.json", "{");
    home.write(".cursor-usage/prices-last-good.json", "{");
    chat.call();
    chat.fire("Stop");
    wait_until_idle(&home);
    assert!(!chat.status_line().contains("today"));
    assert_has(&chat.fire(SUBMIT).to_string(), &["tracking is failing"]);
    assert_has(
        &home.run(&["doctor"]).stdout,
        &["✗ cost tracking", "prices.json"],
    );

    fs::remove_file(&chat.transcript).unwrap();
    fs::remove_file(prices).unwrap();
    chat.fire("Stop");
    chat.wait_for("$6.00 today");
}

#[cfg(unix)]
fn home_with_ruflo(script: &str) -> Home {
    let mut home = home_at_noon();
    home.write("shop/.swarm/memory.db", "");
    home.program("ruflo", script);
    let project = home.path("shop");
    home.set("CLAUDE_PROJECT_DIR", project);
    home
}

#[cfg(unix)]
#[test]
fn a_slow_ruflo_holds_up_no_total() {
    let slow = r#"echo "$@" >> "$HOME/calls"; for _ in $(seq 600); do [ -e "$HOME/calls" ] && sleep 0.1; done"#;
    let mut home = home_with_ruflo(slow);
    home.set("TRACK_NAMESPACE", "mine");
    let chat = Chat::new(&home, "a");
    chat.call();
    chat.fire("Stop");
    eventually("ruflo is called", || {
        fs::read_to_string(home.path("calls")).is_ok_and(|calls| calls.contains("mine"))
    });
    chat.call();
    chat.fire("Stop");
    chat.wait_for("$6.00 today");
}

#[cfg(unix)]
#[test]
fn a_failure_of_agentdb_alone_is_kept_for_doctor_and_not_announced() {
    let home = home_with_ruflo("echo 'disk on fire' >&2; exit 3");
    home.run(&["install", "--host", "claude"]).ok();
    let chat = Chat::new(&home, "a");
    chat.call();
    chat.fire("Stop");
    eventually("the failure is kept", || {
        !files_ending(&home, "db-error").is_empty()
    });
    chat.wait_for("$3.00 today");
    assert_eq!(chat.fire(SUBMIT), json!({}));
    assert_has(&home.run(&["doctor"]).stdout, &["disk on fire"]);
}

#[test]
fn no_worker_outlives_a_purge() {
    let home = home_at_noon();
    let chat = Chat::new(&home, "a");
    chat.call();
    home.run(&["install"]).ok();
    chat.fire("Stop");
    home.run(&["uninstall", "--purge"]).ok();
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert!(!home.path(".cursor-usage").exists());
}

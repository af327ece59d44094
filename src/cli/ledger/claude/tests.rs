//! Single calls and exact periods, read from a real ledger of one invented chat.

use std::fs;

use cursor_usage::sys::environment::{Environment, Platform};
use jiff::Timestamp;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::claude::transcripts::Transcript;
use crate::cost::Call;
use crate::cost::prices::Prices;
use crate::ledger::{Ledger, Scope};

fn at(minute: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + 60 * minute).unwrap()
}

/// A call that is known by its minute, which is also its number of input tokens.
fn call(minute: i64, subagent: Option<&str>) -> Value {
    json!({
        "type": "assistant",
        "timestamp": at(minute),
        "isSidechain": subagent.is_some(),
        "agentId": subagent,
        "message": {
            "id": minute.to_string(),
            "model": "claude-opus-5",
            "stop_reason": "end_turn",
            "usage": {"input_tokens": minute},
        },
    })
}

fn prompt(minute: i64, text: &str) -> Value {
    json!({"type": "user", "timestamp": at(minute), "message": {"content": text}})
}

fn synced_chat(home: &TempDir) -> Ledger {
    let tool_result = json!({"content": [{"type": "tool_result"}]});
    let lines = [
        prompt(0, "Fix the cart"),
        call(1, None),
        json!({"type": "user", "timestamp": at(2), "message": tool_result}),
        call(14, None),
        json!({"type": "system", "subtype": "compact_boundary", "timestamp": at(15)}),
        prompt(16, "Now the tests"),
        call(30, None),
        call(47, None),
        call(20, Some("helper")),
        call(50, Some("helper")),
    ];
    let folder = home.path().join(".claude/projects/shop");
    let path = folder.join("chat.jsonl");
    fs::create_dir_all(&folder).unwrap();
    fs::write(&path, lines.map(|line| format!("{line}\n")).concat()).unwrap();
    let env = Environment::new(Platform::CURRENT, home.path().into(), Vec::new(), at(60));
    let mut ledger = Ledger::open(&env).unwrap();
    ledger
        .sync_session(&Transcript::at(&path).unwrap())
        .unwrap();
    ledger
}

#[test]
fn calls_come_in_order_and_know_their_turn_and_the_compaction_before_them() {
    let home = TempDir::new().unwrap();
    let mut ledger = synced_chat(&home);
    let prices = Prices::built_in().unwrap();
    let calls = ledger.calls(Scope::Session("chat"), &prices).unwrap();
    let minutes = |is_wanted: &dyn Fn(&Call) -> bool| -> Vec<u64> {
        let wanted = calls.iter().filter(|call| is_wanted(call));
        wanted.map(|call| call.tokens.input).collect()
    };
    assert_eq!(minutes(&|call| call.turn == Some(at(0))), [1, 14]);
    assert_eq!(minutes(&|call| call.turn == Some(at(16))), [20, 30, 47, 50]);
    assert_eq!(minutes(&|call| !call.is_main_step()), [20, 50]);
    assert_eq!(minutes(&|call| call.after_compaction), [30]);
    assert_eq!(
        ledger.prompt("chat", at(16)).unwrap().unwrap(),
        "Now the tests"
    );

    let ends = ledger.chat_ends("chat", &prices).unwrap().unwrap();
    assert_eq!(
        [ends.first.time, ends.last.time],
        [Some(at(1)), Some(at(47))]
    );
}

#[test]
fn any_period_holds_exactly_its_own_calls() {
    let home = TempDir::new().unwrap();
    let mut ledger = synced_chat(&home);
    let prices = Prices::built_in().unwrap();
    let edges = [0, 1, 2, 14, 15, 20, 21, 30, 45, 47, 48, 60];
    for start in edges {
        for end in edges {
            let inside = [1, 14, 20, 30, 47, 50]
                .into_iter()
                .filter(|minute| (start..end).contains(minute));
            let expected = inside.sum::<i64>() as u64;
            let period = Scope::Between(at(start)..at(end));
            let entries = ledger.entries(period.clone(), &prices).unwrap();
            let calls = ledger.calls(period, &prices).unwrap();
            let in_entries: u64 = entries.iter().map(|entry| entry.figures.tokens.input).sum();
            let in_calls: u64 = calls.iter().map(|call| call.tokens.input).sum();
            assert_eq!([in_entries, in_calls], [expected; 2], "{start} to {end}");
        }
    }
}

//! Input as hosts really send it, and as they never should.

use std::io::Write;
use std::process::Stdio;

use proptest::prelude::*;
use serde_json::json;

use crate::hook::ready;
use crate::support::*;

#[test]
fn windows_input_is_understood() {
    let cursor = ready("legacy-requests");
    let mut input = b"\xEF\xBB\xBF\xEF\xBB\xBF{ \"prompt\" : \"caf\xE9 \x01 \\q\", ".to_vec();
    input.extend(
        br#""workspace_roots": ["/c:/code/shop"], "conversation_id": "../../x", "model": 7,"#,
    );
    input.extend(b"\r\n\"hook_event_name\" : \"postToolUse\"}\r\n");
    cursor.write(
        ".cursor-usage/templates/custom.md.j2",
        "In {{ workspace }}.",
    );
    assert_has(
        &text_of(&cursor.send(&input)),
        &["finish in one", "In c:/code/shop."],
    );
}

#[test]
fn anything_else_gets_the_neutral_reply() {
    let cursor = ready("legacy-requests");
    let deep = format!("{{\"model\":{}", "[".repeat(1 << 20));
    let cut_off = r#"{"hook_event_name":"postToolUse","x":"#;
    for input in [
        "",
        "garbage",
        "[]",
        "null",
        "{}",
        r#"{"hook_event_name":7}"#,
        cut_off,
        &deep,
    ] {
        assert_eq!(cursor.send(input.as_bytes()), json!({}));
    }
    assert_eq!(
        run(cursor.command(HOOK).args(["--nonsense", "-h"]), b"").ok(),
        "{}\n"
    );
}

#[test]
fn the_name_is_found_after_megabytes_but_not_past_the_limit() {
    let cursor = ready("legacy-requests");
    for (megabytes, speaks) in [(5, true), (65, false)] {
        let output = "x".repeat(megabytes << 20);
        let event = format!(
            r#"{{"tool_output":"{output}","session_id":"{megabytes}","hook_event_name":"postToolUse"}}"#
        );
        assert_eq!(cursor.send(event.as_bytes()) != json!({}), speaks);
    }
}

#[test]
fn a_pipe_left_open_holds_nothing_up() {
    let cursor = ready("legacy-requests");
    for (input, reply) in [
        (cursor.event(TOOL, "a").to_string(), "[cursor-usage]"),
        ("{\"cut".into(), "{}"),
    ] {
        let mut hook = cursor
            .command(HOOK)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut pipe = hook.stdin.take().unwrap();
        pipe.write_all(input.as_bytes()).unwrap();
        let output = hook.wait_with_output().unwrap();
        assert!(output.status.success());
        assert_has(&String::from_utf8_lossy(&output.stdout), &[reply]);
    }
}

#[cfg(unix)]
#[test]
fn the_refresher_holds_none_of_the_hosts_pipes() {
    let cursor = Cursor::on("legacy-requests");
    let (release, held) = std::sync::mpsc::channel::<()>();
    let (held, reply) = (
        std::sync::Mutex::new(held),
        scenario("legacy-requests")["responses"]["/api/usage-summary"].take(),
    );
    cursor.handle("/api/usage-summary", move |_| {
        (held.lock().unwrap().recv(), reply.clone()).1
    });
    let event = cursor.event(TOOL, "a").to_string();
    // This returns only once every copy of the pipe is closed, the leaked one included.
    run(
        cursor.command("sh").args(["-c", "exec \"$0\" 7>&1", HOOK]),
        event.as_bytes(),
    )
    .ok();
    assert!(!cursor.path(CACHE).exists());
    drop(release);
    eventually("the refresh", || cursor.path(CACHE).exists());
}

#[test]
fn no_content_can_hide_or_fake_the_event() {
    let cursor = ready("legacy-requests");
    cursor.config("repeat", "0");
    let piece = prop::sample::select(vec![
        "\\",
        "\"",
        "}",
        "{",
        "]",
        ",",
        ":",
        "é",
        "\n",
        r#""hook_event_name":"stop""#,
    ]);
    // The padding moves the awkward part across the boundary between two reads.
    let text = (8100..8200usize, prop::collection::vec(piece, 0..60))
        .prop_map(|(pad, p)| "x".repeat(pad) + &p.concat());
    proptest!(seeded(100), |(text in text)| {
        let decoy = json!({"hook_event_name": "stop", "list": [text, {}]});
        let event = json!({"tool_output": text, "hook_event_name": TOOL, "tool_input": decoy});
        prop_assert!(text_of(&cursor.send(event.to_string().as_bytes())).starts_with("[cursor-usage]"));
    });
}

#[test]
fn mutated_events_always_get_one_reply() {
    let cursor = ready("legacy-requests");
    let mut status = cursor.event("UserPromptSubmit", "a");
    status["rate_limits"] =
        json!({"five_hour": {"used_percentage": 91.5, "resets_at": 4_102_444_800_u64}});
    status["cost"] = json!({"total_cost_usd": 1.5e300});
    let events = prop::sample::select(vec![
        cursor.event(PROMPT, "a").to_string(),
        status.to_string(),
    ]);
    proptest!(seeded(100), |(event in events, mutations in mutations())| {
        let input = mutated(event.as_bytes(), &mutations);
        cursor.send(&input);
        let line = run(cursor.command(HOOK).arg("statusline"), &input).ok();
        prop_assert!(!line.trim_end().contains(char::is_control));
    });
}

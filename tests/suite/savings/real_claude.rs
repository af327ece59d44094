//! The real Claude Code obeys the settings that `optimize apply` makes.

use serde_json::json;

use super::json_of;
use crate::support::claude_code::{Answer, ClaudeCode, Request};
use crate::support::*;

/// The context that the model reports at each step of a turn.
const CONTEXTS: [u64; 4] = [150_000, 195_000, 205_000, 215_000];

fn asks_for_a_summary(request: &Request) -> bool {
    let last = request.body["messages"].as_array().unwrap().last().unwrap();
    last.to_string().contains("<summary>")
}

/// Runs one turn through `CONTEXTS`, and gives the context at which a summary was asked for.
fn compacted_at(home: &mut Home) -> Option<u64> {
    let mut contexts = CONTEXTS.into_iter();
    let mut claude = ClaudeCode::start(home, move |request| {
        if asks_for_a_summary(request) {
            contexts.by_ref().for_each(drop);
            return Answer::text("<summary>The work so far.</summary>");
        }
        let Some(context) = contexts.next() else {
            return Answer::text("done");
        };
        let usage =
            json!({"input_tokens": 0, "output_tokens": 10, "cache_read_input_tokens": context});
        Answer::bash("echo hi").with_usage(usage)
    });
    claude.model = "claude-opus-5-6";
    assert_eq!(claude.prompt(home, "Work", &[])["result"], "done");
    let place = claude.take_requests().iter().position(asks_for_a_summary)?;
    Some(CONTEXTS[place - 1])
}

#[test]
#[ignore = "needs Claude Code from npm"]
fn it_compacts_at_200k_until_that_is_undone() {
    let mut home = Home::new();
    home.write(".claude/settings.json", "{}");
    home.run(&["optimize", "apply", "compact"]).ok();
    assert_eq!(compacted_at(&mut home), Some(205_000));
    let observed = &json_of(&home, "optimize")["applied"][0];
    assert_eq!(observed["since"]["compactions"], 1);

    home.run(&["optimize", "undo", "compact"]).ok();
    assert_eq!(compacted_at(&mut home), None);
}

#[test]
#[ignore = "needs Claude Code from npm"]
fn it_asks_for_the_one_hour_cache_once_that_is_applied() {
    let mut home = Home::new();
    let claude = ClaudeCode::start(&mut home, |_| Answer::text("done"));
    let asks_for_an_hour = || {
        claude.prompt(&home, "Hello", &[]);
        let body = claude.take_requests()[0].body.to_string();
        body.contains(r#""ttl":"1h""#)
    };
    assert!(!asks_for_an_hour());
    home.run(&["optimize", "apply", "cache"]).ok();
    assert!(asks_for_an_hour());
}

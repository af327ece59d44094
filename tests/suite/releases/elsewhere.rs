//! The main job, done by programs that have left the checkout.

use std::env::consts::EXE_SUFFIX;

use serde_json::Value;

use super::{BIN, NAMES};
use crate::support::{Cursor, PROMPT, assert_has, fixture, run, text_of};

/// The scripts name other builds' folders in `PROGRAMS_UNDER_TEST`.
#[test]
fn installed_programs_do_the_main_job() {
    let mut cursor = Cursor::on("team-requests");
    cursor.set("CLAUDE_CONFIG_DIR", fixture("transcripts/plain-session"));
    let folder = std::env::var_os("PROGRAMS_UNDER_TEST")
        .map(Into::into)
        .unwrap_or_else(|| {
            cursor.run(&["update", "--copy-to", BIN]).ok();
            cursor.path(BIN)
        });
    let [cli, hook] = NAMES.map(|name| folder.join(format!("{name}{EXE_SUFFIX}")));
    let cli = |arguments: &[&str]| run(cursor.command(&cli).args(arguments), b"");

    cli(&["install", "--host", "cursor"]).ok();
    cli(&["config", "set", "verbose", "on"]).ok();
    let entry = cursor.read_json(".cursor/hooks.json")["hooks"][PROMPT][0]["command"].clone();
    let event = cursor.event(PROMPT, "chat").to_string();
    let reply = if cfg!(unix) {
        run(
            cursor.command("sh").args(["-c", entry.as_str().unwrap()]),
            event.as_bytes(),
        )
    } else {
        run(&mut cursor.command(hook), event.as_bytes())
    };
    assert_has(
        &text_of(&reply.json()),
        &["[cursor-usage]", "AskQuestion", "297/1000 requests"],
    );

    let expected = std::fs::read(fixture("transcripts/plain-session/expect.json")).unwrap();
    let expected: Value = serde_json::from_slice(&expected).unwrap();
    let report = cli(&["report", "--source", "claude", "--json"]).json();
    let tokens = |json: &Value| json["totals"]["output_tokens"].as_u64().unwrap();
    assert_eq!(tokens(&report), tokens(&expected));
}

//! The advice and the JSON follow the meter that runs out first.

use super::*;

/// Whether a new chat on this model is told to save.
fn saves(cursor: &Cursor, model: &str) -> bool {
    let chat = Timestamp::now().as_nanosecond().to_string();
    let mut prompt = cursor.event(PROMPT, &chat);
    prompt["model"] = json!(model);
    text_of(&cursor.send(prompt.to_string().as_bytes())).contains("smallest change")
}

#[test]
fn named_models_that_run_out_early_lead_the_forecast() {
    let usage = short_of_named_models().usage();
    let pace = &usage["pace"];
    assert_eq!(usage["conserve"], true);
    assert_eq!(pace["limitedBy"], "named");
    assert_eq!(pace["projectedToExceed"], true);
    assert_eq!(pace["projectedPctOfLimit"], 175);
    assert_eq!(pace["allowancePerDay"], 1.7);
    assert_eq!(pace["moveToAutoPct"], 72);
    let time = |value: &Value| value.as_str().unwrap().parse::<Timestamp>().unwrap();
    let early = time(&usage["billingCycle"]["end"]).duration_since(time(&pace["runsOutAt"]));
    assert_eq!(early.as_hours(), 12 * 24 + 20);
    assert_has(
        usage["summary"].as_str().unwrap(),
        &["1.7% a day, under a third of your pace"],
    );
}

#[test]
fn a_chat_on_auto_does_not_save_for_named_models() {
    let cursor = short_of_named_models();
    cursor.usage();
    assert!(saves(&cursor, "claude-4.6-opus-high"));
    assert!(!saves(&cursor, "default"));
    assert!(!saves(&cursor, "composer-2.5"));
}

#[test]
fn the_screen_and_every_chat_keep_saving_until_under_ninety_percent() {
    let cursor = Cursor::on("pro-plus-two-pools");
    // On day 15 the projection is twice the use.
    for (named_pct, expected) in [(48.0, false), (51.0, true), (46.0, true), (44.0, false)] {
        serve_pro(&cursor, 15.0, 10.0, named_pct);
        let usage = cursor.run(&["usage", "--refresh", "--json"]).json();
        assert_eq!(usage["conserve"], expected, "{named_pct}");
        assert_eq!(saves(&cursor, "gpt-5.5"), expected, "{named_pct}");
    }
}

#[test]
fn half_a_reading_gets_the_advice_for_an_unknown_plan() {
    let cursor = Cursor::on("legacy-requests");
    cursor.reply("/api/usage", 503, json!({}));
    let usage = cursor.usage();
    assert_eq!(usage["partial"], true);
    assert_eq!(usage["reason"], "the plan could be read only in part");
    assert_has(usage["advice"].as_str().unwrap(), &["Usage is metered"]);
    assert_eq!(usage["pace"], Value::Null);
    let screen = cursor.run(&[]).ok();
    assert!(!screen.contains("runs out") && !screen.contains("projected"));
}

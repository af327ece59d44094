//! The built-in prices, and the user's own.

use super::*;
use crate::support::assert_has;

const FILE: &str = ".cursor-usage/prices.json";

#[test]
fn any_spelling_of_a_model_has_its_price_and_its_regions() {
    let expected = json!({
        "claude-haiku-4-5@20251001": 1,
        "claude-opus-4-6[1m]": 5,
        "claude-3-5-haiku-20241022": 0.8,
        "global.anthropic.claude-haiku-4-5-20251001-v1:0": 1,
        "eu.anthropic.claude-haiku-4-5-20251001-v1:0": 1.1,
        "us.anthropic.claude-opus-4-1-20250805-v1:0": 15,
        "us-gov.anthropic.claude-opus-4-6-v1": 6,
        "anthropic/claude-4.6-opus-20260205": 5,
        "claude-opus-4.7": 5,
        "claude-sonnet-4-6@default": 3,
        "anthropic.claude-3-5-sonnet-20241022-v2:0": 3,
        "arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-sonnet-4-6": 3.3,
        "claude-next": 0,
    });
    let ids = expected.as_object().unwrap().keys();
    let home = home_with(ids.map(|id| call(id).with("message.model", &**id)));
    assert_eq!(costs(&home, &["--by", "model"]), expected);
}

#[test]
fn long_context_starts_one_token_above_the_threshold() {
    let haiku = |tokens: u32| {
        let line = call(tokens)
            .with("message.model", "claude-haiku-5-5")
            .with("sessionId", tokens.to_string());
        line.with("message.usage.input_tokens", tokens)
    };
    let home = home_with([haiku(100_000), haiku(100_001)]);
    assert_eq!(
        costs(&home, &["--by", "session"]),
        json!({"100000": 0.01, "100001": 0.0500005})
    );
}

#[test]
fn an_unknown_model_is_marked_in_every_output() {
    let home = home_with([call(1), call(2).with("message.model", "claude-next")]);
    let report = report(&home, &[]);
    assert_eq!(report["totals"]["input_tokens"], 2_000_000);
    assert_eq!(report["rows"][0]["unpriced_models"], json!(["claude-next"]));
    let table = home.run(&["report", "--source", "claude"]).ok();
    assert_has(
        &table,
        &["≥$3.00", "unpriced tokens of claude-next", "list prices"],
    );
    assert_has(
        &home.run(&["report", "--source", "claude", "--csv"]).ok(),
        &[",3,,claude-next"],
    );
    assert_has(
        &track(&home, "s1", &[]).ok(),
        &["**$3.000000** + unpriced", "| unpriced |", "list prices"],
    );
    assert_eq!(
        track(&home, "s1", &["--json"]).json()["byModel"]["claude-next"]["unpriced"],
        true
    );
}

#[test]
fn the_users_prices_reprice_history_whose_transcripts_are_gone() {
    let next = |tokens: u32| {
        call(tokens)
            .with("message.model", "next")
            .with("message.usage.input_tokens", tokens)
    };
    let home = home_with([
        call(1).with("message.usage.output_tokens", 1_000_000),
        next(300_000),
        next(400_000),
    ]);
    assert_eq!(cost(&home), 18.0);
    fs::remove_dir_all(home.path(".claude")).unwrap();
    let long = json!({"above": 350_000, "input": 20, "output": 0});
    let added = json!({"id": "next", "input": 10, "output": 0, "long_context": long});
    home.write(
        FILE,
        json!({"models": [{"id": "claude-sonnet-4-6", "input": 1}, added]}).to_string(),
    );
    assert_eq!(
        costs(&home, &["--by", "model"]),
        json!({"claude-sonnet-4-6": 16, "next": 11})
    );
    fs::remove_file(home.path(FILE)).unwrap();
    assert_eq!(cost(&home), 18.0);
}

#[test]
fn tokens_without_a_rate_stay_unpriced() {
    let home = home_with([call(1)
        .with("message.model", "next")
        .with("message.usage.cache_read_input_tokens", 9)]);
    home.write(
        FILE,
        r#"{"models": [{"id": "next", "input": 2, "output": 8}]}"#,
    );
    let totals = &report(&home, &[])["totals"];
    assert_eq!(
        (&totals["cost_usd"], &totals["unpriced_models"]),
        (&json!(2), &json!(["next"]))
    );
}

#[test]
fn the_file_may_be_saved_as_people_save_it_or_be_cost_tracks() {
    let mut home = home_with([call(1)]);
    home.write(
        FILE,
        "\u{feff}// ours\r\n{\"Models\": {\"Claude-Sonnet-4-6\": {\"Input\": \"$2.50\",},},}\r\n",
    );
    assert_eq!(cost(&home), 2.5);
    let theirs = json!({"asOf": "2026-10-06", "tiers": {}, "models": [
        {"id": "claude-sonnet-4-6", "provider": "claude", "match": "sonnet", "unit": "usd", "input": 4, "output": 9},
        {"id": "other", "unit": "credits", "input": 50, "output": 250, "cache_read": null},
    ]});
    let path = home.write("theirs.json", theirs.to_string());
    assert_eq!(cost(home.set("COST_PRICES", path)), 4.0);
}

#[test]
fn a_mistake_in_the_file_is_named() {
    let home = home_with([call(1)]);
    for (models, cause) in [
        (
            r#"[{"id": "claude-opus-5", "inptu": 1}]"#,
            "claude-opus-5: unknown key \"inptu\"",
        ),
        (
            r#"[{"id": "claude-opus-5", "input": -1}]"#,
            "\"input\" is -1",
        ),
        (
            r#"[{"id": "claude-opus-5", "input": "2,5"}]"#,
            "write a number",
        ),
        (
            r#"[{"id": "next", "input": 1}]"#,
            "next: give \"input\" and \"output\"",
        ),
        (r#"[{"input": 1}]"#, "model 1 has no \"id\""),
        ("[", "not valid JSON"),
    ] {
        home.write(FILE, format!("{{\"models\": {models}}}"));
        assert_has(
            &home.run(&["report", "--source", "claude"]).fails(1),
            &["prices.json", cause],
        );
    }
}

#[test]
fn the_manuals_example_works() {
    let manual = include_str!("../../../docs/commands.md");
    let example = manual
        .split("```jsonc")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let home = home_with([call(1), call(2).with("message.model", "our-gateway-model")]);
    home.write(FILE, example);
    assert_eq!(
        costs(&home, &["--by", "model"]),
        json!({"claude-sonnet-4-6": 2.4, "our-gateway-model": 4})
    );
}

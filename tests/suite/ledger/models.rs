//! Models that are new, another vendor's or oddly named, and calls made of several requests.

use super::*;

fn call_to(model: &str, input_tokens: u64) -> Value {
    call(format!("{model}_{input_tokens}"))
        .with("message.model", model)
        .with("message.usage.input_tokens", input_tokens)
}

#[test]
fn an_unlisted_claude_model_counts_at_its_familys_newest_price_as_an_estimate() {
    let models = [
        "claude-opus-9",
        "us.anthropic.claude-sonnet-9-1-v1:0",
        "claude-opus-5",
    ];
    let home = home_with(models.map(|model| call_to(model, 1_000_000)));
    let prices = r#"{"models": [{"id": "claude-sonnet-9", "input": 10, "output": 1}]}"#;
    home.write(".cursor-usage/prices.json", prices);
    let expected = json!({models[0]: 4, models[1]: 11, models[2]: 5});
    assert_eq!(costs(&home, &["--by", "model"]), expected);
    let totals = &report(&home, &[])["totals"];
    assert_eq!(totals["estimated_models"], json!([models[1], models[0]]));
    assert_eq!(totals["unpriced_models"], json!([]));
}

#[test]
fn other_vendors_models_have_list_prices_by_any_route() {
    let expected = json!({
        "gpt-5.4": 0.25,
        "openai/gpt-5.4-2026-03-05": 0.25,
        "google/gemini-2.5-pro": 0.125,
        "z-ai/glm-5": 0.1,
        "us.zai.glm-5": 0.1,
        "kimi-k2.5": 0.06,
        "deepseek-v4-pro[1m]": 0.132,
        "qwen3-coder-plus": 0.18,
        "MiniMax-M2.5": 0.03,
    });
    let models = expected.as_object().unwrap().keys();
    let home = home_with(models.map(|model| call_to(model, 100_000)));
    assert_eq!(costs(&home, &["--by", "model"]), expected);

    let prices = r#"{"models": [{"id": "glm-5", "input": 7}]}"#;
    home.write(".cursor-usage/prices.json", prices);
    assert_eq!(costs(&home, &["--by", "model"])["z-ai/glm-5"], 0.7);
}

#[test]
fn a_model_may_have_several_steps_of_long_context() {
    let sizes = [32_000, 100_000, 200_000, 300_000];
    let calls =
        sizes.map(|size| call_to("qwen3-coder-plus", size).with("sessionId", size.to_string()));
    let expected = json!({"32000": 0.032, "100000": 0.18, "200000": 0.6, "300000": 1.8});
    assert_eq!(costs(&home_with(calls), &["--by", "session"]), expected);
}

#[test]
fn each_request_of_a_call_has_its_own_context() {
    let request = |read: u64| json!({"type": "message", "cache_read_input_tokens": read});
    let haiku = |name: &str, iterations: Value| {
        let usage = json!({"cache_read_input_tokens": 150_000, "iterations": iterations});
        call(name)
            .with("sessionId", name)
            .with("message.model", "claude-haiku-5-5")
            .with("message.usage", usage)
    };
    let home = home_with([
        haiku("both-short", json!([request(70_000), request(80_000)])),
        haiku("one-long", json!([request(40_000), request(110_000)])),
        haiku("not-adding-up", json!([request(1), request(2)])),
    ]);
    let expected = json!({"both-short": 0.0015, "one-long": 0.0059, "not-adding-up": 0.0075});
    assert_eq!(costs(&home, &["--by", "session"]), expected);
    assert_eq!(report(&home, &[])["totals"]["calls"], 3);
}

#[test]
fn control_characters_in_a_models_name_reach_no_output() {
    let home = home_with([call_to("odd\u{1b}[2J\nmodel", 5)]);
    let shown = "odd\u{fffd}[2J\u{fffd}model";
    assert_eq!(
        report(&home, &[])["totals"]["unpriced_models"],
        json!([shown])
    );
    assert_has(
        &crate::costs::track(&home, "s1", &["--json"]).ok(),
        &[shown],
    );
}

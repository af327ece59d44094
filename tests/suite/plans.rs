//! Reading the plan: every kind, every failure, and the cache between them.

use serde_json::{Value, json};

use crate::support::*;

const SUMMARY: &str = "/api/usage-summary";

#[test]
fn every_scenario_gives_its_expected_result() {
    let files: Vec<_> = fixture("scenarios").read_dir().unwrap().flatten().collect();
    assert_eq!(files.len(), 15);
    for file in files {
        let name = file
            .path()
            .file_stem()
            .unwrap()
            .to_string_lossy()
            .into_owned();
        let (cursor, expected) = (Cursor::on(&name), &scenario(&name)["expect"]);
        let outcome = cursor.run(&["usage", "--json"]);
        let usage = outcome.json();
        let found = match usage["ok"] == true {
            false if usage["needsLogin"] == true => json!({"error": "needs_login"}),
            false => json!({"error": "unavailable"}),
            true => json!({
                "unit": usage["quota"]["unit"], "used": usage["quota"]["used"],
                "limit": usage["quota"]["limit"], "usedPct": usage["quota"]["usedPct"],
                "exhausted": usage["exhausted"], "onDemandUsed": usage["spend"]["usedDollars"],
                "onDemandLimit": usage["spend"]["limitDollars"], "payer": usage["payer"],
            }),
        };
        assert_eq!(
            (&found, outcome.code),
            (expected, i32::from(usage["ok"] == false)),
            "{name}"
        );

        let screen = run(cursor.command(CLI).env("COLUMNS", "60"), b"").stdout;
        assert!(
            screen.lines().all(|line| line.chars().count() <= 60),
            "{screen}"
        );
        assert!(!screen.contains('\x1b'));
    }
}

#[test]
fn the_screen_shows_meters_pace_chart_and_advice() {
    let screen = Cursor::on("legacy-requests").run(&[]).ok();
    let parts = [
        "62% 312 of 500",
        "33% resets",
        "runs out on",
        "9.4 requests a day",
        "even pace",
        "Save requests",
    ];
    assert_has(&screen, &parts);
    let screen = Cursor::on("team-requests-exhausted").run(&[]).ok();
    assert_has(
        &screen,
        &[
            "$12.40 of $150",
            "default cap is $75",
            "your organisation pays",
        ],
    );
    assert_has(
        &Cursor::on("pro-bonus").run(&[]).ok(),
        &["32% $20 + $90.40 bonus", "Auto", "Named", "On-demand off"],
    );
}

#[test]
fn colour_can_be_forced_and_refused() {
    let mut cursor = Cursor::on("pro-bonus");
    assert!(
        cursor
            .set("CLICOLOR_FORCE", "1")
            .run(&[])
            .ok()
            .contains("\x1b[")
    );
    assert!(!cursor.set("NO_COLOR", "1").run(&[]).ok().contains("\x1b["));
}

#[test]
fn pace_matches_the_predecessor_and_waits_for_enough_of_the_cycle() {
    let cursor = Cursor::on("legacy-requests");
    let pace_on = |day, used| {
        cursor.serve(&scenario_on_day("legacy-requests", day));
        cursor.edit("/api/usage", |body| {
            body["gpt-4"]["numRequests"] = json!(used)
        });
        cursor.usage()["pace"].take()
    };
    let pace = pace_on(12.0, 278);
    let figures = [
        "requestsPerDay",
        "projectedRequests",
        "projectedPctOfLimit",
        "allowancePerDay",
    ]
    .map(|k| &pace[k]);
    assert_eq!(json!(figures), json!([23.2, 696, 139.2, 12.3]));
    assert_eq!(
        pace_on(0.1, 12),
        json!({"limitedBy": "total", "allowancePerDay": 16.3, "allowanceUnit": "requests"})
    );
}

#[test]
fn the_threshold_decides_against_the_fullest_pool() {
    for (name, threshold, conserve, reported) in [
        ("team-requests", "auto", true, 0),
        ("team-requests", "30", false, 30),
        ("pro-bonus", "auto", false, 80),
        ("pro-bonus", "32", true, 32),
        ("pro-plus-two-pools", "25", true, 25),
        ("teams-api-pool-empty", "100", true, 100),
        ("enterprise-pooled", "auto", true, 80),
        ("enterprise-pooled", "80", false, 80),
        ("ultra-exhausted", "0", false, 0),
        ("unlimited", "0", false, 0),
        ("bot-wall", "auto", true, 0),
        ("bot-wall", "1", false, 1),
    ] {
        let cursor = Cursor::on(name);
        cursor.config("threshold", threshold);
        let usage = cursor.usage();
        let found = json!([usage["conserve"], usage["activationThresholdPct"]]);
        assert_eq!(found, json!([conserve, reported]), "{name} at {threshold}");
    }
}

#[test]
fn almost_full_is_not_exhausted() {
    let cursor = Cursor::on("pro-bonus");
    cursor.edit(SUMMARY, |body| {
        body["individualUsage"]["plan"]["totalPercentUsed"] = json!("99.996")
    });
    let usage = cursor.usage();
    assert_eq!(
        json!([usage["exhausted"], usage["quota"]["usedPct"]]),
        json!([false, 99.99])
    );
}

#[test]
fn a_cap_can_come_from_the_team_or_be_absent() {
    let cursor = Cursor::on("enterprise-overall-cap");
    cursor.edit(SUMMARY, |body| {
        body["individualUsage"]["overall"]["limit"] = Value::Null
    });
    assert_eq!(cursor.usage()["quota"]["limit"], 200);

    std::fs::remove_file(cursor.path(CACHE)).unwrap();
    cursor.reply("/api/dashboard/get-hard-limit", 200, json!({}));
    cursor.edit(SUMMARY, |body| body["teamUsage"] = json!({}));
    let usage = cursor.usage();
    assert_eq!(
        usage["quota"],
        json!({"unit": "usd", "used": 204.5, "limit": null, "usedPct": null})
    );
    assert_eq!(usage["conserve"], false);
}

#[test]
fn each_failure_is_named_and_none_is_a_zero() {
    let cursor = Cursor::on("pro-bonus");
    for (status, body, kind) in [
        (401, json!({}), "session_expired"),
        (307, json!(""), "session_expired"),
        (204, json!(""), "session_expired"),
        (403, json!({"error": "forbidden"}), "session_expired"),
        (
            200,
            json!({"error": "not_authenticated"}),
            "session_expired",
        ),
        (429, json!("<html>checkpoint"), "bot_wall"),
        (429, json!({}), "rate_limited"),
        (503, json!("<html>"), "outage"),
        (308, json!(""), "outage"),
        (200, json!("<html>"), "unknown_shape"),
        (200, json!([]), "unknown_shape"),
        (
            200,
            json!({"individualUsage": {"plan": {"limit": 2000}}}),
            "unknown_shape",
        ),
        (200, json!("x".repeat(33 << 20)), "unknown_shape"),
    ] {
        cursor.reply(SUMMARY, status, body);
        let usage = cursor.usage();
        let found = json!([
            usage["ok"],
            usage["errorKind"],
            usage["needsLogin"],
            usage["quota"],
            usage["spend"]
        ]);
        assert_eq!(
            found,
            json!([false, kind, kind == "session_expired", null, null]),
            "{status}"
        );
    }
}

#[test]
fn a_redirect_is_never_followed() {
    let cursor = Cursor::on("pro-bonus");
    let location = format!("{}/elsewhere", cursor.url);
    cursor.handle(
        SUMMARY,
        move |_| json!({"status": 301, "body": "", "headers": {"location": location}}),
    );
    assert_eq!(cursor.usage()["errorKind"], "outage");
    assert!(cursor.requests("/elsewhere").is_empty());
}

#[test]
fn the_second_host_answers_when_the_first_is_walled() {
    let (cursor, plan) = (Cursor::on("bot-wall"), scenario("legacy-requests"));
    cursor.reply(
        "/auth/usage-summary",
        200,
        plan["responses"][SUMMARY]["body"].clone(),
    );
    cursor.reply(
        "/auth/usage",
        200,
        plan["responses"]["/api/usage"]["body"].clone(),
    );
    assert_eq!(cursor.usage()["includedRequests"]["used"], 312);
}

#[test]
fn in_an_outage_the_last_reading_stands_until_its_period_ends() {
    let cursor = Cursor::on("legacy-requests");
    cursor.usage();
    cursor.age(CACHE, 600);
    // Without the request count alone, this plan would read as a dollar plan.
    cursor.reply("/api/usage", 500, json!(""));
    let usage = cursor.run(&["usage", "--json"]).json();
    assert_eq!(
        json!([usage["stale"], usage["ageMinutes"], usage["quota"]["used"]]),
        json!([true, 10, 312])
    );
    assert_has(&cursor.run(&[]).ok(), &["read 10 minutes ago", "HTTP 500"]);
    assert_eq!(cursor.requests(SUMMARY).len(), 2, "it backs off");

    cursor.age(CACHE, 21 * 86_400);
    cursor.reply(SUMMARY, 500, json!(""));
    assert_has(&cursor.run(&[]).fails(1), &["HTTP 500"]);
}

#[test]
fn retry_after_is_obeyed() {
    let cursor = Cursor::on("pro-bonus");
    cursor.handle(
        SUMMARY,
        |_| json!({"status": 429, "body": {}, "headers": {"retry-after": "3000"}}),
    );
    cursor.usage();
    for (seconds, asked) in [(2900, 1), (200, 2)] {
        cursor.age(CACHE, seconds);
        cursor.run(&["refresh"]).ok();
        cursor.run(&[]).fails(1);
        assert_eq!(cursor.requests(SUMMARY).len(), asked);
    }
}

#[test]
fn a_failed_teams_call_never_turns_cents_into_exhaustion() {
    let (cursor, teams) = (Cursor::on("team-requests"), "/api/dashboard/teams");
    let working = scenario("team-requests")["responses"][teams]["body"].take();
    let requests = || json!(["used", "limit"].map(|key| cursor.usage()["quota"][key].take()));
    cursor.reply(teams, 500, json!(""));
    assert_eq!(requests(), json!([291, 1000]));
    cursor.reply(teams, 200, working);
    assert_eq!(requests(), json!([297, 1000]));
    assert_eq!(cursor.requests(teams).len(), 3, "team facts are kept");
    cursor.age(CACHE, 7200);
    cursor.reply(teams, 500, json!(""));
    assert_eq!(requests(), json!([297, 1000]));
}

#[test]
fn the_cache_belongs_to_one_account() {
    let cursor = Cursor::on("ultra-exhausted");
    let usage = || cursor.run(&["usage", "--json"]).json();
    assert_eq!(
        json!([usage()["cached"], usage()["cached"]]),
        json!([null, true])
    );
    cursor.sign_in(&scenario("legacy-requests"));
    assert_eq!(usage()["quota"]["used"], 312);
    cursor.store("cursorAuth/accessToken", "");
    assert_eq!(
        json!([usage()["errorKind"], usage()["quota"]]),
        json!(["signed_out", null])
    );
}

#[test]
fn an_exhausted_reading_is_answered_at_once_and_refreshed_behind() {
    let cursor = Cursor::on("ultra-exhausted");
    cursor.usage();
    cursor.age(CACHE, 600);
    cursor.edit(SUMMARY, |body| {
        body["individualUsage"]["onDemand"]["used"] = json!(9900)
    });
    let spent = || cursor.run(&["usage", "--json"]).json()["spend"]["usedDollars"].take();
    assert_eq!(spent(), 86.35);
    eventually("the new spend is read", || spent() == 99);
}

#[test]
fn calls_run_in_parallel() {
    let (cursor, plan) = (Cursor::on("team-requests"), scenario("team-requests"));
    let paths = [
        SUMMARY,
        "/api/usage",
        "/api/dashboard/teams",
        "/api/dashboard/get-hard-limit",
    ];
    let all_arrived = std::sync::Arc::new(std::sync::Barrier::new(paths.len()));
    for path in paths {
        let (all_arrived, reply) = (all_arrived.clone(), plan["responses"][path].clone());
        cursor.handle(path, move |_| (all_arrived.wait(), reply.clone()).1);
    }
    assert_eq!(cursor.usage()["spend"]["perUserHardLimitDollars"], 75);
}

#[test]
fn raw_replies_come_only_on_request() {
    let cursor = Cursor::on("legacy-requests");
    assert_eq!(cursor.usage().get("raw"), None);
    assert_eq!(
        cursor.run(&["usage", "--raw"]).json()["raw"]["usage"]["gpt-4"]["numRequests"],
        312
    );
}

#[test]
fn a_breakdown_is_the_persons_own() {
    for (name, team, user) in [
        ("team-requests", json!(4410277), json!(217676371)),
        ("pro-plus-two-pools", json!(null), json!(null)),
    ] {
        let cursor = Cursor::on(name);
        let breakdown = cursor.run(&["breakdown", "--json"]).json();
        let models = breakdown["models"].as_array().unwrap();
        let costs = models
            .iter()
            .map(|m| (m["model"].as_str().unwrap(), m["costDollars"].clone()));
        assert_eq!(Value::from_iter(costs), scenario(name)["expect_breakdown"]);
        assert!(models.is_sorted_by_key(|model| -model["costDollars"].as_f64().unwrap()));
        let asked = &cursor.requests("/api/dashboard/get-aggregated-usage-events")[0].body;
        assert_eq!([&asked["teamId"], &asked["userId"]], [&team, &user]);
        assert_has(
            &cursor.run(&["breakdown"]).ok(),
            &["claude-4.6-opus", "█", "Total"],
        );
    }
    let cursor = Cursor::on("team-requests");
    cursor.reply("/api/auth/me", 500, json!(""));
    assert_has(&cursor.run(&["breakdown"]).fails(1), &["HTTP 500"]);
}

#[test]
fn what_is_not_known_for_sure_says_so() {
    let cursor = Cursor::on("legacy-requests");
    cursor.reply("/api/usage", 500, json!(""));
    assert_eq!(cursor.usage()["partial"], true);
    assert_has(&cursor.run(&[]).ok(), &["answered only in part"]);
    assert_eq!(Cursor::on("team-requests").usage().get("partial"), None);

    cursor.reply("/api/dashboard/get-aggregated-usage-events", 200, json!({}));
    assert_eq!(cursor.run(&["breakdown", "--json"]).json()["ok"], false);
    cursor.write(STORE, "[");
    assert_has(cursor.usage()["error"].as_str().unwrap(), &["store.json"]);
}

#[test]
fn the_screen_says_when_named_models_run_out_first() {
    let cursor = Cursor::on("pro-plus-two-pools");
    cursor.edit(SUMMARY, |body| {
        body["individualUsage"]["plan"]["apiPercentUsed"] = json!(75)
    });
    assert_has(
        &cursor.run(&[]).ok(),
        &["Named models: 7.5% a day runs out on"],
    );
}

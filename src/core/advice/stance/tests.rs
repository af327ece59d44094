use super::*;
use crate::advice::pace::tests::{day, pro, subscriber};
use crate::advice::pace::with_over_pace;
use crate::settings::Settings;
use crate::state::reading::{Allowance, Reading};

fn cursor(reading: Reading, change: impl FnOnce(&mut Cache)) -> Situation {
    let now = reading.fetched_at;
    let mut cache = Cache {
        reading: Some(reading),
        ..Cache::default()
    };
    change(&mut cache);
    Situation::new(now, Settings::default(), cache.into())
}

fn on(reading: Reading) -> Situation {
    cursor(reading, |_| {})
}

fn claude(limits: Limits) -> Situation {
    Situation::new(day(3.5), Settings::default(), Plan::Claude(limits))
}

fn requests(used: u64) -> Reading {
    Reading {
        allowance: Allowance::Requests { used, limit: 500 },
        ..pro(12.0, 0.0, 0.0)
    }
}

#[track_caller]
fn assert_advice(situation: &Situation, stance: Option<Stance>, reason: &str) {
    let advice = Advice::new(situation);
    assert_eq!(advice.stance, stance);
    assert_eq!(advice.reason.to_string(), reason);
}

const TOKENS: Option<Stance> = Some(Stance::SaveTokens);

#[test]
fn named_models_that_run_out_call_for_saving_except_on_auto() {
    let mut situation = on(pro(12.0, 21.0, 70.0));
    let reason = "this pace uses up named models early";
    assert_advice(&situation, TOKENS, reason);
    situation.chat.model = Some("composer-2.5".into());
    assert_advice(&situation, None, "21% used is under the 80% threshold");
}

#[test]
fn a_chat_on_auto_still_saves_for_the_total() {
    let mut situation = on(pro(12.0, 50.0, 100.0));
    situation.chat.model = Some("default".into());
    assert_advice(&situation, TOKENS, "this pace runs out before the reset");
}

#[test]
fn a_chosen_threshold_ignores_pace() {
    let mut situation = on(pro(12.0, 21.0, 70.0));
    situation.settings.threshold = Some(75.0);
    let under = "70% of named models is under the 75% threshold";
    assert_advice(&situation, None, under);
    situation.settings.threshold = Some(70.0);
    let reached = "70% of named models has reached the 70% threshold";
    assert_advice(&situation, TOKENS, reached);
}

#[test]
fn advice_holds_near_the_pace_line() {
    let close = || pro(15.0, 48.0, 0.0);
    assert_advice(&on(close()), None, "48% used is under the 80% threshold");
    let was_over = cursor(close(), |cache| cache.over_pace.total = true);
    assert_advice(
        &was_over,
        TOKENS,
        "this pace nearly uses up the included usage",
    );
}

#[test]
fn half_a_reading_is_an_unknown_plan() {
    for total_pct in [5.0, 87.0, 100.0] {
        let situation = cursor(pro(12.0, total_pct, 0.0), |cache| cache.partial = true);
        let reason = "the plan could be read only in part";
        assert_advice(&situation, Some(Stance::SaveEither), reason);
    }
}

#[test]
fn a_request_plan_saves_requests_until_tokens_are_billed() {
    let mut situation = on(requests(10));
    let advice = Advice::new(&situation);
    assert_eq!(advice.stance, Some(Stance::SaveRequests));
    assert_eq!(advice.repeat_seconds, FREE_REPEAT);

    situation.chat.max_mode = true;
    let advice = Advice::new(&situation);
    assert_eq!(advice.stance, TOKENS);
    assert_eq!(advice.repeat_seconds, PAID_REPEAT);

    let advice = Advice::new(&on(requests(500)));
    assert_eq!(advice.stance, Some(Stance::UserPays));
    assert_eq!(advice.repeat_seconds, PAID_REPEAT);
}

#[test]
fn claude_code_saves_for_any_of_its_limits() {
    let unknown = claude(Limits::default());
    assert_advice(&unknown, None, "there is no reading of the plan");
    let reason = "this pace uses up the weekly limit early";
    assert_advice(&claude(subscriber(10.0, 55.0)), TOKENS, reason);
    let reason = "85% of the 5-hour limit has reached the 80% threshold";
    assert_advice(&claude(subscriber(85.0, 10.0)), TOKENS, reason);
}

#[test]
fn claude_codes_advice_holds_near_the_pace_line_too() {
    let week = Limits {
        five_hour: None,
        ..subscriber(0.0, 51.0)
    };
    let mut situation = claude(with_over_pace(week, day(3.5)));
    situation.now = day(3.9);
    let reason = "this pace nearly uses up the weekly limit";
    assert_advice(&situation, TOKENS, reason);
    situation.now = day(4.0);
    assert_eq!(Advice::new(&situation).stance, None);
}

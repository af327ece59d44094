//! Tests of the forecast, and made-up plans for the tests of advice.

use super::*;
use crate::state::reading::{Allowance, OnDemand, Payer, Pools};

pub fn day(count: f64) -> Timestamp {
    after(
        Timestamp::UNIX_EPOCH,
        1_800_000_000 + (count * DAY as f64) as i64,
    )
}

/// A Pro plan on this day of its 30.
pub fn pro(on_day: f64, total_pct: f64, named_pct: f64) -> Reading {
    Reading {
        fetched_at: day(on_day),
        membership: Some("pro".into()),
        payer: Payer::User,
        allowance: Allowance::Pools(Pools {
            total_pct,
            auto_pct: None,
            named_pct: Some(named_pct),
            used: None,
            limit: None,
            bonus: None,
        }),
        on_demand: OnDemand::default(),
        period: Period::new(day(0.0), day(30.0)),
    }
}

/// A 5-hour window that is half over on day 3.5, and a week that is too.
pub fn subscriber(five_hour_pct: f64, week_pct: f64) -> Limits {
    let half_a_window = 2.5 / 24.0;
    let window = Period::new(day(3.5 - half_a_window), day(3.5 + half_a_window)).unwrap();
    let week = Period::new(day(0.0), day(7.0)).unwrap();
    Limits::of_subscriber(
        Limit::new(five_hour_pct, window),
        Limit::new(week_pct, week),
    )
}

#[test]
fn named_models_can_run_out_long_before_the_total() {
    let reading = pro(12.0, 21.0, 70.0);
    let forecast = Forecast::of_plan(&reading).unwrap();
    assert_eq!(forecast.meter, Meter::Named);
    assert_eq!(forecast.projected_pct(), Some(175.0));
    assert_eq!(forecast.runs_out_at(), Some(day(30.0 * 100.0 / 175.0)));
    assert_eq!(forecast.allowed_pct_per_day(day(12.0)), 30.0 / 18.0);
    assert_eq!(share_to_move_to_auto(&reading), Some(75.0 / 105.0));
    let lasting = forecast.pace_that_lasts().unwrap();
    assert_eq!(lasting, "under a third of your pace");
}

#[test]
fn a_spent_plan_leaves_nothing_to_move() {
    let reading = pro(12.0, 100.0, 104.0);
    assert_eq!(Forecast::of_plan(&reading).unwrap().meter, Meter::Total);
    assert_eq!(share_to_move_to_auto(&reading), None);
    assert_eq!(share_to_move_to_auto(&pro(12.0, 30.0, 100.0)), Some(1.0));
    assert_eq!(share_to_move_to_auto(&pro(12.0, 10.0, 39.0)), None);
}

#[test]
fn the_pace_after_the_cut_ends_the_period_at_the_limit() {
    for on_day in 4..30 {
        for used_pct in (1..100).map(f64::from) {
            let forecast = Forecast::of_total(&pro(on_day.into(), used_pct, 0.0)).unwrap();
            let Some(cut) = forecast.share_to_cut() else {
                assert_eq!(forecast.runs_out_at(), None);
                continue;
            };
            let per_day = forecast.pct_per_day().unwrap() * (1.0 - cut);
            let reached = used_pct + per_day * f64::from(30 - on_day);
            assert!((reached - 100.0).abs() < 1e-9, "{forecast:?}");
        }
    }
}

#[test]
fn saving_for_pace_ends_only_under_ninety_percent() {
    let mut cache = Cache::default();
    // On day 15 the projection is twice the use.
    let states = [48.0, 51.0, 48.0, 45.0, 44.0, 48.0].map(|named_pct| {
        let reading = pro(15.0, 10.0, named_pct);
        cache.over_pace = over_pace(&reading, &cache);
        cache.reading = Some(reading);
        cache.over_pace.named
    });
    assert_eq!(states, [false, true, true, true, false, false]);
}

#[test]
fn claudes_tightest_limit_is_the_first_to_run_out() {
    let tightest = |five_hour_pct, week_pct| {
        let limits = subscriber(five_hour_pct, week_pct);
        Forecast::of_tightest_limit(limits, day(3.5)).unwrap().meter
    };
    assert_eq!(tightest(55.0, 90.0), Meter::FiveHour);
    assert_eq!(tightest(45.0, 60.0), Meter::SevenDay);
    assert_eq!(tightest(10.0, 20.0), Meter::SevenDay);
    assert_eq!(tightest(100.0, 100.0), Meter::SevenDay);
}

#[test]
fn a_spend_limit_is_projected_from_when_it_was_first_seen() {
    let limit = Limit {
        start_pct: 60.0,
        ..Limit::new(70.0, Period::new(day(0.0), day(10.0)).unwrap())
    };
    let forecast = Forecast::of_limit(Meter::SpendLimit, limit, day(2.0));
    assert_eq!(forecast.projected_pct(), Some(110.0));
    assert_eq!(forecast.runs_out_at(), Some(day(8.0)));
}

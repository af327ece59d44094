//! Where the present rate of use leads.

use jiff::Timestamp;
use serde::Serialize;

use crate::state::reading::{Allowance, Reading};
use crate::sys::clock::{DAY, after};
use crate::units::period::{Period, days_between};
use crate::units::text::Figure;

/// One busy morning says nothing about a month, so nothing is projected from less than this.
const SHARE_NEEDED: f64 = 0.1;

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pace {
    pub requests_per_day: Option<Figure>,
    pub projected_requests: Option<Figure>,
    pub pct_per_day: Option<Figure>,
    pub projected_pct_of_limit: Option<Figure>,
    pub projected_to_exceed: Option<bool>,
    pub runs_out_at: Option<Timestamp>,
    /// What can be used each day to end the period at the limit.
    pub allowance_per_day: Figure,
    /// `requests`, `usd` or `pct`.
    pub allowance_unit: &'static str,
}

impl Pace {
    pub fn of(reading: &Reading, now: Timestamp) -> Option<Self> {
        let (period, pct) = (reading.period?, reading.used_pct()?);
        let (allowance_unit, limit, decimals) = match reading.allowance {
            Allowance::Requests { limit, .. } => ("requests", limit as f64, 1),
            Allowance::Dollars { limit, .. } => ("usd", limit?.dollars(), 2),
            _ => ("pct", 100.0, 1),
        };
        let left = limit * (100.0 - pct).max(0.0) / 100.0;
        let per_day = left / days_between(now, period.end).max(1.0);
        let allowance_per_day = Figure::rounded(per_day, decimals);
        let mut pace = Self {
            allowance_per_day,
            allowance_unit,
            ..Self::default()
        };

        // The rate is taken at the reading's own time, so that an old reading does not flatter it.
        let Some(mut projected) = projected_pct(pct, period, reading.fetched_at) else {
            return Some(pace);
        };
        if reading.per_request() {
            // Scripts written for cursor-usage-optimizer expect the rate rounded first.
            let rate = Figure::rounded(limit * projected / 100.0 / period.days(), 1);
            let requests = Figure::rounded(rate.0 * period.days(), 0);
            (pace.requests_per_day, pace.projected_requests) = (Some(rate), Some(requests));
            projected = 100.0 * requests.0 / limit;
        }
        let pct_per_day = projected / period.days();
        pace.pct_per_day = Some(Figure::rounded(pct_per_day, 2));
        pace.projected_pct_of_limit = Some(Figure::rounded(projected, 1));
        pace.projected_to_exceed = Some(projected > 100.0);
        if projected > 100.0 && pct < 100.0 {
            let seconds = (100.0 - pct) / pct_per_day * DAY as f64;
            pace.runs_out_at = Some(after(reading.fetched_at, seconds as i64).min(period.end));
        }
        Some(pace)
    }
}

/// The percent that `pct`, read at `moment`, would reach by the end of the period.
pub fn projected_pct(pct: f64, period: Period, moment: Timestamp) -> Option<f64> {
    let share = period.share_elapsed(moment);
    (share >= SHARE_NEEDED).then(|| pct / share)
}

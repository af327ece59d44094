//! Where the present rate of use leads, for each meter of a plan.
//!
//! Take a pool that is 70% used on day 12 of 30. Its pace is 5.8% a day, so it would reach 175% by
//! the reset, and runs out on day 17. The 30% that is left allows 1.7% a day.

use jiff::Timestamp;
use serde::Serialize;

use crate::state::reading::Reading;
use crate::sys::clock::{DAY, after};
use crate::units::period::{Period, days_between};

/// One busy morning says nothing about a month, so nothing is projected from less than this.
const SHARE_NEEDED: f64 = 0.1;

/// Something that fills up as the user works, and is emptied at a reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Meter {
    /// All that a Cursor plan includes.
    Total,
    /// The part of it that named models draw on.
    Named,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    pub meter: Meter,
    pub used_pct: f64,
    pub period: Period,
    /// The pace is taken at this moment, so that an old reading does not flatter it.
    pub measured_at: Timestamp,
}

impl Forecast {
    /// `None` where nothing caps the plan, or its dates are not known.
    pub fn of_total(reading: &Reading) -> Option<Self> {
        Self::of_reading(reading, Meter::Total, reading.used_pct()?)
    }

    /// `None` where the plan has no pool for named models, or its dates are not known.
    pub fn of_named_pool(reading: &Reading) -> Option<Self> {
        Self::of_reading(reading, Meter::Named, reading.named_pct()?)
    }

    fn of_reading(reading: &Reading, meter: Meter, used_pct: f64) -> Option<Self> {
        Some(Self {
            meter,
            used_pct,
            period: reading.period?,
            measured_at: reading.fetched_at,
        })
    }

    /// The percent that this pace reaches by the reset. `None` while it is too early to say.
    pub fn projected_pct(&self) -> Option<f64> {
        projected_pct(self.used_pct, self.period, self.measured_at)
    }

    pub fn pct_per_day(&self) -> Option<f64> {
        Some(self.projected_pct()? / self.period.days())
    }

    /// What can be used on each day that is left, to end the period at the limit.
    pub fn allowed_pct_per_day(&self, now: Timestamp) -> f64 {
        (100.0 - self.used_pct).max(0.0) / days_between(now, self.period.end).max(1.0)
    }

    /// `None` if the meter lasts until the reset, or is already full.
    pub fn runs_out_at(&self) -> Option<Timestamp> {
        if self.used_pct >= 100.0 || self.projected_pct()? <= 100.0 {
            return None;
        }
        let days = (100.0 - self.used_pct) / self.pct_per_day()?;
        Some(after(self.measured_at, (days * DAY as f64) as i64).min(self.period.end))
    }

    /// The share of the coming use that has to go for the meter to last, from 0 to 1.
    /// `None` if it lasts as it is.
    pub fn share_to_cut(&self) -> Option<f64> {
        if self.used_pct >= 100.0 {
            return Some(1.0);
        }
        let projected = self.projected_pct().filter(|pct| *pct > 100.0)?;
        Some((projected - 100.0) / (projected - self.used_pct))
    }
}

/// The share of named-model work that must move to Auto for the named pool to last, from 0 to 1.
///
/// `None` if the pool lasts, or if the whole plan is spent, since Auto then has no room either.
pub fn share_to_move_to_auto(reading: &Reading) -> Option<f64> {
    if reading.exhausted() {
        return None;
    }
    Forecast::of_named_pool(reading)?.share_to_cut()
}

use crate::units::text::Figure;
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
            crate::state::reading::Allowance::Requests { limit, .. } => {
                ("requests", limit as f64, 1)
            }
            crate::state::reading::Allowance::Dollars { limit, .. } => ("usd", limit?.dollars(), 2),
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

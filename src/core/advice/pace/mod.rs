//! Where the present rate of use leads, for each meter of a plan.
//!
//! Take a pool that is 70% used on day 12 of 30. Its pace is 5.8% a day, so it would reach 175% by
//! the reset, and runs out on day 17. The 30% that is left allows 1.7% a day.

#[cfg(test)]
pub(super) mod tests;

use jiff::Timestamp;
use serde::Serialize;

use crate::state::cache::{Cache, OverPace};
use crate::state::limits::{Limit, Limits};
use crate::state::reading::Reading;
use crate::sys::clock::{DAY, after};
use crate::units::period::{Period, days_between};

/// One busy morning says nothing about a month, so nothing is projected from less than this.
const SHARE_NEEDED: f64 = 0.1;
/// Saving that began because of pace ends only under this projection, so that it does not come
/// and go with each request.
const BACK_ON_PACE_PCT: f64 = 90.0;

/// Something that fills up as the user works, and is emptied at a reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Meter {
    /// All that a Cursor plan includes.
    Total,
    /// The part of it that named models draw on.
    Named,
    FiveHour,
    SevenDay,
    SpendLimit,
}

impl Meter {
    /// Its name in a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Self::Total => "the included usage",
            Self::Named => "named models",
            Self::FiveHour => "the 5-hour limit",
            Self::SevenDay => "the weekly limit",
            Self::SpendLimit => "the spend limit",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    pub meter: Meter,
    pub used_pct: f64,
    pub period: Period,
    /// The pace is taken at this moment, so that an old reading does not flatter it.
    pub measured_at: Timestamp,
    /// What was already used when `period` began.
    start_pct: f64,
    was_over_pace: bool,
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

    /// The meter of a Cursor plan that runs out first. Both reset together, so it is the fuller.
    pub fn of_plan(reading: &Reading) -> Option<Self> {
        let total = Self::of_total(reading)?;
        match Self::of_named_pool(reading) {
            Some(named) if named.used_pct > total.used_pct && !total.is_full() => Some(named),
            _ => Some(total),
        }
    }

    fn of_reading(reading: &Reading, meter: Meter, used_pct: f64) -> Option<Self> {
        Some(Self {
            meter,
            used_pct,
            period: reading.period?,
            measured_at: reading.fetched_at,
            start_pct: 0.0,
            was_over_pace: false,
        })
    }

    /// One for each of Claude Code's limits. Each reply reports them, so they hold until now.
    pub fn of_limits(limits: Limits, now: Timestamp) -> impl Iterator<Item = Self> {
        let each = [
            (Meter::FiveHour, limits.five_hour),
            (Meter::SevenDay, limits.seven_day),
            (Meter::SpendLimit, limits.spend),
        ];
        each.into_iter()
            .filter_map(move |(meter, limit)| Some(Self::of_limit(meter, limit?, now)))
    }

    fn of_limit(meter: Meter, limit: Limit, now: Timestamp) -> Self {
        Self {
            meter,
            used_pct: limit.used_pct,
            period: limit.period,
            measured_at: now,
            start_pct: limit.start_pct,
            was_over_pace: limit.over_pace,
        }
    }

    /// The limit of Claude Code that runs out first. If all last, the one that comes closest.
    pub fn of_tightest_limit(limits: Limits, now: Timestamp) -> Option<Self> {
        let each = || Self::of_limits(limits, now);
        let full_for_longest = each().filter(Self::is_full).max_by_key(|it| it.period.end);
        let running_out = each().filter(|it| it.runs_out_at().is_some());
        let reach = |it: &Self| it.projected_pct().unwrap_or(it.used_pct);
        full_for_longest
            .or_else(|| running_out.min_by_key(Self::runs_out_at))
            .or_else(|| each().max_by(|a, b| reach(a).total_cmp(&reach(b))))
    }

    /// The same forecast, knowing whether its pace had already called for saving.
    pub fn after(self, was_over_pace: bool) -> Self {
        Self {
            was_over_pace,
            ..self
        }
    }

    pub fn is_full(&self) -> bool {
        self.used_pct >= 100.0
    }

    /// The percent that this pace reaches by the reset. `None` while it is too early to say.
    pub fn projected_pct(&self) -> Option<f64> {
        let share = self.period.share_elapsed(self.measured_at);
        if share < SHARE_NEEDED {
            return None;
        }
        Some(self.start_pct + (self.used_pct - self.start_pct) / share)
    }

    pub fn pct_per_day(&self) -> Option<f64> {
        Some((self.projected_pct()? - self.start_pct) / self.period.days())
    }

    /// What can be used on each day that is left, to end the period at the limit.
    pub fn allowed_pct_per_day(&self, now: Timestamp) -> f64 {
        (100.0 - self.used_pct).max(0.0) / days_between(now, self.period.end).max(1.0)
    }

    /// `None` if the meter lasts until the reset, or is already full.
    pub fn runs_out_at(&self) -> Option<Timestamp> {
        if self.is_full() || self.projected_pct()? <= 100.0 {
            return None;
        }
        let days = (100.0 - self.used_pct) / self.pct_per_day()?;
        Some(after(self.measured_at, (days * DAY as f64) as i64).min(self.period.end))
    }

    /// Whether the pace calls for saving: from a projection over 100%, until it is under 90%.
    pub fn is_over_pace(&self) -> bool {
        self.projected_pct()
            .is_some_and(|pct| pct > 100.0 || (self.was_over_pace && pct >= BACK_ON_PACE_PCT))
    }

    /// The share of the coming use that has to go for the meter to last, from 0 to 1.
    /// `None` if it lasts as it is.
    pub fn share_to_cut(&self) -> Option<f64> {
        if self.is_full() {
            return Some(1.0);
        }
        let projected = self.projected_pct().filter(|pct| *pct > 100.0)?;
        Some((projected - 100.0) / (projected - self.used_pct))
    }

    /// The pace that would last, in words such as "under a third of your pace".
    pub fn pace_that_lasts(&self) -> Option<String> {
        let cut = self.share_to_cut().filter(|_| !self.is_full())?;
        let fraction = match 1.0 - cut {
            ..0.1 => "a tenth",
            ..0.2 => "a fifth",
            ..0.25 => "a quarter",
            ..0.333 => "a third",
            ..0.5 => "half",
            _ => return Some(format!("{}% less than your pace", (100.0 * cut).ceil())),
        };
        Some(format!("under {fraction} of your pace"))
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

/// What to keep with a new reading of a Cursor plan. `known` is the same account's last cache.
pub fn over_pace(new: &Reading, known: &Cache) -> OverPace {
    let before = match known.reading_at(new.fetched_at) {
        Some(_) if !known.partial => known.over_pace,
        _ => OverPace::default(),
    };
    let is_over = |forecast: Option<Forecast>, was_over| {
        forecast.is_some_and(|forecast| forecast.after(was_over).is_over_pace())
    };
    OverPace {
        total: is_over(Forecast::of_total(new), before.total),
        named: is_over(Forecast::of_named_pool(new), before.named),
    }
}

/// Claude Code's limits, each marked with whether its pace calls for saving now.
pub fn with_over_pace(limits: Limits, now: Timestamp) -> Limits {
    let marked = |meter, limit: Option<Limit>| {
        limit.map(|limit| Limit {
            over_pace: Forecast::of_limit(meter, limit, now).is_over_pace(),
            ..limit
        })
    };
    Limits {
        five_hour: marked(Meter::FiveHour, limits.five_hour),
        seven_day: marked(Meter::SevenDay, limits.seven_day),
        spend: marked(Meter::SpendLimit, limits.spend),
    }
}

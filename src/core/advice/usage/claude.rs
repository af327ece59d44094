//! The `claude` group of keys: Claude Code's cost, its limits and their forecast.

use jiff::Timestamp;
use serde::Serialize;

use super::percent;
use crate::advice::pace::{Forecast, Meter};
use crate::settings::budget::Span;
use crate::state::limits::{Limit, Limits};
use crate::state::situation::Situation;
use crate::units::money::Usd;
use crate::units::period::time_until;
use crate::units::text::Figure;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClaudeFigures {
    pub session_dollars: Option<Usd>,
    pub day_dollars: Option<Usd>,
    pub week_dollars: Option<Usd>,
    pub month_dollars: Option<Usd>,
    pub unpriced: bool,
    five_hour_pct: Option<Figure>,
    five_hour_resets_at: Option<Timestamp>,
    /// The time that is left, such as `2h10m`. It needs no time zone.
    five_hour_resets_in: Option<String>,
    seven_day_pct: Option<Figure>,
    seven_day_resets_at: Option<Timestamp>,
    seven_day_resets_in: Option<String>,
    spend_limit_pct: Option<Figure>,
    spend_limit_resets_at: Option<Timestamp>,
    spend_limit_resets_in: Option<String>,
    /// The limit that runs out first. The next three are its forecast.
    limited_by: Option<Meter>,
    projected_pct_of_limit: Option<Figure>,
    projected_to_exceed: Option<bool>,
    runs_out_at: Option<Timestamp>,
    #[serde(skip)]
    forecasts: Vec<Forecast>,
}

impl ClaudeFigures {
    pub(super) fn new(situation: &Situation, limits: Limits) -> Self {
        let Situation { spend, chat, .. } = situation;
        let now = situation.now;
        let spent = |span| spend.total(span, now).map(|total| total.usd);
        let pct = |limit: Option<Limit>| limit.map(|it| percent(it.used_pct));
        let resets_at = |limit: Option<Limit>| limit.map(|it| it.period.end);
        let resets_in = |limit| resets_at(limit).map(|end| time_until(end, now));
        let tightest = Forecast::of_tightest_limit(limits, now);
        let projected = tightest.and_then(|it| it.projected_pct());
        Self {
            session_dollars: chat.shown_usd(),
            day_dollars: spent(Span::Day),
            week_dollars: spent(Span::Week),
            month_dollars: spent(Span::Month),
            unpriced: chat.cost.is_some_and(|cost| cost.unpriced)
                || spend.totals.is_some_and(|totals| totals.unpriced),
            five_hour_pct: pct(limits.five_hour),
            five_hour_resets_at: resets_at(limits.five_hour),
            five_hour_resets_in: resets_in(limits.five_hour),
            seven_day_pct: pct(limits.seven_day),
            seven_day_resets_at: resets_at(limits.seven_day),
            seven_day_resets_in: resets_in(limits.seven_day),
            spend_limit_pct: pct(limits.spend),
            spend_limit_resets_at: resets_at(limits.spend),
            spend_limit_resets_in: resets_in(limits.spend),
            limited_by: tightest.map(|it| it.meter),
            projected_pct_of_limit: projected.map(|pct| Figure::rounded(pct, 1)),
            projected_to_exceed: projected.map(|pct| pct > 100.0),
            runs_out_at: tightest.and_then(|it| it.runs_out_at()),
            forecasts: Forecast::of_limits(limits, now).collect(),
        }
    }

    /// The limits and today's cost in one line.
    pub fn summary(&self) -> String {
        let mut parts = Vec::from_iter(self.forecasts.iter().map(summary_of_limit));
        if let Some(usd) = self.day_dollars {
            let at_least = if self.unpriced { "at least " } else { "" };
            parts.push(format!("{at_least}{usd} today at list prices"));
        }
        if parts.is_empty() {
            return "no reading".into();
        }
        parts.join(" | ")
    }
}

fn summary_of_limit(forecast: &Forecast) -> String {
    let now = forecast.measured_at;
    let mut text = format!(
        "{}% of {}, resets in {}",
        Figure::percent(forecast.used_pct, 1),
        forecast.meter.name(),
        time_until(forecast.period.end, now)
    );
    if let (Some(at), Some(lasting)) = (forecast.runs_out_at(), forecast.pace_that_lasts()) {
        text += &format!(", runs out in {}; to last: {lasting}", time_until(at, now));
    }
    text
}

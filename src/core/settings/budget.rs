//! Budgets, and the level that spend has reached in one.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{EnumString, IntoStaticStr, VariantArray};

use super::spelling;
use crate::hosts::Host;
use crate::sys::jsonc;
use crate::units::money::Usd;
use crate::units::text::Figure;
use crate::units::typed::{self, ParseResult};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Budget {
    pub source: Host,
    pub period: Span,
    pub usd: Usd,
    pub enforce: bool,
}

/// What a budget covers.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Span {
    /// On-demand spend in Cursor's billing cycle.
    Cycle,
    #[strum(to_string = "session", serialize = "chat")]
    Session,
    Day,
    Week,
    Month,
}

impl Span {
    pub fn key(self) -> &'static str {
        self.into()
    }

    /// The word that people read. Files and JSON keep `session`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Session => "chat",
            Self::Cycle | Self::Day | Self::Week | Self::Month => self.key(),
        }
    }

    pub fn exists_in(self, host: Host) -> bool {
        match host {
            Host::Cursor => true,
            Host::Claude => self != Self::Cycle,
        }
    }

    /// The host that is meant when nothing says which.
    pub fn usual_host(self) -> Host {
        match self {
            Self::Cycle => Host::Cursor,
            Self::Session | Self::Day | Self::Week | Self::Month => Host::Claude,
        }
    }
}

/// What is known of the spend that one budget covers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    pub usd: Usd,
    /// Whether `usd` leaves out calls that could not be priced or read.
    pub is_partial: bool,
    /// When the period began. It tells one day or cycle from the next.
    pub since: Option<Timestamp>,
}

impl Budget {
    pub fn from_json(value: &Value) -> ParseResult<Self> {
        let object = value
            .as_object()
            .ok_or(r#"use the form {"source": "claude", "period": "day", "usd": 20}"#)?;
        let field = |name| jsonc::text(jsonc::member(object, name)?);
        let period: Span = field("period")
            .and_then(|text| text.parse().ok())
            .ok_or("its period must be cycle, session, day, week or month")?;
        let source = match field("source") {
            Some(text) => text
                .parse()
                .or(Err("its source must be cursor or claude"))?,
            None => period.usual_host(),
        };
        if !period.exists_in(source) {
            return Err("only cursor has the period cycle");
        }
        let has_typo = |name| spelling::misspelt(object, name).is_some();
        if has_typo("source") || has_typo("enforce") {
            return Err("its names must be source, period, usd and enforce");
        }
        Ok(Self {
            source,
            period,
            usd: typed::dollars(&field("usd").unwrap_or_default())?,
            enforce: field("enforce").map_or(Ok(false), |text| typed::switch(&text))?,
        })
    }

    /// One budget can stand for each source and period.
    pub fn replaces(&self, other: &Self) -> bool {
        self.source == other.source && self.period == other.period
    }

    /// How the budget stands. The hook and every command decide by this.
    pub fn status(self, spent: Spent) -> BudgetStatus {
        let reached = Level::reached(spent.usd, self.usd);
        // What is left out can only add, so a budget that is spent stays spent.
        let is_unknown = spent.is_partial && reached != Level::HardStop;
        BudgetStatus {
            source: self.source,
            period: self.period,
            budget_usd: self.usd,
            spent_usd: spent.usd,
            remaining_usd: (self.usd - spent.usd).max(Usd::ZERO),
            utilization_pct: Figure::percent(spent.usd.percent_of(self.usd), 1),
            level: if is_unknown { Level::Unknown } else { reached },
            enforce: self.enforce,
            since: spent.since,
        }
    }
}

/// From best to worst.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Level {
    Ok,
    Info,
    Warning,
    Critical,
    /// Some or all of the spend cannot be priced or read, so the budget may be spent.
    Unknown,
    HardStop,
}

impl Level {
    /// The percent of a budget at which each level begins.
    const THRESHOLDS: [(Self, u8); 5] = [
        (Self::Ok, 0),
        (Self::Info, 50),
        (Self::Warning, 75),
        (Self::Critical, 90),
        (Self::HardStop, 100),
    ];

    fn reached(spent: Usd, budget: Usd) -> Self {
        let mut reached = Self::Ok;
        for (level, percent) in Self::THRESHOLDS {
            if i128::from(spent.nanos()) * 100 >= i128::from(budget.nanos()) * i128::from(percent) {
                reached = level;
            }
        }
        reached
    }

    pub fn threshold(self) -> Option<u8> {
        let found = Self::THRESHOLDS.iter().find(|(level, _)| *level == self);
        found.map(|(_, percent)| *percent)
    }

    pub fn key(self) -> &'static str {
        self.into()
    }
}

/// A budget with what is known to be spent. Templates and every JSON reply show these keys.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct BudgetStatus {
    pub source: Host,
    pub period: Span,
    pub budget_usd: Usd,
    pub spent_usd: Usd,
    pub remaining_usd: Usd,
    pub utilization_pct: Figure,
    pub level: Level,
    pub enforce: bool,
    #[serde(skip)]
    pub since: Option<Timestamp>,
}

impl BudgetStatus {
    /// The status by the known spend alone. Its level is never `Unknown`.
    pub fn at_least(self) -> Self {
        Self {
            level: Level::reached(self.spent_usd, self.budget_usd),
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn level(dollars: f64, is_partial: bool) -> Level {
        let budget = Budget::from_json(&json!({"period": "day", "usd": 10})).unwrap();
        let spent = Spent {
            usd: Usd::from_dollars(dollars),
            is_partial,
            since: None,
        };
        budget.status(spent).level
    }

    #[test]
    fn each_level_begins_exactly_at_its_percent() {
        assert_eq!(level(4.999_999, false), Level::Ok);
        assert_eq!(level(5.0, false), Level::Info);
        assert_eq!(level(7.5, false), Level::Warning);
        assert_eq!(level(9.999_999, false), Level::Critical);
        assert_eq!(level(10.0, false), Level::HardStop);
    }

    #[test]
    fn unpriced_calls_hide_the_level_until_the_rest_has_spent_the_budget() {
        assert_eq!(level(0.0, true), Level::Unknown);
        assert_eq!(level(9.0, true), Level::Unknown);
        assert_eq!(level(10.0, true), Level::HardStop);
    }

    #[test]
    fn a_budget_without_a_source_is_for_the_usual_host() {
        let read = |period| Budget::from_json(&json!({"period": period, "usd": 1})).unwrap();
        assert_eq!(read("cycle").source, Host::Cursor);
        assert_eq!(read("Chat").source, Host::Claude);
        assert_eq!(read("Chat").period.key(), "session");
    }
}

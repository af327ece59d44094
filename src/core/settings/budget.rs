//! Budgets, and the ladder that spend climbs towards them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Span {
    /// On-demand spend in Cursor's billing cycle.
    Cycle,
    Session,
    Day,
    Week,
    Month,
}

impl Span {
    pub const ALL: [Self; 5] = [
        Self::Cycle,
        Self::Session,
        Self::Day,
        Self::Week,
        Self::Month,
    ];

    pub fn key(self) -> &'static str {
        ["cycle", "session", "day", "week", "month"][self as usize]
    }

    pub fn source(self) -> Host {
        if self == Self::Cycle {
            Host::Cursor
        } else {
            Host::Claude
        }
    }
}

impl Budget {
    pub fn from_json(value: &Value) -> ParseResult<Self> {
        let field = |name| jsonc::text(jsonc::member(value.as_object()?, name)?);
        let named = field("period").unwrap_or_default();
        let period = Span::ALL
            .into_iter()
            .find(|span| named.eq_ignore_ascii_case(span.key()));
        let period = period.ok_or("its period must be cycle, session, day, week or month")?;
        let source = period.source();
        if field("source").is_some_and(|named| !named.eq_ignore_ascii_case(source.key())) {
            return Err("cursor takes the period cycle; claude takes session, day, week or month");
        }
        let usd = typed::dollars(&field("usd").unwrap_or_default())?;
        let enforce = field("enforce").map_or(Ok(false), |text| typed::switch(&text))?;
        Ok(Self {
            source,
            period,
            usd,
            enforce,
        })
    }

    /// `since` is when the period began, which tells one day or cycle from the next.
    pub fn standing(self, spent: Usd, since: Option<Timestamp>) -> BudgetStatus {
        let reached =
            |pct: i128| i128::from(spent.nanos()) * 100 >= i128::from(self.usd.nanos()) * pct;
        let level = Level::ALL
            .into_iter()
            .rfind(|level| reached(level.percent().into()));
        BudgetStatus {
            source: self.source,
            period: self.period,
            budget_usd: self.usd,
            spent_usd: spent,
            remaining_usd: (self.usd - spent).max(Usd::ZERO),
            utilization_pct: Figure::percent(spent.percent_of(self.usd), 1),
            level: level.unwrap_or(Level::Ok),
            enforce: self.enforce,
            since,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Level {
    Ok,
    Info,
    Warning,
    Critical,
    HardStop,
}

impl Level {
    const ALL: [Self; 5] = [
        Self::Ok,
        Self::Info,
        Self::Warning,
        Self::Critical,
        Self::HardStop,
    ];

    /// The share of the budget at which this rung begins.
    pub fn percent(self) -> u8 {
        [0, 50, 75, 90, 100][self as usize]
    }

    pub fn key(self) -> &'static str {
        ["OK", "INFO", "WARNING", "CRITICAL", "HARD_STOP"][self as usize]
    }
}

/// A budget with what is known to be spent, under cost-track's keys.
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

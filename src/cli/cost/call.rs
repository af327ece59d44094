//! One priced call of either host.

use std::rc::Rc;

use cursor_usage::hosts::Host;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::Figure;
use cursor_usage::units::tokens::Tokens;
use jiff::Timestamp;

use super::{CostSplit, Figures, Origin, Pricing, Rates};

/// In Claude Code this is one step of the agent. In Cursor it is a request with all its steps.
///
/// A list of calls keeps each chat's together, in order of time.
#[derive(Clone, Debug)]
pub struct Call {
    pub origin: Rc<Origin>,
    pub time: Option<Timestamp>,
    pub model: Rc<str>,
    pub tokens: Tokens,
    /// The part of the cost that is known. See `pricing`.
    pub cost: Usd,
    pub pricing: Pricing,
    /// The rates that it was charged at, with every factor applied. Cursor does not give them.
    pub rates: Option<Rates>,
    pub fast: bool,
    pub max_mode: bool,
    /// Cursor bills it on top of the plan.
    pub on_demand: bool,
    /// When the prompt that began its turn was sent.
    pub turn: Option<Timestamp>,
    /// The chat was compacted between the main thread's previous step and this one.
    pub after_compaction: bool,
    /// A request made on the way to a step, such as to an advisor. It costs, but is not a step.
    pub is_extra: bool,
    /// How many of a plan's requests it used, where an export says so.
    pub requests: Option<f64>,
    /// Tokens that an export gives only as a total.
    pub unsplit_tokens: u64,
}

impl Call {
    /// A call with no tokens, whose cost is not known yet.
    pub fn new(origin: Rc<Origin>, model: Rc<str>) -> Self {
        Self {
            origin,
            time: None,
            model,
            tokens: Tokens::default(),
            cost: Usd::ZERO,
            pricing: Pricing::Unknown,
            rates: None,
            fast: false,
            max_mode: false,
            on_demand: false,
            turn: None,
            after_compaction: false,
            is_extra: false,
            requests: None,
            unsplit_tokens: 0,
        }
    }

    /// Whether it is a step of the chat's main thread, so that its context is the chat's.
    pub fn is_main_step(&self) -> bool {
        self.origin.subagent.is_none() && !self.is_extra
    }

    pub fn is_priced(&self) -> bool {
        self.pricing != Pricing::Unknown
    }

    pub fn total_tokens(&self) -> u64 {
        self.tokens.total().saturating_add(self.unsplit_tokens)
    }

    pub fn figures(&self) -> Figures {
        let calls = u64::from(!self.is_extra);
        let figures = Figures {
            calls,
            tokens: self.tokens,
            unsplit_tokens: self.unsplit_tokens,
            requests: self.requests.map(Figure),
            cost: self.cost,
            unpriced_calls: self.pricing.unpriced(calls),
            on_demand: None,
            split: None,
        };
        match self.origin.source {
            Host::Cursor => Figures {
                on_demand: Some(if self.on_demand { self.cost } else { Usd::ZERO }),
                ..figures
            },
            Host::Claude => Figures {
                split: Some(self.split()),
                ..figures
            },
        }
    }

    /// What each kind of token cost. Whatever the tokens do not explain went on web searches.
    fn split(&self) -> CostSplit {
        let tokens = self.rates.unwrap_or_default().cost(&self.tokens);
        CostSplit {
            web_search: self.cost - tokens.total(),
            ..tokens
        }
    }
}

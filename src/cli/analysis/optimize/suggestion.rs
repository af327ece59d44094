//! A change worth making, with its saving and the words for it.

use cursor_usage::hosts::{Host, claude};
use cursor_usage::state::limits::Limits;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::Figure;
use serde::Serialize;

use super::{Review, usual_start};
use crate::analysis::history::{History, TimeRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Lever {
    Compact,
    Cache,
    Model,
    Auto,
    MaxMode,
    NewChat,
}

/// What a saving means to this user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Billing {
    /// The plan lasts longer. No money comes back.
    Plan,
    /// The work is still done, but from another pool of the plan.
    Pool,
    /// The work was billed on demand, so the bill is lower.
    Bill,
    /// No plan was seen, so the user may pay for each token.
    Unknown,
}

/// Which calls a saving was worked out from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Last30Days,
    /// The period that the user named.
    Period,
    Chat,
}

/// What a lever found, before it is known to be worth making.
pub struct Proposal {
    pub change: String,
    pub saving: Usd,
    pub cautious_saving: Usd,
    pub tradeoff: String,
    pub method: String,
    pub step: String,
    /// `None` where the saving means what any other in this host does.
    pub billing: Option<Billing>,
}

#[derive(Clone, Serialize)]
pub struct Suggestion {
    pub name: Lever,
    pub source: Host,
    pub saving_usd: Usd,
    pub cautious_saving_usd: Usd,
    /// The host's whole cost in the period.
    pub of_usd: Usd,
    pub saving_pct: Figure,
    pub cautious_saving_pct: Figure,
    pub billing: Billing,
    /// What to change, as an order without a full stop.
    pub change: String,
    /// What it costs the user.
    pub tradeoff: String,
    pub method: String,
    /// The one command or step that makes the change.
    pub step: String,
    #[serde(skip)]
    pub scope: Scope,
    /// It is shown as the best, although `optimize` lists a cheaper model first.
    #[serde(skip)]
    pub is_below_cheaper_model: bool,
}

impl Scope {
    pub(super) fn of(env: &Environment, history: &History, range: TimeRange) -> Self {
        let starts_as_usual = range.start == usual_start(env, &history.query.zone);
        if history.chat().is_some() {
            Self::Chat
        } else if starts_as_usual && range.contains(Some(env.now)) {
            Self::Last30Days
        } else {
            Self::Period
        }
    }
}

impl Billing {
    pub(super) fn of(env: &Environment, history: &History, source: Host) -> Self {
        let is_subscriber = || {
            let folders = claude::config_folders(env);
            folders.iter().any(|f| Limits::is_subscriber(env, f))
        };
        match source {
            Host::Cursor => Self::Plan,
            Host::Claude if history.query.is_local() && is_subscriber() => Self::Plan,
            Host::Claude => Self::Unknown,
        }
    }
}

impl Proposal {
    /// Why it is not worth making. This goes on from the lever's name.
    pub fn shortcoming(&self) -> String {
        let saving = self.saving.rounded_to_cents();
        let cautious = self.cautious_saving.rounded_to_cents();
        if saving < Usd::ZERO {
            format!("would have cost {} more", Usd::ZERO - saving)
        } else if saving == Usd::ZERO {
            "would have saved nothing".into()
        } else if cautious <= Usd::ZERO {
            format!("might have saved {saving}, but nothing on a cautious count")
        } else {
            format!("might have saved {saving}, but only {cautious} on a cautious count")
        }
    }
}

impl Suggestion {
    pub(super) fn new(name: Lever, proposal: Proposal, review: &Review, scope: Scope) -> Self {
        let cost = review.spent.known_cost();
        Self {
            name,
            source: review.source,
            saving_usd: proposal.saving,
            cautious_saving_usd: proposal.cautious_saving,
            of_usd: cost,
            saving_pct: Figure::percent(proposal.saving.percent_of(cost), 0),
            cautious_saving_pct: Figure::percent(proposal.cautious_saving.percent_of(cost), 0),
            billing: proposal.billing.unwrap_or(review.billing),
            change: proposal.change,
            tradeoff: proposal.tradeoff,
            method: proposal.method,
            step: proposal.step,
            scope,
            is_below_cheaper_model: false,
        }
    }

    /// The change and its saving, for the end of another screen. `optimize` has the rest.
    pub fn sentence(&self) -> String {
        let Self { change, source, .. } = self;
        let usd = self.saving_usd;
        let pct = self.saving_pct;
        let effect = match self.billing {
            Billing::Plan => format!("saved about {pct}% of your {source} use"),
            Billing::Pool => format!("taken about {usd} off {source}'s named pool"),
            Billing::Bill => format!("taken about {usd} off {source}'s on-demand bill"),
            Billing::Unknown => format!("saved about {usd} ({pct}%) in {source}"),
        };
        let scope = match self.scope {
            Scope::Last30Days => "over the last 30 days",
            Scope::Period => "over this period",
            Scope::Chat => "for this chat",
        };
        let remark = if self.is_below_cheaper_model {
            " A cheaper model might save more."
        } else if self.name == Lever::Model {
            " This assumes that it needs no more tokens."
        } else {
            ""
        };
        format!("{change}: that would have {effect} {scope}.{remark}")
    }
}

//! What `usage --json` and `get_usage` give: the figures of each host in use, and the advice.

use anyhow::Result;
use cursor_usage::advice::reminder::{Modes, Reminder};
use cursor_usage::advice::usage::Usage;
use cursor_usage::advice::{Advice, Notice, budgets};
use cursor_usage::hosts::Host;
use cursor_usage::state::account::Account;
use cursor_usage::state::cache::Failure;
use cursor_usage::state::load;
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::{Context, Renderer, Template};
use cursor_usage::units::money::Usd;
use serde_json::{Map, Value, json};

use super::history::{History, Query};
use super::home::ClaudeUse;
use crate::cost::Summary;
use crate::refresh::hosts;
use crate::refresh::plan::{self, Current, Freshness};
use crate::sys::settings;
use crate::sys::when::{Days, When};

/// Null here means unknown and is kept; elsewhere an unknown key is left out, to save tokens.
const KEPT_WHEN_NULL: [&str; 6] = [
    "used",
    "limit",
    "usedPct",
    "usedDollars",
    "limitDollars",
    "remainingDollars",
];

/// These say in words what the reset times say, for templates that have no clock.
const ONLY_FOR_TEMPLATES: [&str; 3] =
    ["fiveHourResetsIn", "sevenDayResetsIn", "spendLimitResetsIn"];

pub struct Answer {
    /// Cursor's figures where it is in use, with Claude Code's under `claude`.
    pub usage: Usage,
    /// The situation of the host that the advice is for.
    pub advised: Situation,
    /// Cursor's replies, if it was asked.
    raw: Option<Map<String, Value>>,
}

impl Answer {
    /// The advice is for `asker`, unless that is Cursor and only Claude Code is in use.
    pub fn load(env: &Environment, asker: Host, freshness: Freshness) -> Result<Self> {
        let mut cursor = None;
        let mut claude = None;
        for host in hosts::to_show(env, asker) {
            match host {
                Host::Cursor => cursor = Some(Self::of_cursor(env, plan::current(env, freshness)?)),
                Host::Claude => claude = Some(Self::of_claude(env)?),
            }
        }
        let Some(mut answer) = cursor else {
            return claude.map_or_else(|| Self::of_claude(env), Ok);
        };
        match (asker, claude) {
            (Host::Cursor, None) => {}
            (Host::Cursor, Some(claude)) => answer.add_figures(claude.usage),
            (Host::Claude, Some(claude)) => answer.advise_as(claude),
            (Host::Claude, None) => answer.advise_as(Self::of_claude(env)?),
        }
        Ok(answer)
    }

    pub fn of_cursor(env: &Environment, current: Current) -> Self {
        let mut answer = Self::of(current.situation(env));
        if current.raw.is_some() {
            answer.usage.cached = None;
        }
        answer.raw = current.raw;
        answer
    }

    fn of_claude(env: &Environment) -> Result<Self> {
        let settings = settings::in_force(env)?;
        let account = Account::in_force(env, Host::Claude);
        let mut answer = Self::of(load::situation(env, settings, &account, ""));
        answer.usage.ok = true;
        // Where the transcripts cannot be read, the hook's last figures stand, or none do.
        if let (Some(claude), Ok(costs)) = (&mut answer.usage.claude, Costs::load(env)) {
            claude.day_dollars = known(&costs.day);
            claude.week_dollars = known(&costs.week);
            claude.month_dollars = known(&costs.month);
            claude.unpriced = is_partial(&costs.week) || is_partial(&costs.month);
        }
        Ok(answer)
    }

    fn of(mut situation: Situation) -> Self {
        situation.chat.workspace = workspace();
        Self {
            usage: Usage::new(&situation, &Advice::new(&situation)),
            advised: situation,
            raw: None,
        }
    }

    /// Keeps these figures but takes the other's advice: in Claude Code, the Cursor plan gives
    /// none.
    fn advise_as(&mut self, other: Self) {
        self.usage.conserve = other.usage.conserve;
        self.usage.exhausted = other.usage.exhausted;
        self.usage.reason.clone_from(&other.usage.reason);
        self.usage.activation_threshold_pct = other.usage.activation_threshold_pct;
        self.advised = other.advised;
        self.add_figures(other.usage);
    }

    fn add_figures(&mut self, of_claude: Usage) {
        self.usage.budgets.extend(of_claude.budgets);
        self.usage.claude = of_claude.claude;
    }

    /// The figures of the host that is advised, in one line.
    pub fn summary(&self) -> String {
        match (self.advised.host(), &self.usage.claude) {
            (Host::Claude, Some(claude)) => claude.summary(),
            (Host::Claude, None) | (Host::Cursor, _) => self.usage.summary(),
        }
    }

    /// `advice` has the words that the hook would use, with the notice if one is given.
    pub fn to_json(&self, env: &Environment, notice: Option<Notice>, with_raw: bool) -> Value {
        let situation = &self.advised;
        let renderer = Renderer::of(env, situation);
        let context = Context::of(situation, "usage");
        let budget = budgets::warnings(situation).first().copied();
        let modes = Modes::new(situation, &Advice::new(situation));
        let reminder = Reminder::full(modes).with_news(notice, budget);

        let mut json = json!(self.usage);
        json["summary"] = self.summary().into();
        json["advice"] = renderer.reminder(&reminder, &context).into();
        if self.usage.verbose {
            let footer = renderer.render(Template::Footer, &context);
            json["footer"] = format!("```\n{footer}\n```").into();
        }
        drop_needless_keys(&mut json);
        if with_raw {
            json["raw"] = self.raw.clone().unwrap_or_default().into();
        }
        json
    }
}

/// Claude Code's cost so far, from its transcripts.
struct Costs {
    day: Summary,
    week: Summary,
    month: Summary,
}

impl Costs {
    fn load(env: &Environment) -> Result<Self> {
        let query = Query {
            source: Some(Host::Claude),
            ..Query::default()
        };
        let history = History::load(env, query.during(When::Days(Days::Today)), &mut |_| {})?;
        let sum = |days| ClaudeUse::entries_of(env, &history, days).map(|all| Summary::of(&all));
        Ok(Self {
            day: Summary::of(&history.entries),
            week: sum(Days::ThisWeek)?,
            month: sum(Days::ThisMonth)?,
        })
    }
}

fn known(summary: &Summary) -> Option<Usd> {
    summary.figures.known_cost()
}

fn is_partial(summary: &Summary) -> bool {
    !summary.unpriced_models.is_empty()
}

/// The folder that the command was run in, which is the workspace for a server too.
pub fn workspace() -> Option<String> {
    let folder = std::env::current_dir().ok()?;
    folder.into_os_string().into_string().ok()
}

/// What a command or tool gives in place of its figures.
pub fn failure_json(error: &anyhow::Error) -> Value {
    let needs_login = error.downcast_ref().is_some_and(Failure::needs_login);
    json!({"ok": false, "needsLogin": needs_login, "error": format!("{error:#}")})
}

fn drop_needless_keys(json: &mut Value) {
    if let Value::Object(members) = json {
        members.retain(|key, value| !value.is_null() || KEPT_WHEN_NULL.contains(&key.as_str()));
        members.retain(|key, _| !ONLY_FOR_TEMPLATES.contains(&key.as_str()));
        members.values_mut().for_each(drop_needless_keys);
    }
}

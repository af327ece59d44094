//! The figures of one Claude Code account, from its transcripts.
//!
//! A step of a running turn reads only that chat's new lines, and sums only that chat and today.
//! Every transcript is looked at when a turn ends, and otherwise every two minutes.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::state::account::Account;
use cursor_usage::state::cache::FRESH_FOR;
use cursor_usage::state::spend::request::{Follow, Request};
use cursor_usage::state::spend::{ChatCost, Spend, TrackingError};
use cursor_usage::sys::clock::within;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::tokens::Tokens;
use jiff::Timestamp;

use super::calendar::{Calendar, Sums};
use super::worker::Figures;
use crate::claude::transcripts::{Transcript, locate};
use crate::cost::Summary;
use crate::cost::prices::Prices;
use crate::ledger::{self, Ledger, Progress, Scope};
use crate::refresh::tracking;

/// How many chats get their cost when a budget is set. Any other gets it at its next event.
const RECENT_CHATS: usize = 20;
/// In tokens. One long answer in a young chat must not pass for its usual length.
const LONGEST_USUAL_ANSWER: u64 = 2000;

pub struct ClaudeFigures {
    folder: PathBuf,
    /// The chats as they were when their figures were last written.
    written: Vec<Watched>,
    earlier_days: Option<EarlierDays>,
}

#[derive(Clone, PartialEq)]
struct Watched {
    request: Request,
    /// The size of its transcripts, with those of its subagents.
    bytes: u64,
}

/// The spend before today. It seldom changes, so a step does not sum it again.
#[derive(Clone, Copy)]
struct EarlierDays {
    summed_at: Timestamp,
    calendar: Calendar,
    sums: Sums,
}

struct Chat {
    id: String,
    /// `None` for a chat that has only just started.
    transcript: Option<Transcript>,
}

impl Figures for ClaudeFigures {
    /// A fast model answers in a few of these.
    const PAUSE: Duration = Duration::from_millis(50);

    fn update(&mut self, env: &Environment, requests: &[Request]) {
        let watched = Vec::from_iter(requests.iter().map(Watched::now));
        let mut changed = Vec::new();
        for chat in watched.iter().filter(|chat| !self.written.contains(chat)) {
            if chat.request.follow != Follow::WhileWorking {
                self.earlier_days = None;
            }
            changed.push(Chat::of(&chat.request));
        }
        if changed.is_empty() {
            return;
        }
        match self.write(env, &changed, &mut |_, _| {}) {
            // Waiting for another process is no failure. The next round tries again.
            Err(error) if ledger::is_busy(&error) => return,
            Err(error) => self.give_up(env, &changed, &error),
            Ok(()) => {}
        }
        self.written = watched;
    }
}

impl ClaudeFigures {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            written: Vec::new(),
            earlier_days: None,
        }
    }

    pub fn update_recent_chats(&mut self, env: &Environment, progress: Progress) -> Result<()> {
        let mut transcripts = locate::account(env, &self.folder).transcripts;
        // A subagent's file is not named after its chat.
        transcripts.retain(|file| {
            file.path
                .ends_with(format!("{}.jsonl", file.session_by_path()))
        });
        transcripts.sort_by_key(|transcript| Reverse(transcript.metadata.modified().ok()));
        transcripts.truncate(RECENT_CHATS);
        let chats = transcripts.into_iter().map(|transcript| Chat {
            id: transcript.session_by_path(),
            transcript: Some(transcript),
        });
        self.write(env, &Vec::from_iter(chats), progress)
    }

    fn write(&mut self, env: &Environment, chats: &[Chat], progress: Progress) -> Result<()> {
        let calendar = Calendar::local(env.now)?;
        let still_holds = |earlier: &EarlierDays| {
            earlier.calendar == calendar && within(earlier.summed_at, env.now, FRESH_FOR)
        };
        let earlier_days = self.earlier_days.filter(still_holds);

        // The calls are stored before any price is needed, since Claude Code deletes transcripts.
        let mut ledger = Ledger::open(env)?;
        ledger.cover_only(&self.folder);
        if earlier_days.is_none() {
            ledger.sync(&locate::account(env, &self.folder), progress)?;
        }
        for transcript in chats.iter().filter_map(|chat| chat.transcript.as_ref()) {
            ledger.sync_session(transcript)?;
        }

        let (prices, mistake) = Prices::load_or_last_good(env)?;
        let earlier_days = match earlier_days {
            Some(earlier_days) => earlier_days,
            None => EarlierDays::sum(&mut ledger, &prices, calendar, env.now)?,
        };
        self.earlier_days = Some(earlier_days);
        for chat in chats {
            let cost = match &chat.transcript {
                Some(transcript) => chat_cost(&mut ledger, &prices, transcript)?,
                None => ChatCost::default(),
            };
            cost.save(env, Host::Claude, &chat.id)?;
        }
        let today = Scope::Between(calendar.day.start..calendar.day.end);
        let sums = earlier_days.sums.with(&ledger.entries(today, &prices)?);
        let mut spend = sums.into_spend(|_| true);
        spend.tracking_error = mistake.as_ref().map(TrackingError::from);
        spend.save(env, &self.account())
    }

    /// Replaces the figures with the reason, so that old ones never pass for current.
    fn give_up(&mut self, env: &Environment, chats: &[Chat], error: &anyhow::Error) {
        self.earlier_days = None;
        for chat in chats {
            let _ = ChatCost::discard(env, Host::Claude, &chat.id);
        }
        let nothing_known = Spend {
            tracking_error: Some(error.into()),
            ..Spend::default()
        };
        // If this fails too, the old figures stay. They are still true as a lower bound.
        let _ = nothing_known.save(env, &self.account());
    }

    fn account(&self) -> Account {
        Account::Claude(self.folder.clone())
    }
}

impl Watched {
    fn now(request: &Request) -> Self {
        let main = Chat::of(request).transcript;
        let files = main
            .iter()
            .flat_map(|main| locate::own_files(main).transcripts);
        Self {
            request: request.clone(),
            bytes: files.map(|file| file.metadata.len()).sum(),
        }
    }
}

impl Chat {
    fn of(request: &Request) -> Self {
        let path = request.transcript.as_deref();
        Self {
            id: request.chat_id.clone(),
            transcript: path.and_then(|path| Transcript::at(path).ok()),
        }
    }
}

impl EarlierDays {
    fn sum(
        ledger: &mut Ledger,
        prices: &Prices,
        calendar: Calendar,
        now: Timestamp,
    ) -> Result<Self> {
        let before_today = Scope::Between(calendar.earliest_start()..calendar.day.start);
        Ok(Self {
            summed_at: now,
            calendar,
            sums: Sums::new(calendar).with(&ledger.entries(before_today, prices)?),
        })
    }
}

fn chat_cost(ledger: &mut Ledger, prices: &Prices, main: &Transcript) -> Result<ChatCost> {
    let session = ledger.session(main)?;
    let Summary {
        figures,
        unpriced_models,
        ..
    } = tracking::summary(ledger, prices, main, &session)?;
    let mut cost = ChatCost {
        usd: figures.cost,
        unpriced: !unpriced_models.is_empty(),
        ..ChatCost::default()
    };
    let id = session.id.unwrap_or_else(|| main.session_by_path());
    let Some(ends) = ledger.chat_ends(&id, prices)? else {
        return Ok(cost);
    };
    // A step reads the context from the cache, and writes an answer of this chat's usual length.
    // The last call's own cost would jump with each long answer and each pause.
    let step = |context| Tokens {
        cache_read: context,
        output: (figures.tokens.output / figures.calls.max(1)).min(LONGEST_USUAL_ANSWER),
        ..Tokens::default()
    };
    let context = ends.last.tokens.context();
    let first_context = ends.first.tokens.context();
    let fresh_rates = prices.rates(&ends.last.model, first_context);
    cost.context_tokens = Some(context);
    cost.step_usd = ends
        .last
        .rates
        .map(|rates| rates.cost(&step(context)).total());
    cost.fresh_step_usd = fresh_rates.map(|rates| rates.cost(&step(first_context)).total());
    Ok(cost)
}

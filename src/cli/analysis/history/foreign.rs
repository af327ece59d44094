//! Opens what `--from` names. It is all read into memory, so no file is changed or created.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use cursor_usage::hosts::Host;
use cursor_usage::sys::clock::MINUTE;
use cursor_usage::sys::environment::Environment;
use cursor_usage::units::money::Usd;

use super::Query;
use super::sources::{CursorLedger, Opened, Progress};
use crate::claude::transcripts::locate;
use crate::cost::Call;
use crate::cost::prices::Prices;
use crate::cursor::export;
use crate::ledger::{self, CursorAccount, Ledger, Scope};

enum Input {
    Transcripts(PathBuf),
    Ledger(PathBuf),
    Export(PathBuf),
}

/// Any path that cannot be read is an error: a total without it would pass for the whole.
pub fn open(
    env: &Environment,
    query: &Query,
    progress: &mut dyn FnMut(Progress),
) -> Result<Opened> {
    let mut opened = Opened {
        prices: Prices::load(env)?,
        ..Opened::default()
    };
    let mut ledger = Ledger::blank(env)?;
    let mut exported = Exported::default();
    let mut scanned = |done, total| progress(Progress::Scanned { done, total });
    for path in &query.from {
        match Input::at(&env.expand_home(path))? {
            Input::Transcripts(path) => {
                let listing = locate::folder(&path);
                ensure!(
                    !listing.transcripts.is_empty(),
                    "{} holds no transcripts; give --from a Claude Code folder such as ~/.claude, \
                     a ledger.db or a CSV export",
                    path.display()
                );
                let skipped = ledger.sync(&listing, &mut scanned)?;
                opened.skipped.lines += skipped.lines;
                opened.skipped.warnings.extend(skipped.warnings);
            }
            Input::Ledger(path) => ledger.merge(&path)?,
            Input::Export(path) => {
                let export = export::read(&path)?;
                exported.add(export.calls);
                opened.skipped.warnings.extend(export.warnings);
            }
        }
    }

    let account = CursorAccount::EVERYONE;
    if query.wants(Host::Cursor) && !exported.0.is_empty() {
        exported.leave_out(&ledger.cursor_calls(account, Scope::All)?);
        opened.sources.exported = exported.into_calls();
    }
    let ledger = Rc::new(RefCell::new(ledger));
    if query.wants(Host::Claude) {
        opened.sources.claude = Some(ledger.clone());
    }
    if query.wants(Host::Cursor) {
        opened.sources.cursor = Some(CursorLedger { ledger, account });
    }
    Ok(opened)
}

impl Input {
    /// Goes by what is there, since people rename the files that they copy.
    fn at(path: &Path) -> Result<Self> {
        let metadata = path.metadata();
        let metadata = metadata.with_context(|| format!("could not read {}", path.display()))?;
        let ledger_inside = path.join("ledger.db");
        let is_transcript = path.extension().is_some_and(|ending| ending == "jsonl");
        Ok(if ledger_inside.is_file() {
            Self::Ledger(ledger_inside)
        } else if metadata.is_dir() || is_transcript {
            Self::Transcripts(path.into())
        } else if metadata.is_file() && ledger::is_database(path) {
            Self::Ledger(path.into())
        } else {
            Self::Export(path.into())
        })
    }
}

/// The calls of several exports. Where their dates overlap, a call counts once.
#[derive(Default)]
struct Exported(BTreeMap<Identity, Vec<Call>>);

/// What tells one of Cursor's calls from another, in any layout of export. Calls have no id.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Identity {
    /// Since 1970. A spreadsheet that saves an export again may drop the seconds.
    minute: Option<i64>,
    model: Rc<str>,
    tokens: u64,
    user: Option<Rc<str>>,
}

impl Identity {
    fn of(call: &Call) -> Self {
        Self {
            minute: call.time.map(|time| time.as_second().div_euclid(MINUTE)),
            model: call.model.clone(),
            tokens: call.total_tokens(),
            user: call.origin.user.clone(),
        }
    }
}

impl Exported {
    /// Rows of one file that look alike are separate calls. Of two files' copies, those that say
    /// more are kept.
    fn add(&mut self, calls: Vec<Call>) {
        let mut in_file = BTreeMap::<Identity, Vec<Call>>::new();
        for call in calls {
            in_file.entry(Identity::of(&call)).or_default().push(call);
        }
        for (identity, alike) in in_file {
            let kept = self.0.entry(identity).or_default();
            if says_more(&alike, kept) {
                *kept = alike;
            }
        }
    }

    /// Drops the calls that a ledger has too. It knows their chats, but names no user.
    fn leave_out(&mut self, in_ledgers: &[Call]) {
        for call in in_ledgers {
            let wanted = Identity::of(call);
            let mut from_here = self.0.range_mut(&wanted..);
            if let Some((found, alike)) = from_here.next()
                && found.minute == wanted.minute
                && found.model == wanted.model
                && found.tokens == wanted.tokens
            {
                alike.pop();
            }
        }
    }

    /// In order of time. An export names no chats.
    fn into_calls(self) -> Vec<Call> {
        let mut calls = Vec::from_iter(self.0.into_values().flatten());
        calls.sort_by_key(|call| call.time);
        calls
    }
}

fn says_more(calls: &[Call], others: &[Call]) -> bool {
    let cost = |calls: &[Call]| calls.iter().map(|call| call.cost).sum::<Usd>();
    let context = |calls: &[Call]| calls.first().map_or(0, |call| call.tokens.context());
    let by_count = calls.len().cmp(&others.len());
    let by_cost = cost(calls).cmp(&cost(others));
    let by_split = context(calls).cmp(&context(others));
    by_count.then(by_cost).then(by_split).is_gt()
}

//! Where each chat's prompts, compactions and titles are. Their text stays in the transcript.

use std::ops::RangeInclusive;
use std::path::Path;

use jiff::Timestamp;
use rusqlite::{Connection, Result};

use super::sessions::timestamp;
use crate::claude::transcripts::{Mark, MarkKind, text};
use crate::cost::Id;
use crate::ledger::Ledger;
use crate::ledger::row::{row, sql};

/// The kinds of title, the best first.
const TITLES: [MarkKind; 3] = [MarkKind::CustomTitle, MarkKind::AiTitle, MarkKind::Summary];
/// A chat may open with lines that only look like prompts, such as `/clear` and its output.
const PROMPTS_TO_TRY: usize = 8;
const ALL_TIME: RangeInclusive<i64> = i64::MIN..=i64::MAX;

row! {
    struct MarkRow {
        session: Id,
        kind: i64,
        time: i64,
        /// The id of the transcript's path.
        file: Id,
        offset: i64,
    }
}

row! {
    /// Where a marked line starts.
    struct Place {
        path: String,
        offset: i64,
    }
}

/// Each of these gives one printable line, or `None` once the transcript is gone.
impl Ledger {
    /// The title that the user or Claude Code gave a chat.
    pub fn title(&mut self, session: &str) -> anyhow::Result<Option<String>> {
        self.attempt(|db| {
            let _one_lock_for_all = db.unchecked_transaction()?;
            for kind in TITLES {
                if let Some(title) = texts(db, session, kind, ALL_TIME)?.next() {
                    return Ok(Some(title));
                }
            }
            Ok(None)
        })
    }

    /// The start of a chat's first prompt. A bare command stands in only if nothing else was typed.
    pub fn first_prompt(&mut self, session: &str) -> anyhow::Result<Option<String>> {
        self.attempt(|db| {
            let _one_lock_for_all = db.unchecked_transaction()?;
            let mut last_command = None;
            for prompt in texts(db, session, MarkKind::Prompt, ALL_TIME)? {
                let is_bare_command = prompt.starts_with('/') && !prompt.contains(' ');
                if !is_bare_command {
                    return Ok(Some(prompt));
                }
                last_command = Some(prompt);
            }
            Ok(last_command)
        })
    }

    /// The start of the prompt that began a turn.
    pub fn prompt(&mut self, session: &str, turn: Timestamp) -> anyhow::Result<Option<String>> {
        let time = turn.as_millisecond();
        self.attempt(|db| Ok(texts(db, session, MarkKind::Prompt, time..=time)?.next()))
    }
}

/// The texts of a chat's earliest marks of one kind. Each is read only when it is asked for.
fn texts<'a>(
    db: &Connection,
    session: &'a str,
    kind: MarkKind,
    times: RangeInclusive<i64>,
) -> Result<impl Iterator<Item = String> + use<'a>> {
    let mut select = db.prepare_cached(sql!(
        "SELECT {} FROM marks JOIN (SELECT id AS file, name AS path FROM names) USING (file) \
         WHERE session = ? AND kind = ? AND time BETWEEN ? AND ? \
         ORDER BY time LIMIT {PROMPTS_TO_TRY}",
        Place::COLUMNS
    ))?;
    let id = Id::of(session.as_bytes());
    let values = (id, kind as i64, times.start(), times.end());
    let places: Vec<_> = select
        .query_map(values, Place::read)?
        .collect::<Result<_>>()?;
    let read =
        move |place: Place| text::read(Path::new(&place.path), place.offset as u64, session, kind);
    Ok(places.into_iter().filter_map(read))
}

/// The times of a chat's marks of one kind, in order.
pub fn times(db: &Connection, session: Id, kind: MarkKind) -> Result<Vec<Timestamp>> {
    let query = "SELECT time FROM marks WHERE session = ? AND kind = ? ORDER BY time";
    let mut select = db.prepare_cached(query)?;
    let mut times = Vec::new();
    for time in select.query_map((session, kind as i64), |row| row.get("time"))? {
        times.extend(timestamp(time?));
    }
    Ok(times)
}

pub fn add(db: &Connection, file: Id, marks: &[Mark]) -> Result<()> {
    let mut replace = db.prepare_cached(sql!("REPLACE INTO marks {}", MarkRow::VALUES))?;
    for mark in marks {
        let row = MarkRow {
            session: mark.session,
            kind: mark.kind as i64,
            time: mark.time,
            file,
            offset: mark.offset as i64,
        };
        row.write(&mut replace)?;
    }
    Ok(())
}

/// Takes in the marks of another ledger. Those already here stay, since their files are at hand.
pub fn merge(db: &Connection, other: &Connection) -> Result<()> {
    let mut insert = db.prepare(sql!("INSERT OR IGNORE INTO marks {}", MarkRow::VALUES))?;
    let mut select = other.prepare(sql!("SELECT {} FROM marks", MarkRow::COLUMNS))?;
    for row in select.query_map([], MarkRow::read)? {
        row?.write(&mut insert)?;
    }
    Ok(())
}

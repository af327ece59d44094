//! Reading the CSV file that Cursor's dashboard exports.
//!
//! Cursor has changed the columns several times, so they are found by name. The file may also
//! have been saved again by a spreadsheet. A cell that cannot be read is an error, never a zero.

mod cells;
mod columns;

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::StringRecord;
use cursor_usage::hosts::Host;
use cursor_usage::state::reading::{AUTO_MODEL, is_auto};
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::printable;
use cursor_usage::units::tokens::Tokens;

use self::columns::{Column, Columns};
use crate::cost::{Call, Origin, Pricing, UNKNOWN};

const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];
/// The header may come after a title or a few notes.
const HEADER_WITHIN: usize = 20;

pub struct Export {
    /// In order of time. Calls that were not charged are left out.
    pub calls: Vec<Call>,
    pub warnings: Vec<String>,
}

#[derive(Default)]
struct Rows {
    calls: Vec<Call>,
    /// The cost that a model's vendor bills to a user's own key. It is in no call.
    on_own_keys: Usd,
}

pub fn read(path: &Path) -> Result<Export> {
    let name = path.to_string_lossy();
    let name = printable(&name);
    let bytes = std::fs::read(path).with_context(|| format!("could not read {name}"))?;
    let parsed = parse(&bytes).map_err(|error| anyhow!("could not use {name}: {error:#}"));
    let Rows { calls, on_own_keys } = parsed?;
    let mut warnings = Vec::new();
    if calls.is_empty() {
        warnings.push(format!("{name} lists no calls that were charged"));
    }
    if on_own_keys > Usd::ZERO {
        warnings.push(format!(
            "the cost leaves out {on_own_keys} in {name} that went on users' own API keys, which \
             Cursor does not bill"
        ));
    }
    Ok(Export { calls, warnings })
}

fn parse(bytes: &[u8]) -> Result<Rows> {
    ensure!(
        !bytes.starts_with(b"PK\x03\x04"),
        "it is a workbook or an archive; save it as CSV"
    );
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    for separator in SEPARATORS {
        let mut records = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(text.as_bytes())
            .into_records();
        let header = records
            .by_ref()
            .take(HEADER_WITHIN)
            .flatten()
            .find(Columns::is_header);
        if let Some(header) = header {
            return read_rows(&Columns::of(header)?, records);
        }
    }
    bail!(
        "no line names the columns Date and Model, as a usage export does; export one from the \
         Usage page of Cursor's dashboard"
    )
}

fn read_rows(
    columns: &Columns,
    records: impl Iterator<Item = csv::Result<StringRecord>>,
) -> Result<Rows> {
    let mut origins = Origins::default();
    let mut rows = Rows::default();
    for record in records {
        let record = record?;
        let line = record.position().map_or(0, csv::Position::line);
        let row = Line {
            columns,
            record: &record,
        };
        if !row.is_a_charged_call() {
            continue;
        }
        let call = row.call(&mut origins);
        let mut call = call.with_context(|| format!("line {line}"))?;
        if row.kind() == "userapikey" {
            rows.on_own_keys += std::mem::take(&mut call.cost);
            call.pricing = Pricing::Known;
        }
        rows.calls.push(call);
    }
    rows.calls.sort_by_key(|call| call.time);
    Ok(rows)
}

/// An export names no chats, so each user has one origin.
#[derive(Default)]
struct Origins(HashMap<String, Rc<Origin>>);

impl Origins {
    fn of(&mut self, user: &str) -> Rc<Origin> {
        // An address is the same in any case.
        let origin = self.0.entry(user.to_lowercase()).or_insert_with(|| {
            Rc::new(Origin {
                user: (!user.is_empty()).then(|| printable(user).into()),
                ..Origin::unattributed(Host::Cursor)
            })
        });
        origin.clone()
    }
}

struct Line<'a> {
    columns: &'a Columns,
    record: &'a StringRecord,
}

impl Line<'_> {
    /// Empty where the file has no such column.
    fn text(&self, column: Column) -> &str {
        let place = self.columns.place(column);
        place.and_then(|at| self.record.get(at)).unwrap_or_default()
    }

    /// How the call is paid for, in lower-case letters only.
    fn kind(&self) -> String {
        cells::letters(self.text(Column::Kind))
    }

    /// Reads a cell. An error quotes the cell and says how to go on.
    fn cell<T>(&self, column: Column, read: fn(&str) -> Result<T, &'static str>) -> Result<T> {
        let text = self.text(column);
        read(text).map_err(|problem| {
            let title = self.columns.title(column);
            let start = String::from_iter(text.chars().take(40));
            anyhow!(
                "{title} is {start:?}, {problem}; use the file as Cursor exported it, not as a \
                 spreadsheet saved it"
            )
        })
    }

    /// Empty rows, rows of sums and a repeated header are no calls.
    fn is_a_charged_call(&self) -> bool {
        let date = self.text(Column::Date);
        let is_dated = date.contains(|c: char| c.is_ascii_digit());
        let model = self.text(Column::Model);
        let is_call = (is_dated || !model.is_empty()) && !Columns::is_header(self.record);
        let kind = self.kind();
        is_call && !kind.ends_with("notcharged") && !kind.ends_with("nocharge")
    }

    fn call(&self, origins: &mut Origins) -> Result<Call> {
        self.columns.check_length(self.record)?;
        let model = match self.text(Column::Model) {
            "" => UNKNOWN.into(),
            model if is_auto(model) => AUTO_MODEL.into(),
            model => printable(model).into(),
        };
        let kind = self.kind();
        let mut call = Call {
            time: Some(self.cell(Column::Date, cells::time)?),
            max_mode: self.cell(Column::MaxMode, cells::switch)?,
            on_demand: matches!(kind.as_str(), "ondemand" | "usagebased"),
            requests: self.cell(Column::Requests, cells::amount)?,
            ..Call::new(origins.of(self.text(Column::User)), model)
        };
        self.add_tokens(&mut call)?;
        // Some accounts show 0 for included calls, although their tokens did use up the plan.
        let can_be_free = call.total_tokens() == 0 || !kind.starts_with("included");
        if let Some(dollars) = self.cell(Column::Cost, cells::amount)?
            && (dollars > 0.0 || can_be_free)
        {
            call.cost = Usd::from_dollars(dollars);
            call.pricing = Pricing::Known;
        }
        Ok(call)
    }

    fn add_tokens(&self, call: &mut Call) -> Result<()> {
        let count = |column| self.cell(column, cells::count);
        call.tokens = Tokens {
            input: count(Column::Input)?,
            output: count(Column::Output)?,
            cache_write: count(Column::CacheWrite)?,
            cache_write_1h: 0,
            cache_read: count(Column::CacheRead)?,
        };
        let split = call.tokens.context().saturating_add(call.tokens.output);
        call.unsplit_tokens = count(Column::TotalTokens)?.saturating_sub(split);
        Ok(())
    }
}

//! The columns of an export, under each name that Cursor has given them.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use csv::StringRecord;
use cursor_usage::units::text::printable;

use super::cells::letters;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Column {
    Date,
    User,
    Kind,
    Model,
    MaxMode,
    Input,
    CacheWrite,
    CacheRead,
    Output,
    TotalTokens,
    Cost,
    Requests,
}

impl Column {
    fn titled(title: &str) -> Option<Self> {
        Some(match letters(title).as_str() {
            "date" => Self::Date,
            "user" => Self::User,
            "kind" => Self::Kind,
            "model" => Self::Model,
            "maxmode" => Self::MaxMode,
            "inputwocachewrite" => Self::Input,
            // Despite its name, "Input (w/ Cache Write)" is the cache writes alone.
            "inputwcachewrite" => Self::CacheWrite,
            "cacheread" => Self::CacheRead,
            "output" | "outputtokens" => Self::Output,
            "tokens" | "totaltokens" => Self::TotalTokens,
            "cost" | "costusd" => Self::Cost,
            "requests" => Self::Requests,
            _ => return None,
        })
    }
}

pub struct Columns {
    header: StringRecord,
    places: HashMap<Column, usize>,
}

impl Columns {
    pub fn is_header(record: &StringRecord) -> bool {
        let has = |title: &str| record.iter().any(|cell| cell.eq_ignore_ascii_case(title));
        has("Date") && has("Model")
    }

    pub fn of(header: StringRecord) -> Result<Self> {
        let mut places = HashMap::new();
        for (place, title) in header.iter().enumerate() {
            let Some(column) = Column::titled(title) else {
                continue;
            };
            ensure!(
                places.insert(column, place).is_none(),
                "it has the column {title:?} twice; delete one"
            );
        }
        let figures = [Column::Cost, Column::Requests, Column::TotalTokens];
        ensure!(
            figures.iter().any(|column| places.contains_key(column)),
            "it has no column Cost, Requests or Total Tokens; export it again from Cursor"
        );
        Ok(Self { header, places })
    }

    pub fn place(&self, column: Column) -> Option<usize> {
        self.places.get(&column).copied()
    }

    /// The column's title as the file spells it.
    pub fn title(&self, column: Column) -> String {
        let title = self.place(column).map_or("", |place| &self.header[place]);
        printable(title).into()
    }

    /// In a row that is cut short or has a cell too many, figures would be under the wrong title.
    pub fn check_length(&self, record: &StringRecord) -> Result<()> {
        let is_short = self.places.values().any(|place| *place >= record.len());
        let mut beyond_the_header = record.iter().skip(self.header.len());
        ensure!(
            !is_short && beyond_the_header.all(str::is_empty),
            "it has {} cells, but the header has {}; export the file again from Cursor",
            record.len(),
            self.header.len()
        );
        Ok(())
    }
}

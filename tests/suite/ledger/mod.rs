//! The ledger's formats and accounts, and what it makes of Claude Code's transcripts.

mod accounts;
mod chats;
mod kills;
mod merging;
mod migration;
mod models;
mod projects;

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::costs::{LEDGER, With, append, call, cost, costs, home_with, jsonl, report};
use crate::support::{Home, assert_has, fixture};

/// A home with the ledger that version 0.1.0 wrote.
fn home_with_format_1() -> Home {
    let home = Home::new();
    home.write(LEDGER, format_1("ledger.db"));
    home
}

fn format_1(name: &str) -> Vec<u8> {
    fs::read(fixture("format-1").join(name)).unwrap()
}

/// A number from the ledger's own tables.
fn query(home: &Home, sql: &str) -> rusqlite::Result<i64> {
    Connection::open(home.path(LEDGER))?.query_row(sql, [], |row| row.get(0))
}

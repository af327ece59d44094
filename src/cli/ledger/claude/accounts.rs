//! Whose a call is. An account is a configuration folder of Claude Code.
//!
//! A call belongs to each account whose transcripts have held it, so a folder that was copied or
//! moved keeps its history. One that no account has shown, as in format 1, counts for all.

use std::collections::BTreeSet;
use std::path::Path;

use cursor_usage::hosts::claude::config_folders;
use cursor_usage::sys::environment::Environment;
use rusqlite::{Connection, Result};

use crate::claude::transcripts::locate::account_name;
use crate::cost::{Id, folder_of};
use crate::ledger::Ledger;
use crate::ledger::names::{add_name, name};

/// Separates the folders of a set in its name. No path holds it.
const SEPARATOR: &str = "\0";

/// The id of the name of a set of accounts, or `None` for the empty set.
pub type Accounts = Option<Id>;

/// The accounts that a ledger answers for.
#[derive(Clone)]
pub enum Covered {
    Everyone,
    Only(Vec<String>),
}

impl Covered {
    pub fn in_force(env: &Environment) -> Self {
        let folders = config_folders(env);
        Self::Only(folders.iter().map(|folder| spelled(folder)).collect())
    }

    /// The first account in the name of a set that is covered.
    pub fn first_in<'a>(&self, set: &'a str) -> Option<&'a str> {
        set.split(SEPARATOR).find(|account| match self {
            Self::Everyone => true,
            Self::Only(covered) => covered.iter().any(|folder| folder == account),
        })
    }
}

impl Ledger {
    /// From now on, answers only for the account with this configuration folder.
    pub fn cover_only(&mut self, folder: &Path) {
        self.covered = Covered::Only(vec![spelled(&account_name(folder))]);
    }
}

/// The set that holds only this account.
pub fn only(db: &Connection, folder: Option<&Path>) -> Result<Accounts> {
    folder
        .map(|folder| add_name(db, &spelled(folder)))
        .transpose()
}

pub fn union(db: &Connection, one: Accounts, another: Accounts) -> Result<Accounts> {
    match (one, another) {
        (Some(one), Some(another)) if one != another => {
            let sets = [name(db, one)?, name(db, another)?];
            let all: BTreeSet<_> = sets.iter().flat_map(|set| set.split(SEPARATOR)).collect();
            add_name(db, &Vec::from_iter(all).join(SEPARATOR)).map(Some)
        }
        _ => Ok(one.or(another)),
    }
}

fn spelled(folder: &Path) -> String {
    folder_of(&folder.to_string_lossy())
}

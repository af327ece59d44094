//! Cursor's calls in the ledger.

mod events;
mod query;
mod workspaces;

pub use self::events::Account;

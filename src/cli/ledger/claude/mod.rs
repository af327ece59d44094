//! Claude Code's calls in the ledger.

mod bookmark;
mod calls;
pub mod query;
mod scan;
mod sync;
pub mod totals;

pub use self::query::{Scope, Session};
pub use self::sync::{Progress, Skipped};

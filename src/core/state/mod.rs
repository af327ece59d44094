//! The small files that the hook reads: the Cursor plan, Claude Code's limits, spend and chats.

pub mod cache;
pub mod chat;
pub mod check_code;
pub mod claude;
pub mod fired;
pub mod notices;
pub mod reading;
pub mod release;
pub mod situation;
pub mod told;

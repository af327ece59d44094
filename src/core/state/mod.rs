//! The small files that the hook reads: the Cursor plan, Claude Code's limits, spend and chats.

pub mod account;
pub mod cache;
pub mod chat;
pub mod check_code;
pub mod crash;
pub mod fired;
pub mod limits;
pub mod load;
pub mod notices;
pub mod reading;
pub mod release;
pub mod situation;
pub mod spend;
pub mod told;

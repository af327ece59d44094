//! Cursor's side: accounts, the history's defences, the editor's chats, exports and proxies.

mod accounts;
mod chats;
mod exports;
mod gaps;
mod proxies;
mod readings;

use serde_json::Value;

use crate::costs::service::event;

/// A call with one member changed.
fn event_with(time: i64, dollars: u32, member: &str, value: impl Into<Value>) -> Value {
    let mut call = event(time, dollars);
    call[member] = value.into();
    call
}

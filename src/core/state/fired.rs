//! When the hook last ran for each event, which `doctor` shows.

use super::account::Account;
use crate::sys::environment::Environment;
use crate::sys::fingerprint::fingerprint;
use crate::sys::paths::StampKind;
use crate::sys::stamp::Stamp;

/// The stamp of one event. The hook renews it at most once a minute.
pub fn stamp(env: &Environment, account: &Account, event_name: &str) -> Stamp {
    let mut detail = format!("{}-{event_name}", account.host().key());
    match account {
        Account::Cursor => {}
        Account::Claude(folder) => {
            detail += &format!("-{}", fingerprint(&folder.to_string_lossy()))
        }
    }
    Stamp::named(env, StampKind::Fired, &detail)
}

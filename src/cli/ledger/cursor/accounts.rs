//! Cursor's accounts, and how far the history of each has been fetched.

use anyhow::Result;
use cursor_usage::state::cache::Failure;
use cursor_usage::sys::clock::{DAY, within};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, named_params};

use crate::cost::Id;
use crate::cursor::credentials::Credential;
use crate::cursor::dashboard::calls::Batch;
use crate::ledger::Ledger;

/// Calls arrive late and are revised, so this much is asked for again.
const OVERLAP_MS: i64 = 2 * DAY * 1000;

/// A user within one team, or within none.
///
/// Reading an account also reads the user's history from format 1, which names no team.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CursorAccount {
    pub(super) id: Id,
    pub(super) user: Id,
}

/// How far an account's history has been fetched. `schema.sql` explains the fields.
#[derive(Default)]
pub struct Coverage {
    pub fetched_at: Option<Timestamp>,
    checked_at: Option<Timestamp>,
    pub list_from: Option<i64>,
    pub billing_from: Option<i64>,
    /// This one and the next take in the history from format 1.
    pub newest_listed: Option<i64>,
    pub newest_billed: Option<i64>,
    pub member_id: Option<u64>,
    pub failure: Option<Failure>,
    pub failed_at: Timestamp,
}

impl CursorAccount {
    /// All the accounts in a ledger together.
    pub const EVERYONE: Self = Self {
        id: Id(0),
        user: Id(0),
    };

    pub fn of(credential: &Credential, team_id: Option<u64>) -> Self {
        let user = Id::of(credential.token.user_id.as_bytes());
        Self {
            id: user.and(&team_id.unwrap_or(0).to_le_bytes()),
            user,
        }
    }

    /// Where format 1 kept the user's history.
    pub(super) fn without_team(self) -> Self {
        Self {
            id: self.user,
            user: self.user,
        }
    }

    pub(super) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            user: row.get("user")?,
        })
    }
}

impl Coverage {
    /// Whether a fetch has lately looked for late calls too.
    pub fn was_checked_within(&self, seconds: i64, now: Timestamp) -> bool {
        self.checked_at.is_some_and(|at| within(at, now, seconds))
    }

    pub fn is_on_billing_v2(&self) -> bool {
        self.newest_billed.unwrap_or(0) > self.newest_listed.unwrap_or(0)
    }

    fn load(db: &Connection, account: Id) -> rusqlite::Result<Self> {
        let query = "SELECT * FROM cursor_accounts WHERE id = ?";
        let stored = db.query_row(query, [account], Self::from_row).optional()?;
        Ok(stored.unwrap_or_default())
    }

    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let number = |column| row.get::<_, Option<i64>>(column);
        let as_time = |time: i64| Timestamp::from_millisecond(time).ok();
        let failure: Option<String> = row.get("failure")?;
        Ok(Self {
            fetched_at: number("fetched")?.and_then(as_time),
            checked_at: number("checked")?.and_then(as_time),
            list_from: number("list_from")?,
            billing_from: number("billing_from")?,
            newest_listed: number("newest_listed")?,
            newest_billed: number("newest_billed")?,
            member_id: number("member_id")?.map(i64::unsigned_abs),
            failure: failure.and_then(|json| serde_json::from_str(&json).ok()),
            failed_at: number("failed")?.and_then(as_time).unwrap_or_default(),
        })
    }
}

impl Ledger {
    /// The account that was fetched last, for when nobody is signed in.
    pub fn last_account(&mut self) -> Result<Option<CursorAccount>> {
        let query = "SELECT id, user FROM cursor_accounts \
                     WHERE coalesce(fetched, newest_listed, newest_billed) NOT NULL \
                     ORDER BY fetch_order DESC";
        self.attempt(|db| {
            Ok(db
                .query_row(query, [], CursorAccount::from_row)
                .optional()?)
        })
    }

    /// The account that this sign-in led to last time, for when Cursor cannot be asked.
    pub fn last_account_of(&mut self, credential: &Credential) -> Result<CursorAccount> {
        let query = "SELECT id, user FROM cursor_accounts WHERE sign_in = ? \
                     ORDER BY fetch_order DESC";
        let chosen = sign_in(credential);
        self.attempt(|db| {
            let known = db.query_row(query, [chosen.id], CursorAccount::from_row);
            Ok(known.optional()?.unwrap_or(chosen.without_team()))
        })
    }

    pub fn coverage(&mut self, account: CursorAccount) -> Result<Coverage> {
        self.attempt(|db| {
            let own = Coverage::load(db, account.id)?;
            let old = Coverage::load(db, account.user)?;
            Ok(Coverage {
                newest_listed: own.newest_listed.max(old.newest_listed),
                newest_billed: own.newest_billed.max(old.newest_billed),
                ..own
            })
        })
    }

    /// Records the account, before any of its calls are stored.
    pub fn begin_fetch(
        &mut self,
        account: CursorAccount,
        credential: &Credential,
        member_id: Option<u64>,
    ) -> Result<()> {
        self.change_account(
            "INSERT INTO cursor_accounts (id, user, sign_in, member_id, fetch_order) \
             VALUES (:id, :user, :sign_in, :member_id, \
               (SELECT coalesce(max(fetch_order), 0) + 1 FROM cursor_accounts)) \
             ON CONFLICT DO UPDATE SET sign_in = :sign_in, member_id = :member_id, \
               fetch_order = excluded.fetch_order",
            named_params! {
                ":id": account.id,
                ":user": account.user,
                ":sign_in": sign_in(credential).id,
                ":member_id": member_id.map(|id| id as i64),
            },
        )
    }

    /// Makes the next fetch start at the beginning. No call is dropped.
    pub fn rewind(&mut self, account: CursorAccount) -> Result<()> {
        self.change_account(
            "UPDATE cursor_accounts SET list_from = NULL, billing_from = NULL, checked = NULL \
             WHERE id = ?",
            [account.id],
        )
    }

    /// Records that everything up to now has been fetched.
    pub fn finish_fetch(
        &mut self,
        account: CursorAccount,
        now: Timestamp,
        looked_for_late_calls: bool,
    ) -> Result<()> {
        self.change_account(
            "UPDATE cursor_accounts SET fetched = :now, checked = iif(:checked, :now, checked), \
             failure = NULL WHERE id = :id",
            named_params! {
                ":id": account.id,
                ":now": now.as_millisecond(),
                ":checked": looked_for_late_calls,
            },
        )
    }

    pub fn remember_failure(
        &mut self,
        account: CursorAccount,
        failure: &Failure,
        now: Timestamp,
    ) -> Result<()> {
        self.change_account(
            "UPDATE cursor_accounts SET failure = :failure, failed = :now WHERE id = :id",
            named_params! {
                ":id": account.id,
                ":failure": serde_json::to_string(failure)?,
                ":now": now.as_millisecond(),
            },
        )
    }

    fn change_account(&mut self, statement: &str, values: impl rusqlite::Params) -> Result<()> {
        self.verify_once()?;
        self.attempt(|db| Ok(db.execute(statement, values).map(drop)?))
    }
}

/// Records how far a batch has brought the account.
///
/// The next fetch never starts after the newest call: the silence since may have been a fault.
pub(super) fn advance(db: &Connection, account: CursorAccount, batch: &Batch) -> Result<()> {
    let Some(newest) = batch.newest() else {
        return Ok(());
    };
    let (newest_column, from_column) = if batch.from_billing_v2 {
        ("newest_billed", "billing_from")
    } else {
        ("newest_listed", "list_from")
    };
    let raise = |column: &str, time: i64| {
        let update = format!(
            "UPDATE cursor_accounts SET {column} = max(coalesce({column}, :time), :time) \
             WHERE id = :id"
        );
        db.execute(&update, named_params! {":id": account.id, ":time": time})
    };
    raise(newest_column, newest)?;
    if batch.cut_short.is_none() {
        raise(from_column, newest.min(batch.window.end - OVERLAP_MS))?;
    }
    Ok(())
}

/// The account that a sign-in would be if the team chosen on this machine did pay for it.
fn sign_in(credential: &Credential) -> CursorAccount {
    CursorAccount::of(credential, credential.chosen_team())
}

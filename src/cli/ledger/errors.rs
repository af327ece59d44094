//! Gives each failure of a ledger the file's path, the cause and a way out.

use std::fmt;
use std::path::Path;

use anyhow::{Error, anyhow};
use rusqlite::ErrorCode;

/// What is wrong with a ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Another process kept it locked for longer than we wait.
    Busy,
    NoAccess,
    Damaged,
    NotALedger,
    Newer {
        format: i32,
    },
}

/// The way out depends on whose file it is.
#[derive(Clone, Copy)]
pub enum Whose {
    Ours,
    /// A file that was given to `--from`.
    Given,
}

/// Whether an error only means that the wait for another process ran out.
pub fn is_busy(error: &Error) -> bool {
    error
        .downcast_ref::<Explained>()
        .is_some_and(|explained| explained.fault == Fault::Busy)
}

#[derive(Debug)]
struct Explained {
    fault: Fault,
    message: String,
}

pub fn explain(path: &Path, whose: Whose, error: Error) -> Error {
    let mut subject = format!("could not use {}", path.display());
    let fault = if let Some(fault) = error.downcast_ref() {
        *fault
    } else if let Some(cause) = error.downcast_ref() {
        subject += &format!(" ({cause})");
        Fault::of(cause)
    } else {
        return anyhow!("{subject}: {error}");
    };
    let message = format!("{subject}: {fault}; {}", fault.way_out(whose));
    anyhow!(Explained { fault, message })
}

impl Fault {
    fn of(cause: &rusqlite::Error) -> Self {
        match cause.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => Self::Busy,
            Some(
                ErrorCode::ReadOnly
                | ErrorCode::CannotOpen
                | ErrorCode::PermissionDenied
                | ErrorCode::DiskFull
                | ErrorCode::SystemIoFailure,
            ) => Self::NoAccess,
            _ => Self::Damaged,
        }
    }

    fn way_out(self, whose: Whose) -> &'static str {
        match (self, whose) {
            (Self::Busy, _) => "try again when that ends",
            (Self::Newer { .. }, _) => "update cursor-usage",
            (Self::NoAccess, Whose::Ours) => "check its folder's permissions and free space",
            (Self::Damaged, Whose::Ours) => {
                "restore a copy, or move it away to start again from the history that remains"
            }
            (Self::NotALedger, Whose::Ours) => "move it away",
            (Self::NoAccess | Self::Damaged, Whose::Given) => {
                "run `cursor-usage report` on its machine, and copy it again"
            }
            (Self::NotALedger, Whose::Given) => {
                "give --from the ledger.db in the other machine's ~/.cursor-usage"
            }
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Busy => write!(f, "another process is using it"),
            Self::NoAccess => write!(f, "it could not be read or written"),
            Self::Damaged => write!(f, "it is damaged and was left alone"),
            Self::NotALedger => write!(f, "it is not a ledger, and was left alone"),
            Self::Newer { format } => write!(
                f,
                "it is from a newer cursor-usage (format {format}) and was left alone"
            ),
        }
    }
}

impl fmt::Display for Explained {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

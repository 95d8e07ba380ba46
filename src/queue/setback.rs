//! Why a call to the network or the work on a request failed, and when to try again.

use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::child::ChildFailure;

const FIRST_DELAY: Duration = Duration::from_millis(500);
const MOST_DOUBLINGS: u32 = 7;
/// These error numbers mean too many open files, in the system and in this process.
const OUT_OF_DESCRIPTORS: [i32; 2] = [23, 24];
/// These are `SQLITE_FULL`, the `SQLITE_IOERR_WRITE` that a quota or a limit on a file's size gives, and the
/// `SQLITE_IOERR_SHMOPEN` and `SQLITE_IOERR_SHMSIZE` that mean that the index of SQLite's log cannot begin or grow.
const DATABASE_HAS_NO_ROOM: [&str; 4] = ["13", "778", "4618", "4874"];
/// The stored error of a request starts with these words if the request failed for lack of room.
pub(super) const NO_ROOM: &str = "the disk is full";

/// A failed call to the network. Its text is for the operator, and holds no secret.
#[derive(Debug, thiserror::Error)]
pub enum Setback {
    #[error("{cause}")]
    Passing { cause: String, retry_after: Option<Duration> },
    /// The trouble is the machine's or the account's, so no request is ever given up for it.
    #[error("{0}")]
    Outage(String),
    #[error("{0}")]
    Final(String),
}

impl Setback {
    pub fn passing(cause: impl std::fmt::Display) -> Self {
        Self::Passing { cause: format!("{cause:#}"), retry_after: None }
    }

    /// Returns how long to wait after this many failures in a row.
    pub fn delay(&self, failures: u32) -> Duration {
        match self {
            Self::Passing { retry_after: Some(delay), .. } => *delay,
            _ => FIRST_DELAY * (1 << failures.saturating_sub(1).min(MOST_DOUBLINGS)),
        }
    }
}

impl From<io::Error> for Setback {
    fn from(error: io::Error) -> Self {
        match ErrorCause::from_io(&error) {
            ErrorCause::NoRoom => Self::Outage(NO_ROOM.to_owned()),
            ErrorCause::Machine => Self::Outage(error.to_string()),
            ErrorCause::Other => Self::passing(error),
        }
    }
}

/// An error may come from the machine, such as a full disk, and then says nothing about the request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorCause {
    /// A write did not fit on the disk.
    NoRoom,
    /// The database has failed, or the machine has run out of something else.
    Machine,
    /// Nothing points to the machine, so the request may be at fault.
    Other,
}

impl ErrorCause {
    pub fn from_chain(error: &anyhow::Error) -> Self {
        error.chain().map(Self::from_error).find(|kind| *kind != Self::Other).unwrap_or(Self::Other)
    }

    pub fn from_error(cause: &(dyn std::error::Error + 'static)) -> Self {
        if let Some(error) = cause.downcast_ref::<io::Error>() {
            Self::from_io(error)
        } else if let Some(error) = cause.downcast_ref::<sqlx::Error>() {
            let code = error.as_database_error().and_then(|error| error.code());
            if code.is_some_and(|code| DATABASE_HAS_NO_ROOM.contains(&&*code)) { Self::NoRoom } else { Self::Machine }
        } else {
            cause.downcast_ref::<ChildFailure>().map_or(Self::Other, |failure| failure.kind)
        }
    }

    fn from_io(error: &io::Error) -> Self {
        use io::ErrorKind::{FileTooLarge, OutOfMemory, QuotaExceeded, ReadOnlyFilesystem, StorageFull, WouldBlock};
        // `tempfile` wraps the error that it met in one of its own, which keeps only the kind and the words.
        let names_code = |code: &i32| error.to_string().contains(&format!("(os error {code})"));
        match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => Self::NoRoom,
            OutOfMemory | ReadOnlyFilesystem | WouldBlock => Self::Machine,
            _ if OUT_OF_DESCRIPTORS.iter().any(names_code) => Self::Machine,
            // The engine reads history through `io::Error`, which does not give the error inside it as its source.
            _ => error.get_ref().map_or(Self::Other, |inside| Self::from_error(inside)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_and_no_descriptors_are_outages() {
        for (code, is_outage) in [(28, true), (24, true), (2, false)] {
            assert_eq!(matches!(io::Error::from_raw_os_error(code).into(), Setback::Outage(_)), is_outage);
        }
    }
}

//! Why a call to the network failed, and when to try again.

use std::io;
use std::time::Duration;

use super::child::Failure;

const FIRST_DELAY: Duration = Duration::from_millis(500);
const MOST_DOUBLINGS: u32 = 7;
/// Too many open files, in the system and in this process.
const OUT_OF_DESCRIPTORS: [i32; 2] = [23, 24];

/// The text is for the operator, and holds no secret.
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

    /// How long to wait after this many failures in a row.
    pub fn delay(&self, failures: u32) -> Duration {
        match self {
            Self::Passing { retry_after: Some(delay), .. } => *delay,
            _ => FIRST_DELAY * (1 << failures.saturating_sub(1).min(MOST_DOUBLINGS)),
        }
    }
}

impl From<io::Error> for Setback {
    fn from(error: io::Error) -> Self {
        if is_the_machines(&error) { Self::Outage(error.to_string()) } else { Self::passing(error) }
    }
}

/// Whether work failed through the database or the machine, and so through no fault of its request.
pub fn has_machine_trouble(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        // The engine reads history through `io::Error`, which does not give the error inside it as its source.
        let inside = cause.downcast_ref().and_then(io::Error::get_ref);
        let is_the_databases = cause.is::<sqlx::Error>() || inside.is_some_and(|inside| inside.is::<sqlx::Error>());
        let is_so_in_a_child = cause.downcast_ref().is_some_and(|failure: &Failure| failure.is_the_machines);
        is_the_databases || is_so_in_a_child || cause.downcast_ref().is_some_and(is_the_machines)
    })
}

/// Whether the machine has run out of something.
fn is_the_machines(error: &io::Error) -> bool {
    use io::ErrorKind::{OutOfMemory, QuotaExceeded, ReadOnlyFilesystem, StorageFull, WouldBlock};
    // `tempfile` wraps the error that it met in one of its own, which keeps only the kind and the words.
    let names_code = |code: &i32| error.to_string().contains(&format!("(os error {code})"));
    matches!(error.kind(), StorageFull | QuotaExceeded | OutOfMemory | ReadOnlyFilesystem | WouldBlock)
        || OUT_OF_DESCRIPTORS.iter().any(names_code)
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

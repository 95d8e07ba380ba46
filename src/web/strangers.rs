//! Bounds what anonymous users can make the disk hold, for as long as results are kept.

use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::allowance::Allowance;

/// One address may store this fraction of what all may store together: a tenth.
const SHARES: u64 = 10;

/// An anonymous user's address, hashed so that a stored task does not reveal it. It means nothing after a restart.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stranger(u64);

#[derive(Debug, thiserror::Error)]
#[error("This page has stored all that it may for now. Try again later, or sign in with a key.")]
pub struct NoRoom {
    pub wait: Duration,
}

/// Limits what anonymous users can make the disk hold, for as long as results are kept.
pub struct Strangers {
    names: RandomState,
    each: Allowance<Stranger>,
    all: Allowance<()>,
}

impl Strangers {
    pub fn new(bytes_in_all: u64, keep_results: Duration) -> Self {
        Self {
            names: RandomState::new(),
            each: Allowance::new(bytes_in_all / SHARES, keep_results),
            all: Allowance::new(bytes_in_all, keep_results),
        }
    }

    pub fn at(&self, address: IpAddr) -> Stranger {
        Stranger(self.names.hash_one(address))
    }

    /// Charges for bytes, and must be called before they are kept. `None` is a caller with a key, who is not charged.
    pub fn charge(&self, stranger: Option<Stranger>, bytes: u64) -> Result<(), NoRoom> {
        let Some(stranger) = stranger else { return Ok(()) };
        self.each.take(stranger, bytes).and_then(|()| self.all.take((), bytes)).map_err(|wait| NoRoom { wait })
    }
}

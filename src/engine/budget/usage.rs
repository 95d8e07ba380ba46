//! The budget that every reader checks. It also carries the position for a progress bar.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::limits::{Limits, within};
use super::machine::Machine;
use crate::say;
use crate::scratch::Scratch;
use crate::words::{Problem, size};

/// A longer address is charged once for each link under it.
pub const ORDINARY_ADDRESS_BYTES: usize = 1000;

/// What one request has used so far.
#[derive(Debug)]
pub struct Budget {
    pub limits: Limits,
    pub machine: Machine,
    bytes: AtomicU64,
    files: AtomicU64,
    position: AtomicU64,
    length: AtomicU64,
}

impl Budget {
    pub fn new(limits: Limits, machine: Machine) -> Self {
        let zero = AtomicU64::default;
        Self { limits, machine, bytes: zero(), files: zero(), position: zero(), length: zero() }
    }

    pub fn scratch(&self) -> &Scratch {
        &self.machine.scratch
    }

    /// Whether `bytes` more would fit. Nothing is spent.
    pub fn check_bytes(&self, bytes: u64) -> Result<(), Problem> {
        within(self.bytes.load(Relaxed).saturating_add(bytes), self.limits.unpacked_bytes, || {
            let limit = size(self.limits.unpacked_bytes);
            say!("Unpacked, the request is larger than the limit of {}. Send it in smaller parts.", limit)
        })
    }

    pub fn spend_bytes(&self, bytes: u64) -> Result<(), Problem> {
        self.check_bytes(bytes)?;
        self.bytes.fetch_add(bytes, Relaxed);
        Ok(())
    }

    /// For a file that is turned into another form, which is then charged in its place.
    pub fn give_back_bytes(&self, bytes: u64) {
        self.bytes.fetch_update(Relaxed, Relaxed, |spent| Some(spent.saturating_sub(bytes))).ok();
    }

    /// An address that is written once is repeated in the verdict on every link under it, so a
    /// very long one unpacks as an archive does.
    pub fn spend_address(&self, bytes: usize) -> Result<(), Problem> {
        if bytes <= ORDINARY_ADDRESS_BYTES {
            return Ok(());
        }
        self.spend_bytes(bytes as u64).map_err(|_| {
            let (length, limit) = (size(bytes as u64), size(self.limits.unpacked_bytes));
            let message = say!("The address of the site, a page or a `base` is {} long. Repeated for each link, it passes the limit of {}.", length, limit);
            Problem::too_large(message)
        })
    }

    pub fn spend_file(&self) -> Result<(), Problem> {
        self.limits.check_files(self.files.fetch_add(1, Relaxed) + 1)
    }

    /// Gives back all that was spent, for a request that is opened again.
    pub fn start_over(&self) {
        self.bytes.store(0, Relaxed);
        self.files.store(0, Relaxed);
    }

    pub fn begin_pass(&self, length: u64) {
        self.position.store(0, Relaxed);
        self.length.store(length, Relaxed);
    }

    /// Records bytes read.
    pub fn advance(&self, bytes: usize) {
        self.position.fetch_add(bytes as u64, Relaxed);
    }

    /// The position in the file being read, and its length.
    pub fn progress(&self) -> (u64, u64) {
        (self.position.load(Relaxed), self.length.load(Relaxed))
    }
}

#[cfg(test)]
impl Default for Budget {
    fn default() -> Self {
        Self::new(Limits::default(), Machine::default())
    }
}

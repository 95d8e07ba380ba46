//! What the engine is handed, since it asks its surroundings for nothing.

use std::num::NonZeroUsize;

use chrono::NaiveDate;

use crate::scratch::Scratch;

/// A chunk and its output then fit a core's own cache.
const CHUNK_BYTES: usize = 1 << 17;

#[derive(Debug, Clone)]
pub struct Machine {
    pub scratch: Scratch,
    /// With one, no thread is started.
    pub threads: NonZeroUsize,
    pub today: NaiveDate,
    /// How much of a text one thread takes at a time. No result depends on it.
    pub chunk_bytes: usize,
}

impl Machine {
    pub fn new(scratch: Scratch, threads: NonZeroUsize, today: NaiveDate) -> Self {
        Self { scratch, threads, today, chunk_bytes: CHUNK_BYTES }
    }
}

#[cfg(test)]
impl Default for Machine {
    fn default() -> Self {
        Self::new(Scratch::in_folder(&std::env::temp_dir()), NonZeroUsize::MIN, NaiveDate::default())
    }
}

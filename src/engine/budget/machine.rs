//! What the engine is handed, since it asks its surroundings for nothing.

use std::num::NonZeroUsize;

use chrono::NaiveDate;

use crate::scratch::Scratch;

#[derive(Debug, Clone)]
pub struct Machine {
    pub scratch: Scratch,
    /// With one, no thread is started.
    pub threads: NonZeroUsize,
    pub today: NaiveDate,
}

#[cfg(test)]
impl Default for Machine {
    fn default() -> Self {
        Self { scratch: Scratch::Memory, threads: NonZeroUsize::MIN, today: NaiveDate::default() }
    }
}

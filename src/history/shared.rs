//! The `[history]` section, and what all requests share.

use std::sync::Arc;

use serde::Deserialize;

use super::teams::Teams;
use crate::store::Store;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub keep_days: u32,
    pub entries_per_owner: usize,
    pub bytes_per_owner: u64,
}

impl Default for Settings {
    /// The caps hold a year of weekly crawls of 50 sites with 200,000 links each. `tests/README.md` has the sizes.
    fn default() -> Self {
        Self { keep_days: 400, entries_per_owner: 10_000, bytes_per_owner: 5_000_000_000 }
    }
}

#[derive(Clone)]
pub struct History {
    pub(super) store: Arc<Store>,
    pub(super) settings: Settings,
    pub(super) teams: Arc<Teams>,
}

impl History {
    pub fn new(store: Arc<Store>, settings: Settings, teams: Teams) -> Self {
        Self { store, settings, teams: Arc::new(teams) }
    }
}

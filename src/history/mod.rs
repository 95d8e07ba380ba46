//! Stores what the service remembers of each site: its entries, its settings, and its latest files.
//!
//! A request reads its owner's history through an [`OwnerHistory`], which only gathers edits. The queue commits those
//! [`Changes`] together with the reply, so a crash neither loses nor doubles an entry. The engine's `history` works
//! out the figures.

mod changes;
mod commands;
mod conversion;
mod expiry;
mod owner;
pub mod rhythm;
mod room;
mod rows;
mod teams;

use std::sync::Arc;

use serde::Deserialize;

use crate::store::Store;

pub use changes::Changes;
pub use conversion::convert_older_data;
pub use linktally_engine::history::Trust;
pub use owner::{HowToForget, OwnerHistory};
pub use teams::{Team, TeamMember, Teams};

/// The `[history]` section of the settings.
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

/// The history of all owners, which every request shares.
#[derive(Clone)]
pub struct History {
    store: Arc<Store>,
    settings: Settings,
    teams: Arc<Teams>,
}

impl History {
    pub fn new(store: Arc<Store>, settings: Settings, teams: Teams) -> Self {
        Self { store, settings, teams: Arc::new(teams) }
    }
}

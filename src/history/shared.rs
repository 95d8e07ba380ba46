//! The `[history]` section, and what all requests share.

use std::sync::Arc;

use serde::Deserialize;
use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::store::{DAY, Store, now};
use crate::sync::ByName;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub keep_days: u32,
    pub entries_per_owner: usize,
    pub bytes_per_owner: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { keep_days: 400, entries_per_owner: 2000, bytes_per_owner: 200_000_000 }
    }
}

#[derive(Clone)]
pub struct History {
    pub(super) store: Arc<Store>,
    pub(super) settings: Settings,
    locks: Arc<ByName<Mutex<()>>>,
}

impl History {
    pub fn new(store: Arc<Store>, settings: Settings) -> Self {
        Self { store, settings, locks: Arc::default() }
    }

    /// Waits until no other request is about to change this owner's entries.
    pub(super) async fn lock(&self, owner: &str) -> OwnedMutexGuard<()> {
        self.locks.get_or(owner, Mutex::default).lock_owned().await
    }

    pub async fn delete_expired(&self) -> sqlx::Result<()> {
        let oldest = now() - i64::from(self.settings.keep_days) * DAY;
        let mut deleted = 0;
        for (statement, oldest) in [
            ("DELETE FROM history WHERE stored_at <= ?", oldest),
            ("DELETE FROM old_hosts WHERE stored_at <= ?", oldest),
            ("DELETE FROM unconfirmed_forgets WHERE stored_at <= ?", now() - DAY),
        ] {
            deleted += sqlx::query(statement).bind(oldest).execute(&self.store.database).await?.rows_affected();
        }
        if deleted > 0 { self.store.empty_the_log().await } else { Ok(()) }
    }
}

//! The `[history]` section, and what all requests share.

use std::sync::Arc;

use linktally_engine::history::Packed;
use serde::Deserialize;
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::teams::{Circle, Teams};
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
    pub(super) teams: Arc<Teams>,
    locks: Arc<ByName<Mutex<()>>>,
}

impl History {
    pub fn new(store: Arc<Store>, settings: Settings, teams: Teams) -> Self {
        Self { store, settings, teams: Arc::new(teams), locks: Arc::default() }
    }

    /// Waits until no other request is about to change these entries.
    pub(super) async fn lock(&self, circle: &Circle) -> OwnedMutexGuard<()> {
        self.locks.get_or(&circle.lock_name, Mutex::default).lock_owned().await
    }

    /// Data format 2 counted the references to errors, and a trend now counts issues.
    pub async fn recount_errors(&self) -> anyhow::Result<()> {
        let database = &self.store.database;
        let ids: Vec<i64> =
            sqlx::query_scalar("SELECT id FROM history WHERE NOT counts_issues").fetch_all(database).await?;
        let mut transaction = self.store.begin().await?;
        for id in ids {
            let packed = sqlx::query_scalar("SELECT snapshot FROM history WHERE id = ?").bind(id);
            let packed: Vec<u8> = packed.fetch_one(&mut *transaction).await?;
            let Ok(snapshot) = (Packed { snapshot: packed, digest: None }).snapshot() else {
                tracing::warn!(id, "an entry of the history cannot be read, and keeps its count of errors");
                continue;
            };
            let update = sqlx::query("UPDATE history SET open_errors = ?, counts_issues = 1 WHERE id = ?");
            update.bind(snapshot.errors() as i64).bind(id).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn delete_expired(&self) -> sqlx::Result<()> {
        let oldest = now() - i64::from(self.settings.keep_days) * DAY;
        let mut deleted = 0;
        for (statement, oldest) in [
            ("DELETE FROM history WHERE stored_at <= ?", oldest),
            ("DELETE FROM site_options WHERE stored_at <= ?", oldest),
        ] {
            deleted += sqlx::query(statement).bind(oldest).execute(&self.store.database).await?.rows_affected();
        }
        if deleted > 0 { self.store.shed_what_was_deleted().await } else { Ok(()) }
    }
}

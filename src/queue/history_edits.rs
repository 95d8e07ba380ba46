//! Commits what requests ask of history, together with what that means for their stored results.

use serde_json::{Value, json};

use super::adapter::{Composed, Job};
use super::context::Queue;
use crate::history::{Changes, OwnerHistory};
use crate::store::{Connection, now};

/// Another request has changed a site's entries while this one was counted, so this one must be counted again.
#[derive(Debug, thiserror::Error)]
#[error("the site's history has changed meanwhile")]
pub struct Outdated;

impl Queue {
    /// Runs work on an owner's history that is no stored request, and commits the edits that it asks for.
    pub async fn with_history<T: Send + 'static>(
        &self,
        owner: String,
        work: impl FnOnce(&mut OwnerHistory) -> T + Send + 'static,
    ) -> anyhow::Result<T> {
        let shared = self.history.clone();
        let run = move || {
            let mut history = OwnerHistory::new(&shared, &owner, now());
            (work(&mut history), history.into_changes(None))
        };
        // A panic's own message may quote the input, so it is left out.
        let (outcome, changes) =
            tokio::task::spawn_blocking(run).await.map_err(|_| anyhow::anyhow!("the work panicked"))?;
        match self.commit(&changes).await {
            // On a full disk, figures that could not be cached are still worth showing.
            Err(error) if !changes.are_visible() => tracing::warn!("cannot cache the figures of a site: {error:#}"),
            committed => committed?,
        }
        Ok(outcome)
    }

    async fn commit(&self, changes: &Changes) -> anyhow::Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let mut transaction = self.store.begin().await?;
        apply(changes, &mut transaction).await?;
        transaction.commit().await?;
        if changes.delete_anything() {
            self.store.purge_deleted_rows().await?;
        }
        Ok(())
    }
}

/// Fails with [`Outdated`] if the changes rest on entries that are no longer the stored ones.
pub(super) async fn check(answered: &[(Job, Composed)], database: &mut Connection) -> anyhow::Result<()> {
    for changes in answered.iter().flat_map(|(_, composed)| &composed.history) {
        anyhow::ensure!(changes.are_current(database).await?, Outdated);
    }
    Ok(())
}

pub(super) async fn apply(changes: &Changes, database: &mut Connection) -> sqlx::Result<()> {
    changes.apply(database).await?;
    for (site, owners) in changes.forgotten_sites() {
        forget_results(site, &owners, database).await?;
    }
    Ok(())
}

/// Notes which sites each payload has a report on.
pub(super) async fn record_results(answered: &[(Job, Composed)], database: &mut Connection) -> sqlx::Result<()> {
    let mut rows = Vec::new();
    for (job, composed) in answered {
        let published = composed.published.iter().map(|(_, payload)| payload);
        let handed_over = composed.handovers.iter().map(|handover| &handover.payload);
        for payload in [&job.payload].into_iter().chain(published).chain(handed_over) {
            let results = composed.history.iter().flat_map(Changes::results);
            rows.extend(results.map(|(site, owner)| json!([payload.name, site, owner])));
        }
    }
    if rows.is_empty() {
        return Ok(());
    }
    let insert = sqlx::query(
        "INSERT OR IGNORE INTO results SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?)
         WHERE EXISTS (SELECT 1 FROM requests WHERE folder = value ->> 0)",
    );
    insert.bind(Value::from(rows).to_string()).execute(database).await.map(drop)
}

/// Ends the links to the owners' results on a site at once. The next sweep deletes their files.
async fn forget_results(site: &str, owners: &str, database: &mut Connection) -> sqlx::Result<()> {
    let folders = sqlx::query_scalar(
        "DELETE FROM results WHERE site = ? AND owner IN (SELECT value FROM json_each(?)) RETURNING folder",
    );
    let folders: Vec<String> = folders.bind(site).bind(owners).fetch_all(&mut *database).await?;
    let folders = Value::from(folders).to_string();
    for statement in [
        "UPDATE requests SET is_forgotten = TRUE, confirmation_code = NULL WHERE folder IN (SELECT value FROM json_each(?))",
        "DELETE FROM tasks WHERE folder IN (SELECT value FROM json_each(?))",
    ] {
        sqlx::query(statement).bind(&folders).execute(&mut *database).await?;
    }
    Ok(())
}

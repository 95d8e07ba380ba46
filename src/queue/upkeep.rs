//! Recovery after a crash or a step of the clock, deletion on time, and giving memory back.

use std::time::Duration;

use serde_json::Value;

use super::Channel;
use super::adapter::TIME_TO_CONFIRM;
use super::context::Queue;
use super::setback::ErrorCause;
use crate::history::rhythm::{self, Watched};
use crate::store::{DAY, SECOND, Store, millis, now, remove};

const SWEEP_EVERY: Duration = Duration::from_secs(5);
const DELETED_AT_ONCE: u32 = 500;
/// Deleted rows are overwritten through SQLite's log, and the reserve has room for only a few.
const DELETED_AT_ONCE_ON_A_FULL_DISK: u32 = 1;

pub struct Upkeep {
    queue: Queue,
    /// The changes that the start could not store on a full disk. Each sweep tries them again.
    start: Option<ChangesOfTheStart>,
}

/// The service starts without these changes if the disk is full, since only a running service can free room.
struct ChangesOfTheStart {
    /// These requests were being worked on when the service last ended.
    interrupted: Vec<i64>,
    routes: Vec<Watched>,
}

impl ChangesOfTheStart {
    async fn store(&self, store: &Store) -> sqlx::Result<()> {
        let wait_again = sqlx::query(
            "UPDATE requests SET state = 'waiting', not_before = ?
             WHERE (state = 'working' AND id IN (SELECT value FROM json_each(?))) OR (state = 'waiting' AND setbacks > 0)",
        );
        let interrupted = Value::from(self.interrupted.as_slice()).to_string();
        wait_again.bind(now()).bind(interrupted).execute(&store.database).await?;
        follow_the_clock(store).await?;
        rhythm::watch(store, &self.routes).await
    }
}

impl Upkeep {
    /// Puts right what a crash left behind, and records which routes are watched. Call it before a front end starts.
    pub async fn start(queue: Queue, routes: Vec<Watched>) -> anyhow::Result<Self> {
        let store = &queue.store;
        let kept = sqlx::query_scalar("SELECT folder FROM requests WHERE folder IS NOT NULL");
        let kept: Vec<String> = kept.fetch_all(&store.database).await?;
        store.clear_payloads_except(&kept.into_iter().collect()).await?;
        let interrupted = sqlx::query_scalar("SELECT id FROM requests WHERE state = 'working'");
        let changes = ChangesOfTheStart { interrupted: interrupted.fetch_all(&store.database).await?, routes };
        let start = match changes.store(store).await {
            Ok(()) => None,
            Err(error) if ErrorCause::from_error(&error) == ErrorCause::NoRoom => Some(changes),
            Err(error) => return Err(error.into()),
        };
        if let Err(error) = store.hold_reserve() {
            tracing::error!("the disk is full: no new request is taken until there is room: {error}");
        }
        Ok(Self { queue, start })
    }

    /// Sweeps every few seconds, until shutdown.
    pub async fn run(mut self) {
        let mut last_sweep = now();
        loop {
            // The clock is read once, or a step during the sweep would go unseen.
            let this_sweep = now();
            let has_clock_gone_back = this_sweep < last_sweep + millis(SWEEP_EVERY) - SECOND;
            let mut swept = self.sweep(has_clock_gone_back, DELETED_AT_ONCE).await;
            if swept.as_ref().is_err_and(|error| ErrorCause::from_chain(error) == ErrorCause::NoRoom) {
                self.queue.store.use_reserve().await;
                swept = self.sweep(has_clock_gone_back, DELETED_AT_ONCE_ON_A_FULL_DISK).await;
            }
            if let Err(error) = swept {
                tracing::error!("cannot delete old payloads: {error:#}");
            }
            self.queue.store.hold_reserve().ok();
            give_memory_back();
            last_sweep = this_sweep;
            if !self.queue.pause(SWEEP_EVERY).await {
                return;
            }
        }
    }

    async fn sweep(&mut self, has_clock_gone_back: bool, deleted_at_once: u32) -> anyhow::Result<()> {
        let (queue, store) = (&self.queue, &self.queue.store);
        // Payloads go first, because on a full disk that is what makes room for the rest.
        while delete_expired_payloads(queue, deleted_at_once).await? {}
        if let Some(changes) = &self.start {
            changes.store(store).await?;
            self.start = None;
        }
        if has_clock_gone_back || waits_from_the_future(store).await? {
            follow_the_clock(store).await?;
        }
        queue.history.delete_expired().await?;
        // The row outlives the payload by up to a day, for the caps on replies.
        let old_rows = sqlx::query("DELETE FROM requests WHERE folder IS NULL AND finished_at < ?");
        old_rows.bind(now() - DAY).execute(&store.database).await?;
        sqlx::query("DELETE FROM seen WHERE expires_at < ?").bind(now()).execute(&store.database).await?;
        Ok(())
    }
}

/// Returns freed memory to the system. glibc would otherwise keep what a large request used, for each thread.
fn give_memory_back() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and may be called from any thread at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Moves stored times in the future back to now. After the clock is set back, requests would otherwise wait and caps
/// would hold.
async fn follow_the_clock(store: &Store) -> sqlx::Result<()> {
    sqlx::query(
        "UPDATE requests SET received_at = min(received_at, ?1), not_before = min(not_before, ?1),
             answered_at = min(answered_at, ?1), finished_at = min(finished_at, ?1)
         WHERE received_at > ?1 OR answered_at > ?1 OR finished_at > ?1 OR (state = 'waiting' AND last_error IS NOT NULL)",
    )
    .bind(now())
    .execute(&store.database)
    .await
    .map(drop)
}

/// Returns whether a waiting request has a time in the future, as when the clock went ahead and came back between two
/// sweeps.
async fn waits_from_the_future(store: &Store) -> sqlx::Result<bool> {
    let any = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM requests WHERE state = 'waiting' AND received_at > ?)");
    any.bind(now() + SECOND).fetch_one(&store.database).await
}

/// Returns whether there may be more payloads to delete.
async fn delete_expired_payloads(queue: &Queue, at_once: u32) -> anyhow::Result<bool> {
    let store = &queue.store;
    let forgotten = sqlx::query_scalar(
        "SELECT folder FROM requests INDEXED BY requests_forgotten
         WHERE is_forgotten AND folder IS NOT NULL AND state IN ('done', 'failed') LIMIT ?",
    );
    let mut expired: Vec<String> = forgotten.bind(at_once).fetch_all(&store.database).await?;
    for channel in Channel::ALL {
        for (state, kept_for) in queue.settings.keep(channel) {
            let folders = sqlx::query_scalar(
                "SELECT folder FROM requests WHERE folder IS NOT NULL AND state = ? AND channel = ? AND finished_at <= ?
                     AND (confirmation_code IS NULL OR finished_at <= ?) LIMIT ?",
            );
            let folders = folders.bind(state).bind(channel).bind(now() - millis(kept_for));
            let folders = folders.bind(now() - TIME_TO_CONFIRM).bind(at_once);
            expired.extend(folders.fetch_all(&store.database).await?);
        }
    }
    if expired.is_empty() {
        return Ok(false);
    }
    let Some(_lock) = store.lock_for_deletion()? else {
        tracing::info!("deleting old payloads waits for a backup");
        return Ok(false);
    };
    // The folders go first: on a full disk, that is what makes room for the update.
    let folders: Vec<_> = expired.iter().map(|name| store.payloads().join(name)).collect();
    tokio::task::spawn_blocking(move || folders.iter().try_for_each(|folder| remove(folder))).await??;
    let mut transaction = store.begin().await?;
    for name in &expired {
        sqlx::query("DELETE FROM files WHERE folder = ?").bind(name).execute(&mut *transaction).await?;
        sqlx::query("DELETE FROM tasks WHERE folder = ?").bind(name).execute(&mut *transaction).await?;
        sqlx::query("DELETE FROM results WHERE folder = ?").bind(name).execute(&mut *transaction).await?;
        sqlx::query("UPDATE requests SET folder = NULL WHERE folder = ?").bind(name).execute(&mut *transaction).await?;
    }
    transaction.commit().await?;
    store.purge_deleted_rows().await?;
    Ok(true)
}

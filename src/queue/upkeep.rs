//! Recovery after a crash or a step of the clock, deletion on time, and giving memory back.

use std::time::Duration;

use super::adapter::TIME_TO_CONFIRM;
use super::context::Queue;
use super::terms::Channel;
use crate::store::{DAY, SECOND, Store, millis, now, remove};

const SWEEP_EVERY: Duration = Duration::from_secs(5);
const DELETED_AT_ONCE: u32 = 500;

/// Puts right what a crash left behind.
pub async fn recover(store: &Store) -> anyhow::Result<()> {
    sqlx::query("UPDATE requests SET state = 'waiting', not_before = ? WHERE state = 'working' OR (state = 'waiting' AND setbacks > 0)")
        .bind(now())
        .execute(&store.database)
        .await?;
    follow_the_clock(store).await?;
    let kept: Vec<String> =
        sqlx::query_scalar("SELECT folder FROM requests WHERE folder IS NOT NULL").fetch_all(&store.database).await?;
    store.clear_payloads_except(&kept.into_iter().collect()).await
}

pub async fn sweep_regularly(queue: Queue) {
    let mut last_sweep = now();
    loop {
        // One reading, or a step during the sweep would go unseen.
        let this_sweep = now();
        let has_clock_gone_back = this_sweep < last_sweep + millis(SWEEP_EVERY) - SECOND;
        if let Err(error) = sweep(&queue, has_clock_gone_back).await {
            tracing::error!("cannot delete old payloads: {error:#}");
        }
        give_memory_back();
        last_sweep = this_sweep;
        if !queue.pause(SWEEP_EVERY).await {
            return;
        }
    }
}

/// glibc keeps what a large request freed, for each thread, until it is asked for it.
fn give_memory_back() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and may be called from any thread at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Once the clock is set back, stored times lie in the future, where a request would wait and a cap would hold.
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

/// The clock may also go ahead and come back between two sweeps.
async fn waits_from_the_future(store: &Store) -> sqlx::Result<bool> {
    let any = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM requests WHERE state = 'waiting' AND received_at > ?)");
    any.bind(now() + SECOND).fetch_one(&store.database).await
}

async fn sweep(queue: &Queue, has_clock_gone_back: bool) -> anyhow::Result<()> {
    let store = &queue.store;
    if has_clock_gone_back || waits_from_the_future(store).await? {
        follow_the_clock(store).await?;
    }
    while delete_expired_payloads(queue).await? {}
    queue.history.delete_expired().await?;
    // The row outlives the payload by up to a day, for the caps on replies.
    sqlx::query("DELETE FROM requests WHERE folder IS NULL AND finished_at < ?")
        .bind(now() - DAY)
        .execute(&store.database)
        .await?;
    sqlx::query("DELETE FROM seen WHERE expires_at < ?").bind(now()).execute(&store.database).await?;
    Ok(())
}

/// Says whether there may be more.
async fn delete_expired_payloads(queue: &Queue) -> anyhow::Result<bool> {
    let store = &queue.store;
    let forgotten = sqlx::query_scalar(
        "SELECT folder FROM requests INDEXED BY requests_forgotten
         WHERE is_forgotten AND folder IS NOT NULL AND state IN ('done', 'failed') LIMIT ?",
    );
    let mut expired: Vec<String> = forgotten.bind(DELETED_AT_ONCE).fetch_all(&store.database).await?;
    for channel in Channel::ALL {
        for (state, kept_for) in queue.rules.keep(channel) {
            let folders = sqlx::query_scalar(
                "SELECT folder FROM requests WHERE folder IS NOT NULL AND state = ? AND channel = ? AND finished_at <= ?
                     AND (confirmation_code IS NULL OR finished_at <= ?) LIMIT ?",
            );
            let folders = folders.bind(state).bind(channel).bind(now() - millis(kept_for));
            let folders = folders.bind(now() - TIME_TO_CONFIRM).bind(DELETED_AT_ONCE);
            expired.extend(folders.fetch_all(&store.database).await?);
        }
    }
    if expired.is_empty() {
        return Ok(false);
    }
    let Some(_leave) = store.leave_to_delete()? else {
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
    store.shed_what_was_deleted().await?;
    Ok(true)
}

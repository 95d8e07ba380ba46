//! The stored side of working on a request: whose turn it is, and how often it was tried.

use std::sync::Arc;
use std::time::Duration;

use super::adapter::Job;
use super::context::{Queue, WorkLane};
use super::terms::Channel;
use crate::store::{DAY, Store, millis, now};

/// A lane's next request, whether or not its time has come.
#[derive(Debug, sqlx::FromRow)]
pub struct Next {
    pub id: i64,
    pub attempts: u32,
    pub not_before: i64,
    received_at: i64,
    folder: String,
    recipient: String,
    setbacks: u32,
    notices_today: u32,
}

pub async fn lanes_with_work(store: &Store, channel: Channel) -> sqlx::Result<Vec<WorkLane>> {
    let lanes =
        "SELECT sender, is_heavy FROM requests WHERE state = 'waiting' AND channel = ? GROUP BY 1, 2 ORDER BY min(id)";
    sqlx::query_as(lanes).bind(channel).fetch_all(&store.database).await
}

/// The oldest that is due, or else the one that is due soonest.
pub async fn next_in(store: &Store, channel: Channel, lane: &WorkLane) -> sqlx::Result<Option<Next>> {
    sqlx::query_as(
        "SELECT id, attempts, not_before, received_at, folder, recipient, setbacks, (
             SELECT count(*) FROM requests AS other
             WHERE other.recipient = requests.recipient AND other.reply IN ('question', 'notice') AND other.answered_at > ?5
         ) AS notices_today
         FROM requests WHERE id = coalesce(
             (SELECT id FROM requests INDEXED BY requests_waiting
              WHERE state = 'waiting' AND channel = ?1 AND sender = ?2 AND is_heavy = ?3 AND not_before <= ?4 ORDER BY id LIMIT 1),
             (SELECT id FROM requests INDEXED BY requests_waiting
              WHERE state = 'waiting' AND channel = ?1 AND sender = ?2 AND is_heavy = ?3 ORDER BY not_before LIMIT 1)
         )",
    )
    .bind(channel)
    .bind(&lane.sender)
    .bind(lane.is_heavy)
    .bind(now())
    .bind(now() - DAY)
    .fetch_optional(&store.database)
    .await
}

impl Next {
    pub async fn job(&self, queue: &Queue) -> sqlx::Result<Job> {
        let (store, history) = (Arc::clone(&queue.store), queue.history.clone());
        let payload = store.payload(&mut *store.connection().await?, self.folder.clone()).await?;
        let Self { id, setbacks, notices_today, received_at, .. } = *self;
        let (recipient, public_url) = (self.recipient.clone(), queue.public_url.clone());
        Ok(Job { id, payload, recipient, setbacks, notices_today, received_at, history, store, public_url })
    }
}

/// Counts the attempt before the work, so that an input that kills the process runs out of tries.
/// False if the request was replaced meanwhile.
pub async fn claim(store: &Store, id: i64) -> sqlx::Result<bool> {
    let claim = sqlx::query(
        "UPDATE requests SET state = 'working', attempts = attempts + 1 WHERE id = ? AND state = 'waiting'",
    );
    Ok(claim.bind(id).execute(&store.database).await?.rows_affected() == 1)
}

/// What a failed attempt is put down to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    Request,
    Download,
    Machine,
}

/// Makes a request wait again. An attempt that failed through no fault of the request is given back.
pub async fn put_back(store: &Store, id: i64, blame: Blame, delay: Duration, error: &str) -> sqlx::Result<()> {
    sqlx::query(
        "UPDATE requests SET attempts = attempts - (? AND state = 'working'), setbacks = setbacks + ?,
             state = 'waiting', not_before = ?, last_error = ?
         WHERE id = ? AND state IN ('waiting', 'working')",
    )
    .bind(blame != Blame::Request)
    .bind(blame == Blame::Download)
    .bind(now() + millis(delay))
    .bind(error)
    .bind(id)
    .execute(&store.database)
    .await
    .map(drop)
}

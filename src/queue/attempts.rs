//! The stored side of working on a request: whose turn it is, and how often it was tried.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Channel;
use super::adapter::{Job, JobContext};
use super::context::WorkLane;
use crate::store::{DAY, Payload, Store, millis, now};

/// A request that waits in its lane, whether or not it is due.
#[derive(Debug, Clone, sqlx::FromRow, Serialize, Deserialize)]
pub struct WaitingRequest {
    pub id: i64,
    pub attempts: u32,
    pub not_before: i64,
    /// The sender has cancelled the request, or has had its site forgotten.
    pub is_forgotten: bool,
    pub last_error: Option<String>,
    pub received_at: i64,
    is_heavy: bool,
    folder: String,
    recipient: String,
    setbacks: u32,
    notices_today: u32,
    small_talk_today: u32,
}

pub async fn lanes_with_work(store: &Store, channel: Channel) -> sqlx::Result<Vec<WorkLane>> {
    let lanes =
        "SELECT sender, is_heavy FROM requests WHERE state = 'waiting' AND channel = ? GROUP BY 1, 2 ORDER BY min(id)";
    sqlx::query_as(lanes).bind(channel).fetch_all(&store.database).await
}

/// Returns the oldest requests that are due, or else the one that is due soonest. A request that was tried before comes
/// alone.
pub async fn next_group(
    store: &Store,
    channel: Channel,
    lane: &WorkLane,
    most: u32,
) -> sqlx::Result<Vec<WaitingRequest>> {
    let mut group: Vec<WaitingRequest> = sqlx::query_as(
        "WITH due AS (
             SELECT id FROM requests INDEXED BY requests_waiting
             WHERE state = 'waiting' AND channel = ?1 AND sender = ?2 AND is_heavy = ?3 AND not_before <= ?4 ORDER BY id LIMIT ?6
         )
         SELECT id, attempts, not_before, is_forgotten, last_error, is_heavy, received_at, folder, recipient, setbacks, (
             SELECT count(*) FROM requests AS other
             WHERE other.recipient = requests.recipient AND other.reply IN ('question', 'notice') AND other.answered_at > ?5
                 AND NOT other.is_small_talk
         ) AS notices_today, (
             SELECT count(*) FROM requests AS other
             WHERE other.recipient = requests.recipient AND other.reply IN ('question', 'notice') AND other.answered_at > ?5
                 AND other.is_small_talk
         ) AS small_talk_today
         FROM requests WHERE id IN (SELECT id FROM due UNION ALL SELECT iif(EXISTS (SELECT 1 FROM due), NULL, (
             SELECT id FROM requests INDEXED BY requests_waiting
             WHERE state = 'waiting' AND channel = ?1 AND sender = ?2 AND is_heavy = ?3 ORDER BY not_before LIMIT 1
         ))) ORDER BY id",
    )
    .bind(channel)
    .bind(&lane.sender)
    .bind(lane.is_heavy)
    .bind(now())
    .bind(now() - DAY)
    .bind(most)
    .fetch_all(&store.database)
    .await?;
    let untried = group.iter().take_while(|next| next.attempts == 0).count();
    group.truncate(untried.max(1));
    Ok(group)
}

pub async fn jobs(context: &JobContext, group: &[WaitingRequest]) -> sqlx::Result<Vec<Job>> {
    let names: Vec<&str> = group.iter().map(|next| next.folder.as_str()).collect();
    let payloads = context.store.payloads_named(&mut *context.store.connection().await?, &names).await?;
    Ok(group.iter().zip(payloads).map(|(next, payload)| job(context, next, payload)).collect())
}

fn job(context: &JobContext, next: &WaitingRequest, payload: Payload) -> Job {
    Job {
        id: next.id,
        payload,
        is_heavy: next.is_heavy,
        recipient: next.recipient.clone(),
        setbacks: next.setbacks,
        notices_today: next.notices_today,
        small_talk_today: next.small_talk_today,
        received_at: next.received_at,
        context: context.clone(),
    }
}

/// Counts the attempts before the work, so that an input that kills the process runs out of tries.
/// Returns the ids of the requests, without any that was replaced meanwhile.
pub async fn claim(store: &Store, jobs: &[Job]) -> sqlx::Result<Vec<i64>> {
    let claim = sqlx::query_scalar(
        "UPDATE requests SET state = 'working', attempts = attempts + 1
         WHERE id IN (SELECT value FROM json_each(?)) AND +state = 'waiting' RETURNING id",
    );
    let ids = Value::from_iter(jobs.iter().map(|job| job.id));
    claim.bind(ids.to_string()).fetch_all(&store.database).await
}

/// A failed attempt is blamed on one of these causes, which decides whether it uses up a try.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    Request,
    Download,
    Machine,
    /// Another request of the same group failed.
    Neighbour,
}

/// Makes a request wait again. Only a failure that is blamed on the request uses up an attempt.
pub async fn put_back(store: &Store, id: i64, blame: Blame, delay: Duration, error: &str) -> sqlx::Result<()> {
    sqlx::query(
        "UPDATE requests SET attempts = attempts - (state = 'working') + ?, setbacks = setbacks + ?,
             state = 'waiting', not_before = ?, last_error = ?
         WHERE id = ? AND state IN ('waiting', 'working')",
    )
    .bind(blame == Blame::Request)
    .bind(blame == Blame::Download)
    .bind(now() + millis(delay))
    .bind((blame != Blame::Neighbour).then_some(error))
    .bind(id)
    .execute(&store.database)
    .await
    .map(drop)
}

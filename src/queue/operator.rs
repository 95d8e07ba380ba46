//! What `linktally queue` and `/metrics` see and do.

use super::terms::{Channel, State};
use crate::store::{Store, now};

/// A request that is not done.
#[derive(Debug, sqlx::FromRow)]
pub struct Unfinished {
    pub id: i64,
    pub channel: Channel,
    pub recipient: String,
    pub state: State,
    pub attempts: u32,
    pub received_at: i64,
    pub last_error: Option<String>,
}

pub async fn unfinished(store: &Store) -> sqlx::Result<Vec<Unfinished>> {
    sqlx::query_as("SELECT * FROM requests WHERE state != 'done' AND folder IS NOT NULL ORDER BY id")
        .fetch_all(&store.database)
        .await
}

/// Tries a failed or delayed request again now, and says whether there was one.
pub async fn retry(store: &Store, id: i64) -> sqlx::Result<bool> {
    let mut transaction = store.begin().await?;
    let state: Option<State> = sqlx::query_scalar(
        "UPDATE requests SET state = iif(state = 'waiting' OR reply IS NULL OR reply = 'apology', 'waiting', 'sending'),
             attempts = 0, setbacks = 0, not_before = ?1, answered_at = iif(reply IS NULL, NULL, ?1), finished_at = NULL
         WHERE id = ?2 AND state IN ('waiting', 'failed') AND folder IS NOT NULL RETURNING state",
    )
    .bind(now())
    .bind(id)
    .fetch_optional(&mut *transaction)
    .await?;
    let parts = match state {
        None => return Ok(false),
        Some(State::Waiting) => sqlx::query("DELETE FROM parts WHERE request = ?"),
        Some(_) => sqlx::query("UPDATE parts SET state = 'unsent' WHERE request = ? AND state = 'refused'"),
    };
    parts.bind(id).execute(&mut *transaction).await?;
    transaction.commit().await.map(|()| true)
}

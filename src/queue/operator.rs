//! What the operator sees and does: unfinished requests, counters, and whether each connection is alive.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;

use super::{Channel, State};
use crate::store::{Store, now};
use crate::sync::lock;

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

/// A connection is down after this many failures in a row. Fewer are usual on any network.
const FAILURES_UNTIL_DOWN: u32 = 3;

pub type Labels = [(&'static str, &'static str); 2];

#[derive(Default)]
pub struct Metrics {
    pub events: Family<Labels, Counter>,
    connections: Mutex<Vec<Arc<Liveness>>>,
}

impl Metrics {
    pub fn count(&self, channel: &'static str, event: &'static str) {
        self.events.get_or_create(&[("channel", channel), ("event", event)]).inc();
    }

    /// `longest_silence` is how long the connection may go without progress.
    pub fn watch(&self, name: &'static str, longest_silence: Duration) -> Arc<Liveness> {
        let liveness = Arc::new(Liveness { name, longest_silence, state: Mutex::new(LivenessState::fresh()) });
        lock(&self.connections).push(Arc::clone(&liveness));
        liveness
    }

    pub fn connections(&self) -> Vec<(&'static str, bool)> {
        lock(&self.connections).iter().map(|connection| (connection.name, connection.is_alive())).collect()
    }
}

pub struct Liveness {
    name: &'static str,
    longest_silence: Duration,
    state: Mutex<LivenessState>,
}

struct LivenessState {
    last_progress: Instant,
    failures: u32,
}

impl LivenessState {
    fn fresh() -> Self {
        Self { last_progress: Instant::now(), failures: 0 }
    }
}

impl Liveness {
    pub fn record_progress(&self) {
        *lock(&self.state) = LivenessState::fresh();
    }

    /// Returns the number of failures in a row.
    pub fn record_failure(&self) -> u32 {
        let mut state = lock(&self.state);
        state.failures = state.failures.saturating_add(1);
        state.failures
    }

    /// Marks the connection as down at once, after a failure that is known to last.
    pub fn record_outage(&self) {
        let mut state = lock(&self.state);
        state.failures = state.failures.max(FAILURES_UNTIL_DOWN);
    }

    fn is_alive(&self) -> bool {
        let state = lock(&self.state);
        state.last_progress.elapsed() < self.longest_silence && state.failures < FAILURES_UNTIL_DOWN
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn silence_or_repeated_failure_is_down() {
        let metrics = Metrics::default();
        metrics.watch("silent", Duration::ZERO);
        let failing = metrics.watch("failing", Duration::MAX);
        failing.record_failure();
        assert_eq!(metrics.connections(), [("silent", false), ("failing", true)]);
        assert_eq!([failing.record_failure(), failing.record_failure()], [2, 3]);
        assert_eq!(metrics.connections()[1], ("failing", false));
        failing.record_progress();
        assert_eq!(metrics.connections()[1], ("failing", true));
    }
}

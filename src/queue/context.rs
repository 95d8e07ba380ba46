//! What the front ends, the worker and the courier share.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::broadcast;
use tokio_util::sync::CancellationToken;

use super::pool::Pool;
use super::terms::Channel;
use crate::history::{self, History};
use crate::limits::Limits;
use crate::store::Store;
use crate::vitals::Vitals;

/// `linktally queue retry` changes the database from another process, which wakes nobody.
pub const LOOK_AGAIN: Duration = Duration::from_secs(1);
/// Whoever falls further behind than this finds the rest when they look again.
const EVENTS_KEPT: usize = 1024;

#[derive(Debug, Clone, Copy)]
pub struct Rules {
    pub limits: Limits,
    pub keep_answered: Duration,
    pub keep_failed: Duration,
    pub requests_per_minute: u32,
    pub history: history::Settings,
}

/// Requests of one lane are worked on in order.
#[derive(Debug, Clone, PartialEq, Eq, Hash, sqlx::FromRow)]
pub struct WorkLane {
    pub sender: String,
    pub is_heavy: bool,
}

#[derive(Debug, Clone)]
pub enum Event {
    Arrived(Channel, WorkLane),
    /// With the recipient.
    Answered(Channel, String),
}

#[derive(Clone)]
pub struct Queue {
    pub store: Arc<Store>,
    pub vitals: Arc<Vitals>,
    pub rules: Rules,
    pub history: History,
    pub shutdown: CancellationToken,
    pub(super) pool: Arc<Pool>,
    pub(super) events: broadcast::Sender<Event>,
}

impl Queue {
    pub fn new(store: Store, vitals: Arc<Vitals>, rules: Rules) -> Self {
        let events = broadcast::Sender::new(EVENTS_KEPT);
        let store = Arc::new(store);
        let history = History::new(Arc::clone(&store), rules.history);
        Self { store, vitals, rules, history, shutdown: CancellationToken::new(), pool: Arc::default(), events }
    }

    pub(super) fn announce(&self, event: Event) {
        self.events.send(event).ok();
    }

    /// Repeats a change to a request until the database takes it, or until shutdown.
    pub(super) async fn insist<F: Future<Output = sqlx::Result<()>>>(&self, id: i64, change: impl Fn() -> F) {
        while let Err(error) = change().await {
            tracing::error!(id, "cannot update the queue: {error}");
            if !self.pause(LOOK_AGAIN).await {
                return;
            }
        }
    }

    /// Sleeps, and says whether the service is still running.
    pub async fn pause(&self, delay: Duration) -> bool {
        self.shutdown.run_until_cancelled(tokio::time::sleep(delay)).await.is_some()
    }
}

//! What the front ends, the worker and delivery share.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use linktally_engine::budget::{Budget, Limits};
use linktally_engine::report::Brand;
use tokio::sync::broadcast;
use tokio_util::sync::CancellationToken;

use super::adapter::JobContext;
use super::admission::AdmissionLine;
use super::child::Children;
use super::operator::Metrics;
use super::pool::{Pool, Underway};
use super::setback::ErrorCause;
use super::{Channel, State};
use crate::history::{self, History, Teams};
use crate::store::{Store, cores, memory_bytes, this_machine};
use crate::sync::ByName;

/// The lanes look for work this often, because `linktally queue retry` changes the database from another process and
/// wakes nobody.
pub const LOOK_AGAIN: Duration = Duration::from_secs(1);
/// A listener that falls further behind than this finds the rest of its work in the database.
const EVENTS_KEPT: usize = 1024;

#[derive(Debug, Clone, Copy)]
pub struct QueueSettings {
    pub limits: Limits,
    pub keep_answered: Duration,
    pub keep_failed: Duration,
    /// The web keeps a task's result for this long.
    pub keep_results: Duration,
    pub requests_per_minute: u32,
    pub history: history::Settings,
}

impl QueueSettings {
    /// Returns how long a channel's payloads are kept, once they are done and once they have failed.
    pub(super) fn keep(&self, channel: Channel) -> [(State, Duration); 2] {
        let (done, failed) = match channel {
            Channel::Telegram | Channel::Mail => (self.keep_answered, self.keep_failed),
            Channel::Web => (self.keep_results, self.keep_results.max(self.keep_failed)),
        };
        [(State::Done, done), (State::Failed, failed)]
    }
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
    /// A reply to this recipient is ready to be sent.
    Answered(Channel, String),
}

#[derive(Clone)]
pub struct Queue {
    pub store: Arc<Store>,
    pub metrics: Arc<Metrics>,
    pub settings: QueueSettings,
    pub history: History,
    pub shutdown: CancellationToken,
    /// Users reach the web front end at this URL. It has no closing slash.
    pub public_url: Option<Arc<str>>,
    pub brand: Brand,
    /// This holds the requests that are being worked on, by the name of their payload.
    pub(super) underway: Arc<ByName<Underway>>,
    pub(super) children: Arc<Children>,
    pub(super) pool: Arc<Pool>,
    pub(super) line: Arc<AdmissionLine>,
    pub(super) events: broadcast::Sender<Event>,
}

impl Queue {
    pub fn new(
        store: Store,
        metrics: Arc<Metrics>,
        settings: QueueSettings,
        teams: Teams,
        public_url: Option<String>,
        brand: Brand,
        children: Children,
    ) -> Self {
        let events = broadcast::Sender::new(EVENTS_KEPT);
        let store = Arc::new(store);
        let history = History::new(Arc::clone(&store), settings.history, teams);
        Self {
            store,
            metrics,
            settings,
            history,
            shutdown: CancellationToken::new(),
            public_url: public_url.map(Arc::from),
            brand,
            underway: Arc::default(),
            children: Arc::new(children),
            line: Arc::default(),
            pool: Arc::new(Pool::new(cores().get(), memory_bytes(), settings.limits.memory_bytes)),
            events,
        }
    }

    pub(super) fn job_context(&self) -> JobContext {
        JobContext {
            store: Arc::clone(&self.store),
            history: self.history.clone(),
            public_url: self.public_url.clone(),
            brand: self.brand.clone(),
            keep_results: self.settings.keep_results,
        }
    }

    pub fn budget(&self) -> Budget {
        Budget::new(self.settings.limits, this_machine(&self.store.scratch()))
    }

    /// Runs work that only streams a large input, in its turn among the heavy requests.
    pub async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Budget) -> T + Send + 'static,
    ) -> anyhow::Result<T> {
        let _turn = self.pool.turn(true, false).await?;
        let budget = self.budget();
        self.run_blocking(move || work(&budget)).await
    }

    pub(super) async fn run_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> anyhow::Result<T> {
        let done = self.shutdown.run_until_cancelled(tokio::task::spawn_blocking(work)).await;
        // A panic's own message may quote the input, so it is left out.
        done.context("the service was stopped")?.ok().context("the worker panicked")
    }

    pub(super) fn announce(&self, event: Event) {
        self.events.send(event).ok();
    }

    /// Repeats a change to a request until the database takes it, or until shutdown.
    pub(super) async fn retry_until_stored<F: Future<Output = sqlx::Result<()>>>(
        &self,
        id: i64,
        change: impl Fn() -> F,
    ) {
        while let Err(error) = change().await {
            tracing::error!(id, "cannot update the queue: {error}");
            if ErrorCause::from_error(&error) == ErrorCause::NoRoom {
                self.store.use_reserve().await;
            }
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

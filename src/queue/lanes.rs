//! Runs at most one task for each key, so that order holds within a lane and no lane delays another.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::task::{Id, JoinSet};

use super::context::{Event, LOOK_AGAIN, Queue};

/// The work of one kind of lane.
pub trait Lanes: Send + Sync + 'static {
    type Key: Clone + Eq + Hash + Send + Sync;

    /// Returns the lane that an event concerns, if that lane is of this kind.
    fn lane_of(event: Event) -> Option<Self::Key>;

    /// Returns every lane that has something to do.
    fn with_work(&self) -> impl Future<Output = sqlx::Result<Vec<Self::Key>>> + Send;

    /// Returns once the lane is empty, or at shutdown. `arrived` tells of more work.
    fn drain(&self, key: &Self::Key, arrived: &Notify) -> impl Future<Output = sqlx::Result<()>> + Send;
}

struct Running<L: Lanes> {
    queue: Queue,
    work: Arc<L>,
    tasks: JoinSet<()>,
    keys: HashMap<Id, L::Key>,
    lanes: HashMap<L::Key, Lane>,
}

struct Lane {
    arrived: Arc<Notify>,
    /// Work arrived while the lane's task ran, perhaps too late for the task to see it.
    needs_another_look: bool,
}

/// Runs the lanes until shutdown, and then waits for their tasks. An event costs the same however many lanes there are.
pub async fn run<L: Lanes>(queue: &Queue, work: L) {
    let mut running = Running {
        queue: queue.clone(),
        work: Arc::new(work),
        tasks: JoinSet::new(),
        keys: HashMap::new(),
        lanes: HashMap::new(),
    };
    let mut events = queue.events.subscribe();
    let mut next_look = std::pin::pin!(tokio::time::sleep(Duration::ZERO));
    loop {
        tokio::select! {
            () = queue.shutdown.cancelled() => break,
            Some(ended) = running.tasks.join_next_with_id() => {
                let task = ended.map_or_else(|panic| panic.id(), |(id, ())| id);
                running.end(task);
            }
            event = events.recv() => {
                if let Some(key) = event.ok().and_then(L::lane_of) {
                    running.wake(key);
                }
            }
            () = &mut next_look => {
                running.start_all().await;
                next_look.set(tokio::time::sleep(LOOK_AGAIN));
            }
        }
    }
    while running.tasks.join_next().await.is_some() {}
}

impl<L: Lanes> Running<L> {
    async fn start_all(&mut self) {
        match self.work.with_work().await {
            Ok(keys) => keys.into_iter().for_each(|key| self.start_if_idle(key)),
            Err(error) => tracing::error!("cannot read the queue: {error}"),
        }
    }

    fn wake(&mut self, key: L::Key) {
        let Some(lane) = self.lanes.get_mut(&key) else { return self.start_if_idle(key) };
        lane.needs_another_look = true;
        lane.arrived.notify_one();
    }

    fn start_if_idle(&mut self, key: L::Key) {
        if self.lanes.contains_key(&key) {
            return;
        }
        let arrived = Arc::new(Notify::new());
        self.lanes.insert(key.clone(), Lane { arrived: Arc::clone(&arrived), needs_another_look: false });
        let (queue, work, own_key) = (self.queue.clone(), Arc::clone(&self.work), key.clone());
        let task = self.tasks.spawn(async move {
            if let Err(error) = work.drain(&own_key, &arrived).await {
                tracing::error!("cannot read the queue: {error}");
                queue.pause(LOOK_AGAIN).await;
            }
        });
        self.keys.insert(task.id(), key);
    }

    fn end(&mut self, task: Id) {
        let Some(key) = self.keys.remove(&task) else { return };
        if self.lanes.remove(&key).is_some_and(|lane| lane.needs_another_look) {
            self.start_if_idle(key);
        }
    }
}

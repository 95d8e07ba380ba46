//! One front end's whole life.

use std::sync::Arc;

use super::adapter::{Compose, Deliver};
use super::context::Queue;
use super::delivery::Delivery;
use super::lanes;
use super::worker::Worker;

/// Receives its requests, works on them and sends their replies, until shutdown.
pub async fn run<A: Compose + Deliver>(queue: &Queue, adapter: &Arc<A>, receive: impl Future<Output = ()>) {
    tokio::join!(
        queue.shutdown.run_until_cancelled(receive),
        lanes::run(queue, Worker { queue: queue.clone(), adapter: Arc::clone(adapter) }),
        lanes::run(queue, Delivery { queue: queue.clone(), adapter: Arc::clone(adapter) }),
    );
}

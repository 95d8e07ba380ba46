//! Shares the machine among requests: each waits for a turn, and its child process gets the limits of that turn.

use std::time::Duration;

use anyhow::Context;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use tokio::sync::{AcquireError, RwLock, RwLockReadGuard, RwLockWriteGuard, Semaphore, SemaphorePermit};
use tokio_util::sync::CancellationToken;

use super::Channel;
use super::adapter::{Composed, Job, JobContext};
use super::attempts::{self, WaitingRequest};
use super::child::{ChildLimits, Finished, Overrun, Progress, WorkKind};
use super::context::Queue;
use crate::store::Payload;

const LIGHT_FOR_EACH_CORE: usize = 2;
/// Even on one core, one long request must not hold up every other.
const FEWEST_CORES: usize = 2;
/// A child may allocate this much during a light turn.
pub const LIGHT_BYTES: u64 = 32 << 20;
/// Beyond its limit, a child needs this much for its code, stacks and database.
const BYTES_OF_A_PROCESS: u64 = 20 << 20;
/// The allocator wastes up to one part in this many of what a child allocates.
const WASTED_SHARE: u64 = 8;
/// The service itself needs this for short requests, connections and replies on their way.
const BYTES_OF_THE_SERVICE: u64 = 200 << 20;
const DOWNLOADS_AT_ONCE: usize = 32;

/// The turns to download and to compute. The permits are fair, and each sender waits for one at a time, so senders take
/// turns.
pub struct Pool {
    pub downloads: Semaphore,
    light: Semaphore,
    heavy: Semaphore,
    /// A request that was being worked on in a crash runs alone, so that bystanders keep their attempts.
    running_alone: RwLock<()>,
}

pub struct Turn<'a> {
    pool: &'a Pool,
    is_heavy: bool,
    runs_alone: bool,
    held: Option<Permits<'a>>,
}

struct Permits<'a> {
    _permit: SemaphorePermit<'a>,
    _alone: Option<RwLockWriteGuard<'a, ()>>,
    _with_others: Option<RwLockReadGuard<'a, ()>>,
}

fn bytes_of_a_child(limit: u64) -> u64 {
    limit.saturating_add(limit / WASTED_SHARE + BYTES_OF_A_PROCESS)
}

impl Pool {
    /// `memory_bytes` is what the machine allows the service, and `heavy_bytes` what one request may allocate.
    pub fn new(cores: usize, memory_bytes: Option<u64>, heavy_bytes: u64) -> Self {
        let cores = cores.max(FEWEST_CORES);
        let light = LIGHT_FOR_EACH_CORE * cores;
        let reserved = BYTES_OF_THE_SERVICE + light as u64 * bytes_of_a_child(LIGHT_BYTES);
        let fitting = |bytes: u64| (bytes.saturating_sub(reserved) / bytes_of_a_child(heavy_bytes)) as usize;
        Self {
            downloads: Semaphore::new(DOWNLOADS_AT_ONCE),
            light: Semaphore::new(light),
            heavy: Semaphore::new(memory_bytes.map_or(FEWEST_CORES, fitting).clamp(1, cores)),
            running_alone: RwLock::new(()),
        }
    }

    pub async fn turn(&self, is_heavy: bool, runs_alone: bool) -> Result<Turn<'_>, AcquireError> {
        let permit = if is_heavy { &self.heavy } else { &self.light }.acquire().await?;
        let held = if runs_alone {
            Permits { _permit: permit, _alone: Some(self.running_alone.write().await), _with_others: None }
        } else {
            Permits { _permit: permit, _alone: None, _with_others: Some(self.running_alone.read().await) }
        };
        Ok(Turn { pool: self, is_heavy, runs_alone, held: Some(held) })
    }
}

impl Turn<'_> {
    pub fn is_heavy(&self) -> bool {
        self.is_heavy
    }

    /// Gives up the light turn first, so that no light request waits behind the heavy ones.
    pub async fn become_heavy(&mut self) -> Result<(), AcquireError> {
        self.held = None;
        *self = self.pool.turn(true, self.runs_alone).await?;
        Ok(())
    }
}

/// Light work that takes longer starts again as heavy work, so that it holds up no short request.
const LIGHT_TIME: Duration = Duration::from_secs(5);

/// A request that is about to be worked on, or is being worked on.
#[derive(Default)]
pub struct Underway {
    pub cancelled: CancellationToken,
    progress: Progress,
}

/// A stored request, as a child gets it.
#[derive(Serialize, Deserialize)]
pub struct HandedRequest {
    row: WaitingRequest,
    /// The payload carries the downloaded files that the database does not have yet.
    payload: Payload,
}

/// A reply, as a child returns it.
#[derive(Serialize, Deserialize)]
pub struct HandedReply {
    composed: Composed,
    payload: Payload,
}

impl Queue {
    /// Runs work that is no stored request, in its turn among those that are. Dropping the future ends the work.
    pub async fn in_child<T: DeserializeOwned + Send + 'static>(
        &self,
        work: (WorkKind, &impl Serialize),
        is_heavy: bool,
    ) -> anyhow::Result<Result<Finished<T>, Overrun>> {
        let mut turn = self.pool.turn(is_heavy, false).await?;
        self.in_child_during(&mut turn, work, &Progress::default()).await
    }

    /// Only the work shows how much a small file unpacks to. So light work that passes its limits becomes heavy.
    async fn in_child_during<T: DeserializeOwned + Send + 'static>(
        &self,
        turn: &mut Turn<'_>,
        work: (WorkKind, &impl Serialize),
        progress: &Progress,
    ) -> anyhow::Result<Result<Finished<T>, Overrun>> {
        let limits = self.settings.limits;
        let heavy = ChildLimits { memory_bytes: limits.memory_bytes, time: Duration::from_secs(limits.seconds) };
        let light = ChildLimits { memory_bytes: heavy.memory_bytes.min(LIGHT_BYTES), time: heavy.time.min(LIGHT_TIME) };
        let scratch = self.store.scratch();
        let run = async {
            if !turn.is_heavy() {
                if let Ok(finished) = self.children.run(work, light, &scratch, progress).await? {
                    return Ok(Ok(finished));
                }
                turn.become_heavy().await?;
            }
            self.children.run(work, heavy, &scratch, progress).await
        };
        self.shutdown.run_until_cancelled(run).await.context("the service was stopped")?
    }

    /// Returns the share of its current file that a request has read, or `None` unless a child is working on it.
    pub fn progress_of(&self, payload: &str) -> Option<f64> {
        self.underway.get(payload)?.progress.share()
    }

    /// Ends the work on a request that is not answered yet. Nothing of it is remembered, and its files are deleted.
    pub async fn cancel(&self, payload: &str) -> sqlx::Result<()> {
        let mark = "UPDATE requests SET is_forgotten = TRUE WHERE folder = ? AND state IN ('waiting', 'working')";
        sqlx::query(mark).bind(payload).execute(&self.store.database).await?;
        self.underway.get(payload).inspect(|underway| underway.cancelled.cancel());
        Ok(())
    }
}

pub(super) async fn compose_in_child(
    queue: &Queue,
    channel: Channel,
    (job, row): (&Job, &WaitingRequest),
    underway: &Underway,
    turn: &mut Turn<'_>,
) -> anyhow::Result<Result<Composed, Overrun>> {
    let request = HandedRequest { row: row.clone(), payload: job.payload.clone() };
    let finished = queue.in_child_during(turn, (WorkKind::Reply(channel), &request), &underway.progress).await?;
    Ok(finished.map(|Finished { result: HandedReply { composed, payload }, scratch }| {
        job.payload.take_unsaved_files_of(&payload);
        Composed { _scratch: Some(scratch), ..composed }
    }))
}

impl HandedRequest {
    /// Composes the reply inside the child that [`compose_in_child`] has started. It blocks.
    pub fn compose(
        self,
        context: &JobContext,
        compose: impl FnOnce(&Job) -> anyhow::Result<Composed>,
    ) -> anyhow::Result<HandedReply> {
        let _span = tracing::error_span!("request", id = self.row.id).entered();
        let job = Handle::current().block_on(attempts::jobs(context, &[self.row]))?.remove(0);
        job.payload.take_unsaved_files_of(&self.payload);
        Ok(HandedReply { composed: compose(&job)?, payload: job.payload })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn as_many_heavy_requests_run_as_the_cores_and_the_memory_take() {
        let cases = [(1, 8, 600, 2), (2, 2, 600, 2), (2, 2, 1200, 1), (4, 2, 200, 4), (16, 1, 600, 1), (8, 32, 600, 8)];
        for (cores, gigabytes, limit_megabytes, heavy) in cases {
            assert_eq!(Pool::new(cores, Some(gigabytes << 30), limit_megabytes << 20).heavy.available_permits(), heavy);
        }
    }
}

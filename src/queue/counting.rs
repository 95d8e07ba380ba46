//! Gives work to a child process, with the limits of memory and time that its turn in the pool allows.

use std::time::Duration;

use anyhow::Context;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::adapter::{Composed, Job, JobContext};
use super::attempts::{self, Next};
use super::child::{Allowance, Finished, Kind, Overrun, Progress};
use super::context::Queue;
use super::pool::{LIGHT_BYTES, Turn};
use super::terms::Channel;
use crate::store::Payload;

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
    row: Next,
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
        work: (Kind, &impl Serialize),
        is_heavy: bool,
    ) -> anyhow::Result<Result<Finished<T>, Overrun>> {
        let mut turn = self.pool.turn(is_heavy, false).await?;
        self.in_child_during(&mut turn, work, &Progress::default()).await
    }

    /// Only the work shows how much a small file unpacks to. So light work that passes its limits becomes heavy.
    async fn in_child_during<T: DeserializeOwned + Send + 'static>(
        &self,
        turn: &mut Turn<'_>,
        work: (Kind, &impl Serialize),
        progress: &Progress,
    ) -> anyhow::Result<Result<Finished<T>, Overrun>> {
        let limits = self.rules.limits;
        let heavy = Allowance { memory_bytes: limits.memory_bytes, time: Duration::from_secs(limits.seconds) };
        let light = Allowance { memory_bytes: heavy.memory_bytes.min(LIGHT_BYTES), time: heavy.time.min(LIGHT_TIME) };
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

    /// The share of its current file that a request has read. `None` unless a child is working on it.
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
    (job, row): (&Job, &Next),
    underway: &Underway,
    turn: &mut Turn<'_>,
) -> anyhow::Result<Result<Composed, Overrun>> {
    let request = HandedRequest { row: row.clone(), payload: job.payload.clone() };
    let finished = queue.in_child_during(turn, (Kind::Reply(channel), &request), &underway.progress).await?;
    Ok(finished.map(|Finished { result: HandedReply { composed, payload }, scratch }| {
        job.payload.take_unsaved_files_of(&payload);
        Composed { _scratch: Some(scratch), ..composed }
    }))
}

impl HandedRequest {
    /// This is the child's half of [`compose_in_child`]. It blocks.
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

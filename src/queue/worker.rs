//! Turns stored requests into stored replies, on a bounded pool.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use linktally_engine::say;
use linktally_engine::words::Problem;
use tokio::sync::Notify;
use tracing::Instrument;

use super::adapter::{Compose, Composed, Deliver, Job};
use super::attempts::{self, Blame, WaitingRequest};
use super::context::{Event, LOOK_AGAIN, Queue, WorkLane};
use super::history_edits::Outdated;
use super::lanes::Lanes;
use super::pool::{self, Turn, Underway};
use super::setback::{ErrorCause, NO_ROOM, Setback};
use super::{ReplyKind, outbox};
use crate::history::Changes;
use crate::reply::Reply;
use crate::store::{MINUTE, Payload, now};

const ATTEMPTS: u32 = 3;
const ACTIVITY_AFTER: Duration = Duration::from_millis(700);
const ACTIVITY_EVERY: Duration = Duration::from_secs(4);
/// A request waits this long after a failure of the machine. A lane never sleeps longer either, since the operator or
/// the clock may make its request due sooner.
const AFTER_MACHINE_TROUBLE: Duration = Duration::from_secs(5);
/// While the disk takes nothing at all, a request waits this long for room before its attempts begin to count.
const WAIT_FOR_ROOM: i64 = 15 * MINUTE;

pub struct Worker<A> {
    pub queue: Queue,
    pub adapter: Arc<A>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot fetch its files: {setback}")]
struct Postponed {
    setback: Setback,
    delay: Duration,
}

impl<A: Compose + Deliver> Lanes for Worker<A> {
    type Key = WorkLane;

    fn lane_of(event: Event) -> Option<WorkLane> {
        match event {
            Event::Arrived(channel, lane) if channel == A::CHANNEL => Some(lane),
            _ => None,
        }
    }

    async fn with_work(&self) -> sqlx::Result<Vec<WorkLane>> {
        attempts::lanes_with_work(&self.queue.store, A::CHANNEL).await
    }

    async fn drain(&self, lane: &WorkLane, arrived: &Notify) -> sqlx::Result<()> {
        let most = if lane.is_heavy { 1 } else { A::IN_A_GROUP };
        while !self.queue.shutdown.is_cancelled() {
            let group = attempts::next_group(&self.queue.store, A::CHANNEL, lane, most).await?;
            let Some(first) = group.first() else { break };
            match u64::try_from(first.not_before - now()) {
                Ok(early @ 1..) => tokio::select! {
                    _ = self.queue.pause(Duration::from_millis(early).min(AFTER_MACHINE_TROUBLE)) => {}
                    () = arrived.notified() => {}
                },
                _ => self.handle(&group, Round::new(first, lane)).await,
            }
        }
        Ok(())
    }
}

/// One attempt at a group of requests.
struct Round {
    /// A failure is blamed on the request with this id.
    current: i64,
    /// The first request of the group was tried this often before.
    attempts: u32,
    is_heavy: bool,
    received_at: i64,
    /// If a request is worked on alone, this is its payload with the large files that it had before the attempt.
    files_before: Option<(Payload, Vec<PathBuf>)>,
}

impl Round {
    fn new(first: &WaitingRequest, lane: &WorkLane) -> Self {
        let WaitingRequest { id, attempts, received_at, .. } = *first;
        Self { current: id, attempts, is_heavy: lane.is_heavy, received_at, files_before: None }
    }
}

fn span_of(id: i64) -> tracing::Span {
    tracing::error_span!("request", id)
}

impl<A: Compose + Deliver> Worker<A> {
    async fn handle(&self, group: &[WaitingRequest], mut round: Round) {
        let Err(error) = self.attempt(group, &mut round).await else { return };
        let queue = &self.queue;
        let mut cause = format!("{error:#}");
        let (mut blame, mut delay) = blame_for(&error, round.attempts);
        if ErrorCause::from_chain(&error) == ErrorCause::NoRoom {
            cause = format!("{NO_ROOM}: {cause}");
            blame = self.blame_for_no_room(&round).await;
        }
        if queue.shutdown.is_cancelled() || error.is::<Outdated>() {
            (blame, delay) = (Blame::Machine, Duration::ZERO);
        } else {
            tracing::warn!(parent: &span_of(round.current), retry_in = ?delay, "the work failed: {error:#}");
            queue.metrics.count(A::CHANNEL.as_str(), "work_failed");
        }
        for WaitingRequest { id, .. } in group {
            let blame = if *id == round.current { blame } else { Blame::Neighbour };
            queue.retry_until_stored(*id, || attempts::put_back(&queue.store, *id, blame, delay, &cause)).await;
        }
    }

    /// Frees what the attempt has written. If the disk then takes writes, it is this request's result that is too large.
    async fn blame_for_no_room(&self, round: &Round) -> Blame {
        let store = &self.queue.store;
        if let Some((payload, files)) = &round.files_before {
            payload.remove_large_files_except(files);
        }
        store.purge_deleted_rows().await.ok();
        if store.takes_writes().await {
            store.record_fit(false);
        } else {
            store.use_reserve().await;
            if now() - round.received_at < WAIT_FOR_ROOM {
                return Blame::Machine;
            }
        }
        if round.attempts < ATTEMPTS { Blame::Request } else { Blame::Machine }
    }

    async fn attempt(&self, group: &[WaitingRequest], round: &mut Round) -> anyhow::Result<()> {
        let (queue, started) = (&self.queue, Instant::now());
        let is_hopeless = round.attempts >= ATTEMPTS;
        let jobs = attempts::jobs(&queue.job_context(), group).await?;
        if let [job] = jobs.as_slice() {
            round.files_before = Some((job.payload.clone(), job.payload.large_files()));
        }
        let track = |job: &Job| queue.underway.get_or(&job.payload.name, Underway::default);
        let underway: Vec<Arc<Underway>> = jobs.iter().map(track).collect();
        let prepare = async {
            if let [job] = jobs.as_slice()
                && round.is_heavy
                && !is_hopeless
            {
                self.fetch(job).instrument(span_of(round.current)).await?;
            }
            anyhow::Ok(queue.pool.turn(round.is_heavy, round.attempts > 0).await?)
        };
        let Some(mut turn) = queue.shutdown.run_until_cancelled(prepare).await.transpose()? else { return Ok(()) };
        let mut answered: Vec<(Job, Composed)> = Vec::new();
        let claimed = attempts::claim(&queue.store, &jobs).await?;
        for ((job, next), underway) in jobs.into_iter().zip(group).zip(underway) {
            if !claimed.contains(&job.id) {
                continue;
            }
            // Each request must see what the one before has changed in history.
            if answered.last().is_some_and(|(_, composed)| composed.history.iter().any(Changes::are_visible)) {
                self.complete(std::mem::take(&mut answered), started).await?;
            }
            round.current = job.id;
            let work = self.answer(&job, next, &underway, &mut turn);
            let composed = self.showing_activity(&job, work).instrument(span_of(round.current)).await?;
            answered.push((job, composed));
        }
        drop(turn);
        self.complete(answered, started).await
    }

    async fn complete(&self, answered: Vec<(Job, Composed)>, started: Instant) -> anyhow::Result<()> {
        outbox::complete(&self.queue, A::CHANNEL, &answered).await?;
        let ms = started.elapsed().as_millis() as u64;
        for (job, composed) in answered {
            if job.is_heavy && composed.kind == ReplyKind::Counts {
                self.queue.store.record_fit(true);
            }
            self.adapter.completed(&job);
            tracing::info!(parent: &span_of(job.id), reply = ?composed.kind, parts = composed.parts.len(), ms, "answered");
        }
        Ok(())
    }

    async fn fetch(&self, job: &Job) -> anyhow::Result<()> {
        let _permit = self.queue.pool.downloads.acquire().await?;
        match self.showing_activity(job, self.adapter.fetch(job)).await {
            Ok(()) => Ok(()),
            Err(Setback::Outage(cause)) if cause == NO_ROOM => Err(io::Error::from(io::ErrorKind::StorageFull).into()),
            Err(setback) => Err(Postponed { delay: setback.delay(job.setbacks + 1), setback }.into()),
        }
    }

    async fn answer(
        &self,
        job: &Job,
        next: &WaitingRequest,
        underway: &Underway,
        turn: &mut Turn<'_>,
    ) -> anyhow::Result<Composed> {
        if next.attempts >= ATTEMPTS {
            let apology = apology(next);
            let composed = self.on_a_thread(job, move |adapter, job| adapter.write_parts(job, &apology)).await?;
            return Ok(Composed { kind: ReplyKind::Apology, ..composed });
        }
        if next.is_forgotten {
            underway.cancelled.cancel();
        }
        let composed = underway.cancelled.run_until_cancelled(self.compose(job, next, underway, turn)).await;
        match composed.unwrap_or_else(|| Ok(Err(Problem::invalid("This count was cancelled."))))? {
            Ok(composed) => Ok(composed),
            Err(problem) => self.on_a_thread(job, |adapter, job| adapter.refuse(job, problem)).await,
        }
    }

    /// Returns a problem if the work had to be ended at a limit.
    async fn compose(
        &self,
        job: &Job,
        next: &WaitingRequest,
        underway: &Underway,
        turn: &mut Turn<'_>,
    ) -> anyhow::Result<Result<Composed, Problem>> {
        if self.adapter.is_short(job) {
            let budget = self.queue.budget();
            let compose = move |adapter: &A, job: &Job| adapter.review(job, adapter.compose(job, &budget)?);
            return self.on_a_thread(job, compose).await.map(Ok);
        }
        match pool::compose_in_child(&self.queue, A::CHANNEL, (job, next), underway, turn).await? {
            Ok(composed) => self.on_a_thread(job, |adapter, job| adapter.review(job, composed)).await.map(Ok),
            Err(overrun) => {
                tracing::warn!(?overrun, "ended at `limits.memory_bytes` or `limits.seconds`");
                Ok(Err(overrun.into()))
            }
        }
    }

    async fn on_a_thread(
        &self,
        job: &Job,
        work: impl FnOnce(&A, &Job) -> anyhow::Result<Composed> + Send + 'static,
    ) -> anyhow::Result<Composed> {
        let (adapter, job) = (Arc::clone(&self.adapter), job.clone());
        self.queue.run_blocking(move || work(&adapter, &job)).await?
    }

    async fn showing_activity<T>(&self, job: &Job, work: impl Future<Output = T>) -> T {
        let show_activity = async {
            tokio::time::sleep(ACTIVITY_AFTER).await;
            loop {
                tokio::join!(self.adapter.show_activity(job), tokio::time::sleep(ACTIVITY_EVERY));
            }
        };
        tokio::select! {
            done = work => done,
            never = show_activity => never,
        }
    }
}

/// Returns what caused a failure, and how long to wait before the next attempt.
fn blame_for(error: &anyhow::Error, attempts: u32) -> (Blame, Duration) {
    match error.downcast_ref::<Postponed>() {
        Some(Postponed { setback: Setback::Outage(_), .. }) => (Blame::Machine, AFTER_MACHINE_TROUBLE),
        Some(postponed) => (Blame::Download, postponed.delay),
        // Even the apology failed, so there is nothing left to give up.
        None if attempts >= ATTEMPTS || ErrorCause::from_chain(error) != ErrorCause::Other => {
            (Blame::Machine, AFTER_MACHINE_TROUBLE)
        }
        None => (Blame::Request, LOOK_AGAIN),
    }
}

fn apology(request: &WaitingRequest) -> Reply {
    if request.last_error.as_ref().is_some_and(|error| error.starts_with(NO_ROOM)) {
        return Reply::notice([say!(
            "Sorry: the service's disk has no room for this result, so nothing was counted. Send it again later, \
             try a smaller file, or ask the operator about request {}.",
            request.id
        )]);
    }
    Reply::notice([say!(
        "Sorry: this request failed three times, so nothing was counted. Send it again, try a smaller file, \
         or ask the operator about request {}.",
        request.id
    )])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_machines_trouble_uses_up_no_attempt() {
        let blame = |code: i32| {
            blame_for(&anyhow::Error::from(std::io::Error::from_raw_os_error(code)).context("writing"), 0).0
        };
        assert_eq!([blame(28), blame(24), blame(2)], [Blame::Machine, Blame::Machine, Blame::Request]);
    }
}

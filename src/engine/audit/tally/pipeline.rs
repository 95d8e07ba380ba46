//! Reads, judges and records a document's links, each on a thread of its own, passing batches along in order.
//!
//! Splitting a CSV among the cores was rejected: on two cores, these three stages already keep both busy.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, ScopedJoinHandle};

use super::batch::Batch;
use super::recorder::{Recorder, Wanted};
use super::rows::Tally;
use super::site_vote::SiteVote;
use crate::budget::Budget;
use crate::read::{Document, RawLink, Reading, Sink, Skip};
use crate::words::Outcome;

const BATCHES_AHEAD: usize = 4;

/// `vote` sees every link too, as it is read.
pub fn run(
    document: &Document,
    vote: Option<&mut SiteVote>,
    tally: &mut Tally<'_>,
    recorder: &mut (impl Recorder + Send),
    budget: &Budget,
) -> Outcome<Reading> {
    if !document.is_small()? {
        return on_threads(document, vote, tally, recorder, budget);
    }
    // Starting the threads would take longer than the work.
    let mut wanted = recorder.wanted();
    let mut outcome = Ok(());
    let reading = read(document, vote, budget, |batch| {
        outcome = batch.judge(tally, &mut wanted).and_then(|()| Ok(batch.record(recorder)?));
        outcome.is_ok()
    });
    outcome.and(reading)
}

/// A stage that fails drops its receiver, which stops the stage before it.
fn on_threads(
    document: &Document,
    vote: Option<&mut SiteVote>,
    tally: &mut Tally<'_>,
    recorder: &mut (impl Recorder + Send),
    budget: &Budget,
) -> Outcome<Reading> {
    let (to_judge, unjudged) = mpsc::sync_channel(BATCHES_AHEAD);
    let (to_record, unrecorded) = mpsc::sync_channel::<Batch>(BATCHES_AHEAD);
    let (to_reuse, spare) = mpsc::channel();
    let wanted = recorder.wanted();
    thread::scope(|scope| {
        let reading = thread::Builder::new().spawn_scoped(scope, move || {
            read(document, vote, budget, |batch| {
                to_judge.send(std::mem::replace(batch, spare.try_recv().unwrap_or_default())).is_ok()
            })
        })?;
        let recording = thread::Builder::new().spawn_scoped(scope, move || {
            for mut batch in unrecorded {
                batch.record(recorder)?;
                to_reuse.send(batch).ok();
            }
            Ok(())
        })?;
        let judged = judge_all(unjudged, tally, wanted, to_record);
        judged.and(join(recording)).and(join(reading))
    })
}

fn judge_all(
    unjudged: Receiver<Batch>,
    tally: &mut Tally<'_>,
    mut wanted: Wanted,
    to_record: SyncSender<Batch>,
) -> Outcome<()> {
    for mut batch in unjudged {
        batch.judge(tally, &mut wanted)?;
        if to_record.send(batch).is_err() {
            break;
        }
    }
    Ok(())
}

fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// `pass_on` leaves the batch empty, and says whether to go on.
fn read(
    document: &Document,
    vote: Option<&mut SiteVote>,
    budget: &Budget,
    pass_on: impl FnMut(&mut Batch) -> bool,
) -> Outcome<Reading> {
    let mut packer = Packer { batch: Batch::default(), pass_on: Box::new(pass_on), vote, is_stopped: false };
    let reading = document.read(&mut packer, budget);
    packer.send();
    reading
}

struct Packer<'a> {
    batch: Batch,
    pass_on: Box<dyn FnMut(&mut Batch) -> bool + 'a>,
    vote: Option<&'a mut SiteVote>,
    is_stopped: bool,
}

impl Packer<'_> {
    fn send(&mut self) {
        self.is_stopped = self.is_stopped || !(self.pass_on)(&mut self.batch);
    }

    #[inline]
    fn send_if_full(&mut self) {
        if self.batch.is_full() {
            self.send();
        }
    }
}

impl Sink for Packer<'_> {
    #[inline]
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()> {
        if let Some(vote) = &mut self.vote {
            vote.link(link)?;
        }
        self.batch.add_link(link);
        self.send_if_full();
        Ok(())
    }

    fn skip(&mut self, line: u64, text: &str, why: Skip) -> Outcome<()> {
        self.batch.add_skip(line, text, why);
        self.send_if_full();
        Ok(())
    }

    fn has_enough(&self) -> bool {
        self.is_stopped
    }
}

//! Reads on one thread and judges on another, passing links between them in batches, in order.

use std::ops::Range;
use std::sync::mpsc::{self, Receiver, SyncSender};

use super::census::Census;
use crate::limits::Budget;
use crate::problem::Outcome;
use crate::read::{Document, LinkFields, RawLink, Reading, Sink, Skip};

const BATCH_BYTES: usize = 1 << 17;
const BATCH_EVENTS: usize = 1024;
const BATCHES_AHEAD: usize = 3;

/// `census` sees every link too, on the reader's thread.
pub fn run(
    document: &Document,
    census: Option<&mut Census>,
    sink: &mut impl Sink,
    budget: &Budget,
) -> Outcome<Reading> {
    let (full, incoming) = mpsc::sync_channel(BATCHES_AHEAD);
    let (recycle, spare) = mpsc::channel();
    std::thread::scope(|scope| {
        let reader = scope.spawn(move || {
            let mut packer = Packer { batch: Batch::default(), full, spare, census, is_unheard: false };
            let reading = document.read(&mut packer, budget);
            packer.send();
            reading
        });
        // An error here drops the receiver, which stops the reader.
        let judged: Outcome<()> = incoming.into_iter().try_for_each(|mut batch: Batch| {
            batch.replay(sink)?;
            recycle.send(batch).ok();
            Ok(())
        });
        judged.and(reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

type Span = Range<u32>;

enum Event {
    Link(LinkFields<Span>),
    Skip { line: u64, text: Span, why: Skip },
}

#[derive(Default)]
struct Batch {
    text: String,
    events: Vec<Event>,
}

impl Batch {
    #[inline]
    fn keep(&mut self, text: &str) -> Span {
        let start = self.text.len() as u32;
        if !text.is_empty() {
            self.text.push_str(text);
        }
        start..self.text.len() as u32
    }

    fn replay(&mut self, sink: &mut impl Sink) -> Outcome<()> {
        let get = |span: Span| self.text.get(span.start as usize..span.end as usize).unwrap_or_default();
        for event in self.events.drain(..) {
            match event {
                Event::Link(link) => sink.link(link.map(get))?,
                Event::Skip { line, text, why } => sink.skip(line, get(text), why)?,
            }
        }
        self.text.clear();
        Ok(())
    }
}

struct Packer<'a> {
    batch: Batch,
    full: SyncSender<Batch>,
    spare: Receiver<Batch>,
    census: Option<&'a mut Census>,
    /// The judging thread has given up.
    is_unheard: bool,
}

impl Packer<'_> {
    #[inline]
    fn push(&mut self, event: Event) {
        self.batch.events.push(event);
        if self.batch.events.len() >= BATCH_EVENTS || self.batch.text.len() >= BATCH_BYTES {
            self.send();
        }
    }

    fn send(&mut self) {
        let next = self.spare.try_recv().unwrap_or_default();
        self.is_unheard = self.full.send(std::mem::replace(&mut self.batch, next)).is_err();
    }
}

impl Sink for Packer<'_> {
    #[inline]
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()> {
        if let Some(census) = &mut self.census {
            census.link(link)?;
        }
        let link = link.map(|text| self.batch.keep(text));
        self.push(Event::Link(link));
        Ok(())
    }

    fn skip(&mut self, line: u64, text: &str, why: Skip) -> Outcome<()> {
        let text = self.batch.keep(text);
        self.push(Event::Skip { line, text, why });
        Ok(())
    }

    fn has_enough(&self) -> bool {
        self.is_unheard
    }
}

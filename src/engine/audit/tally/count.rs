//! Reads a document into its tally: chunk by chunk on all threads where its format allows, and else in sequence.

use std::io;

use url::ParseError;

use super::chunk::ChunkTally;
use super::whole::{Recorder, Tally};
use crate::audit::result::Skipped;
use crate::budget::ORDINARY_ADDRESS_BYTES;
use crate::parallel::{Pipeline, in_order};
use crate::read::{
    Chunk, ChunkReader, Chunked, Chunks, Folder, LinkBatch, RawLink, Reading, Sink, Skip, may_be_damaged,
};
use crate::say;
use crate::scratch::Blob;
use crate::words::{Outcome, Problem, quote};

/// Rows that are counted in sequence are merged into the whole tally this often, which keeps their memory small.
const ROWS_AT_ONCE: u64 = 4096;
/// A chunk whose output grows past this is counted again in sequence, where it can be merged a part at a time.
const MOST_HELD_BYTES: usize = 1 << 23;

pub fn count<R: Recorder>(tally: &mut Tally<'_, R>) -> Outcome<Reading> {
    let pass = tally.pass;
    let mut reading = match pass.document.chunked() {
        Some(Chunked::List(reader, text)) => in_chunks(*reader, text, tally),
        Some(Chunked::Csv(reader, text)) => in_chunks(*reader, text, tally),
        Some(Chunked::Folder(folder)) => in_batches(folder, tally),
        None => in_turn(&mut tally.new_chunk(), tally, |counter| pass.document.read(counter, pass.budget)),
    }?;
    reading.notes.extend(pass.document.decoding.note());
    Ok(reading)
}

/// A thread holds this state while it counts a chunk of text, and reuses its buffers for the next chunk.
struct ChunkWorker<'a, C, R: Recorder> {
    text: Chunk,
    tally: ChunkTally<'a, R::Part>,
    /// The reader as it stood at the chunk's end, if the chunk could be counted ahead of its turn.
    ahead: Option<C>,
}

fn in_chunks<'a, C: ChunkReader + Sync, R: Recorder>(
    mut reader: C,
    text: &Blob,
    tally: &mut Tally<'a, R>,
) -> Outcome<Reading> {
    let budget = tally.pass.budget;
    let chunk_count = text.size()?.div_ceil(budget.machine.chunk_bytes as u64);
    let threads = chunk_count.min(budget.machine.threads.get() as u64) as usize;
    let (mut chunks, pattern, new_chunk) = (Chunks::new(text, budget)?, reader.midway(), tally.chunk_maker());
    let work = |worker: &mut ChunkWorker<'a, C, R>| {
        if worker.text.is_first() {
            return Ok(());
        }
        let mut ahead = pattern.midway();
        let read = worker.text.with_lines(&budget.limits, |lines| {
            let may_be_damaged = may_be_damaged(lines.rest());
            ahead.read(lines, &mut Counter::<R> { chunk: &mut worker.tally, whole: None, may_be_damaged })
        });
        worker.ahead = read.is_ok().then_some(ahead);
        Ok(())
    };
    let merge = |worker: &mut ChunkWorker<'a, C, R>| match worker.ahead.take() {
        Some(ahead) if reader.leads_into(&ahead) && tally.has_room_for(&worker.tally) => {
            reader.append(ahead);
            tally.append(&mut worker.tally)
        }
        // The chunk is counted again in sequence. That also finds any error again, with all earlier rows known.
        _ => {
            worker.tally = tally.new_chunk();
            let text = &worker.text;
            in_turn(&mut worker.tally, tally, |counter| {
                text.with_lines(&budget.limits, |lines| reader.read(lines, counter))
            })
        }
    };
    let new_state = || ChunkWorker { text: Chunk::default(), tally: new_chunk(), ahead: None };
    in_order(
        threads,
        Pipeline { new_state, take: |worker: &mut ChunkWorker<'a, C, R>| chunks.fill(&mut worker.text), work, merge },
    )?;
    in_turn(&mut tally.new_chunk(), tally, |counter| reader.finish(counter))
}

/// A thread holds this state while it judges a batch of a folder's links.
struct FolderWorker<'a, R: Recorder> {
    batch: LinkBatch<'a>,
    tally: ChunkTally<'a, R::Part>,
    is_counted: bool,
}

fn in_batches<'a, R: Recorder>(folder: &'a Folder, tally: &mut Tally<'a, R>) -> Outcome<Reading> {
    let budget = tally.pass.budget;
    let mut batches = folder.link_batches(budget)?;
    let new_chunk = tally.chunk_maker();
    let pipeline = Pipeline {
        new_state: || FolderWorker { batch: LinkBatch::default(), tally: new_chunk(), is_counted: false },
        take: |worker: &mut FolderWorker<'a, R>| batches.fill(&mut worker.batch),
        work: |worker: &mut FolderWorker<'a, R>| {
            let mut counter = Counter::<R> { chunk: &mut worker.tally, whole: None, may_be_damaged: true };
            worker.is_counted = worker.batch.read(&mut counter).is_ok();
            Ok(())
        },
        merge: |worker: &mut FolderWorker<'a, R>| {
            if worker.is_counted && tally.has_room_for(&worker.tally) {
                return tally.append(&mut worker.tally);
            }
            worker.tally = tally.new_chunk();
            in_turn(&mut worker.tally, tally, |counter| worker.batch.read(counter))
        },
    };
    in_order(budget.machine.threads.get(), pipeline)?;
    in_turn(&mut tally.new_chunk(), tally, |counter| folder.finish_reading(counter))
}

/// Counts the rows that come next in the input, and merges them into the tally at once.
fn in_turn<'a, R: Recorder, T>(
    chunk: &mut ChunkTally<'a, R::Part>,
    tally: &mut Tally<'a, R>,
    read: impl FnOnce(&mut Counter<'_, 'a, R>) -> Outcome<T>,
) -> Outcome<T> {
    let read = read(&mut Counter { chunk, whole: Some(tally), may_be_damaged: true })?;
    tally.append(chunk)?;
    Ok(read)
}

/// Takes a reader's rows, and holds them to the limits.
struct Counter<'c, 'a, R: Recorder> {
    chunk: &'c mut ChunkTally<'a, R::Part>,
    /// This is `None` while a chunk is counted ahead of its turn. Nothing may then be merged or charged to the budget,
    /// because the chunk may have to be counted again.
    whole: Option<&'c mut Tally<'a, R>>,
    /// This is false if the chunk's text is known to have no U+FFFD, which saves looking for it in each link.
    may_be_damaged: bool,
}

impl<R: Recorder> Counter<'_, '_, R> {
    #[inline]
    fn make_room(&mut self) -> Outcome<()> {
        let is_large = self.chunk.size() > MOST_HELD_BYTES;
        match &mut self.whole {
            Some(whole) if is_large || self.chunk.rows + self.chunk.skipped.count() >= ROWS_AT_ONCE => {
                whole.append(self.chunk)
            }
            None if is_large => Err(needs_its_turn().into()),
            _ => Ok(()),
        }
    }
}

#[cold]
fn needs_its_turn() -> io::Error {
    io::Error::other("the chunk cannot be counted ahead of its turn")
}

impl<R: Recorder> Sink for Counter<'_, '_, R> {
    #[inline]
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()> {
        let pass = self.chunk.pass;
        if self.may_be_damaged {
            pass.document.decoding.check(&link, pass.budget)?;
        }
        let address_bytes = pass.site.base().as_str().len().max(link.source.len()).max(link.base.len());
        let rows_before = self.whole.as_ref().map_or(0, |whole| whole.rows) + self.chunk.rows;
        pass.budget.limits.check_links(pass.links_before + rows_before + 1)?;
        if address_bytes > ORDINARY_ADDRESS_BYTES {
            self.whole.as_ref().ok_or_else(needs_its_turn)?;
            pass.budget.spend_address(address_bytes)?;
        }
        if let Err(error) = self.chunk.add(&link)? {
            return match pass.document.shape.is_strict {
                true => Err(not_a_link(rows_before, link.url, error).into()),
                false => self.skip(link.line, link.url, Skip::Unparsable(error)),
            };
        }
        self.make_room()
    }

    fn skip(&mut self, line: u64, text: &str, why: Skip) -> Outcome<()> {
        let skipped_before = self.whole.as_ref().map_or(0, |whole| whole.skipped.count()) + self.chunk.skipped.count();
        self.chunk.pass.budget.limits.check_skipped(skipped_before + 1)?;
        self.chunk.skipped.push(&Skipped { line, text: text.to_owned(), why: why.explanation() })?;
        self.make_room()
    }
}

#[cold]
fn not_a_link(index: u64, url: &str, error: ParseError) -> Problem {
    Problem::invalid(say!(
        "Item {} of `urls` (`urls[{}]`), {}, is not a link: {}.",
        index + 1,
        index,
        quote(url),
        error
    ))
}

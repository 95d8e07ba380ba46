//! Cuts a text into chunks of whole lines, which can be read side by side.
//!
//! A cut may fall inside a quoted cell or a signature. So a chunk is read on the guess that nothing is open at its
//! start, and is read again, in its turn, where the chunk before it proves that guess wrong.

use std::io::Read;

use memchr::memrchr2;

use super::blob::decode;
use super::lines::{Lines, TextLine};
use super::raw::{Reading, Sink};
use crate::budget::{Budget, Limits};
use crate::scan::count_line_ends;
use crate::scratch::Blob;
use crate::words::Outcome;

#[derive(Default)]
pub struct Chunk {
    bytes: Vec<u8>,
    lines_above: u64,
}

impl Chunk {
    pub fn is_first(&self) -> bool {
        self.lines_above == 0
    }

    pub fn with_lines<T>(&self, limits: &Limits, read: impl FnOnce(&mut Lines<'_>) -> T) -> T {
        read(&mut Lines::new(&decode(&self.bytes), self.lines_above, limits))
    }
}

/// The state of reading a format whose text can be cut at line ends.
pub trait ChunkReader: Send + Sized {
    /// Returns a reader for a chunk in the middle of the text, which guesses that nothing is open where it starts.
    fn midway(&self) -> Self;

    /// Sends the chunk's links to the sink. What is still open at its end waits for the next chunk.
    fn read(&mut self, lines: &mut Lines<'_>, sink: &mut impl Sink) -> Outcome<()>;

    /// Returns true if the guess of `later`, which began midway, holds for the chunk that follows this reader's last.
    fn leads_into(&self, later: &Self) -> bool;

    /// Takes over the state of `later`, as if this reader had read that chunk itself. [`Self::leads_into`] must be
    /// true.
    fn append(&mut self, later: Self);

    /// Ends the reading after the last chunk, and sends on anything that was still open.
    fn finish(self, sink: &mut impl Sink) -> Outcome<Reading>;
}

pub struct Chunks<'a> {
    text: Box<dyn Read + Send + 'a>,
    limits: &'a Limits,
    bytes_at_once: usize,
    /// The bytes after the last line end that has been read. They start the next chunk.
    unfinished: Vec<u8>,
    lines: u64,
}

impl<'a> Chunks<'a> {
    pub fn new(blob: &Blob, budget: &'a Budget) -> Outcome<Self> {
        let bytes_at_once = (blob.size()? + 1).min(budget.machine.chunk_bytes as u64) as usize;
        Ok(Self {
            text: Box::new(blob.text(budget)?),
            limits: &budget.limits,
            bytes_at_once,
            unfinished: Vec::new(),
            lines: 0,
        })
    }

    /// Replaces the chunk with the next one, and says whether there was one.
    pub fn fill(&mut self, chunk: &mut Chunk) -> Outcome<bool> {
        let bytes = &mut chunk.bytes;
        let mut filled = self.unfinished.len();
        bytes.resize(filled + self.bytes_at_once, 0);
        bytes[..filled].copy_from_slice(&self.unfinished);
        let whole = loop {
            // A last CR may yet be followed by its LF, so it is looked at again.
            let searched = filled.saturating_sub(1);
            filled += self.read_into(&mut bytes[filled..])?;
            if filled < bytes.len() {
                break filled;
            }
            let fresh = &bytes[searched..];
            if let Some(at) = memrchr2(b'\n', b'\r', fresh.strip_suffix(b"\r").unwrap_or(fresh)) {
                break searched + at + 1;
            }
            self.limits.check_item(filled - 1)?;
            bytes.resize(filled + self.bytes_at_once, 0);
        };
        bytes[whole..filled].clone_into(&mut self.unfinished);
        bytes.truncate(whole);
        chunk.lines_above = self.lines;
        self.lines += count_line_ends(bytes);
        Ok(whole > 0)
    }

    /// Fills the buffer, unless the text ends first.
    fn read_into(&mut self, buffer: &mut [u8]) -> Outcome<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.text.read(&mut buffer[filled..])? {
                0 => break,
                read => filled += read,
            }
        }
        Ok(filled)
    }
}

/// Gives each chunk to `take`, for as long as that returns true. Says whether the end was reached.
pub fn for_each_chunk(
    blob: &Blob,
    budget: &Budget,
    mut take: impl FnMut(&mut Lines<'_>) -> Outcome<bool>,
) -> Outcome<bool> {
    let (mut chunks, mut chunk) = (Chunks::new(blob, budget)?, Chunk::default());
    while chunks.fill(&mut chunk)? {
        if !chunk.with_lines(&budget.limits, &mut take)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Does what [`for_each_chunk`] does, for each line. A run of empty lines may be given as fewer lines.
pub fn for_each_line(
    blob: &Blob,
    budget: &Budget,
    mut take: impl FnMut(TextLine<'_>) -> Outcome<bool>,
) -> Outcome<bool> {
    for_each_chunk(blob, budget, |lines| {
        while let Some(line) = lines.next_over_gaps()? {
            if !take(line)? {
                return Ok(false);
            }
        }
        Ok(true)
    })
}

/// Reads one chunk after another, until the sink has enough.
pub fn read_in_sequence(
    mut reader: impl ChunkReader,
    blob: &Blob,
    sink: &mut impl Sink,
    budget: &Budget,
) -> Outcome<Reading> {
    let is_whole = for_each_chunk(blob, budget, |lines| reader.read(lines, sink).map(|()| !sink.has_enough()))?;
    if is_whole { reader.finish(sink) } else { Ok(Reading::default()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_end_across_two_reads_is_one() {
        for chunk_bytes in 1..12 {
            let mut budget = Budget::default();
            budget.machine.chunk_bytes = chunk_bytes;
            let mut seen = Vec::new();
            let take = |line: TextLine<'_>| {
                seen.push(format!("{}{}{}", line.number, line.text, if line.is_unterminated { "…" } else { "" }));
                Ok(true)
            };
            for_each_line(&b"aaa\r\nb\rc\n\nd".as_slice().into(), &budget, take).unwrap();
            assert_eq!(seen, ["1aaa", "2b", "3c", "4", "5d…"]);
        }
    }
}

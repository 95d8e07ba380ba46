//! Numbered lines of text, borrowed from a buffer and never longer than the limit.

use std::io::Read;

use memchr::memrchr2;

use super::blob::decode;
use crate::budget::Budget;
use crate::scan::ByteSet;
use crate::scratch::Blob;
use crate::words::Outcome;

const CHUNK: u64 = 1 << 17;
const LINE_ENDS: ByteSet<2, 0> = ByteSet::new(*b"\n\r", []);

pub struct Lines<'a> {
    reader: Box<dyn Read + 'a>,
    budget: &'a Budget,
    /// Read, but not yet known to be whole lines.
    unfinished: Vec<u8>,
    text: String,
    start: usize,
    end: usize,
    next: usize,
    number: u64,
}

impl<'a> Lines<'a> {
    pub fn new(blob: &Blob, budget: &'a Budget) -> Outcome<Self> {
        let reader = Box::new(blob.text(budget)?);
        Ok(Self { reader, budget, unfinished: Vec::new(), text: String::new(), start: 0, end: 0, next: 0, number: 0 })
    }

    /// Moves to the next line. Any of LF, CRLF and CR ends one.
    #[inline]
    pub fn advance(&mut self) -> Outcome<bool> {
        if self.next == self.text.len() && !self.refill()? {
            return Ok(false);
        }
        let rest = &self.text.as_bytes()[self.next..];
        let length = LINE_ENDS.find(rest).unwrap_or(rest.len());
        self.budget.limits.check_item(length)?;
        self.start = self.next;
        self.end = self.start + length;
        self.next = match rest[length..] {
            [] => self.end,
            [b'\r', b'\n', ..] => self.end + 2,
            _ => self.end + 1,
        };
        self.number += 1;
        Ok(true)
    }

    /// The same, but a run of empty lines counts as its last.
    pub fn advance_over_gaps(&mut self) -> Outcome<bool> {
        let rest = self.text.as_bytes().get(self.next..).unwrap_or_default();
        let ending: &[u8] = if rest.starts_with(b"\r\n") { b"\r\n" } else { b"\n" };
        if rest.starts_with(ending) {
            let skipped = rest.chunks(ending.len()).take_while(|line| *line == ending).count() - 1;
            self.next += skipped * ending.len();
            self.number += skipped as u64;
        }
        self.advance()
    }

    pub fn text(&self) -> &str {
        self.text.get(self.start..self.end).unwrap_or_default()
    }

    pub fn number(&self) -> u64 {
        self.number
    }

    /// Whether the file ended in the middle of this line.
    pub fn is_unterminated(&self) -> bool {
        self.next == self.end
    }

    #[cold]
    fn refill(&mut self) -> Outcome<bool> {
        let whole = loop {
            let searched = self.unfinished.len().saturating_sub(1);
            if self.reader.by_ref().take(CHUNK).read_to_end(&mut self.unfinished)? == 0 {
                break self.unfinished.len();
            }
            // A last CR may yet be followed by its LF.
            let fresh = &self.unfinished[searched..];
            match memrchr2(b'\n', b'\r', fresh.strip_suffix(b"\r").unwrap_or(fresh)) {
                Some(at) => break searched + at + 1,
                None => self.budget.limits.check_item(self.unfinished.len() - 1)?,
            }
        };
        let bytes = &self.unfinished[..whole];
        self.text.clear();
        self.text.push_str(&decode(bytes));
        self.unfinished.drain(..whole);
        self.next = 0;
        Ok(whole > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_keeps_the_numbers_of_the_lines_below() {
        let budget = Budget::default();
        let mut lines = Lines::new(&b"a\n\n\n\nb\r\n\r\n\r\nc".as_slice().into(), &budget).unwrap();
        let mut seen = Vec::new();
        while lines.advance_over_gaps().unwrap() {
            seen.push(format!("{}{}", lines.number(), lines.text()));
        }
        assert_eq!(seen, ["1a", "4", "5b", "7", "8c"]);
    }

    #[test]
    fn a_line_end_across_two_reads_is_one() {
        let text = format!("{}\r\nb\rc\n\nd", "a".repeat(CHUNK as usize - 1));
        let budget = Budget::default();
        let mut lines = Lines::new(&text.as_bytes().into(), &budget).unwrap();
        let mut seen = Vec::new();
        while lines.advance().unwrap() {
            seen.push((lines.text().len(), lines.is_unterminated()));
        }
        assert_eq!(seen, [(CHUNK as usize - 1, false), (1, false), (1, false), (0, false), (1, true)]);
    }
}

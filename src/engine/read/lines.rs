//! Numbered lines, borrowed from a chunk of text and never longer than the limit.

use crate::budget::Limits;
use crate::scan::ByteSet;
use crate::words::Problem;

const LINE_ENDS: ByteSet<2, 0> = ByteSet::new(*b"\n\r", []);

#[derive(Debug, Clone, Copy)]
pub struct TextLine<'t> {
    pub number: u64,
    pub text: &'t str,
    /// The file ended in the middle of this line.
    pub is_unterminated: bool,
}

/// The lines of one chunk. Any of LF, CRLF and CR ends a line.
pub struct Lines<'t> {
    rest: &'t str,
    taken: u64,
    pub limits: &'t Limits,
}

impl<'t> Lines<'t> {
    pub fn new(text: &'t str, lines_above: u64, limits: &'t Limits) -> Self {
        Self { rest: text, taken: lines_above, limits }
    }

    /// Returns the text that has not been taken yet.
    pub fn rest(&self) -> &'t str {
        self.rest
    }

    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<TextLine<'t>>, Problem> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        self.take(LINE_ENDS.find(self.rest.as_bytes()).unwrap_or(self.rest.len())).map(Some)
    }

    /// Takes the next line, for a caller who has found its end.
    #[inline(always)]
    pub fn take(&mut self, length: usize) -> Result<TextLine<'t>, Problem> {
        self.limits.check_item(length)?;
        let (text, after) = self.rest.split_at_checked(length).unwrap_or((self.rest, ""));
        let ending = if after.starts_with("\r\n") { 2 } else { 1 };
        self.rest = after.get(ending..).unwrap_or_default();
        self.taken += 1;
        Ok(TextLine { number: self.taken, text, is_unterminated: after.is_empty() })
    }

    /// Takes the next line as [`Self::next`] does, but skips all of a run of empty lines except the last.
    #[inline(always)]
    pub fn next_over_gaps(&mut self) -> Result<Option<TextLine<'t>>, Problem> {
        if self.rest.starts_with(['\n', '\r']) {
            let ending: &[u8] = if self.rest.starts_with("\r\n") { b"\r\n" } else { b"\n" };
            let empty_lines = self.rest.as_bytes().chunks(ending.len()).take_while(|line| *line == ending).count();
            let skipped = empty_lines.saturating_sub(1);
            self.rest = self.rest.get(skipped * ending.len()..).unwrap_or_default();
            self.taken += skipped as u64;
        }
        self.next()
    }

    /// Passes over the lines up to and including that number, as far as they are in this chunk.
    pub fn skip_through(&mut self, number: u64) -> Result<(), Problem> {
        while self.taken < number && self.next()?.is_some() {}
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_keeps_the_numbers_of_the_lines_below() {
        let limits = Limits::default();
        let mut lines = Lines::new("a\n\n\n\nb\r\n\r\n\r\nc", 0, &limits);
        let mut seen = Vec::new();
        while let Some(line) = lines.next_over_gaps().unwrap() {
            seen.push(format!("{}{}", line.number, line.text));
        }
        assert_eq!(seen, ["1a", "4", "5b", "7", "8c"]);
    }
}

//! CSV records with their line numbers.
//!
//! A record on one line with no doubled or stray quote, which is nearly every record, is split in place.
//! The others go to `csv-core`. A property test holds the whole equal to the `csv` crate.

use std::ops::Range;

use csv_core::ReadFieldResult;

use super::record::Record;
use crate::budget::Limits;
use crate::link::has_web_scheme;
use crate::read::blob::decode;
use crate::read::lines::Lines;
use crate::say;
use crate::scan::{BLOCK_BYTES, between_pairs, places_of};
use crate::words::{Mentions, Outcome, Problem};

/// A sheet in Excel has at most this many columns, so no real export has more.
const MOST_CELLS: usize = 16_384;
const UNESCAPED_AT_ONCE: usize = 512;

/// The number of cells that a line has if its quotes are ignored, and the first of them that is a URL.
type LineShape = Option<(usize, usize)>;

/// Takes one chunk of lines after another. A record may run on from one into the next.
pub struct CsvSplitter {
    pub separator: u8,
    fields: Vec<Range<usize>>,
    /// The full parser is built only when a record needs it.
    parser: Option<Box<csv_core::Reader>>,
    unescaped: String,
    open: Option<OpenRecord>,
    /// The lines that look like rows, but are the end of a quoted cell. A note quotes them.
    pub rows_in_cells: Mentions,
}

/// A record whose quotes have not closed yet.
struct OpenRecord {
    first_line: u64,
    first_shape: LineShape,
    field: Vec<u8>,
}

impl CsvSplitter {
    pub fn new(separator: u8) -> Self {
        Self {
            separator,
            fields: Vec::new(),
            parser: None,
            unescaped: String::new(),
            open: None,
            rows_in_cells: Mentions::default(),
        }
    }

    /// Takes over the state of the splitter that has read the following chunk.
    pub fn append(&mut self, later: Self) {
        let mut rows_in_cells = std::mem::take(&mut self.rows_in_cells);
        *self = later;
        rows_in_cells.append(std::mem::take(&mut self.rows_in_cells));
        self.rows_in_cells = rows_in_cells;
    }

    pub fn is_inside_a_record(&self) -> bool {
        self.open.is_some()
    }

    /// Gives each record that is not blank to `take`, for as long as that returns true. Says whether it always did.
    #[inline]
    pub fn for_each(
        &mut self,
        lines: &mut Lines<'_>,
        mut take: impl FnMut(&Record<'_>) -> Outcome<bool>,
    ) -> Outcome<bool> {
        while let Some(record) = self.next(lines)? {
            if !record.is_blank() && !take(&record)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline(always)]
    pub fn next<'a, 't: 'a>(&'a mut self, lines: &mut Lines<'t>) -> Result<Option<Record<'a>>, Problem> {
        if self.open.is_none()
            && !lines.rest().is_empty()
            && let Some(length) = split_in_place(lines.rest().as_bytes(), self.separator, &mut self.fields)
        {
            let line = lines.take(length)?;
            let (text, fields) = (line.text, &self.fields);
            return Ok(Some(Record { line: line.number, is_unterminated: line.is_unterminated, text, fields }));
        }
        self.next_unescaped(lines)
    }

    /// Checks, after the last chunk, that no quote is still open.
    pub fn finish(&self) -> Result<(), Problem> {
        match &self.open {
            Some(open) => Err(Problem::corrupt(say!("a quote on line {} is never closed", open.first_line))),
            None => Ok(()),
        }
    }

    #[cold]
    fn next_unescaped(&mut self, lines: &mut Lines<'_>) -> Result<Option<Record<'_>>, Problem> {
        while let Some(line) = lines.next()? {
            let shape = shape_of(line.text, self.separator);
            let mut record = match self.open.take() {
                Some(open) if shape.is_some() && shape == open.first_shape => {
                    if !closes_a_cell(line.text, self.separator) {
                        return Err(Problem::corrupt(say!(
                            "a stray quote on line {} swallows the next row",
                            open.first_line
                        )));
                    }
                    self.rows_in_cells.add(line.text);
                    open
                }
                Some(open) => open,
                None => {
                    self.fields.clear();
                    self.unescaped.clear();
                    OpenRecord { first_line: line.number, first_shape: shape, field: Vec::new() }
                }
            };
            if self.unescape(line.text, &mut record, lines.limits)? {
                let (text, fields) = (&self.unescaped, &self.fields);
                return Ok(Some(Record {
                    line: record.first_line,
                    is_unterminated: line.is_unterminated,
                    text,
                    fields,
                }));
            }
            self.open = Some(record);
        }
        Ok(None)
    }

    /// Adds a line to a record, and says whether that ends it.
    fn unescape(&mut self, line: &str, record: &mut OpenRecord, limits: &Limits) -> Result<bool, Problem> {
        let parser = self.parser.get_or_insert_with(|| parser_for(self.separator));
        let mut piece = [0; UNESCAPED_AT_ONCE];
        for mut input in [line.as_bytes(), b"\n"] {
            while !input.is_empty() {
                let (result, read, written) = parser.read_field(input, &mut piece);
                input = &input[read..];
                record.field.extend_from_slice(&piece[..written]);
                limits.check_item(self.unescaped.len() + record.field.len())?;
                let ReadFieldResult::Field { record_end } = result else { continue };
                let start = self.unescaped.len();
                self.unescaped.push_str(&decode(&record.field));
                record.field.clear();
                self.fields.push(start..self.unescaped.len());
                if record_end {
                    return Ok(true);
                }
                check_cells(self.fields.len(), record.first_line)?;
            }
        }
        Ok(false)
    }
}

fn parser_for(separator: u8) -> Box<csv_core::Reader> {
    let mut parser = csv_core::ReaderBuilder::new().delimiter(separator).build();
    // It would drop a byte order mark from its first input, and which line that is depends on the cuts.
    parser.read_field(b"\n", &mut [0]);
    parser.into()
}

fn shape_of(line: &str, separator: u8) -> LineShape {
    let cells = || line.split(char::from(separator));
    let url = cells().position(|cell| has_web_scheme(cell.trim_start_matches('"')))?;
    Some((cells().count(), url))
}

/// Returns true if the first quote that is not doubled stands at the end of a cell, and not at the start of one.
fn closes_a_cell(line: &str, separator: u8) -> bool {
    let separator = char::from(separator);
    let line = line.replace("\"\"", "'");
    let Some((before, after)) = line.split_once('"') else { return false };
    !before.is_empty() && !before.ends_with(separator) && (after.is_empty() || after.starts_with(separator))
}

fn check_cells(cells: usize, line: u64) -> Result<(), Problem> {
    if cells >= MOST_CELLS {
        let message = say!("Line {} has more than the limit of {} cells. Send one link a row.", line, MOST_CELLS);
        return Err(Problem::too_large(message));
    }
    Ok(())
}

/// Splits the first line of the text, and returns its length. Returns `None` for a line with a quote out of place. It
/// looks at 64 bytes at a time, and each `u64` below has one bit for each of those bytes.
#[inline(never)]
pub fn split_in_place(text: &[u8], separator: u8, fields: &mut Vec<Range<usize>>) -> Option<usize> {
    const LAST_BIT: u32 = u64::BITS - 1;
    let length = memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len());
    fields.clear();
    let (mut offset, mut field_start) = (0, 0);
    // These three bits carry over from the end of one block to the first byte of the next.
    let (mut is_in_quotes, mut starts_field, mut follows_quote) = (0, 1, 0);
    loop {
        let mut padded;
        let block = match text[offset..].first_chunk() {
            Some(block) => block,
            None => {
                padded = [0; BLOCK_BYTES];
                padded[..text.len() - offset].copy_from_slice(&text[offset..]);
                &padded
            }
        };
        let line_end = if length - offset < BLOCK_BYTES { 1 << (length - offset) } else { 0_u64 };
        let in_line = line_end.wrapping_sub(1);
        let quotes = places_of(b'"', block) & in_line;
        let in_quotes = between_pairs(quotes) ^ 0_u64.wrapping_sub(is_in_quotes);
        let mut field_ends = places_of(separator, block) & in_line & !in_quotes | line_end;
        let (opening, closing) = (quotes & in_quotes, quotes & !in_quotes);
        let (field_starts, after_closing) = (field_ends << 1 | starts_field, closing << 1 | follows_quote);
        let out_of_place = opening & !field_starts | after_closing & !field_ends | line_end & in_quotes;
        (is_in_quotes, starts_field, follows_quote) =
            (in_quotes >> LAST_BIT, field_ends >> LAST_BIT, closing >> LAST_BIT);
        while field_ends != 0 {
            let bit = field_ends.trailing_zeros();
            let (end, quote) = (offset + bit as usize, (after_closing >> bit & 1) as usize);
            fields.push(field_start + quote..end - quote);
            field_start = end + 1;
            field_ends &= field_ends - 1;
        }
        if out_of_place != 0 || fields.len() > MOST_CELLS {
            return None;
        }
        if line_end != 0 {
            return Some(length);
        }
        offset += BLOCK_BYTES;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(2000))]
        #[test]
        fn equals_the_csv_crate(text in r#"([aé ,,""\n]|,"a{55,66}",){0,24}"#) {
            let limits = Limits::default();
            let (mut splitter, mut lines) = (CsvSplitter::new(b','), Lines::new(&text, 0, &limits));
            let mut ours = Vec::new();
            while let Some(record) = splitter.next(&mut lines).unwrap() {
                ours.push((0..record.len()).map(|at| record.get(at).to_owned()).collect::<Vec<_>>());
            }
            let is_whole = splitter.finish().is_ok();
            let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
            let mut theirs: Vec<Vec<String>> = reader.deserialize().map(Result::unwrap).collect();
            if !is_whole {
                theirs.pop();
            }
            ours.retain(|row| row != &[""]);
            theirs.retain(|row| row != &[""]);
            prop_assert_eq!(ours, theirs);
        }
    }
}

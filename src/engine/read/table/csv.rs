//! CSV records with their line numbers.
//!
//! A record on one line with no doubled quote, which is nearly every record, is split in place.
//! The others go to `csv-core`. A property test holds the whole equal to the `csv` crate.

use std::ops::Range;

use csv_core::ReadFieldResult;

use super::record::Record;
use crate::budget::Budget;
use crate::link::has_web_scheme;
use crate::read::blob::decode;
use crate::read::lines::Lines;
use crate::say;
use crate::scan::ByteSet;
use crate::scratch::Blob;
use crate::words::{Outcome, Problem};

/// Excel's own limit.
const MOST_CELLS: usize = 16_384;
const QUOTE: ByteSet<1, 0> = ByteSet::new(*b"\"", []);

pub struct CsvRows<'a> {
    lines: Lines<'a>,
    budget: &'a Budget,
    separator: u8,
    separators: ByteSet<1, 0>,
    parser: csv_core::Reader,
    unescaped: String,
    fields: Vec<Range<usize>>,
}

impl<'a> CsvRows<'a> {
    pub fn new(blob: &Blob, separator: u8, budget: &'a Budget) -> Outcome<Self> {
        let parser = csv_core::ReaderBuilder::new().delimiter(separator).build();
        let lines = Lines::new(blob, budget)?;
        Ok(Self {
            lines,
            budget,
            separator,
            separators: ByteSet::new([separator], []),
            parser,
            unescaped: String::new(),
            fields: Vec::new(),
        })
    }

    pub fn skip_lines(&mut self, count: u64) -> Outcome<()> {
        while self.lines.number() < count && self.lines.advance()? {}
        Ok(())
    }

    pub fn next(&mut self) -> Outcome<Option<Record<'_>>> {
        if !self.lines.advance()? {
            return Ok(None);
        }
        let line = self.lines.number();
        let split = split_in_place(self.lines.text().as_bytes(), self.separator, &self.separators, &mut self.fields);
        let text = if split.is_some() {
            self.lines.text()
        } else {
            self.unescape(line)?;
            &self.unescaped
        };
        Ok(Some(Record { line, is_unterminated: self.lines.is_unterminated(), text, fields: &self.fields }))
    }

    fn unescape(&mut self, first_line: u64) -> Outcome<()> {
        self.fields.clear();
        self.unescaped.clear();
        let (mut field, mut chunk) = (Vec::new(), [0; 512]);
        let first_shape = self.shape_of_line();
        loop {
            for mut input in [self.lines.text().as_bytes(), b"\n"] {
                while !input.is_empty() {
                    let (result, read, written) = self.parser.read_field(input, &mut chunk);
                    input = &input[read..];
                    field.extend_from_slice(&chunk[..written]);
                    self.budget.limits.check_item(self.unescaped.len() + field.len())?;
                    if let ReadFieldResult::Field { record_end } = result {
                        let start = self.unescaped.len();
                        self.unescaped.push_str(&decode(&field));
                        field.clear();
                        self.fields.push(start..self.unescaped.len());
                        if record_end {
                            return Ok(());
                        }
                        check_cells(self.fields.len(), first_line)?;
                    }
                }
            }
            if !self.lines.advance()? {
                return Err(Problem::corrupt(say!("a quote on line {} is never closed", first_line)).into());
            }
            if first_shape.is_some() && self.shape_of_line() == first_shape {
                return Err(Problem::corrupt(say!("a stray quote on line {} swallows the next row", first_line)).into());
            }
        }
    }

    /// The number of cells that the line has if its quotes are ignored, and the first that is a URL.
    fn shape_of_line(&self) -> Option<(usize, usize)> {
        let cells = || self.lines.text().split(char::from(self.separator));
        let url = cells().position(|cell| has_web_scheme(cell.trim_start_matches('"')))?;
        Some((cells().count(), url))
    }
}

fn check_cells(cells: usize, line: u64) -> Result<(), Problem> {
    if cells >= MOST_CELLS {
        let message = say!("Line {} has more than the limit of {} cells. Send one link a row.", line, MOST_CELLS);
        return Err(Problem::too_large(message));
    }
    Ok(())
}

/// `None` declines.
fn split_in_place(
    line: &[u8],
    separator: u8,
    separators: &ByteSet<1, 0>,
    fields: &mut Vec<Range<usize>>,
) -> Option<()> {
    fields.clear();
    let mut start = 0;
    while fields.len() < MOST_CELLS {
        let end = if line.get(start) == Some(&b'"') {
            let quote = start + 1 + QUOTE.find(&line[start + 1..])?;
            fields.push(start + 1..quote);
            quote + 1
        } else {
            let end = separators.find(&line[start..]).map_or(line.len(), |length| start + length);
            fields.push(start..end);
            end
        };
        match line.get(end) {
            None => return Some(()),
            Some(next) if *next == separator => start = end + 1,
            Some(_) => return None,
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(2000))]
        #[test]
        fn equals_the_csv_crate(text in r#"[aé ,,""\n]{0,24}"#) {
            let budget = Budget::default();
            let mut records = CsvRows::new(&text.as_bytes().into(), b',', &budget).unwrap();
            let mut ours = Vec::new();
            let is_whole = loop {
                match records.next() {
                    Ok(Some(record)) => ours.push((0..record.len()).map(|at| record.get(at).to_owned()).collect::<Vec<_>>()),
                    ended => break ended.is_ok(),
                }
            };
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

//! The first lines of a text, each split by the separator that gives it the most cells.

use super::csv::{CsvSplitter, split_in_place};
use super::header::TopLine;
use super::source::RowSource;
use crate::budget::Budget;
use crate::read::blob::decode;
use crate::read::chunks::for_each_line;
use crate::read::lines::{Lines, TextLine};
use crate::scratch::Blob;
use crate::words::Outcome;

/// A sample ends at this many lines or bytes.
const LINES: usize = 200;
const BYTES: usize = 1 << 20;
/// A sample has at least this many lines, however long they are, so that it shows a header and its rows.
const FEWEST_LINES: usize = 3;
/// At most this much of a line is split into cells.
const SPLIT_BYTES: usize = 1 << 16;
pub const SEPARATORS: [u8; 4] = *b"|,;\t";
/// This control character stands in for the separator of a table with one column, in which a comma is part of the URL.
const NO_SEPARATOR: u8 = 0x1f;

/// The first lines of a file, each split by the separator that gives it the most cells.
#[derive(Default)]
pub struct Sample {
    pub top: Vec<TopLine>,
    /// For each line, how the table's rows would be read if that line were its header.
    pub sources: Vec<RowSource>,
}

impl Sample {
    pub fn of_text(blob: &Blob, budget: &Budget) -> Outcome<Self> {
        let mut sample = Self::default();
        let mut separators = SEPARATORS.to_vec();
        let mut bytes = 0;
        for_each_line(blob, budget, |TextLine { number, text, .. }| {
            if sample.top.is_empty()
                && let Some(separator) = declared_separator(text)
            {
                separators = vec![separator];
            } else if !is_empty_row(text) {
                let (separator, cells) = widest_split(text, &separators);
                bytes += text.len();
                sample.top.push(TopLine { number, text: text.to_owned(), cells });
                sample.sources.push(RowSource::Csv { separator });
            }
            Ok(sample.has_room(bytes))
        })?;
        Ok(sample)
    }

    pub fn of_sheet(rows: &Blob, budget: &Budget) -> Outcome<Self> {
        let mut sample = Self::default();
        let mut bytes = 0;
        RowSource::Stored.for_each(rows, 0, budget, |record| {
            let cells: Vec<String> = record.cells().map(str::to_owned).collect();
            bytes += record.text.len();
            sample.top.push(TopLine { number: record.line, text: cells.join("\t"), cells });
            sample.sources.push(RowSource::Stored);
            Ok(sample.has_room(bytes))
        })?;
        Ok(sample)
    }

    fn has_room(&self, bytes: usize) -> bool {
        self.top.len() < LINES && (bytes < BYTES || self.top.len() < FEWEST_LINES)
    }

    /// Returns the complete rows from index `first` on, split with the separator of the line at `index`.
    pub fn rows_from(&self, index: usize, first: usize, budget: &Budget) -> Vec<Vec<String>> {
        let lines = self.top.get(first..).unwrap_or_default();
        let RowSource::Csv { separator } = self.sources[index] else {
            return lines.iter().map(|line| line.cells.clone()).collect();
        };
        let text: Vec<&str> = lines.iter().map(|line| line.text.as_str()).collect();
        let mut rows = Vec::new();
        let text = text.join("\n");
        let (mut splitter, mut lines) = (CsvSplitter::new(separator), Lines::new(&text, 0, &budget.limits));
        while let Ok(Some(record)) = splitter.next(&mut lines) {
            rows.push(record.cells().map(str::to_owned).collect());
        }
        rows
    }

    /// Returns whether every line, the header included, stands whole inside one pair of quotes.
    pub fn has_rows_in_quotes(&self) -> bool {
        let is_quoted_row = |line: &TopLine| match line.cells.as_slice() {
            [only] => line.text.starts_with('"') && widest_split(only, &SEPARATORS).1.len() > 1,
            _ => false,
        };
        let is_header = self.top.first().is_some_and(|line| !line.text.contains("://"));
        is_header && self.top.len() > 1 && self.top.iter().all(is_quoted_row)
    }
}

/// Reads Excel's `sep=;` line.
fn declared_separator(line: &str) -> Option<u8> {
    match line.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] if separator.is_ascii() => Some(*separator),
        _ => None,
    }
}

fn widest_split(line: &str, separators: &[u8]) -> (u8, Vec<String>) {
    let present = separators.iter().filter(|separator| line.as_bytes().contains(separator));
    let widest = present.map(|separator| (*separator, split(line, *separator))).max_by_key(|(_, cells)| cells.len());
    widest.filter(|(_, cells)| cells.len() > 1).unwrap_or_else(|| (NO_SEPARATOR, split(line, NO_SEPARATOR)))
}

/// Returns whether all cells of a line are empty. A lone quote is not empty: it belongs to a cell of several lines.
fn is_empty_row(line: &str) -> bool {
    let is_empty = |cell: &str| matches!(cell.trim(), "" | "\"\"");
    line.split(SEPARATORS.map(char::from)).all(is_empty)
}

pub fn split(line: &str, separator: u8) -> Vec<String> {
    if !line.contains('"') {
        return line.split(char::from(separator)).take(SPLIT_BYTES).map(|cell| cell.trim().to_owned()).collect();
    }
    let mut fields = Vec::new();
    if line.len() <= SPLIT_BYTES
        && !line.starts_with('\u{feff}')
        && split_in_place(line.as_bytes(), separator, &mut fields) == Some(line.len())
    {
        return fields.into_iter().map(|field| line[field].trim().to_owned()).collect();
    }
    let start = &line.as_bytes()[..line.len().min(SPLIT_BYTES)];
    let mut reader = csv::ReaderBuilder::new().delimiter(separator).has_headers(false).from_reader(start);
    let record = reader.byte_records().next().and_then(Result::ok).unwrap_or_default();
    record.iter().map(|cell| decode(cell).trim().to_owned()).collect()
}

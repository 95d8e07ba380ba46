//! Where a table's rows come from: CSV text, or rows that were stored because their source, a sheet or JSON, cannot be
//! read twice cheaply.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use super::csv::CsvSplitter;
use super::record::Record;
use crate::budget::Budget;
use crate::read::blob::Spool;
use crate::read::chunks::for_each_chunk;
use crate::scratch::{Blob, ReadSeek};
use crate::words::Outcome;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowSource {
    Csv {
        separator: u8,
    },
    /// The rows of a sheet or of JSON, as [`RowWriter`] stored them.
    Stored,
}

impl RowSource {
    /// Gives each row below the first `lines_above` lines to `take`, for as long as that returns true.
    /// Blank rows are left out.
    pub fn for_each(
        self,
        blob: &Blob,
        lines_above: u64,
        budget: &Budget,
        mut take: impl FnMut(&Record<'_>) -> Outcome<bool>,
    ) -> Outcome<()> {
        match self {
            Self::Csv { separator } => {
                let mut splitter = CsvSplitter::new(separator);
                let is_whole = for_each_chunk(blob, budget, |lines| {
                    lines.skip_through(lines_above)?;
                    splitter.for_each(lines, &mut take)
                })?;
                if is_whole {
                    splitter.finish()?;
                }
            }
            Self::Stored => {
                let mut rows = StoredRows::new(blob, budget)?;
                while let Some(record) = rows.next()? {
                    if record.line > lines_above && !take(&record)? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// Returns the rows as the text that a spreadsheet would paste, for a sheet into which a list was typed.
    pub fn as_pasted(self, blob: &Blob, budget: &Budget) -> Outcome<Blob> {
        let mut text = Spool::new(budget);
        let mut lines_written = 0;
        self.for_each(blob, 0, budget, |record| {
            let blank_lines = record.line.saturating_sub(lines_written + 1);
            let cells: Vec<String> = record.cells().map(|cell| cell.replace(['\t', '\n', '\r'], " ")).collect();
            lines_written = record.line;
            text.write(format!("{}{}\n", "\n".repeat(blank_lines as usize), cells.join("\t")).as_bytes())?;
            Ok(true)
        })?;
        text.finish()
    }
}

/// Writes rows to scratch space. A row is its line, its number of cells, the end of each cell, and then the cells'
/// text.
pub struct RowWriter<'a> {
    spool: Spool<'a>,
    bytes: Vec<u8>,
}

impl<'a> RowWriter<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { spool: Spool::new(budget), bytes: Vec::new() }
    }

    pub fn push(&mut self, line: u64, cells: &[String]) -> Outcome<()> {
        self.bytes.clear();
        self.bytes.extend((line as u32).to_le_bytes());
        self.bytes.extend((cells.len() as u32).to_le_bytes());
        let mut end = 0;
        for cell in cells {
            end += cell.len();
            self.bytes.extend(u32::try_from(end).map_err(io::Error::other)?.to_le_bytes());
        }
        self.bytes.extend(cells.iter().flat_map(|cell| cell.bytes()));
        self.spool.write(&self.bytes)
    }

    pub fn finish(self) -> Outcome<Blob> {
        self.spool.finish()
    }
}

struct StoredRows<'a> {
    file: BufReader<Box<dyn ReadSeek>>,
    budget: &'a Budget,
    text: String,
    fields: Vec<Range<usize>>,
}

impl<'a> StoredRows<'a> {
    pub fn new(blob: &Blob, budget: &'a Budget) -> io::Result<Self> {
        budget.begin_pass(blob.size()?);
        Ok(Self { file: BufReader::new(blob.open()?), budget, text: String::new(), fields: Vec::new() })
    }

    pub fn next(&mut self) -> io::Result<Option<Record<'_>>> {
        if self.file.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let line = u64::from(self.number()?);
        self.fields.clear();
        let mut start = 0;
        for _ in 0..self.number()? {
            let end = self.number()? as usize;
            self.fields.push(start..end);
            start = end;
        }
        self.text.clear();
        self.file.by_ref().take(start as u64).read_to_string(&mut self.text)?;
        self.budget.advance(start);
        Ok(Some(Record { line, is_unterminated: false, text: &self.text, fields: &self.fields }))
    }

    fn number(&mut self) -> io::Result<u32> {
        let mut bytes = [0; 4];
        self.file.read_exact(&mut bytes)?;
        Ok(u32::from_le_bytes(bytes))
    }
}

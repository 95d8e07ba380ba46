//! Where a table's rows come from.

use super::csv::CsvSplitter;
use super::record::Record;
use super::stored::StoredRows;
use crate::budget::Budget;
use crate::read::blob::Spool;
use crate::read::chunks::for_each_chunk;
use crate::scratch::Blob;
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

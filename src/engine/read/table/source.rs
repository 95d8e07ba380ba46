//! Where a table's rows come from.

use super::csv::CsvRows;
use super::record::Record;
use super::stored::StoredRows;
use crate::budget::Budget;
use crate::read::blob::Spool;
use crate::scratch::Blob;
use crate::words::Outcome;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowSource {
    Csv {
        separator: u8,
    },
    /// A sheet's or JSON's rows, in the form of [`super::stored`].
    Stored,
}

pub enum Records<'a> {
    Csv(Box<CsvRows<'a>>),
    Stored { rows: StoredRows<'a>, lines_above: u64 },
}

impl RowSource {
    /// The rows below the first `lines_above` lines.
    pub fn open<'a>(self, blob: &Blob, lines_above: u64, budget: &'a Budget) -> Outcome<Records<'a>> {
        Ok(match self {
            Self::Csv { separator } => {
                let mut rows = CsvRows::new(blob, separator, budget)?;
                rows.skip_lines(lines_above)?;
                Records::Csv(rows.into())
            }
            Self::Stored => Records::Stored { rows: StoredRows::new(blob, budget)?, lines_above },
        })
    }

    /// The rows as a spreadsheet pastes them, for a sheet into which a list was typed.
    pub fn as_pasted(self, blob: &Blob, budget: &Budget) -> Outcome<Blob> {
        let mut text = Spool::new(budget);
        let mut lines_written = 0;
        self.open(blob, 0, budget)?.for_each(|record| {
            let blank_lines = record.line.saturating_sub(lines_written + 1);
            let cells: Vec<String> = record.cells().map(|cell| cell.replace(['\t', '\n', '\r'], " ")).collect();
            lines_written = record.line;
            text.write(format!("{}{}\n", "\n".repeat(blank_lines as usize), cells.join("\t")).as_bytes())?;
            Ok(true)
        })?;
        text.finish()
    }
}

impl Records<'_> {
    /// Gives each row that is not blank to `take`, for as long as that returns true.
    #[inline]
    pub fn for_each(self, mut take: impl FnMut(&Record<'_>) -> Outcome<bool>) -> Outcome<()> {
        match self {
            Self::Csv(mut rows) => {
                while let Some(record) = rows.next()? {
                    if !record.is_blank() && !take(&record)? {
                        break;
                    }
                }
            }
            Self::Stored { mut rows, lines_above } => {
                while let Some(record) = rows.next()? {
                    if record.line > lines_above && !take(&record)? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}

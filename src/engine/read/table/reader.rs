//! Streams a table's rows, and checks that each still has the shape that was decided on.

use super::chains::Chain;
use super::csv::CsvSplitter;
use super::layout::Layout;
use super::names::Header;
use super::record::Record;
use super::rows::Rows;
use super::search_figures::PageFigures;
use super::source::RowSource;
use crate::budget::Budget;
use crate::read::chunks::{ChunkReader, read_in_sequence};
use crate::read::lines::Lines;
use crate::read::raw::{Reading, Sink};
use crate::say;
use crate::scratch::Blob;
use crate::words::{Outcome, Problem};

#[derive(Debug)]
pub struct Table {
    pub source: RowSource,
    /// The number of lines above the first row: the header, and any titles above it.
    pub lines_above: u64,
    pub width: usize,
    pub layout: Layout,
}

impl Table {
    pub(super) fn new(
        blob: &Blob,
        source: RowSource,
        lines_above: u64,
        header: &Header,
        mut layout: Layout,
        budget: &Budget,
    ) -> Outcome<Self> {
        if let Some(responses) = &mut layout.responses {
            source.for_each(blob, lines_above, budget, |record| {
                responses.add(record);
                Ok(true)
            })?;
            layout.shape.has_status_column = true;
        }
        Ok(Self { source, lines_above, width: header.names.len(), layout })
    }

    /// Returns `None` unless the table is CSV text, which can be cut into chunks at line ends.
    pub fn chunk_reader(&self) -> Option<CsvReader<'_>> {
        match self.source {
            _ if self.layout.refusal.is_some() => None,
            RowSource::Csv { separator } => Some(CsvReader::new(self, separator)),
            RowSource::Stored => None,
        }
    }

    pub fn read(&self, blob: &Blob, sink: &mut impl Sink, budget: &Budget) -> Outcome<Reading> {
        if let Some(refusal) = &self.layout.refusal {
            return Err(refusal.clone().into());
        }
        if let Some(reader) = self.chunk_reader() {
            return read_in_sequence(reader, blob, sink, budget);
        }
        let mut rows = Rows::new(&self.layout);
        self.source.for_each(blob, self.lines_above, budget, |record| {
            if !self.is_comment(record) {
                rows.take(record, sink)?;
            }
            Ok(!sink.has_enough())
        })?;
        Ok(rows.finish())
    }

    /// Calls `take` for each row, if this is Search Console's table of pages.
    pub fn read_figures(&self, blob: &Blob, budget: &Budget, mut take: impl FnMut(PageFigures<'_>)) -> Outcome<()> {
        let Some(columns) = self.layout.search_columns else { return Ok(()) };
        self.source.for_each(blob, self.lines_above, budget, |record| {
            take(columns.figures_in(record));
            Ok(true)
        })
    }

    #[inline]
    fn is_comment(&self, record: &Record<'_>) -> bool {
        self.layout.profile.has_comments && record.get(0).starts_with("# ") && record.len() < self.width
    }

    /// Refuses a row that is cut short or has too many cells. Some exports leave a field off some rows, so a row as
    /// short as an earlier one (`short_width`) is not damaged.
    #[cold]
    fn check_width(&self, record: &Record<'_>, separator: u8, short_width: Option<usize>) -> Result<(), Problem> {
        let line = record.line;
        let is_short = record.len() < self.width && Some(record.len()) != short_width;
        if record.is_unterminated && (is_short || record.lacks_last_quoted_field()) {
            return Err(Problem::corrupt(say!("line {} breaks off", line)));
        }
        // A URL cannot hold a tab, so with tabs a further cell is only a remark and the link is still certain.
        if separator != b'\t' && (self.width..record.len()).any(|column| !record.get(column).trim().is_empty()) {
            return Err(Problem::invalid(say!(
                "Line {} has {} cells, but the header has {}, so its link cannot be told. \
                 Put quotes around cells that hold `{}`, or export the file again.",
                line,
                record.len(),
                self.width,
                char::from(separator)
            )));
        }
        Ok(())
    }
}

pub struct CsvReader<'a> {
    table: &'a Table,
    splitter: CsvSplitter,
    rows: Rows<'a>,
    /// The number of cells in the last row that had fewer than the header.
    short_width: Option<usize>,
}

impl<'a> CsvReader<'a> {
    fn new(table: &'a Table, separator: u8) -> Self {
        Self { table, splitter: CsvSplitter::new(separator), rows: Rows::new(&table.layout), short_width: None }
    }
}

impl ChunkReader for CsvReader<'_> {
    fn midway(&self) -> Self {
        Self::new(self.table, self.splitter.separator)
    }

    fn read(&mut self, lines: &mut Lines<'_>, sink: &mut impl Sink) -> Outcome<()> {
        let Self { table, splitter, rows, short_width } = self;
        let separator = splitter.separator;
        lines.skip_through(table.lines_above)?;
        splitter.for_each(lines, |record| {
            if table.is_comment(record) {
                return Ok(true);
            }
            if record.len() > table.width || record.is_unterminated {
                table.check_width(record, separator, *short_width)?;
            }
            if record.len() < table.width {
                *short_width = Some(record.len());
            }
            rows.take(record, sink)?;
            Ok(!sink.has_enough())
        })?;
        Ok(())
    }

    fn leads_into(&self, _: &Self) -> bool {
        !self.splitter.is_inside_a_record()
    }

    fn append(&mut self, later: Self) {
        self.splitter.append(later.splitter);
        self.rows.append(later.rows);
        self.short_width = later.short_width.or(self.short_width);
    }

    fn finish(self, _: &mut impl Sink) -> Outcome<Reading> {
        self.splitter.finish()?;
        let mut reading = self.rows.finish();
        reading.notes.extend(
            self.splitter
                .rows_in_cells
                .doubt("These lines look like rows, but stand inside a quoted cell, and were not counted"),
        );
        Ok(reading)
    }
}

/// A table that is read as a redirect check or as a redirect map, and not as links.
pub struct RedirectRows<'a> {
    pub(in crate::read) table: &'a Table,
    pub(in crate::read) blob: &'a Blob,
}

impl RedirectRows<'_> {
    /// Returns whether this is a table of URLs with statuses, and so could be a redirect check.
    pub fn has_chains(&self) -> bool {
        let layout = &self.table.layout;
        layout.source.is_none() && layout.chain.as_ref().is_some_and(|columns| columns.has_statuses())
    }

    pub fn may_be_a_map(&self) -> bool {
        self.table.layout.map.is_some()
    }

    /// Calls `take` with each row's line and chain.
    pub fn read_chains(&self, budget: &Budget, mut take: impl FnMut(u64, Chain<'_>) -> Outcome<()>) -> Outcome<()> {
        let Some(columns) = &self.table.layout.chain else { return Ok(()) };
        self.table.source.for_each(self.blob, self.table.lines_above, budget, |record| {
            take(record.line, columns.chain_in(record)).map(|()| true)
        })
    }

    /// Calls `take` with each row's old and new address, as they are written.
    pub fn read_map(&self, budget: &Budget, mut take: impl FnMut(&str, &str) -> Outcome<()>) -> Outcome<()> {
        let Some(columns) = self.table.layout.map else { return Ok(()) };
        self.table.source.for_each(self.blob, self.table.lines_above, budget, |record| {
            take(record.trimmed(Some(columns.old)), record.trimmed(Some(columns.new))).map(|()| true)
        })
    }
}

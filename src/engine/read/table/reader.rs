//! Streams a table's rows, and checks that each still has the shape that was decided on.

use super::layout::Layout;
use super::record::Record;
use super::rows::Rows;
use super::source::RowSource;
use crate::budget::Budget;
use crate::read::raw::{Reading, Sink};
use crate::say;
use crate::scratch::Blob;
use crate::words::{Outcome, Problem};

#[derive(Debug)]
pub struct Table {
    pub source: RowSource,
    /// The header and the title rows above it.
    pub lines_above: u64,
    pub width: usize,
    pub layout: Layout,
}

impl Table {
    pub fn read(&self, blob: &Blob, sink: &mut impl Sink, budget: &Budget) -> Outcome<Reading> {
        let mut rows = Rows::new(&self.layout, sink);
        let mut consumed = 0;
        let mut short_width = 0;
        self.source.open(blob, self.lines_above, budget)?.for_each(|record| {
            if self.layout.profile.has_comments && record.get(0).starts_with("# ") && record.len() < self.width {
                return Ok(true);
            }
            consumed += 1;
            if let RowSource::Csv { separator } = self.source {
                self.check_width(record, separator, short_width)?;
            }
            if record.len() < self.width {
                short_width = record.len();
            }
            rows.take(record)?;
            Ok(!rows.sink.has_enough())
        })?;
        Ok(rows.finish(consumed))
    }

    /// Some exports leave a field off some rows, so `short_width`, which was seen before, is no damage.
    #[inline]
    fn check_width(&self, record: &Record<'_>, separator: u8, short_width: usize) -> Result<(), Problem> {
        let line = record.line;
        let is_short = record.len() < self.width && record.len() != short_width;
        if record.is_unterminated && (is_short || record.lacks_last_quoted_field()) {
            return Err(Problem::corrupt(say!("line {} breaks off", line)));
        }
        // No URL holds a tab, so there a further cell is only a remark.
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

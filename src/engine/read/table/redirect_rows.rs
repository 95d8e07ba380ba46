//! Reads a table as a redirect check or as a redirect map, and not as links.

use super::chains::Chain;
use super::reader::Table;
use crate::budget::Budget;
use crate::scratch::Blob;
use crate::words::Outcome;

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

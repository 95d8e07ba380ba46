//! Finds the hyperlink behind each cell of an xlsx sheet, where one hyperlink may cover a range of cells.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use calamine::{Dimensions, Hyperlink};

/// A cell's row and column.
type Place = (u32, u32);

/// Finds the hyperlink behind each cell of a sheet. One hyperlink may cover a range of cells.
#[derive(Default)]
pub struct Hyperlinks {
    by_first_cell: HashMap<Place, String>,
    /// The ranges of several cells that start below the current row, sorted so that the next to start is last.
    waiting: Vec<(Dimensions, String)>,
    /// The ranges that have started, by their first column.
    started: BTreeMap<u32, (Dimensions, String)>,
}

impl Hyperlinks {
    pub fn new(links: Vec<Hyperlink>) -> Self {
        let mut all = Self::default();
        for link in links {
            // A hyperlink without a target leads to another cell of the workbook.
            let Some(target) = link.target else { continue };
            let url = match link.location.filter(|fragment| !fragment.is_empty()) {
                Some(fragment) => format!("{target}#{fragment}"),
                None => target,
            };
            if link.range.start != link.range.end {
                all.waiting.push((link.range, url.clone()));
            }
            all.by_first_cell.insert(link.range.start, url);
        }
        all.waiting.sort_by_key(|(range, _)| Reverse(range.start));
        all
    }

    /// Returns the hyperlink of a cell. Cells must come in reading order. The blank part of a merged cell has no link.
    pub fn take(&mut self, (row, column): Place, has_text: bool) -> Option<String> {
        if let Some(url) = self.by_first_cell.remove(&(row, column)) {
            return Some(url);
        }
        while let Some((range, url)) = self.waiting.pop_if(|(range, _)| range.start.0 <= row) {
            self.started.insert(range.start.1, (range, url));
        }
        loop {
            let (&first_column, (range, url)) = self.started.range(..=column).next_back()?;
            if range.end.0 >= row {
                return (has_text && range.end.1 >= column).then(|| url.clone());
            }
            self.started.remove(&first_column);
        }
    }
}

//! Reads workbooks. Each sheet is stored as rows of cells, with each hyperlink in place of its label, and is then read
//! like any table.

mod ods;
mod xls;
mod xlsx;

use std::io::Read;

use crate::budget::Budget;
use crate::link::host::starts_with_host;
use crate::read::archive::Zip;
use crate::read::refusal::Seems;
use crate::read::table::{RowWriter, hyperlink_formula};
use crate::read::typed::is_autolink;
use crate::read::typed::words::is_certain_link;
use crate::scratch::Blob;
use crate::words::{Mentions, Note, Outcome, Problem};

pub use xls::sheets as xls;

const ODS_TYPE: &[u8] = b"application/vnd.oasis.opendocument.spreadsheet";

/// Returns the sheets of a workbook, or `None` if the zip is an ordinary archive.
pub fn in_zip(blob: &Blob, zip: &mut Zip, budget: &Budget) -> Outcome<Option<Vec<InputSheet>>> {
    if zip.has("xl/workbook.xml") {
        xlsx::sheets(blob, zip, budget).map(Some)
    } else if is_ods(zip) {
        ods::sheets(zip, budget).map(Some)
    } else if zip.has("[Content_Types].xml") || zip.has("META-INF/manifest.xml") {
        Err(Seems::OfficeDocument.into())
    } else {
        Ok(None)
    }
}

fn is_ods(zip: &mut Zip) -> bool {
    let mut media_type = [0; ODS_TYPE.len()];
    let is_read = zip.archive.by_name("mimetype").is_ok_and(|mut member| member.read_exact(&mut media_type).is_ok());
    is_read && media_type == ODS_TYPE
}

/// No spreadsheet has more rows than this, or more columns than [`MOST_COLUMNS`].
const MOST_ROWS: u32 = 1 << 20;
pub const MOST_COLUMNS: u32 = 1 << 14;

pub struct InputSheet {
    pub name: String,
    pub cells: Outcome<SheetRows>,
}

pub struct SheetRows {
    pub rows: Blob,
    pub notes: Vec<Note>,
    /// The format's hyperlinks cannot be read, so a cell's text may be the label of one.
    pub hides_links: bool,
}

#[derive(Clone, Default)]
pub struct SheetCell {
    pub text: String,
    pub formula: Option<String>,
    pub hyperlink: Option<String>,
}

impl SheetCell {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.formula.is_none()
    }

    /// Returns what the cell links to, if that differs from what it shows.
    fn hidden_link(&self) -> Option<String> {
        let formula = self.formula.as_deref().unwrap_or_default();
        let link = match hyperlink_formula(formula) {
            Some(Some(target)) => Some(target),
            // The value of `=HYPERLINK(A2)` is its URL.
            Some(None) if is_certain_link(&self.text) => None,
            // The row reader refuses a formula that works out its URL, and says why.
            Some(None) => Some(format!("={}", formula.trim_start_matches("of:").trim_start_matches('='))),
            None => self.hyperlink.clone(),
        };
        link.filter(|link| *link != self.text)
    }

    /// Returns whether the cell is a domain line, such as `example.com`, that the spreadsheet made clickable.
    fn is_clickable_domain_line(&self) -> bool {
        let is_bare_host = starts_with_host(&self.text) && !self.text.contains('/');
        is_bare_host && self.hyperlink.as_ref().is_some_and(|link| is_autolink(&self.text, link))
    }
}

pub struct SheetWriter<'a> {
    rows: RowWriter<'a>,
    budget: &'a Budget,
    row_index: u32,
    row: Vec<String>,
    row_bytes: usize,
    behind_labels: Mentions,
}

impl<'a> SheetWriter<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self {
            rows: RowWriter::new(budget),
            budget,
            row_index: 0,
            row: Vec::new(),
            row_bytes: 0,
            behind_labels: Mentions::default(),
        }
    }

    /// Adds a cell. Cells must come in reading order, and rows and columns are counted from 0.
    pub fn put(&mut self, (row, column): (u32, u32), cell: SheetCell) -> Outcome<()> {
        let is_domain_line = self.row.is_empty() && cell.is_clickable_domain_line();
        let text = match cell.hidden_link().filter(|_| !is_domain_line) {
            Some(link) => {
                self.behind_labels.add(if cell.text.is_empty() { &link } else { &cell.text });
                link
            }
            None if cell.text.trim().is_empty() => return Ok(()),
            None => cell.text,
        };
        let is_out_of_order = row < self.row_index || (row == self.row_index && (column as usize) < self.row.len());
        if is_out_of_order || row >= MOST_ROWS || column >= MOST_COLUMNS {
            return Err(Problem::corrupt("its cells are out of order").into());
        }
        if row > self.row_index {
            self.end_row()?;
            self.row_index = row;
        }
        // The limit applies to the whole row, because many cells of a small file can share one long text.
        self.row_bytes += text.len();
        self.budget.limits.check_item(self.row_bytes)?;
        self.row.resize(column as usize, String::new());
        self.row.push(text);
        Ok(())
    }

    fn end_row(&mut self) -> Outcome<()> {
        if !self.row.is_empty() {
            self.rows.push(u64::from(self.row_index) + 1, &self.row)?;
        }
        self.row.clear();
        self.row_bytes = 0;
        Ok(())
    }

    pub fn finish(mut self) -> Outcome<SheetRows> {
        self.end_row()?;
        let rows = self.rows.finish()?;
        self.budget.spend_bytes(rows.size()?)?;
        let notes = self.behind_labels.routine("Read the hyperlink behind these cells").into_iter().collect();
        Ok(SheetRows { rows, notes, hides_links: false })
    }
}

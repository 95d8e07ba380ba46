//! Streams the sheets of an xlsx file cell by cell.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, BufReader, Read};

use calamine::{DataRef, Dimensions, Hyperlink, Reader, Xlsx, XlsxError};

use super::{InputSheet, SheetCell, SheetRows, SheetWriter};
use crate::budget::Budget;
use crate::read::archive::Zip;
use crate::read::blob::damaged;
use crate::scratch::{Blob, ReadSeek};
use crate::words::{Outcome, Problem, Stop};

type XlsxWorkbook = Xlsx<BufReader<Box<dyn ReadSeek>>>;

pub fn sheets(blob: &Blob, zip: &mut Zip, budget: &Budget) -> Outcome<Vec<InputSheet>> {
    let has_hyperlinks = inspect(zip, budget)?;
    let mut workbook: XlsxWorkbook = Xlsx::new(BufReader::new(blob.open()?)).map_err(corrupt)?;
    let mut sheets = Vec::new();
    for name in workbook.sheet_names() {
        budget.spend_file()?;
        sheets.push(InputSheet { cells: cells(&mut workbook, &name, has_hyperlinks, budget), name });
    }
    Ok(sheets)
}

/// Checks every XML part against its checksum and our limits, which calamine does not do.
/// Returns whether any cell has a hyperlink.
fn inspect(zip: &mut Zip, budget: &Budget) -> Outcome<bool> {
    let declared = zip.archive.decompressed_size().unwrap_or_default();
    budget.check_bytes(declared.try_into().unwrap_or(u64::MAX))?;
    let (mut total, mut has_hyperlinks) = (0, false);
    let mut token = Vec::new();
    for index in 0..zip.archive.len() {
        let part = zip.member(index)?;
        let name = part.name_raw().to_ascii_lowercase();
        if !name.ends_with(b".xml") && !name.ends_with(b".rels") {
            continue;
        }
        let mut part = BufReader::new(part);
        loop {
            token.clear();
            let mut limited = part.by_ref().take(budget.limits.item_bytes.saturating_add(1));
            let read = limited.read_until(b'<', &mut token).map_err(damaged)?;
            if read == 0 {
                break;
            }
            total += read as u64;
            budget.limits.check_item(read)?;
            budget.check_bytes(total)?;
            has_hyperlinks |= starts_a_hyperlink(&token);
        }
    }
    Ok(has_hyperlinks)
}

/// `token` is the text from just after one `<` to the next.
fn starts_a_hyperlink(token: &[u8]) -> bool {
    let name = token.split(|byte| b"/> \t\r\n".contains(byte)).next().unwrap_or_default();
    name.rsplit(|byte| *byte == b':').next() == Some(b"hyperlink")
}

fn cells(workbook: &mut XlsxWorkbook, sheet: &str, has_hyperlinks: bool, budget: &Budget) -> Outcome<SheetRows> {
    let links = if has_hyperlinks { workbook.hyperlinks_by_sheet_name(sheet).map_err(corrupt)? } else { Vec::new() };
    let mut hyperlinks = Hyperlinks::new(links);
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(corrupt)?;
    let mut writer = SheetWriter::new(budget);
    while let Some(cell) = cells.next_cell_with_formula().map_err(corrupt)? {
        let text = text_of(cell.value);
        let hyperlink = hyperlinks.take(cell.pos, !text.is_empty());
        writer.put(cell.pos, SheetCell { text, formula: cell.formula, hyperlink })?;
    }
    writer.finish()
}

fn text_of(value: DataRef<'_>) -> String {
    match value {
        DataRef::String(text) => text,
        other => calamine::Data::from(other).to_string(),
    }
}

fn corrupt(error: XlsxError) -> Stop {
    match error {
        XlsxError::NotAWorksheet(_) => Problem::no_links("A chart sheet has no links.").into(),
        error => Problem::corrupt(crate::words::quote(&error.to_string())).into(),
    }
}

/// A cell's row and column.
type CellPosition = (u32, u32);

/// Finds the hyperlink behind each cell of a sheet. One hyperlink may cover a range of cells.
#[derive(Default)]
struct Hyperlinks {
    by_first_cell: HashMap<CellPosition, String>,
    /// The ranges of several cells that start below the current row, sorted so that the next to start is last.
    waiting: Vec<(Dimensions, String)>,
    /// The ranges that have started, by their first column.
    started: BTreeMap<u32, (Dimensions, String)>,
}

impl Hyperlinks {
    fn new(links: Vec<Hyperlink>) -> Self {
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
    fn take(&mut self, (row, column): CellPosition, has_text: bool) -> Option<String> {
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

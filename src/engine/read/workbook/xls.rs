//! Reads Excel's old binary format. calamine loads it whole, with its formulas but without its hyperlinks.
//!
//! While it opens the file, calamine copies a shared string into every cell that uses it, and offers no way to limit
//! that. Only the service's and the app's limits on memory bound it.

use std::collections::BTreeSet;
use std::io::BufReader;

use calamine::{CellType, Data, Range, Reader, Xls, XlsError, XlsOptions};

use super::{InputSheet, SheetCell, SheetRows, SheetWriter};
use crate::budget::{Budget, check_xls};
use crate::read::refusal::Seems;
use crate::say;
use crate::scratch::{Blob, ReadSeek};
use crate::words::{Outcome, Problem, Stop, grouped, quote};

/// calamine fills the whole rectangle around a sheet's cells, so a tiny file with one far cell could take gigabytes.
const MOST_CELLS: usize = 5_000_000;

type XlsWorkbook = Xls<BufReader<Box<dyn ReadSeek>>>;

pub fn sheets(blob: &Blob, budget: &Budget) -> Outcome<Vec<InputSheet>> {
    check_xls(blob.size()?)?;
    let mut options = XlsOptions::default();
    options.max_cells = MOST_CELLS;
    let mut workbook: XlsWorkbook = Xls::new_with_options(BufReader::new(blob.open()?), options).map_err(refusal)?;
    let mut sheets = Vec::new();
    for name in workbook.sheet_names() {
        budget.spend_file()?;
        sheets.push(InputSheet { cells: cells(&mut workbook, &name, budget), name });
    }
    Ok(sheets)
}

fn cells(workbook: &mut XlsWorkbook, sheet: &str, budget: &Budget) -> Outcome<SheetRows> {
    let values = workbook.worksheet_range(sheet).map_err(refusal)?;
    let formulas = workbook.worksheet_formula(sheet).map_err(refusal)?;
    let positions: BTreeSet<(u32, u32)> = used_positions(&values).chain(used_positions(&formulas)).collect();
    let mut writer = SheetWriter::new(budget);
    for position in positions {
        let text = values.get_value(position).map(Data::to_string).unwrap_or_default();
        let formula = formulas.get_value(position).filter(|formula| !formula.is_empty()).cloned();
        writer.put(position, SheetCell { text, formula, hyperlink: None })?;
    }
    Ok(SheetRows { hides_links: true, ..writer.finish()? })
}

/// Returns the row and column in the sheet of each cell that is not empty.
fn used_positions(range: &Range<impl CellType>) -> impl Iterator<Item = (u32, u32)> {
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().map(move |(row, column, _)| (top + row as u32, left + column as u32))
}

fn refusal(error: XlsError) -> Stop {
    match error {
        // An xlsx file with a password has the same container as xls, and so have Word files and Outlook mails.
        XlsError::Password => Seems::LockedWorkbook.into(),
        // calamine does not export this error's type, so only its debug text can identify it.
        XlsError::Cfb(cause) if format!("{cause:?}").starts_with("StreamNotFound") => Seems::LockedWorkbook.into(),
        XlsError::CellLimitExceeded { .. } => {
            let most = grouped(MOST_CELLS as u64);
            Problem::too_large(say!(
                "The xls file spans more than the limit of {} cells. Save it as xlsx or CSV.",
                most
            ))
            .into()
        }
        error => Problem::corrupt(quote(&error.to_string())).into(),
    }
}

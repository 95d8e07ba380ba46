//! Reads Excel's old binary format. calamine loads it whole, with its formulas but without its hyperlinks.

use std::collections::BTreeMap;
use std::io::BufReader;

use calamine::{Reader, Xls, XlsError, XlsOptions};

use super::{Cell, Cells, Sheet, SheetWriter};
use crate::budget::{Budget, check_xls};
use crate::read::refusal::Seems;
use crate::say;
use crate::scratch::{Blob, ReadSeek};
use crate::words::{Outcome, Problem, Stop, grouped, quote};

/// calamine fills the whole rectangle around a sheet's cells, so a tiny file with one far cell could take gigabytes.
const MOST_CELLS: usize = 5_000_000;

type Workbook = Xls<BufReader<Box<dyn ReadSeek>>>;

pub fn sheets(blob: &Blob, budget: &Budget) -> Outcome<Vec<Sheet>> {
    check_xls(blob.size()?)?;
    let mut options = XlsOptions::default();
    options.max_cells = MOST_CELLS;
    let mut workbook: Workbook = Xls::new_with_options(BufReader::new(blob.open()?), options).map_err(refusal)?;
    let mut sheets = Vec::new();
    for name in workbook.sheet_names() {
        budget.spend_file()?;
        sheets.push(Sheet { cells: cells(&mut workbook, &name, budget), name });
    }
    Ok(sheets)
}

fn cells(workbook: &mut Workbook, sheet: &str, budget: &Budget) -> Outcome<Cells> {
    let mut cells: BTreeMap<(u32, u32), Cell> = BTreeMap::new();
    let place = |start: Option<(u32, u32)>, row: usize, column: usize| {
        let (top, left) = start.unwrap_or_default();
        (top + row as u32, left + column as u32)
    };
    let values = workbook.worksheet_range(sheet).map_err(refusal)?;
    for (row, column, value) in values.used_cells() {
        cells.entry(place(values.start(), row, column)).or_default().text = value.to_string();
    }
    let formulas = workbook.worksheet_formula(sheet).map_err(refusal)?;
    for (row, column, formula) in formulas.used_cells() {
        cells.entry(place(formulas.start(), row, column)).or_default().formula = Some(formula.clone());
    }
    let mut writer = SheetWriter::new(budget);
    cells.into_iter().try_for_each(|(position, cell)| writer.put(position, cell))?;
    Ok(Cells { hides_links: true, ..writer.finish()? })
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

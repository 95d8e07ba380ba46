//! The workbook, written row by row in constant memory.

use std::io::{self, Seek, Write};
use std::path::Path;

use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::cell::Cell;
use super::model::Answer;
use super::sheets::{self, Sheet};

/// Excel's limits. The header takes one of its rows.
const ROWS_IN_A_SHEET: u32 = (1 << 20) - 1;
const CHARS_IN_A_CELL: usize = 32_767;
const CUT: &str = "… [cut: too long for a cell; the CSV and JSON have it whole]";

pub fn write(answer: &Answer, out: &mut impl Write, scratch: &Path) -> io::Result<()> {
    let mut workbook = Workbook::new();
    workbook.set_tempdir(scratch).map_err(io::Error::other)?;
    for sheet in sheets::workbook(answer)? {
        add(&mut workbook, sheet, ROWS_IN_A_SHEET).map_err(io::Error::other)?;
    }
    // A zip is written by seeking, which a pipe cannot do.
    let mut file = tempfile::tempfile_in(scratch)?;
    workbook.save_to_writer(&mut file).map_err(io::Error::other)?;
    file.rewind()?;
    io::copy(&mut file, out).map(drop)
}

fn add(workbook: &mut Workbook, sheet: Sheet<'_>, rows_in_a_sheet: u32) -> Result<(), XlsxError> {
    let mut rows = sheet.rows.peekable();
    for part in 1.. {
        let worksheet = workbook.add_worksheet_with_constant_memory()?;
        worksheet.set_name(if part == 1 { sheet.name.to_owned() } else { format!("{} {part}", sheet.name) })?;
        write_header(worksheet, sheet.columns)?;
        let mut last_row = 0;
        for (row, cells) in (1..=rows_in_a_sheet).zip(&mut rows) {
            (0..).zip(cells?).try_for_each(|(column, cell)| write_cell(worksheet, row, column, cell))?;
            last_row = row;
        }
        worksheet.autofilter(0, 0, last_row, sheet.columns.len() as u16 - 1)?;
        if rows.peek().is_none() {
            break;
        }
    }
    Ok(())
}

fn write_header(worksheet: &mut Worksheet, columns: &[&str]) -> Result<(), XlsxError> {
    for (column, name) in (0..).zip(columns) {
        let width = match *name {
            "value" | "detail" => 70,
            "url" | "resolved" | "source" | "page" | "first_page" | "suggested" | "message" | "example" | "advice"
            | "text" | "why" => 56,
            "item" | "host" | "anchor" | "file" => 30,
            _ => 18,
        };
        worksheet.set_column_width(column, width)?.write_string_with_format(
            0,
            column,
            *name,
            &Format::new().set_bold(),
        )?;
    }
    worksheet.set_freeze_panes(1, 0).map(drop)
}

fn write_cell(worksheet: &mut Worksheet, row: u32, column: u16, cell: Cell) -> Result<(), XlsxError> {
    match cell {
        Cell::Empty => return Ok(()),
        Cell::Flag(flag) => worksheet.write_boolean(row, column, flag),
        Cell::Number(number) => worksheet.write_number(row, column, number),
        Cell::Text(text) if text.len() > CHARS_IN_A_CELL && text.encode_utf16().count() > CHARS_IN_A_CELL => {
            let kept = text.get(..text.floor_char_boundary(CHARS_IN_A_CELL - CUT.len())).unwrap_or_default();
            worksheet.write_string(row, column, [kept, CUT].concat())
        }
        Cell::Text(text) => worksheet.write_string(row, column, text),
    }
    .map(drop)
}

#[cfg(test)]
mod tests {
    use calamine::{Reader, Xlsx};

    use super::*;

    #[test]
    fn a_long_table_continues_on_another_sheet() {
        let rows = Box::new((1..=5u64).map(|number| Ok(vec![number.into()])));
        let mut workbook = Workbook::new();
        add(&mut workbook, Sheet { name: "Links", columns: &["line"], rows }, 3).unwrap();
        let mut read = Xlsx::new(io::Cursor::new(workbook.save_to_buffer().unwrap())).unwrap();
        let mut column =
            |sheet| read.worksheet_range(sheet).unwrap().rows().map(|row| row[0].to_string()).collect::<Vec<_>>();
        assert_eq!(column("Links"), ["line", "1", "2", "3"]);
        assert_eq!(column("Links 2"), ["line", "4", "5"]);
    }
}

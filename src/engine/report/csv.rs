//! CSV that a spreadsheet opens as text.

use std::io::{self, Write};

use super::breakdown::top_of_csv;
use super::cell::{BYTE_ORDER_MARK, Cell, push_csv};
use super::model::Answer;
use super::sheets::{self, Sheet};

pub fn write(answer: &Answer, out: &mut impl Write) -> io::Result<()> {
    if let Some(compared) = &answer.comparison {
        let sheet = sheets::changed_backlinks(answer).map_or_else(|| sheets::changed_links(compared), Ok)?;
        return write_sheet(sheet, out);
    }
    if answer.is_summary {
        return write_sheet(sheets::issues(answer), out);
    }
    if answer.has_only_checks() {
        return write_sheet(sheets::old_urls(answer), out);
    }
    let top = top_of_csv();
    out.write_all(&top[BYTE_ORDER_MARK.len()..])?;
    answer.reports().try_for_each(|report| report.breakdown.bytes.copy_to(top.len(), out))
}

pub fn write_sheet(sheet: Sheet<'_>, out: &mut impl Write) -> io::Result<()> {
    write!(out, "{}\r\n", sheet.columns.join(","))?;
    let mut line = Vec::new();
    for row in sheet.rows {
        line.clear();
        for cell in row? {
            match cell {
                Cell::Empty => {}
                Cell::Text(text) => push_csv(&mut line, &text),
                Cell::Number(number) => write!(line, "{number}")?,
                Cell::Flag(flag) => write!(line, "{flag}")?,
            }
            line.push(b',');
        }
        line.pop();
        out.write_all(&line)?;
        out.write_all(b"\r\n")?;
    }
    Ok(())
}

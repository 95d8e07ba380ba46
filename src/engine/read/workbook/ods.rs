//! Streams OpenDocument sheets from their XML. calamine would hold a sheet whole in memory, and drop its hyperlinks.

use std::io::BufReader;

use quick_xml::events::{BytesStart, Event};

use super::{InputSheet, MOST_COLUMNS, SheetCell, SheetWriter};
use crate::budget::Budget;
use crate::read::archive::{Zip, refusal};
use crate::read::token_guard::TokenGuard;
use crate::read::xml::{self, attribute};
use crate::scratch::Blob;
use crate::words::{Outcome, Problem};

pub fn sheets(zip: &mut Zip, budget: &Budget) -> Outcome<Vec<InputSheet>> {
    let content = Blob::spool(zip.archive.by_name("content.xml").map_err(refusal)?, budget)?;
    let guard = TokenGuard::new(budget.limits);
    let mut reader = xml::reader(BufReader::new(guard.attach(content.valid_text(budget)?)));
    let mut buffer = Vec::new();
    let mut sheets = Vec::new();
    let mut open: Option<OpenSheet<'_>> = None;
    loop {
        buffer.clear();
        let line = guard.token_at(reader.buffer_position() as usize);
        match (reader.read_event_into(&mut buffer).map_err(|error| xml::refusal(error, line))?, &mut open) {
            (Event::Start(element), None) if element.name().as_ref() == "table:table" => {
                budget.spend_file()?;
                open = Some(OpenSheet::new(attribute(&element, "table:name").unwrap_or_default(), budget));
            }
            (Event::End(element), open) if element.name().as_ref() == "table:table" => {
                sheets.extend(open.take().map(|sheet| InputSheet { name: sheet.name, cells: sheet.writer.finish() }));
            }
            (Event::Start(_), Some(sheet)) if sheet.runs.len() > MOST_COLUMNS as usize => {
                return Err(Problem::corrupt("a row has more cells than any sheet").into());
            }
            (Event::Start(element), Some(sheet)) => sheet.start(&element),
            (Event::End(element), Some(sheet)) => sheet.end(element.name().as_ref())?,
            (Event::Text(text), Some(sheet)) => sheet.add_text(&text, budget)?,
            (Event::GeneralRef(name), Some(sheet)) => sheet.add_text(&xml::entity(&name), budget)?,
            (Event::Eof, None) if !sheets.is_empty() => return Ok(sheets),
            (Event::Eof, _) => return Err(Problem::corrupt("it has no whole sheet, or has a password").into()),
            _ => {}
        }
    }
}

/// A cell that is repeated over `length` columns, starting at `column`.
struct Run {
    column: u32,
    length: u32,
    cell: SheetCell,
}

struct OpenSheet<'a> {
    name: String,
    writer: SheetWriter<'a>,
    row: u32,
    row_repeats: u32,
    column: u32,
    runs: Vec<Run>,
    is_in_paragraph: bool,
    is_in_comment: bool,
}

impl<'a> OpenSheet<'a> {
    fn new(name: String, budget: &'a Budget) -> Self {
        let writer = SheetWriter::new(budget);
        Self {
            name,
            writer,
            row: 0,
            row_repeats: 1,
            column: 0,
            runs: Vec::new(),
            is_in_paragraph: false,
            is_in_comment: false,
        }
    }

    fn start(&mut self, element: &BytesStart<'_>) {
        let repeats = |name: &str| attribute(element, name).and_then(|count| count.parse().ok()).unwrap_or(1);
        match (element.name().as_ref(), self.runs.last_mut()) {
            ("table:table-row", _) => self.row_repeats = repeats("table:number-rows-repeated"),
            ("table:table-cell" | "table:covered-table-cell", _) => {
                let length = repeats("table:number-columns-repeated");
                let cell = SheetCell { formula: attribute(element, "table:formula"), ..SheetCell::default() };
                self.runs.pop_if(|run| run.cell.is_empty());
                self.runs.push(Run { column: self.column, length, cell });
                self.column = self.column.saturating_add(length);
            }
            ("office:annotation", _) => self.is_in_comment = true,
            (_, _) if self.is_in_comment => {}
            ("text:p", Some(run)) => {
                self.is_in_paragraph = true;
                run.cell.text.extend((!run.cell.text.is_empty()).then_some('\n'));
            }
            ("text:s" | "text:tab" | "text:line-break", Some(run)) => run.cell.text.push(' '),
            ("text:a", Some(run)) => run.cell.hyperlink = attribute(element, "xlink:href"),
            _ => {}
        }
    }

    fn add_text(&mut self, text: &str, budget: &Budget) -> Result<(), Problem> {
        if !self.is_in_paragraph {
            return Ok(());
        }
        let Some(run) = self.runs.last_mut() else { return Ok(()) };
        run.cell.text.push_str(text);
        budget.limits.check_item(run.cell.text.len())
    }

    fn end(&mut self, name: &str) -> Outcome<()> {
        match name {
            "text:p" => self.is_in_paragraph = false,
            "office:annotation" => self.is_in_comment = false,
            "table:table-row" => return self.end_row(),
            _ => {}
        }
        Ok(())
    }

    fn end_row(&mut self) -> Outcome<()> {
        let mut runs = std::mem::take(&mut self.runs);
        runs.retain(|run| !run.cell.text.trim().is_empty() || run.cell.formula.is_some());
        let next_row = self.row.saturating_add(self.row_repeats);
        for row in (self.row..next_row).take_while(|_| !runs.is_empty()) {
            for run in &runs {
                let columns = run.column..run.column.saturating_add(run.length);
                columns.into_iter().try_for_each(|column| self.writer.put((row, column), run.cell.clone()))?;
            }
        }
        self.row = next_row;
        self.column = 0;
        Ok(())
    }
}

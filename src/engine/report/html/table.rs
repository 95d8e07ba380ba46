//! One table of the report, as markup for its first rows and as JSON for all.

use std::io::{self, Write};

use crate::audit::Audit;
use crate::report::cell::{Cell, push_json};
use crate::report::sheets::{Row, Rows};
use crate::words::{clip, printable};

/// The kind of a column decides how its cells are shown and sorted, in the template and in the script.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColumnKind {
    Text,
    Number,
    /// One of a few words, shown as a badge.
    Word,
    Address,
    /// An address that may open to show its links.
    Page,
    /// A host that may open to show its links.
    Host,
    /// Addresses, one on each line.
    Pages,
    /// The URL of a problem, which opens to show its links.
    Url,
    /// Whole sentences.
    Prose,
    /// Values for a filter, one on each line. They are not shown in the table.
    Tags,
    /// Data for the scripts, which is never shown, searched or downloaded.
    Data,
}

impl ColumnKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Number => "number",
            Self::Word => "word",
            Self::Address => "address",
            Self::Page => "page",
            Self::Host => "host",
            Self::Pages => "pages",
            Self::Url => "url",
            Self::Prose => "prose",
            Self::Tags => "tags",
            Self::Data => "data",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Column {
    pub title: &'static str,
    pub kind: ColumnKind,
    /// The column gets a menu of its values.
    pub is_filter: bool,
    /// The name by which the scripts find the column. It is empty if they never look for it.
    pub key: &'static str,
}

impl Column {
    pub const fn keyed(self, key: &'static str) -> Self {
        Self { key, ..self }
    }
}

pub const fn column(title: &'static str, kind: ColumnKind) -> Column {
    Column { title, kind, is_filter: false, key: "" }
}

pub const fn filter(title: &'static str, kind: ColumnKind) -> Column {
    Column { title, kind, is_filter: true, key: "" }
}

pub struct HtmlTable<'a> {
    /// The name is unique within one article.
    pub name: &'static str,
    pub title: &'static str,
    pub columns: &'static [Column],
    pub total: u64,
    /// A note above the table, which says what the table lacks.
    pub note: Option<String>,
    pub first_rows: Vec<Row>,
    further_rows: Rows<'a>,
}

impl<'a> HtmlTable<'a> {
    pub fn new(name: &'static str, title: &'static str, columns: &'static [Column]) -> Self {
        let further_rows = Box::new(std::iter::empty());
        Self { name, title, columns, total: 0, note: None, first_rows: Vec::new(), further_rows }
    }

    /// Gives the table its `total` rows. The first `printed` of them become markup.
    pub fn with_rows(
        self,
        mut rows: impl Iterator<Item = io::Result<Row>> + 'a,
        total: usize,
        printed: usize,
    ) -> io::Result<Self> {
        let first_rows = rows.by_ref().take(printed).collect::<io::Result<_>>()?;
        Ok(Self { total: total as u64, first_rows, further_rows: Box::new(rows), ..self })
    }

    pub fn printed(&self) -> u64 {
        self.first_rows.len() as u64
    }

    /// Returns, for each column, whether the markup leaves it out because it is never shown or is empty in the first
    /// rows.
    pub fn blank_columns(&self) -> Vec<bool> {
        let is_blank = |(place, column): (usize, &Column)| {
            matches!(column.kind, ColumnKind::Tags | ColumnKind::Data)
                || self.first_rows.iter().all(|row| row[place] == Cell::Empty)
        };
        self.columns.iter().enumerate().map(is_blank).collect()
    }

    /// Writes all rows as a JSON array. `true` stands for the text of the cell above, which keeps a crawl's file small.
    pub fn write_data(self, report: usize, out: &mut impl Write) -> io::Result<()> {
        write!(out, r#"<script type="application/json" id="data-{report}-{}">["#, self.name)?;
        let mut above = Row::new();
        let mut line = Vec::new();
        for row in self.first_rows.into_iter().map(Ok).chain(self.further_rows) {
            let row = row?;
            line.clear();
            line.extend_from_slice(if above.is_empty() { b"[" } else { b",\n[" });
            for (index, cell) in row.iter().enumerate() {
                match cell {
                    Cell::Text(_) if above.get(index) == Some(cell) => line.extend_from_slice(b"true"),
                    Cell::Number(number) => write!(line, "{number}")?,
                    Cell::Text(text) => push_json(&mut line, text),
                    Cell::Empty | Cell::Flag(_) => push_json(&mut line, &cell.to_string()),
                }
                line.push(b',');
            }
            line.pop();
            line.push(b']');
            write_inside_script(&line, out)?;
            above = row;
        }
        out.write_all(b"]</script>\n")
    }
}

/// Escapes each `<`, so that no text can end the script element. In JSON, a `<` can only stand in a string.
fn write_inside_script(json: &[u8], out: &mut impl Write) -> io::Result<()> {
    for (index, piece) in json.split(|byte| *byte == b'<').enumerate() {
        out.write_all(if index == 0 { b"" } else { b"\\u003c" })?;
        out.write_all(piece)?;
    }
    Ok(())
}

const CELL_CHARS: usize = 2000;

/// Makes a sender's text fit for a cell.
pub fn text(text: &str) -> String {
    printable(&clip(text, CELL_CHARS))
}

/// Returns a URL as a cell shows it. A URL on the site is shown as its path.
pub fn address(url: &str, audit: &Audit) -> String {
    text(&audit.site.path_of(url))
}

/// Returns a page's section, for a table's filter. It is empty if the site has only one section.
pub fn section_of(page: &str, audit: &Audit) -> String {
    let has_sections = audit.sections.figures.len() > 1 && !page.is_empty();
    if has_sections { address(audit.sections.section_of(page), audit) } else { String::new() }
}

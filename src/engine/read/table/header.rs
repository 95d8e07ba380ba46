//! Finds where a table starts among a file's first lines. What its columns mean is decided later, from all its rows.

use super::cells::is_link;
use super::csv::{CsvSplitter, split_in_place};
use super::ends::{export_with_both_ends, is_export};
use super::names::{self, Header};
use super::numbers::is_number;
use super::profiles::SUMMARIES;
use super::search_figures::SearchColumns;
use super::source::RowSource;
use crate::budget::Budget;
use crate::link::has_web_scheme;
use crate::read::blob::decode;
use crate::read::chunks::for_each_line;
use crate::read::lines::{Lines, TextLine};
use crate::read::refusal::Seems;
use crate::read::typed::line::{self, Line};
use crate::read::typed::{Head, Naming, clean};
use crate::scratch::Blob;
use crate::words::Outcome;

const MOST_TITLE_ROWS: usize = 40;
/// Under a header of unknown names, more than this many rows in five must have the header's width.
const FIFTHS_THAT_FIT: usize = 4;
const MOST_GROUP_ROWS: usize = 3;
const LONGEST_NAME: usize = 80;

/// One of the first lines of a file that are not blank.
pub struct TopLine {
    pub number: u64,
    pub text: String,
    pub cells: Vec<String>,
}

/// A table starts with a header or with its first row. Each index is that of a [`TopLine`].
#[derive(Debug, PartialEq, Eq)]
pub enum Start {
    /// The line is a header with a known name for one end of a link.
    KnownHeader(usize),
    UnknownHeader(usize),
    FirstRow(usize),
    Refused(Seems),
    NoTable,
}

type SampleRow = Vec<String>;

/// Finds the header or the first row. `rows_from(line, first)` must return the sampled rows from index `first` on,
/// split with the separator of `line`.
pub fn find_start(top: &[TopLine], rows_from: impl Fn(usize, usize) -> Vec<SampleRow>) -> Start {
    let mut links_above = 0;
    for (index, line) in top.iter().enumerate().take(MOST_TITLE_ROWS) {
        let header = Header::new(line.cells.clone());
        if let Some((_, seems)) = SUMMARIES.iter().find(|(names, _)| header.starts_with(names)) {
            return Start::Refused(*seems);
        }
        if !line.cells.iter().any(|cell| holds_link(cell)) {
            let around =
                Surroundings { is_below_links: links_above > 0, is_in_typed_request: is_typed_request(top, index) };
            if let Some(start) = as_header(index, &header, &rows_from(index, index + 1), around) {
                return start;
            }
        } else if links_above == 0
            && is_first_row(line, &rows_from(index, index))
            && !has_known_header_below(&rows_from(index, index + 1))
        {
            return Start::FirstRow(index);
        } else if line.cells.first().is_some_and(|first| holds_link(first)) {
            // One link above the header is allowed, since it may be the domain line.
            links_above += 1;
            if links_above > 1 {
                break;
            }
        }
    }
    Start::NoTable
}

#[derive(Clone, Copy)]
struct Surroundings {
    is_below_links: bool,
    is_in_typed_request: bool,
}

fn as_header(index: usize, header: &Header, rows: &[SampleRow], around: Surroundings) -> Option<Start> {
    if export_with_both_ends(header).is_some() {
        return Some(Start::KnownHeader(index));
    }
    let width = header.names.len();
    let is_known = header.find(names::DESTINATION).or(header.find(names::SOURCE)).is_some() || is_export(header);
    if filled(&header.names) == 1 {
        // A lone `Links` may head a typed list, or be the title of a table.
        let is_title = rows.first().is_some_and(|row| is_wider_header(row, 1));
        let is_free = !around.is_below_links && !around.is_in_typed_request && !is_title;
        return (is_known && is_free).then_some(Start::KnownHeader(index));
    }
    // A row may be shorter than the header, because a sheet's rows stop at their last filled cell.
    let fits = |row: &&SampleRow| row.len() == width || (row.len() > 1 && row.len() < width);
    let fitting = rows.iter().filter(fits).count();
    // A row with gaps may hold titles that each span a group of columns, with the real header further down.
    let rows_of_titles = if filled(&header.names) < width { MOST_GROUP_ROWS } else { 1 };
    let mut of_names = rows.iter().take(rows_of_titles).take_while(|row| is_wider_header(row, 0));
    if of_names.any(|row| is_wider_header(row, filled(&header.names))) {
        return None;
    }
    if has_known_header_below(rows) {
        return None;
    }
    // Search Console's other sheets, such as its queries, are tables too. The query `site:example.com` is no domain
    // line.
    if SearchColumns::are_named_in(header) {
        return Some(Start::KnownHeader(index));
    }
    if is_known {
        let ends = header.all(names::DESTINATION).chain(header.all(names::SOURCE));
        let cells: Vec<&String> = ends.flat_map(|end| rows.iter().filter_map(move |row| row.get(end))).collect();
        let has_no_link =
            cells.iter().any(|cell| !cell.is_empty()) && !cells.iter().any(|cell| cell.contains(['/', '.']));
        let is_pair_of_a_title = has_no_link && !is_export(header);
        return (!is_pair_of_a_title && (fitting > 0 || !around.is_in_typed_request))
            .then_some(Start::KnownHeader(index));
    }
    let has_links = rows.iter().flatten().any(|cell| is_link(cell));
    let is_regular = 5 * fitting > FIFTHS_THAT_FIT * rows.len() && rows.first().is_some_and(|row| fits(&row));
    (has_links && is_regular && header.names.iter().all(|name| could_be_name(name)))
        .then_some(Start::UnknownHeader(index))
}

/// Returns whether one of the next rows is the real header: it has no link, and a known name with links below it.
fn has_known_header_below(rows: &[SampleRow]) -> bool {
    let above_links = rows.iter().take(MOST_GROUP_ROWS).take_while(|row| !row.iter().any(|cell| holds_link(cell)));
    above_links.filter(|row| filled(row) > 1).any(|row| {
        let header = Header::new(row.clone());
        let mut ends = header.all(names::DESTINATION).chain(header.all(names::SOURCE));
        ends.any(|end| rows.iter().any(|row| row.get(end).is_some_and(|cell| is_link(cell))))
    })
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

fn is_wider_header(row: &SampleRow, than: usize) -> bool {
    filled(row) > than && !row.iter().any(|cell| holds_link(cell) || is_number(cell))
}

fn could_be_name(cell: &str) -> bool {
    cell.chars().count() <= LONGEST_NAME && !cell.contains("://")
}

/// Returns whether a domain line stands above the line at `index`, or just below it.
fn is_typed_request(top: &[TopLine], index: usize) -> bool {
    let lines: Vec<&str> = top.iter().take(index + 2).map(|line| line.text.as_str()).collect();
    Head::from_text(&lines.join("\n")).domain.is_some_and(|domain| domain.naming != Naming::Url)
}

/// Returns whether a line is the first row of a table with no header. The URLs of a list may hold commas too, so a
/// table must show quotes, or whole URLs after its first column.
fn is_first_row(line: &TopLine, rows: &[SampleRow]) -> bool {
    let width = line.cells.len();
    let is_quoted = line.text.starts_with('"') && filled(&line.cells) > 1;
    let is_urls = |column: usize| 2 * rows.iter().filter(|row| has_web_scheme(&row[column])).count() > rows.len();
    let is_regular = width > 1 && rows.len() > 1 && rows.iter().all(|row| row.len() == width);
    is_regular && (is_quoted || (1..width).any(is_urls))
}

/// Returns whether a cell holds a link, even behind a bullet. Such a cell cannot be the name of a column.
fn holds_link(cell: &str) -> bool {
    is_link(cell) || (cell.contains('/') && matches!(line::parse(&clean(cell)), Line::Link(_) | Line::Links(_)))
}

/// A sample ends at this many lines or bytes.
const LINES: usize = 200;
const BYTES: usize = 1 << 20;
/// A sample has at least this many lines, however long they are, so that it shows a header and its rows.
const FEWEST_LINES: usize = 3;
/// At most this much of a line is split into cells.
const SPLIT_BYTES: usize = 1 << 16;
pub const SEPARATORS: [u8; 4] = *b"|,;\t";
/// This control character stands in for the separator of a table with one column, in which a comma is part of the URL.
const NO_SEPARATOR: u8 = 0x1f;

/// The first lines of a file, each split by the separator that gives it the most cells.
#[derive(Default)]
pub struct Sample {
    pub top: Vec<TopLine>,
    /// For each line, how the table's rows would be read if that line were its header.
    pub sources: Vec<RowSource>,
}

impl Sample {
    pub fn of_text(blob: &Blob, budget: &Budget) -> Outcome<Self> {
        let mut sample = Self::default();
        let mut separators = SEPARATORS.to_vec();
        let mut bytes = 0;
        for_each_line(blob, budget, |TextLine { number, text, .. }| {
            if sample.top.is_empty()
                && let Some(separator) = declared_separator(text)
            {
                separators = vec![separator];
            } else if !is_empty_row(text) {
                let (separator, cells) = widest_split(text, &separators);
                bytes += text.len();
                sample.top.push(TopLine { number, text: text.to_owned(), cells });
                sample.sources.push(RowSource::Csv { separator });
            }
            Ok(sample.has_room(bytes))
        })?;
        Ok(sample)
    }

    pub fn of_sheet(rows: &Blob, budget: &Budget) -> Outcome<Self> {
        let mut sample = Self::default();
        let mut bytes = 0;
        RowSource::Stored.for_each(rows, 0, budget, |record| {
            let cells: Vec<String> = record.cells().map(str::to_owned).collect();
            bytes += record.text.len();
            sample.top.push(TopLine { number: record.line, text: cells.join("\t"), cells });
            sample.sources.push(RowSource::Stored);
            Ok(sample.has_room(bytes))
        })?;
        Ok(sample)
    }

    fn has_room(&self, bytes: usize) -> bool {
        self.top.len() < LINES && (bytes < BYTES || self.top.len() < FEWEST_LINES)
    }

    /// Returns the complete rows from index `first` on, split with the separator of the line at `index`.
    pub fn rows_from(&self, index: usize, first: usize, budget: &Budget) -> Vec<Vec<String>> {
        let lines = self.top.get(first..).unwrap_or_default();
        let RowSource::Csv { separator } = self.sources[index] else {
            return lines.iter().map(|line| line.cells.clone()).collect();
        };
        let text: Vec<&str> = lines.iter().map(|line| line.text.as_str()).collect();
        let mut rows = Vec::new();
        let text = text.join("\n");
        let (mut splitter, mut lines) = (CsvSplitter::new(separator), Lines::new(&text, 0, &budget.limits));
        while let Ok(Some(record)) = splitter.next(&mut lines) {
            rows.push(record.cells().map(str::to_owned).collect());
        }
        rows
    }

    /// Returns whether every line, the header included, stands whole inside one pair of quotes.
    pub fn has_rows_in_quotes(&self) -> bool {
        let is_quoted_row = |line: &TopLine| match line.cells.as_slice() {
            [only] => line.text.starts_with('"') && widest_split(only, &SEPARATORS).1.len() > 1,
            _ => false,
        };
        let is_header = self.top.first().is_some_and(|line| !line.text.contains("://"));
        is_header && self.top.len() > 1 && self.top.iter().all(is_quoted_row)
    }
}

/// Reads Excel's `sep=;` line.
fn declared_separator(line: &str) -> Option<u8> {
    match line.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] if separator.is_ascii() => Some(*separator),
        _ => None,
    }
}

fn widest_split(line: &str, separators: &[u8]) -> (u8, Vec<String>) {
    let present = separators.iter().filter(|separator| line.as_bytes().contains(separator));
    let widest = present.map(|separator| (*separator, split(line, *separator))).max_by_key(|(_, cells)| cells.len());
    widest.filter(|(_, cells)| cells.len() > 1).unwrap_or_else(|| (NO_SEPARATOR, split(line, NO_SEPARATOR)))
}

/// Returns whether all cells of a line are empty. A lone quote is not empty: it belongs to a cell of several lines.
fn is_empty_row(line: &str) -> bool {
    let is_empty = |cell: &str| matches!(cell.trim(), "" | "\"\"");
    line.split(SEPARATORS.map(char::from)).all(is_empty)
}

pub fn split(line: &str, separator: u8) -> Vec<String> {
    if !line.contains('"') {
        return line.split(char::from(separator)).take(SPLIT_BYTES).map(|cell| cell.trim().to_owned()).collect();
    }
    let mut fields = Vec::new();
    if line.len() <= SPLIT_BYTES
        && !line.starts_with('\u{feff}')
        && split_in_place(line.as_bytes(), separator, &mut fields) == Some(line.len())
    {
        return fields.into_iter().map(|field| line[field].trim().to_owned()).collect();
    }
    let start = &line.as_bytes()[..line.len().min(SPLIT_BYTES)];
    let mut reader = csv::ReaderBuilder::new().delimiter(separator).has_headers(false).from_reader(start);
    let record = reader.byte_records().next().and_then(Result::ok).unwrap_or_default();
    record.iter().map(|cell| decode(cell).trim().to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_starts_at_its_header() {
        for (text, expected) in [
            ("All Outlinks\nType,Source,Destination\nHREF,/p,/a", Start::KnownHeader(1)),
            ("Links\nTitle,URL\nA,/a", Start::KnownHeader(1)),
            ("Target,example.com\nTitle,URL,Note\nA,/a,x", Start::KnownHeader(1)),
            ("Formula,SF,SF\nKey,Crawl,Crawl\nURL,Status,Final URL\n/a,301,/b", Start::KnownHeader(2)),
            (
                "Site,https://example.com/\nSource,Destination\n/p,https://a.example/\n/p,https://b.example/",
                Start::KnownHeader(1),
            ),
            ("URL\n/a\n/b", Start::KnownHeader(0)),
            ("Titel,Verweis\nLeer,\nStart,/a", Start::UnknownHeader(0)),
            ("Home,https://example.com/\nGuide,https://example.com/g", Start::FirstRow(0)),
            ("example.com\nLinks\n/a", Start::NoTable),
            ("/a,b\n/c,d", Start::NoTable),
            ("Site Crawled,https://example.com/", Start::Refused(Seems::CrawlOverview)),
        ] {
            let line = |text: &str| TopLine {
                number: 0,
                text: text.to_owned(),
                cells: text.split(',').map(str::to_owned).collect(),
            };
            let top: Vec<TopLine> = text.lines().map(line).collect();
            let rows_from = |_, first: usize| top[first..].iter().map(|line| line.cells.clone()).collect();
            assert_eq!(find_start(&top, rows_from), expected, "{text}");
        }
    }
}

//! The breakdown: the verdict on each link. It is written to scratch space as links are judged, and published only if
//! the whole count succeeds.

use std::io::{self, Write};
use std::sync::Arc;

use super::cell::{BYTE_ORDER_MARK, Cell, push_csv, push_json, push_number};
use super::listing::{ListedLink, ListingWriter};
use super::matches::Matches;
use crate::audit::{Link, Match, Question, Recorder, RecorderPart};
use crate::link::{Direction, Reason};
use crate::read::Encoding;
use crate::scratch::{Blob, Buffer, RecordBatch, RecordWriter, Records, Scratch};
use crate::words::{clip, is_printable, printable};

/// A reply or a terminal shows the verdicts on up to this many links.
pub const SHORT: usize = 25;
/// A line is cut at this length, which is already too long for a reply.
const LINE_CHARS: usize = 5000;

enum Field<'a> {
    /// JSON has this field even if its text is empty.
    Required(&'a str),
    Text(&'a str),
    /// One of this program's own words, which need no escaping.
    Word(&'static str),
    Number(Option<u64>),
    /// A mark is left out unless it is true.
    Mark(bool),
    /// JSON names the file once, for the whole report.
    File,
}

/// Declares the columns of a breakdown, once for every format.
macro_rules! columns {
    ($link:ident: $($name:literal => $field:expr,)+) => {
        pub const COLUMNS: &[&str] = &[$($name,)+];

        /// Gives each field to `take`, with its JSON key.
        #[inline(always)]
        fn for_each_field<'a>($link: &Link<'a>, mut take: impl FnMut(&'static str, Field<'a>)) {
            $(take(concat!("\"", $name, "\":"), $field);)+
        }
    };
}

columns! { link:
    "url" => Field::Required(link.raw.url),
    "classification" => Field::Word(link.classification().as_str()),
    "resolved" => Field::Required(link.resolved.as_str()),
    "reason" => Field::Word(link.reason().as_str()),
    "form" => Field::Word(link.form.as_str()),
    "direction" => Field::Word(link.direction.as_str()),
    "line" => Field::Number(Some(link.raw.line)),
    "source" => Field::Text(link.raw.source),
    "anchor" => Field::Text(link.raw.anchor),
    "rel" => Field::Text(link.raw.rel),
    "status" => Field::Number(link.raw.facts.exact_status().map(u64::from)),
    "file" => Field::File,
    "position" => Field::Text(link.position),
    "alt" => Field::Text(link.raw.alt),
    "lost" => Field::Mark(link.raw.facts.is_lost),
    "spam" => Field::Mark(link.raw.facts.is_spam),
}

pub fn top_of_csv() -> Vec<u8> {
    [BYTE_ORDER_MARK, COLUMNS.join(",").as_bytes(), b"\r\n"].concat()
}

pub struct BreakdownWriter {
    empty: BreakdownPart,
    bytes: Buffer,
    records: RecordWriter,
    listing: ListingWriter,
    first_lines: Vec<String>,
    matches: Option<Matches>,
}

/// The verdicts on one chunk's links.
#[derive(Clone)]
pub struct BreakdownPart {
    encoding: Encoding,
    file: String,
    file_as_csv: Vec<u8>,
    bytes: Vec<u8>,
    records: RecordBatch,
    /// The links for the HTML report. This is `None` if no report is wanted, or once there are too many to list.
    listing: Option<RecordBatch>,
    first_lines: Vec<String>,
    lines_wanted: usize,
    matches: Option<Matches>,
}

#[derive(Debug)]
pub struct Breakdown {
    pub bytes: Blob,
    pub(super) records: Records,
    pub(super) listing: Option<Records>,
    /// The verdicts on the first [`SHORT`] links, as a reply shows them.
    pub first_lines: Vec<String>,
    /// This is set if the breakdown holds only the links that a question asked for.
    pub matches: Option<Matches>,
}

impl BreakdownWriter {
    /// With `lists_links`, the writer also keeps the links for the HTML report.
    pub fn new(encoding: Encoding, lists_links: bool, file: &str, scratch: &Scratch) -> Self {
        let mut file_as_csv = Vec::new();
        push_csv(&mut file_as_csv, file);
        let empty = BreakdownPart {
            encoding,
            file: file.to_owned(),
            file_as_csv,
            bytes: Vec::new(),
            records: RecordBatch::default(),
            listing: lists_links.then(RecordBatch::default),
            first_lines: Vec::new(),
            lines_wanted: SHORT,
            matches: None,
        };
        let listing = if lists_links { ListingWriter::new(scratch) } else { ListingWriter::default() };
        Self {
            empty,
            bytes: Buffer::new(scratch),
            records: RecordWriter::new(scratch),
            listing,
            first_lines: Vec::new(),
            matches: None,
        }
    }

    #[must_use]
    pub fn narrowed_to(mut self, question: &Arc<Question>) -> Self {
        self.matches = Some(Matches::new(Arc::clone(question)));
        self.empty.matches.clone_from(&self.matches);
        self
    }

    pub fn finish(self) -> io::Result<Breakdown> {
        Ok(Breakdown {
            bytes: self.bytes.finish()?,
            records: self.records.finish()?,
            listing: self.listing.finish()?,
            first_lines: self.first_lines,
            matches: self.matches,
        })
    }
}

impl Recorder for BreakdownWriter {
    type Part = BreakdownPart;

    fn part(&self) -> BreakdownPart {
        self.empty.clone()
    }

    fn append(&mut self, part: &mut BreakdownPart) -> io::Result<()> {
        let starts_here = self.first_lines.is_empty() && !part.first_lines.is_empty();
        if starts_here && part.encoding == Encoding::Csv {
            self.bytes.write_all(&top_of_csv())?;
        }
        self.first_lines.append(&mut part.first_lines);
        self.first_lines.truncate(SHORT);
        part.lines_wanted = SHORT - self.first_lines.len();
        self.bytes.write_all(&part.bytes)?;
        part.bytes.clear();
        self.records.append(&mut part.records)?;
        if let (Some(matches), Some(later)) = (&mut self.matches, &mut part.matches) {
            matches.append(later);
        }
        self.listing.append(&mut part.listing)
    }
}

impl RecorderPart for BreakdownPart {
    #[inline]
    fn record(&mut self, link: &Link<'_>) -> io::Result<()> {
        if let Some(listing) = &mut self.listing {
            listing.push(&ListedLink::new(link))?;
        }
        let mut via = None;
        if let Some(matches) = &mut self.matches {
            let Some(found) = matches.question.match_of(link) else { return Ok(()) };
            via = (found == Match::Folded).then_some(link.target);
            matches.add(link, via.is_some());
        }
        if self.first_lines.len() < self.lines_wanted {
            self.first_lines.push(line_of(link));
        }
        match self.encoding {
            Encoding::Nothing => {}
            Encoding::Text => write_text(&mut self.bytes, link),
            Encoding::Csv => write_csv(&mut self.bytes, link, &self.file_as_csv),
            Encoding::Json => write_json(&mut self.bytes, link, via),
            Encoding::Cells => drop(self.records.push(&cells(link, &self.file))?),
            Encoding::Ends => {
                let destination = Some(link.resolved.as_str()).filter(|url| !url.is_empty()).unwrap_or(link.raw.url);
                self.records.push(&(link.page_name(), destination))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn size(&self) -> usize {
        self.bytes.len() + self.records.size() + self.listing.as_ref().map_or(0, RecordBatch::size)
    }
}

/// Words a link for a reply. A reply lists few links, so it has room for each link's text and page too.
#[cold]
fn line_of(link: &Link<'_>) -> String {
    let mut line = Vec::new();
    write_verdict(&mut line, link);
    write_text_and_rel(&mut line, link);
    if !link.raw.source.is_empty() && !link.stands_elsewhere() {
        push_printable(&mut line, &["  on ", link.raw.source]);
    }
    clip(&String::from_utf8_lossy(&line), LINE_CHARS)
}

fn write_text(out: &mut Vec<u8>, link: &Link<'_>) {
    write_verdict(out, link);
    // For a crawl, the texts would double the size of the output, and the CSV has them.
    if link.raw.source.is_empty() {
        write_text_and_rel(out, link);
    }
    out.push(b'\n');
}

fn write_verdict(out: &mut Vec<u8>, link: &Link<'_>) {
    out.extend_from_slice(link.classification().as_str().as_bytes());
    out.extend_from_slice(b"  ");
    if link.stands_elsewhere() {
        push_printable(out, &[link.raw.source, " → "]);
    }
    push_printable(out, &[link.raw.url]);
    if link.stands_elsewhere() || !matches!(link.reason(), Reason::SameHost | Reason::OtherSite) {
        push_printable(out, &["  (", why(link), ")"]);
    }
}

fn write_text_and_rel(out: &mut Vec<u8>, link: &Link<'_>) {
    let text = if link.raw.anchor.is_empty() { link.raw.alt } else { link.raw.anchor };
    if !text.is_empty() {
        push_printable(out, &["  \"", text, "\""]);
    }
    if !link.raw.rel.is_empty() {
        push_printable(out, &["  rel=", link.raw.rel]);
    }
}

#[inline]
fn push_printable(out: &mut Vec<u8>, texts: &[&str]) {
    for text in texts {
        match is_printable(text) {
            true => out.extend_from_slice(text.as_bytes()),
            false => out.extend_from_slice(printable(text).as_bytes()),
        }
    }
}

/// Returns the reason for a link's verdict, in the words that people are shown.
pub(super) fn why(link: &Link<'_>) -> &'static str {
    match (link.direction, link.reason()) {
        (Direction::Incoming, _) => "backlink",
        (Direction::Unrelated, _) => "between other sites",
        (_, Reason::SameHost) => "this site",
        (_, Reason::WwwTwin) if link.site.host().starts_with("www.") => "non-www version",
        (_, Reason::WwwTwin) => "www version",
        (_, Reason::Subdomain) => "subdomain",
        (_, Reason::OtherSite) => "another site",
        (_, Reason::NonWeb) => "not a web page",
    }
}

fn write_csv(out: &mut Vec<u8>, link: &Link<'_>, file: &[u8]) {
    for_each_field(
        link,
        #[inline(always)]
        |_, field| {
            match field {
                Field::Required(text) | Field::Text(text) => push_csv(out, text),
                Field::Word(word) => out.extend_from_slice(word.as_bytes()),
                Field::Number(Some(number)) => push_number(out, number),
                Field::Mark(true) => out.extend_from_slice(b"true"),
                Field::Number(None) | Field::Mark(false) => {}
                Field::File => out.extend_from_slice(file),
            }
            out.push(b',');
        },
    );
    out.pop();
    out.extend_from_slice(b"\r\n");
}

fn write_json(out: &mut Vec<u8>, link: &Link<'_>, via: Option<&str>) {
    out.extend_from_slice(b",{");
    for_each_field(
        link,
        #[inline(always)]
        |key, field| {
            if matches!(field, Field::Text("") | Field::Number(None) | Field::Mark(false) | Field::File) {
                return;
            }
            out.extend_from_slice(key.as_bytes());
            match field {
                Field::Required(text) | Field::Text(text) => push_json(out, text),
                Field::Word(word) => {
                    [b"\"", word.as_bytes(), b"\""].iter().for_each(|piece| out.extend_from_slice(piece))
                }
                Field::Number(number) => push_number(out, number.unwrap_or_default()),
                Field::Mark(_) => out.extend_from_slice(b"true"),
                Field::File => {}
            }
            out.push(b',');
        },
    );
    if let Some(via) = via {
        out.extend_from_slice(b"\"via\":");
        push_json(out, via);
    } else {
        out.pop();
    }
    out.push(b'}');
}

fn cells<'a>(link: &Link<'a>, file: &'a str) -> Vec<Cell<&'a str>> {
    let text_cell = |text: &'a str| if text.is_empty() { Cell::Empty } else { Cell::Text(text) };
    let mut cells = Vec::with_capacity(COLUMNS.len());
    for_each_field(link, |_, field| {
        cells.push(match field {
            Field::Required(text) | Field::Text(text) | Field::Word(text) => text_cell(text),
            Field::Number(Some(number)) => Cell::Number(number as f64),
            Field::Mark(true) => Cell::Flag(true),
            Field::Number(None) | Field::Mark(false) => Cell::Empty,
            Field::File => text_cell(file),
        });
    });
    cells
}

//! The verdict on each link, written down as it is judged and published only once all is well.

use std::io::{self, Write};

use serde::de::DeserializeOwned;

use super::cell::{BYTE_ORDER_MARK, Cell, push_csv, push_json};
use super::listing::ListingWriter;
use crate::audit::{CountedLink, Recorder, Wanted};
use crate::read::Encoding;
use crate::scratch::{Blob, Buffer, RecordWriter, Records, Scratch};
use crate::words::{clip, is_printable, printable};

/// A reply or a terminal shows the verdicts on up to this many links.
pub const SHORT: usize = 25;
/// A line that is cut here is too long for a reply anyway.
const LINE_CHARS: usize = 5000;

enum Field<'a> {
    /// JSON has it even if it is empty.
    Required(&'a str),
    Text(&'a str),
    /// One of this program's own words, which need no escaping.
    Word(&'static str),
    Number(Option<u64>),
    /// JSON names the file once, for the whole report.
    File,
}

/// Declares the columns of a breakdown, once for every format.
macro_rules! columns {
    ($link:ident: $($name:literal => $field:expr,)+) => {
        pub const COLUMNS: &[&str] = &[$($name,)+];

        /// Gives each field with its JSON key.
        #[inline(always)]
        fn for_each_field($link: &CountedLink<'_>, mut take: impl FnMut(&'static str, Field<'_>)) {
            $(take(concat!("\"", $name, "\":"), $field);)+
        }
    };
}

columns! { link:
    "url" => Field::Required(link.raw.url),
    "classification" => Field::Word(link.classification().as_str()),
    "resolved" => Field::Required(link.resolved),
    "reason" => Field::Word(link.reason.as_str()),
    "form" => Field::Word(link.form.as_str()),
    "direction" => Field::Word(link.direction.as_str()),
    "line" => Field::Number(Some(link.raw.line)),
    "source" => Field::Text(link.raw.source),
    "anchor" => Field::Text(link.raw.anchor),
    "rel" => Field::Text(link.raw.rel),
    "status" => Field::Number(link.raw.facts.status.map(u64::from)),
    "file" => Field::File,
    "position" => Field::Text(link.position),
    "alt" => Field::Text(link.raw.alt),
}

pub fn top_of_csv() -> Vec<u8> {
    [BYTE_ORDER_MARK, COLUMNS.join(",").as_bytes(), b"\r\n"].concat()
}

pub struct BreakdownWriter {
    encoding: Encoding,
    file: String,
    file_as_csv: Vec<u8>,
    bytes: Buffer,
    line: Vec<u8>,
    records: RecordWriter,
    listing: ListingWriter,
    first_lines: Vec<String>,
}

#[derive(Debug)]
pub struct Breakdown {
    pub bytes: Blob,
    records: Records,
    pub(super) listing: Option<Records>,
    /// One for each of the first links.
    pub first_lines: Vec<String>,
}

impl Breakdown {
    pub(super) fn records<T: DeserializeOwned>(&self) -> io::Result<impl Iterator<Item = io::Result<T>> + use<'_, T>> {
        self.records.iter()
    }
}

impl BreakdownWriter {
    /// `lists_links` keeps what the HTML report needs too.
    pub fn new(encoding: Encoding, lists_links: bool, file: &str, scratch: &Scratch) -> Self {
        let mut file_as_csv = Vec::new();
        push_csv(&mut file_as_csv, file);
        let (bytes, records) = (Buffer::new(scratch), RecordWriter::new(scratch));
        let listing = if lists_links { ListingWriter::new(scratch) } else { ListingWriter::default() };
        Self {
            encoding,
            file: file.to_owned(),
            file_as_csv,
            bytes,
            line: Vec::new(),
            records,
            listing,
            first_lines: Vec::new(),
        }
    }

    pub fn finish(self) -> io::Result<Breakdown> {
        Ok(Breakdown {
            bytes: self.bytes.finish()?,
            records: self.records.finish()?,
            listing: self.listing.finish()?,
            first_lines: self.first_lines,
        })
    }

    #[cold]
    fn note_early_link(&mut self, link: &CountedLink<'_>) -> io::Result<()> {
        if self.first_lines.is_empty() && self.encoding == Encoding::Csv {
            self.bytes.write_all(&top_of_csv())?;
        }
        let mut line = Vec::new();
        write_text(&mut line, link);
        self.first_lines.push(clip(String::from_utf8_lossy(&line).trim_end_matches('\n'), LINE_CHARS));
        Ok(())
    }
}

impl Recorder for BreakdownWriter {
    fn wanted(&self) -> Wanted {
        let wants_all = self.encoding != Encoding::Nothing || self.listing.is_open();
        let has_ends = self.encoding == Encoding::Ends || self.listing.is_open();
        Wanted { links: if wants_all { u64::MAX } else { SHORT as u64 }, has_ends }
    }

    #[inline]
    fn record(&mut self, link: &CountedLink<'_>) -> io::Result<()> {
        if self.first_lines.len() < SHORT {
            self.note_early_link(link)?;
        }
        self.line.clear();
        match self.encoding {
            Encoding::Nothing => {}
            Encoding::Text => write_text(&mut self.line, link),
            Encoding::Csv => write_csv(&mut self.line, link, &self.file_as_csv),
            Encoding::Json => write_json(&mut self.line, link),
            Encoding::Cells => drop(self.records.push(&cells(link, &self.file))?),
            Encoding::Ends => {
                let destination = Some(link.resolved).filter(|url| !url.is_empty()).unwrap_or(link.raw.url);
                self.records.push(&(link.page, destination))?;
            }
        }
        self.bytes.write_all(&self.line)?;
        self.listing.record(link)
    }
}

fn write_text(out: &mut Vec<u8>, link: &CountedLink<'_>) {
    const PADDING: &[u8] = b"            ";
    let why = link.why();
    for word in [link.classification().as_str().as_bytes(), b"  ", why.as_bytes(), &PADDING[why.len()..]] {
        out.extend_from_slice(word);
    }
    let mut push = |text: &str| match is_printable(text) {
        true => out.extend_from_slice(text.as_bytes()),
        false => out.extend_from_slice(printable(text).as_bytes()),
    };
    if link.stands_elsewhere() {
        push(link.raw.source);
        push(" → ");
    }
    push(link.raw.url);
    out.push(b'\n');
}

fn write_csv(out: &mut Vec<u8>, link: &CountedLink<'_>, file: &[u8]) {
    for_each_field(
        link,
        #[inline(always)]
        |_, field| {
            match field {
                Field::Required(text) | Field::Text(text) => push_csv(out, text),
                Field::Word(word) => out.extend_from_slice(word.as_bytes()),
                Field::Number(Some(number)) => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
                Field::Number(None) => {}
                Field::File => out.extend_from_slice(file),
            }
            out.push(b',');
        },
    );
    out.pop();
    out.extend_from_slice(b"\r\n");
}

fn write_json(out: &mut Vec<u8>, link: &CountedLink<'_>) {
    out.extend_from_slice(b",{");
    for_each_field(
        link,
        #[inline(always)]
        |key, field| {
            if matches!(field, Field::Text("") | Field::Number(None) | Field::File) {
                return;
            }
            out.extend_from_slice(key.as_bytes());
            match field {
                Field::Required(text) | Field::Text(text) => push_json(out, text),
                Field::Word(word) => {
                    [b"\"", word.as_bytes(), b"\""].iter().for_each(|piece| out.extend_from_slice(piece))
                }
                Field::Number(number) => {
                    out.extend_from_slice(itoa::Buffer::new().format(number.unwrap_or_default()).as_bytes())
                }
                Field::File => {}
            }
            out.push(b',');
        },
    );
    out.pop();
    out.push(b'}');
}

fn cells(link: &CountedLink<'_>, file: &str) -> Vec<Cell> {
    let mut cells = Vec::with_capacity(COLUMNS.len());
    for_each_field(link, |_, field| {
        cells.push(match field {
            Field::Required(text) | Field::Text(text) | Field::Word(text) => text.into(),
            Field::Number(number) => number.into(),
            Field::File => file.into(),
        });
    });
    cells
}

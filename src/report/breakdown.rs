//! The verdict on each link, written down as it is judged and published only once all is well.

use std::io::{self, Write};
use std::path::Path;

use serde::Deserialize;

use super::csv::{push_field, top_of_file};
use crate::audit::{Link, Recorder, Spill};
use crate::link::Direction;
use crate::phrase::{clip, printable};
use crate::read::{Format, RawLink};

pub const COLUMNS: [&str; 12] = [
    "url",
    "classification",
    "resolved",
    "reason",
    "form",
    "direction",
    "line",
    "source",
    "anchor",
    "rel",
    "status",
    "file",
];
/// A breakdown of up to this many links may stand in a reply.
const SHORT: usize = 25;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Row {
    pub url: String,
    pub classification: String,
    pub resolved: String,
    pub reason: String,
    pub form: String,
    pub direction: String,
    pub line: u64,
    pub source: String,
    pub anchor: String,
    pub rel: String,
    pub status: Option<u16>,
}

/// As near to the wanted output as can be, so that publishing is a copy.
#[derive(Debug)]
enum Encoding {
    Text,
    /// With the last cell of each row, and the line end.
    Csv(Vec<u8>),
    /// These keep the text exact, and can be read back as rows.
    JsonLines,
}

#[derive(Debug)]
pub struct Breakdown {
    pub(super) spill: Spill,
    encoding: Encoding,
    first_lines: Vec<String>,
}

impl Breakdown {
    pub fn new(format: Format, file: &str, scratch: &Path) -> Self {
        let (top, encoding) = match format {
            Format::Text => (Vec::new(), Encoding::Text),
            Format::Json | Format::Xlsx => (Vec::new(), Encoding::JsonLines),
            Format::Csv => {
                let mut last_cell = Vec::new();
                push_field(&mut last_cell, file);
                (top_of_file(), Encoding::Csv([last_cell.as_slice(), b"\r\n"].concat()))
            }
        };
        Self { spill: Spill::starting_with(top, scratch), encoding, first_lines: Vec::new() }
    }

    pub fn settle(&mut self) -> io::Result<()> {
        self.spill.settle()
    }

    /// One line for each link, unless there are too many for a reply.
    pub fn short(&self) -> Option<&[String]> {
        (self.first_lines.len() <= SHORT).then_some(&self.first_lines)
    }

    /// Only for a breakdown that was made for JSON or xlsx.
    pub fn rows(&self) -> io::Result<impl Iterator<Item = io::Result<Row>>> {
        self.spill.values()
    }
}

/// Where a link stands on another site, that is why it is external, wherever it goes.
fn verdict_line(link: &Link<'_>) -> String {
    let (classification, RawLink { source, url, .. }) = (link.classification().as_str(), link.raw);
    if matches!(link.direction, Direction::Incoming | Direction::Unrelated) {
        return format!("{classification}  {:<10}  {source} → {url}", link.direction.as_str());
    }
    format!("{classification}  {:<10}  {url}", link.reason().as_str())
}

impl Recorder for Breakdown {
    fn record(&mut self, link: &Link<'_>) -> io::Result<()> {
        if self.first_lines.len() <= SHORT {
            // A line that is cut here is too long for a reply anyway.
            self.first_lines.push(clip(&verdict_line(link), 5000));
        }
        let out = self.spill.tail()?;
        match &self.encoding {
            Encoding::Text => writeln!(out, "{}", printable(&verdict_line(link)))?,
            Encoding::Csv(ending) => push_csv(out, link, ending),
            Encoding::JsonLines => push_json(out, link)?,
        }
        Ok(())
    }

    fn restart(&mut self) -> io::Result<()> {
        self.spill.clear();
        self.first_lines.clear();
        Ok(())
    }
}

fn push_csv(out: &mut Vec<u8>, link: &Link<'_>, ending: &[u8]) {
    let (raw, mut digits) = (link.raw, itoa::Buffer::new());
    let word = |out: &mut Vec<u8>, word: &str| {
        out.extend_from_slice(word.as_bytes());
        out.push(b',');
    };
    let text = |out: &mut Vec<u8>, text: &str| {
        push_field(out, text);
        out.push(b',');
    };
    text(out, raw.url);
    word(out, link.classification().as_str());
    text(out, link.resolved.as_str());
    word(out, link.reason().as_str());
    word(out, link.form.as_str());
    word(out, link.direction.as_str());
    word(out, digits.format(raw.line));
    text(out, raw.source);
    text(out, raw.anchor);
    text(out, raw.rel);
    word(out, raw.facts.status.map_or("", |status| digits.format(status)));
    out.extend_from_slice(ending);
}

fn push_json(out: &mut Vec<u8>, link: &Link<'_>) -> io::Result<()> {
    let raw = link.raw;
    let mut digits = itoa::Buffer::new();
    out.extend_from_slice(b"{\"url\":");
    serde_json::to_writer(&mut *out, raw.url)?;
    out.extend_from_slice(b",\"resolved\":");
    serde_json::to_writer(&mut *out, link.resolved.as_str())?;
    let verdict = [
        ",\"classification\":\"",
        link.classification().as_str(),
        "\",\"reason\":\"",
        link.reason().as_str(),
        "\",\"form\":\"",
        link.form.as_str(),
        "\",\"direction\":\"",
        link.direction.as_str(),
        "\",\"line\":",
        digits.format(raw.line),
    ];
    verdict.iter().for_each(|piece| out.extend_from_slice(piece.as_bytes()));
    for (key, text) in [(",\"source\":", raw.source), (",\"anchor\":", raw.anchor), (",\"rel\":", raw.rel)] {
        if !text.is_empty() {
            out.extend_from_slice(key.as_bytes());
            serde_json::to_writer(&mut *out, text)?;
        }
    }
    if let Some(status) = raw.facts.status {
        out.extend_from_slice(b",\"status\":");
        out.extend_from_slice(digits.format(status).as_bytes());
    }
    out.extend_from_slice(b"}\n");
    Ok(())
}

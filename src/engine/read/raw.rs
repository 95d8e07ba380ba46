//! A link as the input gives it, and the contract between a reader and what takes its links.

use serde::{Deserialize, Serialize};

use super::observed::Observed;
use super::skip::Skip;
use crate::link::Form;
use crate::words::{Note, Outcome};

/// Text that the input does not have is empty.
pub type RawLink<'a> = LinkFields<&'a str>;

/// A link's fields, with its texts held in any way: borrowed, or as places in a batch.
#[derive(Debug, Clone, Copy, Default)]
pub struct LinkFields<Text> {
    pub line: u64,
    pub url: Text,
    pub source: Text,
    /// The `href` of the page's `base` element.
    pub base: Text,
    pub anchor: Text,
    pub alt: Text,
    pub rel: Text,
    /// Where on its page the link stands.
    pub position: Text,
    /// The export's own word for a row that is no hyperlink.
    pub row_type: Text,
    /// Where the export says that the link's redirects end.
    pub final_url: Text,
    pub facts: Facts,
}

impl<Text> LinkFields<Text> {
    #[inline]
    pub fn map<New>(self, mut convert: impl FnMut(Text) -> New) -> LinkFields<New> {
        LinkFields {
            line: self.line,
            url: convert(self.url),
            source: convert(self.source),
            base: convert(self.base),
            anchor: convert(self.anchor),
            alt: convert(self.alt),
            rel: convert(self.rel),
            position: convert(self.position),
            row_type: convert(self.row_type),
            final_url: convert(self.final_url),
            facts: self.facts,
        }
    }
}

/// What is known of a link besides its texts.
#[derive(Debug, Clone, Copy, Default)]
pub struct Facts {
    pub kind: RowKind,
    pub status: Option<u16>,
    /// `None` where the URL is still as the page wrote it.
    pub form: Option<Form>,
    /// The export's rating of the source, from 0 to 100.
    pub rating: Option<u8>,
    pub is_nofollow: bool,
    pub is_lost: bool,
    /// Its status is 0 only because robots.txt kept the crawler away.
    pub is_disallowed: bool,
    /// The row leaves out the scheme, so `a.example/x` names a host.
    pub has_bare_hosts: bool,
}

/// History stores it by its number, so a new kind goes last.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RowKind {
    #[default]
    Hyperlink,
    /// An image, a script, a style or a frame.
    Embedded,
    Redirect,
    Canonical,
    /// `hreflang`, `next` and the like, and types that are not known.
    Other,
}

impl RowKind {
    pub const COUNT: usize = 5;
}

/// Where a reader sends what it finds, in input order.
pub trait Sink {
    /// Takes a link or an asset row. An error ends the reading.
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()>;

    /// Takes a line or row that holds no link.
    fn skip(&mut self, _line: u64, _text: &str, _why: Skip) -> Outcome<()> {
        Ok(())
    }

    /// Once this is true, the reader returns early. It may still send the rest of its current row.
    fn has_enough(&self) -> bool {
        false
    }
}

/// What a reader says of one whole pass.
#[derive(Debug, Default)]
pub struct Reading {
    /// The links and rows that it took from the input, counted as it took them. Each must reach the sink.
    pub consumed: u64,
    pub notes: Vec<Note>,
    /// The earliest time that a row gives.
    pub crawled_at: Option<Observed>,
}

impl Reading {
    pub fn of(consumed: u64) -> Self {
        Self { consumed, ..Self::default() }
    }
}

/// Whether a `rel` value holds `nofollow`.
pub fn says_nofollow(rel: &str) -> bool {
    !rel.is_empty() && rel.split([' ', ',', ';']).any(|word| word.eq_ignore_ascii_case("nofollow"))
}

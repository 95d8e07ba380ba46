//! A link as the input gives it, and the contract between a reader and what takes its links.

use serde::{Deserialize, Serialize};

use super::observed::Observed;
use super::skip::Skip;
use crate::link::Form;
use crate::words::{Note, Outcome};

/// One link or asset row, borrowed from the input. Any text that the input does not give is empty.
#[derive(Debug, Clone, Copy, Default)]
pub struct RawLink<'a> {
    pub line: u64,
    pub url: &'a str,
    pub source: &'a str,
    /// The `href` of the page's `base` element.
    pub base: &'a str,
    pub anchor: &'a str,
    pub alt: &'a str,
    pub rel: &'a str,
    /// The link's place on its page, such as `Footer`.
    pub position: &'a str,
    /// The export's own word for a row that is no hyperlink.
    pub row_type: &'a str,
    /// The export says that the link's redirects end at this URL.
    pub final_url: &'a str,
    pub facts: LinkFacts,
}

/// The input may give these facts about a link, besides its texts.
#[derive(Debug, Clone, Copy, Default)]
pub struct LinkFacts {
    pub kind: RowKind,
    /// Where the input gives only a class such as `4xx`, this is some code of that class. People must be shown
    /// [`Self::exact_status`] instead.
    pub status: Option<u16>,
    pub is_status_a_class: bool,
    /// The row has a status in words that are not known.
    pub is_status_unread: bool,
    /// The status of the link's `final_url`.
    pub final_status: Option<u16>,
    /// The form that the export states. It is `None` where the URL is still as the page wrote it, and so shows its own
    /// form.
    pub form: Option<Form>,
    /// The export's rating of the source, from 0 to 100.
    pub rating: Option<u8>,
    /// In a table of URLs, how many links the export knows to this one.
    pub inlinks: Option<u32>,
    pub indexing: Indexing,
    pub is_nofollow: bool,
    /// The link has a title or a label, which names it even if it has no text.
    pub is_labelled: bool,
    pub is_lost: bool,
    pub is_spam: bool,
    /// The status is 0 only because robots.txt kept the crawler away.
    pub is_disallowed: bool,
    /// The row leaves out the scheme, so `a.example/x` names a host.
    pub has_bare_hosts: bool,
}

impl LinkFacts {
    /// Returns the status, unless the input gives only its class.
    #[inline]
    pub fn exact_status(&self) -> Option<u16> {
        self.status.filter(|_| !self.is_status_a_class)
    }
}

/// A table of URLs may say whether search engines can index a row's URL.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Indexing {
    #[default]
    Unknown,
    /// An HTML page with a 2xx status, which nothing keeps out of search.
    Indexable,
    Noindex,
    /// An image, a redirect, an error, or a page that is kept out in another way.
    Other,
}

/// A row of an export stands for a hyperlink or for something else. History stores a kind by its number, so a new one
/// must go last.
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
    pub const ALL: [Self; 5] = [Self::Hyperlink, Self::Embedded, Self::Redirect, Self::Canonical, Self::Other];
    pub const COUNT: usize = Self::ALL.len();
}

/// A reader sends each link and each skipped row to a sink, in input order.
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

/// A reader returns this account of a whole pass, which the tallies are checked against.
#[derive(Debug, Default)]
pub struct Reading {
    /// The links and rows that it took from the input, counted as it took them. Each must reach the sink.
    pub consumed: u64,
    pub notes: Vec<Note>,
    /// The earliest time that a row gives.
    pub crawled_at: Option<Observed>,
}

impl Reading {
    pub fn new(consumed: u64) -> Self {
        Self { consumed, ..Self::default() }
    }
}

#[inline]
pub fn says_nofollow(rel: &str) -> bool {
    has_mark(rel, "nofollow")
}

#[inline]
pub fn has_mark(rel: &str, mark: &str) -> bool {
    !rel.is_empty() && rel.split([' ', ',', ';']).any(|word| word.eq_ignore_ascii_case(mark))
}

/// This lets the readers be compiled once, and not once for each kind of sink.
impl Sink for &mut (dyn Sink + '_) {
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()> {
        (**self).link(link)
    }

    fn skip(&mut self, line: u64, text: &str, why: Skip) -> Outcome<()> {
        (**self).skip(line, text, why)
    }

    fn has_enough(&self) -> bool {
        (**self).has_enough()
    }
}

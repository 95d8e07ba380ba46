//! A document is one readable source of links, such as a file, a sheet or a message. Each gets one report.

use std::io::{self, BufReader};

use chrono::NaiveDate;
use xxhash_rust::xxh3::Xxh3;

use super::blob::Input;
use super::chunks::read_in_sequence;
use super::decoding::Decoding;
use super::folder::Folder;
use super::raw::{RawLink, Reading, Sink};
use super::table::{self, CsvReader, Table};
use super::typed::{Head, List, ListReader};
use super::{json, lychee, page, xml};
use crate::budget::Budget;
use crate::scratch::Blob;
use crate::words::{Note, Outcome};

const DIGEST_READ_BYTES: usize = 1 << 17;

/// The decision on a document's format, with what its reader needs to know.
#[derive(Debug)]
pub(super) enum Reader {
    List(List),
    Request,
    Table(Box<Table>),
    Lychee,
    LycheeDump,
    Firecrawl,
    Html { base: String },
    Markdown,
    Xml(xml::XmlFormat),
    Folder(Box<Folder>),
}

impl Reader {
    fn shape(&self) -> Shape {
        let page = |format: &'static str| Shape::new(format, Kind::Page, Evidence::Nothing);
        let crawl = |format: &'static str| Shape::new(format, Kind::Rows, Evidence::SourcePages);
        match self {
            Self::List(_) => Shape::new("list", Kind::List, Evidence::Nothing),
            Self::Request => Shape { is_strict: true, ..Shape::new("json", Kind::List, Evidence::Nothing) },
            Self::Table(table) => table.layout.shape,
            Self::Lychee => Shape { has_status_column: true, ..crawl("lychee") },
            Self::Folder(_) => Shape {
                shows_anchor_and_alt: true,
                shows_nofollow: true,
                ..Shape::new("folder", Kind::Folder, Evidence::Nothing)
            },
            Self::LycheeDump => crawl("lychee_dump"),
            Self::Firecrawl => Shape { shows_anchor_and_alt: true, shows_nofollow: true, ..crawl("firecrawl") },
            Self::Html { .. } => Shape { shows_anchor_and_alt: true, shows_nofollow: true, ..page("html") },
            Self::Markdown => Shape { shows_anchor_and_alt: true, shows_nofollow: true, ..page("markdown") },
            Self::Xml(xml::XmlFormat::Sitemap) => Shape::new("sitemap", Kind::Sitemap, Evidence::NearlyAllRows),
            Self::Xml(xml::XmlFormat::Feed) => Shape::new("feed", Kind::Rows, Evidence::NearlyAllRows),
        }
    }
}

/// Recognition looks at an input once, and decides here how it will be read.
pub(super) struct Recognised {
    pub reader: Reader,
    pub blob: Blob,
    pub head: Head,
    pub notes: Vec<Note>,
    /// The file as it was sent, if it is a text file.
    pub text_file: Option<Blob>,
}

impl Recognised {
    pub fn new(reader: Reader, blob: Blob) -> Self {
        Self { reader, blob, head: Head::default(), notes: Vec::new(), text_file: None }
    }

    pub fn table(found: table::FoundTable, rows: Blob) -> Self {
        Self { head: found.head, notes: found.notes, ..Self::new(Reader::Table(found.table.into()), rows) }
    }

    pub fn into_document(self, origin: Origin) -> Document {
        let Self { reader, blob, head, notes, text_file } = self;
        let (shape, decoding) = (reader.shape(), Decoding::new(text_file));
        Document { origin, shape, head, notes, decoding, file: None, kept_since: None, blob, reader }
    }
}

#[derive(Debug)]
pub struct Document {
    pub origin: Origin,
    pub shape: Shape,
    /// The file's own domain line and options.
    pub head: Head,
    pub notes: Vec<Note>,
    pub decoding: Decoding,
    /// The smallest file that the document can be read from again: a member of an archive, a workbook, or a site's zip.
    pub file: Option<Input>,
    /// If the document did not come with the request, this is the day since which it has been kept.
    pub kept_since: Option<NaiveDate>,
    blob: Blob,
    reader: Reader,
}

/// A document that can be read in parts, side by side.
pub enum Chunked<'a> {
    List(Box<ListReader<'a>>, &'a Blob),
    Csv(Box<CsvReader<'a>>, &'a Blob),
    Folder(&'a Folder),
}

impl Document {
    /// Returns whether only the document's start was surveyed. If reading then fails, it should be opened again and
    /// surveyed whole.
    pub fn is_provisional(&self) -> bool {
        matches!(&self.reader, Reader::List(list) if list.unsurveyed.is_some())
    }

    /// Returns `None` for a format that can only be read in sequence.
    pub fn chunked(&self) -> Option<Chunked<'_>> {
        match &self.reader {
            Reader::List(list) => Some(Chunked::List(ListReader::new(list, &self.head).into(), &self.blob)),
            Reader::Table(table) => Some(Chunked::Csv(table.chunk_reader()?.into(), &self.blob)),
            Reader::Folder(folder) => Some(Chunked::Folder(folder)),
            _ => None,
        }
    }

    pub fn read(&self, mut sink: &mut dyn Sink, budget: &Budget) -> Outcome<Reading> {
        let (blob, sink) = (&self.blob, &mut sink);
        match &self.reader {
            Reader::List(list) => read_in_sequence(ListReader::new(list, &self.head), blob, sink, budget),
            Reader::Request => json::read_request(blob, sink, budget),
            Reader::Table(table) => table.read(blob, sink, budget),
            Reader::Lychee => lychee::read_json(blob, sink, budget),
            Reader::LycheeDump => lychee::read_dump(blob, sink, budget),
            Reader::Firecrawl => json::read_firecrawl(blob, sink, budget),
            Reader::Html { base } => page::read_html(blob, page::Address { source: "", base }, sink, budget),
            Reader::Markdown => page::read_markdown_file(blob, sink, budget),
            Reader::Xml(kind) => xml::read(*kind, blob, sink, budget),
            Reader::Folder(folder) => folder.read(sink, budget),
        }
    }

    /// Calls `take` for each row, if the document is Search Console's table of pages.
    pub fn read_figures(&self, budget: &Budget, take: impl FnMut(table::PageFigures<'_>)) -> Outcome<()> {
        match &self.reader {
            Reader::Table(table) => table.read_figures(&self.blob, budget, take),
            _ => Ok(()),
        }
    }

    /// If this is a table, returns it for reading as a redirect check or as a redirect map.
    pub fn redirect_rows(&self) -> Option<table::RedirectRows<'_>> {
        let Reader::Table(table) = &self.reader else { return None };
        Some(table::RedirectRows { table, blob: &self.blob })
    }

    /// Returns a hash that is equal for the same content, whatever its name, its container and its option lines.
    pub fn fingerprint(&self, budget: &Budget) -> Outcome<u128> {
        let mut digest = Digest(Xxh3::new());
        match &self.reader {
            Reader::Folder(folder) => folder.add_to_digest(&mut digest.0)?,
            Reader::List(_) | Reader::Request => drop(self.read(&mut digest, budget)?),
            _ => drop(io::copy(&mut BufReader::with_capacity(DIGEST_READ_BYTES, self.blob.open()?), &mut digest.0)?),
        }
        Ok(digest.0.digest128())
    }

    #[inline]
    pub fn folder(&self) -> Option<&Folder> {
        match &self.reader {
            Reader::Folder(folder) => Some(folder),
            _ => None,
        }
    }

    /// Reads until a link satisfies `wanted`, and says whether one did.
    pub fn any_link(&self, budget: &Budget, wanted: impl FnMut(RawLink<'_>) -> bool) -> Outcome<bool> {
        let mut search = FirstWantedLink { wanted, is_found: false };
        self.read(&mut search, budget)?;
        Ok(search.is_found)
    }
}

/// A sink that stops at the first link that is wanted.
struct FirstWantedLink<F> {
    wanted: F,
    is_found: bool,
}

impl<F: FnMut(RawLink<'_>) -> bool> Sink for FirstWantedLink<F> {
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()> {
        self.is_found |= (self.wanted)(link);
        Ok(())
    }

    fn has_enough(&self) -> bool {
        self.is_found
    }
}

/// A sink that hashes each link and its text.
struct Digest(Xxh3);

impl Sink for Digest {
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()> {
        [link.url, "\t", link.anchor, "\n"].iter().for_each(|text| self.0.update(text.as_bytes()));
        Ok(())
    }
}

/// An origin names the part of a request that a report or a problem is about.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    /// The request as a whole.
    Request,
    /// The text of a chat message, a mail or a form.
    Message,
    File(String),
}

impl Origin {
    /// Returns the name that JSON and CSV show.
    pub fn name(&self) -> &str {
        match self {
            Self::Request => "",
            Self::Message => "message",
            Self::File(name) => name,
        }
    }

    pub fn file_name(&self) -> Option<&str> {
        match self {
            Self::File(name) => Some(name),
            Self::Request | Self::Message => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Typed lines, or the JSON request.
    List,
    /// One page, as HTML or Markdown.
    Page,
    Sitemap,
    /// A built site.
    Folder,
    /// An export, a table or a feed.
    Rows,
    /// Search Console's clicks and impressions by page. They add to a crawl's report, and get none of their own.
    SearchFigures,
}

/// The evidence says which of a document's URLs show its site: a crawl's source pages, or a backlink's targets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// No URL shows it, as in a list or a page, whose links may go anywhere.
    Nothing,
    /// The source pages show it, as in a crawl.
    SourcePages,
    /// The destinations show it, as in a backlink export.
    Destinations,
    /// Either end of the links may show it, as in a table from an unknown tool.
    EitherEnd,
    /// Nearly all URLs must agree, as in a sitemap or a table without sources.
    NearlyAllRows,
}

/// A shape tells the audit what a document's format can show, so that the audit need not know the formats.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    /// The format's name in a report. No decision depends on it.
    pub format: &'static str,
    pub kind: Kind,
    pub evidence: Evidence,
    /// An unparsable link fails the whole request.
    pub is_strict: bool,
    /// The rows name no destination, and each is a link to the site.
    pub has_only_sources: bool,
    /// An empty anchor and alt mean that the link has neither, and not that the format leaves them out.
    pub shows_anchor_and_alt: bool,
    /// A link that is not marked nofollow is followed.
    pub shows_nofollow: bool,
    /// The rows say whether their URLs are marked `noindex`.
    pub shows_noindex: bool,
    /// The rows are only the links that redirect, so they say nothing about a page's other links.
    pub lists_only_redirects: bool,
    /// A warning about what a count of this format's rows does not mean.
    pub caveat: Option<&'static str>,
    /// The format gives statuses, so a link without one was not checked.
    pub has_status_column: bool,
}

impl Shape {
    pub const fn new(format: &'static str, kind: Kind, evidence: Evidence) -> Self {
        Self {
            format,
            kind,
            evidence,
            is_strict: false,
            has_only_sources: false,
            shows_anchor_and_alt: false,
            shows_nofollow: false,
            shows_noindex: false,
            lists_only_redirects: false,
            caveat: None,
            has_status_column: false,
        }
    }
}

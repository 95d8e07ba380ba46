//! Reads sitemaps and feeds, which have one link for each `url`, `item` or `entry`.

use std::io::{self, BufRead, BufReader};

use quick_xml::events::{BytesRef, BytesStart, Event};

use super::blob::valid_utf8;
use super::raw::{RawLink, Reading, Sink};
use super::refusal::Seems;
use super::skip::Skip;
use super::token_guard::TokenGuard;
use crate::budget::Budget;
use crate::say;
use crate::scratch::Blob;
use crate::words::{Outcome, Problem, Stop, quote};

/// This is far deeper than any sitemap, and shallow enough that the parser's stack of names stays small.
const DEEPEST: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum XmlFormat {
    Sitemap,
    /// RSS or Atom.
    Feed,
}

impl XmlFormat {
    /// Recognises XML by its first element. Returns `None` if that element could start HTML too.
    pub fn from_root(root: &str) -> Option<Result<Self, Seems>> {
        match local(root) {
            "urlset" => Some(Ok(Self::Sitemap)),
            "rss" | "feed" | "rdf" => Some(Ok(Self::Feed)),
            "sitemapindex" => Some(Err(Seems::SitemapIndex)),
            "svg" => Some(Err(Seems::Image)),
            "workbook" => Some(Err(Seems::OtherXml)),
            _ => None,
        }
    }

    fn is_entry(self, name: &str) -> bool {
        match self {
            Self::Sitemap => local(name) == "url",
            Self::Feed => matches!(local(name), "item" | "entry"),
        }
    }
}

fn local(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

fn prefix(name: &str) -> &str {
    name.rsplit_once(':').map_or("", |(prefix, _)| prefix)
}

/// An open `url`, `item` or `entry`.
#[derive(Default)]
struct OpenItem {
    name: String,
    depth: usize,
    line: u64,
    base: String,
    link: Option<String>,
    /// The text of `guid`, which is the link of an RSS item that has no other.
    permalink: String,
    text_goes_to: Option<TextTarget>,
}

#[derive(Clone, Copy)]
enum TextTarget {
    Link,
    Permalink,
}

impl OpenItem {
    fn open_child(&mut self, child: &BytesStart<'_>, line: u64) {
        let name = child.name().as_ref().to_owned();
        // A child with another prefix, such as `image:loc` or `atom:link`, is not the entry's own link.
        if prefix(&name) != prefix(&self.name) || self.link.is_some() {
            return;
        }
        match (local(&name), attribute(child, "href")) {
            ("link", Some(href)) if attribute(child, "rel").is_none_or(|rel| rel == "alternate") => {
                self.line = line;
                self.link = Some(href);
            }
            ("loc" | "link", None) => {
                self.line = line;
                self.text_goes_to = Some(TextTarget::Link);
                self.link = Some(String::new());
            }
            ("guid", _) if attribute(child, "isPermaLink").is_none_or(|is| is == "true") => {
                self.text_goes_to = Some(TextTarget::Permalink);
            }
            _ => {}
        }
    }

    fn add_text(&mut self, text: &str, budget: &Budget) -> Result<(), Problem> {
        let slot = match self.text_goes_to {
            Some(TextTarget::Link) => self.link.get_or_insert_default(),
            Some(TextTarget::Permalink) => &mut self.permalink,
            None => return Ok(()),
        };
        slot.push_str(text);
        budget.limits.check_item(slot.len())
    }

    fn send(&self, kind: XmlFormat, sink: &mut impl Sink) -> Outcome<()> {
        let permalink = Some(self.permalink.trim()).filter(|guid| crate::link::has_web_scheme(guid));
        let link = self.link.as_deref().map(str::trim).filter(|link| !link.is_empty());
        match (link.or(permalink), kind) {
            (Some(url), _) => sink.link(RawLink { line: self.line, url, base: &self.base, ..RawLink::default() }),
            (None, XmlFormat::Sitemap) => sink.skip(self.line, "<loc>", Skip::EmptyLocation),
            (None, XmlFormat::Feed) => sink.skip(self.line, &format!("<{}>", self.name), Skip::EmptyEntry),
        }
    }
}

pub fn read(kind: XmlFormat, blob: &Blob, sink: &mut impl Sink, budget: &Budget) -> Outcome<Reading> {
    let guard = TokenGuard::new(budget.limits);
    let mut xml = reader(BufReader::new(guard.attach(valid_utf8(blob.html_text(budget)?))));
    let mut buffer = Vec::new();
    let mut reading = Reading::default();
    let mut open: Option<OpenItem> = None;
    let mut feed_base = String::new();
    let mut depth = 0;
    while !sink.has_enough() {
        buffer.clear();
        let line = guard.token_at(xml.buffer_position() as usize);
        let event = xml.read_event_into(&mut buffer).map_err(|error| refusal(error, line))?;
        match (event, &mut open) {
            (Event::Start(_), _) if depth == DEEPEST => {
                return Err(Problem::corrupt("its elements are nested too deeply").into());
            }
            (Event::Start(element), open) => {
                depth += 1;
                let name = element.name();
                match open {
                    Some(entry) if depth == entry.depth + 1 => entry.open_child(&element, line),
                    None if kind.is_entry(name.as_ref()) => {
                        reading.consumed += 1;
                        let base = attribute(&element, "xml:base").unwrap_or_else(|| feed_base.clone());
                        *open =
                            Some(OpenItem { name: name.as_ref().to_owned(), depth, line, base, ..OpenItem::default() });
                    }
                    None if depth == 1 => feed_base = attribute(&element, "xml:base").unwrap_or_default(),
                    _ => {}
                }
            }
            (Event::End(_), open) => {
                if let Some(entry) = open.take_if(|entry| entry.depth == depth) {
                    entry.send(kind, sink)?;
                }
                open.iter_mut().for_each(|entry| entry.text_goes_to = None);
                depth = depth.saturating_sub(1);
            }
            (Event::Text(text), Some(entry)) => entry.add_text(&text, budget)?,
            (Event::CData(text), Some(entry)) => entry.add_text(&text, budget)?,
            (Event::GeneralRef(name), Some(entry)) => entry.add_text(&entity(&name), budget)?,
            (Event::Eof, _) if depth == 0 => break,
            (Event::Eof, _) => return Err(Problem::corrupt("it ends before its last closing tag").into()),
            _ => {}
        }
    }
    Ok(reading)
}

/// Returns a parser that accepts a bare `&`, and reports an end for every element.
pub fn reader<R: BufRead>(text: R) -> quick_xml::Reader<R> {
    let mut xml = quick_xml::Reader::from_reader(text);
    xml.config_mut().allow_dangling_amp = true;
    xml.config_mut().expand_empty_elements = true;
    xml
}

pub fn attribute(element: &BytesStart<'_>, name: &str) -> Option<String> {
    let value = element.try_get_attribute(name).ok()??.value;
    Some(quick_xml::escape::unescape(&value).map_or_else(|_| value.to_string(), String::from))
}

/// Returns the text that `&name;` stands for. An unknown entity stays as it is.
pub fn entity(name: &BytesRef<'_>) -> String {
    let reference = format!("&{};", &**name);
    quick_xml::escape::unescape(&reference).map_or_else(|_| reference.clone(), String::from)
}

pub fn refusal(error: quick_xml::Error, line: u64) -> Stop {
    match error {
        quick_xml::Error::Io(error) => match error.get_ref().and_then(|inner| inner.downcast_ref::<Problem>()) {
            Some(problem) => problem.clone().into(),
            None => io::Error::new(error.kind(), error).into(),
        },
        error => Problem::corrupt(say!("line {}: {}", line, quote(&error.to_string()))).into(),
    }
}

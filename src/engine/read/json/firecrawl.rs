//! Reads Firecrawl's pages. Each has its address under `metadata`, and its content as HTML or Markdown.

use struson::reader::ValueType;

use super::parser::{Parser, parse};
use crate::budget::Budget;
use crate::link::Form;
use crate::read::page::{Address, read_html, read_markdown};
use crate::read::raw::{LinkFacts, RawLink, Reading, Sink};
use crate::read::skip::Skip;
use crate::scratch::Blob;
use crate::words::Outcome;

#[derive(Default)]
struct ScrapedPage {
    address: Option<String>,
    raw_html: Option<String>,
    html: Option<String>,
    markdown: Option<String>,
    links: Vec<String>,
}

pub fn read(blob: &Blob, sink: &mut impl Sink, budget: &Budget) -> Outcome<Reading> {
    let mut consumed = 0;
    parse(blob, budget, |parser| parser.top_level_values(|parser| read_pages(parser, sink, &mut consumed)))?;
    Ok(Reading::new(consumed))
}

/// Reads a page, an array of pages, or an object that has either under `data`.
fn read_pages(parser: &mut Parser<'_>, sink: &mut impl Sink, consumed: &mut u64) -> Outcome<()> {
    if parser.peek()? == ValueType::Array {
        return parser.items(|parser| read_pages(parser, sink, consumed));
    }
    let line = parser.line();
    let mut page = ScrapedPage::default();
    parser.members(|parser, key| match key {
        "data" => read_pages(parser, sink, consumed),
        "rawHtml" => parser.scalar().map(|text| page.raw_html = text),
        "html" => parser.scalar().map(|text| page.html = text),
        "markdown" => parser.scalar().map(|text| page.markdown = text),
        "links" => parser.items(|parser| parser.scalar().map(|link| page.links.extend(link))),
        "metadata" => parser.members(|parser, key| match key {
            "sourceURL" => parser.scalar().map(|url| page.address = url),
            _ => parser.skip(),
        }),
        _ => parser.skip(),
    })?;
    *consumed += page.send(line, sink, parser.budget)?;
    if sink.has_enough() {
        parser.stop();
    }
    Ok(())
}

impl ScrapedPage {
    /// Sends the page's links to the sink, and returns how many rows that consumed.
    fn send(self, line: u64, sink: &mut impl Sink, budget: &Budget) -> Outcome<u64> {
        let has_content = self.html.is_some() || self.markdown.is_some();
        let Some(source) = self.address.as_deref() else {
            if has_content {
                sink.skip(line, "a page with no `sourceURL`", Skip::EmptyEntry)?;
            }
            return Ok(u64::from(has_content));
        };
        if let Some(html) = self.html.or(self.raw_html) {
            return Ok(read_html(&html.as_bytes().into(), Address { source, base: "" }, sink, budget)?.consumed);
        }
        if let Some(markdown) = self.markdown {
            return Ok(read_markdown(&markdown, source, sink, budget)?.consumed);
        }
        if self.links.is_empty() {
            return sink.skip(line, source, Skip::EmptyEntry).map(|()| 1);
        }
        let facts = LinkFacts { form: Some(Form::Unknown), ..LinkFacts::default() };
        for url in &self.links {
            // A bare list shows no anchors. The URL is given as `alt`, so that the link is not reported as having no
            // text.
            sink.link(RawLink { line, url, source, alt: url, facts, ..RawLink::default() })?;
        }
        Ok(self.links.len() as u64)
    }
}

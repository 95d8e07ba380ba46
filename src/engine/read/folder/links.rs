//! A built site's links while they wait in scratch space, from when their page is parsed until they are judged.

use std::io;
use std::iter;

use indexmap::map::Values;
use serde::{Deserialize, Serialize};

use super::page::BuiltPage;
use crate::budget::Budget;
use crate::read::raw::{LinkFacts, RawLink, RowKind, Sink, says_nofollow};
use crate::scratch::{RecordBatch, RecordReader, RecordWriter, Records};
use crate::words::Outcome;

/// A thread holds at most this many bytes of its pages' links in memory. Only a page of some 100,000 links has more.
const MOST_HELD_BYTES: usize = 1 << 23;

#[derive(Serialize, Deserialize)]
struct StoredLink<'a> {
    line: u64,
    url: &'a str,
    anchor: &'a str,
    alt: &'a str,
    rel: &'a str,
    position: &'a str,
    row_type: &'a str,
    kind: RowKind,
    is_labelled: bool,
}

impl<'a> StoredLink<'a> {
    fn on_page(self, page: &'a BuiltPage) -> RawLink<'a> {
        let Self { line, url, anchor, alt, rel, position, row_type, kind, is_labelled } = self;
        let facts = LinkFacts { kind, is_nofollow: says_nofollow(rel), is_labelled, ..LinkFacts::default() };
        RawLink {
            line,
            url,
            source: &page.path,
            base: &page.base,
            anchor,
            alt,
            rel,
            position,
            row_type,
            final_url: "",
            facts,
        }
    }
}

/// The links of the pages that one thread has parsed, until it is their turn to join those of the whole site.
pub struct ParsedLinks<'a> {
    /// The earlier links go here if there are too many to hold.
    overflow: Option<RecordWriter>,
    latest: RecordBatch,
    budget: &'a Budget,
}

impl<'a> ParsedLinks<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { overflow: None, latest: RecordBatch::default(), budget }
    }

    pub fn push(&mut self, link: &RawLink<'_>) -> Outcome<()> {
        let RawLink { line, url, anchor, alt, rel, position, row_type, facts, .. } = *link;
        let LinkFacts { kind, is_labelled, .. } = facts;
        self.latest.push(&StoredLink { line, url, anchor, alt, rel, position, row_type, kind, is_labelled })?;
        if self.latest.size() > MOST_HELD_BYTES {
            let overflow = self.overflow.get_or_insert_with(|| RecordWriter::new(self.budget.scratch()));
            overflow.append(&mut self.latest)?;
            self.budget.limits.check_links(overflow.count())?;
        }
        Ok(())
    }

    pub fn move_to(&mut self, site_links: &mut RecordWriter) -> Outcome<()> {
        if let Some(overflow) = self.overflow.take() {
            site_links.append_all(&overflow.finish()?)?;
        }
        site_links.append(&mut self.latest)?;
        Ok(self.budget.limits.check_links(site_links.count())?)
    }
}

/// Reads a site's links back, a batch at a time.
pub struct LinkBatches<'a> {
    links: RecordReader,
    later_pages: Values<'a, String, BuiltPage>,
    /// The page that the last batch ended in, with the number of its links that are still to come.
    open_page: Option<(&'a BuiltPage, u64)>,
    budget: &'a Budget,
}

#[derive(Default)]
pub struct LinkBatch<'a> {
    links: RecordBatch,
    /// The pages that the batch's links stand on, each with the number of those links.
    pages: Vec<(&'a BuiltPage, u64)>,
}

impl<'a> LinkBatches<'a> {
    pub(super) fn new(pages: Values<'a, String, BuiltPage>, links: &Records, budget: &'a Budget) -> io::Result<Self> {
        budget.begin_pass(links.count());
        Ok(Self { links: links.reader()?, later_pages: pages, open_page: None, budget })
    }

    /// Fills `batch` with the next links, and returns false if there are no more.
    pub fn fill(&mut self, batch: &mut LinkBatch<'a>) -> Outcome<bool> {
        self.links.fill(&mut batch.links, u64::MAX)?;
        self.budget.advance(batch.links.count() as usize);
        batch.pages.clear();
        let mut without_page = batch.links.count();
        while without_page > 0 {
            let next_page = || self.later_pages.next().map(|page| (page, page.rows));
            let Some((page, rows)) = self.open_page.take().or_else(next_page) else { break };
            let rows_in_batch = rows.min(without_page);
            batch.pages.push((page, rows_in_batch));
            without_page -= rows_in_batch;
            self.open_page = (rows > rows_in_batch).then_some((page, rows - rows_in_batch));
        }
        Ok(batch.links.count() > 0)
    }
}

impl LinkBatch<'_> {
    pub fn read(&self, sink: &mut impl Sink) -> Outcome<()> {
        let page_of_each = self.pages.iter().flat_map(|(page, rows)| iter::repeat_n(*page, *rows as usize));
        for (page, link) in page_of_each.zip(self.links.iter::<StoredLink<'_>>()) {
            sink.link(link?.on_page(page))?;
        }
        Ok(())
    }
}

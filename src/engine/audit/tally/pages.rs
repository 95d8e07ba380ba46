//! The source pages on the site.

use std::ops::Range;

use super::ids::{Key, Numbering};
use super::judge::Link;
use crate::link::Counts;
use crate::read::{Folder, PageRole, RowKind};

#[derive(Debug)]
pub struct SourcePage {
    pub address: Box<str>,
    pub counts: Counts,
    /// The page is the source of a hyperlink, or a page of a folder.
    pub is_crawled: bool,
    pub role: PageRole,
    /// The path of the page's file, if the input is a folder.
    file: Option<Box<str>>,
}

/// Consecutive rows that stand on one page.
struct PageRun {
    key: Key,
    address: Range<usize>,
    counts: Counts,
    has_hyperlink: bool,
}

#[derive(Default)]
pub struct ChunkPages {
    runs: Vec<PageRun>,
    addresses: String,
}

impl ChunkPages {
    /// Takes a row that stands on the site, and returns the number of its run.
    #[inline]
    pub fn add(&mut self, link: &Link<'_>) -> u32 {
        if self.runs.last().is_none_or(|run| run.key != link.page.key) {
            let start = self.addresses.len();
            self.addresses.push_str(link.page.address.as_str());
            let address = start..self.addresses.len();
            self.runs.push(PageRun { key: link.page.key, address, counts: Counts::default(), has_hyperlink: false });
        }
        let number = self.runs.len() - 1;
        let run = &mut self.runs[number];
        run.has_hyperlink |= link.raw.facts.kind == RowKind::Hyperlink;
        if link.is_counted {
            run.counts.add(link.classification());
        }
        number as u32
    }
}

#[derive(Debug, Default)]
pub struct SourcePages {
    numbers: Numbering,
    pages: Vec<SourcePage>,
    /// The numbers of the pages that have a counted link, in the order of their first such link.
    counted: Vec<u32>,
    /// The pages come from a filtered file, which lacks most of the site's pages.
    pub(crate) are_filtered: bool,
}

impl SourcePages {
    /// Takes over a chunk's runs, and returns the number of each run's page.
    pub(crate) fn append(&mut self, chunk: &mut ChunkPages) -> Vec<u32> {
        let numbers = chunk.runs.drain(..).map(|run| self.add(&run, &chunk.addresses[run.address.clone()])).collect();
        chunk.addresses.clear();
        numbers
    }

    fn add(&mut self, run: &PageRun, address: &str) -> u32 {
        let (number, is_new) = self.numbers.insert(run.key);
        if is_new {
            self.pages.push(SourcePage {
                address: address.into(),
                counts: Counts::default(),
                is_crawled: false,
                role: PageRole::Ordinary,
                file: None,
            });
        }
        let page = &mut self.pages[number as usize];
        page.is_crawled |= run.has_hyperlink;
        if page.counts.total() == 0 && run.counts.total() > 0 {
            self.counted.push(number);
        }
        page.counts.append(run.counts);
        number
    }

    /// Adds the pages of a folder that have no link. A redirect stub's links count, but the stub is not listed as a
    /// page.
    pub(crate) fn complete_from(&mut self, folder: &Folder) {
        for (file, page) in folder.pages() {
            let run = PageRun {
                key: Key::of(&page.url),
                address: 0..0,
                counts: Counts::default(),
                has_hyperlink: page.role != PageRole::NoPage,
            };
            let number = self.add(&run, &page.url);
            self.pages[number as usize].role = page.role;
            self.pages[number as usize].file = Some(file.into());
        }
        self.counted.retain(|number| self.pages[*number as usize].role != PageRole::NoPage);
    }

    /// Returns the pages that have a counted link, in the order of the input.
    pub fn counted(&self) -> impl ExactSizeIterator<Item = (&str, &Counts)> {
        self.counted.iter().map(|number| &self.pages[*number as usize]).map(|page| (&*page.address, &page.counts))
    }

    /// Returns the path of a page's file, if the input is a folder.
    pub fn file_of(&self, page: &str) -> Option<&str> {
        self.get(Key::of(page))?.file.as_deref()
    }

    pub(crate) fn all(&self) -> &[SourcePage] {
        &self.pages
    }

    pub(crate) fn number(&self, page: Key) -> Option<u32> {
        self.numbers.get(page)
    }

    pub(crate) fn get(&self, page: Key) -> Option<&SourcePage> {
        self.number(page).map(|number| &self.pages[number as usize])
    }

    /// Returns true if a link on this many pages is probably in a template, so that one edit fixes it.
    pub fn is_sitewide(&self, pages: u64) -> bool {
        !self.are_filtered && is_much_of(pages, self.counted.len() as u64)
    }
}

/// Returns true if this many pages are enough of a site or a section to be put down to its template.
pub fn is_much_of(pages: u64, all: u64) -> bool {
    const FEWEST_PAGES: u64 = 5;
    pages >= FEWEST_PAGES && 2 * pages >= all
}

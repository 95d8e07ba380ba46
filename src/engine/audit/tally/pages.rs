//! The source pages on the site.

use super::ids::{Key, Numbering};
use super::judge::Link;
use crate::link::Counts;
use crate::read::RowKind;

#[derive(Debug)]
pub struct SourcePage {
    pub address: Box<str>,
    pub counts: Counts,
    pub has_hyperlink: bool,
}

#[derive(Debug, Default)]
pub struct SourcePages {
    numbers: Numbering,
    pages: Vec<SourcePage>,
    /// Those with a counted link, in the order of their first.
    counted: Vec<u32>,
    last: Option<(Key, u32)>,
}

impl SourcePages {
    /// Takes a row that stands on the site, and returns its page's number.
    #[inline]
    pub(crate) fn add(&mut self, link: &Link<'_>) -> u32 {
        let number = match self.last {
            Some((key, number)) if key == link.page.key => number,
            _ => self.look_up(link),
        };
        let page = &mut self.pages[number as usize];
        page.has_hyperlink |= link.raw.facts.kind == RowKind::Hyperlink;
        if link.is_counted {
            if page.counts.total() == 0 {
                self.counted.push(number);
            }
            page.counts.add(link.classification());
        }
        number
    }

    fn look_up(&mut self, link: &Link<'_>) -> u32 {
        let (number, is_new) = self.numbers.insert(link.page.key);
        if is_new {
            let address = link.page.address.as_str().into();
            self.pages.push(SourcePage { address, counts: Counts::default(), has_hyperlink: false });
        }
        self.last = Some((link.page.key, number));
        number
    }

    /// Those with a counted link, in input order.
    pub fn counted(&self) -> impl ExactSizeIterator<Item = (&str, &Counts)> {
        self.counted.iter().map(|number| &self.pages[*number as usize]).map(|page| (&*page.address, &page.counts))
    }

    pub(crate) fn all(&self) -> &[SourcePage] {
        &self.pages
    }

    pub(crate) fn key(&self, number: u32) -> Key {
        self.numbers.key(number)
    }

    pub(crate) fn contains(&self, page: Key) -> bool {
        self.numbers.get(page).is_some()
    }

    /// Whether something on this many pages is one edit to a template.
    pub fn is_sitewide(&self, pages: u64) -> bool {
        const FEWEST_PAGES: u64 = 5;
        pages >= FEWEST_PAGES && 2 * pages >= self.counted.len() as u64
    }
}

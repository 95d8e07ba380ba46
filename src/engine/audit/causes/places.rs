//! Lists the pages that hold a cause, each with its links, for a ticket.

use std::io;

use super::cause::Cause;
use crate::audit::findings::issues::Issue;
use crate::audit::findings::references::{Reference, ReferenceText};
use crate::audit::result::Audit;

#[derive(Debug)]
pub struct PageWithLinks {
    /// The page is on the site, unless its links are backlinks.
    pub address: String,
    /// These are the first few of the page's `all_links`, in the order of the input.
    pub links: Vec<ReferenceText<'static>>,
    pub all_links: u64,
}

impl Audit {
    /// Returns the first pages that hold a cause, in the order of the input, each with its first links.
    pub fn pages_holding(
        &self,
        cause: &Cause<'_>,
        most_pages: usize,
        most_links: usize,
    ) -> io::Result<Vec<PageWithLinks>> {
        let groups = cause.members.iter().map(|issue| &self.groups[*issue as usize]);
        let references = groups.flat_map(|group| self.references_of(group));
        self.group_by_page(references.collect(), most_pages, most_links)
    }

    /// Returns the pages of other sites that link to a broken URL.
    pub fn pages_linking_to(&self, issue: &Issue) -> io::Result<Vec<String>> {
        let pages = self.group_by_page(self.references_to(issue.finding, issue.key).iter().collect(), usize::MAX, 1)?;
        Ok(pages.into_iter().map(|page| page.address).collect())
    }

    fn group_by_page(
        &self,
        mut references: Vec<&Reference>,
        most_pages: usize,
        most_links: usize,
    ) -> io::Result<Vec<PageWithLinks>> {
        references.sort_unstable_by_key(|reference| (reference.page, reference.offset));
        let mut pages: Vec<&[&Reference]> = references.chunk_by(|a, b| a.page == b.page).collect();
        pages.sort_unstable_by_key(|on_page| on_page[0].offset);
        let mut text_at = self.texts.by_offset::<ReferenceText<'static>>()?;
        let with_links = |on_page: &[&Reference]| {
            let links = on_page.iter().take(most_links).map(|reference| text_at(reference.offset));
            let links: Vec<ReferenceText<'static>> = links.collect::<io::Result<_>>()?;
            let address = match self.pages.get(on_page[0].page) {
                Some(page) => page.address.to_string(),
                None => links.first().map(|link| link.source.to_string()).unwrap_or_default(),
            };
            Ok(PageWithLinks { address, links, all_links: on_page.len() as u64 })
        };
        pages.into_iter().take(most_pages).map(with_links).collect()
    }
}

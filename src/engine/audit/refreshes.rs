//! Finds a crawl's links to pages that answer 200 and then refresh to a broken URL.
//!
//! The row of such a link looks sound, and the row of the refresh may come much later. So a file that has a broken
//! refresh is read a second time, which costs other files nothing.

use foldhash::HashSet;

use super::findings::references::ReferenceTally;
use super::findings::table::Finding;
use super::tally::ids::Key;
use super::tally::judge::Judge;
use super::tally::pages::SourcePages;
use super::tally::urls::{Status, Urls};
use super::tally::whole::Pass;
use crate::read::{RawLink, RowKind, Sink};
use crate::words::{Mentions, Note, Outcome};

struct RefreshFinder<'a> {
    judge: Judge<'a>,
    broken: HashSet<Key>,
    references: &'a mut ReferenceTally,
}

pub fn raise_broken(pass: &Pass<'_>, urls: &Urls, references: &mut ReferenceTally) -> Outcome<()> {
    // A folder knows each link's refresh when the link is first judged.
    let broken = if pass.document.folder().is_some() { HashSet::default() } else { urls.broken_refreshes() };
    if !broken.is_empty() {
        pass.document.read(&mut RefreshFinder { judge: Judge::new(pass), broken, references }, pass.budget)?;
    }
    Ok(())
}

/// Names the broken redirects that no row links to. A filtered export may have such rows, and no issue would tell of
/// them.
pub fn note_on_unlinked(pages: &SourcePages, urls: &Urls) -> Option<Note> {
    let mut unlinked = Mentions::default();
    for page in pages.all() {
        let url = Key::of(&page.address);
        if urls.has_broken_redirect(url) && urls.status_of(url) == Status::UNKNOWN && !page.is_crawled {
            unlinked.add(&page.address);
        }
    }
    unlinked.doubt(
        "These URLs redirect to a broken one, but this file has no link to them. \
         Export all inlinks to see where they are linked from",
    )
}

impl Sink for RefreshFinder<'_> {
    fn link(&mut self, raw: RawLink<'_>) -> Outcome<()> {
        if raw.facts.kind != RowKind::Hyperlink || Status::of(raw.facts.status).is_redirect() {
            return Ok(());
        }
        self.judge.limit_host_cache();
        self.judge.go_to_page_of(&raw);
        if let Ok(link) = self.judge.judge(&raw, true)
            && link.is_internal()
            && self.broken.contains(&link.target_key)
        {
            self.references.add_internal_link(Finding::BrokenRedirect, &link)?;
        }
        Ok(())
    }
}

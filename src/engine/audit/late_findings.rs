//! Raises the findings that no single row can show, because they need all rows or another file of the request.

use foldhash::HashSet;

use super::companions::backlinks;
use super::companions::search::{LandingPages, SearchFigures};
use super::findings::page_findings::{self, Orphans};
use super::findings::references::ReferenceTally;
use super::findings::table::Finding;
use super::redirects::RedirectCheck;
use super::structure::Structure;
use super::tally::hosts::Hosts;
use super::tally::ids::Key;
use super::tally::judge::Judge;
use super::tally::pages::SourcePages;
use super::tally::totals::Totals;
use super::tally::urls::{Status, Urls};
use super::tally::whole::Pass;
use crate::read::{Document, RawLink, RowKind, Sink};
use crate::words::{Mentions, Note, Outcome};

/// These parts of a document's audit are finished once its last row has been read.
pub struct WholeFile<'a> {
    pub pass: &'a Pass<'a>,
    pub totals: &'a Totals,
    pub pages: &'a SourcePages,
    pub hosts: &'a Hosts,
    pub urls: &'a Urls,
    pub structure: Option<&'a Structure>,
    pub search: Option<&'a SearchFigures>,
    pub check: Option<&'a RedirectCheck>,
}

/// The audit needs these facts, which turn up while the late findings are raised.
pub struct LateFacts {
    pub has_backlink_export: bool,
    pub has_sitemap: bool,
    /// This host is probably the real site. It comes with the number of links that speak for it.
    pub likely_host: Option<(String, u64)>,
}

impl WholeFile<'_> {
    /// Raises every late finding. A companion that history has kept only ranks problems, and raises none.
    pub fn raise_findings(
        &self,
        companions: &[&Document],
        references: &mut ReferenceTally,
        notes: &mut Vec<Note>,
    ) -> Outcome<LateFacts> {
        let Self { pass, totals, pages, hosts, urls, structure, search, check } = *self;
        let sent: Vec<&Document> =
            companions.iter().copied().filter(|document| document.kept_since.is_none()).collect();
        let has_sent_clicks = search.is_some_and(|search| search.kept_since.is_none());
        if let Some(structure) = structure
            && has_sent_clicks
        {
            page_findings::by_impressions(structure, references)?;
        }
        let has_backlink_export = backlinks::raise_broken(&sent, pass, urls, check, references, notes)?;

        let mut likely_host = None;
        if check.is_none() {
            if pass.document.folder().is_none() {
                raise_broken_refreshes(pass, urls, references)?;
                notes.extend(note_on_unlinked_redirects(pages, urls));
            }
            likely_host = page_findings::wrong_host(&pass.site, totals, hosts.commonest(), references);
        }

        page_findings::by_counts(pages, totals, references)?;
        let mut has_sitemap = false;
        if let Some(structure) = structure {
            has_sitemap = Orphans::new(pass, structure, urls, references).find_in(&sent, pass.budget)?;
            page_findings::by_structure(structure, references)?;
        }

        // Landing pages come last, because a URL that has another error already is not raised again.
        if let Some(check) = check {
            check.raise(references)?;
        } else if let Some(search) = search
            && let Some(table) = sent.iter().find(|companion| companion.origin == search.origin)
        {
            LandingPages { pass, urls, structure }.raise(table, search, references)?;
        }
        Ok(LateFacts { has_backlink_export, has_sitemap, likely_host })
    }
}

struct RefreshFinder<'a> {
    judge: Judge<'a>,
    broken: HashSet<Key>,
    references: &'a mut ReferenceTally,
}

/// Finds a crawl's links to pages that answer 200 and then refresh to a broken URL.
///
/// The row of such a link looks sound, and the row of the refresh may come much later. So a file that has a broken
/// refresh is read a second time. A folder needs none of this, since it knows a link's refresh when it is first judged.
fn raise_broken_refreshes(pass: &Pass<'_>, urls: &Urls, references: &mut ReferenceTally) -> Outcome<()> {
    let broken = urls.broken_refreshes();
    if !broken.is_empty() {
        pass.document.read(&mut RefreshFinder { judge: Judge::new(pass), broken, references }, pass.budget)?;
    }
    Ok(())
}

/// Names the broken redirects that no row links to. A filtered export may have such rows, and no issue would tell of
/// them.
fn note_on_unlinked_redirects(pages: &SourcePages, urls: &Urls) -> Option<Note> {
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

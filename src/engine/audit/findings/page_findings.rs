//! Findings about pages and the site, which can be raised only once every link is known.

use std::cmp::Reverse;
use std::io;

use foldhash::HashSet;

use super::references::ReferenceTally;
use super::table::Finding;
use crate::audit::structure::sections::path_in;
use crate::audit::structure::{CrawledPage, DEEP_FROM_CLICKS, Structure};
use crate::audit::tally::ids::Key;
use crate::audit::tally::pages::SourcePages;
use crate::audit::tally::totals::Totals;
use crate::audit::tally::urls::Urls;
use crate::audit::tally::whole::Pass;
use crate::budget::Budget;
use crate::link::host::is_file_name;
use crate::link::{Counts, Direction, Resolved, Scope, Site};
use crate::read::{Document, Kind, PageRole, RawLink, Sink, is_page_name};
use crate::say;
use crate::words::{Outcome, Stop, counted, grouped, quote};

/// A page has many external links at this many times the median, and this many more than it.
const TIMES_THE_MEDIAN: u64 = 3;
const MORE_THAN_THE_MEDIAN: u64 = 10;
const FEWEST_PAGES_FOR_A_MEDIAN: usize = 5;

/// Returns the likely host, and the links that speak for it. `commonest` is the host at either end of the most rows.
pub fn wrong_host(
    site: &Site,
    totals: &Totals,
    commonest: Option<&str>,
    references: &mut ReferenceTally,
) -> Option<(String, u64)> {
    let own = quote(site.host());
    let prefers_twin = totals.to_twin > totals.to_own_host && !totals.shows_twin_redirecting();
    let (likely, count, evidence) = if site.scope() == Scope::Host && prefers_twin {
        let evidence = say!(
            "the file has {} to it, and only {} to {}",
            counted(totals.to_twin, "link"),
            grouped(totals.to_own_host),
            own
        );
        (site.twin()?, totals.to_twin, evidence)
    } else if totals.direction(Direction::Unrelated) == totals.counts.total() {
        (commonest?, totals.counts.total(), say!("no link is on {} or goes to it", own))
    } else {
        return None;
    };
    references.describe(
        Finding::WrongHost,
        count,
        say!("The site is probably {}, because {}.", quote(likely), evidence),
    );
    Some((likely.to_owned(), count))
}

pub fn by_counts(pages: &SourcePages, totals: &Totals, references: &mut ReferenceTally) -> io::Result<()> {
    if !totals.names_pages {
        return Ok(());
    }
    let mut by_external: Vec<(&str, &Counts)> = pages.counted().collect();
    by_external.sort_by_key(|(_, counts)| Reverse(counts.external));
    let mut raise = |finding: Finding, test: &dyn Fn(&str, &Counts) -> bool| {
        by_external.iter().filter(|(page, counts)| test(page, counts)).try_for_each(|(page, counts)| {
            references
                .add_page(finding, page, || say!("{}, with {}", quote(page), counted(counts.external, "external link")))
        })
    };
    if !totals.is_filtered() {
        let is_ordinary = |page: &str| {
            !is_error_page(page) && pages.get(Key::of(page)).is_some_and(|page| page.role == PageRole::Ordinary)
        };
        raise(Finding::NoInternalLinks, &|page, counts| counts.internal == 0 && is_ordinary(page))?;
    }
    if by_external.len() >= FEWEST_PAGES_FOR_A_MEDIAN {
        let median = by_external[(by_external.len() - 1) / 2].1.external;
        let finding = Finding::ManyExternalLinks;
        let has_many = |page: &Counts| page.external >= (TIMES_THE_MEDIAN * median).max(median + MORE_THAN_THE_MEDIAN);
        raise(finding, &|_, counts| has_many(counts))?;
        let count = by_external.iter().filter(|(_, page)| has_many(page)).count() as u64;
        references.describe(
            finding,
            count,
            say!("{} {} {}.", counted(count, "page"), finding.definition().what, median),
        );
    }
    Ok(())
}

pub fn by_structure(structure: &Structure, references: &mut ReferenceTally) -> io::Result<()> {
    let mut deepest_first: Vec<&CrawledPage> = structure.pages.iter().collect();
    deepest_first.sort_by_key(|crawled| Reverse(crawled.depth));
    let mut raise = |finding: Finding, test: &dyn Fn(&CrawledPage) -> bool| {
        let mut found = deepest_first.iter().filter(|crawled| test(crawled));
        found.try_for_each(|crawled| references.add_page(finding, &crawled.page, || quote(&crawled.page)))
    };
    // A redirect whose target the file does not give may be the path to any page.
    raise(Finding::UnreachablePages, &|crawled| crawled.is_unreachable() && structure.blind_redirects == 0)?;
    raise(Finding::DeepPages, &|crawled| crawled.depth >= Some(DEEP_FROM_CLICKS))?;
    raise(Finding::WeaklyLinked, &|crawled| crawled.inlinks == 1 && !crawled.is_aside && crawled.page != structure.home)
}

/// Raises a finding on the tenth of the pages with most impressions, where they have fewer inlinks than the median.
pub fn by_impressions(structure: &Structure, references: &mut ReferenceTally) -> io::Result<()> {
    const ONE_IN: usize = 10;
    let mut pages: Vec<&CrawledPage> = structure.pages.iter().collect();
    pages.sort_by_key(|page| page.inlinks);
    let median = pages.get(pages.len().saturating_sub(1) / 2).map_or(0, |page| page.inlinks);
    pages.sort_by_key(|page| Reverse(page.impressions));
    pages.truncate(pages.len().div_ceil(ONE_IN));
    pages.retain(|page| page.impressions > Some(0) && page.inlinks < median);
    pages.iter().try_for_each(|page| references.add_page(Finding::UnderlinkedPages, &page.page, || quote(&page.page)))
}

/// Looks through sitemaps for URLs that the crawl never links to.
pub struct Orphans<'a> {
    pass: &'a Pass<'a>,
    structure: &'a Structure,
    urls: &'a Urls,
    references: &'a mut ReferenceTally,
    resolved: Resolved,
    seen: HashSet<Key>,
}

impl<'a> Orphans<'a> {
    pub fn new(
        pass: &'a Pass<'a>,
        structure: &'a Structure,
        urls: &'a Urls,
        references: &'a mut ReferenceTally,
    ) -> Self {
        Self { pass, structure, urls, references, resolved: Resolved::default(), seen: HashSet::default() }
    }

    /// Raises the orphans of each sitemap. Returns whether any sitemap is about this site.
    pub fn find_in(mut self, companions: &[&Document], budget: &Budget) -> io::Result<bool> {
        for sitemap in companions.iter().filter(|document| document.shape.kind == Kind::Sitemap) {
            // A damaged sitemap gets its own error, and gives no orphans.
            if Stop::split(sitemap.any_link(budget, |_| false))?.is_ok() {
                Stop::split(sitemap.read(&mut self, budget))?.ok();
            }
        }
        Ok(!self.seen.is_empty())
    }
}

impl Sink for Orphans<'_> {
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()> {
        let is_resolved = self.pass.site.base().resolve(link.url, &mut self.resolved).is_ok();
        if !is_resolved || !self.pass.site.covers(self.pass.site.reason(self.resolved.host())) {
            return Ok(());
        }
        if let Some(folder) = self.pass.document.folder() {
            (self.resolved, _) = folder.follow(&self.resolved);
        }
        let url = self.resolved.without_fragment();
        if self.seen.insert(Key::of(url)) && self.structure.is_orphan(url, self.urls) {
            self.references.add_page(Finding::OrphanPages, url, || quote(url))?;
        }
        Ok(())
    }
}

const ERROR_PAGES: [&str; 2] = ["404", "500"];

/// Returns whether a URL names a picture, a PDF, a feed or the like.
pub fn is_other_file(url: &str) -> bool {
    let name = path_in(url).rsplit('/').next().unwrap_or_default();
    is_file_name(name) && !is_page_name(name)
}

/// Returns whether a URL is `404.html` or `404/index.html`, or the same for 500, in any folder.
pub fn is_error_page(url: &str) -> bool {
    let path = path_in(url).trim_end_matches("index.html").trim_end_matches('/');
    ERROR_PAGES.contains(&path.rsplit('/').next().unwrap_or_default().trim_end_matches(".html"))
}

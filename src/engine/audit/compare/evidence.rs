//! Decides whether a difference between two files proves a change on the site.
//!
//! A reference that is gone was fixed only if the later file could have shown it. A reference that has appeared is
//! new only if the earlier file could have shown it.

use super::pair::{Age, Pair};
use super::revisions;
use crate::audit::facts::{Facts, IssueFacts, OnPage, UrlId};
use crate::audit::findings::table::{Finding, Needs, Severity, Subject};
use crate::audit::redirects;
use crate::audit::tally::ids::Key;
use crate::audit::tally::urls::Status;
use crate::link::without_fragment;
use crate::read::RowKind;

/// A broken link that now has another of these findings is not fixed.
const FAILURES: [Finding; 6] = [
    Finding::Broken,
    Finding::BrokenAsset,
    Finding::BrokenRedirect,
    Finding::NoResponse,
    Finding::MissingPage,
    Finding::Blocked,
];

impl Pair<'_> {
    /// Returns whether the earlier file would have raised a finding on this page of the later one, had the fault been
    /// there.
    pub fn proves_new(&self, finding: Finding, later_page: UrlId) -> bool {
        let was_out_of_sight = stands_on_a_crawled_page(finding) && self.age_of(later_page) == Age::NotReachedBefore;
        let may_come_from_search = finding == Finding::OrphanPages && has_clicks(self.later, later_page);
        self.earlier.shows.can_raise(finding)
            && !revisions::is_widened(finding, self.earlier)
            && !was_out_of_sight
            && (!may_come_from_search || has_search_table(self.earlier))
    }

    /// Returns whether the later file would still show a reference of the earlier one, had it not been fixed.
    pub fn proves_fixed(&self, finding: Finding, issue: IssueFacts<'_>, reference: &OnPage) -> bool {
        if finding == Finding::OrphanPages && has_clicks(self.earlier, issue.url) {
            // Search Console drops a URL when its clicks end, so only a link or a redirect shows that it was fixed.
            let url = self.later_key(issue.url);
            return self.later.shows.structure && (self.later.destination(url).is_linked || self.later.redirects(url));
        }
        self.later.shows.can_clear(finding)
            && self.has_checked(finding, self.later_key(issue.url))
            && self.has_such_rows(finding, reference.kind)
            && self.has_page(finding, reference)
            && !self.is_faulty_in_another_way(finding, issue, reference)
            && !self.is_no_better_linked(finding, reference)
            && !revisions::may_be_dropped(finding, issue, self.earlier)
    }

    fn has_checked(&self, finding: Finding, url: Key) -> bool {
        let (earlier, later) = (self.earlier, self.later);
        let is_of_same_format = earlier.format == later.format;
        match finding.definition().needs {
            Needs::Status if later.shows.is_folder => is_of_same_format,
            Needs::Status => !later.destination(url).is_unchecked,
            // Search Console drops a dead URL in the end, which does not fix it.
            Needs::SearchFigures if finding == Finding::DeadLandingPage => {
                later.has_crawled(url) || later.redirects(url) || later.destination(url).status.is_good()
            }
            Needs::OldHosts => earlier.old_hosts.iter().all(|old| later.old_hosts.contains(old)),
            Needs::WrittenLinks => later.shows.written_links || is_of_same_format,
            // An old URL that now redirects may still lead to an error that the check does not show.
            Needs::BacklinkExport if later.format == redirects::FORMAT => {
                later.has_crawled(url) || later.destination(url).status.is_good()
            }
            Needs::BacklinkExport => later.shows.is_folder || later.destination(url).status != Status::UNKNOWN,
            _ => true,
        }
    }

    fn has_such_rows(&self, finding: Finding, kind: RowKind) -> bool {
        let shows = &self.later.shows;
        let are_judged = shows.counts_assets || finding.definition().subject != Subject::Links;
        kind == RowKind::Hyperlink || (shows.rows_of(kind) && are_judged)
    }

    fn has_page(&self, finding: Finding, reference: &OnPage) -> bool {
        let page = self.later.page(self.later_key(reference.page));
        let has_its_rows = page.is_some_and(|page| page.is_crawled || reference.kind != RowKind::Hyperlink);
        has_its_rows || !stands_on_a_crawled_page(finding)
    }

    /// Returns whether a reference has lost its finding only by gaining another. An old URL may have gone from a 404 to
    /// a 302, or a link from redirected to broken.
    pub fn is_faulty_in_another_way(&self, finding: Finding, issue: IssueFacts<'_>, reference: &OnPage) -> bool {
        let (later, page) = (self.later, self.later_key(reference.page));
        if later.format == redirects::FORMAT {
            let others = redirects::FINDINGS.into_iter().filter(|other| *other != finding);
            let mut faults = others.filter(|other| other.severity() <= Severity::Warning);
            return faults.any(|fault| later.issue_at(fault, page).is_some());
        }
        if !matches!(finding.definition().needs, Needs::Status | Needs::Folder) {
            return false;
        }
        let address = self.later_address(issue.url).filter(|_| finding.definition().keeps_fragment);
        let url = address.map_or(self.later_key(issue.url), |address| Key::of(without_fragment(&address)));
        let fails_there = |other: &Finding| {
            let failure = later.issue_at(*other, url).zip(later.id(page));
            failure.is_some_and(|(failure, page)| failure.references_on(page) > 0)
        };
        FAILURES.iter().filter(|other| **other != finding).any(fails_there)
    }

    /// Returns whether a page has lost a finding about the site's structure without gaining a link or a path.
    fn is_no_better_linked(&self, finding: Finding, reference: &OnPage) -> bool {
        let now = || self.later.node(self.later_key(reference.page));
        match finding.definition().needs {
            Needs::Structure if finding == Finding::WeaklyLinked => now().is_none_or(|now| now.inlinks <= 1),
            Needs::Structure => now().is_none_or(|now| !now.is_reachable),
            _ => false,
        }
    }
}

fn has_clicks(file: &Facts, url: UrlId) -> bool {
    file.clicks_on([file.key(url)].into_iter()).is_some_and(|clicks| clicks > 0)
}

/// Returns whether Search Console's table came with the file. A table that history kept from earlier does not count.
fn has_search_table(file: &Facts) -> bool {
    file.shows.can_raise(Finding::DeadLandingPage)
}

/// Returns false for a finding that is about the whole site, another site's page, or a URL that no crawler came to.
fn stands_on_a_crawled_page(finding: Finding) -> bool {
    let definition = finding.definition();
    definition.subject != Subject::Site
        && finding != Finding::DeadLandingPage
        && !matches!(definition.needs, Needs::Sitemap | Needs::BacklinkExport)
}

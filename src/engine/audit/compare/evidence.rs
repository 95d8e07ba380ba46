//! Whether a reference that is gone was fixed, which is so only if the later file could have shown it.

use super::revisions;
use super::snapshot::{KeptIssue, OnPage, Snapshot};
use crate::audit::findings::table::{Finding, Needs, Subject};
use crate::audit::result::Audit;
use crate::audit::tally::ids::Key;
use crate::audit::tally::urls::Status;
use crate::link::without_fragment;
use crate::read::{Kind, RowKind};

/// A link that goes from one finding about its status to one of these does not work any better.
const FAILURES: [Finding; 6] = [
    Finding::Broken,
    Finding::BrokenAsset,
    Finding::BrokenRedirect,
    Finding::NoResponse,
    Finding::MissingPage,
    Finding::Blocked,
];

pub struct LaterFile<'a> {
    audit: &'a Audit,
    earlier_revision: u32,
    /// It was read with every `old:` host of the earlier one.
    has_old_hosts: bool,
    is_of_same_format: bool,
}

impl<'a> LaterFile<'a> {
    pub fn new(earlier: &Snapshot, audit: &'a Audit) -> Self {
        Self {
            audit,
            earlier_revision: earlier.revision(),
            has_old_hosts: earlier.old_hosts.iter().all(|old| audit.old_hosts.contains(old)),
            // History compares only files of one format.
            is_of_same_format: earlier.details.as_ref().is_none_or(|details| details.format == audit.shape.format),
        }
    }

    pub fn shows_it_fixed(&self, issue: &KeptIssue, reference: &OnPage) -> bool {
        self.has_what_it_needs(issue)
            && self.has_such_rows(issue.finding, reference.kind)
            && self.has_page(issue.finding, reference)
            && !self.has_got_worse(issue, reference.page)
            && !revisions::may_be_dropped(issue, self.earlier_revision, self.audit)
    }

    fn has_what_it_needs(&self, issue: &KeptIssue) -> bool {
        let (audit, totals, definition) = (self.audit, &self.audit.totals, issue.finding.definition());
        let is_folder = audit.shape.kind == Kind::Folder;
        match definition.needs {
            Needs::Status if is_folder => self.is_of_same_format,
            Needs::Status => totals.has_statuses && !audit.urls.is_unchecked(issue.key),
            // An export of failures leaves out every link that works, whatever else is wrong with it.
            _ if totals.has_only_failures() && definition.subject != Subject::Site => false,
            Needs::Nothing => true,
            Needs::OldHosts => self.has_old_hosts,
            Needs::AnchorAndAlt => audit.shape.shows_anchor_and_alt,
            Needs::Anchor => totals.has_anchors,
            Needs::Nofollow => audit.shape.shows_nofollow || audit.finding(issue.finding).is_some(),
            Needs::WrittenLinks => totals.has_written_links || self.is_of_same_format,
            Needs::Https => audit.site.base().url().scheme() == "https",
            Needs::WholePages => !totals.is_filtered(),
            Needs::Structure => audit.structure.is_some(),
            Needs::Sitemap => audit.has_sitemap,
            Needs::BacklinkExport => audit.has_backlink_export && audit.urls.status_of(issue.key) != Status::UNKNOWN,
            Needs::SearchFigures => audit.search.is_some() && audit.structure.is_some(),
            Needs::Folder => is_folder,
        }
    }

    fn has_such_rows(&self, finding: Finding, kind: RowKind) -> bool {
        let audit = self.audit;
        let are_listed = audit.totals.has_kind(kind) || audit.shape.kind == Kind::Folder;
        let are_judged = audit.counts_assets || finding.definition().subject != Subject::Links;
        kind == RowKind::Hyperlink || (are_listed && are_judged)
    }

    fn has_page(&self, finding: Finding, reference: &OnPage) -> bool {
        let definition = finding.definition();
        let needs_none =
            definition.subject == Subject::Site || matches!(definition.needs, Needs::Sitemap | Needs::BacklinkExport);
        let page = self.audit.pages.get(reference.page);
        needs_none || page.is_some_and(|page| page.is_crawled || reference.kind != RowKind::Hyperlink)
    }

    fn has_got_worse(&self, issue: &KeptIssue, page: Key) -> bool {
        match issue.finding.definition().needs {
            Needs::Status | Needs::Folder => {
                let with_fragment = issue.url.as_deref().filter(|_| issue.finding.definition().keeps_fragment);
                let url = with_fragment.map_or(issue.key, |url| Key::of(without_fragment(url)));
                FAILURES.iter().any(|other| *other != issue.finding && self.has_reference(*other, url, page))
            }
            Needs::Structure => {
                let address = self.audit.pages.get(page).map(|page| &*page.address);
                let now =
                    self.audit.structure.as_ref().zip(address).and_then(|(structure, address)| structure.page(address));
                now.is_none_or(|now| {
                    if issue.finding == Finding::WeaklyLinked { now.inlinks <= 1 } else { now.depth.is_none() }
                })
            }
            _ => false,
        }
    }

    fn has_reference(&self, finding: Finding, url: Key, page: Key) -> bool {
        self.audit.references_to(finding, url).binary_search_by_key(&page, |reference| reference.page).is_ok()
    }
}

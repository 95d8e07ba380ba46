//! Works out which findings a file could raise at all, so that a gate on any other is known never to fail.

use super::table::{Finding, Needs};
use crate::audit::result::Audit;
use crate::read::{Kind, RowKind};

impl Audit {
    /// Returns whether the input has what the finding needs, such as statuses for `broken`.
    pub fn could_raise(&self, finding: Finding) -> bool {
        let is_folder = self.shape.kind == Kind::Folder;
        if self.finding(finding).is_some() {
            return true;
        }
        match finding.definition().needs {
            Needs::RedirectCheck => self.check.is_some(),
            Needs::RedirectMap => self.check.as_ref().is_some_and(|check| !check.maps.is_empty()),
            Needs::BacklinkExport => self.has_backlink_export,
            // The rows of a check are not judged as links.
            _ if self.check.is_some() => finding == Finding::BrokenRedirect,
            Needs::Nothing => true,
            Needs::Status if is_folder => {
                matches!(finding, Finding::BrokenAsset | Finding::BrokenRedirect | Finding::Redirected)
            }
            Needs::Status if finding == Finding::BrokenAsset => {
                self.totals.has_statuses && self.totals.has_kind(RowKind::Embedded)
            }
            Needs::Status => self.totals.has_statuses,
            Needs::OldHosts => !self.old_hosts.is_empty(),
            Needs::AnchorAndAlt => self.shape.shows_anchor_and_alt,
            Needs::Anchor => self.totals.has_anchors,
            Needs::Nofollow => self.shape.shows_nofollow,
            Needs::WrittenLinks => self.totals.has_written_links,
            Needs::Https => self.site.base().url().scheme() == "https",
            Needs::WholePages => self.totals.names_pages && !self.totals.is_filtered(),
            // A folder that is too small or too broken to have a structure today may have one tomorrow.
            Needs::Structure => is_folder || self.structure.is_some(),
            Needs::Sitemap => self.has_sitemap || self.search.is_some(),
            Needs::SearchFigures => self.search.is_some(),
            Needs::Folder => is_folder,
        }
    }
}

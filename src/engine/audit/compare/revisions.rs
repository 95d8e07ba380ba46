//! Records how the findings' definitions have changed between releases, so that such a change makes nothing new or
//! fixed.
//!
//! A change to a finding raises the revision in `facts/recording.rs`, and says here what it widened or narrowed.

use crate::audit::facts::{Facts, IssueFacts};
use crate::audit::findings::page_findings::is_error_page;
use crate::audit::findings::staging::Staging;
use crate::audit::findings::table::{Finding, Needs};
use crate::link::Base;

/// Revision 0 found no status in some files of these formats.
const FORMATS_WITH_MORE_STATUSES: [&str; 2] = ["advertools", "table"];
const NOT_MODIFIED: u16 = 304;

/// Returns whether the earlier release might have missed this finding, although the site had it.
pub fn is_widened(finding: Finding, earlier: &Facts) -> bool {
    (earlier.revision < 1 && is_widened_in_revision_1(finding, earlier))
        || (earlier.revision < 2 && is_widened_in_revision_2(finding, earlier))
}

fn is_widened_in_revision_2(finding: Finding, earlier: &Facts) -> bool {
    matches!(finding, Finding::PossibleStaging | Finding::BrokenRedirect) || depends_on_serving(finding, earlier)
}

/// Revision 2 serves a folder as its own host would, which changes what its links find.
fn depends_on_serving(finding: Finding, earlier: &Facts) -> bool {
    let needs_files =
        matches!(finding.definition().needs, Needs::Folder | Needs::Status | Needs::Structure | Needs::WholePages);
    earlier.shows.is_folder && (needs_files || matches!(finding, Finding::MissingScheme | Finding::BaseMoved))
}

fn is_widened_in_revision_1(finding: Finding, earlier: &Facts) -> bool {
    let needs_status = |finding: Finding| finding.definition().needs == Needs::Status;
    let missed_statuses = || {
        FORMATS_WITH_MORE_STATUSES.contains(&earlier.format.as_str())
            && !earlier.known_issues().any(|(finding, _)| needs_status(finding))
    };
    matches!(finding, Finding::BrokenRedirect | Finding::VagueAnchor) || (needs_status(finding) && missed_statuses())
}

/// Returns whether today's definitions might not raise an issue that the earlier release raised.
pub fn may_be_dropped(finding: Finding, issue: IssueFacts<'_>, earlier: &Facts) -> bool {
    let is_narrowed_in_revision_1 = match finding {
        Finding::EmptyAnchor => true,
        // The redirects that are now joined to the links of such a file change every figure of its structure.
        _ => finding.definition().needs == Needs::Structure && earlier.format == "advertools",
    };
    (earlier.revision < 1 && is_narrowed_in_revision_1)
        || (earlier.revision < 2 && is_narrowed_in_revision_2(finding, issue, earlier))
}

fn is_narrowed_in_revision_2(finding: Finding, issue: IssueFacts<'_>, earlier: &Facts) -> bool {
    let Some(url) = earlier.text(issue.url).and_then(Base::parse_web) else { return finding == Finding::StagingHost };
    match finding {
        _ if depends_on_serving(finding, earlier) => true,
        // A link to a local address may be an instruction, and one to a preview domain may be someone else's site.
        Finding::StagingHost => Staging::of_host(url.host(), earlier.site.host()) != Staging::Named,
        Finding::Broken => url.url().path().starts_with("/cdn-cgi/"),
        Finding::Redirected => issue.details().status == Some(NOT_MODIFIED),
        Finding::NoInternalLinks => is_error_page(url.as_str()),
        _ => false,
    }
}

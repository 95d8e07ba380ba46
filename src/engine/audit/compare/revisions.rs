//! How the rules of findings differ from those under which a snapshot was stored. Nothing is new or fixed by that alone.
//!
//! A change to a rule raises the revision in [`super::snapshot`], and says here what it widened or narrowed.

use super::snapshot::{FIRST_REVISION, KeptIssue, Snapshot};
use crate::audit::findings::staging::is_staging;
use crate::audit::findings::table::{Finding, Needs};
use crate::audit::result::Audit;
use crate::link::Base;

/// Revision 0 found no status in some files of these formats.
const FORMATS_WITH_MORE_STATUSES: [&str; 2] = ["advertools", "table"];

/// The findings whose references may have been there before, without being raised.
pub fn widened_since(earlier: &Snapshot, later: &Audit) -> Vec<Finding> {
    if earlier.revision() > FIRST_REVISION {
        return Vec::new();
    }
    let needs_status = |finding: &Finding| finding.definition().needs == Needs::Status;
    let mut widened = vec![Finding::BrokenRedirect, Finding::VagueAnchor];
    let had_statuses = earlier.issues.iter().any(|issue| needs_status(&issue.finding));
    if !had_statuses && FORMATS_WITH_MORE_STATUSES.contains(&later.shape.format) {
        widened.extend(Finding::ALL.iter().copied().filter(needs_status));
    }
    widened
}

/// Whether today's rules might not have raised an issue in the first place.
pub fn may_be_dropped(issue: &KeptIssue, revision: u32, later: &Audit) -> bool {
    match issue.finding {
        _ if revision > FIRST_REVISION => false,
        Finding::StagingHost => {
            issue.url.as_deref().and_then(Base::parse_web).is_none_or(|url| !is_staging(url.host(), later.site.host()))
        }
        Finding::EmptyAnchor => true,
        // The redirects that are now joined to its links change every figure of its structure.
        finding => finding.definition().needs == Needs::Structure && later.shape.format == "advertools",
    }
}

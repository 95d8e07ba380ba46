//! Holds each cause as a bundle of issue numbers. The issues' texts stay in scratch space until a cause is shown.

use std::ops::Range;

use serde::Serialize;

use crate::audit::findings::table::{Finding, Severity};

/// "Fix first" shows this many causes.
const PLACES: usize = 5;
/// One finding gets only this many of those places while another finding of its severity has none.
const MOST_OF_ONE_FINDING: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum CauseKind {
    Finding,
    Host,
    Rewrite,
    /// The issues come from one relative link, which leads to a different URL from each page that has it.
    Written,
    Page,
    Section,
    Url,
}

impl From<CauseKind> for &'static str {
    fn from(kind: CauseKind) -> Self {
        match kind {
            CauseKind::Finding => "finding",
            CauseKind::Host => "host",
            CauseKind::Rewrite => "rewrite",
            CauseKind::Written => "written",
            CauseKind::Page => "page",
            CauseKind::Section => "section",
            CauseKind::Url => "url",
        }
    }
}

/// A cause without its texts.
#[derive(Debug)]
pub struct Bundle {
    pub finding: Finding,
    pub kind: CauseKind,
    /// A cause of one issue has no subject here, since that is the URL of the issue.
    pub subject: Option<Box<str>>,
    pub references: u64,
    /// This is the range of the cause's issues in [`Bundles::members`].
    pub(super) members: Range<u32>,
}

#[derive(Debug)]
pub struct Bundles {
    /// The bundles stand in the order in which causes are shown.
    pub all: Vec<Bundle>,
    /// These are the numbers of the issues, one bundle after another.
    pub(super) members: Vec<u32>,
    /// This holds the number of each issue's bundle.
    pub of_issue: Vec<u32>,
}

impl Bundles {
    /// Returns the numbers of a bundle's issues, in the order in which issues are shown.
    pub fn members_of(&self, bundle: &Bundle) -> &[u32] {
        &self.members[bundle.members.start as usize..bundle.members.end as usize]
    }

    /// Returns the numbers of the causes to fix first, in their order. They are the largest, but of different findings.
    pub fn to_fix_first(&self) -> Vec<usize> {
        let all = &self.all;
        let with_severity =
            |severity: Severity| (0..all.len()).filter(move |number| all[*number].finding.severity() == severity);
        let mut picked: Vec<usize> = Vec::new();
        for severity in [Severity::Error, Severity::Warning] {
            for most_alike in [MOST_OF_ONE_FINDING, PLACES] {
                for number in with_severity(severity) {
                    if picked.len() == PLACES {
                        break;
                    }
                    let alike = picked.iter().filter(|other| all[**other].finding == all[number].finding).count();
                    if alike < most_alike && !picked.contains(&number) {
                        picked.push(number);
                    }
                }
            }
        }
        picked.sort_unstable();
        // The largest warning takes the last place if it affects more links than the error there.
        if let Some(last) = picked.get_mut(PLACES - 1)
            && let Some(warning) = with_severity(Severity::Warning).next()
            && all[*last].finding.severity() == Severity::Error
            && all[warning].references > all[*last].references
        {
            *last = warning;
        }
        picked
    }
}

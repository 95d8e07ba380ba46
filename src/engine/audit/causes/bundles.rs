//! Causes as numbers, without the texts of their issues.

use std::ops::Range;

use serde::Serialize;

use crate::audit::findings::table::Finding;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum CauseKind {
    Finding,
    Host,
    Rewrite,
    /// One relative link, which leads to a different URL from each page that has it.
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
    /// `None` where it is the URL of its one issue.
    pub subject: Option<Box<str>>,
    pub references: u64,
    /// Within [`Bundles::members`].
    pub(super) members: Range<u32>,
}

#[derive(Debug)]
pub struct Bundles {
    /// In the order in which causes are shown.
    pub all: Vec<Bundle>,
    /// The numbers of the issues, bundle by bundle.
    pub(super) members: Vec<u32>,
    /// By the number of an issue, that of its bundle.
    pub of_issue: Vec<u32>,
}

impl Bundles {
    /// In the order in which issues are shown.
    pub fn members_of(&self, bundle: &Bundle) -> &[u32] {
        &self.members[bundle.members.start as usize..bundle.members.end as usize]
    }
}

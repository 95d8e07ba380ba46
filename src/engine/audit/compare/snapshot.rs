//! What must be kept of an audit to compare a later one with it.
//!
//! History stores this, in postcard. Later releases must keep reading this form.

use std::io;

use serde::{Deserialize, Serialize};

use super::outline::Outline;
use crate::audit::findings::references::Reference;
use crate::audit::findings::table::{Finding, Severity};
use crate::audit::result::Audit;
use crate::audit::tally::ids::Key;
use crate::read::RowKind;

/// Of the rules of findings.
const REVISION: u32 = 1;
/// Snapshots of data format 2 hold none.
pub const FIRST_REVISION: u32 = 0;
/// The URLs of less important issues beyond this are not kept, and those issues go by their counts alone.
const URL_BYTES: usize = 1_500_000;
/// With more hosts than this, none is called new.
const MOST_HOSTS: usize = 20_000;

#[derive(Debug, Serialize, Deserialize)]
pub struct Snapshot {
    /// In the order in which issues are shown.
    pub(crate) issues: Vec<KeptIssue>,
    pub(crate) old_hosts: Vec<String>,
    pub(crate) hosts: Option<Vec<Key>>,
    /// Stored behind the rest. Data format 2 ends before it.
    #[serde(skip)]
    pub(crate) details: Option<Details>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Details {
    revision: u32,
    pub format: String,
    pub outline: Outline,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct KeptIssue {
    pub finding: Finding,
    pub key: Key,
    pub url: Option<String>,
    pub references: Vec<OnPage>,
}

/// An issue's references on one page.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct OnPage {
    pub page: Key,
    pub kind: RowKind,
    pub count: u32,
}

impl Snapshot {
    /// A snapshot that is small enough to store.
    pub fn to_keep(audit: &Audit) -> io::Result<Self> {
        Self::with_urls(audit, URL_BYTES)
    }

    pub fn whole(audit: &Audit) -> io::Result<Self> {
        Self::with_urls(audit, usize::MAX)
    }

    fn with_urls(audit: &Audit, mut url_bytes: usize) -> io::Result<Self> {
        // With the accepted ones, which are not new when their rule ends.
        let mut shown = audit.issues()?.chain(audit.accepted_issues()?);
        let mut issues = Vec::new();
        for group in audit.groups.iter().chain(&audit.accepted) {
            let url = (url_bytes > 0).then(|| shown.next()).flatten().transpose()?.map(|issue| issue.url);
            url_bytes = url_bytes.saturating_sub(url.as_ref().map_or(0, String::len));
            let references = references_of(audit, group.finding, group.url);
            issues.push(KeptIssue { finding: group.finding, key: group.url, url, references });
        }
        let hosts =
            (audit.hosts.len() <= MOST_HOSTS).then(|| audit.hosts.iter().map(|host| Key::of(&host.host)).collect());
        let details =
            Details { revision: REVISION, format: audit.shape.format.to_owned(), outline: Outline::of(audit) };
        Ok(Self { issues, old_hosts: audit.old_hosts.clone(), hosts, details: Some(details) })
    }

    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let bytes = postcard::to_stdvec(self).map_err(io::Error::other)?;
        self.details
            .iter()
            .try_fold(bytes, |bytes, details| postcard::to_extend(details, bytes).map_err(io::Error::other))
    }

    pub fn from_bytes(bytes: &[u8]) -> io::Result<Self> {
        let (snapshot, rest): (Self, &[u8]) = postcard::take_from_bytes(bytes).map_err(io::Error::other)?;
        let details = (!rest.is_empty()).then(|| postcard::from_bytes(rest)).transpose().map_err(io::Error::other)?;
        Ok(Self { details, ..snapshot })
    }

    /// Gives up what the fewest alerts need, and says whether there was any such thing left.
    pub fn shrink(&mut self) -> bool {
        self.details.as_mut().is_some_and(|details| details.outline.shrink())
    }

    /// Its issues that are errors.
    pub fn errors(&self) -> u64 {
        self.issues.iter().filter(|issue| issue.finding.severity() == Severity::Error).count() as u64
    }

    pub(crate) fn revision(&self) -> u32 {
        self.details.as_ref().map_or(FIRST_REVISION, |details| details.revision)
    }
}

/// A finding about a page or the site stands on its own URL.
pub(crate) fn references_of(audit: &Audit, finding: Finding, url: Key) -> Vec<OnPage> {
    if finding == Finding::WrongHost {
        return vec![OnPage { page: url, kind: RowKind::Hyperlink, count: 1 }];
    }
    let on_page = |run: &[Reference]| OnPage {
        page: run[0].page,
        kind: run.iter().map(|reference| reference.kind).max().unwrap_or_default(),
        count: run.len() as u32,
    };
    audit.references_to(finding, url).chunk_by(|a, b| a.page == b.page).map(on_page).collect()
}

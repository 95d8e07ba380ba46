//! A judged link: which page it stands on, where it goes, and so its direction.

use super::ids::Key;
use crate::audit::findings::staging::Staging;
use crate::link::{Classification, Direction, Form, Reason, Resolved, Site};
use crate::read::{Folder, RawLink, Served, Shape};

/// What a host is to the site.
#[derive(Debug, Clone, Copy)]
pub struct HostFacts {
    pub reason: Reason,
    pub is_old: bool,
    pub staging: Staging,
}

impl HostFacts {
    pub const fn plain(reason: Reason) -> Self {
        Self { reason, is_old: false, staging: Staging::No }
    }
}

/// A host's number among those that one thread has met.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LocalHost(pub u32);

/// The page that holds a link.
#[derive(Debug, Default)]
pub struct HoldingPage {
    pub address: Resolved,
    pub key: Key,
    pub host: LocalHost,
    pub is_on_site: bool,
    /// The input names it, so it is not just taken to be the site.
    pub is_named: bool,
}

#[derive(Debug)]
pub struct Link<'a> {
    pub raw: &'a RawLink<'a>,
    pub resolved: &'a Resolved,
    pub direction: Direction,
    pub form: Form,
    /// Where on its page it stands, in lower case.
    pub position: &'a str,
    /// Where it goes, without a fragment. In a folder, that is the page that it finds.
    pub target: &'a str,
    pub(crate) target_key: Key,
    pub(crate) site: &'a Site,
    pub(crate) shape: &'a Shape,
    pub(crate) page: &'a HoldingPage,
    pub(crate) host: Option<LocalHost>,
    pub(crate) host_facts: HostFacts,
    pub(crate) is_counted: bool,
    pub(crate) is_moved_by_base: bool,
    /// It holds bytes that are not UTF-8.
    pub(crate) is_undecoded: bool,
    /// In a folder, what its URL on the site leads to.
    pub(crate) served: Option<&'a Served<'a>>,
    pub(crate) folder: Option<&'a Folder>,
}

impl Link<'_> {
    pub fn classification(&self) -> Classification {
        self.direction.classification()
    }

    pub fn reason(&self) -> Reason {
        self.host_facts.reason
    }

    pub fn stands_elsewhere(&self) -> bool {
        matches!(self.direction, Direction::Incoming | Direction::Unrelated)
    }

    /// The same for a page however its source is written.
    pub fn page_name(&self) -> &str {
        if self.page.is_named || self.raw.source.is_empty() { self.page.address.as_str() } else { self.raw.source }
    }

    pub(crate) fn is_missing(&self) -> bool {
        matches!(self.served, Some(Served::Nothing))
    }

    pub(crate) fn is_internal(&self) -> bool {
        self.direction == Direction::Internal
    }

    pub(crate) fn ends_on_site(&self) -> bool {
        matches!(self.direction, Direction::Internal | Direction::Incoming)
    }
}

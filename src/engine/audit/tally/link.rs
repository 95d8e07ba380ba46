//! A judged link: which page it stands on, where it goes, and so its direction.

use super::ids::Key;
use crate::audit::findings::staging::Staging;
use crate::link::{Classification, Direction, Form, Reason, Resolved, Site};
use crate::read::{Folder, RawLink, Served, Shape};

/// How a host relates to the site.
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
    /// The input names the page. Otherwise the link is just taken to stand on the site.
    pub is_named: bool,
}

#[derive(Debug)]
pub struct Link<'a> {
    pub raw: &'a RawLink<'a>,
    pub resolved: &'a Resolved,
    pub direction: Direction,
    pub form: Form,
    /// The link's place on its page, such as `footer`, in lower case.
    pub position: &'a str,
    /// The link's URL without its fragment. In a folder, this is the URL of the page that the link finds.
    pub target: &'a str,
    pub(crate) target_key: Key,
    pub(crate) site: &'a Site,
    pub(crate) shape: &'a Shape,
    pub(crate) page: &'a HoldingPage,
    pub(crate) host: Option<LocalHost>,
    pub(crate) host_facts: HostFacts,
    pub(crate) is_counted: bool,
    pub(crate) is_moved_by_base: bool,
    /// The link holds bytes that are not UTF-8.
    pub(crate) is_undecoded: bool,
    /// What the folder serves at the link's URL, if the input is a folder and the URL is on the site.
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

    /// Returns the page's resolved address, so that two spellings of one page have the same name.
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

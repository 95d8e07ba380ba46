//! What is known about each host that a document mentions, worked out once.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::Serialize;

use super::ids::Key;
use crate::audit::findings::staging::is_staging;
use crate::link::{Reason, Site, host};

#[derive(Debug, Clone, Copy)]
pub struct HostFacts {
    pub reason: Reason,
    pub is_old: bool,
    pub is_staging: bool,
}

impl HostFacts {
    pub const fn plain(reason: Reason) -> Self {
        Self { reason, is_old: false, is_staging: false }
    }
}

/// The other end of some external links.
#[derive(Debug, Clone, Serialize)]
pub struct HostCount {
    pub host: Box<str>,
    pub links: u32,
    pub pages: u32,
    /// Those of its links that go to a URL which is linked sitewide.
    #[serde(skip)]
    pub sitewide_links: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HostId(u32);

struct Host {
    host_facts: HostFacts,
    links: u32,
    pages: u32,
    rows_from: u32,
    last_page: Key,
}

pub struct Hosts<'a> {
    site: &'a Site,
    old: Vec<String>,
    entries: IndexMap<Box<str>, Host, RandomState>,
    /// Each page that was a host's last, until another linked to it. A page may stand here several times.
    earlier_pages: Vec<(Key, HostId)>,
}

impl<'a> Hosts<'a> {
    pub fn new(site: &'a Site, old: &[String]) -> Self {
        let old = old.iter().flat_map(|old| host::www_twin(old).into_iter().chain([old.clone()])).collect();
        let mut hosts = Self { site, old, entries: IndexMap::default(), earlier_pages: Vec::new() };
        hosts.insert(site.host(), HostFacts::plain(Reason::SameHost));
        hosts
    }

    #[inline]
    pub fn look_up(&mut self, host: &str) -> (HostId, HostFacts) {
        if host == self.site.host() {
            return (HostId(0), HostFacts::plain(Reason::SameHost));
        }
        if let Some((index, _, entry)) = self.entries.get_full(host) {
            return (HostId(index as u32), entry.host_facts);
        }
        let reason = self.site.reason(Some(host));
        let is_old = self.old.iter().any(|old| old == host);
        let host_facts = HostFacts {
            reason,
            is_old,
            is_staging: reason != Reason::WwwTwin && !is_old && is_staging(host, self.site.host()),
        };
        (self.insert(host, host_facts), host_facts)
    }

    pub fn count_link(&mut self, host: HostId, page: Key) {
        let entry = &mut self.entries[host.0 as usize];
        if entry.links == 0 {
            entry.pages = 1;
        } else if page != entry.last_page {
            self.earlier_pages.push((entry.last_page, host));
        }
        entry.last_page = page;
        entry.links = entry.links.saturating_add(1);
    }

    /// Follows the last row. Until then, only the last page of each host is counted.
    pub fn count_pages(&mut self) {
        let mut pages = std::mem::take(&mut self.earlier_pages);
        pages.sort_unstable();
        pages.dedup();
        for (page, host) in pages {
            let entry = &mut self.entries[host.0 as usize];
            if page != entry.last_page {
                entry.pages += 1;
            }
        }
    }

    pub fn pages_of(&self, host: HostId) -> u64 {
        u64::from(self.entries[host.0 as usize].pages)
    }

    pub fn count_row_from(&mut self, host: HostId) {
        let entry = &mut self.entries[host.0 as usize];
        entry.rows_from = entry.rows_from.saturating_add(1);
    }

    /// The host at either end of the most rows.
    pub fn commonest(&self) -> Option<&str> {
        let rows = |entry: &Host| entry.rows_from.max(entry.links);
        self.entries
            .iter()
            .rev()
            .filter(|(_, entry)| rows(entry) > 0)
            .max_by_key(|(_, entry)| rows(entry))
            .map(|(host, _)| &**host)
    }

    /// Most links first, and otherwise in the order of the input.
    pub fn into_counts(self, sitewide_links: &HashMap<HostId, u32>) -> Vec<HostCount> {
        let count = |(id, (host, Host { links, pages, .. })): (u32, (Box<str>, Host))| HostCount {
            host,
            links,
            pages,
            sitewide_links: sitewide_links.get(&HostId(id)).copied().unwrap_or_default(),
        };
        let mut counts: Vec<HostCount> = (0..).zip(self.entries).map(count).filter(|count| count.links > 0).collect();
        counts.sort_by_key(|count| std::cmp::Reverse(count.links));
        counts
    }

    fn insert(&mut self, host: &str, host_facts: HostFacts) -> HostId {
        let entry = Host { host_facts, links: 0, pages: 0, rows_from: 0, last_page: Key::default() };
        HostId(self.entries.insert_full(host.into(), entry).0 as u32)
    }
}

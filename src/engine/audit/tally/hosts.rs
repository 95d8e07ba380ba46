//! The hosts that a document mentions: what each is to the site, and how many links and pages lead to it.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::Serialize;

use super::ids::Key;
use super::judge::{HostFacts, Link, LocalHost};
use super::whole::Pass;
use crate::audit::findings::staging::Staging;
use crate::link::{Direction, Reason};

const MOST_LOCAL_HOSTS: usize = 1 << 15;

/// A host at the other end of external links, with the number of those links and of their pages.
#[derive(Debug, Clone, Serialize)]
pub struct HostCount {
    pub host: Box<str>,
    pub links: u32,
    pub pages: u32,
    /// The number of its links that go to a URL which is linked sitewide.
    #[serde(skip)]
    pub sitewide_links: u32,
    #[serde(skip)]
    pub(crate) id: HostId,
}

/// A host's number in the whole document, in the order of first mention.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HostId(u32);

/// The hosts that one thread has met. Each host's relation to the site is worked out only once.
pub struct LocalHosts<'a> {
    pass: &'a Pass<'a>,
    facts: IndexMap<Box<str>, HostFacts, RandomState>,
    /// The document-wide id of each host that has been merged so far, indexed by its local number.
    ids: Vec<HostId>,
}

impl<'a> LocalHosts<'a> {
    pub fn new(pass: &'a Pass<'a>) -> Self {
        let own = (pass.site.host().into(), HostFacts::plain(Reason::SameHost));
        Self { pass, facts: IndexMap::from_iter([own]), ids: Vec::new() }
    }

    #[inline]
    pub fn look_up(&mut self, host: &str) -> (LocalHost, HostFacts) {
        // Most links are internal, and comparing a host is much faster than hashing it.
        if host == self.pass.site.host() {
            return (LocalHost::default(), HostFacts::plain(Reason::SameHost));
        }
        match self.facts.get_full(host) {
            Some((index, _, facts)) => (LocalHost(index as u32), *facts),
            None => self.insert(host),
        }
    }

    #[cold]
    fn insert(&mut self, host: &str) -> (LocalHost, HostFacts) {
        let site = &self.pass.site;
        let (reason, is_old) = (site.reason(Some(host)), self.pass.old_hosts.contains(host));
        let staging =
            if reason == Reason::WwwTwin || is_old { Staging::No } else { Staging::of_host(host, site.host()) };
        let facts = HostFacts { reason, is_old, staging };
        (LocalHost(self.facts.insert_full(host.into(), facts).0 as u32), facts)
    }

    pub fn are_many(&self) -> bool {
        self.facts.len() > MOST_LOCAL_HOSTS
    }
}

/// Turns one thread's numbers into the whole document's.
#[derive(Clone, Copy)]
pub struct HostIds<'a>(&'a [HostId]);

impl HostIds<'_> {
    #[inline]
    pub fn id_of(self, host: LocalHost) -> HostId {
        self.0[host.0 as usize]
    }
}

#[derive(Default)]
pub struct ChunkHosts {
    /// The other end of each external link, and the link's page.
    links: Vec<(LocalHost, Key)>,
    /// The host of each row that stands on another site.
    rows_from: Vec<LocalHost>,
}

impl ChunkHosts {
    /// Takes a counted link.
    #[inline]
    pub fn add(&mut self, link: &Link<'_>) {
        let page = link.page;
        if !page.is_on_site {
            self.rows_from.push(page.host);
        }
        let other_end = match link.direction {
            Direction::Internal => None,
            Direction::Outbound | Direction::Unrelated => link.host,
            Direction::Incoming => page.is_named.then_some(page.host),
        };
        if let Some(host) = other_end {
            self.links.push((host, page.key));
        }
    }
}

#[derive(Default)]
struct HostFigures {
    links: u32,
    pages: u32,
    rows_from: u32,
    last_page: Key,
}

#[derive(Default)]
pub struct HostTally {
    hosts: IndexMap<Box<str>, HostFigures, RandomState>,
    /// A host's last page moves here when another page links to the host. `finish` removes the repeats.
    earlier_pages: Vec<(Key, HostId)>,
}

impl HostTally {
    /// Takes over a chunk's links, and leaves the chunk empty.
    pub fn append<'l>(&mut self, chunk: &mut ChunkHosts, local: &'l mut LocalHosts<'_>) -> HostIds<'l> {
        for name in local.facts.keys().skip(local.ids.len()) {
            let known = self.hosts.get_index_of(name);
            let index = known.unwrap_or_else(|| self.hosts.insert_full(name.clone(), HostFigures::default()).0);
            local.ids.push(HostId(index as u32));
        }
        let ids = HostIds(&local.ids);
        for (host, page) in chunk.links.drain(..) {
            self.count_link(ids.id_of(host), page);
        }
        for host in chunk.rows_from.drain(..) {
            let host = &mut self.hosts[ids.id_of(host).0 as usize];
            host.rows_from = host.rows_from.saturating_add(1);
        }
        ids
    }

    fn count_link(&mut self, id: HostId, page: Key) {
        let host = &mut self.hosts[id.0 as usize];
        if host.links == 0 {
            host.pages = 1;
        } else if page != host.last_page {
            self.earlier_pages.push((host.last_page, id));
        }
        host.last_page = page;
        host.links = host.links.saturating_add(1);
    }

    pub fn finish(self) -> Hosts {
        let Self { mut hosts, mut earlier_pages, .. } = self;
        earlier_pages.sort_unstable();
        earlier_pages.dedup();
        earlier_pages.retain(|(page, id)| *page != hosts[id.0 as usize].last_page);
        earlier_pages.iter().for_each(|(_, id)| hosts[id.0 as usize].pages += 1);
        Hosts(hosts)
    }
}

pub struct Hosts(IndexMap<Box<str>, HostFigures, RandomState>);

impl Hosts {
    pub fn name(&self, id: HostId) -> &str {
        self.0.get_index(id.0 as usize).map_or("", |(name, _)| name)
    }

    pub fn pages_of(&self, id: HostId) -> u64 {
        u64::from(self.0[id.0 as usize].pages)
    }

    /// Returns the host that is at either end of the most rows.
    pub fn commonest(&self) -> Option<&str> {
        let rows = |host: &HostFigures| host.rows_from.max(host.links);
        let with_rows = self.0.iter().rev().filter(|(_, host)| rows(host) > 0);
        with_rows.max_by_key(|(_, host)| rows(host)).map(|(name, _)| &**name)
    }

    /// Returns the hosts with the most links first, and otherwise in the order of the input.
    pub fn into_counts(self, sitewide_links: &HashMap<HostId, u32>) -> Vec<HostCount> {
        let count = |(id, (host, HostFigures { links, pages, .. })): (u32, (Box<str>, HostFigures))| HostCount {
            host,
            links,
            pages,
            id: HostId(id),
            sitewide_links: sitewide_links.get(&HostId(id)).copied().unwrap_or_default(),
        };
        let mut counts: Vec<HostCount> = (0..).zip(self.0).map(count).filter(|count| count.links > 0).collect();
        counts.sort_by_key(|count| std::cmp::Reverse(count.links));
        counts
    }
}

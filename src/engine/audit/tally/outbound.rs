//! Tells a template's outbound links from those that an author chose.

use foldhash::HashMap;

use super::hosts::{HostId, HostIds, Hosts};
use super::ids::Key;
use super::link::LocalHost;
use super::pages::SourcePages;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct OutboundLink {
    url: Key,
    page: u32,
    host: HostId,
}

/// The URL and the host of each outbound hyperlink, and the run of its page.
#[derive(Default)]
pub struct ChunkOutbound(Vec<(Key, LocalHost, u32)>);

impl ChunkOutbound {
    #[inline]
    pub fn add(&mut self, url: Key, host: LocalHost, run: u32) {
        self.0.push((url, host, run));
    }
}

#[derive(Default)]
pub struct Outbound {
    links: Vec<OutboundLink>,
}

impl Outbound {
    /// `pages` has the page of each run. Leaves the chunk empty.
    pub fn append(&mut self, chunk: &mut ChunkOutbound, hosts: HostIds<'_>, pages: &[u32]) {
        let links = chunk.0.drain(..);
        self.links.extend(links.map(|(url, host, run)| OutboundLink {
            url,
            page: pages[run as usize],
            host: hosts.of(host),
        }));
    }

    /// How many of each host's links go to a URL that is linked sitewide.
    pub fn sitewide_links(mut self, hosts: &Hosts, pages: &SourcePages) -> HashMap<HostId, u32> {
        // Only a host that is linked sitewide can have such a URL.
        self.links.retain(|link| pages.is_sitewide(hosts.pages_of(link.host)));
        self.links.sort_unstable();
        let mut by_host = HashMap::default();
        for links in self.links.chunk_by(|a, b| a.url == b.url) {
            if pages.is_sitewide(links.chunk_by(|a, b| a == b).count() as u64) {
                *by_host.entry(links[0].host).or_default() += links.len() as u32;
            }
        }
        by_host
    }
}

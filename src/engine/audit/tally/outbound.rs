//! Tells a template's outbound links from those that an author chose.

use foldhash::HashMap;

use super::hosts::{HostId, Hosts};
use super::ids::Key;
use super::pages::SourcePages;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct OutboundLink {
    url: Key,
    page: u32,
    host: HostId,
}

#[derive(Default)]
pub struct Outbound {
    links: Vec<OutboundLink>,
}

impl Outbound {
    #[inline]
    pub fn add(&mut self, url: &str, host: HostId, page: u32) {
        self.links.push(OutboundLink { url: Key::of(url), page, host });
    }

    /// How many of each host's links go to a URL that is linked sitewide.
    pub fn sitewide_links(mut self, hosts: &Hosts<'_>, pages: &SourcePages) -> HashMap<HostId, u32> {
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

//! Tells a template's outbound links from those that an author chose.

use foldhash::HashMap;

use super::hosts::HostId;
use super::ids::{Key, Numbering};
use super::pages::SourcePages;

#[derive(Default)]
pub struct Outbound {
    urls: Numbering,
    /// By the number of the URL.
    hosts: Vec<HostId>,
    /// The URL and the page of each link.
    links: Vec<(u32, u32)>,
}

impl Outbound {
    #[inline]
    pub fn add(&mut self, url: &str, host: HostId, page: u32) {
        let (number, is_new) = self.urls.insert(Key::of(url));
        if is_new {
            self.hosts.push(host);
        }
        self.links.push((number, page));
    }

    /// How many of each host's links go to a URL that is linked sitewide.
    pub fn sitewide_links(mut self, pages: &SourcePages) -> HashMap<HostId, u32> {
        self.links.sort_unstable();
        let mut by_host = HashMap::default();
        for links in self.links.chunk_by(|a, b| a.0 == b.0) {
            if pages.is_sitewide(links.chunk_by(|a, b| a == b).count() as u64) {
                *by_host.entry(self.hosts[links[0].0 as usize]).or_default() += links.len() as u32;
            }
        }
        by_host
    }
}

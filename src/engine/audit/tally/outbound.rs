//! The links from the site's pages to other hosts: which of them a template holds, and what a comparison needs of them.

use std::io;

use foldhash::HashMap;

use super::hosts::{HostId, HostIds, Hosts};
use super::ids::Key;
use super::judge::{Link, LocalHost};
use super::pages::SourcePages;
use crate::scratch::{RecordBatch, RecordWriter, Records, Scratch};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct OutboundLink {
    pub url: Key,
    /// The number of the page that holds the link.
    pub page: u32,
    pub host: HostId,
}

pub struct ChunkOutbound {
    /// The URL and the host of each link, and the run of its page.
    links: Vec<(Key, LocalHost, u32)>,
    /// Each link's URL and anchor, if the audit's facts will be taken.
    texts: Option<RecordBatch>,
}

impl ChunkOutbound {
    pub fn new(keeps_texts: bool) -> Self {
        Self { links: Vec::new(), texts: keeps_texts.then(RecordBatch::default) }
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.texts.as_ref().map_or(0, RecordBatch::size)
    }

    #[inline]
    pub fn add(&mut self, link: &Link<'_>, host: LocalHost, run: u32) -> io::Result<()> {
        self.links.push((link.target_key, host, run));
        let Some(texts) = &mut self.texts else { return Ok(()) };
        texts.push(&(link.resolved.as_str(), link.raw.anchor)).map(drop)
    }
}

pub struct Outbound {
    links: Vec<OutboundLink>,
    texts: RecordWriter,
}

/// Both lists are in the order of the input. They are empty unless the audit's facts will be taken.
#[derive(Debug)]
pub struct OutboundLinks {
    pub links: Vec<OutboundLink>,
    texts: Records,
}

impl Outbound {
    pub fn new(scratch: &Scratch) -> Self {
        Self { links: Vec::new(), texts: RecordWriter::new(scratch) }
    }

    /// Takes over a chunk's links, and leaves the chunk empty. `pages` has the page number of each of its runs.
    pub fn append(&mut self, chunk: &mut ChunkOutbound, hosts: HostIds<'_>, pages: &[u32]) -> io::Result<()> {
        let link = |(url, host, run): (Key, LocalHost, u32)| OutboundLink {
            url,
            page: pages[run as usize],
            host: hosts.id_of(host),
        };
        self.links.extend(chunk.links.drain(..).map(link));
        chunk.texts.as_mut().map_or(Ok(()), |texts| self.texts.append(texts).map(drop))
    }

    /// Returns the links, and for each host how many of its links go to a URL that is linked sitewide.
    pub fn finish(mut self, hosts: &Hosts, pages: &SourcePages) -> io::Result<(OutboundLinks, HashMap<HostId, u32>)> {
        let texts = self.texts.finish()?;
        let links = if texts.count() > 0 { self.links.clone() } else { Vec::new() };
        // Only a host that is linked sitewide can have such a URL.
        self.links.retain(|link| pages.is_sitewide(hosts.pages_of(link.host)));
        self.links.sort_unstable();
        let mut by_host = HashMap::default();
        for links in self.links.chunk_by(|a, b| a.url == b.url) {
            if pages.is_sitewide(links.chunk_by(|a, b| a == b).count() as u64) {
                *by_host.entry(links[0].host).or_default() += links.len() as u32;
            }
        }
        Ok((OutboundLinks { links, texts }, by_host))
    }
}

impl OutboundLinks {
    /// Gives each link's URL and anchor to `take`, with its place in `links`.
    pub fn read_texts(&self, mut take: impl FnMut(usize, &str, &str)) -> io::Result<()> {
        let mut reader = self.texts.reader()?;
        for place in 0..self.links.len() {
            let (url, anchor): (&str, &str) = reader.next()?;
            take(place, url, anchor);
        }
        Ok(())
    }
}

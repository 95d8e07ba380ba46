//! The summary of incoming links.

use std::cmp::Reverse;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::link::Link;

/// Targets and anchors beyond these are not ranked.
const RANKED: usize = 100;

#[derive(Debug, Clone)]
pub struct Ranked {
    pub name: String,
    pub links: u64,
    pub rating: Option<u8>,
}

#[derive(Debug)]
pub struct Backlinks {
    pub links: u64,
    pub nofollow: u64,
    pub lost: u64,
    /// Every referring host, by rating where there is one.
    pub hosts: Vec<Ranked>,
    pub targets: Vec<Ranked>,
    pub anchors: Vec<Ranked>,
}

#[derive(Default)]
struct Ranking(IndexMap<Box<str>, (u64, Option<u8>), RandomState>);

impl Ranking {
    fn add(&mut self, name: &str, rating: Option<u8>) {
        let index = self.0.get_index_of(name).unwrap_or_else(|| self.0.insert_full(name.into(), (0, None)).0);
        let (links, best) = &mut self.0[index];
        *links += 1;
        *best = rating.max(*best);
    }

    fn append(&mut self, later: Self) {
        for (name, (later_links, rating)) in later.0 {
            let (links, best) = self.0.entry(name).or_default();
            *links += later_links;
            *best = rating.max(*best);
        }
    }

    fn first(mut self, count: usize) -> Vec<Ranked> {
        self.0.sort_unstable_by(|a_name, (a_links, a_rating), b_name, (b_links, b_rating)| {
            (Reverse((a_rating, a_links)), a_name).cmp(&(Reverse((b_rating, b_links)), b_name))
        });
        self.0
            .into_iter()
            .take(count)
            .map(|(name, (links, rating))| Ranked { name: name.into(), links, rating })
            .collect()
    }
}

#[derive(Default)]
pub struct BacklinkTally {
    links: u64,
    nofollow: u64,
    lost: u64,
    hosts: Ranking,
    targets: Ranking,
    anchors: Ranking,
}

impl BacklinkTally {
    pub(crate) fn add(&mut self, link: &Link<'_>) {
        let facts = link.raw.facts;
        self.links += 1;
        self.nofollow += u64::from(facts.is_nofollow);
        self.lost += u64::from(facts.is_lost);
        if let Some(host) = link.page.address.host()
            && link.page.is_named
        {
            self.hosts.add(host, facts.rating);
        }
        if !link.shape.has_only_sources {
            self.targets.add(link.target, None);
        }
        if !link.raw.anchor.is_empty() {
            self.anchors.add(link.raw.anchor, None);
        }
    }

    pub(crate) fn append(&mut self, later: Self) {
        self.links += later.links;
        self.nofollow += later.nofollow;
        self.lost += later.lost;
        self.hosts.append(later.hosts);
        self.targets.append(later.targets);
        self.anchors.append(later.anchors);
    }

    pub(crate) fn referring_hosts(&self) -> u64 {
        self.hosts.0.len() as u64
    }

    pub(crate) fn finish(self) -> Backlinks {
        Backlinks {
            links: self.links,
            nofollow: self.nofollow,
            lost: self.lost,
            hosts: self.hosts.first(usize::MAX),
            targets: self.targets.first(RANKED),
            anchors: self.anchors.first(RANKED),
        }
    }
}

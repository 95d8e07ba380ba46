//! The summary of incoming links.

use std::cmp::Reverse;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::Serialize;

use super::judge::Link;
use crate::read::{RawLink, has_mark};

/// The rankings of targets and of anchors end after this many entries.
const RANKED: usize = 100;
/// Only this many lost links are listed, since the breakdown has them all.
const LISTED_LOST: usize = 1000;

#[derive(Debug, Clone)]
pub struct Ranked {
    pub name: String,
    pub links: u64,
    /// The number of a host's links that are lost. It is always 0 for a target or an anchor.
    pub lost: u64,
    pub rating: Option<u8>,
}

#[derive(Debug, Serialize)]
pub struct LostLink {
    pub source: String,
    pub url: String,
    pub anchor: String,
    pub rating: Option<u8>,
}

#[derive(Debug)]
pub struct Backlinks {
    pub links: u64,
    pub nofollow: u64,
    /// The number of links that are neither nofollow, ugc nor sponsored.
    pub followed: u64,
    /// The number of followed links that are not lost. People are shown this number.
    pub live_followed: u64,
    pub lost: u64,
    pub spam: u64,
    /// Every referring host, by rating where there is one. Those with only lost and spam links come last.
    pub hosts: Vec<Ranked>,
    pub targets: Vec<Ranked>,
    pub anchors: Vec<Ranked>,
    /// The lost links from the best rated pages come first.
    pub lost_links: Vec<LostLink>,
}

/// The figures by which an entry ranks. The derived ordering compares them in the order of the fields.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// Some link is neither lost nor spam.
    has_sound_link: bool,
    /// The best rating among the links that are neither lost nor spam, or else among all of them.
    rating: Option<u8>,
    links: u64,
    lost: u64,
}

impl Rank {
    const ONE_LINK: Self = Self { has_sound_link: true, rating: None, links: 1, lost: 0 };

    fn merge(&mut self, other: Self) {
        *self = Self { links: self.links + other.links, lost: self.lost + other.lost, ..other.max(*self) };
    }
}

#[derive(Default)]
struct Ranking {
    ranks: IndexMap<Box<str>, Rank, RandomState>,
}

impl Ranking {
    fn add(&mut self, name: &str, rank: Rank) {
        match self.ranks.get_mut(name) {
            Some(known) => known.merge(rank),
            None => drop(self.ranks.insert(name.into(), rank)),
        }
    }

    fn append(&mut self, later: Self) {
        for (name, rank) in later.ranks {
            self.ranks.entry(name).or_default().merge(rank);
        }
    }

    fn first(mut self, count: usize) -> Vec<Ranked> {
        // The number of lost links must not break ties, so the derived ordering is not used here.
        let order = |rank: &Rank| Reverse((rank.has_sound_link, rank.rating, rank.links));
        self.ranks.sort_unstable_by(|a_name, a, b_name, b| (order(a), a_name).cmp(&(order(b), b_name)));
        let ranked = |(name, Rank { links, lost, rating, .. }): (Box<str>, Rank)| Ranked {
            name: name.into(),
            links,
            lost,
            rating,
        };
        self.ranks.into_iter().take(count).map(ranked).collect()
    }
}

#[derive(Default)]
pub struct BacklinkTally {
    links: u64,
    nofollow: u64,
    followed: u64,
    live_followed: u64,
    lost: u64,
    spam: u64,
    hosts: Ranking,
    targets: Ranking,
    anchors: Ranking,
    lost_links: Vec<LostLink>,
}

impl BacklinkTally {
    pub(crate) fn add(&mut self, link: &Link<'_>) {
        let (raw, facts) = (link.raw, link.raw.facts);
        self.links += 1;
        self.nofollow += u64::from(facts.is_nofollow);
        let is_followed = is_followed(raw);
        self.followed += u64::from(is_followed);
        self.live_followed += u64::from(is_followed && !facts.is_lost);
        self.lost += u64::from(facts.is_lost);
        self.spam += u64::from(facts.is_spam);
        if let Some(host) = link.page.address.host()
            && link.page.is_named
        {
            let has_sound_link = !facts.is_lost && !facts.is_spam;
            self.hosts.add(host, Rank { has_sound_link, rating: facts.rating, links: 1, lost: facts.is_lost.into() });
        }
        if !link.shape.has_only_sources {
            self.add_target(link);
        }
        if !raw.anchor.is_empty() {
            self.anchors.add(raw.anchor, Rank::ONE_LINK);
        }
        if facts.is_lost {
            let [source, url, anchor] = [raw.source, link.target, raw.anchor].map(str::to_owned);
            self.lost_links.push(LostLink { source, url, anchor, rating: facts.rating });
            self.keep_the_best_lost(2 * LISTED_LOST);
        }
    }

    /// A URL's http and https forms are one target, which is shown with the site's own scheme.
    fn add_target(&mut self, link: &Link<'_>) {
        let scheme = link.site.base().url().scheme();
        match link.target.split_once(':') {
            Some((written, rest)) if written != scheme => self.targets.add(&format!("{scheme}:{rest}"), Rank::ONE_LINK),
            _ => self.targets.add(link.target, Rank::ONE_LINK),
        }
    }

    /// The sort is stable, so that the input's order breaks ties wherever it was cut into chunks.
    fn keep_the_best_lost(&mut self, from_length: usize) {
        if self.lost_links.len() >= from_length {
            self.lost_links.sort_by_key(|link| Reverse(link.rating));
            self.lost_links.truncate(LISTED_LOST);
        }
    }

    pub(crate) fn append(&mut self, later: Self) {
        self.links += later.links;
        self.nofollow += later.nofollow;
        self.followed += later.followed;
        self.live_followed += later.live_followed;
        self.lost += later.lost;
        self.spam += later.spam;
        self.hosts.append(later.hosts);
        self.targets.append(later.targets);
        self.anchors.append(later.anchors);
        self.lost_links.extend(later.lost_links);
        self.keep_the_best_lost(2 * LISTED_LOST);
    }

    pub(crate) fn referring_hosts(&self) -> u64 {
        self.hosts.ranks.len() as u64
    }

    pub(crate) fn finish(mut self) -> Backlinks {
        self.keep_the_best_lost(0);
        Backlinks {
            links: self.links,
            nofollow: self.nofollow,
            followed: self.followed,
            live_followed: self.live_followed,
            lost: self.lost,
            spam: self.spam,
            hosts: self.hosts.first(usize::MAX),
            targets: self.targets.first(RANKED),
            anchors: self.anchors.first(RANKED),
            lost_links: self.lost_links,
        }
    }
}

/// Returns true if a link is neither nofollow, ugc nor sponsored.
pub fn is_followed(link: &RawLink<'_>) -> bool {
    !link.facts.is_nofollow && !has_mark(link.rel, "ugc") && !has_mark(link.rel, "sponsored")
}

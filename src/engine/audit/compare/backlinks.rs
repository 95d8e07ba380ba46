//! The backlinks and referring hosts that were gained or lost between two exports.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use crate::audit::facts::backlinks::{Backlink, BacklinkFacts};
use crate::audit::tally::ids::Key;

/// The changes between two backlink exports. In every list, the best rated come first.
#[derive(Debug, Serialize)]
pub struct BacklinkChanges {
    pub gained: u64,
    pub lost: u64,
    /// This many links are still there, but are now nofollow, ugc or sponsored.
    pub nofollowed: u64,
    pub hosts_gained: Vec<ChangedHost>,
    pub hosts_lost: Vec<ChangedHost>,
    pub links_gained: Vec<ChangedBacklink>,
    pub links_lost: Vec<ChangedBacklink>,
    pub links_nofollowed: Vec<ChangedBacklink>,
}

#[derive(Debug, Serialize)]
pub struct ChangedHost {
    pub host: String,
    pub links: u64,
    pub rating: Option<u8>,
}

/// The links from one page to one URL that changed. The texts are `None` if history kept only the host of a low rated
/// link.
#[derive(Debug, Serialize)]
pub struct ChangedBacklink {
    pub host: String,
    pub source: Option<String>,
    pub url: Option<String>,
    pub anchor: Option<String>,
    pub rating: Option<u8>,
    pub count: u32,
}

impl BacklinkChanges {
    pub fn between(earlier: &BacklinkFacts, later: &BacklinkFacts) -> Self {
        let (before, now) = (by_key(earlier), by_key(later));
        // A report of lost links leaves out all others, so their absence from it shows nothing.
        let is_earlier_whole = !earlier.has_only_lost_links();
        let is_later_whole = !later.has_only_lost_links();
        let live_beyond = |link: &Backlink, other: Option<&&Backlink>, is_other_whole: bool| match other {
            Some(other) => link.live.saturating_sub(other.live),
            None if is_other_whole => link.live,
            None => 0,
        };
        let (gained, links_gained) = changed(later, |link| live_beyond(link, before.get(&link.key), is_earlier_whole));
        let (lost, links_lost) = changed(earlier, |link| live_beyond(link, now.get(&link.key), is_later_whole));
        let both_show_nofollow = earlier.shows_nofollow && later.shows_nofollow;
        let (nofollowed, links_nofollowed) = changed(later, |link| {
            let Some(before) = before.get(&link.key).filter(|_| both_show_nofollow) else { return 0 };
            let fewer_followed = before.followed.saturating_sub(link.followed);
            let more_unfollowed = (link.live - link.followed).saturating_sub(before.live - before.followed);
            fewer_followed.min(more_unfollowed)
        });
        let hosts_gained =
            hosts_without_a_link(later, earlier, |link| is_earlier_whole || before.contains_key(&link.key));
        let hosts_lost = hosts_without_a_link(earlier, later, |link| is_later_whole || now.contains_key(&link.key));
        Self { gained, lost, nofollowed, hosts_gained, hosts_lost, links_gained, links_lost, links_nofollowed }
    }

    /// Returns every changed link, with the word for what happened to it. The lost ones come first.
    pub fn all_links(&self) -> impl Iterator<Item = (&'static str, &ChangedBacklink)> {
        let lists =
            [("lost", &self.links_lost), ("nofollowed", &self.links_nofollowed), ("gained", &self.links_gained)];
        lists.into_iter().flat_map(|(change, links)| links.iter().map(move |link| (change, link)))
    }
}

fn by_key(export: &BacklinkFacts) -> HashMap<Key, &Backlink> {
    export.links.iter().map(|link| (link.key, link)).collect()
}

/// Returns the sum of `count_of` over an export's links, and the links for which it is not zero.
fn changed(export: &BacklinkFacts, count_of: impl Fn(&Backlink) -> u32) -> (u64, Vec<ChangedBacklink>) {
    let mut links: Vec<(&Backlink, u32)> = export.links.iter().map(|link| (link, count_of(link))).collect();
    links.retain(|(_, count)| *count > 0);
    links.sort_by_key(|(link, _)| link.rank());
    let shown = |(link, count): &(&Backlink, u32)| ChangedBacklink {
        host: export.hosts[link.host as usize].to_string(),
        source: link.text.as_ref().map(|text| text.source.clone()),
        url: link.text.as_ref().map(|text| text.url.clone()),
        anchor: link.text.as_ref().map(|text| text.anchor.clone()),
        rating: link.rating,
        count: *count,
    };
    (links.iter().map(|(_, count)| u64::from(*count)).sum(), links.iter().map(shown).collect())
}

/// Returns the hosts with a live link in `export` and none in `other`. `is_covered` says whether `other` would show a
/// link.
fn hosts_without_a_link(
    export: &BacklinkFacts,
    other: &BacklinkFacts,
    is_covered: impl Fn(&Backlink) -> bool,
) -> Vec<ChangedHost> {
    let mut linking: HashSet<&str> = live_links(other).map(|(host, _)| host).collect();
    linking.extend(live_links(export).filter(|(_, link)| !is_covered(link)).map(|(host, _)| host));
    let mut hosts: HashMap<&str, (&Backlink, u64)> = HashMap::default();
    for (host, link) in live_links(export).filter(|(host, _)| !linking.contains(host)) {
        let (best, links) = hosts.entry(host).or_insert((link, 0));
        *best = std::cmp::min_by_key(*best, link, |link| link.rank());
        *links += u64::from(link.live);
    }
    let mut hosts = Vec::from_iter(hosts);
    hosts.sort_unstable_by_key(|(host, (best, links))| (best.rank(), Reverse(*links), *host));
    let shown = |(host, (best, links)): (&str, (&Backlink, u64))| ChangedHost {
        host: host.to_owned(),
        links,
        rating: best.rating,
    };
    hosts.into_iter().map(shown).collect()
}

fn live_links(export: &BacklinkFacts) -> impl Iterator<Item = (&str, &Backlink)> {
    export.links.iter().filter(|link| link.live > 0).map(|link| (&*export.hosts[link.host as usize], link))
}

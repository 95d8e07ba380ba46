//! Finds the links, hosts and pages that changed between two audits.

use std::cmp::Reverse;
use std::io;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::issue_changes::IssueChanges;
use super::moves::Move;
use crate::audit::result::Audit;
use crate::audit::tally::ids::Key;
use crate::link::{Counts, without_fragment};
use crate::scratch::{RecordWriter, Records, Scratch};

const EARLIER: usize = 0;
const LATER: usize = 1;

#[derive(Debug)]
pub struct Change<T> {
    pub name: String,
    pub before: T,
    pub after: T,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ChangedLink {
    pub source: String,
    pub resolved: String,
    pub count: u64,
}

/// The links that occur more often, or less often, than before.
#[derive(Debug)]
pub struct ChangedLinks {
    records: Records,
    /// These are the links that are neither on a moved or vanished page, nor lead to one.
    besides_moves: Records,
    /// This counts each link as often as it was added or removed.
    pub total: u64,
}

impl ChangedLinks {
    pub fn distinct(&self) -> u64 {
        self.records.count()
    }

    pub fn distinct_besides_moves(&self) -> u64 {
        self.besides_moves.count()
    }

    pub fn besides_moves(&self) -> io::Result<impl Iterator<Item = io::Result<ChangedLink>>> {
        self.besides_moves.iter()
    }

    pub fn iter(&self) -> io::Result<impl Iterator<Item = io::Result<ChangedLink>>> {
        self.records.iter()
    }
}

/// The changes between two audits. The hosts and the pages with the largest change come first.
#[derive(Debug)]
pub struct Comparison {
    pub progress: IssueChanges,
    pub hosts: Vec<Change<u64>>,
    pub pages: Vec<Change<Counts>>,
    pub added: ChangedLinks,
    pub removed: ChangedLinks,
}

impl Comparison {
    /// Compares two audits. `links_of` gives the page and the destination of each link of the earlier audit (0) or the
    /// later one (1). It is called twice for each, so that only hashes are held in between.
    pub fn new<I: Iterator<Item = io::Result<(String, String)>>>(
        audits: [&Audit; 2],
        progress: IssueChanges,
        links_of: impl Fn(usize) -> io::Result<I>,
        scratch: &Scratch,
    ) -> io::Result<Self> {
        let mut hosts = changes(audits.map(|audit| {
            audit.hosts.iter().map(|host| LinkCount { key: &host.host, name: &host.host, value: u64::from(host.links) })
        }));
        hosts.sort_by_key(|host| Reverse(host.before.abs_diff(host.after)));

        let own = OwnUrls::new(audits);
        let mut pages = changes([EARLIER, LATER].map(|side| {
            let pages = audits[side].pages.counted();
            pages.map(move |(page, counts)| LinkCount { key: own.key(side, page), name: page, value: *counts })
        }));
        pages.sort_by_key(|Change { before, after, .. }| {
            Reverse(before.internal.abs_diff(after.internal) + before.external.abs_diff(after.external))
        });
        // The rows of a redirect check are URLs that were crawled, and no page links to them.
        let are_checks = audits.iter().all(|audit| audit.check.is_some());
        let links_of = |side: usize| links_of(side).map(|links| links.take_while(move |_| !are_checks));
        let [removed, added] = changed_links(links_of, own, &progress.moved, scratch)?;
        Ok(Self { progress, hosts, pages, added, removed })
    }
}

/// Matches the two files' own URLs by their path and query, if the site has moved to another origin.
#[derive(Clone, Copy)]
struct OwnUrls<'a> {
    hosts: Option<[&'a str; 2]>,
}

impl<'a> OwnUrls<'a> {
    fn new(audits: [&'a Audit; 2]) -> Self {
        let has_moved = audits[EARLIER].own_origin() != audits[LATER].own_origin();
        Self { hosts: has_moved.then(|| audits.map(|audit| audit.site.host())) }
    }

    fn key(self, side: usize, url: &str) -> &str {
        let Some(hosts) = self.hosts else { return url };
        let after_host = url.split_once("://").and_then(|(_, rest)| rest.strip_prefix(hosts[side]));
        let tail = after_host.map(|rest| rest.trim_start_matches(|c: char| c == ':' || c.is_ascii_digit()));
        tail.filter(|tail| tail.starts_with('/')).unwrap_or(url)
    }
}

struct ChangedLinksWriter {
    records: RecordWriter,
    besides_moves: RecordWriter,
    total: u64,
}

impl ChangedLinksWriter {
    fn finish(self) -> io::Result<ChangedLinks> {
        Ok(ChangedLinks {
            records: self.records.finish()?,
            besides_moves: self.besides_moves.finish()?,
            total: self.total,
        })
    }
}

/// Returns the removed links and the added links, each in the order of their first appearance.
fn changed_links<I: Iterator<Item = io::Result<(String, String)>>>(
    links_of: impl Fn(usize) -> io::Result<I>,
    own: OwnUrls<'_>,
    moves: &[Move],
    scratch: &Scratch,
) -> io::Result<[ChangedLinks; 2]> {
    let key = |side: usize, source: &str, resolved: &str| Key::of(own.key(side, source)).with(own.key(side, resolved));
    let mut balances: HashMap<Key, i32> = HashMap::default();
    for (side, step) in [(EARLIER, -1), (LATER, 1)] {
        for link in links_of(side)? {
            let (source, resolved) = link?;
            *balances.entry(key(side, &source, &resolved)).or_default() += step;
        }
    }
    let moved: HashSet<&str> = moves.iter().flat_map(Move::ends).collect();
    let mut lists = [(); 2].map(|()| ChangedLinksWriter {
        records: RecordWriter::new(scratch),
        besides_moves: RecordWriter::new(scratch),
        total: 0,
    });
    for side in [EARLIER, LATER] {
        for link in links_of(side)? {
            let (source, resolved) = link?;
            let balance = balances.remove(&key(side, &source, &resolved)).unwrap_or_default();
            if balance == 0 {
                continue;
            }
            let is_of_a_move = moved.contains(&*source) || moved.contains(without_fragment(&resolved));
            let link = ChangedLink { source, resolved, count: u64::from(balance.unsigned_abs()) };
            let list = &mut lists[usize::from(balance > 0)];
            list.total += link.count;
            list.records.push(&link)?;
            if !is_of_a_move {
                list.besides_moves.push(&link)?;
            }
        }
    }
    let [removed, added] = lists.map(ChangedLinksWriter::finish);
    Ok([removed?, added?])
}

/// The number of links of one host or page, in one of the two audits.
struct LinkCount<'a, T> {
    /// The two audits' figures are matched by this.
    key: &'a str,
    name: &'a str,
    value: T,
}

fn changes<'a, T: Copy + Default + PartialEq>(sides: [impl Iterator<Item = LinkCount<'a, T>>; 2]) -> Vec<Change<T>> {
    let mut both: IndexMap<&str, (&str, [T; 2])> = IndexMap::new();
    for (side, items) in sides.into_iter().enumerate() {
        for LinkCount { key, name, value } in items {
            let (latest_name, values) = both.entry(key).or_default();
            (*latest_name, values[side]) = (name, value);
        }
    }
    let changed = both.into_values().filter(|(_, [before, after])| before != after);
    changed.map(|(name, [before, after])| Change { name: name.to_owned(), before, after }).collect()
}

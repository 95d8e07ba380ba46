//! Which links, hosts and pages changed between two audits.

use std::cmp::Reverse;
use std::io;

use foldhash::HashMap;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::issue_changes::IssueChanges;
use super::snapshot::Snapshot;
use crate::audit::result::Audit;
use crate::audit::tally::ids::Key;
use crate::link::Counts;
use crate::scratch::{RecordWriter, Records, Scratch};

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
    /// Each as often as it changed.
    pub total: u64,
}

impl ChangedLinks {
    pub fn distinct(&self) -> u64 {
        self.records.count()
    }

    pub fn iter(&self) -> io::Result<impl Iterator<Item = io::Result<ChangedLink>>> {
        self.records.iter()
    }
}

/// Hosts and pages are those that changed, the largest change first.
#[derive(Debug)]
pub struct Comparison {
    pub progress: IssueChanges,
    pub hosts: Vec<Change<u64>>,
    pub pages: Vec<Change<Counts>>,
    pub added: ChangedLinks,
    pub removed: ChangedLinks,
}

impl Comparison {
    /// `links_of` gives the page and the destination of each link of the earlier audit (0) or the later (1).
    /// It is asked twice, so that only hashes are held in between.
    pub fn new<I: Iterator<Item = io::Result<(String, String)>>>(
        audits: [&Audit; 2],
        links_of: impl Fn(usize) -> io::Result<I>,
        scratch: &Scratch,
    ) -> io::Result<Self> {
        let mut hosts =
            changes(audits.map(|audit| audit.hosts.iter().map(|host| (&*host.host, u64::from(host.links)))));
        hosts.sort_by_key(|host| Reverse(host.before.abs_diff(host.after)));
        let mut pages = changes(audits.map(|audit| audit.pages.counted().map(|(page, counts)| (page, *counts))));
        let moved = |Change { before, after, .. }: &Change<Counts>| {
            before.internal.abs_diff(after.internal) + before.external.abs_diff(after.external)
        };
        pages.sort_by_key(|page| Reverse(moved(page)));
        let [removed, added] = changed_links(links_of, scratch)?;
        Ok(Self { progress: IssueChanges::new(Snapshot::whole(audits[0])?, audits[1])?, hosts, pages, added, removed })
    }
}

/// The removed and the added, each in the order of their first appearance.
fn changed_links<I: Iterator<Item = io::Result<(String, String)>>>(
    links_of: impl Fn(usize) -> io::Result<I>,
    scratch: &Scratch,
) -> io::Result<[ChangedLinks; 2]> {
    let mut balances: HashMap<Key, i32> = HashMap::default();
    for (side, step) in [(0, -1), (1, 1)] {
        for link in links_of(side)? {
            let (source, resolved) = link?;
            *balances.entry(Key::of(&source).with(&resolved)).or_default() += step;
        }
    }
    let mut lists = [(); 2].map(|()| (RecordWriter::new(scratch), 0));
    for link in links_of(0)?.chain(links_of(1)?) {
        let (source, resolved) = link?;
        let balance = balances.remove(&Key::of(&source).with(&resolved)).unwrap_or_default();
        if balance != 0 {
            let (list, total) = &mut lists[usize::from(balance > 0)];
            let count = u64::from(balance.unsigned_abs());
            list.push(&ChangedLink { source, resolved, count })?;
            *total += count;
        }
    }
    let [removed, added] = lists.map(|(list, total)| list.finish().map(|records| ChangedLinks { records, total }));
    Ok([removed?, added?])
}

fn changes<'a, T: Copy + Default + PartialEq>(sides: [impl Iterator<Item = (&'a str, T)>; 2]) -> Vec<Change<T>> {
    let mut both: IndexMap<&str, [T; 2]> = IndexMap::new();
    for (side, values) in sides.into_iter().enumerate() {
        values.for_each(|(name, value)| both.entry(name).or_default()[side] = value);
    }
    let changed = both.into_iter().filter(|(_, [before, after])| before != after);
    changed.map(|(name, [before, after])| Change { name: name.to_owned(), before, after }).collect()
}

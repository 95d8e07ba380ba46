//! Matches a site's own URLs by path and query, where it has moved to another host or to https.

use std::borrow::Cow;
use std::io;

use foldhash::{HashMap, HashSet};

use super::outline::tail_on;
use super::snapshot::Snapshot;
use crate::audit::findings::table::Finding;
use crate::audit::result::Audit;
use crate::audit::tally::ids::Key;

pub struct Relocation {
    /// The origins that the earlier file may have had, besides the later one's.
    from: Vec<String>,
    to: String,
}

impl Relocation {
    /// A snapshot of data format 2 does not hold its origin, so both schemes of its host are tried.
    pub fn new(earlier: &Snapshot, earlier_host: &str, later: &Audit) -> Self {
        let mut from = match &earlier.details {
            Some(details) => vec![details.outline.origin.clone()],
            None => ["https", "http"].map(|scheme| format!("{scheme}://{earlier_host}")).into(),
        };
        let to = later.own_origin();
        from.retain(|origin| *origin != to);
        Self { from, to }
    }

    /// The URL that an earlier one would be now.
    pub fn later_url<'a>(&self, url: &'a str) -> Cow<'a, str> {
        let tail = self.from.iter().find_map(|origin| tail_on(url, origin));
        tail.map_or(url.into(), |tail| [&*self.to, tail].concat().into())
    }

    /// Gives the snapshot's issues and pages the keys that they would have now.
    pub fn apply(&self, earlier: &mut Snapshot, later: &Audit) -> io::Result<()> {
        if self.from.is_empty() {
            return Ok(());
        }
        let mut pages: HashMap<Key, Key> = later.pages.all().iter().flat_map(|page| self.keys(&page.address)).collect();
        pages.retain(|earlier_key, _| later.pages.get(*earlier_key).is_none_or(|page| !page.is_crawled));
        let mut urls: HashMap<Key, Key> = HashMap::default();
        for issue in later.issues()? {
            urls.extend(self.keys(&issue?.url));
        }
        let known: HashSet<(Finding, Key)> = earlier.issues.iter().map(|issue| (issue.finding, issue.key)).collect();
        for issue in &mut earlier.issues {
            for reference in &mut issue.references {
                reference.page = pages.get(&reference.page).copied().unwrap_or(reference.page);
            }
            let url = issue.url.as_deref().map(|url| self.later_url(url).into_owned());
            let key = url.as_deref().map(Key::of).or(urls.get(&issue.key).copied()).unwrap_or(issue.key);
            let is_still_there = !later.references_to(issue.finding, issue.key).is_empty();
            if !is_still_there && !known.contains(&(issue.finding, key)) {
                (issue.key, issue.url) = (key, url);
            }
        }
        Ok(())
    }

    /// Each key that a later URL may have had, with its own.
    fn keys(&self, url: &str) -> Vec<(Key, Key)> {
        let Some(tail) = tail_on(url, &self.to) else { return Vec::new() };
        self.from.iter().map(|origin| (Key::of(&[origin, tail].concat()), Key::of(url))).collect()
    }
}

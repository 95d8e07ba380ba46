//! The links of a backlink export, as far as a comparison with another export needs them.

use std::cmp::Reverse;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use crate::audit::tally::backlinks::is_followed;
use crate::audit::tally::ids::Key;
use crate::audit::tally::judge::{Judge, Link};
use crate::audit::tally::whole::Pass;
use crate::budget::Budget;
use crate::link::{Direction, Site};
use crate::read::{Document, Options, RawLink, RowKind, Sink};
use crate::words::Outcome;

/// This many of the best rated links keep their texts. Any other is still counted, and is named by its host.
const LINKS_WITH_TEXT: usize = 20_000;

#[derive(Debug, Serialize, Deserialize)]
pub struct BacklinkFacts {
    pub hosts: Vec<Box<str>>,
    /// The links stand in the order of the export.
    pub links: Vec<Backlink>,
    pub shows_nofollow: bool,
}

/// All the rows from one page to one URL.
#[derive(Debug, Serialize, Deserialize)]
pub struct Backlink {
    pub key: Key,
    /// This is an index in [`BacklinkFacts::hosts`].
    pub host: u32,
    /// This many of the rows are not marked as lost. `followed` counts only among those.
    pub live: u32,
    pub followed: u32,
    pub is_spam: bool,
    pub rating: Option<u8>,
    pub text: Option<Box<BacklinkText>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BacklinkText {
    pub source: String,
    pub url: String,
    pub anchor: String,
}

impl Backlink {
    /// Returns a key that sorts the best rated link first. A link that the export calls spam comes after all others.
    pub fn rank(&self) -> (bool, Reverse<Option<u8>>) {
        (self.is_spam, Reverse(self.rating))
    }
}

impl BacklinkFacts {
    /// Reads the export once more, so that a plain count never pays for this.
    pub fn read(document: &Document, site: &Site, budget: &Budget) -> Outcome<Self> {
        let options = Options { scope: Some(site.scope()), ..Options::default() };
        let pass = Pass::new(document, site.clone(), options, 0, budget);
        let mut reader = BacklinkReader { judge: Judge::new(&pass), list: BacklinkList::default() };
        document.read(&mut reader, budget)?;
        reader.list.keep_the_best_texts();
        let BacklinkList { hosts, links, .. } = reader.list;
        let shows_nofollow = document.shape.shows_nofollow;
        Ok(Self { hosts: hosts.into_iter().collect(), links: links.into_values().collect(), shows_nofollow })
    }

    /// Returns whether the export is a report of lost links, which says nothing of any other link.
    pub fn has_only_lost_links(&self) -> bool {
        self.links.iter().all(|link| link.live == 0)
    }
}

struct BacklinkReader<'a> {
    judge: Judge<'a>,
    list: BacklinkList,
}

impl Sink for BacklinkReader<'_> {
    fn link(&mut self, raw: RawLink<'_>) -> Outcome<()> {
        self.judge.limit_host_cache();
        self.judge.go_to_page_of(&raw);
        if raw.facts.kind == RowKind::Hyperlink
            && let Ok(link) = self.judge.judge(&raw, true)
            && link.direction == Direction::Incoming
        {
            self.list.add(&link);
        }
        Ok(())
    }
}

#[derive(Default)]
struct BacklinkList {
    hosts: IndexSet<Box<str>, RandomState>,
    links: IndexMap<Key, Backlink, RandomState>,
    /// The links at these indexes still have their texts.
    with_text: Vec<usize>,
}

impl BacklinkList {
    fn add(&mut self, link: &Link<'_>) {
        let facts = link.raw.facts;
        // A link is the same after either end has moved from http to https.
        let [source, target] =
            [link.page_name(), link.target].map(|url| url.split_once("://").map_or(url, |url| url.1));
        let key = Key::of(source).with(target);
        let next_index = self.links.len();
        let known = self.links.entry(key).or_insert_with(|| {
            let (host, _) = self.hosts.insert_full(link.page.address.host().unwrap_or_default().into());
            let [source, url, anchor] = [link.page_name(), link.target, link.raw.anchor].map(str::to_owned);
            let text = Some(BacklinkText { source, url, anchor }.into());
            self.with_text.push(next_index);
            Backlink {
                key,
                host: host as u32,
                live: 0,
                followed: 0,
                is_spam: facts.is_spam,
                rating: facts.rating,
                text,
            }
        });
        known.live += u32::from(!facts.is_lost);
        known.followed += u32::from(!facts.is_lost && is_followed(link.raw));
        if self.with_text.len() >= 2 * LINKS_WITH_TEXT {
            self.keep_the_best_texts();
        }
    }

    fn keep_the_best_texts(&mut self) {
        self.with_text.sort_by_key(|index| self.links[*index].rank());
        for index in self.with_text.drain(self.with_text.len().min(LINKS_WITH_TEXT)..) {
            self.links[index].text = None;
        }
    }
}

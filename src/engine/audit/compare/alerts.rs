//! Changes between two crawls that no single crawl shows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::crawls::Crawls;
use super::moves::Move;
use super::snapshot::Snapshot;
use crate::audit::result::Audit;
use crate::audit::tally::hosts::HostId;
use crate::audit::tally::ids::Key;
use crate::audit::tally::pages::is_much_of;
use crate::link::host::www_twin;

const FEWEST_INLINKS: u32 = 10;
/// A page that keeps one in so many of its inlinks, or fewer, has lost them.
const ONE_KEPT_IN: u32 = 4;

#[derive(Debug, Serialize)]
#[serde(tag = "alert", rename_all = "snake_case")]
pub enum Alert {
    /// `section` is `None` where it is on several.
    NewTemplateHost {
        host: String,
        section: Option<String>,
        pages: u64,
    },
    InlinksLost {
        page: String,
        before: u32,
        after: u32,
    },
    PagesGone {
        section: String,
        before: u64,
        after: u64,
    },
}

pub fn new_template_hosts(earlier: &Snapshot, earlier_host: &str, later: &Audit) -> Vec<Alert> {
    let Some(known) = KnownHosts::of(earlier, later) else { return Vec::new() };
    let sizes: HashMap<&str, u64> =
        later.sections.figures.iter().map(|figures| (&*figures.section, figures.pages)).collect();
    let mut in_templates: HashMap<HostId, Vec<(&str, u64)>> = HashMap::default();
    for ((host, section), pages) in later.hosts_by_section() {
        if is_much_of(pages, sizes.get(section).copied().unwrap_or_default()) {
            in_templates.entry(host).or_default().push((section, pages));
        }
    }
    // Links that a move left behind were internal before, and are a finding of their own.
    let left_behind = later.old_hosts.iter().map(String::as_str).chain([earlier_host]);
    let left_behind: HashSet<String> =
        left_behind.flat_map(|host| www_twin(host).into_iter().chain([host.to_owned()])).collect();
    let alerts = later.hosts.iter().filter(|host| !left_behind.contains(&*host.host)).filter_map(|host| {
        let mut sections = in_templates.remove(&host.id)?;
        sections.retain(|(section, _)| !known.has(Key::of(&host.host), section));
        let ((first, _), others) = sections.split_first()?;
        let (section, pages) =
            (others.is_empty().then(|| (*first).to_owned()), sections.iter().map(|(_, pages)| pages).sum());
        Some(Alert::NewTemplateHost { host: host.host.to_string(), section, pages })
    });
    alerts.collect()
}

/// The external hosts of the earlier file.
struct KnownHosts<'a> {
    by_section: HashMap<&'a str, HashSet<Key>>,
    anywhere: HashSet<Key>,
}

impl<'a> KnownHosts<'a> {
    /// `None` if it could not have shown a host.
    fn of(earlier: &'a Snapshot, later: &Audit) -> Option<Self> {
        let sections = earlier.details.iter().flat_map(|details| &details.outline.sections);
        let by_section: HashMap<&str, HashSet<Key>> =
            sections.map(|section| (&*section.name, section.hosts.iter().copied().collect())).collect();
        let anywhere: HashSet<Key> = match earlier.details {
            Some(_) => by_section.values().flatten().copied().collect(),
            // It is of the later one's series, so both are filtered or neither is.
            None if later.totals.is_filtered() => return None,
            None => earlier.hosts.iter().flatten().copied().collect(),
        };
        (!anywhere.is_empty() && later.backlinks.is_none()).then_some(Self { by_section, anywhere })
    }

    fn has(&self, host: Key, section: &str) -> bool {
        self.by_section.get(section).unwrap_or(&self.anywhere).contains(&host)
    }
}

/// The largest loss first.
pub fn inlinks_lost(crawls: &Crawls<'_>) -> Vec<Alert> {
    // Without the earlier links, a loss cannot be told from a list of recent posts that has moved on.
    if crawls.earlier.links.is_none() {
        return Vec::new();
    }
    let inlinks =
        |page: usize, place: usize| (crawls.earlier_pages[page].inlinks, crawls.structure.pages[place].inlinks);
    let still_crawled = crawls.places.iter().enumerate().filter_map(|(page, place)| Some((page, (*place)?)));
    let has_lost = |(before, after): (u32, u32)| before >= FEWEST_INLINKS && ONE_KEPT_IN * after <= before;
    let losers = still_crawled.filter(|(page, place)| has_lost(inlinks(*page, *place)));
    let mut losses: BTreeMap<usize, Loss> =
        losers.map(|(page, place)| (page, Loss { place, dropped: 0, replaced: 0 })).collect();
    if !losses.is_empty() {
        (0..crawls.places.len()).for_each(|linker| count_drops(linker, crawls, &mut losses));
    }
    let mut lost: Vec<(usize, usize)> = losses
        .into_iter()
        .filter(|(_, loss)| 2 * loss.replaced <= loss.dropped)
        .map(|(page, loss)| (page, loss.place))
        .collect();
    lost.sort_by_key(|(page, _)| Reverse(crawls.earlier_pages[*page].inlinks));
    let alert = |(page, place): (usize, usize)| {
        let (before, after) = inlinks(page, place);
        Alert::InlinksLost { page: crawls.structure.pages[place].page.clone(), before, after }
    };
    lost.into_iter().map(alert).collect()
}

struct Loss {
    /// Among the later pages.
    place: usize,
    /// The pages that no longer link to it.
    dropped: u32,
    /// Those of them that gained a link to another page of its section.
    replaced: u32,
}

/// Counts what one earlier page has dropped.
fn count_drops(linker: usize, crawls: &Crawls<'_>, losses: &mut BTreeMap<usize, Loss>) {
    let section_of = |place: usize| crawls.later.sections.of(&crawls.structure.pages[place].page);
    let before: HashSet<usize> =
        crawls.earlier.links_from(linker).filter_map(|page| *crawls.places.get(page)?).collect();
    let now = crawls.places[linker].into_iter().flat_map(|place| crawls.structure.links_from(place));
    let now: HashSet<usize> = now.map(|place| place as usize).collect();
    let gained: HashSet<&str> = now.difference(&before).map(|place| section_of(*place)).collect();
    for page in crawls.earlier.links_from(linker) {
        if let Some(loss) = losses.get_mut(&page).filter(|loss| !now.contains(&loss.place)) {
            loss.dropped += 1;
            loss.replaced += u32::from(gained.contains(section_of(loss.place)));
        }
    }
}

/// By the sections of the earlier crawl, since one that has shrunk is none any more.
pub fn pages_gone(crawls: &Crawls<'_>, moves: &[Move]) -> Vec<Alert> {
    let names = &crawls.earlier.names;
    let by_section = |pages: &mut dyn Iterator<Item = String>| {
        let mut counts: BTreeMap<&str, u64> = BTreeMap::new();
        pages.for_each(|page| *counts.entry(names.of(&page)).or_default() += 1);
        counts
    };
    let gone = by_section(&mut moves.iter().filter(|page| page.to.is_none()).map(|page| page.from.clone()));
    if gone.is_empty() {
        return Vec::new();
    }
    let before = by_section(&mut crawls.earlier_pages.iter().map(|page| crawls.earlier.address(page)));
    let after = by_section(&mut crawls.structure.pages.iter().map(|page| page.page.clone()));
    let alerts = gone.into_iter().filter(|(section, gone)| is_much_of(*gone, before[section])).map(|(section, _)| {
        Alert::PagesGone {
            section: section.to_owned(),
            before: before[section],
            after: after.get(section).copied().unwrap_or_default(),
        }
    });
    alerts.collect()
}

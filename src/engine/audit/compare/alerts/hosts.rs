//! The alerts about external hosts that a site has begun to link to, as it would after a break-in.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Alert, AlertInput, AlertKind};
use crate::audit::compare::pair::{Age, Pair};
use crate::audit::facts::{ExampleLink, ExternalHostFacts, FEWEST_PAGES_FOR_AN_ALERT, Facts, UrlId};
use crate::audit::structure::sections::ROOT;
use crate::audit::tally::ids::Key;
use crate::audit::tally::pages::is_much_of;
use crate::link::host::www_twin;
use crate::link::readable;
use crate::say;
use crate::words::{Sentence, counted, quote};

/// An alert on more pages than this remembers their sections instead.
const MOST_WATCHED_PAGES: usize = 200;
const ADVICE: &str = "If nobody on your side added it, have the site checked for a break-in.";

/// A page that links to a host, and the number of the URL that it links to.
type HostLink = (UrlId, u32);

/// The pages or sections that a host must be gone from for its alert to end.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum WatchedPages {
    Pages(BTreeSet<Key>),
    Sections(BTreeSet<String>),
}

pub fn new_template_hosts(input: &AlertInput<'_>) -> Vec<Alert> {
    let Some(hosts) = ExternalHosts::new(input.pair) else { return Vec::new() };
    let later = input.pair.later;
    let alert = |(name, host): (&str, &ExternalHostFacts)| {
        let by_section = hosts.new_in_templates(name, host);
        let section = by_section.keys().next().filter(|_| by_section.len() == 1).copied();
        let links: Vec<HostLink> = by_section.into_values().flatten().collect();
        let pages = pages_of(&links).len() as u64;
        let place = match section {
            Some(ROOT) => Sentence::default(),
            Some(section) => say!(" in {}", quote(&readable(section))),
            None => say!(" in several sections"),
        };
        let example = example_among(&links, host)?;
        let details = json!({"host": name, "section": section, "pages": pages, "example": to_json(example, later)});
        let pages = say!("{}{}", counted(pages, "page"), place);
        let headline = say!("a new outside link has appeared on {}", pages);
        let what = say!(
            "{} is now linked from {}, for example from {}.",
            quote(name),
            pages,
            example_in_words(example, later)
        );
        Some(watching_host(
            Alert::new(AlertKind::NewTemplateHost, details, headline, what, ADVICE),
            name,
            &links,
            later,
        ))
    };
    hosts.candidates().filter_map(alert).collect()
}

pub fn new_outside_hosts(input: &AlertInput<'_>) -> Vec<Alert> {
    let Some(hosts) = ExternalHosts::new(input.pair) else { return Vec::new() };
    let (pair, later) = (input.pair, input.pair.later);
    let alert = |(name, host): (&str, &ExternalHostFacts)| {
        if hosts.earlier_facts(name).next().is_some() || !hosts.new_in_templates(name, host).is_empty() {
            return None;
        }
        // A listing repeats the links of a new post, so a URL that a new page has too is not suspect.
        let is_on_a_new_page = |(page, _): &&HostLink| pair.age_of(*page) == Age::New;
        let explained: HashSet<u32> = host.links.iter().filter(is_on_a_new_page).map(|(_, url)| *url).collect();
        let is_suspect = |(page, url): &HostLink| pair.age_of(*page) == Age::CrawledBefore && !explained.contains(url);
        let links: Vec<HostLink> = host.links.iter().copied().filter(is_suspect).collect();
        let pages = pages_of(&links);
        let is_on_home = later.home.is_some_and(|home| pages.contains(&home));
        if !is_on_home && pages.len() < FEWEST_PAGES_FOR_AN_ALERT {
            return None;
        }
        let example = example_among(&links, host)?;
        let details = json!({"host": name, "pages": pages.len(), "example": to_json(example, later)});
        let example = example_in_words(example, later);
        let (place, example) = match pages.len() as u64 {
            1 => (say!("the home page"), example),
            pages => (say!("{}", counted(pages, "old page")), say!("for example from {}", example)),
        };
        let headline = say!("a new outside link has appeared on {}", place);
        let what = say!("{} is now linked from {}, {}.", quote(name), place, example);
        Some(watching_host(Alert::new(AlertKind::NewOutsideHost, details, headline, what, ADVICE), name, &links, later))
    };
    hosts.candidates().filter_map(alert).collect()
}

/// The external hosts of two files.
struct ExternalHosts<'a> {
    pair: &'a Pair<'a>,
    earlier: HashMap<Key, &'a ExternalHostFacts>,
    /// This counts the source pages in each section of the later file.
    section_sizes: HashMap<&'a str, u64>,
}

impl<'a> ExternalHosts<'a> {
    /// Returns `None` if the earlier file could not have shown a host.
    fn new(pair: &'a Pair<'a>) -> Option<Self> {
        let (earlier, later) = (pair.earlier, pair.later);
        if earlier.shows.is_filtered || earlier.hosts.is_empty() || later.shows.is_backlink_export {
            return None;
        }
        let mut section_sizes = HashMap::default();
        for page in later.source_pages() {
            *section_sizes.entry(later.section_of(page)).or_default() += 1;
        }
        Some(Self { pair, earlier: earlier.hosts.iter().map(|host| (host.name.key(), host)).collect(), section_sizes })
    }

    /// Returns the later file's hosts that could raise an alert. Old hosts cannot: their links were internal before the
    /// move, and have a finding of their own.
    fn candidates(&self) -> impl Iterator<Item = (&'a str, &'a ExternalHostFacts)> {
        let (earlier, later) = (self.pair.earlier, self.pair.later);
        let left_behind = later.old_hosts.iter().map(String::as_str).chain([earlier.site.host()]);
        let left_behind: HashSet<Key> = left_behind.flat_map(with_twin).collect();
        let hosts = later.hosts.iter().filter(move |host| !left_behind.contains(&host.name.key()));
        hosts.filter(|host| !host.examples.is_empty()).filter_map(|host| Some((host.name.text()?, host)))
    }

    /// Returns what the earlier file had of a host, with or without `www.`, since that makes no new host.
    fn earlier_facts(&self, name: &str) -> impl Iterator<Item = &ExternalHostFacts> {
        with_twin(name).filter_map(|host| self.earlier.get(&host).copied())
    }

    /// Returns the sections whose template has gained a host, each with the links that show it.
    fn new_in_templates(&self, name: &str, host: &ExternalHostFacts) -> BTreeMap<&'a str, Vec<HostLink>> {
        let mut by_section: BTreeMap<&str, Vec<HostLink>> = BTreeMap::new();
        for link in &host.links {
            by_section.entry(self.pair.later.section_of(link.0)).or_default().push(*link);
        }
        by_section.retain(|section, links| {
            let size = self.section_sizes.get(section).copied().unwrap_or_default();
            if !is_much_of(links.len() as u64, size) || self.was_linked_from(section, name) {
                return false;
            }
            self.keep_template_links(links);
            is_much_of(pages_of(links).len() as u64, size)
        });
        by_section
    }

    fn was_linked_from(&self, section: &str, name: &str) -> bool {
        let (earlier, later) = (self.pair.earlier, self.pair.later);
        let place = earlier.sections.iter().position(|known| known == section);
        // A page may have been in another section before, as when a folder has shrunk.
        let is_there_now =
            |page: UrlId| later.section_names.section_of(earlier.text(page).unwrap_or_default()) == section;
        self.earlier_facts(name).any(|host| {
            place.is_none_or(|place| host.sections.contains(&(place as u32)))
                || host.links.iter().any(|(page, _)| is_there_now(*page))
        })
    }

    /// Drops the links that a template does not explain. New posts may each cite another page of one source, so a new
    /// page's link counts only if other pages have the same URL.
    fn keep_template_links(&self, links: &mut Vec<HostLink>) {
        let mut pages_by_url: BTreeMap<u32, usize> = BTreeMap::new();
        for (_, url) in links.iter() {
            *pages_by_url.entry(*url).or_default() += 1;
        }
        let shared = pages_by_url.into_iter().filter(|(_, pages)| *pages > 1).max_by_key(|(_, pages)| *pages);
        links.retain(|(page, url)| match self.pair.age_of(*page) {
            Age::CrawledBefore => true,
            Age::New => shared.is_some_and(|(shared, _)| shared == *url),
            Age::NotReachedBefore => false,
        });
    }
}

fn with_twin(host: &str) -> impl Iterator<Item = Key> + use<> {
    [Key::of(host)].into_iter().chain(www_twin(host).as_deref().map(Key::of))
}

fn pages_of(links: &[HostLink]) -> BTreeSet<UrlId> {
    links.iter().map(|(page, _)| *page).collect()
}

/// Returns an example among `links`, or else any link to the host. Returns `None` if `links` is empty.
fn example_among<'a>(links: &[HostLink], host: &'a ExternalHostFacts) -> Option<&'a ExampleLink> {
    links.first()?;
    host.examples.iter().find(|example| links.contains(&example.link)).or(host.examples.first())
}

fn to_json(example: &ExampleLink, crawl: &Facts) -> Value {
    json!({"page": crawl.text(example.link.0), "url": example.url, "anchor": example.anchor})
}

fn example_in_words(example: &ExampleLink, crawl: &Facts) -> Sentence {
    let text = (!example.anchor.is_empty()).then(|| say!(" with the text {}", quote(&example.anchor)));
    say!("{}{}", crawl.site.short_url(crawl.text(example.link.0).unwrap_or_default()), text)
}

fn watching_host(alert: Alert, host: &str, links: &[HostLink], crawl: &Facts) -> Alert {
    let pages = pages_of(links);
    let watch = if pages.len() <= MOST_WATCHED_PAGES {
        WatchedPages::Pages(pages.into_iter().map(|page| crawl.key(page)).collect())
    } else {
        WatchedPages::Sections(pages.into_iter().map(|page| crawl.section_of(page).to_owned()).collect())
    };
    Alert { host: Some(host.to_owned()), watch: Some(watch), ..alert }
}

impl WatchedPages {
    pub fn shows_gone(&self, host: &str, crawl: &Facts) -> bool {
        // An export of only the internal links says nothing of any host.
        if crawl.hosts.is_empty() {
            return false;
        }
        let Some(host) = crawl.hosts.iter().find(|known| known.name.text() == Some(host)) else {
            return !self.has_unreached_page(crawl);
        };
        let mut pages = host.links.iter().map(|(page, _)| *page);
        match self {
            Self::Sections(sections) => !pages.any(|page| sections.contains(crawl.section_of(page))),
            // If none of the watched pages is left, as after a move to https, the links may only have moved with them.
            Self::Pages(watched) => {
                watched.iter().any(|page| crawl.has_crawled(*page))
                    && !pages.any(|page| watched.contains(&crawl.key(page)))
                    && !self.has_unreached_page(crawl)
            }
        }
    }

    /// Returns whether the crawl links to a watched page but did not crawl it.
    fn has_unreached_page(&self, crawl: &Facts) -> bool {
        let Self::Pages(pages) = self else { return false };
        !crawl.shows.is_folder && pages.iter().any(|page| crawl.links_to_a_page_at(*page) && !crawl.has_crawled(*page))
    }
}

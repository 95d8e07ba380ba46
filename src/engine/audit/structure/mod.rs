//! Works out how a crawl's pages hang together: inlinks, click depth and score, with redirects and canonicals folded.

use std::fmt;
pub mod graph;
pub mod sections;

use std::collections::BTreeMap;

use serde::Serialize;

use self::graph::{Edge, Graph};
use crate::audit::companions::search::SearchFigures;
use crate::audit::findings::page_findings::{is_error_page, is_other_file};
use crate::audit::tally::ids::Key;
use crate::audit::tally::pages::SourcePages;
use crate::audit::tally::urls::Urls;
use crate::link::{Base, Site};
use crate::parallel::both;
use crate::read::{Folder, PageRole};
use crate::say;
use crate::words::{Sentence, grouped};

pub const DEEP_FROM_CLICKS: u32 = 4;
/// Pages from this depth on are counted together.
const DEEPEST_TOLD: u32 = 5;
const SCORE_STEPS: f64 = 1000.0;
const NO_NODE: u32 = u32::MAX;

#[derive(Debug, Serialize)]
pub struct Structure {
    pub home: String,
    pub crawled_pages: usize,
    pub linked_urls: usize,
    /// The crawled pages stand in the order of their addresses.
    pub pages: Vec<CrawledPage>,
    /// This counts the linked URLs that redirect, where the file does not say where to.
    #[serde(skip)]
    pub blind_redirects: u64,
    /// For each URL's number, this says whether another page links to the page that the URL stands for.
    #[serde(skip)]
    has_inlink: Vec<bool>,
    #[serde(skip)]
    clicks: Graph,
    /// For each crawled node, this holds its place in `pages`.
    #[serde(skip)]
    places: Vec<u32>,
}

#[derive(Debug, Serialize)]
pub struct CrawledPage {
    pub page: String,
    pub inlinks: u32,
    pub depth: Option<u32>,
    pub score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clicks: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub impressions: Option<u64>,
    /// No path of clicks is meant to lead to the page, as with an error page.
    #[serde(skip)]
    pub is_aside: bool,
    #[serde(skip)]
    node: u32,
}

impl CrawledPage {
    pub fn is_unreachable(&self) -> bool {
        self.depth.is_none() && !self.is_aside
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Clicks(u32),
    Unreachable,
    /// The page is not reached, and is not meant to be.
    Aside,
}

impl Depth {
    pub fn is_buried(self) -> bool {
        self >= Self::Clicks(DEEP_FROM_CLICKS) && self != Self::Aside
    }
}

impl fmt::Display for Depth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clicks(0) => f.write_str("home"),
            Self::Clicks(1) => f.write_str("at 1 click"),
            Self::Clicks(DEEPEST_TOLD) => write!(f, "at {DEEPEST_TOLD} or more"),
            Self::Clicks(clicks) => write!(f, "at {clicks} clicks"),
            Self::Unreachable => f.write_str("unreachable"),
            Self::Aside => f.write_str("not meant to be linked"),
        }
    }
}

/// Why a file is only part of a crawl, whose figures would be false.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Partial {
    Filtered,
    HomeNotCrawled,
    FewCrawled { crawled: usize, linked: usize },
    FewReachable { reachable: usize, crawled: usize },
}

impl Partial {
    pub fn explanation(self, is_folder: bool) -> Sentence {
        let cause = match self {
            Self::Filtered => "this file holds only some of a crawl's links".to_owned(),
            Self::HomeNotCrawled if is_folder => "the folder has no home page".to_owned(),
            Self::HomeNotCrawled => "the home page's links are not in this file".to_owned(),
            Self::FewCrawled { crawled, linked } => {
                format!("only {} of the {} linked pages were crawled", grouped(crawled as u64), grouped(linked as u64))
            }
            Self::FewReachable { reachable, crawled } => {
                let [reachable, crawled] = [reachable, crawled].map(|pages| grouped(pages as u64));
                format!("only {reachable} of its {crawled} pages can be reached from the home page")
            }
        };
        let remedy = match is_folder {
            true => "Links that scripts add are not seen, so a crawler that runs scripts may tell more.",
            false if self == Self::HomeNotCrawled => {
                "To get them, start the crawl at the home page, and export all of its links."
            }
            false => {
                "To get them, send every link of a whole crawl, such as Screaming Frog's Bulk Export > Links > All Outlinks."
            }
        };
        say!("There are no figures on the site's structure, since {}. {}", cause, remedy)
    }
}

/// The graph's nodes, numbered anew without the URLs that are folded away or that no hyperlink touches.
struct Nodes<'a> {
    urls: &'a Urls,
    /// For each URL's number, this holds the node that the URL stands for.
    by_url: Vec<u32>,
    count: usize,
}

impl Nodes<'_> {
    #[inline]
    fn of_url(&mut self, url: u32) -> u32 {
        if self.by_url[url as usize] == NO_NODE {
            self.add(url);
        }
        self.by_url[url as usize]
    }

    #[cold]
    fn add(&mut self, url: u32) {
        let end = self.urls.fold(self.urls.key(url)).and_then(|(end, _)| self.urls.number(end)).unwrap_or(url);
        if self.by_url[end as usize] == NO_NODE {
            self.by_url[end as usize] = self.count as u32;
            self.count += 1;
        }
        self.by_url[url as usize] = self.by_url[end as usize];
    }

    /// Returns each node after the number of its own URL.
    fn all(&self) -> impl Iterator<Item = (u32, usize)> {
        let nodes = (0..).zip(&self.by_url).filter(|(_, node)| **node != NO_NODE);
        nodes.filter(|(url, _)| self.urls.fold(self.urls.key(*url)).is_none()).map(|(url, node)| (url, *node as usize))
    }
}

impl Structure {
    /// `edges` run from the number of a source page to the number of a URL.
    pub(crate) fn new(
        site: &Site,
        folder: Option<&Folder>,
        pages: &SourcePages,
        urls: &Urls,
        mut edges: Vec<Edge>,
        threads: usize,
    ) -> Result<Self, Partial> {
        let mut nodes = Nodes { urls, by_url: vec![NO_NODE; urls.len()], count: 0 };
        // The crawled pages come first, so a node is crawled if it has an address here.
        let mut addresses: Vec<&str> = Vec::new();
        let mut node_of_page = vec![NO_NODE; pages.all().len()];
        for (index, page) in pages.all().iter().enumerate().filter(|(_, page)| page.is_crawled) {
            let address = &*page.address;
            let Some(url) = urls.number(Key::of(address)) else { continue };
            // A stub that leads to no page of the site stands for nothing.
            let end = urls.fold(Key::of(address)).and_then(|(end, _)| pages.number(end));
            if page.role == PageRole::NoPage && end.is_none_or(|end| pages.all()[end as usize].role == PageRole::NoPage)
            {
                continue;
            }
            node_of_page[index] = nodes.of_url(url);
            if nodes.count > addresses.len() {
                addresses.push(urls.fold(Key::of(address)).map_or(address, |(_, end)| end));
            }
        }
        let crawled = addresses.len();
        let home = find_home(site, folder, urls, &addresses).ok_or(Partial::HomeNotCrawled)?;
        edges.retain_mut(|edge| {
            let from = node_of_page[edge.from as usize];
            if from != NO_NODE {
                *edge = Edge::new(from, nodes.of_url(edge.to()), edge.is_followed());
            }
            from != NO_NODE
        });
        if folder.is_none() {
            check_coverage(&nodes, &edges, crawled)?;
        }

        let is_aside = |address: &str| {
            let role = pages.number(Key::of(address)).map(|page| pages.all()[page as usize].role);
            matches!(role, Some(PageRole::Aside | PageRole::Noindex))
                || is_error_page(address)
                || is_other_file(address)
        };
        let followed = edges.iter().copied().filter(|edge| edge.is_followed());
        let find_scores = || Graph::new(nodes.count, followed).scores();
        let find_the_rest = || {
            let clicks = Graph::new(nodes.count, edges.iter().copied());
            let (inlinks, depths) = (clicks.inlinks(), clicks.distances(home));
            let page = |(node, address): (usize, &&str)| CrawledPage {
                page: (*address).to_owned(),
                inlinks: inlinks[node],
                depth: depths[node],
                score: 0.0,
                is_aside: is_aside(address),
                node: node as u32,
                clicks: None,
                impressions: None,
            };
            let mut pages: Vec<CrawledPage> = addresses.iter().enumerate().map(page).collect();
            pages.sort_unstable_by(|a, b| a.page.cmp(&b.page));
            (clicks, inlinks, pages)
        };
        let (scores, (clicks, inlinks, mut pages)) = both(threads, find_scores, find_the_rest);
        let reachable = pages.iter().filter(|page| page.depth.is_some()).count();
        if reachable < pages.iter().filter(|page| page.is_unreachable()).count() {
            return Err(Partial::FewReachable { reachable, crawled });
        }
        for page in &mut pages {
            page.score = (scores[page.node as usize] * SCORE_STEPS).round() / SCORE_STEPS;
        }
        let mut places = vec![0; crawled];
        (0..).zip(&pages).for_each(|(place, page)| places[page.node as usize] = place);
        let is_blind = |(url, _): &(u32, usize)| urls.status(*url).is_redirect() && !urls.has_redirect(urls.key(*url));
        Ok(Self {
            home: addresses[home as usize].to_owned(),
            crawled_pages: crawled,
            linked_urls: nodes.count,
            pages,
            clicks,
            places,
            blind_redirects: nodes.all().filter(is_blind).count() as u64,
            has_inlink: nodes.by_url.iter().map(|node| *node != NO_NODE && inlinks[*node as usize] > 0).collect(),
        })
    }

    pub(crate) fn add_visits(&mut self, search: &SearchFigures) {
        for page in &mut self.pages {
            let visits = search.visits_to(Key::of(&page.page));
            (page.clicks, page.impressions) = (Some(visits.clicks), Some(visits.impressions));
        }
    }

    pub fn page(&self, address: &str) -> Option<&CrawledPage> {
        self.index_of(address).map(|index| &self.pages[index])
    }

    pub(crate) fn index_of(&self, address: &str) -> Option<usize> {
        self.pages.binary_search_by(|page| page.page.as_str().cmp(address)).ok()
    }

    /// Returns the crawled pages that a page links to. Pages are given as their places in `pages`.
    pub(crate) fn links_from(&self, place: usize) -> impl Iterator<Item = u32> {
        let neighbours = self.clicks.neighbours(self.pages[place].node as usize);
        neighbours.iter().filter_map(|node| self.places.get(*node as usize).copied())
    }

    pub(crate) fn is_linked(&self, url: Key, urls: &Urls) -> bool {
        urls.number(url).is_some_and(|number| self.has_inlink[number as usize])
    }

    /// Returns how many crawled pages there are at each depth.
    pub fn by_depth(&self) -> BTreeMap<Depth, u64> {
        let mut pages = BTreeMap::new();
        for page in &self.pages {
            let depth = match page.depth {
                Some(clicks) => Depth::Clicks(clicks.min(DEEPEST_TOLD)),
                None if page.is_aside => Depth::Aside,
                None => Depth::Unreachable,
            };
            *pages.entry(depth).or_default() += 1;
        }
        pages
    }

    /// Returns whether a URL on the site is neither home nor linked to, after folding.
    pub(crate) fn is_orphan(&self, url: &str, urls: &Urls) -> bool {
        let (key, address) = urls.fold(Key::of(url)).unwrap_or((Key::of(url), url));
        address != self.home && !self.is_linked(key, urls)
    }
}

/// Returns the node of the home page: a folder's own path, or else the site's `/`. The site's own host goes before its
/// www twin, and https before http.
fn find_home(site: &Site, folder: Option<&Folder>, urls: &Urls, crawled: &[&str]) -> Option<u32> {
    const SLASHES_OF_A_ROOT_URL: usize = 3;
    let is_root = |address: &&&str| address.ends_with('/') && address.matches('/').count() == SLASHES_OF_A_ROOT_URL;
    let is_home_host = |host: &str| host == site.host() || Some(host) == site.twin();
    let mut roots: Vec<Base> = crawled.iter().filter(is_root).filter_map(|address| Base::parse_web(address)).collect();
    let (_, authority) = site.base().origin().split_once("://")?;
    roots.extend(["https", "http"].iter().filter_map(|scheme| Base::parse_web(&format!("{scheme}://{authority}/"))));
    roots.retain(|root| is_home_host(root.host()));
    roots.sort_by_key(|root| (root.host() != site.host(), root.url().scheme() != "https"));
    // A site that lives under a path, as a project's pages do, may have no `/` of its own.
    folder.map(Folder::home).into_iter().chain(&roots).chain([site.base()]).find_map(|root| {
        let address = urls.fold(Key::of(root.as_str())).map_or(root.as_str(), |(_, end)| end);
        crawled.iter().position(|page| *page == address).map(|node| node as u32)
    })
}

fn check_coverage(nodes: &Nodes<'_>, edges: &[Edge], crawled_nodes: usize) -> Result<(), Partial> {
    let mut is_linked = vec![false; nodes.count];
    edges.iter().for_each(|edge| is_linked[edge.to() as usize] = true);
    let (mut linked, mut crawled) = (0, 0);
    for (_, node) in nodes.all().filter(|(url, node)| is_linked[*node] && nodes.urls.status(*url).is_below_redirect()) {
        linked += 1;
        crawled += usize::from(node < crawled_nodes);
    }
    if 2 * crawled < linked { Err(Partial::FewCrawled { crawled, linked }) } else { Ok(()) }
}

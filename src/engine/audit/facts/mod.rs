//! What one file showed, before any rule is applied.
//!
//! History stores these facts, and `compare` makes them for both of its files. Everything that depends on rules is
//! worked out from them when it is needed, by a [`View`] of one file or a comparison of two.
//!
//! The types in this folder are data format 4, as postcard writes them. Postcard stores no names of fields, so any
//! change to them needs a new format number in [`packing`] and a conversion in [`older_formats`].

pub mod backlinks;
mod clicks;
mod issues;
pub mod older_formats;
mod packing;
mod recording;
pub mod view;

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use self::clicks::ClickTable;
pub use self::issues::{IssueDetails, IssueFacts, IssueTable, OnPage};
use super::findings::issues::Issue;
use super::findings::table::Finding;
use super::structure::sections::SectionNames;
use super::tally::ids::{Key, sorted_set};
use super::tally::urls::Status;
use crate::link::Site;
use crate::read::RowKind;
use crate::words::Sentence;

/// An alert needs a host on the home page or on this many pages, so other hosts are recorded with no example.
pub const FEWEST_PAGES_FOR_AN_ALERT: usize = 3;

/// A URL's index in [`Facts::urls`].
pub type UrlId = u32;

#[derive(Debug, Serialize, Deserialize)]
pub struct Facts {
    /// The file was judged by this revision of the findings' definitions.
    pub(crate) revision: u32,
    #[serde(with = "packing::site_as_text")]
    pub site: Site,
    /// The crawled pages use this origin. Data format 2 did not record the scheme, so its entries have both.
    pub(crate) origins: Vec<String>,
    pub(crate) format: String,
    pub(crate) old_hosts: Vec<String>,
    pub shows: Shows,
    pub(crate) internal_links: u64,
    /// This many internal links are marked nofollow. It is `None` if the file does not show `rel`.
    pub(crate) internal_nofollow: Option<u64>,
    pub(crate) section_names: SectionNames,
    /// Only the sections that have pages are listed.
    pub(crate) sections: Vec<String>,
    pub(crate) home: Option<UrlId>,
    /// Every URL that another fact names is listed here: pages, issues, and the ends of redirects and canonicals.
    pub(crate) urls: Vec<UrlFacts>,
    /// This holds what the file's rows say of each destination, sorted by key.
    pub(crate) destinations: Vec<(Key, DestinationFacts)>,
    /// These URLs redirect or have another canonical. They are sorted by key.
    pub(crate) pointers: Vec<(Key, RedirectOrCanonical)>,
    #[serde(skip)]
    pub(crate) clicks: Option<Arc<ClickTable>>,
    pub(crate) hosts: Vec<ExternalHostFacts>,
    pub(crate) issues: IssueTable,
    /// Only a backlink export has facts about backlinks.
    pub(crate) backlinks: Option<backlinks::BacklinkFacts>,
    /// Only an entry of an older data format has stored alerts. They cannot be worked out again, so their words are
    /// kept.
    pub(crate) told_alerts: Option<Vec<ToldAlert>>,
    /// An older format kept clicks only as a sum for each cause and issue. Each sum stands under the key of its set of
    /// pages.
    pub(crate) told_clicks: Vec<(Key, u64)>,
    #[serde(skip)]
    index: UrlIndex,
}

/// A comparison trusts a difference only if both files could show it, so each file records the kinds of fact that it
/// has.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Shows {
    /// The file names the pages that hold its links.
    pub names_pages: bool,
    pub(crate) is_folder: bool,
    pub(crate) is_filtered: bool,
    pub(crate) is_backlink_export: bool,
    pub(crate) counts_assets: bool,
    pub(crate) structure: bool,
    pub(crate) noindex: bool,
    /// The links are as their pages wrote them, and not as a crawler resolved them.
    pub(crate) written_links: bool,
    pub(crate) row_kinds: Vec<RowKind>,
    /// The file would raise the findings with these codes, if the site had them.
    pub(crate) can_raise: Vec<String>,
    /// If a finding with one of these codes is absent from the file, it is fixed.
    pub(crate) can_clear: Vec<String>,
}

/// A URL or a host. Older formats kept only the hash of some.
#[derive(Debug, Serialize, Deserialize)]
pub enum TextOrHash {
    Text(Box<str>),
    Hash(Key),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct UrlFacts {
    pub name: TextOrHash,
    pub page: Option<PageFacts>,
    /// Only a page of the structure has a node, which also stands for the URLs that fold to the page.
    pub node: Option<Node>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct PageFacts {
    /// The page is the source of a hyperlink, or a file of a folder, or an HTML row in a table of URLs.
    pub is_crawled: bool,
    pub has_counted_links: bool,
    pub is_noindex: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Node {
    pub inlinks: u32,
    pub is_reachable: bool,
    /// These are the sorted ids of the nodes that it links to, each as the step from the one before. Small numbers pack
    /// better.
    steps: Box<[u32]>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct DestinationFacts {
    pub status: Status,
    pub is_linked: bool,
    /// The file has statuses, but none for this URL.
    pub is_unchecked: bool,
    pub is_blocked_by_robots: bool,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct RedirectOrCanonical {
    pub redirects: bool,
    /// The redirects end at this URL, unless they loop.
    pub redirects_to: Option<UrlId>,
    /// The URL stands for this one on the site, after its redirects and canonicals.
    pub folds_to: Option<UrlId>,
}

/// An external host that the site links to.
#[derive(Debug, Serialize, Deserialize)]
pub struct ExternalHostFacts {
    pub name: TextOrHash,
    /// These sections link to the host. Each is an index in [`Facts::sections`].
    pub sections: Vec<u32>,
    /// These pages link to the host. Each comes with a number that tells the host's URLs apart, and they are sorted.
    pub links: Vec<(UrlId, u32)>,
    pub examples: Vec<ExampleLink>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ExampleLink {
    /// The example describes this item of [`ExternalHostFacts::links`].
    pub link: (UrlId, u32),
    pub url: String,
    pub anchor: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ToldAlert {
    pub name: String,
    pub words: Sentence,
}

/// Look-ups that are built again whenever facts are made or unpacked.
#[derive(Debug, Default)]
struct UrlIndex {
    keys: Vec<Key>,
    ids: HashMap<Key, UrlId>,
    /// This holds the clicks that a page gets from the other URLs that fold to it.
    clicks_folded_in: HashMap<Key, u64>,
}

impl Facts {
    /// Drops these facts' own table of clicks if one of `others` has the same, and uses that one.
    pub(crate) fn share_clicks_with<'a>(&mut self, others: impl Iterator<Item = &'a Self>) {
        let Some(own) = &mut self.clicks else { return };
        if let Some(same) = others.filter_map(|other| other.clicks.as_ref()).find(|table| table.hash == own.hash) {
            *own = Arc::clone(same);
        }
    }

    fn indexed(mut self) -> Self {
        self.urls.shrink_to_fit();
        self.destinations.shrink_to_fit();
        self.issues.finish(self.urls.len());
        self.index.keys = self.urls.iter().map(|url| url.name.key()).collect();
        self.index.ids = self.index.keys.iter().copied().zip(0..).collect();
        for (url, _) in &self.pointers {
            let page = self.folded(*url);
            if let Some(clicks) = self.clicks.as_ref().and_then(|table| table.get(*url))
                && page != *url
            {
                *self.index.clicks_folded_in.entry(page).or_default() += clicks;
            }
        }
        self
    }

    pub(crate) fn origin(&self) -> &str {
        self.origins.first().map_or("", String::as_str)
    }

    pub(crate) fn key(&self, url: UrlId) -> Key {
        self.index.keys[url as usize]
    }

    pub(crate) fn id(&self, url: Key) -> Option<UrlId> {
        self.index.ids.get(&url).copied()
    }

    pub(crate) fn text(&self, url: UrlId) -> Option<&str> {
        self.urls[url as usize].name.text()
    }

    pub(crate) fn page(&self, url: Key) -> Option<PageFacts> {
        self.urls[self.id(url)? as usize].page
    }

    pub(crate) fn has_crawled(&self, url: Key) -> bool {
        self.page(url).is_some_and(|page| page.is_crawled)
    }

    pub(crate) fn pages(&self) -> impl Iterator<Item = (UrlId, PageFacts)> {
        (0..).zip(&self.urls).filter_map(|(id, url)| Some((id, url.page?)))
    }

    /// Returns the pages that hold a counted link.
    pub(crate) fn source_pages(&self) -> impl Iterator<Item = UrlId> {
        self.pages().filter(|(_, page)| page.has_counted_links).map(|(id, _)| id)
    }

    pub(crate) fn node(&self, url: Key) -> Option<&Node> {
        self.urls[self.id(url)? as usize].node.as_ref()
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = (UrlId, &Node)> {
        (0..).zip(&self.urls).filter_map(|(id, url)| Some((id, url.node.as_ref()?)))
    }

    pub(crate) fn section_of(&self, page: UrlId) -> &str {
        self.section_names.section_of(self.text(page).unwrap_or_default())
    }

    pub(crate) fn destination(&self, url: Key) -> DestinationFacts {
        look_up(&self.destinations, url).unwrap_or_default()
    }

    /// Returns whether the file links to a URL, and shows neither an error nor a redirect there.
    pub(crate) fn links_to_a_page_at(&self, url: Key) -> bool {
        let destination = self.destination(url);
        destination.is_linked && destination.status.is_below_redirect() && !self.redirects(url)
    }

    pub(crate) fn redirect_or_canonical(&self, url: Key) -> Option<RedirectOrCanonical> {
        look_up(&self.pointers, url)
    }

    pub(crate) fn redirects(&self, url: Key) -> bool {
        self.redirect_or_canonical(url).is_some_and(|pointer| pointer.redirects)
    }

    fn folded(&self, url: Key) -> Key {
        self.redirect_or_canonical(url).and_then(|pointer| pointer.folds_to).map_or(url, |end| self.key(end))
    }

    pub(crate) fn all_clicks(&self) -> u64 {
        self.clicks.as_ref().map_or(0, |table| table.total)
    }

    /// Sums the clicks of some URLs. A page counts once, however many of them fold to it.
    pub(crate) fn clicks_on(&self, pages: impl Iterator<Item = Key>) -> Option<u64> {
        if self.clicks.is_none() && self.told_clicks.is_empty() {
            return None;
        }
        let pages = sorted_set(pages.map(|page| self.folded(page)));
        let Some(table) = &self.clicks else {
            return look_up(&self.told_clicks, Key::of_set(&pages));
        };
        let own = pages.iter().filter(|page| self.folded(**page) == **page).filter_map(|page| table.get(*page));
        let folded_in = pages.iter().filter_map(|page| self.index.clicks_folded_in.get(page).copied());
        Some(own.chain(folded_in).sum())
    }

    /// Returns the issues whose finding this release knows.
    pub(crate) fn known_issues(&self) -> impl Iterator<Item = (Finding, IssueFacts<'_>)> {
        self.issues.known()
    }

    pub(crate) fn issue_at(&self, finding: Finding, url: Key) -> Option<IssueFacts<'_>> {
        self.issues.find(finding, self.id(url)?)
    }

    /// Returns an issue as a report shows it. Its URL is empty if an older data format kept only the hash.
    pub(crate) fn issue_to_show(&self, finding: Finding, issue: IssueFacts<'_>) -> Issue {
        let url = self.text(issue.url).unwrap_or_default();
        let details = issue.details();
        Issue {
            finding,
            severity: finding.severity().as_str(),
            url: url.to_owned(),
            status: details.status,
            references: issue.reference_count(),
            pages: issue.references().len() as u64,
            inlinks: details.inlinks,
            clicks: details.clicks,
            sitewide: details.is_sitewide,
            position: details.position,
            suggested: details.suggested,
            suggested_seen: details.is_suggestion_seen,
            cause: None,
            is_loop: details.is_loop,
            ends_at: details.ends_at,
            advice: details.advice,
            first_page: details.first_page.and_then(|page| self.text(page)).map(str::to_owned),
            first_line: details.first_line,
            first_written: details.first_written.unwrap_or_else(|| url.to_owned()),
            first_anchor: details.first_anchor,
            is_on_one_page: details.is_on_one_page,
            is_one_relative_link: details.is_one_relative_link,
            key: self.key(issue.url),
        }
    }
}

fn look_up<Value: Copy>(sorted: &[(Key, Value)], url: Key) -> Option<Value> {
    sorted.binary_search_by_key(&url, |(key, _)| *key).ok().map(|place| sorted[place].1)
}

impl Shows {
    pub(crate) fn can_raise(&self, finding: Finding) -> bool {
        self.can_raise.iter().any(|code| code == finding.code())
    }

    pub(crate) fn can_clear(&self, finding: Finding) -> bool {
        self.can_clear.iter().any(|code| code == finding.code())
    }

    /// A folder shows every kind of row that its pages have, and an export only the kinds that it holds.
    pub(crate) fn rows_of(&self, kind: RowKind) -> bool {
        self.is_folder || self.row_kinds.contains(&kind)
    }
}

impl TextOrHash {
    pub fn key(&self) -> Key {
        match self {
            Self::Text(text) => Key::of(text),
            Self::Hash(key) => *key,
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Hash(_) => None,
        }
    }
}

impl Node {
    fn new(inlinks: u32, is_reachable: bool, mut links: Vec<UrlId>) -> Self {
        links.sort_unstable();
        for place in (1..links.len()).rev() {
            links[place] -= links[place - 1];
        }
        Self { inlinks, is_reachable, steps: links.into() }
    }

    /// Returns the nodes that this one links to.
    pub fn links(&self) -> impl Iterator<Item = UrlId> {
        sums_of(&self.steps)
    }
}

/// Turns the steps between sorted numbers back into those numbers.
fn sums_of(steps: &[u32]) -> impl Iterator<Item = u32> {
    steps.iter().scan(0_u32, |sum, step| {
        *sum = sum.saturating_add(*step);
        Some(*sum)
    })
}

/// Gives each URL its id while facts are being made.
#[derive(Default)]
struct UrlList {
    urls: Vec<UrlFacts>,
    ids: HashMap<Key, UrlId>,
}

impl UrlList {
    fn id_of_key(&mut self, key: Key) -> UrlId {
        *self.ids.entry(key).or_insert_with(|| {
            self.urls.push(UrlFacts { name: TextOrHash::Hash(key), page: None, node: None });
            self.urls.len() as UrlId - 1
        })
    }

    fn id_of(&mut self, url: &str) -> UrlId {
        let id = self.id_of_key(Key::of(url));
        let name = &mut self.urls[id as usize].name;
        if name.text().is_none() {
            *name = TextOrHash::Text(url.into());
        }
        id
    }

    fn get_mut(&mut self, id: UrlId) -> &mut UrlFacts {
        &mut self.urls[id as usize]
    }
}

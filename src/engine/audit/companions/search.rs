//! Adds Search Console's table to a crawl: the clicks and impressions of each page, and the findings about URLs that get
//! clicks but are dead or have no link to them.

use std::collections::BTreeMap;
use std::io;

use chrono::NaiveDate;
use foldhash::{HashMap, HashSet};

use crate::audit::findings::references::ReferenceTally;
use crate::audit::findings::table::{Finding, Severity};
use crate::audit::structure::Structure;
use crate::audit::tally::ids::{Key, sorted_set};
use crate::audit::tally::judge::with_scheme;
use crate::audit::tally::pages::SourcePages;
use crate::audit::tally::urls::Urls;
use crate::audit::tally::whole::Pass;
use crate::link::{Resolved, has_web_scheme};
use crate::read::{Document, Kind, Origin, PageFigures, Served};
use crate::say;
use crate::words::{Mentions, Note, Outcome, Stop, counted, quote};

/// Clicks rank a problem only if they are at least one in this many of the site's.
const LEAST_RANKED_SHARE: u64 = 100;

#[derive(Debug, Clone, Copy, Default)]
pub struct Visits {
    pub clicks: u64,
    pub impressions: u64,
}

#[derive(Debug)]
pub struct SearchFigures {
    pub origin: Origin,
    /// This is set if history has kept the table since that day. Such a table ranks problems, but raises no finding.
    pub kept_since: Option<NaiveDate>,
    by_page: HashMap<Key, Visits>,
    /// These are the clicks of each URL before folding.
    by_url: BTreeMap<Key, u64>,
    pub all_clicks: u64,
    unreadable: Mentions,
    /// These notes say how the table was read.
    table_notes: Vec<Note>,
}

impl SearchFigures {
    /// Reads the first table that is about this site. Two tables may overlap, so they are not added up.
    ///
    /// A redirect check sets `with_old_hosts`, since its problems are at the old URLs.
    pub fn find(
        companions: &[&Document],
        pass: &Pass<'_>,
        urls: &Urls,
        with_old_hosts: bool,
    ) -> io::Result<Option<Self>> {
        for document in companions.iter().filter(|document| document.shape.kind == Kind::SearchFigures) {
            let mut by_page: HashMap<Key, Visits> = HashMap::default();
            let mut by_url: BTreeMap<Key, u64> = BTreeMap::new();
            let mut unreadable = Mentions::default();
            let read = read_pages(document, pass, with_old_hosts, |resolved, row| {
                row.unreadable.into_iter().for_each(|cell| unreadable.add(cell));
                let url = Key::of(resolved.without_fragment());
                if row.clicks > 0 {
                    *by_url.entry(url).or_default() += u64::from(row.clicks);
                }
                let visits = by_page.entry(urls.folded_key(url)).or_default();
                visits.clicks += u64::from(row.clicks);
                visits.impressions += u64::from(row.impressions);
            });
            if Stop::split(read)?.is_ok() && !by_page.is_empty() {
                let all_clicks = by_page.values().map(|visits| visits.clicks).sum();
                let (origin, kept_since) = (document.origin.clone(), document.kept_since);
                let table_notes = document.notes.clone();
                return Ok(Some(Self { origin, kept_since, by_page, by_url, all_clicks, unreadable, table_notes }));
            }
        }
        Ok(None)
    }

    pub fn notes(&self, pages: &SourcePages, names_pages: bool) -> impl Iterator<Item = Note> {
        let crawled = self.by_page.iter().filter(|(page, _)| pages.get(**page).is_some_and(|page| page.is_crawled));
        let crawled_clicks: u64 = crawled.map(|(_, visits)| visits.clicks).sum();
        let table = match self.kept_since {
            Some(date) => say!("the Search Console table of {}", date),
            None => quote(self.origin.name()),
        };
        let mut ranking = say!("Problems are ranked by the clicks in {}.", table);
        if names_pages && crawled_clicks == 0 {
            ranking = say!("None of the clicks in {} is on a crawled page, so they rank no link.", table);
        } else if names_pages {
            let percent = crawled_clicks * 100 / self.all_clicks;
            ranking += say!(" The crawled pages have {}% of its {}.", percent, counted(self.all_clicks, "click"));
        }
        let mut notes = self.table_notes.clone();
        notes.push(Note::routine(ranking));
        let unreadable =
            self.unreadable.doubt("These cells could not be read as clicks or impressions, and count as 0");
        notes.into_iter().chain(unreadable)
    }

    /// Returns the clicks of each URL before folding, sorted by key.
    pub fn clicks_by_url(&self) -> Vec<(Key, u64)> {
        self.by_url.iter().map(|(url, clicks)| (*url, *clicks)).collect()
    }

    /// Drops the figures of all other URLs. A request may hold many audits, and each has read the whole table.
    pub fn keep_only(&mut self, wanted: impl Iterator<Item = Key>, urls: &Urls) {
        let with_visits = |page: Key| Some((page, *self.by_page.get(&page)?));
        self.by_page = wanted.map(|url| urls.folded_key(url)).filter_map(with_visits).collect();
        self.by_url.clear();
    }

    pub fn visits_to(&self, page: Key) -> Visits {
        self.by_page.get(&page).copied().unwrap_or_default()
    }

    /// Sums the clicks of some URLs. A page counts once, however many of them fold to it.
    pub fn clicks_on(&self, pages: impl Iterator<Item = Key>, urls: &Urls) -> u64 {
        let pages = sorted_set(pages.map(|page| urls.folded_key(page)));
        pages.into_iter().map(|page| self.visits_to(page).clicks).sum()
    }
}

/// Gives `take` each row that is about the site. For a folder, the URL is that of the page which the row leads to.
fn read_pages(
    table: &Document,
    pass: &Pass<'_>,
    with_old_hosts: bool,
    mut take: impl FnMut(&Resolved, PageFigures<'_>),
) -> Outcome<()> {
    let mut resolved = Resolved::default();
    table.read_figures(pass.budget, |row| {
        // A dashboard may give a page as its path, or leave out the scheme. A row of totals has neither.
        let url = with_scheme(row.url, true);
        let is_address = url.starts_with('/') || has_web_scheme(&url);
        if !is_address || pass.site.base().resolve(&url, &mut resolved).is_err() {
            return;
        }
        let is_old = with_old_hosts && resolved.host().is_some_and(|host| pass.old_hosts.contains(host));
        if !is_old && !pass.site.covers(pass.site.reason(resolved.host())) {
            return;
        }
        // A URL that leads nowhere keeps its own clicks.
        if let Some((end, false)) = pass.document.folder().map(|folder| folder.follow(&resolved)) {
            resolved = end;
        }
        take(&resolved, row);
    })
}

/// Returns the clicks by which a problem ranks. A handful count as none, so that they do not put it above an error on
/// every page.
pub fn clicks_for_ranking(clicks: u64, all_clicks: u64) -> u64 {
    if clicks * LEAST_RANKED_SHARE < all_clicks { 0 } else { clicks }
}

/// Judges the URLs in Search Console's table by what the crawl shows of them.
pub struct LandingPages<'a> {
    pub pass: &'a Pass<'a>,
    pub urls: &'a Urls,
    pub structure: Option<&'a Structure>,
}

impl LandingPages<'_> {
    /// Raises `dead_landing_page` and `orphan_pages`. Call it after every other finding, since a URL that is already an
    /// error or an orphan is not raised again.
    pub fn raise(&self, table: &Document, search: &SearchFigures, references: &mut ReferenceTally) -> io::Result<()> {
        let is_reported = |finding: Finding| finding.severity() == Severity::Error || finding == Finding::OrphanPages;
        let mut reported: HashSet<Key> = HashSet::default();
        for reference in references.references.iter().filter(|reference| is_reported(reference.finding)) {
            if reference.finding.is_confirmed(self.urls, || reference.url) {
                reported.insert(reference.url);
            }
        }
        let mut found = Vec::new();
        let read = read_pages(table, self.pass, false, |url, _| {
            let key = Key::of(url.without_fragment());
            if search.visits_to(self.urls.folded_key(key)).clicks > 0 && !reported.contains(&key) {
                found.extend(self.judge(url).filter(|(_, url)| reported.insert(Key::of(url))));
            }
        });
        Stop::split(read)?.ok();
        found.iter().try_for_each(|(finding, url)| references.add_page(*finding, url, || quote(url)))
    }

    fn judge(&self, url: &Resolved) -> Option<(Finding, String)> {
        let address = url.without_fragment();
        let key = Key::of(address);
        let (is_dead, may_be_a_page) = match self.pass.document.folder().map(|folder| folder.end_of(url).1) {
            Some(served) => (served.is_dead_end(), matches!(served, Served::Page(_) | Served::OtherFile)),
            None => (self.urls.status_of(key).is_broken() || self.urls.has_broken_redirect(key), true),
        };
        if is_dead {
            return Some((Finding::DeadLandingPage, address.to_owned()));
        }
        let structure = self.structure.filter(|_| may_be_a_page)?;
        let page = self.urls.fold(key).map_or(address, |(_, end)| end);
        // Search results add parameters to a page's URL, such as `?srsltid=`.
        let without_query = page.split_once('?').map(|(plain, _)| plain);
        let is_variant = without_query.is_some_and(|plain| {
            structure.page(self.urls.fold(Key::of(plain)).map_or(plain, |(_, end)| end)).is_some()
        });
        (structure.is_orphan(page, self.urls) && !is_variant).then(|| (Finding::OrphanPages, page.to_owned()))
    }
}

//! Reads the redirect chains in a table of URLs, and decides whether that table is a redirect check.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::audit::tally::judge::with_scheme;
use crate::budget::Budget;
use crate::link::{Base, Resolved, Site, host};
use crate::read::{Chain, Document, MOST_HOPS, Options};
use crate::words::Outcome;

/// In a check, at least one row in this many redirects or is on an old host. The other rows are where those lead.
const ROWS_FOR_AN_OLD_URL: u64 = 4;

/// One URL of a redirect chain, with the status that it answered.
#[derive(Debug, Clone)]
pub struct ChainUrl {
    /// The URL is `None` if the table counts this redirect but does not say where it was.
    pub url: Option<Resolved>,
    pub status: Option<u16>,
    pub is_status_a_class: bool,
    pub is_hsts: bool,
}

impl ChainUrl {
    pub fn address(&self) -> &str {
        self.url.as_ref().map_or("", Resolved::as_str)
    }

    /// Returns whether the URL answered 404, 410 or 5xx, or not at all.
    pub fn is_broken(&self) -> bool {
        matches!(self.status, Some(0 | 404 | 410 | 500..=599))
    }

    /// Returns whether the URL answered with a page. A 304 says that the page is unchanged.
    pub fn works(&self) -> bool {
        matches!(self.status, Some(200..=299 | 304))
    }

    pub fn host(&self) -> &str {
        self.url.as_ref().and_then(Resolved::host).unwrap_or_default()
    }
}

pub struct ChainRow {
    line: u64,
    urls: Vec<ChainUrl>,
    has_inlinks: bool,
    is_whole: bool,
    is_loop: bool,
}

/// The URLs from an old URL to the end of its redirects.
pub struct RedirectPath<'a> {
    pub line: u64,
    /// The old URL comes first. Every URL but the last one redirects.
    pub urls: Vec<&'a ChainUrl>,
    pub is_loop: bool,
}

impl RedirectPath<'_> {
    pub fn start(&self) -> &ChainUrl {
        self.urls[0]
    }

    pub fn end(&self) -> &ChainUrl {
        self.urls[self.urls.len() - 1]
    }

    pub fn redirects(&self) -> impl Iterator<Item = &ChainUrl> {
        self.urls[..self.urls.len() - 1].iter().copied().filter(|step| !step.is_hsts)
    }
}

/// Tells which URLs are from before the move.
pub enum OldSide {
    /// The old URLs are on these hosts, which include the www version of each.
    Hosts(HashSet<String>),
    /// The move was within one host.
    OneHost,
}

impl OldSide {
    pub fn has_host(&self, host: &str) -> bool {
        matches!(self, Self::Hosts(hosts) if hosts.contains(host))
    }
}

/// A table that looks like a check, though no option says that it is one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LikelyCheck {
    /// Its URLs are on this host, and redirect to another.
    OldHost(String),
    OneHost,
}

pub struct ChainTable {
    /// The rows stand in the order of the file, under their URLs. Of two rows for one URL, the first is kept.
    rows: IndexMap<Box<str>, ChainRow, RandomState>,
    /// These are the indexes of the rows that nothing redirects to, and of the first row of each loop.
    starts: Vec<usize>,
}

impl ChainTable {
    /// Returns `None` if the document cannot be a check, because it has no URLs with statuses or most of them have
    /// inlinks. `site` is the base for URLs that are written as paths.
    pub fn read(document: &Document, site: Option<&Site>, options: &Options, budget: &Budget) -> Outcome<Option<Self>> {
        let Some(rows) = document.redirect_rows().filter(|rows| rows.has_chains()) else { return Ok(None) };
        let is_said = options.old_urls == Some(true);
        // A first pass holds nothing, so that a large table which cannot be a check takes no memory.
        let (mut all, mut unlinked, mut may_be_old) = (0, 0, 0);
        rows.read_chains(budget, |_, chain| {
            let first = chain.steps[0];
            let redirects = chain.steps.len() > 1 || matches!(first.status, Some(300..=399));
            let is_on_old_host = || options.old.iter().any(|host| first.url.contains(host.trim_start_matches("www.")));
            all += 1;
            unlinked += u64::from(chain.inlinks.unwrap_or_default() == 0);
            may_be_old += u64::from(redirects || is_on_old_host());
            Ok(budget.limits.check_links(all)?)
        })?;
        if !is_said && ROWS_FOR_AN_OLD_URL * unlinked.min(may_be_old) < all {
            return Ok(None);
        }

        let old_site = options.old.first().and_then(|host| host.parse::<Site>().ok());
        let base = old_site.as_ref().or(site).map(Site::base);
        let mut table = Self { rows: IndexMap::default(), starts: Vec::new() };
        rows.read_chains(budget, |line, chain| {
            table.add(line, &chain, base);
            Ok(())
        })?;
        table.starts = table.find_starts();
        // Crawlers count a redirect as an inlink of its target, so only the inlinks of the listed URLs are looked at.
        let linked = table.starts.iter().filter(|start| table.rows[**start].has_inlinks).count();
        let is_mostly_unlinked = 2 * linked < table.starts.len();
        Ok((is_said || is_mostly_unlinked).then_some(table))
    }

    fn add(&mut self, line: u64, chain: &Chain<'_>, base: Option<&Base>) {
        let mut urls: Vec<ChainUrl> = Vec::new();
        for step in &chain.steps {
            let previous = urls.iter().rev().find_map(|earlier| Base::parse_web(earlier.address()));
            let is_start = urls.is_empty();
            let url = resolved(step.url, if is_start { base } else { previous.as_ref() });
            if is_start && (url.is_none() || !step.url.contains(['/', '.'])) {
                return;
            }
            let (status, is_status_a_class) = (step.status, step.is_status_a_class);
            urls.push(ChainUrl { url, status, is_status_a_class, is_hsts: step.is_hsts });
        }
        let url = urls[0].address().into();
        let has_inlinks = chain.inlinks.is_some_and(|inlinks| inlinks > 0);
        let row = ChainRow { line, urls, has_inlinks, is_whole: chain.is_whole, is_loop: chain.is_loop };
        self.rows.entry(url).or_insert(row);
    }

    /// Returns the row of the URL that a row redirects to. A row that holds a whole chain has none.
    fn next(&self, index: usize) -> Option<usize> {
        let row = &self.rows[index];
        let [_, .., target] = &row.urls[..] else { return None };
        self.rows.get_index_of(target.address()).filter(|_| !row.is_whole)
    }

    fn find_starts(&self) -> Vec<usize> {
        let all = 0..self.rows.len();
        let targets: HashSet<usize> = all.clone().filter_map(|index| self.next(index)).collect();
        let mut is_reached = vec![false; self.rows.len()];
        let mut starts = Vec::new();
        // Rows that nothing redirects to are tried first. A redirecting row that none of them reaches is in a loop, or
        // behind one.
        let loop_rows = all.clone().filter(|index| self.next(*index).is_some());
        for start in all.filter(|index| !targets.contains(index)).chain(loop_rows) {
            starts.extend((!is_reached[start]).then_some(start));
            let mut at = Some(start);
            while let Some(index) = at.filter(|index| !is_reached[*index]) {
                is_reached[index] = true;
                at = self.next(index);
            }
        }
        starts.sort_unstable();
        starts
    }

    /// Follows a row's redirects through the file.
    pub fn follow(&self, start: usize) -> RedirectPath<'_> {
        let mut path = RedirectPath { line: self.rows[start].line, urls: Vec::new(), is_loop: false };
        let mut visited = vec![start];
        let mut at = start;
        loop {
            let row = &self.rows[at];
            path.urls.extend(&row.urls);
            let Some(next) = self.next(at) else {
                let end = path.end();
                let before_end = &row.urls[..row.urls.len() - 1];
                let is_back = before_end.iter().any(|step| step.url.is_some() && step.address() == end.address());
                path.is_loop = row.is_loop || (is_back && matches!(end.status, None | Some(300..=399)));
                return path;
            };
            if visited.contains(&next) || visited.len() > MOST_HOPS {
                return RedirectPath { is_loop: true, ..path };
            }
            // The next row starts with the same URL, and has its status.
            path.urls.pop();
            visited.push(next);
            at = next;
        }
    }

    /// Returns which URLs are the old ones, or `None` if the options do not make this table a check.
    pub fn old_side(&self, site: &Site, options: &Options) -> Option<OldSide> {
        let with_twins = options.old.iter().flat_map(|old| host::www_twin(old).into_iter().chain([old.clone()]));
        let hosts: HashSet<String> = with_twins.filter(|host| site.host() != host).collect();
        let on_old_host = self.starts.iter().filter(|row| hosts.contains(self.rows[**row].urls[0].host())).count();
        let is_mostly_on_old_host = 2 * on_old_host > self.starts.len();
        if is_mostly_on_old_host {
            Some(OldSide::Hosts(hosts))
        } else {
            (options.old_urls == Some(true) && !self.starts.is_empty()).then_some(OldSide::OneHost)
        }
    }

    pub fn urls(&self) -> impl Iterator<Item = &ChainUrl> {
        self.rows.values().map(|row| &row.urls[0])
    }

    /// Returns the rows that are old URLs, in the order of the file.
    pub fn old_rows<'a>(&'a self, old: &'a OldSide) -> impl Iterator<Item = usize> {
        (0..self.rows.len()).filter(move |index| {
            let row = &self.rows[*index];
            match old {
                OldSide::Hosts(hosts) => row.is_whole || hosts.contains(row.urls[0].host()),
                OldSide::OneHost => self.starts.binary_search(index).is_ok(),
            }
        })
    }

    /// Returns the site at which most redirects end, other than the `old` hosts.
    pub fn new_site(&self, old: &[String]) -> Option<Site> {
        let paths = self.starts.iter().map(|start| self.follow(*start)).filter(|path| path.urls.len() > 1);
        let ends = paths.map(|path| path.urls[path.urls.len() - 1]);
        commonest_site(ends.filter(|end| !old.iter().any(|host| host == end.host())))
    }

    /// Returns the site that most of the listed URLs are on.
    pub fn listed_site(&self) -> Option<Site> {
        commonest_site(self.starts.iter().map(|start| &self.rows[*start].urls[0]))
    }

    /// Returns what kind of check the table seems to be, if at least half of the listed URLs redirect.
    pub fn likely_check(&self) -> Option<LikelyCheck> {
        let redirects = |start: &&usize| {
            let urls = &self.rows[**start].urls;
            urls.len() > 1 || matches!(urls[0].status, Some(300..=399))
        };
        let is_mostly_redirects = 2 * self.starts.iter().filter(redirects).count() >= self.starts.len();
        let listed = self.listed_site().filter(|_| is_mostly_redirects)?;
        let is_elsewhere = |site: Site| site.host() != listed.host() && Some(site.host()) != listed.twin();
        let has_moved_host = self.new_site(&[]).is_some_and(is_elsewhere);
        Some(if has_moved_host { LikelyCheck::OldHost(listed.host().to_owned()) } else { LikelyCheck::OneHost })
    }
}

/// Resolves a cell to a web address without its fragment.
pub fn resolved(written: &str, base: Option<&Base>) -> Option<Resolved> {
    let (written, mut url) = (with_scheme(written, true), Resolved::default());
    match base {
        _ if written.is_empty() => return None,
        Some(base) => base.resolve(&written, &mut url).ok()?,
        None => url.parse(&written).ok()?,
    }
    url.drop_fragment();
    url.host().is_some().then_some(url)
}

fn commonest_site<'a>(urls: impl Iterator<Item = &'a ChainUrl>) -> Option<Site> {
    // Each host gets its number of URLs, and the URL that sorts last, which is an https one if there is any.
    let mut hosts: HashMap<&str, (u64, &str)> = HashMap::default();
    for step in urls.filter(|step| step.url.is_some()) {
        let (count, url) = hosts.entry(step.host()).or_default();
        *count += 1;
        *url = step.address().max(url);
    }
    let (_, url) = hosts.into_values().max()?;
    Base::parse_web(Base::parse_web(url)?.origin()).map(Site::at)
}

//! Finds whose site a file is about, from the hosts of its rows.

use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet};

use super::judge::with_scheme;
use crate::link::{Base, Resolved, Site, has_web_scheme};
use crate::read::{Evidence, RawLink, Shape, Sink};
use crate::say;
use crate::scan::is_same;
use crate::words::{Outcome, Problem, Sentence, quote};

pub struct SiteVote {
    shape: Shape,
    rows_wanted: u64,
    last_source: String,
    seen_pages: HashSet<u64>,
    sources: Votes,
    destinations: Votes,
}

#[derive(Default)]
struct Votes {
    /// With whether any of the host's URLs is https.
    by_host: HashMap<Box<str>, (u64, bool)>,
    total: u64,
    url: Resolved,
}

struct Leader<'a> {
    host: &'a str,
    has_https: bool,
    share: f64,
}

impl SiteVote {
    pub fn new(shape: Shape, rows_wanted: u64) -> Self {
        let (last_source, seen_pages, sources, destinations) = Default::default();
        Self { shape, rows_wanted, last_source, seen_pages, sources, destinations }
    }

    pub fn site(&self) -> Result<Site, Problem> {
        let majority = |leader: &Leader<'_>| leader.share > 0.5;
        let (source, destination) = (self.sources.leader(), self.destinations.leader());
        let leading: Vec<Sentence> = source.iter().chain(&destination).map(|leader| quote(leader.host)).collect();
        let winner = match (self.shape.evidence, source.filter(majority), destination.filter(majority)) {
            (Evidence::NearlyAllRows, _, destination) => destination.filter(|leader| leader.share >= 0.9),
            (_, Some(source), Some(destination)) if source.host != destination.host => (source.share
                != destination.share)
                .then_some(if source.share > destination.share { source } else { destination }),
            (_, source, destination) => source.or(destination),
        };
        let origin =
            |leader: Leader<'_>| format!("{}://{}/", if leader.has_https { "https" } else { "http" }, leader.host);
        winner.and_then(|leader| Base::parse_web(&origin(leader))).map(Site::at).ok_or_else(|| {
            Problem::no_site(match leading.as_slice() {
                [] => say!("The input does not name it."),
                hosts => say!("No host clearly leads its rows; the commonest is {}.", Sentence::join(hosts, " or ")),
            })
        })
    }

    fn is_new_page(&mut self, source: &str) -> bool {
        if is_same(source, &self.last_source) {
            return false;
        }
        source.clone_into(&mut self.last_source);
        self.seen_pages.insert(self.seen_pages.hasher().hash_one(source))
    }
}

impl Sink for SiteVote {
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()> {
        let evidence = self.shape.evidence;
        let always_absolute = link.facts.has_bare_hosts;
        let (source_votes, destination_votes) = match evidence {
            Evidence::Nothing => return Err(Problem::no_site("The input does not name it.").into()),
            Evidence::SourcePages => (self.is_new_page(link.source), false),
            Evidence::Destinations | Evidence::NearlyAllRows => (false, true),
            Evidence::EitherEnd => (true, true),
        };
        if source_votes {
            self.sources.add(&with_scheme(link.source, always_absolute));
        }
        if destination_votes {
            self.destinations.add(&with_scheme(link.url, always_absolute));
        }
        self.rows_wanted = self.rows_wanted.saturating_sub(1);
        Ok(())
    }

    fn has_enough(&self) -> bool {
        self.rows_wanted == 0
    }
}

impl Votes {
    fn add(&mut self, url: &str) {
        self.total += 1;
        if !has_web_scheme(url) || self.url.parse(url).is_err() {
            return;
        }
        let Some(host) = self.url.host() else { return };
        let is_https = self.url.as_str().starts_with("https");
        match self.by_host.get_mut(host) {
            Some(votes) => *votes = (votes.0 + 1, votes.1 || is_https),
            None => drop(self.by_host.insert(host.into(), (1, is_https))),
        }
    }

    fn leader(&self) -> Option<Leader<'_>> {
        let (host, (votes, has_https)) =
            self.by_host.iter().max_by_key(|(host, (votes, _))| (*votes, std::cmp::Reverse(*host)))?;
        Some(Leader { host, has_https: *has_https, share: *votes as f64 / self.total as f64 })
    }
}

//! Finds whose site a file is about, from the hosts of its rows.

use std::cmp::{Ordering, Reverse};

use foldhash::{HashMap, HashSet};

use super::ids::Key;
use super::judge::with_scheme;
use crate::budget::Budget;
use crate::link::host::is_a_scheme;
use crate::link::{Base, Resolved, Site, has_web_scheme};
use crate::read::{Document, Evidence, RawLink, Sink};
use crate::say;
use crate::words::{Outcome, Problem, Sentence, quote};

const HALF: f64 = 0.5;
/// A file that names no source pages is about a site only if this share of its rows are on one host.
const NEARLY_ALL: f64 = 0.9;

pub struct SiteVote {
    evidence: Evidence,
    seen_pages: HashSet<Key>,
    sources: Votes,
    destinations: Votes,
}

/// The votes of one chunk's rows, until they are added to the [`SiteVote`].
pub struct Ballots {
    evidence: Evidence,
    last_source: String,
    /// In a crawl each page has one vote. Only the whole vote knows which pages are new, so their keys and URLs wait
    /// here.
    pages: Vec<(Key, String)>,
    sources: Votes,
    destinations: Votes,
}

#[derive(Default)]
struct Votes {
    by_host: HashMap<Box<str>, Candidate>,
    total: u64,
    url: Resolved,
}

#[derive(Clone, Copy)]
struct Candidate {
    votes: u64,
    has_https: bool,
    /// This is set only if all of the host's URLs name the same port.
    port: Option<u16>,
}

impl Candidate {
    fn merge(&mut self, other: Self) {
        self.votes += other.votes;
        self.has_https |= other.has_https;
        if self.port != other.port {
            self.port = None;
        }
    }

    fn origin(self, host: &str) -> String {
        let scheme = if self.has_https { "https" } else { "http" };
        let port = self.port.map(|port| format!(":{port}")).unwrap_or_default();
        format!("{scheme}://{host}{port}/")
    }
}

struct Leader<'a> {
    host: &'a str,
    origin: String,
    share: f64,
}

impl SiteVote {
    pub fn new(evidence: Evidence) -> Self {
        let (seen_pages, sources, destinations) = Default::default();
        Self { evidence, seen_pages, sources, destinations }
    }

    /// Takes the vote of a document's rows, up to `most_rows`. Also returns whether the document may have more.
    pub fn from_rows(document: &Document, most_rows: u64, budget: &Budget) -> Outcome<(Self, bool)> {
        let evidence = document.shape.evidence;
        let mut taker = VoteTaker {
            document,
            budget,
            vote: Self::new(evidence),
            ballots: Ballots::new(evidence),
            rows_wanted: most_rows,
        };
        document.read(&mut taker, budget)?;
        taker.vote.append(&mut taker.ballots);
        Ok((taker.vote, taker.rows_wanted == 0))
    }

    /// Adds the votes on the ballots, and leaves the ballots empty.
    pub fn append(&mut self, ballots: &mut Ballots) {
        for (key, page) in ballots.pages.drain(..) {
            if self.seen_pages.insert(key) {
                self.sources.add(&page);
            }
        }
        self.sources.append(&mut ballots.sources);
        self.destinations.append(&mut ballots.destinations);
    }

    pub fn site(&self) -> Result<Site, Problem> {
        let majority = |leader: &Leader<'_>| leader.share > HALF;
        let (source, destination) = (self.sources.leader(), self.destinations.leader());
        let leading: Vec<Sentence> = source.iter().chain(&destination).map(|leader| quote(leader.host)).collect();
        let winner = match (self.evidence, source.filter(majority), destination.filter(majority)) {
            (Evidence::NearlyAllRows, _, destination) => destination.filter(|leader| leader.share >= NEARLY_ALL),
            (_, Some(source), Some(destination)) if source.host != destination.host => {
                match source.share.total_cmp(&destination.share) {
                    Ordering::Greater => Some(source),
                    Ordering::Less => Some(destination),
                    Ordering::Equal => None,
                }
            }
            (_, source, destination) => source.or(destination),
        };

        winner.and_then(|leader| Base::parse_web(&leader.origin)).map(Site::at).ok_or_else(|| {
            Problem::no_site(match leading.as_slice() {
                [] => say!("The input does not name it."),
                hosts => say!(
                    "Too few of the file's rows name one and the same host. The commonest is {}.",
                    Sentence::join(hosts, " or ")
                ),
            })
        })
    }
}

impl Ballots {
    pub fn new(evidence: Evidence) -> Self {
        let (last_source, pages, sources, destinations) = Default::default();
        Self { evidence, last_source, pages, sources, destinations }
    }

    /// Returns true if each page has one vote, however many rows it has.
    pub fn are_by_page(&self) -> bool {
        self.evidence == Evidence::SourcePages
    }

    pub fn add(&mut self, link: &RawLink<'_>) {
        let whole = |url| with_scheme(url, link.facts.has_bare_hosts);
        match self.evidence {
            Evidence::Nothing => {}
            Evidence::SourcePages if link.source.is_empty() || link.source == self.last_source => {}
            Evidence::SourcePages => {
                link.source.clone_into(&mut self.last_source);
                self.pages.push((Key::of(link.source), whole(link.source).into_owned()));
            }
            Evidence::Destinations | Evidence::NearlyAllRows => self.destinations.add(&whole(link.url)),
            Evidence::EitherEnd => {
                self.sources.add(&whole(link.source));
                self.destinations.add(&whole(link.url));
            }
        }
    }
}

/// Collects votes in a pass that does not count the links.
struct VoteTaker<'a> {
    document: &'a Document,
    budget: &'a Budget,
    vote: SiteVote,
    ballots: Ballots,
    rows_wanted: u64,
}

impl Sink for VoteTaker<'_> {
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()> {
        self.document.decoding.check(&link, self.budget)?;
        if self.vote.evidence == Evidence::Nothing {
            return Err(Problem::no_site("The input does not name it.").into());
        }
        self.ballots.add(&link);
        if !self.ballots.pages.is_empty() {
            self.vote.append(&mut self.ballots);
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
        let Some(host) = self.url.host().filter(|host| !is_a_scheme(host)) else { return };
        let vote = Candidate { votes: 1, has_https: self.url.as_str().starts_with("https"), port: self.url.port() };
        match self.by_host.get_mut(host) {
            Some(candidate) => candidate.merge(vote),
            None => drop(self.by_host.insert(host.into(), vote)),
        }
    }

    fn append(&mut self, later: &mut Self) {
        self.total += std::mem::take(&mut later.total);
        for (host, votes) in later.by_host.drain() {
            self.by_host.entry(host).and_modify(|candidate| candidate.merge(votes)).or_insert(votes);
        }
    }

    fn leader(&self) -> Option<Leader<'_>> {
        let (host, candidate) =
            self.by_host.iter().max_by_key(|(host, candidate)| (candidate.votes, Reverse(*host)))?;
        Some(Leader { host, origin: candidate.origin(host), share: candidate.votes as f64 / self.total as f64 })
    }
}

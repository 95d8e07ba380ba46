//! One pass over a document: what it is asked for, the tally of its chunks so far, and where its verdicts go.

use std::io;

use foldhash::HashSet;

use super::backlinks::BacklinkTally;
use super::chunk::ChunkTally;
use super::hosts::HostTally;
use super::judge::Link;
use super::outbound::Outbound;
use super::pages::SourcePages;
use super::site_vote::SiteVote;
use super::totals::Totals;
use super::url_tally::UrlTally;
use crate::audit::findings::references::ReferenceTally;
use crate::budget::Budget;
use crate::link::{Site, host};
use crate::read::{Document, Indexing, Options};
use crate::scratch::RecordWriter;
use crate::words::Outcome;

/// A pass counts one document for one site. All threads read these settings, and none changes them.
pub struct Pass<'a> {
    pub document: &'a Document,
    pub site: Site,
    pub options: Options,
    /// This holds each `old:` host and its www twin.
    pub old_hosts: HashSet<String>,
    /// The rows are old URLs and their targets, which are judged as chains and not as links.
    pub is_redirect_check: bool,
    /// The links of the request's other documents, which count towards its limit.
    pub links_before: u64,
    /// The audit's facts will be taken, so the pass must gather what only those need.
    pub is_for_facts: bool,
    pub budget: &'a Budget,
}

impl<'a> Pass<'a> {
    pub fn new(document: &'a Document, site: Site, options: Options, links_before: u64, budget: &'a Budget) -> Self {
        let site = site.with_scope(options.scope.unwrap_or_default());
        let old_hosts =
            options.old.iter().flat_map(|old| host::www_twin(old).into_iter().chain([old.clone()])).collect();
        Self { document, site, options, old_hosts, is_redirect_check: false, links_before, is_for_facts: false, budget }
    }
}

pub struct Tally<'a, R> {
    pub pass: &'a Pass<'a>,
    pub rows: u64,
    pub totals: Totals,
    pub pages: SourcePages,
    pub hosts: HostTally,
    pub urls: UrlTally,
    pub outbound: Outbound,
    pub backlinks: BacklinkTally,
    pub references: ReferenceTally,
    pub skipped: RecordWriter,
    pub page_rows: Vec<(Box<str>, Indexing)>,
    pub vote: Option<&'a mut SiteVote>,
    pub recorder: R,
}

impl<'a, R: Recorder> Tally<'a, R> {
    pub fn new(pass: &'a Pass<'a>, vote: Option<&'a mut SiteVote>, recorder: R) -> Self {
        let (totals, pages, hosts, urls, backlinks, page_rows) = Default::default();
        let scratch = pass.budget.scratch();
        let outbound = Outbound::new(scratch);
        let (references, skipped) = (ReferenceTally::new(scratch), RecordWriter::new(scratch));
        Self {
            pass,
            rows: 0,
            totals,
            pages,
            hosts,
            urls,
            outbound,
            backlinks,
            references,
            skipped,
            page_rows,
            vote,
            recorder,
        }
    }

    pub fn new_chunk(&self) -> ChunkTally<'a, R::Part> {
        self.chunk_maker()()
    }

    /// Returns a function with which other threads can make chunk tallies while this tally is being changed.
    pub fn chunk_maker(&self) -> impl Fn() -> ChunkTally<'a, R::Part> + Sync + use<'a, R> {
        let (pass, takes_votes, part) = (self.pass, self.vote.is_some(), self.recorder.part());
        move || ChunkTally::new(pass, takes_votes, part.clone())
    }

    pub fn has_room_for(&self, chunk: &ChunkTally<'a, R::Part>) -> bool {
        let limits = &self.pass.budget.limits;
        limits.check_links(self.pass.links_before + self.rows + chunk.rows).is_ok()
            && limits.check_skipped(self.skipped.count() + chunk.skipped.count()).is_ok()
    }

    /// Merges a chunk's tally, and leaves it empty for the next chunk.
    pub fn append(&mut self, chunk: &mut ChunkTally<'a, R::Part>) -> Outcome<()> {
        let gathered = &mut chunk.gathered;
        self.rows += std::mem::take(&mut chunk.rows);
        self.totals.append(std::mem::take(&mut gathered.totals));
        let pages = self.pages.append(&mut gathered.pages);
        let hosts = self.hosts.append(&mut gathered.hosts, &mut chunk.judge.hosts);
        self.urls.append(&mut gathered.urls, &pages);
        self.outbound.append(&mut gathered.outbound, hosts, &pages)?;
        self.page_rows.extend(gathered.page_rows.iter_mut().flat_map(|rows| rows.drain(..)));
        self.references.append(&mut gathered.references, |host| hosts.id_of(host))?;
        self.backlinks.append(std::mem::take(&mut gathered.backlinks));
        self.skipped.append(&mut chunk.skipped)?;
        if let (Some(vote), Some(ballots)) = (&mut self.vote, &mut chunk.ballots) {
            vote.append(ballots);
        }
        chunk.judge.limit_host_cache();
        self.recorder.append(&mut chunk.recorded)?;
        Ok(())
    }
}

/// Collects, in the order of the input, the parts that threads have recorded side by side.
pub trait Recorder: Send {
    type Part: RecorderPart;

    /// Returns an empty part.
    fn part(&self) -> Self::Part;

    /// Takes over what the part has recorded, and leaves it empty for the next chunk.
    fn append(&mut self, part: &mut Self::Part) -> io::Result<()>;
}

/// Takes the counted links of one chunk.
pub trait RecorderPart: Send + Clone + Sync {
    fn record(&mut self, link: &Link<'_>) -> io::Result<()>;

    /// Returns the bytes that the part holds in memory.
    fn size(&self) -> usize;
}

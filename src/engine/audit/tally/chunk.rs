//! The tally of one chunk of rows. Each row ends up counted, left out or skipped.

use std::io;

use url::ParseError;

use super::backlinks::BacklinkTally;
use super::hosts::ChunkHosts;
use super::judge::{Judge, Link};
use super::outbound::ChunkOutbound;
use super::pages::ChunkPages;
use super::site_vote::Ballots;
use super::totals::Totals;
use super::url_tally::ChunkUrls;
use super::whole::{Pass, RecorderPart};
use crate::audit::findings::references::ChunkReferences;
use crate::link::Direction;
use crate::read::{Indexing, RawLink, RowKind};
use crate::scratch::RecordBatch;

pub struct ChunkTally<'a, Part> {
    pub pass: &'a Pass<'a>,
    /// The judge keeps its caches from one chunk to the next.
    pub judge: Judge<'a>,
    pub rows: u64,
    pub gathered: Gathered,
    pub skipped: RecordBatch,
    /// The rows vote on the site if it was only guessed from the first of them.
    pub ballots: Option<Ballots>,
    pub recorded: Part,
}

pub struct Gathered {
    pub totals: Totals,
    pub pages: ChunkPages,
    pub hosts: ChunkHosts,
    pub urls: ChunkUrls,
    pub outbound: ChunkOutbound,
    pub backlinks: BacklinkTally,
    pub references: ChunkReferences,
    /// The pages that a table of URLs lists. They are gathered only if the audit's facts will be taken.
    pub page_rows: Option<Vec<(Box<str>, Indexing)>>,
}

impl<'a, Part: RecorderPart> ChunkTally<'a, Part> {
    pub fn new(pass: &'a Pass<'a>, takes_votes: bool, recorded: Part) -> Self {
        let ballots = takes_votes.then(|| Ballots::new(pass.document.shape.evidence));
        let (totals, pages, hosts, urls, backlinks, references, skipped) = Default::default();
        let (outbound, page_rows) = (ChunkOutbound::new(pass.is_for_facts), pass.is_for_facts.then(Vec::new));
        let gathered = Gathered { totals, pages, hosts, urls, outbound, backlinks, references, page_rows };
        Self { pass, judge: Judge::new(pass), rows: 0, gathered, skipped, ballots, recorded }
    }

    /// Returns the bytes of text that the chunk holds in memory.
    #[inline]
    pub fn size(&self) -> usize {
        self.recorded.size() + self.gathered.references.size() + self.gathered.outbound.size() + self.skipped.size()
    }

    /// Adds a row. The inner error means that it is a link which would count, but which no browser could parse.
    #[inline]
    pub fn add(&mut self, raw: &RawLink<'_>) -> io::Result<Result<(), ParseError>> {
        let pass = self.pass;
        self.rows += 1;
        let is_on_another_page = self.judge.go_to_page_of(raw);
        if let Some(ballots) = &mut self.ballots
            && (is_on_another_page || !ballots.are_by_page())
        {
            ballots.add(raw);
        }
        let is_counted = raw.facts.kind == RowKind::Hyperlink || pass.options.assets == Some(true);
        if !is_counted {
            self.gathered.totals.leave_out(raw.row_type);
        }
        let link = match self.judge.judge(raw, is_counted) {
            Ok(link) => link,
            Err(error) => return Ok(if is_counted { Err(error) } else { Ok(()) }),
        };
        self.gathered.add(&link)?;
        if !pass.is_redirect_check {
            self.gathered.references.check(&link)?;
        }
        if is_counted {
            self.recorded.record(&link)?;
        }
        Ok(Ok(()))
    }
}

impl Gathered {
    #[inline]
    fn add(&mut self, link: &Link<'_>) -> io::Result<()> {
        self.totals.add(link);
        let page = link.page.is_on_site.then(|| self.pages.add(link));
        let is_click = link.page.is_named && link.raw.facts.kind == RowKind::Hyperlink;
        let clicked_on = if is_click { page } else { None };
        self.urls.add(link, clicked_on);
        if let (Some(page), Some(host)) = (page, link.host)
            && !link.ends_on_site()
            && link.is_counted
            && link.page.is_named
        {
            self.outbound.add(link, host, page)?;
        }
        if let (Some(rows), indexing @ (Indexing::Indexable | Indexing::Noindex)) =
            (&mut self.page_rows, link.raw.facts.indexing)
            && link.ends_on_site()
        {
            rows.push((link.target.into(), indexing));
        }
        if link.is_counted {
            self.hosts.add(link);
            if link.direction == Direction::Incoming {
                self.backlinks.add(link);
            }
        }
        Ok(())
    }
}

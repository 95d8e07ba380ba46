//! The tally of one chunk of rows. Each row ends up counted, left out or skipped.

use std::io;

use url::ParseError;

use super::backlinks::BacklinkTally;
use super::hosts::ChunkHosts;
use super::judge::Judge;
use super::link::Link;
use super::outbound::ChunkOutbound;
use super::pages::ChunkPages;
use super::pass::Pass;
use super::recorder::RecorderPart;
use super::site_vote::Ballots;
use super::totals::Totals;
use super::url_tally::ChunkUrls;
use crate::audit::findings::references::ChunkReferences;
use crate::link::Direction;
use crate::read::{RawLink, RowKind};
use crate::scratch::RecordBatch;

pub struct ChunkTally<'a, Part> {
    pub pass: &'a Pass<'a>,
    /// It keeps what it has worked out from chunk to chunk.
    pub judge: Judge<'a>,
    pub rows: u64,
    pub gathered: Gathered,
    pub skipped: RecordBatch,
    /// Set where the site is only a guess, which all the rows must confirm.
    pub ballots: Option<Ballots>,
    pub recorded: Part,
}

#[derive(Default)]
pub struct Gathered {
    pub totals: Totals,
    pub pages: ChunkPages,
    pub hosts: ChunkHosts,
    pub urls: ChunkUrls,
    pub outbound: ChunkOutbound,
    pub backlinks: BacklinkTally,
    pub references: ChunkReferences,
}

impl<'a, Part: RecorderPart> ChunkTally<'a, Part> {
    pub fn new(pass: &'a Pass<'a>, takes_votes: bool, recorded: Part) -> Self {
        let ballots = takes_votes.then(|| Ballots::new(pass.document.shape.evidence));
        let (gathered, skipped) = Default::default();
        Self { pass, judge: Judge::new(pass), rows: 0, gathered, skipped, ballots, recorded }
    }

    /// The bytes of text that it holds.
    #[inline]
    pub fn size(&self) -> usize {
        self.recorded.size() + self.gathered.references.size() + self.skipped.size()
    }

    /// The inner error is a link that would count, but that no browser could parse.
    #[inline]
    pub fn add(&mut self, raw: &RawLink<'_>) -> io::Result<Result<(), ParseError>> {
        let pass = self.pass;
        self.rows += 1;
        let is_on_another_page = self.judge.turn_to(raw);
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
        if let (Some(page), Some(host), false) = (clicked_on, link.host, link.ends_on_site()) {
            self.outbound.add(link.target_key, host, page);
        }
        if link.is_counted {
            self.hosts.add(link);
            if link.direction == Direction::Incoming {
                self.backlinks.add(link);
            }
        }
        self.references.check(link)
    }
}

//! Takes a document's rows. Each ends up counted, left out or skipped.

use std::io;

use super::backlinks::BacklinkTally;
use super::hosts::Hosts;
use super::judge::{Judge, Link};
use super::outbound::Outbound;
use super::pages::SourcePages;
use super::totals::Totals;
use super::urls::Urls;
use crate::audit::findings::references::References;
use crate::audit::result::Skipped;
use crate::budget::Budget;
use crate::link::{Direction, Form, Site};
use crate::read::{Document, Options, RawLink, RowKind, Skip};
use crate::say;
use crate::scratch::RecordWriter;
use crate::words::{Mentions, Outcome, Problem, quote};

/// One pass over one document, for one site.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub document: &'a Document,
    pub site: &'a Site,
    pub options: &'a Options,
    /// The links of the request's other documents, which count towards its limit.
    pub links_before: u64,
    pub budget: &'a Budget,
}

/// All that is gathered on the way.
pub struct Gathered<'a> {
    pub totals: Totals,
    pub pages: SourcePages,
    pub hosts: Hosts<'a>,
    pub urls: Urls,
    pub outbound: Outbound,
    pub backlinks: BacklinkTally,
    pub references: References,
    pub skipped: RecordWriter,
    pub undecoded: Mentions,
}

pub struct Tally<'a> {
    pass: Pass<'a>,
    judge: Judge<'a>,
    pub gathered: Gathered<'a>,
    rows: u64,
}

impl<'a> Tally<'a> {
    pub fn new(pass: Pass<'a>) -> Self {
        let mut hosts = Hosts::new(pass.site, &pass.options.old);
        let judge = Judge::new(pass.site, pass.document, &mut hosts);
        let gathered = Gathered {
            totals: Totals::default(),
            pages: SourcePages::default(),
            hosts,
            urls: Urls::default(),
            outbound: Outbound::default(),
            backlinks: BacklinkTally::default(),
            references: References::new(pass.budget.scratch()),
            skipped: RecordWriter::new(pass.budget.scratch()),
            undecoded: Mentions::default(),
        };
        Self { pass, judge, gathered, rows: 0 }
    }

    fn unparsable(&mut self, raw: &RawLink<'_>, error: url::ParseError) -> Outcome<()> {
        if !self.pass.document.shape.is_strict {
            return self.skip(raw.line, raw.url, Skip::Unparsable(error));
        }
        let (item, url) = (self.rows, quote(raw.url));
        Err(Problem::invalid(say!(
            "Item {} of `urls` (`urls[{}]`), {}, is not a link: {}.",
            item,
            item - 1,
            url,
            error
        ))
        .into())
    }

    /// `counted` is given the link if it counts.
    #[inline]
    pub fn link(&mut self, raw: RawLink<'_>, counted: impl FnOnce(&Link<'_>)) -> Outcome<()> {
        let Pass { document, site, options, links_before, budget } = self.pass;
        self.rows += 1;
        budget.limits.check_links(links_before + self.rows)?;
        budget.spend_address(site.base().as_str().len().max(raw.source.len()).max(raw.base.len()))?;
        let mut raw: RawLink<'_> = raw;
        if document.shape.has_only_sources {
            raw.url = site.base().as_str();
            raw.facts.form = Some(Form::Unknown);
        }
        let is_counted = raw.facts.kind == RowKind::Hyperlink || options.assets == Some(true);
        if !is_counted {
            self.gathered.totals.leave_out(raw.row_type);
        }
        let link = match self.judge.judge(&raw, is_counted, &mut self.gathered.hosts) {
            Ok(link) => link,
            Err(error) if is_counted => return self.unparsable(&raw, error),
            Err(_) => return Ok(()),
        };
        self.gathered.add(&link)?;
        if is_counted {
            counted(&link);
        }
        Ok(())
    }

    pub fn skip(&mut self, line: u64, text: &str, why: Skip) -> Outcome<()> {
        self.pass.budget.limits.check_skipped(self.gathered.skipped.count() + 1)?;
        self.gathered.skipped.push(&Skipped { line, text: text.to_owned(), why: why.explanation() })?;
        Ok(())
    }
}

impl Gathered<'_> {
    #[inline]
    fn add(&mut self, link: &Link<'_>) -> io::Result<()> {
        self.totals.add(link);
        let page = link.page.is_on_site.then(|| self.pages.add(link));
        let hyperlinks_page = page.filter(|_| link.page.is_named && link.raw.facts.kind == RowKind::Hyperlink);
        self.urls.add(link, hyperlinks_page);
        if let (Some(page), Some(host), false) = (hyperlinks_page, link.host, link.ends_on_site()) {
            self.outbound.add(link.target, host, page);
        }
        if link.is_counted {
            self.count_hosts(link);
            if !link.raw.url.is_ascii() && link.raw.url.contains(char::REPLACEMENT_CHARACTER) {
                self.undecoded.add(link.raw.url);
            }
        }
        self.references.check(link, page)
    }

    #[inline]
    fn count_hosts(&mut self, link: &Link<'_>) {
        let page = link.page;
        if !page.is_on_site {
            self.hosts.count_row_from(page.host);
        }
        let other_end = match link.direction {
            Direction::Internal => None,
            Direction::Outbound | Direction::Unrelated => link.host,
            Direction::Incoming => {
                self.backlinks.add(link);
                page.is_named.then_some(page.host)
            }
        };
        if let Some(host) = other_end {
            self.hosts.count_link(host, page.key);
        }
    }
}

//! Adds up judged links. Every row that is read ends up counted, left out or skipped.

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::findings::Findings;
use super::hosts::{HostCount, HostId, Hosts};
use super::judge::{Judge, Link};
use super::{Finding, Fix, Job, Recorder, Skipped, SpillList};
use crate::front_end::Remedy;
use crate::link::{Classification, Counts, Direction, Form, Reason, Site};
use crate::note::{Mentions, Note};
use crate::phrase::{clip, counted, quote, some_of};
use crate::problem::{Outcome, Problem};
use crate::read::{RawLink, Reading, RowKind, Sink, Skip};

/// Further types of row are tallied together.
const MOST_TYPES: usize = 50;

/// All that is known of a document, but for its links one by one.
#[derive(Debug)]
pub struct Audit {
    pub site: Site,
    pub counts: Counts,
    pub left_out: IndexMap<String, u64>,
    pub skipped: SpillList<Skipped>,
    pub hosts: Vec<HostCount>,
    pub referring_hosts: u64,
    /// Whether the input names the pages that hold its links.
    pub names_pages: bool,
    pub findings: Vec<Finding>,
    pub fixes: SpillList<Fix>,
    /// Set where the site was probably named wrongly.
    pub likely_host: Option<String>,
    pub to_own_host: u64,
    pub to_twin: u64,
    pub counts_assets: bool,
    pub notes: Vec<Note>,
    pub rows_read: u64,
    pages: IndexMap<Box<str>, Counts, RandomState>,
    directions: [u64; Direction::ALL.len()],
    forms: [Counts; Form::ALL.len()],
}

impl Audit {
    pub fn direction(&self, direction: Direction) -> u64 {
        self.directions[direction as usize]
    }

    /// Those that occur.
    pub fn forms(&self) -> impl Iterator<Item = (Form, Counts)> {
        Form::ALL.into_iter().zip(self.forms).filter(|(_, counts)| counts.total() > 0)
    }

    /// The source pages on the site, in input order.
    pub fn pages(&self) -> impl ExactSizeIterator<Item = (&str, &Counts)> {
        self.pages.iter().map(|(page, counts)| (&**page, counts))
    }
}

pub struct Tally<'a, R> {
    job: &'a Job<'a>,
    site: &'a Site,
    recorder: &'a mut R,
    judge: Judge<'a>,
    sums: Sums<'a>,
    findings: Findings,
    rows: u64,
}

struct Sums<'a> {
    audit: Audit,
    hosts: Hosts<'a>,
    referring: HashSet<HostId>,
    /// The id of the last page, and its index.
    last_page: Option<(u64, usize)>,
    undecoded: Mentions,
    lost: u64,
}

impl<'a, R: Recorder> Tally<'a, R> {
    pub fn new(job: &'a Job<'a>, site: &'a Site, recorder: &'a mut R) -> Self {
        let scratch = job.budget.scratch();
        let audit = Audit {
            site: site.clone(),
            counts: Counts::default(),
            left_out: IndexMap::new(),
            skipped: SpillList::new(scratch),
            hosts: Vec::new(),
            referring_hosts: 0,
            names_pages: false,
            findings: Vec::new(),
            fixes: SpillList::new(scratch),
            likely_host: None,
            to_own_host: 0,
            to_twin: 0,
            counts_assets: job.options.assets == Some(true),
            notes: Vec::new(),
            rows_read: 0,
            pages: IndexMap::default(),
            directions: Default::default(),
            forms: Default::default(),
        };
        let mut hosts = Hosts::new(site, &job.options.old);
        let judge = Judge::new(site, &mut hosts);
        let sums = Sums {
            audit,
            hosts,
            referring: HashSet::default(),
            last_page: None,
            undecoded: Mentions::default(),
            lost: 0,
        };
        Self { job, site, recorder, judge, sums, findings: Findings::new(scratch), rows: 0 }
    }

    pub fn finish(self, reading: Reading) -> Outcome<Audit> {
        let Sums { mut audit, hosts, referring, undecoded, lost, .. } = self.sums;
        audit.rows_read = reading.consumed;
        let tallied = audit.counts.total() + audit.left_out.values().sum::<u64>() + audit.skipped.len();
        if tallied != reading.consumed {
            let fault = format!("{} rows were read, but {tallied} were tallied", reading.consumed);
            return Err(std::io::Error::other(fault).into());
        }
        audit.notes = reading.notes;
        if audit.counts.total() == 0 {
            return Err(nothing_counted(&audit)?.into());
        }
        audit.notes.extend(
            undecoded.doubt("These links hold bytes that are not UTF-8, and were counted with � in their place"),
        );
        audit.notes.extend(
            (lost > 0).then(|| {
                Note::routine(format!("Counted too: {} that the export marks as lost.", counted(lost, "link")))
            }),
        );
        audit.referring_hosts = referring.len() as u64;
        audit.likely_host = audit.find_likely_host(hosts.commonest());
        audit.hosts = hosts.into_counts();
        self.findings.finish(&mut audit)?;
        audit.skipped.settle()?;
        audit.fixes.settle()?;
        Ok(audit)
    }

    fn unparsable(&mut self, raw: &RawLink<'_>, error: url::ParseError) -> Outcome<()> {
        if self.job.document.shape.is_strict {
            let (item, url) = (self.rows, quote(raw.url));
            return Err(Problem::invalid(format!(
                "Item {item} of `urls` (`urls[{}]`), {url}, is not a link: {error}.",
                item - 1
            ))
            .into());
        }
        self.skip(raw.line, raw.url, Skip::Unparsable(error))
    }
}

fn nothing_counted(audit: &Audit) -> Outcome<Problem> {
    let mut message = format!("There are no links to count for {}.", quote(audit.site.host()));
    if !audit.left_out.is_empty() {
        let types = some_of(audit.left_out.keys().take(8), audit.left_out.len() as u64);
        message += &format!(" No row is a hyperlink; their types are {types}.");
    } else if let Some(first) = audit.skipped.iter()?.next().transpose()? {
        let all = counted(audit.skipped.len(), "line");
        message += &format!(" Skipped {all}, such as line {}, {}: {}.", first.line, quote(&first.text), first.why);
    }
    Ok(Problem::no_links(message).with(if audit.left_out.is_empty() { Remedy::SendLinks } else { Remedy::CountAssets }))
}

impl<R: Recorder> Sink for Tally<'_, R> {
    fn link(&mut self, raw: RawLink<'_>) -> Outcome<()> {
        self.rows += 1;
        self.job.budget.limits.check_links(self.job.links_before + self.rows)?;
        self.job.budget.spend_address(self.site.base().as_str().len().max(raw.source.len()).max(raw.base.len()))?;
        let mut raw: RawLink<'_> = raw;
        if self.job.document.shape.has_only_sources {
            (raw.url, raw.facts.form) = (self.site.base().as_str(), Some(Form::Unknown));
        }
        let is_counted = raw.facts.kind == RowKind::Hyperlink || self.sums.audit.counts_assets;
        if !is_counted {
            self.sums.leave_out(raw.row_type);
        }
        let link = match self.judge.judge(&raw, &mut self.sums.hosts) {
            Ok(link) => link,
            Err(error) if is_counted => return self.unparsable(&raw, error),
            Err(_) => return Ok(()),
        };
        self.findings.check(&link, is_counted, self.site)?;
        if is_counted {
            self.sums.add(&link);
            self.recorder.record(&link)?;
        }
        Ok(())
    }

    fn skip(&mut self, line: u64, text: &str, why: Skip) -> Outcome<()> {
        self.job.budget.limits.check_skipped(self.sums.audit.skipped.len() + 1)?;
        Ok(self.sums.audit.skipped.push(&Skipped { line, text: text.to_owned(), why: why.to_string() })?)
    }
}

impl Sums<'_> {
    fn add(&mut self, link: &Link<'_>) {
        let (audit, page, classification) = (&mut self.audit, link.page, link.classification());
        audit.counts.add(classification);
        audit.directions[link.direction as usize] += 1;
        audit.forms[link.form as usize].add(classification);
        audit.names_pages |= page.is_named;
        match link.reason() {
            Reason::SameHost => audit.to_own_host += 1,
            Reason::WwwTwin => audit.to_twin += 1,
            Reason::Subdomain | Reason::OtherSite | Reason::NonWeb => {}
        }
        if page.is_on_site {
            let index = match self.last_page {
                Some((id, index)) if id == page.id => index,
                _ => {
                    let known = audit.pages.get_index_of(page.address.as_str());
                    known.unwrap_or_else(|| audit.pages.insert_full(page.address.as_str().into(), Counts::default()).0)
                }
            };
            self.last_page = Some((page.id, index));
            audit.pages[index].add(classification);
        } else {
            self.hosts.count_row_from(page.host);
        }
        if link.direction == Direction::Incoming && page.is_named {
            self.referring.insert(page.host);
            self.hosts.count_link(page.host, page.id);
        } else if let Some(host) =
            link.host.filter(|_| classification == Classification::External && link.direction != Direction::Incoming)
        {
            self.hosts.count_link(host, page.id);
        }
        self.lost += u64::from(link.raw.facts.is_lost);
        if !link.raw.url.is_ascii() && link.raw.url.contains(char::REPLACEMENT_CHARACTER) {
            self.undecoded.add(link.raw.url);
        }
    }

    fn leave_out(&mut self, row_type: &str) {
        let types = &mut self.audit.left_out;
        match types.get_mut(row_type) {
            Some(count) => *count += 1,
            None => {
                *types
                    .entry(if types.len() < MOST_TYPES { clip(row_type, 60) } else { "other".to_owned() })
                    .or_default() += 1
            }
        }
    }
}

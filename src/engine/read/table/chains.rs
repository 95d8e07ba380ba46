//! Reads the redirect chain in a row, for every kind of table that says where its URLs lead.
//!
//! A crawl of a list gives one hop a row. Screaming Frog's redirect reports give all hops in numbered columns. A
//! script usually gives the first status, the number of hops, and the final URL with its status.

use super::cells::is_yes;
use super::layout::Layout;
use super::names::{self, Header};
use super::numbers;
use super::record::Record;
use super::statuses::StatusCell;
use super::survey::is_placeholder;
use crate::link::Base;

/// Browsers give up after 20 redirects, so a longer chain is cut to this length.
pub const MOST_HOPS: usize = 20;
const SOME_TEMPORARY_REDIRECT: u16 = 302;

/// One URL of a chain, and what it answered. Every step but the last leads to the next one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Step<'a> {
    /// This is empty if the table counts the hop but does not name its URL.
    pub url: &'a str,
    pub status: Option<u16>,
    /// The status is a code that stands for a class such as `3xx`.
    pub is_status_a_class: bool,
    /// The crawler switched to https by itself, and no server sent a redirect.
    pub is_hsts: bool,
}

/// The redirects that one row of a table describes.
#[derive(Debug, PartialEq, Eq)]
pub struct Chain<'a> {
    /// The row's own URL comes first.
    pub steps: Vec<Step<'a>>,
    /// The row follows its URL to the end. If it does not, the last step may have a row of its own.
    pub is_whole: bool,
    pub is_loop: bool,
    pub inlinks: Option<u32>,
}

#[derive(Debug)]
struct StepColumns {
    status: Option<usize>,
    status_text: Option<usize>,
    redirect_type: Option<usize>,
    next_url: Option<usize>,
}

#[derive(Debug)]
pub struct ChainColumns {
    url: usize,
    steps: Vec<StepColumns>,
    final_url: Option<usize>,
    final_step: StepColumns,
    hop_count: Option<usize>,
    is_loop: Option<usize>,
    /// This column is read only if the columns of the single hops were removed from the export.
    has_temporary_hop: Option<usize>,
    inlinks: Option<usize>,
}

impl ChainColumns {
    pub fn find(header: &Header, layout: &Layout) -> Option<Self> {
        let url = layout.destination?;
        let first = StepColumns {
            status: layout.status,
            status_text: layout.status_text,
            redirect_type: header.find(names::REDIRECT_TYPE),
            next_url: layout.redirect_url.or(header.find(&["redirecturl1", "redirecturi1"])),
        };
        let later = (2..=MOST_HOPS).map_while(|number| {
            let find = |name: &str| header.find_one(&format!("{name}{number}"));
            Some(StepColumns {
                status: Some(find("statuscode")?),
                status_text: find("status"),
                redirect_type: find("redirecttype"),
                next_url: find("redirecturl").or(find("redirecturi")),
            })
        });
        let has_numbered_steps = header.find_one("statuscode1").is_some();
        let final_status = header.find(names::FINAL_STATUS);
        Some(Self {
            url,
            steps: [first].into_iter().chain(later.filter(|_| has_numbered_steps)).collect(),
            final_url: header.find(names::FINAL_URL).filter(|column| *column != url),
            final_step: StepColumns {
                status: final_status,
                status_text: header.find_one("finalstatus"),
                redirect_type: None,
                next_url: None,
            },
            hop_count: header.find(names::HOP_COUNT),
            is_loop: header.find(names::LOOP),
            has_temporary_hop: header.find(&["tempredirectinchain"]).filter(|_| !has_numbered_steps),
            inlinks: layout.inlinks,
        })
    }

    pub fn has_whole_chains(&self) -> bool {
        self.final_url.is_some()
    }

    pub fn has_statuses(&self) -> bool {
        self.steps[0].status.or(self.final_step.status).is_some()
    }

    pub fn chain_in<'a>(&self, record: &Record<'a>) -> Chain<'a> {
        let mut steps = Vec::new();
        let mut next_url = record.trimmed(Some(self.url));
        let mut ends_at_canonical = false;
        for columns in &self.steps {
            steps.push(columns.step_in(record, next_url));
            ends_at_canonical = record.trimmed(columns.redirect_type).to_lowercase().contains("canonical");
            next_url = if ends_at_canonical { "" } else { address_in(record, columns.next_url) };
            if next_url.is_empty() {
                break;
            }
        }
        if !next_url.is_empty() {
            steps.push(Step { url: next_url, ..Step::default() });
        }
        if !ends_at_canonical {
            self.add_final_step(&mut steps, record);
        }
        if let [first @ Step { status: None, .. }, _, ..] = &mut steps[..]
            && is_yes(record.trimmed(self.has_temporary_hop))
        {
            *first = Step { status: Some(SOME_TEMPORARY_REDIRECT), is_status_a_class: true, ..*first };
        }
        Chain {
            steps,
            is_whole: self.has_whole_chains(),
            is_loop: is_yes(record.trimmed(self.is_loop)),
            inlinks: numbers::count(record.trimmed(self.inlinks)),
        }
    }

    /// Completes the steps with what the columns about the chain's end say.
    fn add_final_step<'a>(&self, steps: &mut Vec<Step<'a>>, record: &Record<'a>) {
        let mut end = self.final_step.step_in(record, address_in(record, self.final_url));
        let hop_count = numbers::count(record.trimmed(self.hop_count)).map(|count| MOST_HOPS.min(count as usize));
        let is_only_step = steps.len() == 1;
        let Some(last) = steps.last_mut() else { return };
        let last_redirects = matches!(last.status, Some(300..=399));
        let has_arrived = is_same_address(last.url, end.url) && !(is_only_step && last_redirects);
        if end.url.is_empty() || has_arrived || hop_count == Some(0) {
            if last.status.is_none() {
                *last = Step { url: last.url, ..end };
            }
            return;
        }
        // A script that follows redirects may write only one status, which is then the final one.
        if is_only_step && !last_redirects {
            if end.status.is_none() {
                end = Step { url: end.url, ..*last };
            }
            last.status = None;
        }
        steps.resize(steps.len().max(hop_count.unwrap_or_default()), Step::default());
        steps.push(end);
    }
}

impl StepColumns {
    fn step_in<'a>(&self, record: &Record<'a>, url: &'a str) -> Step<'a> {
        let text = record.trimmed(self.status_text);
        let cell = match StatusCell::read(record.trimmed(self.status)) {
            StatusCell::Empty => StatusCell::read(text),
            cell => cell,
        };
        let says = |word: &str| {
            [text, record.trimmed(self.redirect_type)].iter().any(|cell| cell.to_lowercase().contains(word))
        };
        // A URL that robots.txt blocked was never asked, though its status is written as 0.
        let status = cell.code().filter(|code| *code != 0 || !says("robots"));
        let is_hsts = status == Some(307) && says("hsts");
        Step { url, status, is_status_a_class: matches!(cell, StatusCell::Class(_)), is_hsts }
    }
}

fn address_in<'a>(record: &Record<'a>, column: Option<usize>) -> &'a str {
    let cell = record.trimmed(column);
    if is_placeholder(cell) || !cell.contains(['/', '.']) { "" } else { cell }
}

/// Compares URLs as a browser does, because a script gives `https://example.com/` as the final URL of
/// `https://example.com`.
fn is_same_address(a: &str, b: &str) -> bool {
    a == b || Base::parse_web(a).zip(Base::parse_web(b)).is_some_and(|(a, b)| a.as_str() == b.as_str())
}

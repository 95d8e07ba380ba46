//! The sums over a document's rows.

use indexmap::IndexMap;

use super::judge::Link;
use super::urls::Status;
use crate::link::{Counts, Direction, Form, Reason};
use crate::read::RowKind;
use crate::words::clip;

/// Any further types of row are tallied together, as `other`.
const MOST_TYPES: usize = 50;
const TYPE_CHARS: usize = 60;

#[derive(Debug, Default)]
pub struct Totals {
    pub counts: Counts,
    pub left_out: IndexMap<String, u64>,
    /// The input names the pages that hold its links.
    pub names_pages: bool,
    pub has_statuses: bool,
    /// Counted web links that robots.txt kept the crawler from.
    pub disallowed: u64,
    /// Counted links whose status is in words that are not known. Any of them may be broken.
    pub unread_statuses: u64,
    pub(crate) to_own_host: u64,
    pub to_twin: u64,
    pub(crate) lost: u64,
    pub(crate) internal_nofollow: u64,
    pub(crate) has_anchors: bool,
    pub(crate) has_written_links: bool,
    without_status: u64,
    has_working_hyperlink: bool,
    twin_answers: bool,
    twin_redirects: bool,
    has_kind: [bool; RowKind::COUNT],
    directions: [u64; Direction::ALL.len()],
    forms: [Counts; Form::ALL.len()],
}

impl Totals {
    #[inline]
    pub(crate) fn add(&mut self, link: &Link<'_>) {
        let facts = link.raw.facts;
        self.has_kind[facts.kind as usize] = true;
        self.has_statuses |= facts.status.is_some();
        self.has_working_hyperlink |=
            facts.kind == RowKind::Hyperlink && !link.shape.lists_only_redirects && Status::of(facts.status).is_good();
        if link.reason() == Reason::WwwTwin {
            self.twin_answers |= Status::of(facts.status).is_good();
            self.twin_redirects |= Status::of(facts.status).is_redirect() || !link.raw.final_url.is_empty();
        }
        self.twin_redirects |= facts.kind == RowKind::Redirect && link.page.address.host() == link.site.twin();
        if !link.is_counted {
            return;
        }
        self.counts.add(link.classification());
        self.directions[link.direction as usize] += 1;
        self.forms[link.form as usize].add(link.classification());
        self.names_pages |= link.page.is_named;
        self.has_written_links |= facts.form.is_none();
        self.has_anchors |= !link.raw.anchor.is_empty();
        self.to_own_host += u64::from(link.reason() == Reason::SameHost);
        self.to_twin += u64::from(link.reason() == Reason::WwwTwin);
        self.without_status += u64::from(facts.status.is_none() && link.reason() != Reason::NonWeb);
        self.unread_statuses += u64::from(facts.is_status_unread && link.reason() != Reason::NonWeb);
        self.disallowed += u64::from(facts.is_disallowed);
        self.lost += u64::from(facts.is_lost);
        self.internal_nofollow += u64::from(facts.is_nofollow && link.is_internal());
    }

    pub(crate) fn leave_out(&mut self, row_type: &str) {
        match self.left_out.get_mut(row_type) {
            Some(count) => *count += 1,
            None => *self.left_out.entry(clip(row_type, TYPE_CHARS)).or_default() += 1,
        }
    }

    pub(crate) fn append(&mut self, later: Self) {
        self.counts.append(later.counts);
        for (row_type, rows) in later.left_out {
            let has_room = self.left_out.len() < MOST_TYPES || self.left_out.contains_key(&row_type);
            *self.left_out.entry(if has_room { row_type } else { "other".to_owned() }).or_default() += rows;
        }
        self.names_pages |= later.names_pages;
        self.has_statuses |= later.has_statuses;
        self.unread_statuses += later.unread_statuses;
        self.disallowed += later.disallowed;
        self.to_own_host += later.to_own_host;
        self.to_twin += later.to_twin;
        self.lost += later.lost;
        self.internal_nofollow += later.internal_nofollow;
        self.has_written_links |= later.has_written_links;
        self.has_anchors |= later.has_anchors;
        self.without_status += later.without_status;
        self.has_working_hyperlink |= later.has_working_hyperlink;
        self.twin_answers |= later.twin_answers;
        self.twin_redirects |= later.twin_redirects;
        self.has_kind.iter_mut().zip(later.has_kind).for_each(|(has, later)| *has |= later);
        self.directions.iter_mut().zip(later.directions).for_each(|(links, later)| *links += later);
        self.forms.iter_mut().zip(later.forms).for_each(|(counts, later)| counts.append(later));
    }

    pub fn direction(&self, direction: Direction) -> u64 {
        self.directions[direction as usize]
    }

    pub fn form(&self, form: Form) -> Counts {
        self.forms[form as usize]
    }

    /// Returns the number of counted web links that lack a status, if the export has statuses at all.
    pub fn without_status(&self) -> Option<u64> {
        self.has_statuses.then_some(self.without_status)
    }

    pub(crate) fn has_kind(&self, kind: RowKind) -> bool {
        self.has_kind[kind as usize]
    }

    /// Returns true if the file is plainly a selection of a crawl's links, such as only the broken or the external
    /// ones.
    pub fn is_filtered(&self) -> bool {
        self.counts.internal == 0 || self.has_only_failures()
    }

    pub(crate) fn has_only_failures(&self) -> bool {
        self.has_statuses && !self.has_working_hyperlink && self.unread_statuses == 0
    }

    /// Returns true if the file shows the www twin redirecting, and never answering with a page.
    pub(crate) fn shows_twin_redirecting(&self) -> bool {
        self.twin_redirects && !self.twin_answers
    }

    pub fn is_mostly_incoming(&self) -> bool {
        2 * self.direction(Direction::Incoming) > self.counts.total()
    }
}

//! Alerts and moves, in words.

use super::words::{SHOWN, short_url, titled};
use crate::audit::{Alert, IssueChanges, Move, MovedBy};
use crate::link::Site;
use crate::report::section::Section;
use crate::say;
use crate::words::counted;

const SHOWN_ALERTS: usize = 10;

pub fn alerts(changes: &IssueChanges, _site: &Site) -> Section {
    let lines = changes.alerts.iter().take(SHOWN_ALERTS).map(Alert::in_words);
    let more = changes.alerts.len().saturating_sub(SHOWN_ALERTS);
    Section::bullets(
        "Alerts",
        lines.chain((more > 0).then(|| say!("And {} more, which the workbook and the JSON list.", more))),
    )
}

pub fn moves(changes: &IssueChanges, site: &Site) -> [Section; 2] {
    let (moved, gone): (Vec<&Move>, Vec<&Move>) = changes.moved.iter().partition(|page| page.to.is_some());
    let line = |page: &&Move| {
        let (from, inlinks) = (short_url(&page.from, site), counted(u64::from(page.inlinks), "inlink"));
        match (&page.to, page.by) {
            (Some(to), Some(MovedBy::Redirect)) => say!("{} redirects to {}.", from, short_url(to, site)),
            (Some(to), _) => say!("{} is probably {} now. This file shows no redirect.", from, short_url(to, site)),
            (None, _) => say!("{}, which had {}.", from, inlinks),
        }
    };
    [("Pages that moved", moved), ("Pages that vanished", gone)]
        .map(|(title, pages)| Section::bullets(titled(title, pages.len()), pages.iter().take(SHOWN).map(line)))
}

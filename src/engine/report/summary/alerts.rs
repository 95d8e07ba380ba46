//! Alerts and moves, in words.

use super::words::{SHOWN, short_url, titled};
use crate::audit::{Alert, IssueChanges, Move, MovedBy};
use crate::link::{Site, readable};
use crate::report::section::Section;
use crate::say;
use crate::words::{Sentence, counted, quote};

const SHOWN_ALERTS: usize = 10;

pub fn alerts(changes: &IssueChanges, site: &Site) -> Section {
    let lines = changes.alerts.iter().take(SHOWN_ALERTS).map(|alert| in_words(alert, site));
    let more = changes.alerts.len().saturating_sub(SHOWN_ALERTS);
    Section::bullets(
        "Alerts",
        lines.chain((more > 0).then(|| say!("And {} more, which the workbook and the JSON list.", more))),
    )
}

pub fn in_words(alert: &Alert, site: &Site) -> Sentence {
    match alert {
        Alert::NewTemplateHost { host, section, pages } => {
            let place = section.as_ref().map_or_else(|| say!("several sections"), |section| quote(&readable(section)));
            say!(
                "{} is newly linked from {} pages of {}. If nobody added it to a template, it was injected.",
                quote(host),
                pages,
                place
            )
        }
        Alert::InlinksLost { page, before, after } => {
            say!("{} was linked from {} pages, and now from {}.", short_url(page, site), before, after)
        }
        Alert::PagesGone { section, before, after } => {
            say!(
                "{} had {} pages, and now has {}. No redirect or new page replaces the lost ones.",
                quote(&readable(section)),
                before,
                after
            )
        }
    }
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

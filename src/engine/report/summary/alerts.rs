//! Alerts and moves, in words.

use super::words::{SHOWN, titled};
use crate::audit::{Alert, IssueChanges, Move, MovedBy};
use crate::link::Site;
use crate::report::section::Section;
use crate::say;
use crate::words::{Sentence, counted, quote};

const SHOWN_ALERTS: usize = 10;

/// The new alerts, then those that are still open, and then those that have ended.
pub fn alerts(changes: &IssueChanges) -> Section {
    let host = |alert: &Alert| alert.host.as_deref().map(quote);
    let new = changes.alerts.iter().map(|alert| say!("⚠ {}", alert.in_words()));
    let state = if changes.partial.is_some() { "may still be linked" } else { "is still linked" };
    let open =
        changes.open_alerts.iter().map(|alert| say!("⚠ {} {} from the site. {}", host(alert), state, alert.advice));
    let ended = changes.ended_alerts.iter().map(|alert| say!("✓ The links to {} have been removed.", host(alert)));
    let mut lines: Vec<Sentence> = new.chain(open).chain(ended).collect();
    let more = lines.len().saturating_sub(SHOWN_ALERTS) as u64;
    lines.truncate(SHOWN_ALERTS);
    lines.extend(
        (more > 0).then(|| say!("And {}. To list them all, ask for the Excel file.", counted(more, "more alert"))),
    );
    Section::paragraphs("", lines)
}

/// A sentence on the pages that need a redirect, and then the first pages of each kind, folded.
pub fn moves(changes: &IssueChanges, site: &Site) -> [Section; 3] {
    let (moved, gone): (Vec<&Move>, Vec<&Move>) = changes.moved.iter().partition(|page| page.to.is_some());
    let line = |page: &&Move| {
        let (from, inlinks) = (site.short_url(&page.from), counted(u64::from(page.inlinks), "page"));
        match (&page.to, page.by) {
            (Some(to), Some(MovedBy::Redirect)) => say!("{} redirects to {}.", from, site.short_url(to)),
            (Some(to), _) => say!("{} is probably {} now. This file shows no redirect.", from, site.short_url(to)),
            (None, _) => say!("{}, which was linked from {}.", from, inlinks),
        }
    };
    let unredirected: Vec<&Move> = moved.iter().copied().filter(|page| page.by != Some(MovedBy::Redirect)).collect();
    let lack_redirects = unredirected.first().map(|first| {
        let (from, to) = (site.short_url(&first.from), first.to.as_deref().map(|to| site.short_url(to)));
        let pages = counted(unredirected.len() as u64, "page");
        say!("{} probably moved, and this file shows no redirect. For example, {} is now {}.", pages, from, to)
    });
    let are_gone = gone.first().map(|first| {
        let (pages, example) = (counted(gone.len() as u64, "page"), site.short_url(&first.from));
        say!("The crawl no longer finds {}, such as {}.", pages, example)
    });
    let [moved, gone] = [("Pages that moved", moved), ("Pages that are gone", gone)].map(|(title, pages)| {
        Section::bullets(titled(title, pages.len()), pages.iter().take(SHOWN).map(line)).folded()
    });
    [Section::paragraphs("", lack_redirects.into_iter().chain(are_gone)), moved, gone]
}

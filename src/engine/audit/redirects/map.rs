//! Reads where each old URL should lead from the redirect maps that were sent beside a check.

use std::cell::Cell;

use foldhash::HashMap;

use super::table::{ChainUrl, OldSide, resolved};
use crate::budget::Budget;
use crate::link::{Resolved, Site, has_web_scheme, host};
use crate::read::{Document, MOST_HOPS, Origin};
use crate::say;
use crate::words::{Mentions, Note, Outcome, counted, grouped, some_of};

struct MapRow {
    /// The target is `None` if the map expects nothing of this URL.
    target: Option<Resolved>,
    is_checked: Cell<bool>,
}

#[derive(Default)]
pub struct RedirectMap {
    pub origins: Vec<Origin>,
    /// A row's key is its old address without the scheme and `www.`, or its path if the map gives no host.
    rows: HashMap<String, MapRow>,
    is_within_one_host: bool,
    wildcards: Mentions,
}

impl RedirectMap {
    /// Reads every companion that is a map or could be one. Of two rows for one old URL, the first counts.
    pub fn read(companions: &[&Document], site: &Site, old: &OldSide, budget: &Budget) -> Outcome<Self> {
        let mut map = Self { is_within_one_host: matches!(old, OldSide::OneHost), ..Self::default() };
        for document in companions {
            let Some(table) = document.redirect_rows().filter(|table| table.may_be_a_map()) else { continue };
            table.read_map(budget, |old, new| {
                map.add(old, new, site);
                Ok(budget.limits.check_links(map.rows.len() as u64)?)
            })?;
            map.origins.push(document.origin.clone());
        }
        Ok(map)
    }

    fn add(&mut self, old: &str, new: &str, site: &Site) {
        if is_wildcard(old) || is_wildcard(new) {
            return self.wildcards.add(old);
        }
        let Some(old_url) = address(old, site) else { return };
        let has_host = has_web_scheme(old) || old.starts_with("//") || host::starts_with_host(old);
        let key = if has_host { key_with_host(&old_url) } else { old_url.tail().to_owned() };
        self.rows.entry(key).or_insert_with(|| MapRow { target: address(new, site), is_checked: Cell::new(false) });
    }

    fn row_for(&self, url: &Resolved) -> Option<&MapRow> {
        self.rows.get(&key_with_host(url)).or_else(|| self.rows.get(url.tail()))
    }

    /// Returns the URLs at which an old URL may end, with the one to suggest last. There are none if the map expects
    /// nothing.
    pub fn targets_of(&self, old: &ChainUrl) -> Vec<&Resolved> {
        let Some(row) = old.url.as_ref().and_then(|url| self.row_for(url)) else { return Vec::new() };
        row.is_checked.set(true);
        let mut targets: Vec<&Resolved> = row.target.iter().collect();
        while let Some(next) = targets.last().and_then(|target| self.row_for(target)?.target.as_ref())
            && targets.iter().all(|target| target.as_str() != next.as_str())
            && targets.len() < MOST_HOPS
        {
            targets.push(next);
        }
        // Across hosts, a new path may be the same as some old one by chance, so it is a right end too.
        if self.is_within_one_host {
            targets.drain(..targets.len().saturating_sub(1));
        }
        targets
    }

    /// Says which maps were read, and how many of their rows the crawl lacks. Call it after every old URL was looked
    /// up.
    pub fn notes(&self) -> Vec<Note> {
        if self.origins.is_empty() {
            return Vec::new();
        }
        let names = some_of(self.origins.iter().map(Origin::name), self.origins.len() as u64);
        let lacking = self.rows.values().filter(|row| !row.is_checked.get()).count() as u64;
        let read = say!("{} was read as the redirect map, with {}.", names, counted(self.rows.len() as u64, "old URL"));
        let coverage = match lacking {
            0 => Note::routine(say!("{} The crawl has them all.", read)),
            _ => Note::doubt(say!(
                "{} The crawl lacks {} of them. Add those to the list, and crawl it again.",
                read,
                grouped(lacking)
            )),
        };
        let wildcards = self.wildcards.routine("These rows of the map have a wildcard, and were not checked");
        [coverage].into_iter().chain(wildcards).collect()
    }
}

/// Returns the URL in a cell, or `None` for a blank, a dash, or a remark such as `410` or `to be decided`.
fn address(cell: &str, site: &Site) -> Option<Resolved> {
    let is_address =
        cell.starts_with('/') || has_web_scheme(cell) || (cell.contains(['/', '.']) && !cell.contains(' '));
    resolved(cell, Some(site.base())).filter(|_| is_address && !cell.eq_ignore_ascii_case("n/a"))
}

fn key_with_host(url: &Resolved) -> String {
    [url.host().unwrap_or_default().trim_start_matches("www."), url.tail()].concat()
}

/// Returns whether a cell has a star, a placeholder such as `/:slug`, or a regular expression.
fn is_wildcard(cell: &str) -> bool {
    cell.starts_with('^') || ["*", "/:", "(.+", "$1"].iter().any(|mark| cell.contains(mark))
}

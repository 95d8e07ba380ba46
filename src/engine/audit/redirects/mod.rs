//! The redirect check: after a move, does each old URL lead where it should?
//!
//! [`table`] reads the chains of a table of URLs and tells whether it is a check. [`map`] reads where each old URL
//! should lead, and [`verdict`] judges one old URL. Nothing here runs for a crawl's links.

mod map;
mod table;
mod verdict;

use std::io;

use foldhash::HashMap;
use serde::Serialize;

use self::map::RedirectMap;
pub use self::table::{ChainTable, LikelyCheck};
use self::table::{OldSide, RedirectPath};
pub use self::verdict::{OldUrl, OldUrlVerdict};
use super::findings::issues::Issue;
use super::findings::references::ReferenceTally;
use super::findings::table::Finding;
use super::tally::ids::Key;
use super::tally::urls::Urls;
use crate::budget::Budget;
use crate::link::Site;
use crate::read::{Document, Options, Origin};
use crate::say;
use crate::words::{Note, Outcome, Problem, Remedy, counted, quote};

/// Reports give this as a check's format, so that checks get a series of their own in history.
pub const FORMAT: &str = "redirect_check";

/// An old URL raises at most one of these findings.
pub const FINDINGS: [Finding; 6] = [
    Finding::NotRedirected,
    Finding::BrokenRedirect,
    Finding::WrongRedirect,
    Finding::RedirectToHome,
    Finding::TemporaryRedirect,
    Finding::RedirectChain,
];

/// The result of a redirect check.
#[derive(Debug)]
pub struct RedirectCheck {
    /// The old URLs stand in the order of the file.
    pub old_urls: Vec<OldUrl>,
    /// These files were read as the redirect map.
    pub maps: Vec<Origin>,
    /// This finds each old URL that has a finding, by its index in `old_urls`.
    with_findings: HashMap<Key, usize>,
    pub(super) notes: Vec<Note>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct RedirectCounts {
    pub checked: u64,
    pub good: u64,
    pub unchecked: u64,
    /// This many of the good URLs still show a page at their own address, as they may after a move within one host.
    #[serde(skip)]
    pub unmoved: u64,
}

impl RedirectCounts {
    /// Counts the old URLs that have an error or a warning.
    pub fn faulty(self) -> u64 {
        self.checked - self.good - self.unchecked
    }
}

impl RedirectCheck {
    /// Judges each old URL of a table. Returns `None` unless the options make the table a check.
    pub fn judge(
        table: &ChainTable,
        site: &Site,
        options: &Options,
        companions: &[&Document],
        budget: &Budget,
    ) -> Outcome<Option<Self>> {
        let Some(old) = table.old_side(site, options) else { return Ok(None) };
        let map = RedirectMap::read(companions, site, &old, budget)?;
        let paths = table.old_rows(&old).map(|row| table.follow(row));
        let judge = |path: RedirectPath<'_>| OldUrl::judge(&path, &map.targets_of(path.start()), site, &old);
        let old_urls: Vec<OldUrl> = paths.map(judge).collect();
        // Within one host, a mapped URL that stays may be another's target. It is no old URL then, but it was crawled.
        if matches!(old, OldSide::OneHost) {
            table.urls().for_each(|url| drop(map.targets_of(url)));
        }
        let with_findings = (0..).zip(&old_urls).filter(|(_, url)| url.finding.is_some());
        let with_findings = with_findings.map(|(place, url)| (Key::of(&url.url), place)).collect();
        let mut check = Self { old_urls, with_findings, maps: map.origins.clone(), notes: map.notes() };
        check.notes.extend(check.note_on_unchecked());
        Ok(Some(check))
    }

    pub fn counts(&self) -> RedirectCounts {
        let count = |verdict: OldUrlVerdict| self.old_urls.iter().filter(|url| url.verdict == verdict).count() as u64;
        let is_unmoved = |url: &&OldUrl| {
            url.verdict == OldUrlVerdict::Good
                && url.hops.is_empty()
                && url.end_status.is_none_or(|status| status < 400)
        };
        RedirectCounts {
            unmoved: self.old_urls.iter().filter(is_unmoved).count() as u64,
            checked: self.old_urls.len() as u64,
            good: count(OldUrlVerdict::Good),
            unchecked: count(OldUrlVerdict::Unchecked),
        }
    }

    /// Makes an issue of each old URL that has a finding.
    pub(super) fn raise(&self, references: &mut ReferenceTally) -> io::Result<()> {
        for old_url in &self.old_urls {
            if let Some(finding) = old_url.finding {
                references.add_old_url(finding, old_url)?;
            }
        }
        let broken = self.old_urls.iter().filter(|url| url.finding == Some(Finding::BrokenRedirect)).count() as u64;
        let message = say!("{} with redirects that end at an error, or never end.", counted(broken, "old URL"));
        references.describe(Finding::BrokenRedirect, broken, message);
        Ok(())
    }

    /// Adds to an old URL's issue where its redirects end, and suggests the map's URL.
    pub(super) fn complete(&self, issue: &mut Issue, urls: &Urls) {
        let Some(old_url) = self.with_findings.get(&issue.key).map(|place| &self.old_urls[*place]) else { return };
        if old_url.finding == Some(issue.finding) {
            issue.suggested.clone_from(&old_url.expected);
            issue.suggested_seen = old_url.expected.as_ref().is_some_and(|url| urls.is_sound(Key::of(url)));
            issue.is_loop = old_url.is_loop;
            issue.ends_at = (!old_url.hops.is_empty() && !old_url.is_loop).then(|| old_url.ends_at.clone());
        }
    }

    fn note_on_unchecked(&self) -> Option<Note> {
        let example = self.old_urls.iter().find(|url| url.verdict == OldUrlVerdict::Unchecked)?;
        Some(Note::doubt(say!(
            "The file does not show how the redirects end for {}, such as {}. Crawl the list again, and let the crawler \
             follow redirects and ignore robots.txt (in Screaming Frog: Always Follow Redirects). If a page answered \
             403 or 429, crawl more slowly or as a browser.",
            counted(self.counts().unchecked, "old URL"),
            quote(&example.url)
        )))
    }
}

/// Returns the site of a table of old URLs. For a check, that is where most redirects end. For a table that only looks
/// like one, it is where the listed URLs are.
///
/// `options_for` adds what is remembered of a site, such as its old hosts. With `None`, the caller takes the site from
/// the rows as for any table.
pub(super) fn site_of(
    table: &ChainTable,
    options: &Options,
    options_for: &dyn Fn(&Site) -> Outcome<Options>,
) -> Outcome<Option<Site>> {
    if let Some(site) = table.new_site(&options.old)
        && table.old_side(&site, &options_for(&site)?).is_some()
    {
        return Ok(Some(site));
    }
    let listed = table.listed_site();
    if options.old_urls != Some(true) && listed.as_ref().is_some_and(|site| is_named_as_old(site, options)) {
        let problem = Problem::no_site("None of the old URLs redirects to a new host.");
        return Err(problem.with(Remedy::NameSiteOrSayOldUrls).into());
    }
    Ok(listed.filter(|_| table.likely_check().is_some()))
}

/// Returns what to ask about a table that the options did not make a check.
pub(super) fn question(table: &ChainTable, site: &Site, options: &Options) -> Option<LikelyCheck> {
    if options.old_urls.is_some() {
        return None;
    }
    // Whoever names the site itself as the old host means a move within that host.
    let is_own_old_host = options.old.iter().any(|old| old == site.host());
    table.likely_check().or(is_own_old_host.then_some(LikelyCheck::OneHost))
}

fn is_named_as_old(site: &Site, options: &Options) -> bool {
    options.old.iter().any(|old| old == site.host() || Some(old.as_str()) == site.twin())
}

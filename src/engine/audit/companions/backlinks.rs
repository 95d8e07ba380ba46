//! Looks through backlink exports for live links to URLs that the crawl shows as broken.

use std::io;

use foldhash::{HashMap, HashSet};

use crate::audit::findings::references::ReferenceTally;
use crate::audit::redirects::{OldUrl, OldUrlVerdict, RedirectCheck};
use crate::audit::tally::ids::Key;
use crate::audit::tally::judge::with_scheme;
use crate::audit::tally::urls::{Status, Urls};
use crate::audit::tally::whole::Pass;
use crate::link::Resolved;
use crate::read::{Document, Evidence, RawLink, RowKind, Served, Sink};
use crate::say;
use crate::words::{Note, Outcome, Stop, counted};

struct BacklinkSearch<'a> {
    pass: &'a Pass<'a>,
    urls: &'a Urls,
    /// Beside a redirect check, these are its old URLs. A crawl has none.
    old_urls: HashMap<Key, &'a OldUrl>,
    references: &'a mut ReferenceTally,
    resolved: Resolved,
    is_about_the_site: bool,
    /// Neither file gives a status for these targets of live backlinks.
    unchecked: HashSet<Key>,
}

/// Raises `broken_backlink`, and returns whether any of the companions is a backlink export for this site.
pub fn raise_broken(
    companions: &[&Document],
    pass: &Pass<'_>,
    urls: &Urls,
    check: Option<&RedirectCheck>,
    references: &mut ReferenceTally,
    notes: &mut Vec<Note>,
) -> io::Result<bool> {
    let old_urls = check.iter().flat_map(|check| &check.old_urls).map(|old| (Key::of(&old.url), old)).collect();
    let mut search = BacklinkSearch {
        pass,
        urls,
        old_urls,
        references,
        resolved: Resolved::default(),
        is_about_the_site: false,
        unchecked: HashSet::default(),
    };
    let is_export =
        |file: &&&Document| file.shape.evidence == Evidence::Destinations && !std::ptr::eq(**file, pass.document);
    for export in companions.iter().filter(is_export) {
        // A damaged export gets its own error, and adds nothing.
        if Stop::split(export.any_link(pass.budget, |_| false))?.is_ok() {
            Stop::split(export.read(&mut search, pass.budget))?.ok();
        }
    }
    if !search.unchecked.is_empty() {
        notes.push(Note::doubt(say!(
            "Backlinks lead to {} that neither file gives a status for. \
             To check those too, crawl the export's target URLs in list mode, and send that table beside it.",
            counted(search.unchecked.len() as u64, "URL")
        )));
    }
    Ok(search.is_about_the_site)
}

impl BacklinkSearch<'_> {
    /// Returns the backlink's target as the crawl knows it, since an old backlink may still say http.
    fn known_form(&self) -> String {
        let url = self.resolved.without_fragment();
        let is_known = |url: Key| self.old_urls.contains_key(&url) || self.urls.status_of(url) != Status::UNKNOWN;
        match url.strip_prefix("http:") {
            Some(rest) if !is_known(Key::of(url)) => format!("https:{rest}"),
            _ => url.to_owned(),
        }
    }

    /// Returns `None` if the file does not show what the URL answers.
    fn is_broken(&self, url: Key) -> Option<bool> {
        if let Some(old_url) = self.old_urls.get(&url) {
            return (old_url.verdict != OldUrlVerdict::Unchecked).then_some(old_url.is_dead);
        }
        if let Some(folder) = self.pass.document.folder() {
            return match folder.end_of(&self.resolved) {
                (_, Served::Page(_) | Served::Fallback(_) | Served::OtherFile) => Some(false),
                (_, served) => served.is_dead_end().then_some(true),
            };
        }
        let status = self.urls.status_of(url);
        let is_broken = status.is_broken() || self.urls.has_broken_redirect(url);
        let is_known = status != Status::UNKNOWN && !self.urls.is_disallowed(url);
        (is_broken || is_known).then_some(is_broken)
    }
}

impl Sink for BacklinkSearch<'_> {
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()> {
        let site = &self.pass.site;
        let is_resolved = self.resolved.parse(&with_scheme(link.url, link.facts.has_bare_hosts)).is_ok();
        let host = self.resolved.host();
        let is_on_old_host = self.pass.is_redirect_check && host.is_some_and(|host| self.pass.old_hosts.contains(host));
        if !is_resolved || !(is_on_old_host || site.covers(site.reason(host))) {
            return Ok(());
        }
        self.is_about_the_site = true;
        if link.facts.is_lost || link.facts.kind != RowKind::Hyperlink {
            return Ok(());
        }
        let url = self.known_form();
        match self.is_broken(Key::of(&url)) {
            Some(true) => self.references.add_backlink(&link, &url)?,
            None if link.facts.status.is_none() => drop(self.unchecked.insert(Key::of(&url))),
            Some(false) | None => {}
        }
        Ok(())
    }
}

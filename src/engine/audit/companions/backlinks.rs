//! Looks through backlink exports for live links to URLs that the crawl shows as broken.

use std::io;

use crate::audit::findings::references::ReferenceTally;
use crate::audit::tally::ids::Key;
use crate::audit::tally::judge::with_scheme;
use crate::audit::tally::pass::Pass;
use crate::audit::tally::urls::{Status, Urls};
use crate::link::Resolved;
use crate::read::{Document, Evidence, RawLink, RowKind, Served, Sink};
use crate::words::{Outcome, Stop};

struct Search<'a> {
    pass: &'a Pass<'a>,
    urls: &'a Urls,
    references: &'a mut ReferenceTally,
    resolved: Resolved,
    is_about_the_site: bool,
}

/// Says whether any of the files is about this site.
pub fn raise_broken(
    companions: &[&Document],
    pass: &Pass<'_>,
    urls: &Urls,
    references: &mut ReferenceTally,
) -> io::Result<bool> {
    let mut search = Search { pass, urls, references, resolved: Resolved::default(), is_about_the_site: false };
    for export in companions.iter().filter(|document| document.shape.evidence == Evidence::Destinations) {
        // A damaged export gets its own error, and adds nothing.
        if Stop::split(export.any_link(pass.budget, |_| false))?.is_ok() {
            Stop::split(export.read(&mut search, pass.budget))?.ok();
        }
    }
    Ok(search.is_about_the_site)
}

impl Search<'_> {
    /// The URL as the crawl knows it. An old backlink may still say http.
    fn known_form(&self) -> String {
        let url = self.resolved.without_fragment();
        match url.strip_prefix("http:") {
            Some(rest) if self.urls.status_of(Key::of(url)) == Status::UNKNOWN => format!("https:{rest}"),
            _ => url.to_owned(),
        }
    }

    fn is_broken(&self, url: Key) -> bool {
        let is_missing =
            self.pass.document.folder().is_some_and(|folder| matches!(folder.serve(&self.resolved), Served::Nothing));
        is_missing || self.urls.status_of(url).is_broken() || self.urls.broken_end(url).is_some()
    }
}

impl Sink for Search<'_> {
    fn link(&mut self, link: RawLink<'_>) -> Outcome<()> {
        let site = &self.pass.site;
        let is_resolved = self.resolved.parse(&with_scheme(link.url, link.facts.has_bare_hosts)).is_ok();
        if !is_resolved || !site.covers(site.reason(self.resolved.host())) {
            return Ok(());
        }
        self.is_about_the_site = true;
        let url = self.known_form();
        if !link.facts.is_lost && link.facts.kind == RowKind::Hyperlink && self.is_broken(Key::of(&url)) {
            self.references.add_backlink(&link, &url)?;
        }
        Ok(())
    }
}

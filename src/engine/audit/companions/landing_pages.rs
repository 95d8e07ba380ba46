//! Looks through Search Console's table for URLs that get clicks, but are dead or have no link to them.

use std::io;

use foldhash::HashSet;

use super::search::{SearchFigures, read_pages};
use crate::audit::findings::references::ReferenceTally;
use crate::audit::findings::table::{Finding, Severity};
use crate::audit::structure::figures::Structure;
use crate::audit::tally::ids::Key;
use crate::audit::tally::pass::Pass;
use crate::audit::tally::urls::Urls;
use crate::link::Resolved;
use crate::read::{Document, Served};
use crate::words::{Stop, quote};

pub struct LandingPages<'a> {
    pub pass: &'a Pass<'a>,
    pub urls: &'a Urls,
    pub structure: Option<&'a Structure>,
}

impl LandingPages<'_> {
    /// Raises `dead_landing_page` and `orphan_pages`. Call it after every other finding, since a URL that is already an
    /// error or an orphan is not raised again.
    pub fn raise(&self, table: &Document, search: &SearchFigures, references: &mut ReferenceTally) -> io::Result<()> {
        let is_reported = |finding: Finding| finding.severity() == Severity::Error || finding == Finding::OrphanPages;
        let mut reported: HashSet<Key> = HashSet::default();
        for reference in references.references.iter().filter(|reference| is_reported(reference.finding)) {
            if reference.finding.is_confirmed(self.urls, || reference.url) {
                reported.insert(reference.url);
            }
        }
        let mut found = Vec::new();
        let read = read_pages(table, self.pass, false, |url, _| {
            let key = Key::of(url.without_fragment());
            if search.of(self.urls.folded_key(key)).clicks > 0 && !reported.contains(&key) {
                found.extend(self.judge(url).filter(|(_, url)| reported.insert(Key::of(url))));
            }
        });
        Stop::split(read)?.ok();
        found.iter().try_for_each(|(finding, url)| references.add_page(*finding, url, || quote(url)))
    }

    fn judge(&self, url: &Resolved) -> Option<(Finding, String)> {
        let address = url.without_fragment();
        let key = Key::of(address);
        let (is_dead, may_be_a_page) = match self.pass.document.folder().map(|folder| folder.end_of(url).1) {
            Some(served) => (served.is_dead_end(), matches!(served, Served::Page(_) | Served::OtherFile)),
            None => (self.urls.status_of(key).is_broken() || self.urls.has_broken_redirect(key), true),
        };
        if is_dead {
            return Some((Finding::DeadLandingPage, address.to_owned()));
        }
        let structure = self.structure.filter(|_| may_be_a_page)?;
        let page = self.urls.fold(key).map_or(address, |(_, end)| end);
        // Search results add parameters to a page's URL, such as `?srsltid=`.
        let without_query = page.split_once('?').map(|(plain, _)| plain);
        let is_variant = without_query.is_some_and(|plain| {
            structure.page(self.urls.fold(Key::of(plain)).map_or(plain, |(_, end)| end)).is_some()
        });
        (structure.is_orphan(page, self.urls) && !is_variant).then(|| (Finding::OrphanPages, page.to_owned()))
    }
}

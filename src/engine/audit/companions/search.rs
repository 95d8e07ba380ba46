//! Search Console's clicks and impressions, summed by page after folding.

use std::io;

use foldhash::HashMap;

use crate::audit::tally::ids::Key;
use crate::audit::tally::pass::Pass;
use crate::audit::tally::urls::Urls;
use crate::link::Resolved;
use crate::read::{Document, Kind, Origin};
use crate::say;
use crate::words::{Note, Stop, quote};

#[derive(Debug, Clone, Copy, Default)]
pub struct Visits {
    pub clicks: u64,
    pub impressions: u64,
}

#[derive(Debug)]
pub struct SearchFigures {
    pub origin: Origin,
    by_page: HashMap<Key, Visits>,
}

impl SearchFigures {
    /// From the first of the files that is about this site: two may overlap, so they are not added up.
    pub fn find(companions: &[&Document], pass: &Pass<'_>, urls: &Urls) -> io::Result<Option<Self>> {
        for document in companions.iter().filter(|document| document.shape.kind == Kind::SearchFigures) {
            let mut by_page: HashMap<Key, Visits> = HashMap::default();
            let mut resolved = Resolved::default();
            let read = document.read_figures(pass.budget, |row| {
                if resolved.parse(row.url).is_err() || !pass.site.covers(pass.site.reason(resolved.host())) {
                    return;
                }
                if let Some(folder) = pass.document.folder() {
                    (resolved, _) = folder.follow(&resolved);
                }
                let visits = by_page.entry(urls.folded_key(Key::of(resolved.without_fragment()))).or_default();
                visits.clicks += u64::from(row.clicks);
                visits.impressions += u64::from(row.impressions);
            });
            if Stop::split(read)?.is_ok() && !by_page.is_empty() {
                return Ok(Some(Self { origin: document.origin.clone(), by_page }));
            }
        }
        Ok(None)
    }

    pub fn note(&self) -> Note {
        let file = quote(self.origin.name());
        Note::routine(say!(
            "Within a severity, issues are ranked by the clicks that {} gives for {} of the site's pages.",
            file,
            self.by_page.len()
        ))
    }

    pub fn of(&self, page: Key) -> Visits {
        self.by_page.get(&page).copied().unwrap_or_default()
    }

    /// Each page counts once, however many of these fold to it.
    pub fn clicks_on(&self, pages: impl Iterator<Item = Key>, urls: &Urls) -> u64 {
        let mut pages: Vec<Key> = pages.map(|page| urls.folded_key(page)).collect();
        pages.sort_unstable();
        pages.dedup();
        pages.into_iter().map(|page| self.of(page).clicks).sum()
    }
}

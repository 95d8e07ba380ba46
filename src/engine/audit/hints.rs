//! Advice that depends on the file, and so cannot stand in the table of findings.

use std::collections::BTreeMap;
use std::io;

use super::findings::table::Finding;
use super::result::Audit;
use super::structure::sections::ROOT;
use crate::link::Resolved;
use crate::read::{Folder, Served};
use crate::say;
use crate::words::{Note, Sentence, counted, quote};

#[derive(Debug, Default)]
pub struct Hints {
    /// This file holds routing that is not read, and that may answer the URLs which no file of the folder does.
    unread_routing: Option<String>,
    /// For each section, this holds how many URLs robots.txt blocks there, and the first of them in alphabetical order.
    blocked: BTreeMap<String, (u64, String)>,
}

impl Audit {
    /// Works out the hints, and adds a note for each that applies to some issue.
    pub(super) fn add_hints(&mut self, folder: Option<&Folder>) {
        self.hints.unread_routing = folder.and_then(Folder::unread_routing).map(str::to_owned);
        let own_origin = format!("{}/", self.own_origin());
        for url in self.urls.disallowed().filter(|url| url.starts_with(&own_origin)) {
            let section = self.sections.section_of(url);
            if section != ROOT {
                let (count, first) = self.hints.blocked.entry(section.to_owned()).or_insert((0, url.to_owned()));
                *count += 1;
                if url < first.as_str() {
                    url.clone_into(first);
                }
            }
        }
        let pages = self.structure.iter().flat_map(|structure| &structure.pages);
        let mut unreachable = pages.filter(|page| page.is_unreachable());
        let hints = [
            (Finding::PossiblyMissing, self.hint(Finding::PossiblyMissing, "")),
            (Finding::UnreachablePages, unreachable.find_map(|page| self.hint(Finding::UnreachablePages, &page.page))),
        ];
        for (finding, hint) in hints {
            if let (Some(hint), Some(count)) = (hint, self.findings.iter_mut().find(|count| count.finding == finding)) {
                count.message += say!(" {}", hint);
                self.notes.push(Note::routine(hint));
            }
        }
    }

    /// Returns the advice for an issue, where it differs from its finding's usual advice.
    pub(super) fn hint(&self, finding: Finding, url: &str) -> Option<Sentence> {
        if finding == Finding::PossiblyMissing {
            let file = quote(self.hints.unread_routing.as_ref()?);
            return Some(say!("{} may answer URLs that have no file, so try each on the live site.", file));
        }
        if finding != Finding::UnreachablePages {
            return None;
        }
        let section = self.sections.section_of(url);
        let (count, first) = self.hints.blocked.get(section)?;
        let example = first.strip_prefix(&self.own_origin()).unwrap_or(first);
        Some(say!(
            "The likely cause is robots.txt, which blocks {} in {}, such as {}. \
             Unblock the listing pages there, or link to the unreachable pages from elsewhere.",
            counted(*count, "URL"),
            quote(section),
            quote(example)
        ))
    }
}

/// If only one missing URL would be found under a path, that may be chance.
const FEWEST_URLS: u64 = 2;

/// Notices a site that was built for a path, and counted without it.
pub fn note_on_base_path(audit: &Audit, folder: &Folder) -> io::Result<Option<Note>> {
    let mut found_under: BTreeMap<String, u64> = BTreeMap::new();
    let (mut missing, mut url) = (0, Resolved::default());
    for finding in [Finding::MissingPage, Finding::BrokenAsset, Finding::PossiblyMissing, Finding::OutsideBase] {
        for issue in audit.issues_with(finding)? {
            if url.parse(&issue?.url).is_err() || matches!(folder.serve(&url), Served::Outside) {
                continue;
            }
            missing += 1;
            if let Some(path) = folder.path_above_the_files(&url) {
                *found_under.entry(path.to_owned()).or_default() += 1;
            }
        }
    }
    let best = found_under.into_iter().find(|(_, urls)| *urls >= FEWEST_URLS && 2 * urls > missing);
    Ok(best.map(|(path, urls)| {
        let origin = folder.home().origin();
        let flag = format!("--domain {}{path}", origin.strip_prefix("https://").unwrap_or(origin));
        Note::doubt(say!(
            "{} of the {} missing URLs would be found if the folder were served at {}. Count again with {}.",
            urls,
            missing,
            quote(&path),
            quote(&flag)
        ))
    }))
}

//! Notices a site that was built for a path, and counted without it.

use std::collections::BTreeMap;
use std::io;

use super::findings::table::Finding;
use super::result::Audit;
use crate::link::Resolved;
use crate::read::{Folder, Served};
use crate::say;
use crate::words::{Note, quote};

/// If only one missing URL would be found under a path, that may be chance.
const FEWEST_URLS: u64 = 2;

pub fn advice(audit: &Audit, folder: &Folder) -> io::Result<Option<Note>> {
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

//! Settles what a redirect check means for the other files of its request.

use crate::read::{Options, Origin};
use crate::report::{Answer, Report};
use crate::words::Note;

const NO_TABLE_OF_URLS: &str = "No redirects were checked, because that takes a table of URLs with their statuses. \
    Crawl the old URLs as a list (in Screaming Frog: Mode > List), and send that export.";

/// Removes the result of each file that a check has used as its redirect map, and says so if there was no check.
pub fn settle(answer: &mut Answer, options: &Options) {
    let checks: Vec<_> = answer.reports().filter_map(|report| report.audit.check.as_ref()).collect();
    let has_check = !checks.is_empty();
    let maps: Vec<Origin> = checks.iter().flat_map(|check| check.maps.clone()).collect();
    let is_map = |report: &Report| report.audit.check.is_none() && maps.contains(&report.origin);
    answer.results.retain(|result| match result {
        Ok(report) => !is_map(report),
        Err(failure) => !maps.contains(&failure.origin),
    });
    answer.passed_over.retain(|failure| !maps.contains(&failure.origin));
    if options.old_urls == Some(true) && !has_check {
        answer.results.iter_mut().flatten().for_each(|report| report.audit.notes.push(Note::doubt(NO_TABLE_OF_URLS)));
    }
}

//! The names under which an answer's files are attached or downloaded.

use super::model::Answer;
use crate::read::{Format, Holds};

const SITE_CHARS: usize = 100;

/// Returns the name under which a file is attached or downloaded, such as `example.com-2026-12-07-links.csv`.
pub fn file_name(answer: &Answer, ending: &str) -> String {
    let mut hosts = answer.current().map(|report| report.audit.site.host());
    let first = hosts.next().unwrap_or_default();
    let site = if hosts.all(|host| host == first) { first } else { "sites" };
    let site: String =
        site.chars().filter(|c| c.is_ascii_alphanumeric() || ".-".contains(*c)).take(SITE_CHARS).collect();
    let observed = answer.current().map(|report| report.observed_at).max().flatten();
    let date = observed.map_or(answer.today, |observed| observed.date);
    format!("{site}-{date}-{ending}")
}

pub fn breakdown_ending(format: Format, is_comparison: bool) -> String {
    let definition = format.definition();
    let stem = match definition.holds {
        Holds::Breakdown if is_comparison => "changes",
        Holds::Breakdown => "links",
        Holds::Other { stem, .. } => stem,
    };
    format!("{stem}.{}", definition.ending)
}

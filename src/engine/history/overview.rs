//! An owner's sites, and all that is remembered of one.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io;

use serde::Serialize;

use super::digest::Digest;
use super::entry::{Entry, Packed, Series};
use crate::audit::Severity;
use crate::link::Site;
use crate::read::Rule;
use crate::report::TrendPoint;
use crate::words::Sentence;

/// A site in a list of them.
#[derive(Serialize)]
pub struct SiteLine {
    pub site: String,
    /// Of all its series.
    pub reports: usize,
    /// The entries of its latest series, the latest first.
    pub entries: Vec<EntryLine>,
}

#[derive(Serialize)]
pub struct EntryLine {
    pub id: i64,
    #[serde(flatten)]
    pub point: TrendPoint,
    /// The path of its report, while that is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<String>,
}

#[derive(Serialize)]
pub struct SiteOverview {
    /// The latest first.
    pub series: Vec<SeriesOverview>,
    pub rules: Vec<String>,
}

#[derive(Serialize)]
pub struct SeriesOverview {
    name: Sentence,
    #[serde(flatten)]
    series: Series,
    /// The latest first.
    pub entries: Vec<EntryLine>,
    #[serde(flatten)]
    latest: Digest,
}

/// Each with its latest entry first. The series with the latest entry comes first.
fn series_of<'a>(entries: &'a [Entry], site: &str) -> Vec<Vec<&'a Entry>> {
    let mut entries: Vec<&Entry> = entries.iter().filter(|entry| entry.site == site).collect();
    entries.sort_by_key(|entry| (&entry.series, Reverse(entry.place())));
    let mut series: Vec<Vec<&Entry>> = entries.chunk_by(|a, b| a.is_in_series_of(b)).map(Vec::from).collect();
    series.sort_by_key(|entries| Reverse(entries[0].place()));
    series
}

fn lines(entries: &[&Entry]) -> Vec<EntryLine> {
    entries.iter().map(|entry| EntryLine { id: entry.id, point: entry.point(), report: None }).collect()
}

/// In the order of their names.
pub fn sites(entries: &[Entry]) -> Vec<SiteLine> {
    let line = |site: &str| {
        let series = series_of(entries, site);
        SiteLine { site: site.to_owned(), reports: series.iter().map(Vec::len).sum(), entries: lines(&series[0]) }
    };
    entries.iter().map(|entry| entry.site.as_str()).collect::<BTreeSet<&str>>().into_iter().map(line).collect()
}

/// The entries whose content [`SiteOverview::new`] will ask for.
pub fn latest_ids(entries: &[Entry], site: &str) -> Vec<i64> {
    series_of(entries, site).iter().map(|entries| entries[0].id).collect()
}

impl SiteOverview {
    /// `rules` are the site's, as they are now.
    pub fn new(
        entries: &[Entry],
        host: &str,
        rules: &[Rule],
        stored: impl Fn(i64) -> io::Result<Packed>,
    ) -> io::Result<Self> {
        let overview = |entries: Vec<&Entry>| {
            let series: Series = serde_json::from_str(&entries[0].series)?;
            let site = host.parse::<Site>().and_then(|site| Ok(site.with_scope(series.scope.parse()?)));
            let (site, mut lines) = (site.map_err(io::Error::other)?, lines(&entries));
            let date = lines[0].point.observed_at.date;
            let holding = rules.iter().filter(|rule| rule.until.is_none_or(|last| date <= last));
            let latest = stored(entries[0].id)?.digest(&site)?.under(holding.cloned().collect(), &site);
            if latest.issues_left_out == 0 {
                let errors = latest.issues.iter().filter(|issue| issue.finding.severity() == Severity::Error);
                lines[0].point.open_errors = errors.count() as u64;
            }
            Ok(SeriesOverview { name: series.in_words(), series, entries: lines, latest })
        };
        let series = series_of(entries, host).into_iter().map(overview).collect::<io::Result<_>>()?;
        Ok(Self { series, rules: rules.iter().map(Rule::to_string).collect() })
    }
}

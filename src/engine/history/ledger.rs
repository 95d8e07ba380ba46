//! Puts reports into their series, and compares each with the entry before it.

use std::collections::BTreeMap;
use std::io;

use super::entry::{Entry, Packed, Series};
use crate::audit::{IssueChanges, Severity};
use crate::report::{Answer, Report, Since};
use crate::say;
use crate::words::Note;

/// An entry that is new has an id from here on until it is stored, so that it stands after all that are.
pub const FIRST_UNSTORED_ID: i64 = 1 << 52;

/// One owner's entries, for the length of one request.
pub struct Ledger {
    /// As they will be after the request, in the order in which they were stored.
    pub entries: Vec<Entry>,
    /// By id, those that are to be stored.
    pub added: BTreeMap<i64, (Entry, Packed)>,
    received_at: i64,
}

impl Ledger {
    pub fn new(entries: Vec<Entry>, received_at: i64) -> Self {
        Self { entries, added: BTreeMap::new(), received_at }
    }

    /// Those of a comparison too, the earliest first.
    pub fn in_order<'a>(&self, answer: &'a mut Answer) -> Vec<&'a mut Report> {
        let compared = answer.comparison.iter_mut().flat_map(|compared| [&mut compared.before, &mut compared.after]);
        let mut reports: Vec<&mut Report> = answer.results.iter_mut().flatten().chain(compared).collect();
        reports.sort_by_key(|report| self.time_of(report));
        reports
    }

    fn time_of(&self, report: &Report) -> i64 {
        report.observed_at.map_or(self.received_at, |observed| observed.millis())
    }

    /// Compares a report with the entry before it, and adds its own unless it is to be left out.
    ///
    /// `stored` gives an entry's content, or `None` if it was deleted a moment ago.
    pub fn add<E: From<io::Error>>(
        &mut self,
        report: &mut Report,
        stored: impl Fn(i64) -> Result<Option<Packed>, E>,
    ) -> Result<(), E> {
        let Some(fingerprint) = report.for_history.fingerprint else { return Ok(()) };
        let mut entry = self.entry_of(report, fingerprint)?;
        let same = self.entries.iter().filter(|known| known.is_same_as(&entry)).max_by_key(|known| known.place());
        if let Some(same) = same {
            entry.id = same.id;
            if entry.observed_at.is_none() {
                (entry.observed_at, entry.ordered_at) = (same.observed_at.clone(), same.ordered_at);
            }
        }
        let is_earlier =
            |known: &&Entry| known.is_in_series_of(&entry) && known.id != entry.id && known.place() < entry.place();
        let mut earlier: Vec<&Entry> = self.entries.iter().filter(is_earlier).collect();
        earlier.sort_by_key(|known| known.place());
        report.trend = earlier.iter().map(|known| known.point()).chain([entry.point()]).collect();
        let previous = earlier.last().copied().or_else(|| self.before_the_move(&entry, &report.audit.old_hosts));
        if previous.is_none() {
            report.audit.notes.extend(self.note_on_other_series(&entry)?);
        }
        if let Some(previous) = previous
            && let Some(packed) = self
                .added
                .get(&previous.id)
                .map_or_else(|| stored(previous.id), |(_, packed)| Ok(Some(packed.clone())))?
        {
            report.since = Some(Since {
                earlier: previous.point(),
                progress: IssueChanges::new(packed.snapshot()?, &previous.site, &report.audit)?,
            });
        }
        if !report.for_history.is_left_out {
            let packed = Packed::of(report)?;
            entry.bytes = packed.bytes() as i64;
            self.entries.retain(|known| known.id != entry.id);
            self.entries.push(entry.clone());
            self.added.insert(entry.id, (entry, packed));
        }
        Ok(())
    }

    /// For a site's first report, the latest entry of one of its old hosts.
    fn before_the_move(&self, entry: &Entry, old_hosts: &[String]) -> Option<&Entry> {
        let is_of_old_host = |known: &&Entry| old_hosts.contains(&known.site) && known.series == entry.series;
        let earlier = self.entries.iter().filter(is_of_old_host).filter(|known| known.place() < entry.place());
        earlier.max_by_key(|known| known.place())
    }

    /// Says why a report was not compared, where the site has an entry that differs only in how it was counted.
    fn note_on_other_series(&self, entry: &Entry) -> io::Result<Option<Note>> {
        let series: Series = serde_json::from_str(&entry.series)?;
        for known in self.entries.iter().rev().filter(|known| known.site == entry.site && known.place() < entry.place())
        {
            if let Some(difference) = series.difference_from(&serde_json::from_str(&known.series)?) {
                let date = known.point().observed_at.date;
                return Ok(Some(Note::doubt(say!(
                    "This was not compared with the report of {}, which had {}.",
                    date,
                    difference
                ))));
            }
        }
        Ok(None)
    }

    fn entry_of(&self, report: &Report, fingerprint: u128) -> io::Result<Entry> {
        let audit = &report.audit;
        Ok(Entry {
            id: FIRST_UNSTORED_ID + self.added.len() as i64,
            site: audit.site.host().to_owned(),
            series: serde_json::to_string(&Series::of(audit))?,
            fingerprint: format!("{fingerprint:032x}"),
            observed_at: report.observed_at.map(|observed| observed.to_string()),
            ordered_at: self.time_of(report),
            stored_at: self.received_at,
            internal_links: audit.totals.counts.internal as i64,
            external_links: audit.totals.counts.external as i64,
            open_errors: audit.issues_of(Severity::Error) as i64,
            bytes: 0,
        })
    }
}

//! Puts reports into their series, and compares each with the entry before it.

use linktally_engine::audit::{IssueChanges, Severity, Snapshot};
use linktally_engine::read::Remembered;
use linktally_engine::report::{Answer, Report, Since};
use linktally_engine::say;
use linktally_engine::words::{Note, counted, quote, some_of};

use super::changes::FIRST_UNSTORED_ID;
use super::entry::{self, Entry, Series};
use super::memory::{Memory, Undo, wait_for};

const NAMED_SITES: usize = 3;
const NOTHING_EARLIER: &str = "Nothing earlier is remembered to compare this with: that takes a crawl or a page of the \
    same site, format and scope. Or send two files together, the earlier first.";

impl Memory {
    pub(super) fn remember(&mut self, answer: &mut Answer, remembered: &Remembered) -> anyhow::Result<()> {
        let compared = answer.comparison.iter_mut().flat_map(|compared| [&mut compared.before, &mut compared.after]);
        let mut reports: Vec<&mut Report> = answer.results.iter_mut().flatten().chain(compared).collect();
        reports.sort_by_key(|report| self.time_of(report));
        let mut new_sites = Vec::new();
        for report in reports {
            self.keep_options(report, remembered)?;
            if let Some(fingerprint) = report.for_history.fingerprint {
                self.lock()?;
                let site = report.audit.site.host().to_owned();
                let is_new_site = !self.entries.iter().any(|entry| entry.site == site);
                new_sites.extend((is_new_site && !report.for_history.is_left_out).then_some(site));
                self.add(report, fingerprint)?;
            }
            if answer.wants_earlier_entry && report.since.is_none() {
                report.audit.notes.push(Note::doubt(NOTHING_EARLIER));
            }
        }
        self.tell_of_new_sites(&new_sites);
        self.keep_to_the_cap();
        Ok(())
    }

    fn time_of(&self, report: &Report) -> i64 {
        report.observed_at.map_or(self.received_at, |observed| observed.millis())
    }

    fn add(&mut self, report: &mut Report, fingerprint: u128) -> anyhow::Result<()> {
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
            && let Some(snapshot) = self.snapshot_of(previous)?
        {
            report.since = Some(Since {
                earlier: previous.point(),
                progress: IssueChanges::new(snapshot, &previous.site, &report.audit)?,
            });
        }
        if !report.for_history.is_left_out {
            let packed = entry::pack(Snapshot::to_keep(&report.audit)?)?;
            entry.bytes = packed.len() as i64;
            self.entries.retain(|known| known.id != entry.id);
            self.entries.push(entry.clone());
            self.changes.entries.insert(entry.id, (entry, packed));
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
    fn note_on_other_series(&self, entry: &Entry) -> serde_json::Result<Option<Note>> {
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

    fn entry_of(&self, report: &Report, fingerprint: u128) -> serde_json::Result<Entry> {
        let audit = &report.audit;
        Ok(Entry {
            id: FIRST_UNSTORED_ID + self.changes.entries.len() as i64,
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

    /// `None` if it expired a moment ago.
    fn snapshot_of(&self, entry: &Entry) -> anyhow::Result<Option<Snapshot>> {
        if let Some((_, packed)) = self.changes.entries.get(&entry.id) {
            return Ok(Some(entry::unpack(packed)?));
        }
        let stored = sqlx::query_scalar("SELECT snapshot FROM history WHERE id = ?").bind(entry.id);
        let packed: Option<Vec<u8>> = wait_for(stored.fetch_optional(&self.history.store.database))?;
        Ok(packed.as_deref().map(entry::unpack).transpose()?)
    }

    fn tell_of_new_sites(&mut self, sites: &[String]) {
        let Some(first) = sites.first() else { return };
        let sites = some_of(sites.iter().take(NAMED_SITES), sites.len() as u64);
        let undo = match self.undo {
            Undo::OnThePage => say!("To undo that, sign in on the page and choose Forget beside the site."),
            Undo::ThroughTheOperator => say!("The operator can turn that off."),
            Undo::ByCommand => say!("{} undoes that.", quote(&format!("forget: {first}"))),
        };
        self.told.push(say!(
            "I now remember the totals and issues of {}, to say what changed next time. {}",
            sites,
            undo
        ));
    }

    /// The entry that was stored last always stays.
    fn keep_to_the_cap(&mut self) {
        let settings = self.history.settings;
        let mut bytes: u64 = self.entries.iter().map(|entry| entry.bytes as u64).sum();
        let mut dropped = Vec::new();
        while self.entries.len() > 1
            && (self.entries.len() > settings.entries_per_owner || bytes > settings.bytes_per_owner)
        {
            let oldest = self.entries.remove(0);
            bytes -= oldest.bytes as u64;
            self.changes.entries.remove(&oldest.id);
            self.changes.dropped.push(oldest.id);
            dropped.push(oldest);
        }
        let Some(oldest) = dropped.first() else { return };
        let (site, date) = (quote(&oldest.site), oldest.point().observed_at.date);
        let others = Some(dropped.len() as u64 - 1).filter(|others| *others > 0);
        let others =
            others.map(|others| format!(", and {} with it", counted(others, "more report"))).unwrap_or_default();
        self.told.push(say!("This history is full, so its oldest entry goes: {} of {}{}.", site, date, others));
    }
}

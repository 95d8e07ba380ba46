//! Adds a request's reports to their series, compares each with the entry before it, and keeps the latest files.

use std::io;

use super::entry::{DAY, Entry, Holds, Series};
use super::figures::{Figures, Walk};
use super::kept::KeptFiles;
use super::ledger::{FIRST_UNSTORED_ID, Ledger, Place};
use super::records::{Edit, NewEntry, PackedFacts, SiteEdit};
use crate::audit::{Background, Cause, Facts, IssueChanges, PartialCrawl, View};
use crate::budget::Budget;
use crate::read::{Input, Observed, Rule};
use crate::report::{Report, Since, summary};
use crate::say;
use crate::scratch::Scratch;
use crate::words::{Note, Sentence, grouped};

/// For this many days, a Search Console table ranks the site's later crawls.
pub const SEARCH_FIGURES_DAYS: i64 = 90;

/// A problem that a site's latest crawl has.
pub struct OpenProblem {
    /// The name fits into a sentence, as "the broken link to /a" does.
    pub name: Sentence,
    /// These rules would accept the problem.
    pub rules: Vec<String>,
    /// The crawl has this many problems besides this one.
    pub others: u64,
}

impl Ledger {
    /// Compares a report with the entry before it, and adds its own entry.
    pub(crate) fn add(&mut self, report: &mut Report, addition: &Addition<'_>, budget: &Budget) -> io::Result<()> {
        let series = Series::for_audit(&report.audit, report.site_from);
        let (Some(series), Some(fingerprint), Some(facts)) =
            (series, report.for_history.fingerprint, report.for_history.facts.take())
        else {
            return Ok(());
        };
        let site = report.audit.site.host().to_owned();
        let (packed, facts_hash) = match addition.is_stored {
            true => PackedFacts::new(&facts, budget.scratch())?,
            false => (PackedFacts::empty(), String::new()),
        };
        let counts = report.audit.totals.counts;
        let entry = Entry {
            internal_links: counts.internal,
            external_links: counts.external,
            facts_hash,
            ..self.new_entry(series, fingerprint, report.observed_at)
        };
        let mut entry = self.with_site(&site, |history| Ok(with_identity_among(entry, &history.entries)))?;
        let figures = self.compare(report, &entry, &facts, addition.prefers_own, budget.scratch())?;
        if !addition.is_stored {
            return Ok(());
        }
        report.audit.notes.extend(self.note_on_later_entry(&site, &entry)?);
        entry.cached.extend(figures);
        let replaces = entry.id < FIRST_UNSTORED_ID;
        report.for_history.is_new_entry = !replaces || (addition.prefers_own && !entry.is_own);
        // A route must know the crawl as its own, even if a teammate has sent the same file first.
        entry.is_own |= addition.prefers_own;
        let is_new_site = self.with_site(&site, |history| {
            let is_new_site = history.series().is_empty();
            history.unstored_facts.insert(entry.id, packed.clone());
            insert(entry.clone(), &mut history.entries);
            Ok(is_new_site)
        })?;
        self.new_sites.extend(is_new_site.then(|| site.clone()));
        // No command asks about the links of a past redirect check, so its file is not kept.
        let keeps_files = self.place == Place::Service && report.audit.check.is_none();
        let kept = KeptFiles::of_report(report, addition.companions).filter(|_| keeps_files);
        self.store(&site, NewEntry { entry, replaces, facts: packed, files: None }, kept, budget)
    }

    /// Keeps a Search Console table for a site's later crawls. Returns false if it was not kept, as when a newer one
    /// is.
    pub(crate) fn keep_search_figures(
        &mut self,
        site: &str,
        table: KeptFiles,
        observed_at: Option<Observed>,
        budget: &Budget,
    ) -> io::Result<bool> {
        let entry = self.new_entry(Series::of_search_figures(), 0, observed_at);
        let earlier = self.latest_with_files(site, Holds::SearchFigures)?;
        if self.place != Place::Service || earlier.as_ref().is_some_and(|earlier| earlier.sort_key() > entry.sort_key())
        {
            return Ok(false);
        }
        self.with_site(site, |history| {
            insert(entry.clone(), &mut history.entries);
            Ok(())
        })?;
        self.store(
            site,
            NewEntry { entry, replaces: false, facts: PackedFacts::empty(), files: None },
            Some(table),
            budget,
        )?;
        Ok(true)
    }

    fn new_entry(&self, series: Series, fingerprint: u128, observed_at: Option<Observed>) -> Entry {
        Entry {
            id: FIRST_UNSTORED_ID + self.edits.len() as i64,
            series,
            fingerprint: format!("{fingerprint:032x}"),
            observed_at: observed_at.map(|observed| observed.to_string()),
            ordered_at: observed_at.map_or(self.received_at, Observed::millis),
            stored_at: self.received_at,
            is_own: true,
            ..Entry::default()
        }
    }

    /// Sets the report's `since` and `trend`. Returns the entry's figures, if they come out of the same comparison.
    fn compare(
        &self,
        report: &mut Report,
        entry: &Entry,
        facts: &Facts,
        prefers_own: bool,
        scratch: &Scratch,
    ) -> io::Result<Option<Figures>> {
        let site = report.audit.site.host().to_owned();
        let all = self.with_site(&site, |history| history.walk(|known| known.precedes(entry)))?;
        let is_mixed = prefers_own && all.figures.iter().any(|(known, _)| !known.is_own);
        let walk_own = || self.with_site(&site, |history| history.walk(|known| known.precedes(entry) && known.is_own));
        let own = is_mixed.then(walk_own).transpose()?;
        report.for_history.is_first_of_sender = own.as_ref().unwrap_or(&all).baseline.is_none();

        // The report is compared with the sender's own last entry, or else with anyone's, or else with an old host's.
        let other_walk = match own.filter(|own| own.baseline.is_some()) {
            Some(own) => Some((own, site.clone())),
            None if all.baseline.is_some() => None,
            None => self.walk_before_the_move(entry, &report.audit.old_hosts)?,
        };
        let is_usual_comparison = other_walk.is_none();
        let (walk, walked_site) = other_walk.as_ref().map_or((&all, &site), |(walk, host)| (walk, host));
        let rules = report.audit.rules();
        if let Some((baseline, figures)) = walk.latest_whole() {
            match self.with_site(walked_site, |history| history.facts_of(baseline))? {
                Some(earlier) => {
                    let progress = IssueChanges::new(&earlier, facts, rules, &walk.background, Some(scratch))?;
                    report.audit.notes.extend(progress.taken_as_meant.map(note_on_second_short_crawl));
                    report.since = Some(Since { earlier: figures.point(baseline), progress });
                }
                None => report.audit.notes.push(Note::doubt(say!(
                    "This could not be compared with the report of {}, because that is damaged. The next one will be compared with this.",
                    baseline.date()
                ))),
            }
        } else {
            report.audit.notes.extend(self.note_on_other_series(&site, entry)?);
        }

        let changes = report.since.as_ref().map(|since| &since.progress);
        let figures = Figures::new(facts, report.audit.rules(), changes, &walk.background)?;
        report.trend = all.trend();
        report.trend.push(figures.point(entry));
        // A request's own rules may be others than the site's, as when they wait for a confirming reply.
        self.with_site(&site, |history| {
            let has_site_rules = history.rules_on(entry.date()).are_same_as(report.audit.rules());
            let key = (is_usual_comparison && has_site_rules).then(|| history.key_of(entry, &all)).transpose()?;
            Ok(key.map(|key| Figures { key, ..figures }))
        })
    }

    /// Returns the walk of the old host with the latest entry, and that host. A site's first report is compared with
    /// that entry.
    fn walk_before_the_move(&self, entry: &Entry, old_hosts: &[String]) -> io::Result<Option<(Walk, String)>> {
        let mut walks = Vec::new();
        for host in old_hosts {
            let walk = self.with_site(host, |history| history.walk(|known| known.precedes(entry)))?;
            // Alerts that are open on the old host do not carry over to the new one.
            walks.push((Walk { background: Background::default(), ..walk }, host.clone()));
        }
        walks.retain(|(walk, _)| walk.baseline.is_some());
        Ok(walks.into_iter().max_by_key(|(walk, _)| walk.baseline.as_ref().map(Entry::sort_key)))
    }

    /// Says why a report was not compared, where the site has an entry that differs only in how it was counted.
    fn note_on_other_series(&self, site: &str, entry: &Entry) -> io::Result<Option<Note>> {
        let note = |known: &Entry| {
            let difference = entry.series.difference_from(&known.series)?;
            Some(Note::doubt(say!(
                "This was not compared with the report of {}, which had {}.",
                known.date(),
                difference
            )))
        };
        self.with_site(site, |history| {
            Ok(history.entries.iter().rev().filter(|known| known.sort_key() < entry.sort_key()).find_map(note))
        })
    }

    fn note_on_later_entry(&self, site: &str, entry: &Entry) -> io::Result<Option<Note>> {
        let is_later = |known: &&Entry| known.series == entry.series && known.date() > entry.date();
        let latest = self.with_site(site, |history| Ok(history.entries.iter().rfind(is_later).map(Entry::date)))?;
        Ok(latest.map(|date| Note::doubt(say!("This is older than the report of {}, which stays the latest.", date))))
    }

    /// Makes the edit that adds an entry. If it is the site's latest of its kind, its files replace those kept so far.
    fn store(&mut self, site: &str, mut new: NewEntry, files: Option<KeptFiles>, budget: &Budget) -> io::Result<()> {
        let (id, series) = (new.entry.id, new.entry.series.clone());
        let is_of_its_kind = |known: &Entry| match series.is_of_crawls() {
            true => known.series.is_of_crawls(),
            false => known.series.holds == series.holds && series.holds != Holds::Links && !series.is_filtered,
        };
        let latest = match series.is_of_crawls() {
            true => self.latest_crawl(site)?,
            false => self
                .with_site(site, |history| Ok(history.entries.iter().rfind(|known| is_of_its_kind(known)).cloned()))?,
        };
        if latest.is_some_and(|latest| latest.id == id) {
            new.files = files.map(|files| files.pack(budget.scratch())).transpose()?;
            let replaced = self.with_site(site, |history| {
                let mut replaced = Vec::new();
                for known in history.entries.iter_mut().filter(|known| is_of_its_kind(known)) {
                    replaced.extend((known.has_files && known.id != id).then_some(known.id));
                    known.has_files = known.id == id && new.files.is_some();
                }
                Ok(replaced)
            })?;
            replaced.into_iter().for_each(|replaced| self.drop_files(site, replaced, series.holds));
        }
        // The same crawl may come twice in one request.
        self.edits.retain(|SiteEdit { edit, .. }| !matches!(edit, Edit::AddEntry(added) if added.entry.id == id));
        self.edit(site, Edit::AddEntry(new.into()));
        Ok(())
    }

    fn drop_files(&mut self, site: &str, id: i64, holds: Holds) {
        let unstored = self.edits.iter_mut().find_map(|SiteEdit { edit, .. }| match edit {
            Edit::AddEntry(added) if added.entry.id == id => Some(added),
            _ => None,
        });
        if let Some(unstored) = unstored {
            unstored.files = None;
        }
        if id < FIRST_UNSTORED_ID {
            self.edit(site, if holds == Holds::SearchFigures { Edit::DeleteEntry(id) } else { Edit::DropFiles(id) });
        }
    }

    /// Takes back every edit to entries, as when the history has no room for the new ones.
    pub fn take_back_entries(&mut self) {
        self.edits.retain(|SiteEdit { edit, .. }| {
            !matches!(edit, Edit::AddEntry(_) | Edit::DeleteEntry(_) | Edit::DropFiles(_))
        });
        self.new_sites.clear();
        self.sites.get_mut().clear();
    }

    /// Looks for a problem in the latest entry of each of the site's series, the latest series first.
    pub fn find_problem(&self, site: &str, is_wanted: impl Fn(&Cause<'_>) -> bool) -> io::Result<Option<OpenProblem>> {
        self.with_site(site, |history| {
            for series in history.series() {
                let Some(entry) = history.entries.iter().rfind(|entry| entry.series == series).cloned() else {
                    continue;
                };
                let Some(facts) = history.facts_of(&entry)? else { continue };
                let rules = history.rules_on(entry.date());
                let view = View::new(&facts, &rules)?;
                for cause in view.causes()?.take(view.problems() as usize) {
                    let cause = cause?;
                    if is_wanted(&cause) {
                        let rules = view.rules_for(&cause)?.iter().map(Rule::to_string).collect();
                        let name = summary::short_name(&cause, &facts.site);
                        return Ok(Some(OpenProblem { name, rules, others: view.problems() - 1 }));
                    }
                }
            }
            Ok(None)
        })
    }

    /// Returns the entry that has the site's kept crawl, backlink export or Search Console table.
    pub fn latest_with_files(&self, site: &str, holds: Holds) -> io::Result<Option<Entry>> {
        let is_wanted = |entry: &&Entry| match holds {
            Holds::Links | Holds::Urls => entry.series.is_of_crawls(),
            Holds::Backlinks | Holds::RedirectCheck | Holds::SearchFigures => entry.series.holds == holds,
        };
        self.with_site(site, |history| {
            Ok(history.entries.iter().filter(is_wanted).rfind(|entry| entry.has_files).cloned())
        })
    }

    /// Returns `None` if the files are damaged, or were replaced a moment ago.
    pub(crate) fn files_of(&self, entry: &Entry, budget: &Budget) -> io::Result<Option<KeptFiles>> {
        let packed = self.records.files(entry.id, budget.scratch())?;
        Ok(packed.map(|packed| KeptFiles::unpack(&packed, budget)).transpose()?.flatten())
    }

    /// Returns the entry of the site's Search Console table, unless that is too old to rank a crawl.
    pub(crate) fn search_figures(&self, site: &str) -> io::Result<Option<Entry>> {
        let is_recent = |entry: &Entry| self.received_at - entry.ordered_at <= SEARCH_FIGURES_DAYS * DAY;
        Ok(self.latest_with_files(site, Holds::SearchFigures)?.filter(is_recent))
    }
}

/// These settings decide whether a report is stored, and which earlier entry it is compared with.
pub(crate) struct Addition<'a> {
    /// This is false if the report is only compared.
    pub is_stored: bool,
    /// A route compares with its own last crawl, so that a teammate's crawl in between hides nothing from its client.
    pub prefers_own: bool,
    /// These files came with the report's own file, and added to its report.
    pub companions: &'a [Input],
}

fn note_on_second_short_crawl(PartialCrawl { pages, before }: PartialCrawl) -> Note {
    Note::doubt(say!(
        "This is the second crawl in a row with about {} pages, where the site had {}. It now counts as the whole site.",
        grouped(pages),
        grouped(before)
    ))
}

/// Gives a new entry the id, the date and the sender of the known entry that is the same crawl, if there is one.
fn with_identity_among(new: Entry, known: &[Entry]) -> Entry {
    let Some(same) = known.iter().rfind(|known| known.is_same_as(&new)) else { return new };
    let dated = if new.observed_at.is_some() { &new } else { same };
    let (observed_at, ordered_at) = (dated.observed_at.clone(), dated.ordered_at);
    Entry { id: same.id, observed_at, ordered_at, is_own: same.is_own, has_files: same.has_files, ..new }
}

fn insert(entry: Entry, entries: &mut Vec<Entry>) {
    entries.retain(|known| known.id != entry.id);
    entries.insert(entries.partition_point(|known| known.sort_key() < entry.sort_key()), entry);
}

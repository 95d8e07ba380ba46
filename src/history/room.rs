//! Keeps an owner's history within its caps.
//!
//! The oldest entry of the site with the most entries goes first, so that one busy site pushes out only its own. A
//! site's latest whole crawl and its rules never go to make room: what is new is left out instead.

use std::collections::{BTreeMap, HashSet};
use std::io;

use linktally_engine::history::{Edit, SiteEdit};
use linktally_engine::read::Observed;
use linktally_engine::read::SiteOptions;
use linktally_engine::say;
use linktally_engine::words::{counted, quote};

use super::owner::OwnerHistory;
use super::rows::EntrySize;

/// A full history leaves out some of a request's edits, and the reply says which.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LeftOut {
    Nothing,
    Entries,
    EntriesAndRules,
}

impl OwnerHistory {
    /// Adds the deletions that make room for the ledger's edits, or else takes back the edits that do not fit.
    pub(super) fn make_room(&mut self) -> io::Result<LeftOut> {
        let mut left_out = LeftOut::Nothing;
        loop {
            if let Some(deleted) = self.entries_to_delete()? {
                self.delete(deleted);
                return Ok(left_out);
            }
            let adds_entries = self.ledger.edits.iter().any(|SiteEdit { edit, .. }| matches!(edit, Edit::AddEntry(_)));
            if adds_entries {
                self.ledger.take_back_entries();
                left_out = LeftOut::Entries;
            } else {
                let adds_rules = |edit: &Edit| matches!(edit, Edit::Add(key, _) if key == SiteOptions::RULES_KEY);
                self.ledger.edits.retain(|SiteEdit { edit, .. }| !adds_rules(edit));
                return Ok(LeftOut::EntriesAndRules);
            }
        }
    }

    /// Returns `None` if no deletions would make enough room.
    fn entries_to_delete(&self) -> io::Result<Option<Vec<EntrySize>>> {
        let mut added_bytes = 0;
        // The new entries count too when the site with the most entries is chosen.
        let mut added_to: Vec<&str> = Vec::new();
        let (mut replaced, mut without_files) = (HashSet::new(), HashSet::new());
        for SiteEdit { site, edit } in &self.ledger.edits {
            match edit {
                Edit::AddEntry(new) => {
                    added_bytes += new.facts.size()? + new.files.as_ref().map_or(Ok(0), |files| files.size())?;
                    added_to.push(site);
                    replaced.extend(new.replaces.then_some(new.entry.id));
                }
                Edit::Add(key, rules) if key == SiteOptions::RULES_KEY => {
                    added_bytes += rules.iter().map(|rule| rule.len() as u64).sum::<u64>()
                }
                Edit::DeleteEntry(id) => drop(replaced.insert(*id)),
                Edit::DropFiles(id) => drop(without_files.insert(*id)),
                _ => {}
            }
        }
        if added_bytes == 0 {
            return Ok(Some(Vec::new()));
        }

        let size = |entry: &EntrySize| {
            (entry.facts_bytes + if without_files.contains(&entry.id) { 0 } else { entry.files_bytes }) as u64
        };
        let mut stored = self.rows.entry_sizes()?;
        stored.retain(|entry| !replaced.contains(&entry.id));
        let mut bytes = added_bytes + self.rows.bytes_of_settings()? as u64 + stored.iter().map(size).sum::<u64>();
        let mut entries = added_to.len() + stored.len();
        let mut by_site: BTreeMap<String, Vec<EntrySize>> = BTreeMap::new();
        for entry in stored {
            by_site.entry(entry.site.clone()).or_default().push(entry);
        }

        let caps = self.shared.settings;
        let mut deleted = Vec::new();
        while entries > caps.entries_per_owner || bytes > caps.bytes_per_owner {
            let count =
                |site: &str, stored: &[EntrySize]| stored.len() + added_to.iter().filter(|to| **to == site).count();
            let busiest = by_site.iter_mut().max_by_key(|(site, stored)| (count(site, stored), -stored[0].ordered_at));
            let Some((site, stored)) = busiest else { return Ok(None) };
            let latest_crawl = self.ledger.latest_crawl(site)?.map(|entry| entry.id);
            let oldest =
                stored.iter().position(|entry| Some(entry.id) != latest_crawl).map(|place| stored.remove(place));
            if oldest.is_none() || stored.is_empty() {
                let site = site.clone();
                by_site.remove(&site);
            }
            if let Some(oldest) = oldest {
                (entries, bytes) = (entries - 1, bytes - size(&oldest));
                deleted.push(oldest);
            }
        }
        Ok(Some(deleted))
    }

    fn delete(&mut self, entries: Vec<EntrySize>) {
        let Some(oldest) = entries.first() else { return };
        let (site, date) = (quote(&oldest.site), Observed::at_millis(oldest.ordered_at).date);
        let others = entries.len() as u64 - 1;
        let others = (others > 0).then(|| say!(", and {} with it", counted(others, "more report")));
        self.ledger.told.push(say!("This history is full, so its oldest entry goes: {} of {}{}.", site, date, others));
        for entry in entries {
            self.ledger.edit(&entry.site, Edit::DeleteEntry(entry.id));
        }
    }
}

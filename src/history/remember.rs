//! Adds a request's reports to its owner's history, and says what that changes.

use linktally_engine::read::Remembered;
use linktally_engine::report::Answer;
use linktally_engine::say;
use linktally_engine::words::{Note, counted, quote, some_of};

use super::memory::{Memory, Trust, Undo, wait_for};
use super::rows;

const NAMED_SITES: usize = 3;
const NOTHING_EARLIER: &str = "Nothing earlier is remembered to compare this with: that takes a crawl or a page of the \
    same site, format and scope. Or send two files together, the earlier first.";

impl Memory {
    pub(super) fn remember(&mut self, answer: &mut Answer, remembered: &Remembered) -> anyhow::Result<()> {
        let wants_earlier_entry = answer.wants_earlier_entry;
        let mut new_sites = Vec::new();
        for report in self.ledger.in_order(answer) {
            self.keep_options(report, remembered);
            if report.for_history.fingerprint.is_some() {
                self.lock()?;
                let site = report.audit.site.host().to_owned();
                if self.trust == Trust::Nothing && !report.for_history.is_left_out {
                    report.for_history.is_left_out = true;
                    self.held_back.push(say!("remember this crawl of {}", quote(&site)));
                }
                let is_new_site = !self.ledger.entries.iter().any(|entry| entry.site == site);
                new_sites.extend((is_new_site && !report.for_history.is_left_out).then_some(site));
                self.ledger.add(report, |id| anyhow::Ok(wait_for(rows::packed(id, &self.history.store))?))?;
            }
            if wants_earlier_entry && report.since.is_none() {
                report.audit.notes.push(Note::doubt(NOTHING_EARLIER));
            }
        }
        self.tell_of_new_sites(&new_sites);
        if self.trust != Trust::Nothing {
            self.keep_to_the_cap();
        }
        Ok(())
    }

    fn tell_of_new_sites(&mut self, sites: &[String]) {
        let Some(first) = sites.first() else { return };
        let sites = some_of(sites.iter().take(NAMED_SITES), sites.len() as u64);
        let undo = match self.undo {
            Undo::OnThePage => say!("To undo that, sign in on the page, open the site and choose Forget."),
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
        let mut bytes: u64 = self.ledger.entries.iter().map(|entry| entry.bytes as u64).sum();
        let mut dropped = Vec::new();
        while self.ledger.entries.len() > 1
            && (self.ledger.entries.len() > settings.entries_per_owner || bytes > settings.bytes_per_owner)
        {
            let oldest = self.ledger.entries.remove(0);
            bytes -= oldest.bytes as u64;
            self.ledger.added.remove(&oldest.id);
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

//! `history` and `forget`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use linktally_engine::history::{Entry, Series};
use linktally_engine::read::{Command, Rule};
use linktally_engine::report::{Section, TrendPoint};
use linktally_engine::say;
use linktally_engine::words::{Sentence, counted, quote};

use super::memory::{Memory, Trust};
use crate::reply::{Reply, chart};

const MOST_LINES: usize = 60;
const MOST_SERIES: usize = 10;
const NOTHING_KEPT: &str = "This bot remembers nothing: its operator has turned history off.";
const NOTHING_YET: &str =
    "Nothing is remembered yet. Send a crawl's export or a saved page, and the next one is compared with it.";

impl Memory {
    pub fn obey(&mut self, command: &Command) -> anyhow::Result<Reply> {
        self.lock()?;
        let remembered = self.site_options()?;
        let has_entries = |site: &str| self.ledger.entries.iter().any(|entry| entry.site == site);
        let card = match command {
            _ if self.history.settings.keep_days == 0 => vec![sentence(NOTHING_KEPT)],
            Command::History(None) => vec![self.sites()],
            Command::History(Some(site)) if has_entries(site) || remembered.contains_key(site) => {
                return self.entries_of(site, remembered.get(site).map_or(&[], |options| &options.accept));
            }
            Command::Forget(None) => {
                vec![sentence("Name the site to delete, as in `forget: example.com`."), self.sites()]
            }
            Command::Forget(Some(site)) if has_entries(site) || remembered.contains_key(site) => {
                if self.trust == Trust::Everything {
                    return self.forget(site.clone());
                }
                self.held_back.push(say!("delete all that is remembered of {}", quote(site)));
                vec![sentence("Nothing is deleted yet.")]
            }
            Command::History(Some(site)) | Command::Forget(Some(site)) => {
                vec![sentence(say!("Nothing is remembered of {}.", quote(site))), self.sites()]
            }
        };
        Ok(obeyed(card))
    }

    fn forget(&mut self, site: String) -> anyhow::Result<Reply> {
        self.lock()?;
        let reports = counted(self.ledger.entries.iter().filter(|entry| entry.site == site).count() as u64, "report");
        let done = say!("Deleted all that was remembered of {}: {}, and any options.", quote(&site), reports);
        self.changes.forgotten_site = Some(site);
        Ok(obeyed(vec![sentence(done)]))
    }

    fn sites(&self) -> Section {
        let mut sites: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
        self.ledger.entries.iter().for_each(|entry| sites.entry(&entry.site).or_default().push(entry));
        if sites.is_empty() {
            return sentence(NOTHING_YET);
        }
        let line = |(site, entries): (&&str, &Vec<&Entry>)| {
            let latest = entries.iter().map(|entry| entry.point().observed_at.date).max().unwrap_or_default();
            say!("{}: {}, the latest of {}", quote(site), counted(entries.len() as u64, "report"), latest)
        };
        Section::bullets(format!("Remembered sites{}", how_many(sites.len())), sites.iter().take(MOST_LINES).map(line))
    }

    /// The chart is of the series with the most entries.
    fn entries_of(&self, site: &str, rules: &[Rule]) -> anyhow::Result<Reply> {
        let mut entries: Vec<&Entry> = self.ledger.entries.iter().filter(|entry| entry.site == site).collect();
        entries.sort_by_key(|entry| (&entry.series, entry.place()));
        let mut series: Vec<&[&Entry]> = entries.chunk_by(|a, b| a.is_in_series_of(b)).collect();
        series.sort_by_key(|entries| Reverse(entries.len()));
        let trend = |entries: &[&Entry]| -> Vec<TrendPoint> { entries.iter().map(|entry| entry.point()).collect() };
        let mut card = vec![sentence(say!("History of {}", quote(site)))];
        for entries in series.iter().take(MOST_SERIES) {
            let name = serde_json::from_str::<Series>(&entries[0].series)?.in_words();
            let latest = &entries[entries.len().saturating_sub(MOST_LINES)..];
            card.push(sentence(say!("{}{}", name, how_many(entries.len()))));
            card.push(Section::bullets("", trend(latest).iter().map(entry_line)));
        }
        let further = series.len().saturating_sub(MOST_SERIES);
        card.extend((further > 0).then(|| sentence(say!("And {} more series.", further))));
        if !rules.is_empty() {
            let lines = rules.iter().take(MOST_LINES).map(|rule| quote(&rule.to_string()));
            card.push(Section::bullets(format!("Accepted as known{}", how_many(rules.len())), lines));
        }
        let chart = chart::of_trend(site, &series.first().map(|entries| trend(entries)).unwrap_or_default())?;
        Ok(Reply { chart, ..obeyed(card) })
    }
}

fn entry_line(TrendPoint { observed_at, counts, open_errors }: &TrendPoint) -> Sentence {
    let (links, errors) = (counted(counts.total(), "link"), counted(*open_errors, "open error"));
    say!("{}: {} ({} internal, {} external), {}", observed_at.date, links, counts.internal, counts.external, errors)
}

/// Follows the title of a list that is cut.
fn how_many(lines: usize) -> String {
    if lines > MOST_LINES { format!(", {MOST_LINES} of {lines}") } else { String::new() }
}

fn sentence(text: impl Into<Sentence>) -> Section {
    Section::paragraphs("", [text.into()])
}

fn obeyed(card: Vec<Section>) -> Reply {
    Reply { cards: vec![card], is_to_a_command: true, ..Reply::default() }
}

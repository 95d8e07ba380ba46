//! Answers the commands `history` and `forget`.

use std::cmp::Reverse;
use std::io;

use linktally_engine::history::Trust;
use linktally_engine::history::overview::EntryLine;
use linktally_engine::read::Command;
use linktally_engine::report::{Section, TrendPoint};
use linktally_engine::say;
use linktally_engine::words::{Sentence, counted, quote};

use super::owner::OwnerHistory;
use crate::reply::{Reply, chart};

const MOST_LINES: usize = 60;
const MOST_SERIES: usize = 10;
const NOTHING_KEPT: &str = "This bot remembers nothing: its operator has turned history off.";
const NOTHING_YET: &str =
    "Nothing is remembered yet. Send a crawl's export or a saved page, and the next one is compared with it.";

impl OwnerHistory {
    pub fn run_command(&mut self, command: &Command) -> anyhow::Result<Reply> {
        let card = match command {
            Command::Forget(Some(site)) if self.has_stored(site)? => vec![self.forget_if_trusted(site)?],
            _ if self.is_turned_off() => vec![sentence(NOTHING_KEPT)],
            Command::History(None) => return self.overview_in_words(),
            Command::History(Some(site)) if self.ledger.knows(site)? => return self.entries_of(site),
            Command::Forget(None) => {
                vec![sentence("Name the site to delete, as in `forget: example.com`."), self.names_of_sites()?]
            }
            Command::History(Some(site)) | Command::Forget(Some(site)) => {
                vec![sentence(say!("Nothing is remembered of {}.", quote(site))), self.names_of_sites()?]
            }
        };
        Ok(reply_to_command(card))
    }

    fn forget_if_trusted(&mut self, site: &str) -> io::Result<Section> {
        if self.ledger.trust != Trust::Everything {
            self.ledger.held_back.push(say!("delete all that is remembered of {}", quote(site)));
            return Ok(sentence("Nothing is deleted yet."));
        }
        let reports = counted(self.ledger.report_count(site)? as u64, "report");
        self.forget(site)?;
        Ok(sentence(say!(
            "Deleted all that was remembered of {}: {}, its kept files and its settings. If you were sent links to its reports, they no longer open.",
            quote(site),
            reports
        )))
    }

    fn overview_in_words(&mut self) -> anyhow::Result<Reply> {
        let sites = self.overview()?;
        Ok(if sites.is_empty() { Reply::done([NOTHING_YET.into()]) } else { Reply::overview(&sites) })
    }

    fn names_of_sites(&self) -> io::Result<Section> {
        let sites = self.site_names()?;
        if sites.is_empty() {
            return Ok(sentence(NOTHING_YET));
        }
        let names = sites.iter().take(MOST_LINES).map(|site| quote(site));
        Ok(Section::bullets(format!("Remembered sites{}", how_many(sites.len())), names))
    }

    /// Lists a site's entries and rules, with a chart of the series that has the most entries.
    fn entries_of(&self, site: &str) -> anyhow::Result<Reply> {
        let mut series = self.ledger.entries_by_series(site)?;
        series.sort_by_key(|(_, entries)| Reverse(entries.len()));
        let mut card = vec![sentence(say!("History of {}", quote(site)))];
        for (series, entries) in series.iter().take(MOST_SERIES) {
            card.push(sentence(say!("{}{}", series.in_words(), how_many(entries.len()))));
            card.push(Section::bullets("", entries.iter().take(MOST_LINES).rev().map(entry_line)));
        }
        let further = series.len().saturating_sub(MOST_SERIES);
        card.extend((further > 0).then(|| sentence(say!("And {} more series.", further))));
        let rules = self.ledger.settings(site)?.accept;
        if !rules.is_empty() {
            let lines = rules.iter().take(MOST_LINES).map(|rule| quote(&rule.to_string()));
            card.push(Section::bullets(format!("Ignored as known{}", how_many(rules.len())), lines));
        }
        let charted = series.iter().take(1).flat_map(|(_, entries)| entries.iter().rev());
        let is_whole = |entry: &&EntryLine| !entry.is_damaged && !entry.point.is_partial;
        let trend: Vec<TrendPoint> = charted.filter(is_whole).map(|entry| entry.point).collect();
        Ok(Reply { chart: chart::draw_trend(site, &trend)?, ..reply_to_command(card) })
    }
}

fn entry_line(entry: &EntryLine) -> Sentence {
    let TrendPoint { observed_at, counts, open_problems, is_partial, .. } = entry.point;
    let standing = match (entry.is_damaged, is_partial) {
        (true, _) => say!("but its problems cannot be read"),
        (false, true) => say!("but the crawl looks unfinished"),
        (false, false) => say!("{}", counted(open_problems, "open problem")),
    };
    let links = counted(counts.total(), "link");
    say!("{}: {} ({} internal, {} external), {}", observed_at.date, links, counts.internal, counts.external, standing)
}

/// Returns the words that follow the title of a list, if the list is cut.
fn how_many(lines: usize) -> String {
    if lines > MOST_LINES { format!(", {MOST_LINES} of {lines}") } else { String::new() }
}

fn sentence(text: impl Into<Sentence>) -> Section {
    Section::paragraphs("", [text.into()])
}

fn reply_to_command(card: Vec<Section>) -> Reply {
    Reply { cards: vec![card], is_to_a_command: true, ..Reply::default() }
}

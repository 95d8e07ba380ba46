//! Works out the figures of a site's entries from their facts and the site's rules.
//!
//! An entry is compared with the latest one before it that is not partial, and an alert about a host is carried on
//! from entry to entry. So a series is walked from its start. To keep that quick, figures are cached under a hash of
//! everything that they were worked out from: cached figures are either right or not found.

use std::collections::HashMap;
use std::io;
use std::rc::Rc;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::entry::{Entry, Holds, Series};
use super::records::{HistoryReader, PackedFacts};
use crate::audit::{Alert, Background, Facts, IssueChanges, PartialCrawl, ProblemCounts, Rules, View, told_alerts};
use crate::read::Rule;
use crate::report::TrendPoint;

/// An entry's figures hold this many of its alerts. A report has them all.
const MOST_ALERTS: usize = 100;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Figures {
    /// This is a hash of the release, the rules, the entry's facts and what came before the entry.
    pub key: String,
    /// The entry's facts cannot be read, so it has no figures.
    pub is_damaged: bool,
    /// This many open issues are errors.
    pub errors: u64,
    pub open_problems: u64,
    /// This counts what has changed since the entry that it is compared with. Without one, all problems are open.
    pub problems: ProblemCounts,
    pub partial: Option<PartialCrawl>,
    /// The alerts that the entry raised come first, and then those that are still open.
    pub alerts: Vec<Alert>,
    /// The next entry's comparison must look at these alerts about hosts again, whether or not they are accepted.
    pub(super) watched: Vec<Alert>,
}

/// One site's entries and rules, as they are stored or as a request is about to leave them.
pub(super) struct SiteHistory {
    records: Rc<dyn HistoryReader>,
    /// The entries stand in the order of [`Entry::sort_key`].
    pub entries: Vec<Entry>,
    rules: Vec<Rule>,
    rules_hash: u64,
    /// This caches the rules that held on the day that was last asked for, with the number of rules that had ended.
    holding_rules: Option<(usize, Rc<Rules>)>,
    /// These are the packed facts of the entries that are not stored yet, by id.
    pub unstored_facts: HashMap<i64, PackedFacts>,
    /// The facts that were unpacked last are kept, since the next entry of a walk is compared with them.
    last_facts: Option<(String, Rc<Facts>)>,
    /// These figures were not in the cache. Each comes with its entry's id.
    pub fresh_figures: Vec<(i64, Figures)>,
}

/// A walk visits the entries of a series in order, and carries this state from one to the next.
#[derive(Default)]
pub(super) struct Walk {
    /// This is the latest entry so far that is not partial.
    pub baseline: Option<Entry>,
    pub background: Background,
    pub figures: Vec<(Entry, Figures)>,
}

impl SiteHistory {
    pub fn load(records: Rc<dyn HistoryReader>, site: &str, rules: Vec<Rule>) -> io::Result<Self> {
        let mut entries = records.entries(site)?;
        entries.sort_by_key(Entry::sort_key);
        let mut history = Self {
            records,
            entries,
            rules: Vec::new(),
            rules_hash: 0,
            holding_rules: None,
            unstored_facts: HashMap::new(),
            last_facts: None,
            fresh_figures: Vec::new(),
        };
        history.set_rules(rules);
        Ok(history)
    }

    pub fn set_rules(&mut self, rules: Vec<Rule>) {
        // A sum does not depend on the order of the rules.
        self.rules_hash = rules.iter().fold(0, |sum, rule| xxh3_64(rule.to_string().as_bytes()).wrapping_add(sum));
        self.rules = rules;
        self.holding_rules = None;
    }

    pub fn rules_on(&mut self, date: NaiveDate) -> Rc<Rules> {
        let ended = self.rules.iter().filter(|rule| !rule.holds_on(date)).count();
        self.holding_rules.take_if(|(ended_then, _)| *ended_then != ended);
        let holding = || Rules::new(self.rules.iter().filter(|rule| rule.holds_on(date)).cloned().collect());
        let (_, rules) = self.holding_rules.get_or_insert_with(|| (ended, Rc::new(holding())));
        Rc::clone(rules)
    }

    /// Returns `None` if the entry's bytes are damaged.
    pub fn facts_of(&mut self, entry: &Entry) -> io::Result<Option<Rc<Facts>>> {
        if let Some((_, facts)) = self.last_facts.as_ref().filter(|(hash, _)| *hash == entry.facts_hash) {
            return Ok(Some(Rc::clone(facts)));
        }
        let facts = match self.unstored_facts.get(&entry.id) {
            Some(packed) => Facts::unpack(&packed.joined()?),
            None => Facts::unpack(&self.records.facts(entry.id)?),
        };
        self.last_facts = facts.map(|facts| (entry.facts_hash.clone(), Rc::new(facts)));
        Ok(self.last_facts.as_ref().map(|(_, facts)| Rc::clone(facts)))
    }

    pub fn drop_unpacked_facts(&mut self) {
        self.last_facts = None;
    }

    /// Returns each series that is shown, starting with the one that has the latest entry.
    pub fn series(&self) -> Vec<Series> {
        let mut all: Vec<Series> = Vec::new();
        for entry in self.entries.iter().rev().filter(|entry| entry.series.is_listed()) {
            if !all.contains(&entry.series) {
                all.push(entry.series.clone());
            }
        }
        all
    }

    /// Walks through the entries that `is_wanted` picks, which must be of one series.
    pub fn walk(&mut self, is_wanted: impl Fn(&Entry) -> bool) -> io::Result<Walk> {
        let mut walk = Walk::default();
        for place in 0..self.entries.len() {
            if !is_wanted(&self.entries[place]) {
                continue;
            }
            let entry = self.entries[place].clone();
            let key = self.key_of(&entry, &walk)?;
            let figures = match entry.cached.iter().find(|figures| figures.key == key) {
                Some(figures) => figures.clone(),
                None => {
                    let figures = Figures { key, ..self.work_out(&entry, &walk)? };
                    self.entries[place].cached.push(figures.clone());
                    self.fresh_figures.push((entry.id, figures.clone()));
                    figures
                }
            };
            walk.advance(entry, figures);
        }
        Ok(walk)
    }

    /// Walks through the series that has the site's latest whole crawl. A crawl of links is preferred to a table of
    /// URLs.
    pub fn walk_of_crawls(&mut self) -> io::Result<Option<Walk>> {
        let mut walks = Vec::new();
        for series in self.series().into_iter().filter(Series::is_of_crawls) {
            walks.push(self.walk(|entry| entry.series == series)?);
        }
        let rank = |entry: &Entry| (entry.series.holds == Holds::Links, entry.sort_key());
        Ok(walks.into_iter().max_by_key(|walk| walk.baseline.as_ref().map(rank)))
    }

    /// Returns the key under which an entry's figures are cached.
    pub fn key_of(&self, entry: &Entry, before: &Walk) -> io::Result<String> {
        let baseline = before.baseline.as_ref().map(|baseline| &baseline.facts_hash);
        let date = entry.date().to_string();
        let inputs = (env!("CARGO_PKG_VERSION"), &entry.facts_hash, date, baseline, &before.background);
        Ok(format!("{:016x}", xxh3_64_with_seed(&serde_json::to_vec(&inputs)?, self.rules_hash)))
    }

    fn work_out(&mut self, entry: &Entry, before: &Walk) -> io::Result<Figures> {
        let earlier = before.baseline.as_ref().map(|baseline| self.facts_of(baseline)).transpose()?.flatten();
        let Some(facts) = self.facts_of(entry)? else {
            return Ok(Figures { is_damaged: true, watched: before.background.watched.clone(), ..Figures::default() });
        };
        let rules = self.rules_on(entry.date());
        let compare = |earlier: Rc<Facts>| IssueChanges::new(&earlier, &facts, &rules, &before.background, None);
        Figures::new(&facts, &rules, earlier.map(compare).transpose()?.as_ref(), &before.background)
    }
}

impl Figures {
    /// Works out an entry's figures. The caller sets their key.
    pub(super) fn new(
        facts: &Facts,
        rules: &Rules,
        changes: Option<&IssueChanges>,
        background: &Background,
    ) -> io::Result<Self> {
        let view = View::new(facts, rules)?;
        let own = Self { errors: view.errors(), open_problems: view.problems(), ..Self::default() };
        let Some(changes) = changes else {
            let still_open = background.watched.iter().filter(|alert| !alert.is_accepted_by(rules)).cloned();
            return Ok(Self {
                problems: ProblemCounts { open: own.open_problems, ..ProblemCounts::default() },
                alerts: told_alerts(facts).into_iter().chain(still_open).collect(),
                watched: background.watched.clone(),
                ..own
            });
        };
        Ok(Self {
            problems: changes.problems.counts,
            partial: changes.partial,
            alerts: changes.alerts.iter().take(MOST_ALERTS).chain(&changes.open_alerts).cloned().collect(),
            watched: changes.watched.clone(),
            ..own
        })
    }

    pub fn point(&self, entry: &Entry) -> TrendPoint {
        TrendPoint {
            observed_at: entry.observed(),
            counts: entry.counts(),
            open_errors: self.errors,
            open_problems: self.open_problems,
            is_partial: self.partial.is_some(),
        }
    }
}

impl Walk {
    fn advance(&mut self, entry: Entry, figures: Figures) {
        self.background = Background { partial: figures.partial, watched: figures.watched.clone() };
        if figures.partial.is_none() {
            self.baseline = Some(entry.clone());
        }
        self.figures.push((entry, figures));
    }

    /// Returns the latest entry that is not partial, with its figures.
    pub fn latest_whole(&self) -> Option<&(Entry, Figures)> {
        self.figures.iter().rfind(|(_, figures)| figures.partial.is_none())
    }

    /// Returns a point for each entry, other than damaged ones, whose figures are not known.
    pub fn trend(&self) -> Vec<TrendPoint> {
        let readable = self.figures.iter().filter(|(_, figures)| !figures.is_damaged);
        readable.map(|(entry, figures)| figures.point(entry)).collect()
    }
}

//! Holds issues against the rules that accept them, without trying every rule on every issue.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::table::Finding;
use crate::link::host::without_www;
use crate::link::{Site, UrlForms};
use crate::read::Rule;

#[derive(Debug, Default)]
pub struct Rules {
    pub all: Vec<Rule>,
    /// The rules for a bare host, under that host without `www.`.
    by_host: HashMap<String, Vec<usize>>,
    /// Each other rule stands in one of these two, under the longer of its pattern's ends.
    by_start: Index,
    by_end: Index,
}

#[derive(Debug, Default)]
struct Index {
    rules: HashMap<String, Vec<usize>>,
    lengths: BTreeSet<usize>,
}

impl Index {
    fn add(&mut self, literal: &str, rule: usize) {
        self.lengths.insert(literal.len());
        self.rules.entry(literal.to_owned()).or_default().push(rule);
    }

    /// `cut` gives the end of the text that has so many bytes.
    fn candidates<'a>(&'a self, text: &'a str, cut: fn(&str, usize) -> Option<&str>) -> impl Iterator<Item = usize> {
        let lengths = self.lengths.range(..=text.len());
        lengths.filter_map(move |length| self.rules.get(cut(text, *length)?)).flatten().copied()
    }
}

impl Rules {
    pub fn new(all: Vec<Rule>) -> Self {
        let mut rules = Self::default();
        for (number, rule) in all.iter().enumerate() {
            match (rule.pattern.host(), rule.pattern.ends()) {
                (Some(host), _) => rules.by_host.entry(without_www(host).to_owned()).or_default().push(number),
                (None, (start, end)) if start.len() >= end.len() => rules.by_start.add(start, number),
                (None, (_, end)) => rules.by_end.add(end, number),
            }
        }
        Self { all, ..rules }
    }

    pub fn accept(&self, finding: Finding, url: &str, site: &Site) -> bool {
        !self.all.is_empty() && !self.accepting(finding, url, site).is_empty()
    }

    /// The numbers of the rules that accept an issue.
    pub fn accepting(&self, finding: Finding, url: &str, site: &Site) -> Vec<usize> {
        let forms = UrlForms::new(url, site);
        let mut numbers = self.by_host.get(without_www(forms.host())).cloned().unwrap_or_default();
        for form in forms.all() {
            let by_start = self.by_start.candidates(form, |text, length| text.get(..length));
            let by_end = self.by_end.candidates(form, |text, length| text.get(text.len() - length..));
            numbers.extend(by_start.chain(by_end).filter(|number| self.all[*number].pattern.matches(form)));
        }
        numbers.retain(|number| self.all[*number].finding.as_ref().is_none_or(|code| code == finding.code()));
        numbers
    }

    /// Only a rule with the alert's own name and its host accepts it, so that no broad rule hides a break-in.
    pub fn accept_alert(&self, name: &str, host: &str) -> bool {
        let mut for_the_host = self.by_host.get(without_www(host)).into_iter().flatten();
        for_the_host.any(|number| self.all[*number].finding.as_deref() == Some(name))
    }

    pub fn are_same_as(&self, other: &Self) -> bool {
        self.all.iter().collect::<HashSet<&Rule>>() == other.all.iter().collect()
    }
}

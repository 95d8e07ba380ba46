//! Holds issues against the rules that accept them, without trying every rule on every issue.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::table::Finding;
use crate::link::{Site, UrlForms};
use crate::read::Rule;

#[derive(Debug, Default)]
pub struct Rules {
    pub all: Vec<Rule>,
    /// Each rule stands in one of the two, under the longer of its pattern's ends.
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
        let (mut by_start, mut by_end) = (Index::default(), Index::default());
        for (number, rule) in all.iter().enumerate() {
            match rule.pattern.ends() {
                (start, end) if start.len() >= end.len() => by_start.add(start, number),
                (_, end) => by_end.add(end, number),
            }
        }
        Self { all, by_start, by_end }
    }

    /// The numbers of those that accept an issue.
    pub fn accepting(&self, finding: Finding, url: &str, site: &Site) -> Vec<usize> {
        let mut numbers = Vec::new();
        for form in UrlForms::new(url, site).all() {
            let by_start = self.by_start.candidates(form, |text, length| text.get(..length));
            let by_end = self.by_end.candidates(form, |text, length| text.get(text.len() - length..));
            numbers.extend(by_start.chain(by_end).filter(|number| {
                let rule = &self.all[*number];
                rule.finding.as_ref().is_none_or(|code| code == finding.code()) && rule.pattern.matches(form)
            }));
        }
        numbers
    }
}

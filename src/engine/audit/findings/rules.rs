//! Holds issues against the rules that accept them, without trying every rule on every issue.

use foldhash::{HashMap, HashSet};

use super::table::Finding;
use crate::link::host::without_www;
use crate::link::{Sieve, Site, UrlForms};
use crate::read::Rule;

/// The sieve needs only one piece of a pattern, and chooses it among this many.
const SIEVED_PIECES: usize = 16;

#[derive(Debug, Default)]
pub struct Rules {
    pub all: Vec<Rule>,
    /// These are the rules for a bare host, under that host without `www.`.
    by_host: HashMap<String, Vec<usize>>,
    /// These are the rules for one URL or path, under that text.
    by_text: HashMap<String, Vec<usize>>,
    with_stars: Sieve,
}

impl Rules {
    pub fn new(all: Vec<Rule>) -> Self {
        let (mut rules, mut with_stars) = (Self::default(), Vec::new());
        for (number, rule) in all.iter().enumerate() {
            match (rule.pattern.host(), rule.pattern.literal()) {
                (Some(host), _) => rules.by_host.entry(without_www(host).to_owned()).or_default().push(number),
                (None, Some(text)) => rules.by_text.entry(text.to_owned()).or_default().push(number),
                (None, None) => {
                    let pieces: Vec<String> = rule.pattern.pieces().take(SIEVED_PIECES).map(String::from).collect();
                    with_stars.push((number, pieces));
                }
            }
        }
        let with_stars: Vec<_> = with_stars.iter().map(|(number, pieces)| (*number, pieces.as_slice())).collect();
        Self { with_stars: Sieve::new(&with_stars), all, ..rules }
    }

    pub fn accept(&self, finding: Finding, url: &str, site: &Site) -> bool {
        !self.all.is_empty() && !self.accepting(finding, url, site).is_empty()
    }

    /// Returns the numbers of the rules that accept an issue.
    pub fn accepting(&self, finding: Finding, url: &str, site: &Site) -> Vec<usize> {
        let forms = UrlForms::new(url, site);
        let mut numbers = self.by_host.get(without_www(forms.host())).cloned().unwrap_or_default();
        for form in forms.all() {
            numbers.extend(self.by_text.get(form).into_iter().flatten());
            let candidates = self.with_stars.candidates(form).into_iter();
            numbers.extend(candidates.filter(|number| self.all[*number].pattern.matches(form)));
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

//! The options that stay with a site from one report to the next: its lists, and its rules that accept issues.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use chrono::NaiveDate;
use indexmap::IndexSet;

use super::{OPTIONS, OptionRow, Options};
use crate::link::{Pattern, url_pattern};
use crate::read::observed::Observed;
use crate::say;
use crate::words::{Problem, quote};

/// The values of remembered lists, each under its option's key. Stored data uses these keys, so they never change.
pub type Lists = BTreeMap<String, Vec<String>>;

/// An option such as `old:` is remembered as a list. A request's own values replace the remembered ones.
#[derive(Debug)]
pub struct RememberedList {
    /// A note calls one value by this noun, such as "old host".
    pub noun: &'static str,
    pub values: fn(&Options) -> &[String],
    pub values_mut: fn(&mut Options) -> &mut Vec<String>,
}

impl RememberedList {
    pub fn all() -> impl Iterator<Item = (&'static OptionRow, &'static Self)> {
        OPTIONS.iter().filter_map(|option| Some((option, option.remembered.as_ref()?)))
    }
}

impl Options {
    /// Returns every list that can be remembered, including the empty ones.
    pub fn lists(&self) -> Lists {
        RememberedList::all().map(|(option, list)| (option.key(), (list.values)(self).to_vec())).collect()
    }

    /// Returns options that apply exactly these lists, whatever is remembered.
    pub fn with_only(mut lists: Lists) -> Self {
        let mut options = Self::default();
        for (option, list) in RememberedList::all() {
            *(list.values_mut)(&mut options) = lists.remove(&option.key()).unwrap_or_default();
            options.ended_lists.insert(option.key());
        }
        options
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SiteOptions {
    /// An empty list has no entry here, so that equal options compare as equal.
    lists: Lists,
    /// Unlike the lists, rules add up from one request to the next.
    pub accept: Vec<Rule>,
}

impl SiteOptions {
    /// Rules are stored under this key, beside the keys of the lists.
    pub const RULES_KEY: &str = "accept";

    /// Adds a value as a store holds it. A rule that does not parse is left out.
    pub fn add_stored(&mut self, key: &str, value: String) {
        if key == Self::RULES_KEY {
            self.accept.extend(value.parse());
        } else {
            self.lists.entry(key.to_owned()).or_default().push(value);
        }
    }

    pub fn list(&self, option: &OptionRow) -> &[String] {
        self.lists.get(&option.key()).map_or(&[], Vec::as_slice)
    }

    /// Returns the remembered options that a request's own options neither replace nor end.
    pub fn left_standing_by(&self, own: &Options) -> Self {
        let mut standing = self.clone();
        for (option, list) in RememberedList::all() {
            if own.ended_lists.contains(&option.key()) || !(list.values)(own).is_empty() {
                standing.lists.remove(&option.key());
            }
        }
        if own.has_no_accept {
            standing.accept.clear();
        }
        standing
    }

    /// Returns what is remembered after a request with these options.
    pub fn changed_by(&self, own: &Options) -> Self {
        let mut changed = self.left_standing_by(own);
        for (key, values) in own.lists().into_iter().filter(|(_, values)| !values.is_empty()) {
            changed.lists.insert(key, without_repeats(values));
        }
        changed.accept = without_repeats([changed.accept, own.accept.clone()].concat());
        changed
    }

    pub fn into_options(self) -> Options {
        Options { accept: self.accept, ended_lists: Default::default(), ..Options::with_only(self.lists) }
    }
}

fn without_repeats<T: std::hash::Hash + Eq>(values: Vec<T>) -> Vec<T> {
    values.into_iter().collect::<IndexSet<T>>().into_iter().collect()
}

const ANY: &str = "*";
const UNTIL: &str = " until ";

/// A rule that accepts issues as known: `FINDING [PATTERN] [until DATE]`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Rule {
    /// The code of a finding, or `None` for any finding.
    pub finding: Option<String>,
    pub pattern: Pattern,
    /// The last day on which the rule holds.
    pub until: Option<NaiveDate>,
}

impl Rule {
    pub fn holds_on(&self, date: NaiveDate) -> bool {
        self.until.is_none_or(|last| date <= last)
    }
}

impl FromStr for Rule {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let refusal =
            || Problem::invalid(say!("{} is not a rule such as `broken /shop/* until 2027-03-01`.", quote(text)));
        let words = text.split_whitespace().collect::<Vec<&str>>().join(" ");
        let (words, until) = match words.rsplit_once(UNTIL) {
            Some((words, date)) => (words, Some(date.parse::<Observed>()?.date)),
            None => (words.as_str(), None),
        };
        let (code, pattern) = words.split_once(' ').unwrap_or((words, ANY));
        let is_code = !code.is_empty() && code.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
        if !is_code && code != ANY {
            return Err(refusal());
        }
        Ok(Self {
            finding: is_code.then(|| code.to_lowercase()),
            pattern: url_pattern(pattern).ok_or_else(refusal)?,
            until,
        })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.finding.as_deref().unwrap_or(ANY))?;
        if self.pattern != Pattern::new(ANY) {
            write!(f, " {}", self.pattern)?;
        }
        self.until.map_or(Ok(()), |date| write!(f, "{UNTIL}{date}"))
    }
}

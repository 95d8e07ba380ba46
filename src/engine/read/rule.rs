//! A rule that accepts issues as known: `FINDING [PATTERN] [until DATE]`.

use std::fmt;
use std::str::FromStr;

use chrono::NaiveDate;

use super::observed::Observed;
use crate::link::{Pattern, url_pattern};
use crate::say;
use crate::words::{Problem, quote};

const ANY: &str = "*";
const UNTIL: &str = " until ";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Rule {
    /// The code of a finding. `None` stands for any.
    pub finding: Option<String>,
    pub pattern: Pattern,
    /// The last day on which it holds.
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

//! When a crawl was made, as a `date:` line, a cell or a file's name gives it.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime};
use serde::{Serialize, Serializer};

use crate::say;
use crate::words::{Problem, quote};

/// A number that would be a date in another year is taken for an id.
const LIKELY_YEARS: std::ops::Range<i32> = 2000..2100;
const WORDED_DATES: [&str; 4] = ["%d %B %Y", "%B %d, %Y", "%B %d %Y", "%d-%B-%Y"];

/// A date, and perhaps a time, by the sender's own clock. Crawlers do not name their time zone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Observed {
    pub date: NaiveDate,
    time: Option<NaiveTime>,
}

impl Observed {
    pub fn at_millis(millis: i64) -> Self {
        let moment = DateTime::from_timestamp(millis.div_euclid(1000), 0).unwrap_or_default();
        Self { date: moment.date_naive(), time: Some(moment.time()) }
    }

    pub fn millis(self) -> i64 {
        NaiveDateTime::new(self.date, self.time.unwrap_or_default()).and_utc().timestamp_millis()
    }

    /// Returns whether this is known to be earlier than `other`. Within one day, that needs a time on both sides.
    pub fn is_surely_before(self, other: Self) -> bool {
        self.date < other.date || (self.time.is_some() && self < other)
    }

    /// Finds the last date in a text that starts with its year, as in `2026-08-27_22-21-09`, `2025.11.19` or
    /// `20261207`.
    pub fn in_text(text: &str) -> Option<Self> {
        let numbers: Vec<&str> = text.split(|c: char| !c.is_ascii_digit()).collect();
        (0..numbers.len()).rev().find_map(|start| Self::at_start_of(&numbers[start..]))
    }

    /// Finds a date such as `07-12-2026` in a text, and returns it read with the day first and with the month first.
    pub fn with_the_year_last(text: &str) -> [Option<NaiveDate>; 2] {
        let numbers: Vec<u32> =
            text.split(|c: char| !c.is_ascii_digit()).map(|digits| digits.parse().unwrap_or(0)).collect();
        let both_readings = |&[first, second, year]: &[u32; 3]| {
            let year = Some(year as i32).filter(|year| LIKELY_YEARS.contains(year))?;
            let day_first = NaiveDate::from_ymd_opt(year, second, first);
            let month_first = NaiveDate::from_ymd_opt(year, first, second);
            (day_first.is_some() || month_first.is_some()).then_some([day_first, month_first])
        };
        numbers.array_windows().rev().find_map(both_readings).unwrap_or_default()
    }

    /// Reads a date, and any time after it, from the runs of digits in a text.
    fn at_start_of(numbers: &[&str]) -> Option<Self> {
        let (date, rest) = match numbers {
            [year, month, day, rest @ ..] if [year.len(), month.len(), day.len()] == [4, 2, 2] => {
                (numbers[..3].concat(), rest)
            }
            [date, rest @ ..] if date.len() == "20261207".len() => ((*date).to_owned(), rest),
            _ => return None,
        };
        let date =
            NaiveDate::parse_from_str(&date, "%Y%m%d").ok().filter(|date| LIKELY_YEARS.contains(&date.year()))?;
        let time = match rest {
            [hour, minute, second, ..] if [hour.len(), minute.len(), second.len()] == [2; 3] => rest[..3].concat(),
            [hour, minute, ..] if [hour.len(), minute.len()] == [2; 2] => format!("{hour}{minute}00"),
            [time, ..] if time.len() == "222109".len() => (*time).to_owned(),
            _ => String::new(),
        };
        Some(Self { date, time: NaiveTime::parse_from_str(&time, "%H%M%S").ok() })
    }
}

/// `07/12/2026` is refused, because it means December in London and July in New York.
impl FromStr for Observed {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let is_numeric = text.starts_with('2') && text.chars().all(|c| c.is_ascii_digit() || "-./:+ TZ_".contains(c));
        let worded = || {
            let date = WORDED_DATES.iter().find_map(|format| NaiveDate::parse_from_str(text, format).ok())?;
            LIKELY_YEARS.contains(&date.year()).then_some(Self { date, time: None })
        };
        let observed = is_numeric.then(|| Self::in_text(text)).flatten().or_else(worded);
        observed.ok_or_else(|| Problem::invalid(say!("{} is not a date such as `2026-12-07`.", quote(text))))
    }
}

impl fmt::Display for Observed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.date.fmt(f)?;
        self.time.map_or(Ok(()), |time| write!(f, "T{time}"))
    }
}

impl Serialize for Observed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_found_in_names() {
        for (name, expected) in [
            ("acme_27-aug-2026_links_2026-08-27_22-21-09.csv", Some("2026-08-27T22:21:09")),
            ("2025.11.19.17.43.39/all_outlinks.csv", Some("2025-11-19T17:43:39")),
            ("week 2 20261207.csv", Some("2026-12-07")),
            ("crawl-2026-12-07 (1).csv", Some("2026-12-07")),
            ("export-12345678.csv", None),
            ("07-12-2026.csv", None),
            ("2026-13-01.csv", None),
        ] {
            assert_eq!(Observed::in_text(name).map(|found| found.to_string()).as_deref(), expected, "{name}");
        }
    }

    #[test]
    fn a_typed_date_is_read_only_if_it_is_plain() {
        for text in ["2026-12-07", "2026/12/07", "7 Dec 2026", "7 December 2026", "December 7, 2026"] {
            assert_eq!(text.parse::<Observed>().unwrap().to_string(), "2026-12-07", "{text}");
        }
        for text in ["2026-12-07T09:30:00", "2026-12-07 09:30", "2026-12-07T09:30:00+01:00"] {
            assert_eq!(text.parse::<Observed>().unwrap().to_string(), "2026-12-07T09:30:00", "{text}");
        }
        for text in ["07/12/2026", "last week", "after 2026-12-07", "7 Dec 26", ""] {
            assert!(text.parse::<Observed>().is_err(), "{text}");
        }
    }
}

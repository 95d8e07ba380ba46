//! The lines about history. Lists had such headings before they meant anything, so a bad one is only skipped.

use crate::link::Site;
use crate::read::observed::Observed;
use crate::read::options::yes_or_no;
use crate::read::skip::Skip;

/// Each with the host of its site.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    History(Option<String>),
    Forget(Option<String>),
}

#[derive(Debug, PartialEq, Eq)]
pub enum MemoryLine {
    Date(Observed),
    Remember(bool),
    Command(Command),
}

pub const NAMES: [&str; 4] = ["date", "remember", "history", "forget"];

/// `None` for any other name.
pub fn parse(name: &str, value: &str) -> Option<Result<MemoryLine, Skip>> {
    let name = NAMES.into_iter().find(|known| known.eq_ignore_ascii_case(name))?;
    let (line, takes) = match name {
        "date" => (value.parse().ok().map(MemoryLine::Date), "a date such as 2026-12-07"),
        "remember" => (yes_or_no(name, value).ok().map(MemoryLine::Remember), "yes or no"),
        "history" => (host_in(value).map(Command::History).map(MemoryLine::Command), A_SITE),
        _ => (host_in(value).map(Command::Forget).map(MemoryLine::Command), A_SITE),
    };
    Some(line.ok_or(Skip::BadValue { name, takes }))
}

const A_SITE: &str = "a site such as example.com";

/// `Some(None)` where no site is named.
fn host_in(value: &str) -> Option<Option<String>> {
    if value.is_empty() {
        return Some(None);
    }
    let host = value.parse::<Site>().ok()?.host().to_owned();
    (host.contains(['.', ':']) || host == "localhost").then_some(Some(host))
}

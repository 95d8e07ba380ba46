//! `history:` and `forget:`. One that names no site may be a heading ("History: our story"), so it is skipped.

use crate::link::Site;
use crate::read::skip::Skip;

/// A `history:` or `forget:` line. Each variant holds the host of the site that it names, if it names one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    History(Option<String>),
    Forget(Option<String>),
}

type Make = fn(Option<String>) -> Command;

pub const COMMANDS: [(&str, Make); 2] = [("history", Command::History), ("forget", Command::Forget)];

/// `None` if the name is no command's.
pub fn parse(name: &str, value: &str) -> Option<Result<Command, Skip>> {
    let (name, make) = COMMANDS.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some(host_in(value).map(make).ok_or(Skip::BadValue { name, takes: "a site such as example.com" }))
}

/// `Some(None)` where no site is named.
fn host_in(value: &str) -> Option<Option<String>> {
    if value.is_empty() {
        return Some(None);
    }
    let host = value.parse::<Site>().ok()?.host().to_owned();
    (host.contains(['.', ':']) || host == "localhost").then_some(Some(host))
}

//! Decides what a JSON file is. Most JSON has a URL somewhere, and is still no list of links.

use super::outline::Outline;
use super::parser::parse;
use super::records::{self, RowsAt};
use super::{lychee, request};
use crate::budget::Budget;
use crate::read::refusal::Seems;
use crate::read::table::{self, SITEONE};
use crate::read::typed::Head;
use crate::say;
use crate::scratch::Blob;
use crate::words::{Note, Outcome, Problem, quote, some_of};

/// A reply names at most this many arrays.
const NAMED_ARRAYS: usize = 10;
/// These keys name an array of rows, without saying what the rows are.
const ROWS_NAMES: [&str; 9] = ["data", "results", "result", "rows", "records", "items", "pages", "edges", "value"];
const LINKS_NAME_ENDINGS: [&str; 3] = ["links", "urls", "hrefs"];

pub enum Found {
    Request { head: Box<Head>, notes: Vec<Note> },
    Lychee,
    Firecrawl,
    Records { table: Box<table::Found>, rows: Blob },
}

/// The kinds of JSON file that are told apart.
#[derive(Debug, PartialEq, Eq)]
enum Make {
    Request,
    Lychee,
    Firecrawl,
    SiteOne,
    Records(RowsAt),
    /// These records count only if they name both ends of a link.
    DoubtfulRecords(RowsAt),
    SeveralRequests,
    SeveralArrays,
    Foreign(Seems),
}

/// Returns whether a text starts as JSON, and not as `[a Markdown link](…)`.
pub fn is_json(start: &str) -> bool {
    start.starts_with('{')
        || start.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '"', ']', '[']))
}

/// Returns whether JSON follows a comment or a Markdown fence.
pub fn is_wrapped(start: &str) -> bool {
    let is_wrapping = |line: &&str| ["```", "// ", "/*", "# "].iter().any(|mark| line.starts_with(mark));
    let first = start.lines().map(str::trim).find(|line| !line.is_empty() && !is_wrapping(line));
    first.is_some_and(|line| line == "[" || is_json(line))
}

pub fn recognise(blob: &Blob, budget: &Budget) -> Outcome<Found> {
    let outline = parse(blob, budget, Outline::read)?;
    let make = make_of(&outline);
    let (place, profile) = match &make {
        Make::Request => {
            return request::read_head(blob, budget).map(|(head, notes)| Found::Request { head: head.into(), notes });
        }
        Make::Lychee => return Ok(Found::Lychee),
        Make::Firecrawl => return Ok(Found::Firecrawl),
        Make::SiteOne => (RowsAt::Under("results".to_owned()), Some(&SITEONE)),
        Make::Records(place) | Make::DoubtfulRecords(place) => (place.clone(), None),
        Make::SeveralRequests => {
            return Err(Problem::invalid("The file holds more than one JSON request. Send one a file.").into());
        }
        Make::SeveralArrays => {
            let names = some_of(outline.arrays.iter().take(NAMED_ARRAYS), outline.arrays.len() as u64);
            return Err(Problem::invalid(say!("Which array holds the links: {}? Send only that one.", names)).into());
        }
        Make::Foreign(seems) => return Err((*seems).into()),
    };
    let stored = records::store(&place, blob, budget)?;
    let found = table::find_in_records(&stored.rows, stored.keys, profile, budget);
    let names_sources = found.as_ref().is_ok_and(|found| found.table.layout.source.is_some());
    if matches!(make, Make::DoubtfulRecords(_)) && !names_sources {
        return Err(Seems::OtherJson.into());
    }
    let mut found = found?;
    if !found.table.layout.profile.is_export() {
        if let RowsAt::Under(name) = &place {
            found.notes.push(Note::routine(say!("Only the array {} was read.", quote(name))));
        }
        found.notes.extend(stored.nested.doubt("Objects inside a row were not read"));
    }
    Ok(Found::Records { table: found.into(), rows: stored.rows })
}

fn make_of(outline: &Outline) -> Make {
    if outline.has("urls") && !outline.has_more {
        return Make::Request;
    }
    if outline.has("urls") && outline.has("domain") {
        return Make::SeveralRequests;
    }
    if outline.keys.iter().any(|key| lychee::lists_links(key)) {
        return Make::Lychee;
    }
    if outline.has_firecrawl_page {
        return Make::Firecrawl;
    }
    if outline.has("crawler") && outline.has("results") {
        return Make::SiteOne;
    }
    if outline.has("lighthouseVersion") || outline.has("lighthouseResult") {
        return Make::Foreign(Seems::Lighthouse);
    }
    if outline.keys == ["log"] {
        return Make::Foreign(Seems::NetworkLog);
    }
    if !outline.is_object || outline.has_more || outline.has("links_url") {
        return Make::Records(RowsAt::TopLevel);
    }
    match outline.arrays.as_slice() {
        [] if outline.keys == ["url"] => Make::Records(RowsAt::TopLevel),
        [] => Make::DoubtfulRecords(RowsAt::TopLevel),
        [name] if may_name_links(name) => Make::Records(RowsAt::Under(name.clone())),
        [name] => Make::DoubtfulRecords(RowsAt::Under(name.clone())),
        names if names.iter().any(|name| may_name_links(name)) => Make::SeveralArrays,
        _ => Make::Foreign(Seems::OtherJson),
    }
}

fn may_name_links(array: &str) -> bool {
    let key = table::key(array);
    ROWS_NAMES.contains(&key.as_str()) || LINKS_NAME_ENDINGS.iter().any(|ending| key.ends_with(ending))
}

//! lychee's report: maps from a page to the links that were checked on it.

use super::parser::{Parser, parse};
use crate::budget::Budget;
use crate::link::Form;
use crate::read::raw::{Facts, RawLink, Reading, Sink};
use crate::read::skip::Skip;
use crate::read::table;
use crate::say;
use crate::scratch::Blob;
use crate::words::{Note, Outcome, Problem, grouped};

/// Returns whether this map of a report lists links. The maps of suggestions and redirects only repeat them.
pub fn lists_links(name: &str) -> bool {
    matches!(
        name,
        "success_map" | "error_map" | "fail_map" | "excluded_map" | "timeout_map" | "unsupported_map" | "unknown_map"
    )
}

pub fn read(blob: &Blob, sink: &mut impl Sink, budget: &Budget) -> Outcome<Reading> {
    parse(blob, budget, |parser| read_report(parser, sink))
}

fn read_report(parser: &mut Parser<'_>, sink: &mut impl Sink) -> Outcome<Reading> {
    let (mut checked, mut listed): (u64, u64) = (0, 0);
    parser.members(|parser, name| {
        if name == "total" {
            checked = parser.scalar()?.and_then(|total| total.parse().ok()).unwrap_or_default();
            return Ok(());
        }
        if !lists_links(name) {
            return parser.skip();
        }
        parser.members(|parser, source| {
            parser.items(|parser| {
                listed += 1;
                read_link(parser, source, sink)?;
                if sink.has_enough() {
                    parser.stop();
                }
                Ok(())
            })
        })
    })?;
    if parser.has_next()? {
        return Err(Problem::invalid("The file holds more than one lychee report. Send one a file.").into());
    }
    let mut notes = vec![Note::routine("lychee lists a URL once for each page, images and scripts too.")];
    if checked > listed {
        notes.push(Note::doubt(say!(
            "lychee checked {} links, but its report lists only {}. Run it in verbose mode to list more.",
            grouped(checked),
            grouped(listed)
        )));
    }
    Ok(Reading { notes, ..Reading::of(listed) })
}

fn read_link(parser: &mut Parser<'_>, source: &str, sink: &mut impl Sink) -> Outcome<()> {
    parser.peek()?;
    let (line, mut url, mut status) = (parser.line(), None, None);
    parser.members(|parser, name| match name {
        "url" => parser.scalar().map(|text| url = text),
        "status" => parser.members(|parser, name| match name {
            "code" => parser.scalar().map(|code| status = code.as_deref().and_then(table::status)),
            _ => parser.skip(),
        }),
        _ => parser.skip(),
    })?;
    let facts = Facts { status, form: Some(Form::Unknown), ..Facts::default() };
    match &url {
        Some(url) => sink.link(RawLink { line, url, source, facts, ..RawLink::default() }),
        None => sink.skip(line, source, Skip::EmptyEntry),
    }
}

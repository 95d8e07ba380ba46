//! Reads what the link checker lychee writes: its dump of links, and its JSON report.

use super::chunks::for_each_line;
use super::json::{Parser, parse};
use super::lines::TextLine;
use super::raw::{LinkFacts, RawLink, Reading, Sink};
use super::skip::Skip;
use super::table;
use crate::budget::Budget;
use crate::link::{Form, scheme_of};
use crate::say;
use crate::scratch::Blob;
use crate::words::{Note, Outcome, Problem, grouped};

const LINES_LOOKED_AT: usize = 5;

pub fn is_dump(start: &str) -> bool {
    // A typed list may have remarks in brackets too, but it does not name a page or a file on every line.
    let names_source =
        |line: &str| parse_dump_line(line).is_some_and(|(_, source)| source.contains(['/', '.']) || source == "stdin");
    let mut lines = start.lines().filter(|line| !line.trim().is_empty()).take(LINES_LOOKED_AT).peekable();
    lines.peek().is_some() && lines.all(names_source)
}

/// Reads the output of `lychee --dump -v`, whose lines are `URL (SOURCE) [excluded]`. Without `-v`, the dump is a plain
/// list.
pub fn read_dump(blob: &Blob, sink: &mut impl Sink, budget: &Budget) -> Outcome<Reading> {
    let facts = LinkFacts { form: Some(Form::Unknown), ..LinkFacts::default() };
    let mut consumed = 0;
    for_each_line(blob, budget, |TextLine { number: line, text, is_unterminated }| {
        if text.trim().is_empty() {
            return Ok(true);
        }
        consumed += 1;
        match parse_dump_line(text) {
            Some((url, source)) => sink.link(RawLink { line, url, source, facts, ..RawLink::default() })?,
            None if is_unterminated => return Err(Problem::corrupt(say!("line {} breaks off", line)).into()),
            None => sink.skip(line, text, Skip::NotDumpLine)?,
        }
        Ok(!sink.has_enough())
    })?;
    Ok(Reading::new(consumed))
}

fn parse_dump_line(line: &str) -> Option<(&str, &str)> {
    let (url, rest) = line.trim().split_once(" (")?;
    let source = rest.trim_end_matches("[excluded]").trim_end().strip_suffix(')')?;
    (scheme_of(url).is_some() && !url.contains(' ')).then_some((url, source))
}

/// Returns whether this map of a report lists links. The maps of suggestions and redirects only repeat them.
pub fn lists_links(name: &str) -> bool {
    matches!(
        name,
        "success_map" | "error_map" | "fail_map" | "excluded_map" | "timeout_map" | "unsupported_map" | "unknown_map"
    )
}

/// Reads the JSON report, whose maps lead from each page to the links that were checked on it.
pub fn read_json(blob: &Blob, sink: &mut impl Sink, budget: &Budget) -> Outcome<Reading> {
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
    Ok(Reading { notes, ..Reading::new(listed) })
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
    let facts = LinkFacts { status, form: Some(Form::Unknown), ..LinkFacts::default() };
    match &url {
        Some(url) => sink.link(RawLink { line, url, source, facts, ..RawLink::default() }),
        None => sink.skip(line, source, Skip::EmptyEntry),
    }
}

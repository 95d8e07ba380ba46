//! `lychee --dump -v`: `URL (SOURCE) [excluded]`. Without `-v` the dump is a plain list.

use super::chunks::for_each_line;
use super::lines::TextLine;
use super::raw::{Facts, RawLink, Reading, Sink};
use super::skip::Skip;
use crate::budget::Budget;
use crate::link::{Form, scheme_of};
use crate::say;
use crate::scratch::Blob;
use crate::words::{Outcome, Problem};

const LINES_LOOKED_AT: usize = 5;

pub fn is_dump(start: &str) -> bool {
    // A typed list may have remarks in brackets too, but it does not name a page or a file on every line.
    let names_source =
        |line: &str| parse(line).is_some_and(|(_, source)| source.contains(['/', '.']) || source == "stdin");
    let mut lines = start.lines().filter(|line| !line.trim().is_empty()).take(LINES_LOOKED_AT).peekable();
    lines.peek().is_some() && lines.all(names_source)
}

pub fn read(blob: &Blob, sink: &mut impl Sink, budget: &Budget) -> Outcome<Reading> {
    let facts = Facts { form: Some(Form::Unknown), ..Facts::default() };
    let mut consumed = 0;
    for_each_line(blob, budget, |TextLine { number: line, text, is_unterminated }| {
        if text.trim().is_empty() {
            return Ok(true);
        }
        consumed += 1;
        match parse(text) {
            Some((url, source)) => sink.link(RawLink { line, url, source, facts, ..RawLink::default() })?,
            None if is_unterminated => return Err(Problem::corrupt(say!("line {} breaks off", line)).into()),
            None => sink.skip(line, text, Skip::NotDumpLine)?,
        }
        Ok(!sink.has_enough())
    })?;
    Ok(Reading::of(consumed))
}

fn parse(line: &str) -> Option<(&str, &str)> {
    let (url, rest) = line.trim().split_once(" (")?;
    let source = rest.trim_end_matches("[excluded]").trim_end().strip_suffix(')')?;
    (scheme_of(url).is_some() && !url.contains(' ')).then_some((url, source))
}

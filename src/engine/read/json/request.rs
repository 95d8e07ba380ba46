//! Reads `{"domain": "…", "urls": ["…"]}`. A program wrote it, so a bad item fails the request and is never skipped.

use struson::reader::ValueType;

use super::parser::{Parser, parse};
use crate::budget::Budget;
use crate::read::options::OptionRow;
use crate::read::raw::{RawLink, Reading, Sink};
use crate::read::typed::{DomainLine, Head};
use crate::say;
use crate::scratch::Blob;
use crate::words::{Mentions, Note, Outcome, Problem};

pub fn read_head(blob: &Blob, budget: &Budget) -> Outcome<(Head, Vec<Note>)> {
    let mut head = Head::default();
    let mut unknown = Mentions::default();
    parse(blob, budget, |parser| {
        parser.members(|parser, name| match (name, parser.peek()?) {
            ("domain", ValueType::String) if head.domain.is_none() => {
                head.domain = Some(DomainLine::labelled(parser.line(), &parser.scalar()?.unwrap_or_default())?);
                Ok(())
            }
            ("domain", _) => Err(Problem::invalid("`domain` must be given once, as a string.").into()),
            ("urls", ValueType::Array) => {
                head.has_links = true;
                parser.skip()
            }
            ("urls", _) => Err(Problem::invalid("`urls` must be an array of strings.").into()),
            _ => match OptionRow::with_key(name) {
                Some(option) => for_each_value(parser, |value| option.set(&mut head.options, value)),
                None => {
                    unknown.add(name);
                    for_each_value(parser, |value| OptionRow::check_unknown_key(name, value))
                }
            },
        })?;
        match parser.has_next()? {
            true => Err(Problem::invalid("Something follows the JSON request. Send one at a time.").into()),
            false => Ok(()),
        }
    })?;
    Ok((head, unknown.doubt("Ignored these keys").into_iter().collect()))
}

/// Calls `take` for each item of an array, once for any other value, and never for a null.
fn for_each_value(parser: &mut Parser<'_>, mut take: impl FnMut(&str) -> Result<(), Problem>) -> Outcome<()> {
    let mut take_one = |parser: &mut Parser<'_>| {
        if parser.peek()? == ValueType::Null {
            return parser.skip();
        }
        Ok(take(&parser.scalar()?.unwrap_or_default())?)
    };
    if parser.peek()? == ValueType::Array { parser.items(take_one) } else { take_one(parser) }
}

pub fn read(blob: &Blob, sink: &mut impl Sink, budget: &Budget) -> Outcome<Reading> {
    let mut index: u64 = 0;
    let mut take = |parser: &mut Parser<'_>| {
        let is_string = parser.peek()? == ValueType::String;
        let (line, url) = (parser.line(), parser.scalar()?.unwrap_or_default());
        if !is_string || url.trim().is_empty() {
            let fault = if is_string { "is empty" } else { "is not a string" };
            return Err(Problem::invalid(say!("Item {} of `urls` (`urls[{}]`) {}.", index + 1, index, fault)).into());
        }
        index += 1;
        sink.link(RawLink { line, url: &url, ..RawLink::default() })?;
        if sink.has_enough() {
            parser.stop();
        }
        Ok(())
    };
    parse(blob, budget, |parser| {
        parser.members(|parser, name| if name == "urls" { parser.items(&mut take) } else { parser.skip() })
    })?;
    Ok(Reading::new(index))
}

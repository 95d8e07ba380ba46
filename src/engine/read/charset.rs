//! The charset that an HTML page or an XML file declares. Nothing is guessed from its other bytes.

use std::io::Read;
use std::ops::ControlFlow;

use encoding_rs::{Encoding, UTF_8};

use super::markup::{self, Tag, Token};
use crate::budget::Budget;
use crate::words::Outcome;

/// The standard asks for a declaration in the first 1,024 bytes, but browsers also follow a later one.
const START_BYTES: u64 = 8192;

/// `None` if the text declares no known charset, or UTF-8.
pub fn declared_in(bytes: impl Read, budget: &Budget) -> Outcome<Option<&'static Encoding>> {
    let mut declared = None;
    markup::walk(bytes.take(START_BYTES), budget, |token| {
        let label = match token {
            Token::Start(tag) if tag.name == "body" => return Ok(ControlFlow::Break(())),
            Token::Start(tag) if tag.name == "meta" => in_meta(tag),
            // An HTML tokenizer reads the XML declaration as a comment.
            Token::Comment(text) if text.starts_with("?xml") => value_of("encoding", text),
            _ => None,
        };
        declared = label.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
        Ok(if declared.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    // A declaration that could be read as ASCII is not in UTF-16, so browsers take that label for UTF-8.
    Ok(declared.map(Encoding::output_encoding).filter(|charset| *charset != UTF_8))
}

fn in_meta(tag: &Tag) -> Option<&str> {
    let is_content_type = tag.get("http-equiv").is_some_and(|name| name.eq_ignore_ascii_case("content-type"));
    tag.get("charset").or_else(|| value_of("charset", tag.get("content").filter(|_| is_content_type)?))
}

/// The value in `name=value` or `name="value"`.
fn value_of<'a>(name: &str, text: &'a str) -> Option<&'a str> {
    let after_name = text.get(text.to_ascii_lowercase().find(name)? + name.len()..)?;
    let value = after_name.trim_start().strip_prefix('=')?.trim_start_matches([' ', '"', '\'']);
    value.split([' ', '"', '\'', ';']).next()
}

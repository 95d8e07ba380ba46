//! A saved page: `a[href]` and `area[href]`, in `noscript` and SVG too.

use std::ops::ControlFlow;

use super::links::{Address, PageLinks};
use crate::budget::Budget;
use crate::read::markup::{self, Token};
use crate::read::raw::{Reading, Sink};
use crate::scratch::Blob;
use crate::words::{Note, Outcome, Problem};

pub fn read_html(blob: &Blob, address: Address<'_>, sink: &mut impl Sink, budget: &Budget) -> Outcome<Reading> {
    let mut page = PageLinks::new(address, sink);
    let mut is_body_open = false;
    markup::walk(blob.html_text(budget)?, budget, |token| {
        match token {
            Token::CutShort | Token::OpenComment => return Err(cut_short().into()),
            Token::Start(tag) if tag.name == "body" => is_body_open = true,
            Token::End("body" | "html") => is_body_open = false,
            _ => {}
        }
        page.take(token, 0)?;
        Ok(if page.sink.has_enough() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    page.close_link()?;
    let mut reading = Reading::of(page.consumed);
    if is_body_open {
        let note = "The page has no closing `body` or `html` tag. If it was cut short, links are missing.";
        reading.notes.push(Note::doubt(note));
    }
    Ok(reading)
}

pub fn cut_short() -> Problem {
    Problem::corrupt("it ends inside a tag, a comment or a script")
}

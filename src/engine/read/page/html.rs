//! A saved HTML page: its links, and what it says of its own address.

use std::ops::ControlFlow;

use super::links::{Address, PageLinks};
use crate::budget::Budget;
use crate::link::{Base, Site};
use crate::read::markup::{self, Tag, Token};
use crate::read::raw::{Reading, Sink};
use crate::read::typed::{DomainLine, Naming};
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
    let mut reading = Reading::new(page.consumed);
    if is_body_open {
        let note = "The page has no closing `body` or `html` tag. If it was cut short, links are missing.";
        reading.notes.push(Note::doubt(note));
    }
    Ok(reading)
}

pub fn cut_short() -> Problem {
    Problem::corrupt("it ends inside a tag, a comment or a script")
}

#[derive(Default)]
pub struct About {
    /// The `href` of the first `base` element that has one, wherever on the page that stands.
    pub base: String,
    has_base: bool,
    saved_from: Option<Stated>,
    canonical: Option<Stated>,
    og_url: Option<Stated>,
}

#[derive(Clone)]
struct Stated {
    line: u64,
    url: String,
}

impl About {
    pub fn read(blob: &Blob, budget: &Budget) -> Outcome<Self> {
        let mut about = Self::default();
        markup::walk(blob.html_text(budget)?, budget, |token| {
            match token {
                Token::Start(tag) => about.take_tag(tag),
                Token::Comment(comment) if about.saved_from.is_none() => about.saved_from = saved_from(comment),
                _ => {}
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(about)
    }

    fn take_tag(&mut self, tag: &Tag) {
        let stated = |attribute: &str| Some(Stated { line: tag.line, url: tag.get(attribute)?.trim().to_owned() });
        let is_og_url = || tag.get("property").or(tag.get("name")) == Some("og:url");
        match tag.name.as_str() {
            "base" if !self.has_base => {
                self.has_base = tag.get("href").is_some();
                self.base = stated("href").map(|base| base.url).unwrap_or_default();
            }
            "link" if self.canonical.is_none() && tag.has_rel("canonical") => self.canonical = stated("href"),
            "meta" if self.og_url.is_none() && is_og_url() => self.og_url = stated("content"),
            _ => {}
        }
    }

    /// Returns the page's own address. A browser rewrites a saved page's links for the address that it was saved from,
    /// so that address comes before a canonical.
    pub fn domain_line(&self, container_address: Option<&str>) -> Option<DomainLine> {
        let from_container = container_address.map(|url| Stated { line: 0, url: url.to_owned() });
        let candidates = [
            (from_container, Naming::SavedFrom),
            (self.saved_from.clone(), Naming::SavedFrom),
            (self.canonical.clone(), Naming::Canonical),
            (self.og_url.clone(), Naming::Canonical),
        ];
        candidates.into_iter().find_map(|(stated, naming)| {
            let Stated { line, url } = stated?;
            let absolute = url.strip_prefix("//").map_or_else(|| url.clone(), |rest| format!("https://{rest}"));
            let site = Site::at(Base::parse_web(&absolute)?);
            Some(DomainLine { line, text: url, site, naming, is_below_prose: false })
        })
    }
}

/// Reads the comment that Chrome and Edge add: `<!-- saved from url=(0020)https://example.com/ -->`.
fn saved_from(comment: &str) -> Option<Stated> {
    let (_length, url) = comment.trim().strip_prefix("saved from url=(")?.split_once(')')?;
    Some(Stated { line: 0, url: url.to_owned() })
}

//! One look into each document of a request, for all that planning needs to know of it.

use std::io;

use crate::budget::Budget;
use crate::link::{Base, Form, host};
use crate::read::{Command, Document, Head, Item, Options, RawLink, RowKind, Sink, SiteZip, Skip};
use crate::report::Failure;
use crate::say;
use crate::words::{Note, Outcome, ProblemKind, Stop, quote};

const NAMED_MISTAKES: usize = 3;

pub enum Probed {
    File { document: Box<Document>, has_links: bool },
    Envelope(Box<ProbedEnvelope>),
    SiteZip(Box<SiteZip>),
    Unread(Failure),
}

pub struct ProbedEnvelope {
    pub body: Document,
    pub caption: Caption,
    pub subject: String,
    pub items: Vec<Probed>,
}

/// A caption is not counted, so its links and mistyped options are gathered here for the reply to mention.
#[derive(Default)]
pub struct Caption {
    pub links: u64,
    pub mistyped_options: Vec<Note>,
}

pub fn probe(items: Vec<Item>, budget: &Budget) -> io::Result<Vec<Probed>> {
    items.into_iter().map(|item| probe_item(item, budget)).collect()
}

fn probe_item(item: Item, budget: &Budget) -> io::Result<Probed> {
    Ok(match item {
        Item::Unread { origin, problem } => Probed::Unread(Failure { origin, problem }),
        Item::SiteZip(zip) => Probed::SiteZip(zip),
        Item::Document(document) => {
            let found =
                document.any_link(budget, |link| link.facts.kind == RowKind::Hyperlink || !link.source.is_empty());
            // A corrupt document may have had links, so it must get an error of its own.
            Probed::File { has_links: Stop::split(found)?.unwrap_or(true), document }
        }
        Item::Envelope(envelope) => {
            let mut caption = Caption::default();
            // A message that cannot be read gets its own report, which says why.
            if Stop::split(envelope.body.read(&mut caption, budget))?.is_err() {
                caption.links += 1;
            }
            let items = probe(envelope.items, budget)?;
            Probed::Envelope(ProbedEnvelope { body: envelope.body, caption, subject: envelope.subject, items }.into())
        }
    })
}

impl Probed {
    /// Returns whether the item, or any item inside it, will get a report or an error.
    pub fn may_have_links(&self) -> bool {
        match self {
            Self::File { has_links, .. } => *has_links,
            Self::Envelope(envelope) => envelope.caption.links > 0 || envelope.items.iter().any(Self::may_have_links),
            Self::SiteZip(_) => true,
            Self::Unread(failure) => failure.problem.kind != ProblemKind::NoLinks,
        }
    }

    /// Returns the command of a message that has no links, and brings no file with any.
    pub fn command(&self) -> Option<Command> {
        let Self::Envelope(envelope) = self else { return None };
        let command = envelope.body.head.command.clone().or_else(|| Head::from_text(&envelope.subject).command);
        if self.may_have_links() { None } else { command }
    }

    /// Returns the options of a message that has no links, if they are meant for an earlier request.
    pub fn follow_up(&self) -> Option<Options> {
        let Self::Envelope(envelope) = self else { return None };
        let options = &envelope.body.head.options;
        (options.are_a_follow_up() && !self.may_have_links()).then(|| options.clone())
    }

    pub fn has_file_named(&self, name: &str) -> bool {
        match self {
            Self::File { document, .. } => document.origin.name().eq_ignore_ascii_case(name),
            Self::Envelope(envelope) => envelope.items.iter().any(|item| item.has_file_named(name)),
            Self::SiteZip(zip) => zip.name.eq_ignore_ascii_case(name),
            Self::Unread(failure) => failure.origin.name().eq_ignore_ascii_case(name),
        }
    }
}

/// Returns whether any link needs a page to resolve against. A document that cannot be read passes, and reports that
/// later.
pub fn has_relative_link(document: &Document, budget: &Budget) -> io::Result<bool> {
    let found =
        document.any_link(budget, |link| !matches!(Form::of(link.url), Form::Absolute | Form::ProtocolRelative));
    Ok(Stop::split(found)?.unwrap_or(true))
}

/// Returns whether a row of any of the files has an end on this host.
pub fn touch_host(items: &[Probed], site: &str, budget: &Budget) -> io::Result<bool> {
    let is_on_site = |url: &str| {
        let without_scheme =
            || if host::starts_with_host(url) { Base::parse_web(&format!("https://{url}")) } else { None };
        Base::parse_web(url).or_else(without_scheme).is_some_and(|url| url.host() == site)
    };
    let touches = |document: &Document| -> io::Result<bool> {
        let found = document.any_link(budget, |link| is_on_site(link.url) || is_on_site(link.source));
        Ok(Stop::split(found)?.unwrap_or(false))
    };
    for item in items {
        let is_touched = match item {
            Probed::File { document, .. } => touches(document)?,
            Probed::Envelope(envelope) => touch_host(&envelope.items, site, budget)? || touches(&envelope.body)?,
            // A built site's links need not name its host, so they cannot show that a line is more than a footer.
            Probed::SiteZip(_) | Probed::Unread(_) => false,
        };
        if is_touched {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Sink for Caption {
    fn link(&mut self, _: RawLink<'_>) -> Outcome<()> {
        self.links += 1;
        Ok(())
    }

    fn skip(&mut self, _: u64, text: &str, why: Skip) -> Outcome<()> {
        if matches!(why, Skip::UnknownOption { .. } | Skip::BadValue { .. } | Skip::Command)
            && self.mistyped_options.len() < NAMED_MISTAKES
        {
            self.mistyped_options.push(Note::doubt(say!("The line {} is {}.", quote(text), why.explanation())));
        }
        Ok(())
    }
}

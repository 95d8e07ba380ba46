//! Decides which documents get a report, and what each inherits from the messages around it.

use std::io;

use super::probe::{Probed, ProbedEnvelope, has_relative_link, probe, touch_host};
use super::site::{self, SiteNames};
use crate::budget::Budget;
use crate::link::Site;
use crate::read::{Document, DomainLine, Head, Kind, Naming, Options, Origin, SiteZip};
use crate::report::{Failure, SiteFrom};
use crate::say;
use crate::words::{FrontEnd, Note, Problem, ProblemKind, Remedy, counted, quote};

/// A document inherits a site and options from the flags and the messages around it.
#[derive(Default, Clone)]
pub struct Inherited {
    pub named: SiteNames,
    pub answered_site: Option<Site>,
    pub options: Options,
    pub earlier_settings: Option<Head>,
    pub notes: Vec<Note>,
    pub front_end: FrontEnd,
}

impl Inherited {
    /// Returns what a document with the domain line `own` inherits, with the earlier message's settings applied or
    /// turned down.
    fn with_earlier_settings(&self, own: Option<&DomainLine>) -> Self {
        let mut inherited = self.clone();
        let Some(Head { domain, options, .. }) = inherited.earlier_settings.take() else { return inherited };
        let names_own_site = inherited.named.message.is_some() || own.is_some_and(|own| own.naming != Naming::Url);
        if domain.is_some() && names_own_site {
            inherited.notes.push(Note::doubt("This names its own site, so your message before it was not applied."));
            return inherited;
        }
        let site = domain.as_ref().map(|line| say!(", for {}", quote(line.site.host()))).unwrap_or_default();
        inherited.notes.push(Note::doubt(say!("Your message before this one was applied{}.", site)));
        inherited.named.message = inherited.named.message.or(domain);
        inherited.options = inherited.options.with_fallback(&options);
        inherited
    }
}

/// A document that is to be counted, with the site, options and notes that apply to it.
pub struct PlannedDocument {
    pub document: Document,
    pub options: Options,
    pub site: Option<(Site, SiteFrom)>,
    /// This site is used if neither `site` nor the rows name one.
    pub answered_site: Option<Site>,
    pub notes: Vec<Note>,
}

#[derive(Default)]
pub struct Plan {
    pub entries: Vec<Result<PlannedDocument, Failure>>,
    pub passed_over: Vec<Failure>,
}

/// A message that comes with files may be a list of its own, or only their caption.
#[derive(Debug, PartialEq, Eq)]
enum MessageRole {
    /// The message gets a report of its own.
    List,
    Caption,
    /// The message is a caption, and the reply says that its links were left out.
    CaptionWithLinks,
}

#[derive(Clone, Copy)]
struct MessageFacts {
    names_site: bool,
    has_links: bool,
    /// The message has a line that reads as a site, but was not accepted as one.
    has_stray_site: bool,
    is_comparison: bool,
    /// The message was typed into a field for links, so it is never a caption with a signature.
    is_from_form: bool,
}

fn role_beside_files(message: MessageFacts) -> MessageRole {
    if (message.names_site || message.is_from_form) && message.has_links && !message.is_comparison {
        MessageRole::List
    } else if message.has_links || message.has_stray_site {
        MessageRole::CaptionWithLinks
    } else {
        MessageRole::Caption
    }
}

/// When a message's domain line is believed. A crawler's footer or a signature must not become the site.
#[derive(Debug, PartialEq, Eq)]
enum SiteLineTrust {
    Always,
    IfRowsTouchIt,
    Never,
}

fn trust_in(naming: Naming, is_below_prose: bool) -> SiteLineTrust {
    match (naming, is_below_prose) {
        (Naming::Labelled, _) | (_, false) => SiteLineTrust::Always,
        (Naming::BareHost, true) => SiteLineTrust::IfRowsTouchIt,
        _ => SiteLineTrust::Never,
    }
}

impl Plan {
    pub fn documents(&self) -> impl Iterator<Item = &PlannedDocument> {
        self.entries.iter().flatten()
    }

    /// Returns the entries that get a report or an error of their own.
    pub fn reported(&self) -> impl Iterator<Item = &Result<PlannedDocument, Failure>> {
        self.entries
            .iter()
            .filter(|entry| !entry.as_ref().is_ok_and(|planned| planned.document.shape.kind == Kind::SearchFigures))
    }

    pub fn add(&mut self, items: Vec<Probed>, inherited: &Inherited, budget: &Budget) -> io::Result<()> {
        for item in items {
            match item {
                Probed::File { document, has_links } => self.add_document(*document, has_links, inherited, budget)?,
                Probed::Envelope(envelope) => self.add_envelope(*envelope, inherited, budget)?,
                Probed::SiteZip(zip) => self.add_site_zip(&zip, inherited, budget)?,
                Probed::Unread(failure) => self.fail(failure),
            }
        }
        Ok(())
    }

    fn add_site_zip(&mut self, zip: &SiteZip, inherited: &Inherited, budget: &Budget) -> io::Result<()> {
        let named = inherited.with_earlier_settings(None).named;
        let site =
            site::choose(&named, None, SiteFrom::File).map(|choice| choice.site).or(inherited.answered_site.clone());
        let mut inherited = inherited.clone();
        if site.is_none() {
            let note = say!("To check {} as one built site, send it again with the site's address.", quote(&zip.name));
            inherited.notes.push(Note::routine(note));
        }
        self.add(probe(zip.open(site.as_ref(), budget)?, budget)?, &inherited, budget)
    }

    fn fail(&mut self, failure: Failure) {
        match failure.problem.kind {
            ProblemKind::NoLinks => self.passed_over.push(failure),
            _ => self.entries.push(Err(failure)),
        }
    }

    fn add_document(
        &mut self,
        mut document: Document,
        has_links: bool,
        inherited: &Inherited,
        budget: &Budget,
    ) -> io::Result<()> {
        let inherited = &inherited.with_earlier_settings(document.head.domain.as_ref());
        let own_from = if document.origin == Origin::Message { SiteFrom::Message } else { SiteFrom::File };
        let choice = site::choose(&inherited.named, document.head.domain.as_ref(), own_from);
        // Asking for the site would mislead, since there is nothing to count for it.
        if choice.is_none() && !has_links {
            let problem = match document.shape.kind {
                Kind::List if document.origin == Origin::Message && inherited.front_end.is_bot() => {
                    Problem::no_links(inherited.front_end.not_understood())
                }
                Kind::List => Problem::no_links("There are no links to count.").with(Remedy::SendLinks),
                _ => Problem::no_links("There are no links to count. The file has no row or tag with one."),
            };
            self.fail(Failure { origin: document.origin, problem });
            return Ok(());
        }
        if let Some(question) = choice.as_ref().and_then(|choice| choice.question.clone())
            && has_links
            && !has_relative_link(&document, budget)?
        {
            if let Some(answered) = inherited.answered_site.clone() {
                let named = SiteNames { flag: Some(answered), ..inherited.named.clone() };
                return self.add_document(document, has_links, &Inherited { named, ..inherited.clone() }, budget);
            }
            self.fail(Failure { origin: document.origin, problem: question });
            return Ok(());
        }
        let mut notes = inherited.notes.clone();
        if let Some(warning) = choice.as_ref().and_then(|choice| choice.warning.clone())
            && has_links
            && !has_relative_link(&document, budget)?
        {
            notes.push(warning);
        }
        let site = choice.map(|choice| {
            notes.extend(choice.notes);
            document.head.domain.take_if(|_| choice.own_line_is_link);
            (choice.site, choice.from)
        });
        let options = inherited.options.with_fallback(&document.head.options);
        self.entries.push(Ok(PlannedDocument {
            document,
            options,
            site,
            answered_site: inherited.answered_site.clone(),
            notes,
        }));
        Ok(())
    }

    fn add_envelope(&mut self, envelope: ProbedEnvelope, outer: &Inherited, budget: &Budget) -> io::Result<()> {
        let ProbedEnvelope { mut body, caption, subject, items } = envelope;
        let mut inherited = outer.clone();
        if inherited.named.subject.is_none() && !items.iter().any(|item| item.has_file_named(&subject)) {
            inherited.named.subject = site::in_subject(&subject);
        }
        if !items.iter().any(Probed::may_have_links) {
            let is_blank = body.head.domain.is_none() && caption.links == 0;
            if !is_blank || items.is_empty() {
                self.add_document(body, caption.links > 0, &inherited, budget)?;
            }
            return self.add(items, &inherited, budget);
        }

        let site_line = trusted_site_line(body.head.domain.as_ref(), &items, budget)?;
        let options = inherited.options.with_fallback(&body.head.options);
        let facts = MessageFacts {
            names_site: site_line.is_some(),
            has_links: body.head.has_links,
            has_stray_site: body.head.domain.is_some() && site_line.is_none(),
            is_comparison: options.compare == Some(true),
            is_from_form: inherited.front_end == FrontEnd::Page,
        };
        let mut notes = caption.mistyped_options;
        match role_beside_files(facts) {
            MessageRole::List => self.add_document(body, true, &inherited, budget)?,
            MessageRole::Caption => {
                let words = (site_line.is_some() && caption.links > 0).then(|| links_left_out(caption.links, facts));
                self.passed_over.extend(words);
                notes.append(&mut body.notes);
            }
            MessageRole::CaptionWithLinks => {
                self.fail(links_left_out(caption.links + u64::from(facts.has_stray_site), facts));
                notes.append(&mut body.notes);
            }
        }
        inherited.notes.extend(notes);
        inherited.named.message = inherited.named.message.or(site_line);
        self.add(items, &Inherited { options, ..inherited }, budget)
    }
}

fn trusted_site_line(line: Option<&DomainLine>, files: &[Probed], budget: &Budget) -> io::Result<Option<DomainLine>> {
    let Some(line) = line else { return Ok(None) };
    let is_trusted = match trust_in(line.naming, line.is_below_prose) {
        SiteLineTrust::Always => true,
        SiteLineTrust::IfRowsTouchIt => touch_host(files, line.site.host(), budget)?,
        SiteLineTrust::Never => false,
    };
    Ok(is_trusted.then(|| line.clone()))
}

fn links_left_out(links: u64, message: MessageFacts) -> Failure {
    let rule = match message {
        MessageFacts { is_from_form: false, .. } => {
            "Beside an attachment, a message is a list only under its own domain line"
        }
        MessageFacts { is_comparison: true, .. } => "A comparison takes only its two files",
        MessageFacts { .. } => "Beside a file, bare words are not taken for links",
    };
    let why = say!("{}, so this leaves out {}.", rule, counted(links, "link"));
    Failure { origin: Origin::Message, problem: Problem::no_links(why) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_beside_files_is_a_list_only_under_its_own_site() {
        for (names_site, has_links, has_stray_site, is_comparison, expected) in [
            (true, true, false, false, MessageRole::List),
            (true, true, false, true, MessageRole::CaptionWithLinks),
            (true, false, false, false, MessageRole::Caption),
            (false, true, false, false, MessageRole::CaptionWithLinks),
            (false, false, true, false, MessageRole::CaptionWithLinks),
            (false, false, false, false, MessageRole::Caption),
        ] {
            assert_eq!(
                role_beside_files(MessageFacts {
                    names_site,
                    has_links,
                    has_stray_site,
                    is_comparison,
                    is_from_form: false
                }),
                expected
            );
        }
    }

    #[test]
    fn a_line_below_prose_may_be_a_footer() {
        for (naming, is_below_prose, expected) in [
            (Naming::Labelled, true, SiteLineTrust::Always),
            (Naming::Url, false, SiteLineTrust::Always),
            (Naming::BareHost, true, SiteLineTrust::IfRowsTouchIt),
            (Naming::Url, true, SiteLineTrust::Never),
        ] {
            assert_eq!(trust_in(naming, is_below_prose), expected);
        }
    }
}

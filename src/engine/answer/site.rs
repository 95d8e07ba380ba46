//! Chooses a document's site from all that names one.

use crate::audit::Audit;
use crate::link::{Site, host};
use crate::read::{DomainLine, Evidence, Naming};
use crate::report::SiteFrom;
use crate::say;
use crate::words::{Note, Problem, Remedy, Sentence, quote};

/// A flag, a message or a mail's subject may name the site for a document that does not name its own.
#[derive(Default, Clone)]
pub struct SiteNames {
    pub flag: Option<Site>,
    /// This is the domain line of the message that the document came with.
    pub message: Option<DomainLine>,
    pub subject: Option<Site>,
}

pub struct Choice {
    pub site: Site,
    pub from: SiteFrom,
    /// The document's first line could have named the site, but is one of its links.
    pub own_line_is_link: bool,
    pub notes: Vec<Note>,
    /// This is asked if only absolute links follow, since the line that names the site may then be one of them.
    pub question: Option<Problem>,
    /// If only absolute links follow a line that is just an origin, the line is more likely the site, and this is said
    /// instead.
    pub warning: Option<Note>,
}

enum SiteSource<'a> {
    Given(&'a Site, SiteFrom),
    MessageLine(&'a DomainLine),
    OwnLine(&'a DomainLine),
}

/// A subject names the site if it is just a host with a public suffix.
pub fn in_subject(subject: &str) -> Option<Site> {
    let site: Site = subject.parse().ok()?;
    let is_just_host = !subject.trim_end_matches('/').rsplit("://").next()?.contains(['/', '?', '#']);
    (is_just_host && host::has_public_suffix(site.host()) && !host::is_file_name(site.host())).then_some(site)
}

/// Chooses the site. `own` is the document's own domain line, and `own_from` is how a report names that source. Returns
/// `None` to leave the site to the rows.
pub fn choose(named: &SiteNames, own: Option<&DomainLine>, own_from: SiteFrom) -> Option<Choice> {
    let choice = |site: &Site, from: SiteFrom| Choice {
        site: site.clone(),
        from,
        own_line_is_link: false,
        notes: Vec::new(),
        question: None,
        warning: None,
    };
    let from_line = |line: &DomainLine, from: SiteFrom| Choice {
        notes: Vec::from_iter(note_if_unsure(line)),
        ..choice(&line.site, from)
    };
    Some(match winner(named, own)? {
        SiteSource::Given(site, from) => with_own_line_handled(choice(site, from), own),
        SiteSource::MessageLine(line) => with_own_line_handled(from_line(line, SiteFrom::Message), own),
        SiteSource::OwnLine(line) if line.naming == Naming::Canonical => from_line(line, SiteFrom::Canonical),
        SiteSource::OwnLine(line) if line.naming == Naming::SavedFrom => from_line(line, SiteFrom::SavedFrom),
        SiteSource::OwnLine(line) => Choice {
            question: question_if_it_may_be_a_link(line),
            warning: (line.naming == Naming::Url && line.is_origin()).then(|| note_on_site_line(line)),
            ..from_line(line, own_from)
        },
    })
}

fn winner<'a>(named: &'a SiteNames, own: Option<&'a DomainLine>) -> Option<SiteSource<'a>> {
    let is_sure = |line: &&DomainLine| matches!(line.naming, Naming::Labelled | Naming::BareHost);
    let is_url = |line: &&DomainLine| line.naming == Naming::Url;
    let is_page_address = |line: &&DomainLine| matches!(line.naming, Naming::Canonical | Naming::SavedFrom);
    let message = named.message.as_ref();
    let ranking = [
        named.flag.as_ref().map(|site| SiteSource::Given(site, SiteFrom::Flag)),
        message.filter(is_sure).map(SiteSource::MessageLine),
        own.filter(is_sure).map(SiteSource::OwnLine),
        message.filter(|line| is_url(line) && named.subject.is_none()).map(SiteSource::MessageLine),
        own.filter(is_page_address).map(SiteSource::OwnLine),
        named.subject.as_ref().map(|site| SiteSource::Given(site, SiteFrom::Subject)),
        own.filter(is_url).map(SiteSource::OwnLine),
    ];
    ranking.into_iter().flatten().next()
}

fn question_if_it_may_be_a_link(line: &DomainLine) -> Option<Problem> {
    let may_be_a_link = line.naming == Naming::Url && line.site.base().url().path() != "/";
    may_be_a_link.then(|| {
        Problem::no_site(say!(
            "{} could be the first link, or the page that the links are on. If it is the page, write `Domain:` before it.",
            quote(&line.text)
        ))
        .with(Remedy::NameSiteInstead)
    })
}

fn note_if_unsure(line: &DomainLine) -> Option<Note> {
    (!line.is_surely_a_site()).then(|| note_on_site_line(line))
}

fn note_on_site_line(line: &DomainLine) -> Note {
    let text = quote(&line.text);
    let note = say!("{} was taken as the site, not as a link. To count it, put the domain on a line above it.", text);
    Note::doubt(note)
}

/// Decides what becomes of a document's own domain line, where something else has named the site.
fn with_own_line_handled(mut choice: Choice, own: Option<&DomainLine>) -> Choice {
    let Some(own) = own else { return choice };
    let (text, line) = (quote(&own.text), own.line);
    let is_same_host = own.site.host() == choice.site.host();
    let has_path = |site: &Site| site.base().url().path() != "/";
    if own.naming == Naming::Url && is_same_host && own.is_origin() {
        choice.notes.push(Note::doubt(say!("{} on line {} was taken as the domain line, not as a link.", text, line)));
    } else if own.naming == Naming::Url {
        let note = say!("{} on line {} was counted as a link, since the site is named elsewhere.", text, line);
        choice.notes.push(Note::routine(note));
        choice.own_line_is_link = true;
    } else if !is_same_host {
        let asked = quote(choice.site.host());
        choice.notes.push(Note::doubt(say!("The file names the site {}, but {} was asked for.", text, asked)));
    } else if has_path(&own.site) && !has_path(&choice.site) {
        // The file knows the page that its relative links start from.
        choice.site = own.site.clone();
    }
    choice
}

pub fn inference_note(from: SiteFrom, audit: &Audit) -> Option<Note> {
    let origin = match (from, audit.shape.evidence) {
        (SiteFrom::Flag | SiteFrom::Message | SiteFrom::File, _) => return None,
        (SiteFrom::Canonical, _) => "the page's canonical or `og:url`",
        (SiteFrom::SavedFrom, _) => "the address that the page was saved from",
        (SiteFrom::Subject, _) => "the mail's subject",
        (SiteFrom::Rows, _) if audit.check.is_some() => "the rows: most redirects end there",
        (SiteFrom::Rows, Evidence::SourcePages) => "the file, since most of its pages are there",
        (SiteFrom::Rows, Evidence::Destinations) => "the file, since most of its links go there",
        (SiteFrom::Rows, _) => "the file, since most of its URLs are there",
    };
    Some(Note::routine(say!("The site {} was inferred from {}.", quote(audit.site.host()), Sentence::from(origin))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::Head;

    #[test]
    fn the_surest_naming_wins() {
        // The flag, the message, the subject and the file's first line; then the site, and whether that line is a link.
        for (flag, message, subject, own, expected) in [
            ("flag.com", "message.com", "subject.com", "own.com", Some(("https://flag.com/", false))),
            ("", "message.com", "subject.com", "own.com", Some(("https://message.com/", false))),
            ("", "https://message.com/", "", "own.com", Some(("https://own.com/", false))),
            ("", "https://message.com/", "", "https://own.com/", Some(("https://message.com/", true))),
            ("", "https://message.com/", "subject.com", "", Some(("https://subject.com/", false))),
            ("", "", "subject.com", "https://own.com/", Some(("https://subject.com/", true))),
            ("", "", "", "https://own.com/a", Some(("https://own.com/a", false))),
            ("own.com", "", "", "https://own.com", Some(("https://own.com/", false))),
            ("own.com", "", "", "own.com/blog/", Some(("https://own.com/blog/", false))),
            ("", "", "", "/a", None),
        ] {
            let named = SiteNames {
                flag: flag.parse().ok(),
                message: Head::from_text(message).domain,
                subject: subject.parse().ok(),
            };
            let choice = choose(&named, Head::from_text(own).domain.as_ref(), SiteFrom::File);
            let chosen = choice.as_ref().map(|choice| (choice.site.base().as_str(), choice.own_line_is_link));
            assert_eq!(chosen, expected, "{flag}, {message}, {subject}, {own}");
        }
    }
}

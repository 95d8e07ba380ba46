//! What people call a problem: "Broken link to /a", or "3 broken links on /case/".
//!
//! Every name is built from the title of its finding, which is a singular noun phrase.

use crate::audit::{Cause, CauseKind, Finding, Subject};
use crate::link::Base;
use crate::say;
use crate::words::{Sentence, grouped};

/// In a title such as "Link to the old host", the word before one of these takes the plural.
const PREPOSITIONS: [&str; 5] = [" to ", " with ", " without ", " outside ", " that "];
const SEVERAL: u64 = 2;

/// The facts that a problem's name is made from.
#[derive(Debug, Clone, Copy)]
pub struct ProblemName<'a> {
    pub finding: Finding,
    pub kind: CauseKind,
    pub subject: &'a str,
    /// This is one of the problem's URLs.
    pub example: &'a str,
    /// This counts the problem's links, or its pages if the finding is about pages.
    pub count: u64,
}

impl<'a> ProblemName<'a> {
    pub fn new(cause: &'a Cause<'_>) -> Self {
        let is_about_pages = cause.finding.definition().subject == Subject::Pages;
        Self {
            finding: cause.finding,
            kind: cause.kind,
            subject: &cause.subject,
            example: &cause.examples[0].url,
            count: if is_about_pages { cause.issues } else { cause.references },
        }
    }

    /// Returns the words in lower case, and the address that follows them. A suggestion has an empty address.
    pub fn parts(self) -> (String, &'a str) {
        let finding = self.finding;
        let several = format!("{} {}", grouped(self.count), title_for(finding, self.count));
        match self.kind {
            CauseKind::Url if finding == Finding::WrongHost => ("wrong site: these links are for".into(), self.subject),
            CauseKind::Url if Typo::in_url(self.subject).is_some() => ("mistyped link to".into(), self.subject),
            CauseKind::Url => (title_for(finding, 1) + before_address(finding, ""), self.subject),
            CauseKind::Host => (several + before_address(finding, " on"), self.subject),
            CauseKind::Rewrite => (several + ", such as", self.example),
            CauseKind::Written => (several + " written as", self.subject),
            CauseKind::Page => (several + " on", self.subject),
            CauseKind::Section => (several + " in", self.subject),
            CauseKind::Finding => (several, ""),
        }
    }

    /// Returns the name with a capital letter. `show` decides how much of the address is given.
    pub fn title(self, show: impl Fn(&str) -> Sentence) -> Sentence {
        let (words, address) = self.parts();
        say!("{}{}", capitalised(&words), (!address.is_empty()).then(|| say!(" {}", show(address))))
    }
}

/// Names a kind of problem without an address, as in "broken links" or "link to an old host".
pub fn kind_of(finding: Finding, count: u64) -> String {
    let title = title_for(finding, count);
    match title.split_once(" to the ") {
        Some((links, host)) => format!("{links} to {}", with_article(host)),
        None => title,
    }
}

pub fn plural_of(finding: Finding) -> String {
    kind_of(finding, SEVERAL)
}

pub fn with_article(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" })
}

/// Returns a finding's title in lower case, and in the plural unless the count is one.
fn title_for(finding: Finding, count: u64) -> String {
    let title = finding.definition().title;
    let noun_ends = PREPOSITIONS.iter().filter_map(|word| title.find(word)).min().unwrap_or(title.len());
    let (noun, rest) = title.split_at(noun_ends);
    let mut letters = noun.chars();
    let first = letters.next().unwrap_or_default().to_lowercase();
    format!("{first}{}{}{rest}", letters.as_str(), if count == 1 { "" } else { "s" })
}

/// Returns a heading such as "Broken links".
pub fn heading_of(finding: Finding) -> String {
    capitalised(&kind_of(finding, if finding == Finding::WrongHost { 1 } else { SEVERAL }))
}

/// Returns the word between a title and its address: "Broken link to", "Missing redirect from". A title that already
/// has "to" needs none, and a page or a file takes `otherwise`.
fn before_address(finding: Finding, otherwise: &'static str) -> &'static str {
    let title = finding.definition().title.to_lowercase();
    if finding.definition().subject == Subject::OldUrls {
        if title.contains("redirect") { " from" } else { " for" }
    } else if title.contains(" to ") {
        ""
    } else if title.split(' ').any(|word| word.ends_with("link")) {
        " to"
    } else {
        otherwise
    }
}

pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

/// A URL whose scheme was typed twice, such as `http://http//shop.example/`. A browser takes the second scheme for the
/// host.
pub struct Typo {
    pub meant: String,
}

impl Typo {
    pub fn in_url(url: &str) -> Option<Self> {
        let url = Base::parse_web(url).filter(|url| matches!(url.host(), "http" | "https"))?;
        let rest = url.as_str().strip_prefix(url.origin())?.trim_start_matches(['/', ':']);
        (!rest.is_empty()).then(|| Self { meant: format!("{}://{rest}", url.host()) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_noun_of_a_title_takes_the_plural() {
        assert_eq!(kind_of(Finding::Broken, 2), "broken links");
        assert_eq!(kind_of(Finding::OldHost, 2), "links to an old host");
        assert_eq!(kind_of(Finding::UnreachablePages, 1), "unreachable page");
    }

    #[test]
    fn a_scheme_that_is_typed_twice_is_a_typo() {
        let meant = |url| Typo::in_url(url).map(|typo| typo.meant);
        assert_eq!(meant("http://http//shop.example/").as_deref(), Some("http://shop.example/"));
        assert_eq!(meant("http://https://shop.example/a").as_deref(), Some("https://shop.example/a"));
        assert_eq!(meant("https://http.example/"), None);
    }
}

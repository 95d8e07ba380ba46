//! The settings of a typed request: its domain line, its options and its command.

use super::grammar::{Grammar, Role};
use super::line;
use crate::link::{Site, has_web_scheme, host};
use crate::read::options::Options;
use crate::read::skip::Skip;
use crate::say;
use crate::words::{Problem, quote};

#[derive(Debug, Clone, Default)]
pub struct Head {
    pub domain: Option<DomainLine>,
    pub options: Options,
    /// If the text has several commands, this is the first.
    pub command: Option<Command>,
    /// This is true if a line other than the domain line is surely a link.
    pub has_links: bool,
    /// This is true if any line is neither blank nor a setting.
    pub has_other_lines: bool,
}

impl Head {
    /// Reads the head of a short text, and ignores any setting that has a mistake.
    pub fn from_text(text: &str) -> Self {
        Self::read(text.lines(), |_, _| {})
    }

    /// Reads the head of a short text, and fails at the first setting that has a mistake.
    pub fn checked(text: &str) -> Result<Self, Problem> {
        let mut first_mistake = None;
        let head = Self::read(text.lines(), |_, problem| {
            first_mistake.get_or_insert(problem);
        });
        first_mistake.map_or(Ok(head), Err)
    }

    /// Reads a head, and calls `on_mistake` with the number of each line that has a bad setting.
    pub(in crate::read) fn read<'a>(
        lines: impl Iterator<Item = &'a str>,
        mut on_mistake: impl FnMut(u64, Problem),
    ) -> Self {
        let mut head = Self::default();
        let mut grammar = Grammar::default();
        let mut buffer = String::new();
        for (number, text) in (1..).zip(lines) {
            let (_, line) = line::read(text, &mut buffer);
            if let Err(problem) = grammar.role(number, line).and_then(|role| head.take(&role)) {
                head.has_other_lines = true;
                on_mistake(number, problem);
            }
        }
        head
    }

    /// Returns whether the text has settings and nothing else.
    pub fn is_whole_text(&self) -> bool {
        !self.has_other_lines && (self.domain.is_some() || self.options != Options::default())
    }

    #[inline]
    pub(super) fn take(&mut self, role: &Role<'_>) -> Result<(), Problem> {
        match role {
            Role::Blank => {}
            Role::Site(site) => self.take_site(site)?,
            Role::Option { option, value } => option.set(&mut self.options, value)?,
            Role::Command(command) => {
                self.has_other_lines = true;
                self.command.get_or_insert_with(|| command.clone());
            }
            other => {
                self.has_other_lines = true;
                self.has_links |= other.is_link();
            }
        }
        Ok(())
    }

    /// Chooses between `site` and any earlier domain line. Only a labelled line can come second, because the grammar
    /// takes an unlabelled one for a link.
    fn take_site(&mut self, site: &DomainLine) -> Result<(), Problem> {
        self.has_other_lines |= self.domain.is_some();
        match &self.domain {
            Some(earlier) if earlier.naming == Naming::Url => self.has_links = true,
            Some(earlier) if earlier.site.host() == site.site.host() => return Ok(()),
            Some(earlier) if earlier.naming == Naming::Labelled || !earlier.is_below_prose => {
                return Err(Problem::invalid(say!(
                    "Two sites are named, {} on line {} and {} on line {}. Send one site a request.",
                    quote(&earlier.text),
                    earlier.line,
                    quote(&site.text),
                    site.line
                )));
            }
            _ => {}
        }
        self.domain = Some(site.clone());
        Ok(())
    }
}

/// A file or a message names its site in one of these ways, and the way decides how far that name is trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Labelled,
    BareHost,
    /// An unlabelled full URL, which may have been meant as a link.
    Url,
    /// A page's canonical or `og:url`.
    Canonical,
    /// A browser's record of the address that it saved a page from.
    SavedFrom,
}

/// The line that names the site.
#[derive(Debug, Clone)]
pub struct DomainLine {
    pub line: u64,
    pub text: String,
    pub site: Site,
    pub naming: Naming,
    pub is_below_prose: bool,
}

impl DomainLine {
    pub fn labelled(line: u64, text: &str) -> Result<Self, Problem> {
        let site = without_punctuation(text).parse()?;
        Ok(Self { line, text: text.to_owned(), site, naming: Naming::Labelled, is_below_prose: false })
    }

    /// Returns `None` if the word is not a host. A host with bytes that did not decode is an error, so that it is not
    /// counted as a link.
    pub(super) fn unlabelled(line: u64, text: &str, is_below_prose: bool) -> Result<Option<Self>, Problem> {
        let is_undecoded_host = || text.contains('\u{fffd}') && host::starts_with_host(&text.replace('\u{fffd}', "x"));
        let site: Site = match without_punctuation(text).parse() {
            Ok(site) => site,
            Err(problem) if is_undecoded_host() => return Err(problem),
            Err(_) => return Ok(None),
        };
        let naming = if has_web_scheme(text) { Naming::Url } else { Naming::BareHost };
        Ok(is_host(site.host()).then(|| Self { line, text: text.to_owned(), site, naming, is_below_prose }))
    }

    /// Returns whether the line is just a host or an origin, with no path and no closing slash.
    pub fn is_origin(&self) -> bool {
        let without_scheme = self.text.split_once("://").map_or(self.text.as_str(), |(_, rest)| rest);
        !without_scheme.contains(['/', '?', '#'])
    }

    /// Returns whether the line cannot have been meant as a link.
    pub fn is_surely_a_site(&self) -> bool {
        self.naming != Naming::Url || self.is_origin()
    }
}

fn is_host(name: &str) -> bool {
    // A dot is not enough, because `v1.2` and `e.g` have one too.
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    let has_ending = ending.len() > 1 && ending.starts_with(char::is_alphabetic);
    name == "localhost" || host::ip_address(name).is_some() || (has_ending && !host::is_file_name(name))
}

fn without_punctuation(text: &str) -> &str {
    if text.contains('/') { text } else { text.trim_end_matches(['.', ',', ';']) }
}

/// A `history:` or `forget:` line. Each variant holds the host of the site that it names, if it names one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    History(Option<String>),
    Forget(Option<String>),
}

impl Command {
    pub const NAMES: [&str; 2] = ["history", "forget"];

    /// Returns `None` if `name` is not a command. A command whose value is not a site may be a heading, such as
    /// "History: our story", so it gives a reason to skip the line and not an error.
    pub(super) fn parse(name: &str, value: &str) -> Option<Result<Self, Skip>> {
        let name = Self::NAMES.into_iter().find(|known| known.eq_ignore_ascii_case(name))?;
        let host = value.parse::<Site>().ok().map(|site| site.host().to_owned());
        let host = host.filter(|host| host.contains(['.', ':']) || host == "localhost");
        if host.is_none() && !value.is_empty() {
            return Some(Err(Skip::BadValue { name, takes: "a site such as example.com" }));
        }
        Some(Ok(if name == "history" { Self::History(host) } else { Self::Forget(host) }))
    }
}

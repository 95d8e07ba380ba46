//! Gives each line its role among the others, which depends on whether it stands at the top, in the body or in the
//! signature.

use super::head::{Command, DomainLine};
use super::labels::Labelled;
use super::line::Line;
use super::words;
use crate::read::options::{OPTIONS, OptionRow, misspelt};
use crate::read::skip::Skip;
use crate::words::Problem;

/// Only this many characters of an unknown name are compared with the names of options.
const OPTION_NAME_CHARS: usize = 20;

#[derive(Debug)]
pub enum Role<'a> {
    Blank,
    /// A line that can name the site. If there are several, [`super::Head`] chooses one.
    Site(Box<DomainLine>),
    Option {
        option: &'static OptionRow,
        value: &'a str,
    },
    Command(Command),
    Link(&'a str),
    LinkWithSpaces(&'a str),
    Links(Vec<Labelled<'a>>),
    /// The links of a spreadsheet row that has other cells too.
    Cells(Vec<&'a str>),
    /// A word such as `team`, which is a link only in a paragraph of links.
    BareWord(&'a str),
    Skip(Skip),
}

impl Role<'_> {
    pub fn is_link(&self) -> bool {
        matches!(self, Self::Link(_) | Self::LinkWithSpaces(_) | Self::Links(_) | Self::Cells(_))
    }

    /// Returns how many rows the line counts as: one for each link, one if it is skipped, and none for an option.
    pub fn rows(&self) -> u64 {
        match self {
            Self::Blank | Self::Option { .. } => 0,
            Self::Links(links) => links.len() as u64,
            Self::Cells(links) => links.len() as u64,
            Self::Site(_)
            | Self::Command(_)
            | Self::Link(_)
            | Self::LinkWithSpaces(_)
            | Self::BareWord(_)
            | Self::Skip(_) => 1,
        }
    }
}

/// A line's zone is its part of the request. The same words mean different things in the body and in a signature.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
enum Zone {
    /// The line is above the domain line and the first link.
    #[default]
    Top,
    /// The line is at the top, but below a closing such as "Thanks". Unless the domain line follows, that closing
    /// started the signature.
    BelowEarlyClosing,
    Body,
    Signature,
}

#[derive(Debug, Default)]
pub struct Grammar {
    zone: Zone,
    has_seen_text: bool,
    has_seen_prose: bool,
}

impl Grammar {
    pub fn in_body() -> Self {
        Self { zone: Zone::Body, has_seen_text: true, ..Self::default() }
    }

    /// Continues with the state of the next chunk of lines, which began in the body and holds no setting.
    pub fn append(&mut self, later: &Self) {
        self.zone = later.zone;
        self.has_seen_prose |= later.has_seen_prose;
    }

    /// Returns whether a link on the next line would be part of the signature.
    pub fn is_below_closing(&self) -> bool {
        matches!(self.zone, Zone::BelowEarlyClosing | Zone::Signature)
    }

    /// In the body, a link is always counted and does not change the state, so readers may skip [`Self::role`] for it.
    #[inline]
    pub fn is_in_body(&self) -> bool {
        self.zone == Zone::Body
    }

    #[inline]
    pub fn role<'a>(&mut self, number: u64, line: Line<'a>) -> Result<Role<'a>, Problem> {
        match line {
            Line::Blank => Ok(Role::Blank),
            _ if self.zone == Zone::Signature => Ok(Role::Skip(Skip::Signature)),
            line => {
                let role = self.role_above_signature(number, line)?;
                self.has_seen_text = true;
                Ok(self.advance_past(role))
            }
        }
    }

    fn role_above_signature<'a>(&mut self, number: u64, line: Line<'a>) -> Result<Role<'a>, Problem> {
        if let Line::Link(word) | Line::Word(word) = line
            && self.zone != Zone::Body
            && let Some(site) = DomainLine::unlabelled(number, word, self.has_seen_prose)?
        {
            return Ok(Role::Site(site.into()));
        }
        let is_prose = matches!(
            line,
            Line::Prose { .. } | Line::Heading | Line::UnknownOption(_) | Line::BadSetting(_) | Line::Closing
        );
        self.has_seen_prose |= is_prose;
        Ok(match line {
            Line::Blank => Role::Blank,
            Line::Site(site) => {
                let labelled = DomainLine::labelled(number, site)?;
                Role::Site(DomainLine { is_below_prose: self.has_seen_prose, ..labelled }.into())
            }
            Line::Option { option, value } => Role::Option { option, value },
            Line::Misspelt { name, option, value } => {
                return Err(misspelt(name, &format!("{}: {value}", option.name)));
            }
            Line::BadSetting(why) => Role::Skip(why),
            Line::Command(command) => Role::Command(command),
            Line::Link(url) => Role::Link(url),
            Line::Word(word) => role_of_word(word),
            Line::LinkWithSpaces(url) => Role::LinkWithSpaces(url),
            Line::Links(links) => Role::Links(links),
            Line::Cells(links) => Role::Cells(links),
            Line::Closing => Role::Skip(self.close()),
            Line::UnknownOption(name) => Role::Skip(Skip::UnknownOption { nearest: nearest_option(name) }),
            Line::Heading => Role::Skip(Skip::Heading),
            Line::Boilerplate => Role::Skip(Skip::Boilerplate),
            Line::Prose { has_url: true } => Role::Skip(Skip::ProseWithUrl),
            Line::Prose { has_url: false } | Line::Greeting => Role::Skip(Skip::Prose),
        })
    }

    fn close(&mut self) -> Skip {
        if self.zone == Zone::Body {
            self.zone = Zone::Signature;
            return Skip::StartsSignature;
        }
        if self.has_seen_text {
            self.zone = Zone::BelowEarlyClosing;
        }
        Skip::Prose
    }

    fn advance_past<'a>(&mut self, role: Role<'a>) -> Role<'a> {
        if self.zone == Zone::BelowEarlyClosing && role.is_link() {
            self.zone = Zone::Signature;
            return Role::Skip(Skip::Signature);
        }
        if role.is_link() || matches!(role, Role::Site(_)) {
            self.zone = Zone::Body;
        }
        role
    }
}

pub fn role_of_word(word: &str) -> Role<'_> {
    if words::is_path(word) { Role::Link(word) } else { Role::BareWord(word) }
}

fn nearest_option(name: &str) -> &'static str {
    let name: String = name.trim().to_lowercase().chars().take(OPTION_NAME_CHARS).collect();
    let options = OPTIONS.iter().map(|option| option.name);
    let known = ["domain", "site"].into_iter().chain(options).chain(Command::NAMES);
    known.min_by_key(|option| strsim::damerau_levenshtein(&name, option)).unwrap_or_default()
}

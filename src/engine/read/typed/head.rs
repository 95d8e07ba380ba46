//! The settings of a typed request: its domain line and its options.

use super::command::Command;
use super::domain_line::{DomainLine, Naming};
use super::grammar::{Grammar, Role};
use super::line;
use crate::read::options::Options;
use crate::say;
use crate::words::{Problem, quote};

#[derive(Debug, Clone, Default)]
pub struct Head {
    pub domain: Option<DomainLine>,
    pub options: Options,
    /// Of several commands, the first.
    pub command: Option<Command>,
    /// Whether a line other than the domain line is surely a link.
    pub has_links: bool,
    /// Whether a line is neither blank nor a setting.
    pub has_other_lines: bool,
}

impl Head {
    /// The head of a short text, without the settings that have a mistake.
    pub fn of(text: &str) -> Self {
        Self::read(text.lines(), |_, _| {})
    }

    /// Fails at the first setting that has a mistake.
    pub fn checked(text: &str) -> Result<Self, Problem> {
        let mut first_mistake = None;
        let head = Self::read(text.lines(), |_, problem| {
            first_mistake.get_or_insert(problem);
        });
        first_mistake.map_or(Ok(head), Err)
    }

    /// `on_mistake` is given the number of each line that has a bad setting.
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

    /// Whether the text has settings, and nothing else.
    pub fn is_whole_text(&self) -> bool {
        !self.has_other_lines && (self.domain.is_some() || self.options != Options::default())
    }

    #[inline]
    pub(super) fn take(&mut self, role: &Role<'_>) -> Result<(), Problem> {
        match role {
            Role::Blank => {}
            Role::Site(site) => self.take_site(site)?,
            Role::Option { option, value } => (option.set)(&mut self.options, value)?,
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

    /// Only a labelled line can be the second to name a site.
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

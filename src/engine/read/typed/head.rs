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
    /// If the text has several commands, this is the first.
    pub command: Option<Command>,
    /// This is true if a line other than the domain line is surely a link.
    pub has_links: bool,
    /// This is true if any line is neither blank nor a setting.
    pub has_other_lines: bool,
}

impl Head {
    /// Reads the head of a short text, and ignores any setting that has a mistake.
    pub fn of(text: &str) -> Self {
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

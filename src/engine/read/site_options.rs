//! The options that stay with a site from one report to the next.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::options::{Options, check_rules};
use super::rule::Rule;
use crate::words::Problem;

/// By the host of the site.
pub type Remembered = HashMap<String, SiteOptions>;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SiteOptions {
    pub old: Vec<String>,
    pub sections: Vec<String>,
    /// Unlike the others, these add up.
    pub accept: Vec<Rule>,
}

impl SiteOptions {
    /// Those of them that a request's own options leave standing.
    pub fn beside(&self, own: &Options) -> Self {
        let unless = |is_replaced: bool, values: &[String]| if is_replaced { Vec::new() } else { values.to_vec() };
        Self {
            old: unless(own.has_no_old || !own.old.is_empty(), &self.old),
            sections: unless(own.has_no_sections || !own.sections.is_empty(), &self.sections),
            accept: if own.has_no_accept { Vec::new() } else { self.accept.clone() },
        }
    }

    /// What is remembered after a request with these options.
    pub fn after(&self, own: &Options) -> Self {
        let Options { old, sections, accept, .. } = self.beside(own).into_options().or(own);
        let accept: IndexSet<Rule> = accept.into_iter().collect();
        Self { old, sections, accept: accept.into_iter().collect() }
    }

    /// Takes and gives up rules, each as it is written.
    pub fn change_rules(&mut self, added: &[String], removed: &[String]) -> Result<(), Problem> {
        let parsed =
            |rules: &[String]| rules.iter().map(|rule| rule.parse()).collect::<Result<IndexSet<Rule>, Problem>>();
        let all: IndexSet<Rule> = self.accept.iter().cloned().chain(parsed(added)?).collect();
        self.accept = all.difference(&parsed(removed)?).cloned().collect();
        check_rules(self.accept.len())
    }

    pub fn into_options(self) -> Options {
        Options { old: self.old, sections: self.sections, accept: self.accept, ..Options::default() }
    }
}

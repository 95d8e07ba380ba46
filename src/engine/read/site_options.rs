//! The options that stay with a site from one report to the next.

use indexmap::IndexSet;

use super::options::Options;
use super::rule::Rule;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SiteOptions {
    pub old: Vec<String>,
    pub sections: Vec<String>,
    /// Unlike old hosts and sections, which replace each other, rules add up.
    pub accept: Vec<Rule>,
}

impl SiteOptions {
    /// The remembered options that a request's own options neither replace nor end.
    pub fn left_standing_by(&self, own: &Options) -> Self {
        let unless = |is_replaced: bool, values: &[String]| if is_replaced { Vec::new() } else { values.to_vec() };
        Self {
            old: unless(own.has_no_old || !own.old.is_empty(), &self.old),
            sections: unless(own.has_no_sections || !own.sections.is_empty(), &self.sections),
            accept: if own.has_no_accept { Vec::new() } else { self.accept.clone() },
        }
    }

    /// What is remembered after a request with these options.
    pub fn changed_by(&self, own: &Options) -> Self {
        let Options { old, sections, accept, .. } = self.left_standing_by(own).into_options().or(own);
        Self { old: without_repeats(old), sections: without_repeats(sections), accept: without_repeats(accept) }
    }

    pub fn into_options(self) -> Options {
        Options { old: self.old, sections: self.sections, accept: self.accept, ..Options::default() }
    }
}

fn without_repeats<T: std::hash::Hash + Eq>(values: Vec<T>) -> Vec<T> {
    values.into_iter().collect::<IndexSet<T>>().into_iter().collect()
}

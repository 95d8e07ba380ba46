//! Redirects and rewrites in one form, whichever host's file they come from.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::source::SourcePattern;
use crate::link::Sieve;
use crate::words::Mentions;

/// Compiling a pattern takes time and memory, so any beyond this many count as not understood.
const MOST_PATTERNS: usize = 50_000;
/// A longer target could grow a path without bound as its placeholders are filled in.
const LONGEST_TARGET_BYTES: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Redirect,
    /// The target is served at the path that was asked for.
    Rewrite,
    AnswerNothing,
    /// The answer depends on the query, the visitor or the host name, or it has an unusual status.
    Unknown,
}

#[derive(Debug)]
pub struct RedirectRule {
    /// The rule's line in `_redirects`, or its place in the list of another file.
    pub line: u64,
    pub source: SourcePattern,
    pub target: String,
    pub status: u16,
    /// The rule applies only to some queries, visitors or host names.
    pub has_conditions: bool,
    /// The rule applies even where a file has its path.
    pub is_forced: bool,
}

impl RedirectRule {
    pub fn action(&self) -> Action {
        match self.status {
            _ if self.has_conditions => Action::Unknown,
            200 => Action::Rewrite,
            300..=399 => Action::Redirect,
            404 | 410 => Action::AnswerNothing,
            _ => Action::Unknown,
        }
    }

    /// A catch-all that names the error page, or that serves only some visitors, says nothing about any one link.
    fn changes_nothing(&self) -> bool {
        self.source.is_catch_all && (self.has_conditions || self.status == 404)
    }
}

/// A rule whose source matches a path.
pub struct RuleMatch<'a> {
    pub rule: &'a RedirectRule,
    /// The rule's target, with its placeholders filled in.
    pub target: String,
    /// The source matches only after a closing slash is added to the path or taken away.
    pub differs_in_slash: bool,
    /// The rule gives this one target for every path below a folder, as for a single-page app.
    pub is_fallback: bool,
}

impl<'a> RuleMatch<'a> {
    fn for_path(rule: &'a RedirectRule, path: &str) -> Option<Self> {
        let mut target = rule.source.fill(&rule.target, path);
        let differs_in_slash = target.is_none();
        if differs_in_slash && rule.source.ignores_closing_slash {
            let other_form = path.strip_suffix('/').map_or_else(|| format!("{path}/"), str::to_owned);
            target = rule.source.fill(&rule.target, &other_form);
        }
        let target = target?;
        let is_fallback = rule.source.is_catch_all && target == rule.target;
        Some(Self { rule, target, differs_in_slash, is_fallback })
    }
}

#[derive(Debug, Default)]
pub struct RedirectRules {
    pub all: Vec<RedirectRule>,
    /// The indexes of the rules for one exact path, by that path without a closing slash.
    by_path: HashMap<String, Vec<usize>>,
    /// This finds the rules with patterns that may match. It is built at the first search, when all rules have been
    /// added.
    with_patterns: OnceLock<Sieve>,
    patterns: usize,
    pub not_understood: Mentions,
}

impl RedirectRules {
    /// Adds a rule. If `rule` is `None`, the text `written` could not be parsed, and a note will name it.
    pub fn add(&mut self, rule: Option<RedirectRule>, written: &str) {
        let has_room = |rule: &RedirectRule| rule.source.exact_path().is_some() || self.patterns < MOST_PATTERNS;
        match rule.filter(|rule| has_room(rule) && rule.target.len() <= LONGEST_TARGET_BYTES) {
            None => self.not_understood.add(written),
            Some(rule) if rule.changes_nothing() => {}
            Some(rule) => {
                match rule.source.exact_path() {
                    Some(path) => {
                        self.by_path.entry(path.trim_end_matches('/').into()).or_default().push(self.all.len())
                    }
                    None => self.patterns += 1,
                }
                self.all.push(rule);
            }
        }
    }

    /// Returns the rules that match a decoded path, in the order in which they were written.
    pub fn matching(&self, path: &str, is_wanted: impl Fn(&RedirectRule) -> bool) -> Vec<RuleMatch<'_>> {
        if self.all.is_empty() {
            return Vec::new();
        }
        // A source may match only once a closing slash is added.
        let mut indexes = self.with_patterns.get_or_init(|| self.sieve()).candidates(&format!("{path}/"));
        indexes.extend(self.by_path.get(path.trim_end_matches('/')).into_iter().flatten());
        indexes.retain(|index| is_wanted(&self.all[*index]));
        indexes.sort_unstable();
        indexes.into_iter().filter_map(|index| RuleMatch::for_path(&self.all[index], path)).collect()
    }

    fn sieve(&self) -> Sieve {
        let patterns = self.all.iter().enumerate().filter(|(_, rule)| rule.source.exact_path().is_none());
        Sieve::new(&patterns.map(|(index, rule)| (index, rule.source.pieces())).collect::<Vec<_>>())
    }
}

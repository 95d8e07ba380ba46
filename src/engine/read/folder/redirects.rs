//! The rules of a `_redirects` file, as Netlify and Cloudflare Pages read it.

use std::cmp::Reverse;

use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use crate::link::{Base, has_web_scheme};
use crate::words::Mentions;

pub const FILE: &str = "_redirects";
const SPLAT: &str = ":splat";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Redirect,
    /// The target is served at this path.
    Rewrite,
    AnswerNothing,
    /// It depends on the query, the visitor or the host.
    Unknown,
}

#[derive(Debug)]
pub struct Rule {
    pub line: u64,
    /// A decoded path, as it was written.
    pub from: String,
    pub to: String,
    pub action: Action,
    /// It has a `!`, and so wins over a file.
    pub is_forced: bool,
}

#[derive(Debug, Default)]
pub struct Rules {
    pub all: Vec<Rule>,
    /// The places of the rules with no splat or placeholder, by their path without a closing slash.
    exact: HashMap<String, Vec<usize>>,
    patterns: Vec<usize>,
    pub unread: Mentions,
}

impl Rules {
    /// Rules for another origin than the site's are left out.
    pub fn parse(text: &str, site: &Base) -> Self {
        let mut rules = Self::default();
        for (line, text) in (1..).zip(text.lines()) {
            let words: Vec<&str> = text.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
            let Some((from, rest)) = words.split_first() else { continue };
            let from = from.strip_prefix(site.origin()).filter(|path| path.starts_with('/')).unwrap_or(from);
            match Rule::parse(line, from, rest) {
                Some(rule) => rules.add(rule),
                None if has_web_scheme(from) => {}
                None => rules.unread.add(text.trim()),
            }
        }
        rules
    }

    fn add(&mut self, rule: Rule) {
        let places = match rule.is_exact() {
            true => self.exact.entry(rule.from.trim_end_matches('/').to_owned()).or_default(),
            false => &mut self.patterns,
        };
        places.push(self.all.len());
        self.all.push(rule);
    }

    /// The first rule that applies to a decoded path, with its target filled in.
    pub fn first_for(&self, path: &str, has_file: bool) -> Option<(&Rule, String)> {
        let applied = |place: &usize| {
            let rule = &self.all[*place];
            let target = if rule.is_forced || !has_file { rule.target_for(path)? } else { return None };
            // Hosts ignore a closing slash in matching, and so pass over a rule that would lead to itself.
            (target != path).then_some((rule, target))
        };
        let exact = self.exact.get(path.trim_end_matches('/')).and_then(|places| places.iter().find_map(applied));
        exact.into_iter().chain(self.patterns.iter().find_map(applied)).min_by_key(|(rule, _)| rule.line)
    }
}

impl Rule {
    fn parse(line: u64, from: &str, rest: &[&str]) -> Option<Self> {
        if !from.starts_with('/') {
            return None;
        }
        let queries = rest.iter().take_while(|word| word.contains('=') && !word.contains('/')).count();
        let (to, after) = rest.get(queries..)?.split_first()?;
        let status = after.first().filter(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        let has_conditions = queries > 0 || after.len() > usize::from(status.is_some());
        let action = match status.map_or("301", |status| status.trim_end_matches('!')).parse().ok()? {
            _ if has_conditions => Action::Unknown,
            200_u16 => Action::Rewrite,
            300..=399 => Action::Redirect,
            404 | 410 => Action::AnswerNothing,
            _ => Action::Unknown,
        };
        let from = percent_decode_str(from).decode_utf8_lossy().into_owned();
        Some(Self {
            line,
            from,
            to: (*to).to_owned(),
            action,
            is_forced: status.is_some_and(|status| status.ends_with('!')),
        })
    }

    pub fn is_exact(&self) -> bool {
        !self.from.contains('*') && !self.from.contains("/:")
    }

    fn target_for(&self, path: &str) -> Option<String> {
        let (mut values, mut rest) = (Vec::new(), path);
        for wanted in self.from.trim_end_matches('/').split('/') {
            if let Some((start, end)) = wanted.split_once('*') {
                values.push((SPLAT, std::mem::take(&mut rest).strip_prefix(start)?.strip_suffix(end)?));
                break;
            }
            let (segment, after) = rest.split_once('/').unwrap_or((rest, ""));
            if wanted.starts_with(':') && !segment.is_empty() {
                values.push((wanted, segment));
            } else if wanted != segment {
                return None;
            }
            rest = after;
        }
        // `:id` must not take the start of `:idea`.
        values.sort_by_key(|(name, _)| Reverse(name.len()));
        rest.is_empty().then(|| values.iter().fold(self.to.clone(), |to, (name, value)| to.replace(name, value)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_rule_that_applies_wins() {
        let text = "# note\n/blog/* /news/:splat\n/blog/a /never\n/p/:id/:idea /:idea-:id 302\n/a/ /b 301! # why\n\
            /shop id=:id /item/:id\nhttps://other.example/* /x 301!\nnonsense\n/* /index.html 200";
        let rules = Rules::parse(text, &Base::parse_web("https://example.com/").unwrap());
        for (path, has_file, expected) in [
            ("/blog/a", false, Some((Action::Redirect, "/news/a"))),
            ("/blog", false, Some((Action::Redirect, "/news/"))),
            ("/blog/a", true, None),
            ("/p/1/two/", false, Some((Action::Redirect, "/two-1"))),
            ("/a", true, Some((Action::Redirect, "/b"))),
            ("/shop", false, Some((Action::Unknown, "/item/:id"))),
            ("/p/1", false, Some((Action::Rewrite, "/index.html"))),
        ] {
            let found = rules.first_for(path, has_file);
            assert_eq!(found.as_ref().map(|(rule, to)| (rule.action, to.as_str())), expected, "{path}");
        }
        assert_eq!(rules.unread.count, 1);
    }
}

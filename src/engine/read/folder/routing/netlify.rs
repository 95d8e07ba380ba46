//! Reads the rules of `netlify.toml`, and of `_redirects`, which Cloudflare and GitLab use too.

use serde::Deserialize;

use super::rules::{RedirectRule, RedirectRules};
use super::source::SourcePattern;
use crate::link::{Base, has_web_scheme};

const USUAL_STATUS: u16 = 301;

/// A rule as either file writes it.
#[derive(Deserialize, Default)]
#[serde(default)]
struct NetlifyRule {
    from: String,
    to: String,
    status: Option<u16>,
    force: bool,
    query: toml::Table,
    conditions: toml::Table,
    #[serde(skip)]
    has_conditions: bool,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct NetlifyToml {
    redirects: Vec<NetlifyRule>,
    pub edge_functions: Vec<EdgeFunction>,
}

#[derive(Deserialize)]
pub struct EdgeFunction {
    /// This is `None` if a regular expression gives the function's paths.
    pub path: Option<String>,
}

impl NetlifyToml {
    pub fn add_rules(&self, home: &Base, rules: &mut RedirectRules) {
        for (number, written) in (1..).zip(&self.redirects) {
            written.add_to(rules, number, home);
        }
    }
}

/// Adds the rules of a `_redirects` file. Returns whether any is forced, which only Netlify allows.
pub fn add_redirects_file(text: &str, home: &Base, rules: &mut RedirectRules) -> bool {
    let mut has_forced_rule = false;
    for (line, text) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let words: Vec<&str> = text.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
        let Some((from, rest)) = words.split_first() else { continue };
        match NetlifyRule::of_line(from, rest) {
            Some(written) => {
                has_forced_rule |= written.force;
                written.add_to(rules, line, home);
            }
            None => rules.add(None, text.trim()),
        }
    }
    has_forced_rule
}

impl NetlifyRule {
    /// Parses a line, which is `from [query=value...] to [status[!]] [Condition=value...]`.
    fn of_line(from: &str, rest: &[&str]) -> Option<Self> {
        let queries = rest.iter().take_while(|word| word.contains('=') && !word.contains('/')).count();
        let (to, after) = rest.get(queries..)?.split_first()?;
        let status = after.first().filter(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        Some(Self {
            from: from.to_owned(),
            to: (*to).to_owned(),
            status: status.map(|status| status.trim_end_matches('!').parse()).transpose().ok()?,
            force: status.is_some_and(|status| status.ends_with('!')),
            has_conditions: queries > 0 || after.len() > usize::from(status.is_some()),
            ..Self::default()
        })
    }

    /// Adds the rule, unless it is for another origin than the site's.
    fn add_to(&self, rules: &mut RedirectRules, line: u64, home: &Base) {
        let own_path = self.from.strip_prefix(home.origin()).filter(|path| path.starts_with('/'));
        if own_path.is_none() && has_web_scheme(&self.from) {
            return;
        }
        // Netlify supplies a missing first slash.
        let path = format!("/{}", own_path.unwrap_or(&self.from).trim_start_matches('/'));
        let has_conditions = self.has_conditions || !self.query.is_empty() || !self.conditions.is_empty();
        let rule = |source: SourcePattern| RedirectRule {
            line,
            has_conditions: has_conditions || self.to.is_empty() || (own_path.is_some() && source.is_catch_all),
            source,
            target: self.to.clone(),
            status: self.status.unwrap_or(USUAL_STATUS),
            is_forced: self.force,
        };
        rules.add(SourcePattern::with_splats(&path).map(rule), &self.from);
    }
}

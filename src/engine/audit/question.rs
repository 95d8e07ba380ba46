//! Decides which links answer a `links to:` or `links from:` question.

use foldhash::HashSet;

use super::result::Audit;
use super::tally::ids::Key;
use super::tally::judge::Link;
use crate::link::{Pattern, Resolved, UrlForms};
use crate::read::Options;

#[derive(Debug)]
pub struct Question {
    pub to: Option<Pattern>,
    pub from: Option<Pattern>,
    /// These URLs redirect to a page that `to` matches, or have such a page as their canonical.
    folded: HashSet<Key>,
    /// This is the path in `to` with its closing slash added or dropped, if the file has that URL.
    pub near_miss: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Match {
    Direct,
    /// The link's URL redirects to a matching page, or has one as its canonical.
    Folded,
}

impl Question {
    /// Prepares a question. `audit` comes from an earlier pass over the same file, because the row of a redirect may
    /// stand below the links that it affects.
    pub fn new(options: &Options, audit: &Audit) -> Self {
        let is_wanted =
            |end: &str| options.links_to.as_ref().is_some_and(|to| UrlForms::new(end, &audit.site).are_matched_by(to));
        let folded = audit.urls.folded().filter(|(_, end)| is_wanted(end)).map(|(url, _)| url).collect();
        let near_miss = options.links_to.as_ref().and_then(|to| with_other_slash(to, audit));
        Self { to: options.links_to.clone(), from: options.links_from.clone(), folded, near_miss }
    }

    pub fn match_of(&self, link: &Link<'_>) -> Option<Match> {
        let fits = |pattern: &Option<Pattern>, url: &str| {
            pattern.as_ref().is_none_or(|pattern| UrlForms::new(url, link.site).are_matched_by(pattern))
        };
        if !fits(&self.from, link.page_name()) {
            None
        } else if fits(&self.to, link.target) {
            Some(Match::Direct)
        } else {
            self.folded.contains(&link.target_key).then_some(Match::Folded)
        }
    }
}

fn with_other_slash(pattern: &Pattern, audit: &Audit) -> Option<String> {
    let written = pattern.literal()?;
    let other = written.strip_suffix('/').map_or_else(|| format!("{written}/"), str::to_owned);
    let mut url = Resolved::default();
    audit.site.base().resolve(&other, &mut url).ok()?;
    let is_in_file = !other.is_empty() && audit.urls.number(Key::of(url.as_str())).is_some();
    is_in_file.then_some(other)
}

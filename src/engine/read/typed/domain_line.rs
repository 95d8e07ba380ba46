//! The line that names the site.

use crate::link::{Site, has_web_scheme, host};
use crate::words::Problem;

/// How a file or message names its site, which decides how far it is trusted.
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
        !self.text.split_once("://").map_or(self.text.as_str(), |(_, rest)| rest).contains(['/', '?', '#'])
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

//! Small pieces that several sections share.

use std::borrow::Cow;

use crate::link::Site;
use crate::report::section::{Body, Section};
use crate::words::{Sentence, clip, grouped, printable};

/// How many of a longer list a summary shows.
pub const SHOWN: usize = 5;
const NAME_CHARS: usize = 160;

pub fn titled(title: &str, total: usize) -> String {
    if total > SHOWN { format!("{title} ({SHOWN} of {})", grouped(total as u64)) } else { title.to_owned() }
}

/// The first few figures with their names, folded.
pub fn ranking<Name: AsRef<str>>(title: String, rows: impl IntoIterator<Item = (String, Name)>) -> Section {
    let rows = rows.into_iter().take(SHOWN).map(|(figure, name)| (figure, printable(&clip(name.as_ref(), NAME_CHARS))));
    Section::new(title, Body::Ranking(rows.collect())).folded()
}

/// As people read it. A URL on the site goes by its path.
pub fn path_of<'a>(url: &'a str, site: &Site) -> Cow<'a, str> {
    site.path_of(url)
}

/// Quoted, and short enough for a phone.
pub fn short_url(url: &str, site: &Site) -> Sentence {
    site.short_url(url)
}

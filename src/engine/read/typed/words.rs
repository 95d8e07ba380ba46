//! What a single word shows of being a link.

use crate::link::{has_web_scheme, host, scheme_of};

const PAGE_ENDINGS: [&str; 7] = ["html", "htm", "php", "asp", "aspx", "jsp", "shtml"];
/// These schemes take no `//`. Any other `word:value` is more likely a mistyped option.
const OPAQUE_SCHEMES: &[&str] = &[
    "about",
    "bitcoin",
    "blob",
    "callto",
    "cid",
    "data",
    "facetime",
    "fax",
    "file",
    "ftp",
    "geo",
    "http",
    "https",
    "intent",
    "javascript",
    "magnet",
    "mailto",
    "maps",
    "market",
    "news",
    "sip",
    "skype",
    "sms",
    "spotify",
    "tel",
    "tg",
    "urn",
    "viber",
    "view-source",
    "webcal",
    "whatsapp",
    "xmpp",
];

pub fn is_opaque_scheme(name: &str) -> bool {
    OPAQUE_SCHEMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}

pub fn starts_as_link(text: &str) -> bool {
    text.starts_with('/') || has_web_scheme(text)
}

/// Returns whether a word is a link in any paragraph.
pub fn is_certain_link(word: &str) -> bool {
    let has_scheme = |scheme: &str| {
        let rest = word.get(scheme.len() + 1..).unwrap_or_default();
        rest.starts_with("//") || (is_opaque_scheme(scheme) && !rest.is_empty())
    };
    (word.starts_with(['/', '#', '?', '.', '\\']) && !word.starts_with("..."))
        || scheme_of(word).is_some_and(has_scheme)
}

/// Returns whether a word looks like a path, as `blog/post` and `page.html` do and `team` does not.
pub fn is_path(word: &str) -> bool {
    word.contains('/') || host::is_file_name(word)
}

pub fn is_page_name(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(_, ending)| PAGE_ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending)))
}

pub fn is_cell_error(cell: &str) -> bool {
    matches!(cell, "#" | "#N/A" | "#REF!" | "#VALUE!" | "#NAME?" | "#DIV/0!")
}

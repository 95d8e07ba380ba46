//! What the values of cells mean, in every export.

use super::names::{Names, narrow, plain_letters, words};
use crate::link::Form;
use crate::read::raw::RowKind;
use crate::read::typed::words::is_certain_link;

/// This character stands between the items of a JSON array that was put into one cell.
pub const ITEM_JOINER: &str = "\u{1f}";

/// Crawlers use these words for a hyperlink, in exports that have other types for everything else.
const CRAWLERS_HYPERLINKS: Names = &[
    "hyperlink",
    "href",
    "ahref",
    "hreflink",
    "hyperlien",
    "lienhypertexte",
    "hipervnculo",
    "hiperenlace",
    "hiperlink",
    "collegamentoipertestuale",
];
const OTHER_HYPERLINKS: Names = &[
    "text",
    "textlink",
    "imagelink",
    "anchor",
    "a",
    "link",
    "follow",
    "dofollow",
    "nofollow",
    "ugc",
    "sponsored",
    "internal",
    "external",
];
/// These words mark the other types of row. A `*` stands for any ending, and the first match wins.
const ASSET_WORDS: [(RowKind, Names); 4] = [
    (RowKind::Redirect, &["redire*", "reindirizz*", "weiterleitung*", "umleitung*", "refresh", "metarefresh"]),
    (RowKind::Canonical, &["canoni*", "kanonisch*", "cannic*"]),
    (
        RowKind::Embedded,
        &[
            "css",
            "js",
            "javascript",
            "script*",
            "img",
            "imag*",
            "immagine",
            "bild",
            "frame",
            "iframe",
            "font",
            "fonts",
            "flash",
            "swf",
            "style",
            "stylesheet",
            "video",
            "audio",
        ],
    ),
    (
        RowKind::Other,
        &[
            "hreflang",
            "prev",
            "next",
            "relprev",
            "relnext",
            "amp",
            "amphtml",
            "sitemap*",
            "misc*",
            "form",
            "rss",
            "alternate",
        ],
    ),
];
/// The list has `+`, because Majestic marks a flag with it.
const YES: Names =
    &["true", "yes", "y", "1", "x", "+", "vrai", "oui", "verdadero", "sí", "si", "wahr", "ja", "vero", "да"];
const NO: Names = &["false", "no", "n", "0", "faux", "non", "falso", "falsch", "nein", "нет"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowType {
    /// The cell has a crawler's word for a hyperlink, so the file's other types are not hyperlinks.
    CrawlersHyperlink,
    Hyperlink,
    Empty,
    Asset(RowKind),
    Unknown,
}

pub fn row_type(cell: &str) -> RowType {
    let cell = &*narrow(cell);
    if cell.trim_matches(['-', ' ']).is_empty() {
        return RowType::Empty;
    }
    if CRAWLERS_HYPERLINKS.iter().any(|known| has_key(cell, known)) {
        return RowType::CrawlersHyperlink;
    }
    if OTHER_HYPERLINKS.iter().any(|known| has_key(cell, known)) {
        return RowType::Hyperlink;
    }
    let words = words(&cell.to_lowercase());
    let is_there = |pattern: &&str| match pattern.strip_suffix('*') {
        Some(start) => words.iter().any(|word| word.starts_with(start)),
        None => words.iter().any(|word| word == pattern),
    };
    let asset = ASSET_WORDS.iter().find(|(_, patterns)| patterns.iter().any(is_there));
    asset.map_or(RowType::Unknown, |(kind, _)| RowType::Asset(*kind))
}

fn has_key(text: &str, wanted: &str) -> bool {
    plain_letters(text).eq(wanted.chars())
}

fn is_one_of(cell: &str, values: Names) -> bool {
    let cell = narrow(cell).to_lowercase();
    values.contains(&cell.as_str())
}

pub fn is_unfollowed(follow: &str) -> bool {
    is_one_of(follow, NO) || has_key(follow, "nofollow")
}

pub fn is_nofollow(nofollow: &str) -> bool {
    is_one_of(nofollow, YES) || has_key(nofollow, "nofollow")
}

pub fn is_yes(cell: &str) -> bool {
    is_one_of(cell, YES)
}

/// A date in a `Lost` column says yes too.
pub fn is_lost(cell: &str) -> bool {
    let is_date = cell.len() > 1 && cell.contains(|c: char| matches!(c, '1'..='9'));
    is_date || is_one_of(cell, YES) || has_key(cell, "lost")
}

pub fn form(path_type: &str) -> Form {
    const FORMS: [(&str, Form); 7] = [
        ("absolute", Form::Absolute),
        ("rootrelative", Form::RootRelative),
        ("pathrelative", Form::PathRelative),
        ("protocolrelative", Form::ProtocolRelative),
        ("absolu", Form::Absolute),
        ("absoluta", Form::Absolute),
        ("absolut", Form::Absolute),
    ];
    FORMS.iter().find(|(name, _)| has_key(path_type, name)).map_or(Form::Unknown, |(_, form)| *form)
}

pub fn is_link(cell: &str) -> bool {
    // `#3` ranks a row, and `.5` is a number.
    let is_number = || cell.as_bytes().get(1).is_none_or(u8::is_ascii_digit);
    let is_doubtful = cell.starts_with(['#', '.', '?']) && (is_number() || cell.contains(' '));
    is_certain_link(cell) && !is_doubtful
}

/// Returns the first argument of `HYPERLINK(…)`, or `Some(None)` where a formula computes that argument.
pub fn hyperlink_formula(formula: &str) -> Option<Option<String>> {
    const CALL: &str = "HYPERLINK(";
    let start = formula.to_ascii_uppercase().find(CALL)?;
    let is_whole_formula = formula.get(..start)?.trim_start_matches("of:").trim_matches(['=', ' ']).is_empty();
    let argument = formula.get(start + CALL.len()..)?.trim_start();
    let literal = argument.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    let literal = literal.filter(|(_, rest)| is_whole_formula && rest.trim_start().starts_with([',', ';', ')']));
    Some(literal.map(|(url, _)| url.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_are_known_by_whole_words() {
        for (cell, expected) in [
            ("AHREF", RowType::CrawlersHyperlink),
            ("Ｈｙｐｅｒｌｉｎｋ", RowType::CrawlersHyperlink),
            ("HTTP Redirect", RowType::Asset(RowKind::Redirect)),
            ("HTML Canonical", RowType::Asset(RowKind::Canonical)),
            ("JavaScript", RowType::Asset(RowKind::Embedded)),
            ("HTML Hreflang", RowType::Asset(RowKind::Other)),
            ("campaign", RowType::Unknown),
            ("platform", RowType::Unknown),
            ("ハイパーリンク", RowType::Unknown),
        ] {
            assert_eq!(row_type(cell), expected, "{cell}");
        }
    }

    #[test]
    fn only_a_written_target_is_taken_from_a_formula() {
        assert_eq!(hyperlink_formula(r#"=hyperlink("/a";"A")"#), Some(Some("/a".to_owned())));
        assert_eq!(hyperlink_formula(r#"HYPERLINK("https://example.com/"&B2)"#), Some(None));
        assert_eq!(hyperlink_formula("SUM(A1:A2)"), None);
    }
}

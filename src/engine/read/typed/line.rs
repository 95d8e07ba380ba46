//! Decides what one line is, taken alone, after removing what clients and typists put around a link.

use std::borrow::Cow;

use super::head::Command;
use super::labels::{self, Labelled};
use super::words::{self, is_cell_error, is_certain_link, is_opaque_scheme, starts_as_link};
use crate::link::{host, scheme_of};
use crate::read::options::OptionRow;
use crate::read::skip::Skip;
use crate::scan::ByteSet;

const SITE_LABELS: [&str; 3] = ["domain", "domain name", "site"];

#[derive(Debug, PartialEq, Eq)]
pub enum Line<'a> {
    Blank,
    /// `Domain: example.com`, without the label.
    Site(&'a str),
    Option {
        option: &'static OptionRow,
        value: &'a str,
    },
    /// `scoop: www`, with the option that was probably meant.
    Misspelt {
        name: &'a str,
        option: &'static OptionRow,
        value: &'a str,
    },
    UnknownOption(&'a str),
    BadSetting(Skip),
    Command(Command),
    Link(&'a str),
    LinkWithSpaces(&'a str),
    Links(Vec<Labelled<'a>>),
    /// The links of a spreadsheet row that has other cells too.
    Cells(Vec<&'a str>),
    /// A single word. Its paragraph decides whether it is a link.
    Word(&'a str),
    Greeting,
    Closing,
    Heading,
    Boilerplate,
    Prose {
        has_url: bool,
    },
}

/// Returns the line without what clients add to it, and its kind. If the text had to be changed, `buffer` holds it.
#[inline]
pub fn read<'a>(text: &'a str, buffer: &'a mut String) -> (&'a str, Line<'a>) {
    match plain(text) {
        Some(line) => (text, line),
        None => read_in_full(text, buffer),
    }
}

/// Recognises a line that is one undecorated link, as nearly all lines of a long list are.
/// A property test checks that this fast path agrees with [`read_in_full`].
#[inline]
fn plain(text: &str) -> Option<Line<'_>> {
    if needs_cleaning(text) {
        None
    } else if starts_as_url(text) {
        Some(Line::Link(text))
    } else {
        is_plain_path(text).then_some(Line::Word(text))
    }
}

#[inline]
pub fn is_plain_link(text: &str) -> bool {
    starts_as_url(text) && !needs_cleaning(text)
}

#[inline]
pub fn starts_as_url(text: &str) -> bool {
    text.starts_with('/') || text.starts_with("https://") || text.starts_with("http://")
}

#[inline]
fn needs_cleaning(text: &str) -> bool {
    // Every space outside ASCII, visible or not, starts with one of the five high bytes in this set.
    const SIGNS: ByteSet<4, 2> = ByteSet::new(*b"<]\xc2\xef", [(0, b' '), (0xe1, 0xe3)]);
    SIGNS.is_in(text)
}

/// Returns true for `news/item`, and false for `example.com/news` or `scope:a/b`.
fn is_plain_path(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.bytes().find(|byte| matches!(byte, b'/' | b'.' | b':' | b'@')) == Some(b'/')
        && !word.ends_with(':')
}

fn read_in_full<'a>(text: &'a str, buffer: &'a mut String) -> (&'a str, Line<'a>) {
    let cleaned = match clean(text) {
        Cow::Borrowed(cleaned) => cleaned,
        Cow::Owned(cleaned) => {
            *buffer = cleaned;
            buffer
        }
    };
    (cleaned, parse(cleaned))
}

/// Returns the kind of a line that has already been through [`clean`].
pub fn parse(line: &str) -> Line<'_> {
    if line.is_empty() {
        return Line::Blank;
    }
    if words::is_closing(line) {
        return Line::Closing;
    }
    let text = unwrapped(without_bullet(line));
    if let Some(setting) = setting(text) {
        return setting;
    }
    if let Some(links) = labels::links_of_line(text) {
        // A mail's footer is never written as Markdown, so a Markdown link such as "Unsubscribe" is counted.
        let is_markdown = text.starts_with('[') && text.ends_with(')');
        return if !is_markdown && words::is_boilerplate(text) { Line::Boilerplate } else { Line::Links(links) };
    }
    if text.contains('\t') {
        return cells(text);
    }
    if !text.contains(char::is_whitespace) {
        return word(text);
    }
    if starts_as_link(text) {
        return several(text);
    }
    match text.split_once(':') {
        _ if words::is_boilerplate(text) => Line::Boilerplate,
        _ if words::is_greeting(text) => Line::Greeting,
        _ if text.ends_with(':') => Line::Heading,
        Some((name, _)) if is_option_name(name) => Line::UnknownOption(name),
        _ if text.split_whitespace().all(is_certain_link) => unlabelled(text.split_whitespace()),
        _ => prose(text),
    }
}

fn prose(text: &str) -> Line<'_> {
    Line::Prose { has_url: text.contains("://") }
}

fn unlabelled<'a>(urls: impl IntoIterator<Item = &'a str>) -> Line<'a> {
    Line::Links(urls.into_iter().map(|url| Labelled { label: "", url }).collect())
}

fn setting(text: &str) -> Option<Line<'_>> {
    let (name, value) = text.split_once([':', '：'])?;
    let (name, value) = (name.trim_matches([' ', '*']), unwrapped(value.trim_start_matches('*').trim()));
    if SITE_LABELS.iter().any(|label| label.eq_ignore_ascii_case(name)) {
        return Some(if value.is_empty() { Line::Greeting } else { Line::Site(value) });
    }
    if let Some(command) = Command::parse(name, value) {
        return Some(command.map_or_else(Line::BadSetting, Line::Command));
    }
    if let Some(option) = OptionRow::named(name) {
        return Some(if value.is_empty() { Line::Heading } else { Line::Option { option, value } });
    }
    let is_name = name.chars().all(|c| c.is_alphabetic() || " _-".contains(c));
    if !is_name || (is_certain_link(text) && !text.contains(": ")) {
        return None;
    }
    OptionRow::meant_by(name, value).map(|option| Line::Misspelt { name, option, value })
}

fn cells(row: &str) -> Line<'_> {
    let cells: Vec<&str> = row.split('\t').map(|cell| unwrapped(cell.trim())).filter(|cell| !cell.is_empty()).collect();
    let is_link =
        |cell: &&str| starts_as_link(cell) || (is_certain_link(cell) && !cell.contains(' ') && !is_cell_error(cell));
    let links: Vec<&str> = cells.iter().copied().filter(is_link).collect();
    match links.len() {
        0 => prose(row),
        found if found == cells.len() => unlabelled(links),
        _ => Line::Cells(links),
    }
}

fn several(text: &str) -> Line<'_> {
    if text.split_whitespace().all(starts_as_link) {
        unlabelled(text.split_whitespace())
    } else {
        Line::LinkWithSpaces(text)
    }
}

fn word(word: &str) -> Line<'_> {
    let is_spoken = || {
        word.ends_with([',', '!', '?', '.'])
            && word.trim_end_matches([',', '!', '?', '.']).chars().all(char::is_alphanumeric)
    };
    if starts_as_link(word) {
        Line::Link(word)
    } else if word.ends_with(':') {
        Line::Heading
    } else if is_certain_link(word) {
        Line::Link(word)
    } else if let Some(name) = scheme_of(word).filter(|name| is_option_name(name) && *name != "localhost") {
        Line::UnknownOption(name)
    } else if words::is_greeting(word) && word != word.trim_end_matches([',', '!']).to_lowercase() {
        Line::Greeting
    } else if is_spoken()
        || !word.contains(char::is_alphanumeric)
        || word.starts_with(['<', '['])
        || is_mail_address(word)
    {
        prose(word)
    } else {
        Line::Word(word)
    }
}

fn is_mail_address(word: &str) -> bool {
    !word.contains('/') && word.split_once('@').is_some_and(|(_, domain)| host::starts_with_host(domain))
}

fn is_option_name(name: &str) -> bool {
    !name.is_empty() && name.trim_end().chars().all(|c| c.is_alphabetic() || c == '-') && !is_opaque_scheme(name)
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}')
}

/// Returns the text without the spaces at its ends, including invisible ones.
#[inline(always)]
pub fn trimmed(text: &str) -> &str {
    let bytes = text.as_bytes();
    let ends = bytes.first().zip(bytes.last());
    let has_plain_ends = ends.is_none_or(|(first, last)| first.is_ascii_graphic() && last.is_ascii_graphic());
    if has_plain_ends { text } else { without_odd_spaces(text) }
}

fn without_odd_spaces(text: &str) -> &str {
    // Zero-width joiners are part of words in some scripts, so they are removed only from the ends.
    text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c) || matches!(c, '\u{200c}' | '\u{200d}' | '\u{1a}'))
}

/// Removes what clients add to a line: invisible spaces, and URLs that only repeat the typed word.
pub fn clean(line: &str) -> Cow<'_, str> {
    let line = trimmed(line);
    if line.contains(is_invisible) {
        return labels::without_autolinks(&line.replace(is_invisible, "")).into_owned().into();
    }
    labels::without_autolinks(line)
}

pub fn without_bullet(line: &str) -> &str {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match after_number.strip_prefix(['.', ')']) {
        Some(rest) if after_number.len() < line.len() => rest,
        _ => match line.strip_prefix(['•', '◦', '▪', '‣', '·', '●', '○', '■', '→']) {
            Some(rest) => return rest.trim_start(),
            None => line.strip_prefix(['-', '*', '+', '–', '—']).unwrap_or(line),
        },
    };
    if rest.starts_with(char::is_whitespace) || starts_as_link(rest) { rest.trim_start() } else { line }
}

/// Returns the text without the brackets or quotes that enclose all of it.
fn unwrapped(text: &str) -> &str {
    let pairs = [('<', '>'), ('"', '"'), ('“', '”'), ('\'', '\''), ('‘', '’'), ('`', '`')];
    let inside = |&(open, close): &(char, char)| {
        let inside = text.strip_prefix(open)?.strip_suffix(close)?;
        let is_tag = open == '<' && !is_certain_link(inside) && !inside.contains('.');
        (!inside.contains([open, close]) && !inside.is_empty() && !is_tag).then(|| inside.trim())
    };
    pairs.iter().find_map(inside).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(20_000))]
        #[test]
        fn the_fast_path_equals_the_full_one(
            text in r"(https://|http://|/|[a-z]{1,3}/|scope|hi|best|)([a-z/.:,#?@!é]|[ -~\t]|\]\(|[\u{85}\u{a0}\u{ad}\u{1680}\u{200b}\u{3000}\u{feff}：]){0,8}"
        ) {
            if let Some(line) = plain(&text) {
                let mut buffer = String::new();
                prop_assert_eq!((text.as_str(), line), read_in_full(&text, &mut buffer));
            }
        }
    }

    #[test]
    fn lines_are_told_apart() {
        let labelled = |label, url| Line::Links(vec![Labelled { label, url }]);
        for (text, expected) in [
            ("DOMAIN NAME:example.com", Line::Site("example.com")),
            ("Site: example.com <http://example.com/>", Line::Site("example.com")),
            ("Scope:WWW", Line::Option { option: OptionRow::named("scope").unwrap(), value: "WWW" }),
            ("scoop:www", Line::Misspelt { name: "scoop", option: OptionRow::named("scope").unwrap(), value: "www" }),
            ("scoop: vanilla", Line::UnknownOption("scoop")),
            ("Summary:", Line::Heading),
            ("tel:+15550100", Line::Link("tel:+15550100")),
            ("12) </a,b>\u{200b}", Line::Link("/a,b")),
            ("\"/a,b\"", Line::Link("/a,b")),
            ("/my page", Line::LinkWithSpaces("/my page")),
            ("/a https://b.example", unlabelled(["/a", "https://b.example"])),
            ("- [A (b)](/a_(b) \"title\")", labelled("A (b)", "/a_(b)")),
            ("Pricing<https://example.com/p>", labelled("Pricing", "https://example.com/p")),
            ("Home\t/a\t200", Line::Cells(vec!["/a"])),
            ("Get Outlook for iOS<https://aka.ms/o0ukef>", Line::Boilerplate),
            ("see https://example.com/a", Line::Prose { has_url: true }),
            ("# Links to check", Line::Prose { has_url: false }),
            ("sam@example.org <mailto:sam@example.org>", Line::Prose { has_url: false }),
            ("Links:", Line::Heading),
            ("Thanks, Sam", Line::Closing),
            ("best", Line::Word("best")),
            ("Hi,", Line::Greeting),
        ] {
            assert_eq!(parse(&clean(text)), expected, "{text}");
        }
    }
}

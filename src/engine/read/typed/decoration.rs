//! Takes off what clients and typists put around a link.

use std::borrow::Cow;

use super::labels;
use super::words::{is_certain_link, starts_as_link};

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}')
}

/// Returns the text without the spaces at its ends, including invisible ones.
#[inline(always)]
pub fn trimmed(text: &str) -> &str {
    if text
        .as_bytes()
        .first()
        .zip(text.as_bytes().last())
        .is_none_or(|(a, z)| a.is_ascii_graphic() && z.is_ascii_graphic())
    {
        return text;
    }
    without_odd_spaces(text)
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
pub fn unwrapped(text: &str) -> &str {
    let pairs: [(char, char); 6] = [('<', '>'), ('"', '"'), ('“', '”'), ('\'', '\''), ('‘', '’'), ('`', '`')];
    let inside = |&(open, close): &(char, char)| {
        let inside = text.strip_prefix(open)?.strip_suffix(close)?;
        let is_tag = open == '<' && !is_certain_link(inside) && !inside.contains('.');
        (!inside.contains([open, close]) && !inside.is_empty() && !is_tag).then(|| inside.trim())
    };
    pairs.iter().find_map(inside).unwrap_or(text)
}

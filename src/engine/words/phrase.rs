//! Words numbers, sizes, statuses and a sender's text for use in a sentence.

use super::sentence::Sentence;
use crate::say;
use crate::scan::{ByteSet, CONTROLS};

const QUOTE_CHARS: usize = 160;
const LOGGED_CHARS: usize = 300;

/// Quotes a sender's text, shortened to fit a sentence.
pub fn quote(text: &str) -> Sentence {
    quote_up_to(text, QUOTE_CHARS)
}

pub fn quote_up_to(text: &str, chars: usize) -> Sentence {
    // In plain text, a backtick inside the quotation would seem to end it.
    Sentence::quoted(printable(&clip(text, chars)).replace('`', "%60"))
}

pub fn clip(text: &str, chars: usize) -> String {
    let mut rest = text.chars();
    let mut kept: String = rest.by_ref().take(chars).collect();
    kept.extend(rest.next().map(|_| '…'));
    kept
}

/// Makes a server's answer safe to log, even if it echoes the secret.
pub fn redacted(words: impl std::fmt::Display, secret: &str) -> String {
    printable(&clip(&words.to_string().replace(secret, "…"), LOGGED_CHARS))
}

/// Returns true only if [`printable`] would change nothing. It looks for the first bytes of the characters that are
/// replaced.
#[inline]
pub fn is_printable(text: &str) -> bool {
    const FIRST_BYTES: ByteSet<3, 1> = ByteSet::new([0x7f, 0xc2, 0xe2], [CONTROLS]);
    !FIRST_BYTES.is_in(text)
}

/// Replaces the characters that would move a terminal's cursor or reorder the text around them.
pub fn printable(text: &str) -> String {
    if is_printable(text) {
        return text.to_owned();
    }
    let shown = |c: char| match c {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(shown).collect()
}

/// Returns a count with its noun, such as "1 link" or "2,000 links".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// Returns a number with commas, such as "1,234,567".
pub fn grouped(count: u64) -> String {
    const THOUSAND: u64 = 1000;
    if count < THOUSAND { count.to_string() } else { format!("{},{:03}", grouped(count / THOUSAND), count % THOUSAND) }
}

/// Quotes the first few of `total` things, as in "`a`, `b` and 7 more".
pub fn some_of<T: AsRef<str>>(shown: impl IntoIterator<Item = T>, total: u64) -> Sentence {
    let shown: Vec<Sentence> = shown.into_iter().map(|item| quote(item.as_ref())).collect();
    match total.saturating_sub(shown.len() as u64) {
        0 => Sentence::join(shown, ", "),
        more => say!("{} and {} more", Sentence::join(shown, ", "), grouped(more)),
    }
}

/// Returns a size in the unit in which it was most likely set.
pub fn size(bytes: u64) -> String {
    let units: [(u64, &str); 4] = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1_000_000, "MB"), (1 << 10, "KiB")];
    match units.iter().find(|(unit, _)| bytes > 0 && bytes.is_multiple_of(*unit)) {
        Some((unit, name)) => format!("{} {name}", bytes / unit),
        None => counted(bytes, "byte"),
    }
}

/// Returns an HTTP status with its meaning, such as "404 not found".
pub fn status_in_words(status: u16) -> String {
    let words = match status {
        0 => "no response",
        200..300 => "OK",
        301 | 308 => "permanent redirect",
        302 | 303 | 307 => "temporary redirect",
        304 => "not modified",
        300..400 => "redirect",
        401 => "needs a login",
        403 => "forbidden",
        404 => "not found",
        410 => "gone",
        429 => "too many requests",
        400..500 => "refused",
        500..600 => "server error",
        _ => "unusual status",
    };
    format!("{status} {words}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_control_character_is_printable() {
        for c in ('\0'..='\u{2100}')
            .filter(|c| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'))
        {
            assert!(!printable(&c.to_string()).contains(c), "{c:?}");
        }
    }

    #[test]
    fn sizes_keep_their_unit() {
        assert_eq!([size(5 << 30), size(50_000_000), size(999)], ["5 GiB", "50 MB", "999 bytes"]);
    }
}

//! Finds the divider above an earlier mail inside a mail's text: a marker, a block of headers, or "Sam wrote:".
//!
//! Clients translate markers and header names, so a divider is recognised by its shape. Words are used only where the
//! shape is not enough.

use std::ops::Range;

use crate::read::typed::line::{self, Line};
use crate::read::typed::words::is_certain_link;

const FROM_NAMES: &[&str] = &[
    "from",
    "von",
    "de",
    "da",
    "van",
    "från",
    "fra",
    "od",
    "от",
    "від",
    "lähettäjä",
    "feladó",
    "kimden",
    "de la",
    "差出人",
    "发件人",
];
/// These verbs identify an attribution that names no address, as Yahoo's apps write it.
const WROTE_WORDS: &[&str] = &[
    "wrote",
    "schrieb",
    "geschrieben",
    "a écrit",
    "escribió",
    "ha scritto",
    "escreveu",
    "schreef",
    "geschreven",
    "skrev",
    "napisał",
    "napsal",
    "kirjoitti",
    "написал",
    "yazdı",
    "書き",
    "写道",
    "写入",
];
const LONGEST_NAME: usize = 20;
const LONGEST_ATTRIBUTION: usize = 400;
const FEWEST_DATE_DIGITS: usize = 4;
const FEWEST_HEADERS: usize = 3;

/// Returns the lines of the first divider at or below line `from`. `is_forwarded` says that the subject marks a
/// forward.
pub fn next(lines: &[String], from: usize, is_forwarded: bool) -> Option<Range<usize>> {
    let mut at = from;
    while at < lines.len() {
        if is_marker_with_headers(&lines[at]) {
            return Some(at..at + 1 + header_block(&lines[at + 1..]).length);
        }
        let block = header_block(&lines[at..]);
        if let Some(start) = start_of_headers(lines, from..at, &block) {
            return Some(start..at + block.length);
        }
        if let Some(length) = attribution(&lines[at..]) {
            // Text that is quoted with `>` needs no divider, and a reply may go on below it.
            let below = lines[at + length..].iter().find(|line| !line.trim().is_empty());
            if is_forwarded || !below.is_some_and(|line| is_quoted(line)) {
                return Some(at..at + length);
            }
        }
        at += block.length.max(1);
    }
    None
}

/// Returns how many lines the sender wrote above the first earlier mail or pasted header, if the text has one.
pub fn lines_above_forward(text: &str) -> Option<usize> {
    let lines: Vec<String> = text.lines().map(str::to_owned).collect();
    next(&lines, 0, true).map(|divider| divider.start)
}

pub fn is_quoted(line: &str) -> bool {
    line.starts_with('>')
}

fn unquoted(line: &str) -> &str {
    line.trim_start_matches(['>', ' ', '\u{feff}']).trim()
}

/// Yahoo puts `----- Forwarded Message -----` and all the headers on one line.
fn is_marker_with_headers(line: &str) -> bool {
    let after_marker = line.trim().strip_prefix("---").and_then(|rest| rest.trim_start_matches('-').split_once("---"));
    after_marker.is_some_and(|(_, headers)| headers.contains('@') && headers.contains([':', '：']))
}

/// Returns how many lines an attribution such as `On 7 Dec 2026, Alex <alex@example.org> wrote:` takes, since a client
/// may have wrapped it. Yahoo and Outlook for Mac mark an earlier mail in no other way.
pub fn attribution(lines: &[String]) -> Option<usize> {
    let first = unquoted(lines.first()?);
    let is_text = |line: &str| line.contains(' ') && !line.contains("://") && !is_certain_link(line);
    if !is_text(first) || first.len() > LONGEST_ATTRIBUTION {
        return None;
    }
    if is_attribution(first) {
        return Some(1);
    }
    let second = unquoted(lines.get(1)?);
    let is_start = has_date(first) && !is_attribution(second) && !first.ends_with(['.', '!', '?', ':']);
    (is_start && !second.contains("://") && is_attribution(&format!("{first} {second}"))).then_some(2)
}

fn is_attribution(text: &str) -> bool {
    let has_address = text.split(['<', '[', '(']).skip(1).any(|bracketed| bracketed.contains('@'));
    let has_verb = || WROTE_WORDS.iter().any(|word| text.contains(word));
    text.ends_with([':', '：']) && has_date(text) && (has_address || has_verb())
}

fn has_date(text: &str) -> bool {
    text.bytes().filter(u8::is_ascii_digit).count() >= FEWEST_DATE_DIGITS
}

/// A run of `Name: value` lines.
#[derive(Default)]
struct HeaderBlock {
    length: usize,
    names: usize,
    has_from: bool,
    has_address: bool,
    starts_with_address: bool,
    has_date: bool,
}

fn header_block(lines: &[String]) -> HeaderBlock {
    let mut block = HeaderBlock::default();
    for line in lines {
        let text = unquoted(line);
        match header_name(text) {
            Some(name) => {
                block.names += 1;
                block.has_from |= FROM_NAMES.contains(&name.to_lowercase().as_str());
                block.has_date |= has_date(text) && text.matches([':', '：']).count() > 1;
            }
            None if block.length > 0 && continues_addresses(text) => {}
            None => break,
        }
        block.starts_with_address |= block.length == 0 && text.contains('@');
        block.has_address |= text.contains('@');
        block.length += 1;
    }
    block
}

/// Returns whether the line continues a wrapped list of recipients. A `mailto:` line does not, because it is a link.
fn continues_addresses(text: &str) -> bool {
    text.contains('@') && !text.contains("://") && matches!(line::parse(text), Line::Prose { .. } | Line::Word(_))
}

/// Returns the line at which the divider starts, if `block`, which follows the lines `above`, is a mail's header.
fn start_of_headers(lines: &[String], above: Range<usize>, block: &HeaderBlock) -> Option<usize> {
    let fewest_names = if block.has_from { FEWEST_HEADERS - 1 } else { FEWEST_HEADERS };
    if block.names < fewest_names {
        return None;
    }
    let first = above.end;
    let last_filled = above.rev().find(|line| !unquoted(&lines[*line]).is_empty());
    let marker = last_filled.filter(|line| is_marker(unquoted(&lines[*line])));
    // A signature may have an address among its `Name: value` lines too, but it has no sender and no time.
    let is_header = block.has_from || (block.has_date && block.starts_with_address);
    match marker {
        Some(marker) => (is_header || (block.has_address && block.has_date)).then_some(marker),
        None => (is_header && !is_quoted(&lines[first])).then_some(first),
    }
}

fn is_marker(line: &str) -> bool {
    let is_ruled = (line.starts_with("--") || line.starts_with("__")) && line.len() > "-- -".len();
    is_ruled || (line.ends_with([':', '：']) && !line.contains('@'))
}

fn header_name(line: &str) -> Option<&str> {
    let (name, value) = line.split_once([':', '：'])?;
    let name = name.trim_matches(|c: char| c == '*' || c.is_whitespace());
    let is_name = (1..=LONGEST_NAME).contains(&name.chars().count())
        && name.chars().all(|c| c.is_alphabetic() || " -".contains(c));
    let is_spaced = value.starts_with(|c: char| c == '*' || c.is_whitespace()) || !name.is_ascii();
    let is_ours = || match line::parse(line) {
        Line::Site(_) => true,
        Line::Option { option, value } => option.check(value).is_ok(),
        _ => value.contains("://"),
    };
    let is_also_a_header = ["subject", "date"].iter().any(|header| name.eq_ignore_ascii_case(header));
    (is_name && is_spaced && (is_also_a_header || !is_ours())).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dividers_are_found_in_any_language() {
        for (text, expected) in [
            ("/a\nOn 07/12/2026 08:00, \"A\" <a@example.org> wrote:\n\n    /old", Some(1..2)),
            ("/a\n07.12.2026, 08:00 пользователь \"A\" <a@example.org> написал:\n/old", Some(1..2)),
            ("/a\n\"A\" <a@example.org> kirjoitti 7.12.2026 8.00:\n/old", Some(1..2)),
            ("/a\nAm Montag, 7. Dezember 2026, 08:00 hat A\n<a@example.org> Folgendes geschrieben:\n/old", Some(1..3)),
            ("/a\nOn Monday, December 7, 2026, 8:00 AM, A wrote:\n/old", Some(1..2)),
            ("/a\n  ----- Message transmis ----- De : A <a@example.org>À : b@example.orgObjet : x\n/old", Some(1..2)),
            ("/a\n____\u{5f}\nVon: A\nGesendet: Montag\n\n/old", Some(1..4)),
            ("/a\nSaatja: A <a@example.org>\nAeg: 7.12.2026 08:00\nTeema: x\n/old", Some(1..4)),
            ("/a\nOn 7 Dec 2026, A <a@example.org> wrote:\n> /old\n/b", None),
            ("/a\nNote: contacts next\nmailto:a@example.org\nmailto:b@example.org", None),
            ("/a\nEmail: a@example.org\nPhone: 555 0100\nFax: 555 0101", None),
            ("Links of 7 December 2026:\n/a", None),
        ] {
            let lines: Vec<String> = text.lines().map(str::to_owned).collect();
            assert_eq!(next(&lines, 0, false), expected, "{text}");
        }
    }
}

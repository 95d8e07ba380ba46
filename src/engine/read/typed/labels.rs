//! Finds the links behind labels: `label <url>`, and Markdown's `[label](url)`.

use std::borrow::Cow;

use super::words::starts_as_link;
use crate::link::{has_web_scheme, scheme_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Labelled<'a> {
    pub label: &'a str,
    pub url: &'a str,
}

/// Writes a chat's hidden link or an `<a>` element as text that [`links_of_line`] reads back.
pub fn labelled_link(label: &str, url: &str) -> String {
    let label = label.replace(['<', '>', '[', ']', '\n', '\t'], " ");
    let url = url.trim().replace(['\n', '\r', '\t'], "").replace('<', "%3C").replace('>', "%3E");
    if scheme_of(&url).is_some() {
        format!("{} <{url}>", label.trim())
    } else {
        format!("[{}]({})", label.trim(), with_balanced_brackets(url))
    }
}

fn with_balanced_brackets(url: String) -> String {
    if url.matches('(').count() == url.matches(')').count() { url } else { url.replace('(', "%28").replace(')', "%29") }
}

/// Returns every link of the line in order, or `None` if none of them has a label.
pub fn links_of_line(line: &str) -> Option<Vec<Labelled<'_>>> {
    if !line.contains(['<', ']']) {
        return None;
    }
    let mut links = Vec::new();
    let mut before = TextSinceLink::starting_at(0);
    for (at, mark) in line.char_indices() {
        if at < before.start {
            continue;
        }
        let after = line.get(at + 1..).unwrap_or_default();
        let text = line.get(before.start..at).unwrap_or_default();
        let found = match mark {
            '<' => in_angles(text, &before, after),
            ']' => in_markdown(text, &before, after),
            _ => None,
        };
        let Some(LinkInLine { lead, link, length }) = found else {
            before.advance(line, at, mark);
            continue;
        };
        links.extend(plain_links(lead));
        links.push(link);
        before = TextSinceLink::starting_at(at + 1 + length);
    }
    if links.is_empty() {
        return None;
    }
    links.extend(plain_links(line.get(before.start..).unwrap_or_default()));
    Some(links)
}

/// These facts about the text since the last link are kept up to date, because looking back from each bracket would
/// take quadratic time.
struct TextSinceLink {
    /// The offset in the line at which that text starts.
    start: usize,
    word_start: usize,
    has_angle: bool,
    /// The last word starts like a link. In `/a?ids[](x)` and `/a?q=</b>`, the brackets belong to that link.
    ends_inside_a_link: bool,
    /// The last `[` stood inside such a word.
    is_bracket_inside_a_link: bool,
}

impl TextSinceLink {
    fn starting_at(start: usize) -> Self {
        Self { start, word_start: start, has_angle: false, ends_inside_a_link: false, is_bracket_inside_a_link: false }
    }

    /// Advances over `character`, which stands at offset `at` of the line.
    fn advance(&mut self, line: &str, at: usize, character: char) {
        let end = at + character.len_utf8();
        self.has_angle |= character == '<';
        if character == '[' {
            self.is_bracket_inside_a_link = self.ends_inside_a_link;
        }
        if character.is_whitespace() {
            self.word_start = end;
        }
        self.ends_inside_a_link = line.get(self.word_start..end).is_some_and(starts_as_link);
    }
}

struct LinkInLine<'a> {
    /// The text before the link, without its label.
    lead: &'a str,
    link: Labelled<'a>,
    /// The number of bytes that the link takes after its `<` or `]`.
    length: usize,
}

/// Returns the links in the text around labelled ones. Labels hold slashes too, so a path counts only before any other
/// word.
fn plain_links(text: &str) -> impl Iterator<Item = Labelled<'_>> {
    let mut is_leading = true;
    let words = text.split_whitespace().filter(move |word| {
        is_leading &= starts_as_link(word);
        has_web_scheme(word) || (is_leading && *word != "/")
    });
    words.map(|url| Labelled { label: "", url })
}

/// Parses `label <url>`. `text` stands before the `<`, and `after` behind it.
fn in_angles<'a>(text: &'a str, before: &TextSinceLink, after: &'a str) -> Option<LinkInLine<'a>> {
    let (url, rest) = after.split_at_checked(after.find(['<', '>'])?)?;
    // `</a>` closes a tag.
    let is_tag = url.starts_with('/') && before.has_angle;
    let is_part_of_link = scheme_of(url).is_none() && before.ends_inside_a_link;
    if !rest.starts_with('>') || !is_address(url) || is_tag || is_part_of_link {
        return None;
    }
    let words = text.trim_matches([' ', '\t', '|', ',', '·']);
    // The last word is the label itself, even if it looks like a URL.
    let lead = words.rsplit_once([' ', '\t']).map_or("", |(lead, _)| lead);
    let label = plain_links(lead).last().and_then(|last| words.split_once(last.url)).map_or(words, |(_, rest)| rest);
    Some(LinkInLine { lead, link: Labelled { label: label.trim_start(), url }, length: url.len() + 1 })
}

/// Parses `[label](url)`. `text` stands before the `]`, and `after` behind it.
fn in_markdown<'a>(text: &'a str, before: &TextSinceLink, after: &'a str) -> Option<LinkInLine<'a>> {
    let inside = after.strip_prefix('(')?;
    let mut depth: usize = 1;
    // The search stops at the next link, so that a line of unclosed brackets takes linear time.
    let end = inside.bytes().zip(inside.bytes().skip(1).chain([0])).position(|(byte, next)| {
        depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
        depth == 0 || (byte, next) == (b']', b'(')
    })?;
    if depth > 0 {
        return None;
    }
    let target = inside.get(..end)?;
    let url = target.split_once(" \"").map_or(target, |(url, _title)| url).trim().trim_matches(['<', '>']);
    if url.is_empty() || before.is_bracket_inside_a_link {
        return None;
    }
    let (lead, label) = text.rsplit_once('[').unwrap_or(("", text));
    Some(LinkInLine { lead, link: Labelled { label, url }, length: end + 2 })
}

fn is_address(text: &str) -> bool {
    text.starts_with(['/', '#', '.']) || scheme_of(text).is_some()
}

/// Returns whether a client made `url` out of the typed word `label`.
pub fn is_autolink(label: &str, url: &str) -> bool {
    fn bare(text: &str) -> &str {
        let rest = if has_web_scheme(text) {
            text.split_once("//").map(|(_, rest)| rest)
        } else {
            text.strip_prefix("mailto:")
        };
        rest.unwrap_or(text).trim_end_matches('/')
    }
    let same = |typed: &str, linked: &str| {
        let decoded = percent_encoding::percent_decode_str(linked).decode_utf8_lossy();
        typed.eq_ignore_ascii_case(linked) || typed == decoded
    };
    let in_punycode =
        || url::Url::parse(&format!("http://{label}")).is_ok_and(|typed| bare(typed.as_str()) == bare(url));
    !label.is_empty() && (same(bare(label), bare(url)) || (!label.is_ascii() && in_punycode()))
}

/// Removes each `<url>` that only repeats the word before it.
pub fn without_autolinks(line: &str) -> Cow<'_, str> {
    if !line.contains('<') {
        return line.into();
    }
    let mut kept = String::new();
    for piece in line.split_inclusive('>') {
        let typed = piece.strip_suffix('>').and_then(|piece| piece.rsplit_once('<')).and_then(|(before, url)| {
            let word = before.split_whitespace().next_back()?;
            let after_label = word.split_once([':', ',']).map_or(word, |(_, value)| value);
            (is_autolink(word, url) || is_autolink(after_label, url)).then(|| before.trim_end())
        });
        kept.push_str(typed.unwrap_or(piece));
    }
    kept.into()
}

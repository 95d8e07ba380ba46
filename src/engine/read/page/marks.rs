//! Tells from the start of a text whether it is HTML or Markdown.

use crate::read::signs::outside_fences;
use crate::read::typed::words::is_certain_link;

/// Returns the name of the first element, if the text starts as markup and not as `<https://…>`.
pub fn first_element(start: &str) -> Option<String> {
    let mut rest = start.strip_prefix('<')?;
    while rest.starts_with(['!', '?']) {
        let end = if rest.starts_with("!--") { "-->" } else { ">" };
        let after = rest.split_once(end).map(|(_, after)| after.trim_start());
        match after.and_then(|after| after.strip_prefix('<')) {
            Some(next) => rest = next,
            None => return Some(String::new()),
        }
    }
    let name = rest.split(|c: char| c.is_whitespace() || c == '>').next()?.trim_end_matches('/').to_ascii_lowercase();
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    (name.splitn(2, ':').all(is_name) && !is_certain_link(&name)).then_some(name)
}

pub fn has_doctype(start: &str) -> bool {
    start.get(.."<!doctype".len()).is_some_and(|first| first.eq_ignore_ascii_case("<!doctype"))
}

pub fn has_anchors(start: &str) -> bool {
    let start = start.to_ascii_lowercase();
    let opens_link = |rest: &str| {
        let attributes = rest.split('>').next().unwrap_or_default();
        attributes.starts_with(char::is_whitespace) && attributes.contains("href")
    };
    start.split("<a").skip(1).any(opens_link)
}

/// Returns true if a line outside code has `[label](url)`, or defines `[label]: url`.
pub fn has_markdown_links(start: &str) -> bool {
    outside_fences(start).any(|line| has_inline_link(line) || is_definition(line))
}

fn has_inline_link(line: &str) -> bool {
    // A bracket that follows a word directly, as in `handlers[0](event)` and `/a?ids[](x)`, opens no link.
    let opens_label = |before: &str| {
        let lead = before.rsplit_once('[').map(|(lead, _)| lead);
        lead.is_some_and(|lead| !lead.ends_with(|c: char| c.is_ascii_alphanumeric() || "_)]=".contains(c)))
    };
    let opens_target =
        |after: &str| after.split([')', ' ']).next().is_some_and(|target| target.contains(['/', '.', '#']));
    let pieces: Vec<&str> = line.split("](").collect();
    pieces.windows(2).any(|around| opens_label(around[0]) && opens_target(around[1]))
}

fn is_definition(line: &str) -> bool {
    let target = line.strip_prefix('[').and_then(|rest| rest.split_once("]: ")).map(|(_, target)| target.trim());
    target.is_some_and(|target| target.starts_with(['/', '<']) || crate::link::has_web_scheme(target))
}

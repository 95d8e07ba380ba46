//! Joins a long paste again. It arrives as several messages, with nothing to tie them together but length and time.

use std::ops::Range;
use std::time::Duration;

use linktally_engine::link::has_web_scheme;
use linktally_engine::read::{Head, Naming};
use linktally_engine::say;
use linktally_engine::words::{Note, counted};

use super::ask::Text;

/// Telegram Desktop may cut a paste after as few UTF-16 units as this.
const LONG_UNITS: usize = 2000;
/// The iOS client cuts after the last full stop that fits, which leaves a part at least this long.
const NEARLY_FULL_UNITS: usize = 3500;
const FULL_UNITS: usize = 4096;
/// The next part of a paste arrives within this time.
pub const QUIET: Duration = Duration::from_secs(2);
/// For this long, a message that names no site and is no command still continues the paste.
const STILL_OPEN_SECONDS: i64 = 60;

pub fn is_long(text: &Text) -> bool {
    text.units >= LONG_UNITS
}

/// Returns true if `next` is a further part of the paste. Time is measured by the messages' own dates, because a
/// backlog arrives all at once.
pub fn continues(paste: &[Text], next: &Text, is_command: bool) -> bool {
    let Some(last) = paste.last().filter(|last| is_long(last)) else { return false };
    let domain = Head::from_text(next.text.lines().next().unwrap_or_default()).domain;
    let gap = next.date.saturating_sub(last.date);
    if gap <= QUIET.as_secs() as i64 {
        let first_domain = Head::from_text(&paste[0].text).domain;
        let starts_anew = domain.is_some_and(|line| {
            let repeats_the_site = first_domain.is_some_and(|first| first.site.host() == line.site.host());
            line.naming == Naming::Labelled || (line.naming == Naming::BareHost && line.is_origin() && repeats_the_site)
        });
        return !starts_anew || is_cut_inside_a_link(last, next);
    }
    let names_site = domain.is_some_and(|line| line.naming == Naming::Labelled || line.is_origin());
    gap <= STILL_OPEN_SECONDS && !names_site && !is_command && !next.text.starts_with('{')
}

fn is_cut_inside_a_link(part: &Text, next: &Text) -> bool {
    let is_dot_segment = part.text.ends_with("..") || part.text.ends_with("/.") || part.text.ends_with("\n.");
    let starts_link = has_web_scheme(&next.text) || (next.text.starts_with('/') && !is_dot_segment);
    part.units >= NEARLY_FULL_UNITS && part.text.ends_with('.') && !starts_link
}

pub struct Joined {
    pub text: String,
    /// These notes tell the sender how the text was put together.
    pub notes: Vec<Note>,
    /// The ranges of lines, counted from 0, in which Telegram may have dropped hidden links.
    pub lines_with_lost_links: Vec<Range<usize>>,
}

pub fn join(parts: &[Text], is_group: bool) -> Joined {
    let mut lines_with_lost_links = Vec::new();
    let parts: Vec<&Text> = parts.iter().filter(|part| !part.text.is_empty()).collect();
    let (mut text, mut notes) = (String::new(), Vec::new());
    if parts.len() > 1 {
        notes.push(Note::routine(say!("Joined {} messages into one request.", parts.len())));
    }
    for (index, part) in parts.iter().enumerate() {
        let first_line = text.matches('\n').count();
        lines_with_lost_links.extend(part.has_lost_links.then(|| first_line..first_line + part.text.lines().count()));
        text.push_str(&part.text);
        let line = || text.lines().count();
        match parts.get(index + 1) {
            Some(next) if is_cut_inside_a_link(part, next) => {
                notes.push(Note::routine(say!("Line {} was cut after a full stop, and is joined again.", line())))
            }
            Some(_) => {
                if part.units == FULL_UNITS {
                    notes.push(Note::doubt(say!(
                        "A message ended at exactly {} characters, so line {} may be a link cut in two. To be sure, send a file.",
                        FULL_UNITS,
                        line()
                    )));
                }
                text.push('\n');
            }
            None if is_group && is_long(part) => {
                notes.push(Note::doubt(
                    "In a group the bot may see only the first part of a long paste. To be sure, send a file.",
                ));
            }
            None => {}
        }
    }
    let restored: u64 = parts.iter().map(|part| part.restored_markers).sum();
    if restored > 0 {
        let markers = counted(restored, "marker pair");
        notes.push(Note::routine(say!("Put back {} that Telegram took for formatting, such as `__`.", markers)));
    }
    Joined { text, notes, lines_with_lost_links }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Cuts as a client does: at the last of its marks before `limit`, and trims each part.
    fn split(mut rest: &str, marks: &[char], limit: usize) -> Vec<Text> {
        let mut parts = Vec::new();
        while !rest.is_empty() {
            let end = if rest.len() <= FULL_UNITS { rest.len() } else { rest[..limit].rfind(marks).unwrap() + 1 };
            let text = rest[..end].trim().to_owned();
            parts.push(Text { units: text.len(), text, ..Text::default() });
            rest = &rest[end..];
        }
        parts
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]
        #[test]
        fn where_a_paste_is_cut_changes_nothing(
            links in prop::collection::vec(r"(https://(www\.)?example\.(com|net)|www\.other\.org|\.\.|)/(help|[a-z]{1,12})(\.html)?", 200..600),
            desktop_limit in 2100..FULL_UNITS,
        ) {
            let paste = format!("example.com\n{}", links.join("\n"));
            for parts in [split(&paste, &['\n'], desktop_limit), split(&paste, &['\n', '.'], FULL_UNITS)] {
                prop_assert!((1..parts.len()).all(|at| continues(&parts[..at], &parts[at], parts[at].text == "/help")));
                prop_assert_eq!(&join(&parts, false).text, &paste);
            }
        }
    }
}

//! Tells the lines that the sender wants counted from quoted history and from the headers of a forward.

use std::ops::Range;

use super::divider::{self, is_quoted};
use crate::read::skip::Skip;
use crate::read::typed::line::{self, Line};
use crate::read::typed::words::is_closing;
use crate::read::typed::{Head, Naming, clean};

/// For each line of a mail, the reason why it is no part of the list, if there is one.
pub type Reasons = Vec<Option<Skip>>;

const MOST_FORWARDS: usize = 10;
const FORWARD_WORDS: &[&str] = &[
    "forward",
    "weitergeleitet",
    "transféré",
    "transmis",
    "réexpédié",
    "reenviado",
    "inoltrato",
    "encaminhada",
    "doorgestuurd",
    "пересыла",
    "転送",
    "转发",
];

/// The text below a divider may be quoted history, or the very list that the sender wants counted.
#[derive(Debug, PartialEq, Eq)]
enum BelowDivider {
    History,
    /// The text is a forward, but the sender wrote a list of their own above it, and meant that one.
    EarlierMail,
    TheList,
}

fn what_is_below(divider: &str, is_reply: bool, has_own_links: bool) -> BelowDivider {
    let divider = divider.to_lowercase();
    let is_forward = !is_reply || FORWARD_WORDS.iter().any(|word| divider.contains(word));
    match (is_forward, has_own_links) {
        (false, _) => BelowDivider::History,
        (true, true) => BelowDivider::EarlierMail,
        (true, false) => BelowDivider::TheList,
    }
}

/// Removes the quote marks from a forward, and returns the reason for each line that must not be counted.
pub fn set_aside(lines: &mut [String], occasion: Occasion) -> Reasons {
    let mut reasons: Reasons = vec![None; lines.len()];
    let mut start = 0;
    let mut has_site = false;
    for _ in 0..MOST_FORWARDS {
        // The subject describes only the outermost mail.
        let occasion = if start == 0 { occasion } else { Occasion::Unknown };
        let divider = divider::next(lines, start, occasion == Occasion::Forward);
        let own = start..divider.as_ref().map_or(lines.len(), |divider| divider.start);
        set_aside_quotes(lines, own.clone(), &mut reasons);
        if divider.is_none() && !has_site {
            break;
        }
        if divider.is_some() {
            set_aside_signature(lines, own.clone(), &mut reasons);
        }
        let head = head_of(lines, own.clone(), &reasons);
        if let Some(domain) = head.domain.as_ref().filter(|domain| domain.naming != Naming::Url) {
            if has_site {
                reasons[own.start + domain.line as usize - 1] = Some(Skip::ForwardDomainLine);
            }
            has_site = true;
        }
        let Some(divider) = divider else { break };
        let reason = match what_is_below(&lines[divider.start], occasion == Occasion::Reply, head.has_links) {
            BelowDivider::History => Skip::History,
            BelowDivider::EarlierMail => Skip::EarlierMail,
            BelowDivider::TheList => {
                reasons[divider.clone()].fill(Some(Skip::ForwardHeader));
                start = divider.end;
                unquote_forward(&mut lines[start..]);
                continue;
            }
        };
        reasons[divider.start..].fill(Some(reason));
        break;
    }
    reasons
}

/// Returns the settings in a range of lines, without the lines that are set aside.
fn head_of(lines: &[String], range: Range<usize>, reasons: &Reasons) -> Head {
    let kept: Vec<&str> = range.map(|at| if reasons[at].is_none() { lines[at].as_str() } else { "" }).collect();
    Head::from_text(&kept.join("\n"))
}

/// Removes one level of `>`, because Apple Mail quotes a forward in the way that other clients quote history.
fn unquote_forward(lines: &mut [String]) {
    if !lines.iter().find(|line| !line.trim().is_empty()).is_some_and(|line| is_quoted(line)) {
        return;
    }
    for line in lines.iter_mut().filter(|line| is_quoted(line)) {
        *line = line.split_off(1).trim_start().to_owned();
    }
}

/// Sets aside the lines that are quoted with `>`, and the line such as "Sam wrote:" that introduces them.
fn set_aside_quotes(lines: &[String], range: Range<usize>, reasons: &mut Reasons) {
    let mut previous: Option<usize> = None;
    for at in range.filter(|at| !lines[*at].trim().is_empty()) {
        if is_quoted(&lines[at]) {
            reasons[at] = Some(Skip::History);
            let introduces = |last: &usize| reasons[*last].is_none() && lines[*last].trim_end().ends_with([':', '：']);
            if let Some(last) = previous.filter(introduces) {
                let is_wrapped = last > 0 && divider::attribution(&lines[last - 1..]) == Some(2);
                reasons[last - usize::from(is_wrapped)..=last].fill(Some(Skip::History));
            }
        }
        previous = Some(at);
    }
}

/// Sets aside the signature of whoever forwarded a mail, so that it does not swallow the forwarded list below it.
fn set_aside_signature(lines: &[String], range: Range<usize>, reasons: &mut Reasons) {
    let Some(closing) = range.clone().find(|at| is_closing(lines[*at].trim())) else { return };
    let is_site = |line: &String| matches!(line::parse(&clean(line)), Line::Site(_));
    if !lines[closing..range.end].iter().any(is_site) {
        reasons[closing..range.end].fill(Some(Skip::Signature));
    }
}

const REPLY_PREFIXES: &[&str] = &["re", "aw", "sv", "antw", "r", "rif", "res", "odp", "ynt", "отв", "回复", "答复"];
const FORWARD_PREFIXES: &[&str] = &["fw", "fwd", "wg", "tr", "rv", "i", "enc", "pd", "vb", "vl", "転送", "转发"];
const LONGEST_PREFIX: usize = 6;

/// A subject's prefix, such as `Re:` or `Fwd:`, says whether a mail is a reply or a forward.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Reply,
    Forward,
    Unknown,
}

/// Returns the subject without prefixes such as `Re:`, `Fwd:` and `[EXTERNAL]`, and what the first one says.
pub fn without_prefixes(subject: &str) -> (&str, Occasion) {
    let mut rest = subject.trim();
    let mut occasion = None;
    loop {
        if let Some((_, after)) = rest.strip_prefix('[').and_then(|tagged| tagged.split_once(']')) {
            rest = after.trim();
        } else if let Some((prefix, after)) = split_prefix(rest) {
            occasion.get_or_insert(occasion_of(&prefix.to_lowercase()));
            rest = after.trim();
        } else {
            return (rest, occasion.unwrap_or(Occasion::Unknown));
        }
    }
}

fn split_prefix(subject: &str) -> Option<(&str, &str)> {
    let (prefix, after) = subject.split_once([':', '：'])?;
    let prefix = prefix.trim();
    let is_word = prefix.chars().count() <= LONGEST_PREFIX && prefix.chars().all(char::is_alphabetic);
    (is_word && !after.starts_with("//")).then_some((prefix, after))
}

fn occasion_of(prefix: &str) -> Occasion {
    if REPLY_PREFIXES.contains(&prefix) {
        Occasion::Reply
    } else if FORWARD_PREFIXES.contains(&prefix) {
        Occasion::Forward
    } else {
        Occasion::Unknown
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forward_is_the_list_unless_the_sender_has_one() {
        for (divider, is_reply, has_own_links, expected) in [
            ("On Monday, A wrote:", true, false, BelowDivider::History),
            ("On Monday, A wrote:", false, false, BelowDivider::TheList),
            ("On Monday, A wrote:", false, true, BelowDivider::EarlierMail),
            ("----- Message transmis -----", true, false, BelowDivider::TheList),
        ] {
            assert_eq!(what_is_below(divider, is_reply, has_own_links), expected, "{divider}");
        }
    }
}

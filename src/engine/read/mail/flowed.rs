//! Undoes the line wrapping of a plain-text mail.

use crate::link::host::starts_with_host;
use crate::read::typed::is_autolink;
use crate::read::typed::line::{self, Line};
use crate::read::typed::words::is_path;
use crate::say;
use crate::words::{Note, counted};

/// Clients that wrap lines without declaring it keep them to about this width.
const WRAP_WIDTH: usize = 72;

/// How a plain-text part says that its lines are wrapped (RFC 3676).
#[derive(Clone, Copy)]
pub struct Wrapping {
    pub is_flowed: bool,
    pub deletes_space: bool,
}

pub fn lines(text: &str, wrapping: Wrapping, notes: &mut Vec<Note>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let (mut open_at_depth, mut joined) = (None, 0);
    for line in text.lines() {
        let (quotes, mut content) = line.split_at(line.bytes().take_while(|byte| *byte == b'>').count());
        if wrapping.is_flowed || !quotes.is_empty() {
            content = content.strip_prefix(' ').unwrap_or(content);
        }
        let continues = open_at_depth == Some(quotes.len()) && content != "-- " && !content.is_empty();
        open_at_depth = (wrapping.is_flowed && content.ends_with(' ') && content != "-- ").then_some(quotes.len());
        if open_at_depth.is_some() && wrapping.deletes_space {
            content = content.strip_suffix(' ').unwrap_or(content);
        }
        match lines.last_mut() {
            Some(last) if continues || (quotes.is_empty() && is_wrapped_target(last, content)) => {
                last.extend([if continues { "" } else { " " }, content]);
                joined += 1;
            }
            _ if quotes.is_empty() => lines.push(content.to_owned()),
            _ => lines.push(format!("{quotes} {content}")),
        }
    }
    if joined > 0 {
        notes.push(Note::routine(say!("Joined {} that the mail client had wrapped.", counted(joined, "line"))));
    }
    lines
}

/// Gmail moves the `<url>` of `label <url>` to the next line when it does not fit.
fn is_wrapped_target(previous: &str, line: &str) -> bool {
    let Some(url) = line.trim_end().strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) else { return false };
    let is_label = || match line::parse(previous.trim()) {
        Line::Prose { .. } | Line::Greeting => true,
        Line::Word(word) => !is_path(word) && !starts_with_host(word),
        _ => false,
    };
    previous.len() + line.len() >= WRAP_WIDTH
        && previous.len() < 4096
        && (is_autolink(previous.trim(), url) || is_label())
}

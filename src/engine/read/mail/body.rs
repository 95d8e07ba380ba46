//! Turns a mail's body, in plain text or in HTML, into the lines that its sender typed.

use std::ops::ControlFlow;

use crate::budget::{Budget, check_body_lines};
use crate::link::host::starts_with_host;
use crate::read::blob::decode;
use crate::read::markup::{self, Tag, Token};
use crate::read::typed::line::{self, Line};
use crate::read::typed::words::is_path;
use crate::read::typed::{is_autolink, labelled_link};
use crate::say;
use crate::words::{Note, Outcome, counted};

/// Clients that wrap lines without declaring it keep them to about this width.
const WRAP_WIDTH: usize = 72;
/// A line is not joined to one of this many bytes, so that parsing the joined line again and again stays cheap.
const LONGEST_LABEL: usize = 4096;

/// A plain-text part may declare that its lines were wrapped and must be joined again (RFC 3676).
#[derive(Clone, Copy)]
pub struct Wrapping {
    pub is_flowed: bool,
    pub deletes_space: bool,
}

/// Returns the lines of a plain-text body, with the client's line wrapping undone.
pub fn plain_lines(text: &str, wrapping: Wrapping, notes: &mut Vec<Note>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    // After a line that is to be continued, this holds the depth of its quote.
    let mut open_at_depth = None;
    let mut joined = 0;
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
        && previous.len() < LONGEST_LABEL
        && (is_autolink(previous.trim(), url) || is_label())
}

const BLOCKS: &[&str] = &[
    "div",
    "p",
    "li",
    "ul",
    "ol",
    "tr",
    "table",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "pre",
    "blockquote",
    "hr",
    "dt",
    "dd",
    "section",
    "article",
    "header",
    "footer",
    "address",
    "center",
];
const SIGNATURE_MARKS: [&str; 4] = ["gmail_signature", "signature", "moz-signature", "protonmail_signature_block"];
/// Deeper quotes are written at this depth, since they are quoted history either way.
const DEEPEST_QUOTE: usize = 8;

/// Returns the lines that a reader sees in an HTML body, with each link written as `label <url>`.
pub fn html_lines(html: &str, budget: &Budget) -> Outcome<Vec<String>> {
    let mut visible = VisibleText::default();
    markup::walk(html.as_bytes(), budget, |token| {
        match token {
            Token::Start(tag) => visible.start(tag),
            Token::End(name) => visible.end(name),
            Token::Text(text) => visible.text(&decode(text)),
            Token::Comment(_) | Token::Script(_) | Token::OpenComment | Token::CutShort => {}
        }
        check_body_lines(visible.lines.len())?;
        Ok(ControlFlow::Continue(()))
    })?;
    visible.close_link();
    visible.end_line();
    Ok(visible.lines)
}

#[derive(Default)]
struct VisibleText {
    lines: Vec<String>,
    line: String,
    /// The target of the open link, and the offset in the line at which its label starts.
    link: Option<(String, usize)>,
    quotes: usize,
    in_pre: bool,
    in_cell: bool,
    /// A block inside a cell has ended. It ends the line only if more text follows in that cell.
    break_pending: bool,
}

impl VisibleText {
    fn start(&mut self, tag: &Tag) {
        self.boundary(&tag.name);
        match tag.name.as_str() {
            "br" if self.link.is_some() => self.line.push(' '),
            "br" if self.in_cell => self.break_pending = true,
            "br" => self.push_line(),
            "a" => {
                self.close_link();
                self.apply_pending_break();
                let href = tag.get("href").filter(|href| !href.trim().is_empty());
                self.link = href.map(|href| (href.to_owned(), self.line.len()));
            }
            "td" | "th" => {
                self.in_cell = true;
                self.break_pending = false;
                if !self.line.trim().is_empty() {
                    self.line.push('\t');
                }
            }
            "blockquote" if tag.get("style").is_none_or(|style| !style.replace(' ', "").contains("border:none")) => {
                self.quotes += 1
            }
            "pre" => self.in_pre = true,
            _ => {}
        }
        let mut marks = ["class", "id"].into_iter().filter_map(|name| tag.get(name)).flat_map(str::split_whitespace);
        if marks.any(|mark| SIGNATURE_MARKS.contains(&mark.to_ascii_lowercase().as_str())) {
            self.end_line();
            if self.lines.last().is_none_or(|last| !last.ends_with("--")) {
                self.line.push_str("--");
                self.push_line();
            }
        }
    }

    fn end(&mut self, name: &str) {
        match name {
            "a" => self.close_link(),
            "td" | "th" | "tr" | "table" => self.in_cell = false,
            "pre" => self.in_pre = false,
            _ => {}
        }
        self.boundary(name);
        if name == "blockquote" {
            self.quotes = self.quotes.saturating_sub(1);
        }
    }

    fn boundary(&mut self, name: &str) {
        if !BLOCKS.contains(&name) || self.link.is_some() {
            return;
        }
        if self.in_cell && !matches!(name, "tr" | "table" | "blockquote") {
            self.break_pending = !self.line.ends_with('\t');
        } else {
            self.end_line();
        }
    }

    fn apply_pending_break(&mut self) {
        if std::mem::take(&mut self.break_pending) {
            self.end_line();
        }
    }

    fn text(&mut self, text: &str) {
        if !text.trim_ascii().is_empty() {
            self.apply_pending_break();
        }
        for c in text.chars() {
            match c {
                '\n' if self.in_pre && self.link.is_none() => self.push_line(),
                '\t' if self.in_pre => self.line.push(c),
                _ if !c.is_ascii_whitespace() => self.line.push(c),
                _ if self.line.is_empty() || self.line.ends_with([' ', '\t']) => {}
                _ => self.line.push(' '),
            }
        }
    }

    fn close_link(&mut self) {
        if let Some((href, start)) = self.link.take() {
            let label = self.line.split_off(start);
            self.line.push_str(&labelled_link(&label, &href));
        }
    }

    fn end_line(&mut self) {
        if !self.line.trim_ascii().is_empty() {
            self.push_line();
        }
    }

    fn push_line(&mut self) {
        self.close_link();
        let line = std::mem::take(&mut self.line);
        self.lines.push("> ".repeat(self.quotes.min(DEEPEST_QUOTE)) + line.trim());
    }
}

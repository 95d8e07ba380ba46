//! An HTML body as the lines that its reader sees, with each link written `label <url>`.

use std::ops::ControlFlow;

use crate::budget::{Budget, check_body_lines};
use crate::read::blob::decode;
use crate::read::markup::{self, Tag, Token};
use crate::read::typed::labelled_link;
use crate::words::Outcome;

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

pub fn lines(html: &str, budget: &Budget) -> Outcome<Vec<String>> {
    let mut page = Page::default();
    markup::walk(html.as_bytes(), budget, |token| {
        match token {
            Token::Start(tag) => page.start(tag),
            Token::End(name) => page.end(name),
            Token::Text(text) => page.text(&decode(text)),
            Token::Comment(_) | Token::Script(_) | Token::OpenComment | Token::CutShort => {}
        }
        check_body_lines(page.lines.len())?;
        Ok(ControlFlow::Continue(()))
    })?;
    page.close_link();
    page.end_line();
    Ok(page.lines)
}

#[derive(Default)]
struct Page {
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

impl Page {
    fn start(&mut self, tag: &Tag) {
        self.boundary(&tag.name);
        match tag.name.as_str() {
            "br" if self.link.is_some() => self.line.push(' '),
            "br" if self.in_cell => self.break_pending = true,
            "br" => self.push_line(),
            "a" => {
                self.close_link();
                self.resume();
                self.link = tag
                    .get("href")
                    .filter(|href| !href.trim().is_empty())
                    .map(|href| (href.to_owned(), self.line.len()));
            }
            "td" | "th" => {
                (self.in_cell, self.break_pending) = (true, false);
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
        let marks = ["class", "id"].into_iter().filter_map(|name| tag.get(name)).flat_map(str::split_whitespace);
        if marks.into_iter().any(|mark| SIGNATURE_MARKS.contains(&mark.to_ascii_lowercase().as_str())) {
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

    fn resume(&mut self) {
        if std::mem::take(&mut self.break_pending) {
            self.end_line();
        }
    }

    fn text(&mut self, text: &str) {
        if !text.trim_ascii().is_empty() {
            self.resume();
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

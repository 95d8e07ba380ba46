//! The text of a chat message or of a mail's body, ready for the typed grammar.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::blob::Input;
use super::document::{Document, Origin, Reader, Recognised};
use super::skip::Skip;
use super::typed::line::{self, Line};
use super::typed::{Head, List, SetAside};
use super::{json, mail, table};
use crate::budget::Budget;
use crate::say;
use crate::scratch::Blob;
use crate::words::{Note, Outcome, quote};

/// A pasted table's header is looked for among this many lines.
const LINES_ABOVE_A_TABLE: usize = 200;

#[derive(Debug, Default, Clone)]
pub struct Message {
    text: String,
    set_aside: Vec<SetAside>,
    /// The sender forwarded the whole text, and wrote none of it.
    is_forwarded: bool,
    /// Notes on how the text was changed before it got here, such as by joining wrapped lines.
    notes: Vec<Note>,
}

impl Message {
    pub fn new(text: String, notes: Vec<Note>) -> Self {
        Self { text, notes, ..Self::default() }
    }

    /// Marks the whole text as someone else's, as with an attached mail or a forward in a chat.
    #[must_use]
    pub fn forwarded(self) -> Self {
        Self { is_forwarded: true, ..self }
    }

    /// Marks the lines that are no part of the list. `reasons` has an entry for each line.
    pub(super) fn with_set_aside(self, reasons: &[Option<Skip>]) -> Self {
        let set_aside = (1..).zip(reasons).filter_map(|(line, why)| why.map(|why| SetAside { line, why })).collect();
        Self { set_aside, ..self }
    }

    /// Marks the lines whose hidden links the chat may have dropped. In each range of lines, counted from 0, any text
    /// after the last hidden link may be the label of a lost one.
    pub fn without_labels_on(self, ranges: &[Range<usize>]) -> Self {
        if ranges.is_empty() {
            return self;
        }
        let domain_line = Head::from_text(&self.text).domain.map(|domain| domain.line as usize - 1);
        let lines: Vec<&str> = self.text.lines().collect();
        let mut reasons = vec![None; lines.len()];
        for range in ranges {
            for index in range.clone().rev().filter(|index| *index < lines.len() && Some(*index) != domain_line) {
                let mut buffer = String::new();
                let (text, line) = line::read(lines[index], &mut buffer);
                let has_hidden_link =
                    matches!(&line, Line::Links(links) if links.iter().any(|link| !link.label.is_empty()));
                let has_label = match line {
                    Line::Links(_) => has_hidden_link && text.ends_with(char::is_alphanumeric),
                    other => matches!(other, Line::Word(_) | Line::Prose { .. } | Line::UnknownOption(_)),
                };
                reasons[index] = has_label.then_some(Skip::LabelOfLostLink);
                if has_hidden_link {
                    break;
                }
            }
        }
        self.with_set_aside(&reasons)
    }

    fn is_set_aside(&self, line: usize) -> bool {
        self.set_aside.binary_search_by_key(&(line as u64), |aside| aside.line).is_ok()
    }

    /// Moves a table that was pasted with its header row out of the text, to be read as a file.
    pub(super) fn take_table(&mut self) -> Option<Input> {
        let mut lines: Vec<&str> = self.text.lines().collect();
        let header = (0..lines.len().min(LINES_ABOVE_A_TABLE))
            .find(|index| !self.is_set_aside(index + 1) && table::is_pasted_header(lines[*index]))?;
        let length = lines[header..].iter().take_while(|line| !line.trim().is_empty()).count();
        // Blank lines above the table keep every row's line number as it was in the message.
        let table = "\n".repeat(header) + &lines[header..header + length].join("\n") + "\n";
        lines[header..header + length].fill("");
        self.text = lines.join("\n");
        Some(Input { name: "pasted table".to_owned(), blob: table.as_bytes().into() })
    }

    /// Makes a document of the text. Unlike a file, a message needs no evidence that it is a list.
    pub(super) fn into_document(mut self, budget: &Budget) -> Outcome<Document> {
        let is_json = self.isolate_json();
        let blob = Blob::from(self.text.as_bytes());
        let mut recognised = if is_json {
            json::recognise(blob, budget)?
        } else {
            self.set_aside_forwarded_prose();
            let list = List { set_aside: self.set_aside, ..List::default() };
            let head = list.survey(&blob, budget)?.into_head()?;
            Recognised { head, ..Recognised::new(Reader::List(list), blob) }
        };
        recognised.notes.extend(self.notes);
        Ok(recognised.into_document(Origin::Message))
    }

    /// Treats a bad option in forwarded text as prose. A crawler's mail may say "Format: comma separated", which the
    /// sender did not mean as an option.
    fn set_aside_forwarded_prose(&mut self) {
        let mut mistakes = Vec::new();
        let lines =
            (1..).zip(self.text.lines()).map(|(number, line)| if self.is_set_aside(number) { "" } else { line });
        Head::read(lines, |line, _| mistakes.push(line));
        if mistakes.is_empty() {
            return;
        }
        let own_lines = if self.is_forwarded { Some(0) } else { mail::lines_above_forward(&self.text) };
        let Some(own_lines) = own_lines else { return };
        let forwarded = mistakes.into_iter().filter(|line| *line > own_lines as u64);
        self.set_aside.extend(forwarded.map(|line| SetAside { line, why: Skip::Prose }));
        self.set_aside.sort_by_key(|aside| aside.line);
    }

    /// Returns whether the text is JSON. If so, any greeting above it and signature below it are removed, with a note.
    fn isolate_json(&mut self) -> bool {
        let lines = self.text.split_inclusive('\n');
        let start: usize = lines.take_while(|line| !line.trim_start().starts_with('{')).map(str::len).sum();
        let Some((above, rest)) = self.text.split_at_checked(start).filter(|(_, rest)| !rest.is_empty()) else {
            return false;
        };
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        let is_valid = matches!(values.next(), Some(Ok(_)));
        let (json, below) = rest.split_at_checked(values.byte_offset()).unwrap_or((rest, ""));
        if !is_valid || below.trim_start().starts_with('{') {
            return above.trim().is_empty();
        }
        let lines_above = above.lines().count();
        let is_request = json.contains("\"urls\"") && !self.is_set_aside(lines_above + 1);
        if !above.trim().is_empty() && (!is_request || Head::from_text(above).has_links) {
            return false;
        }
        let around = [above.trim(), below.trim()].into_iter().filter(|text| !text.is_empty());
        self.notes.extend(around.map(|text| Note::doubt(say!("Ignored beside the JSON: {}.", quote(text)))));
        self.text = "\n".repeat(lines_above) + json;
        true
    }
}

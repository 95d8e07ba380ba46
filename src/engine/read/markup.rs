//! HTML as a stream of whole tags and visible text, for saved pages and mail bodies alike.
//!
//! html5gum tokenizes as browsers do. Its own emitters copy every attribute and check every byte for errors, so
//! [`TokenBuilder`] takes their place: it reuses its buffers, and keeps only the attributes that a reader asks for.

use std::io::Read;
use std::ops::{ControlFlow, Range};

use html5gum::{Emitter, Error, IoReader, State, Tokenizer, naive_next_state};

use super::blob::decode;
use super::token_guard::TokenGuard;
use crate::budget::{Budget, Limits};
use crate::words::Outcome;

/// Only these attributes are kept, since no reader asks for another.
const ATTRIBUTES: &[&str] = &[
    "href",
    "xlink:href",
    "src",
    "rel",
    "alt",
    "aria-label",
    "role",
    "property",
    "name",
    "content",
    "class",
    "id",
    "style",
    "title",
    "aria-labelledby",
    "srcset",
    "poster",
    "data",
    "action",
    "formaction",
    "http-equiv",
    "shadowrootmode",
    "charset",
];
/// The content of these elements is not markup, and is never shown.
const HIDDEN_TEXT: [&str; 3] = ["script", "style", "title"];

#[derive(Debug, Default)]
pub struct Tag {
    pub name: String,
    pub line: u64,
    /// Each attribute's name, with the place of its value in `values`.
    attributes: Vec<(&'static str, Range<usize>)>,
    values: Vec<u8>,
}

impl Tag {
    #[inline]
    pub fn get(&self, name: &str) -> Option<&str> {
        let (_, place) = self.attributes.iter().find(|(known, _)| *known == name)?;
        str::from_utf8(self.values.get(place.clone())?).ok()
    }

    pub fn has_rel(&self, wanted: &str) -> bool {
        self.get("rel").is_some_and(|rel| rel.split_whitespace().any(|word| word.eq_ignore_ascii_case(wanted)))
    }

    /// Replaces bytes that are not UTF-8 with U+FFFD, so that [`Self::get`] finds every value.
    fn repair_values(&mut self) {
        if self.values.is_ascii() {
            return;
        }
        let written = std::mem::take(&mut self.values);
        for (_, place) in &mut self.attributes {
            let start = self.values.len();
            self.values.extend_from_slice(decode(&written[place.clone()]).as_bytes());
            *place = start..self.values.len();
        }
    }
}

/// Text and code are not decoded, because readers ignore most of both.
#[derive(Clone, Copy)]
pub enum Token<'a> {
    Start(&'a Tag),
    End(&'a str),
    Text(&'a [u8]),
    Script(&'a [u8]),
    Comment(&'a str),
    /// The input ended inside a comment.
    OpenComment,
    /// The input ended inside a tag or a script.
    CutShort,
}

/// Gives each token to `take`, until that breaks.
pub fn walk(
    mut html: impl Read,
    budget: &Budget,
    mut take: impl FnMut(Token<'_>) -> Outcome<ControlFlow<()>>,
) -> Outcome<()> {
    tokenize(&mut html, budget, &mut take)
}

type Take<'a> = dyn FnMut(Token<'_>) -> Outcome<ControlFlow<()>> + 'a;

/// This function is not generic, because each copy of the tokenizer would add half a megabyte to the program.
fn tokenize(html: &mut dyn Read, budget: &Budget, take: &mut Take<'_>) -> Outcome<()> {
    let guard = TokenGuard::new(budget.limits);
    let mut ending = None;
    let builder = TokenBuilder {
        reader: TokenReader { take, ending: &mut ending },
        guard: &guard,
        limits: &budget.limits,
        pending: Pending::default(),
    };
    // The builder yields an item only when the reading has ended early.
    Tokenizer::new_with_emitter(IoReader::new(guard.attach(html)), builder).next().transpose()?;
    ending.unwrap_or(Ok(()))
}

struct TokenReader<'a, 't> {
    take: &'a mut Take<'t>,
    /// This is set once the reader has broken off or failed. It then gets no further token.
    ending: &'a mut Option<Outcome<()>>,
}

impl TokenReader<'_, '_> {
    #[inline]
    fn give(&mut self, token: Token<'_>) {
        if self.ending.is_none() {
            match (self.take)(token) {
                Ok(ControlFlow::Continue(())) => {}
                ended => *self.ending = Some(ended.map(drop)),
            }
        }
    }
}

/// Puts the pieces that the tokenizer finds together into tokens.
struct TokenBuilder<'a, 't> {
    reader: TokenReader<'a, 't>,
    guard: &'a TokenGuard,
    limits: &'a Limits,
    pending: Pending,
}

/// The token that is being read, and what is open around it.
#[derive(Default)]
struct Pending {
    /// The offset of the next byte.
    position: usize,
    /// The offset of the `<` of the latest tag or comment.
    markup_start: usize,
    text: Vec<u8>,
    comment: Vec<u8>,
    tag_name: Vec<u8>,
    attribute_name: Vec<u8>,
    /// This is the latest start tag, until the next one begins.
    tag: Tag,
    is_end_tag: bool,
    is_self_closing: bool,
    keeps_value: bool,
    is_in_hidden_text: bool,
    is_in_svg: bool,
}

impl TokenBuilder<'_, '_> {
    #[inline]
    fn check_length(&mut self, bytes: usize) {
        if let Err(problem) = self.limits.check_item(bytes) {
            self.reader.ending.get_or_insert(Err(problem.into()));
        }
    }

    /// Ends the tag or comment that began at `markup_start`, and returns its line.
    #[inline]
    fn end_markup(&mut self) -> u64 {
        self.check_length(self.pending.position.saturating_sub(self.pending.markup_start));
        self.guard.token_at(self.pending.markup_start)
    }

    #[inline]
    fn give_text(&mut self) {
        if self.pending.text.is_empty() {
            return;
        }
        self.check_length(self.pending.text.len());
        self.guard.token_at(self.pending.markup_start);
        let Pending { text, tag, is_in_hidden_text, .. } = &mut self.pending;
        if !*is_in_hidden_text {
            self.reader.give(Token::Text(text));
        } else if tag.name == "script" {
            self.reader.give(Token::Script(text));
        }
        text.clear();
    }

    /// Decides whether to keep the attribute whose name has just been read.
    #[inline]
    fn end_attribute_name(&mut self) {
        let Pending { attribute_name, tag, keeps_value, is_end_tag, .. } = &mut self.pending;
        if attribute_name.is_empty() {
            return;
        }
        let known = ATTRIBUTES.iter().copied().find(|known| known.as_bytes() == attribute_name.as_slice());
        // Of two attributes with one name, browsers keep the first.
        let wanted = known.filter(|name| !*is_end_tag && tag.attributes.iter().all(|(earlier, _)| earlier != name));
        *keeps_value = wanted.is_some();
        if let Some(name) = wanted {
            tag.attributes.push((name, tag.values.len()..tag.values.len()));
        }
        attribute_name.clear();
    }

    /// Returns how the tokenizer must read the element's content, unless that is markup.
    fn give_start_tag(&mut self, line: u64) -> Option<State> {
        let Pending { tag, tag_name, is_self_closing, is_in_svg, is_in_hidden_text, .. } = &mut self.pending;
        tag.name.clear();
        tag.name.push_str(&decode(tag_name));
        tag.line = line;
        tag.repair_values();
        self.reader.give(Token::Start(tag));

        *is_in_svg |= tag.name == "svg" && !*is_self_closing;
        // A crawler runs no scripts, so it sees inside `noscript`. In SVG, `<style/>` has no content.
        let holds_markup = tag.name == "noscript" || (*is_in_svg && *is_self_closing);
        *is_in_hidden_text = !holds_markup && HIDDEN_TEXT.contains(&tag.name.as_str());
        if holds_markup { None } else { naive_next_state(tag_name) }
    }

    fn give_end_tag(&mut self) {
        let pending = &mut self.pending;
        pending.is_in_hidden_text = false;
        pending.is_in_svg &= pending.tag_name != b"svg";
        self.reader.give(Token::End(&decode(&pending.tag_name)));
    }
}

impl Emitter for TokenBuilder<'_, '_> {
    type Token = ();

    #[inline]
    fn pop_token(&mut self) -> Option<()> {
        self.reader.ending.is_some().then_some(())
    }

    #[inline]
    fn move_position(&mut self, offset: isize) {
        self.pending.position = self.pending.position.wrapping_add_signed(offset);
    }

    /// Looking for errors costs time at every byte, and only those at the end of the input matter.
    #[inline]
    fn should_emit_errors(&mut self) -> bool {
        self.guard.has_reached_the_end()
    }

    fn emit_error(&mut self, error: Error) {
        match error {
            Error::EofInComment => self.reader.give(Token::OpenComment),
            Error::EofInTag | Error::EofBeforeTagName => self.reader.give(Token::CutShort),
            _ => {}
        }
    }

    fn emit_eof(&mut self) {
        self.give_text();
        if self.pending.is_in_hidden_text {
            self.reader.give(Token::CutShort);
        }
    }

    #[inline]
    fn emit_string(&mut self, text: &[u8]) {
        self.pending.text.extend_from_slice(text);
    }

    #[inline]
    fn start_open_tag(&mut self) {
        self.pending.markup_start = self.pending.position.saturating_sub(1);
    }

    #[inline]
    fn init_start_tag(&mut self) {
        self.give_text();
        let pending = &mut self.pending;
        pending.tag_name.clear();
        pending.tag.attributes.clear();
        pending.tag.values.clear();
        pending.is_end_tag = false;
        pending.is_self_closing = false;
    }

    /// In a script, what starts like an end tag may turn out to be code, so the text is not given yet.
    #[inline]
    fn init_end_tag(&mut self) {
        self.pending.tag_name.clear();
        self.pending.is_end_tag = true;
    }

    #[inline]
    fn push_tag_name(&mut self, name: &[u8]) {
        self.pending.tag_name.extend_from_slice(name);
    }

    #[inline]
    fn init_attribute(&mut self) {
        self.end_attribute_name();
    }

    #[inline]
    fn push_attribute_name(&mut self, name: &[u8]) {
        self.pending.attribute_name.extend_from_slice(name);
    }

    #[inline]
    fn push_attribute_value(&mut self, value: &[u8]) {
        self.end_attribute_name();
        let Pending { tag, keeps_value, .. } = &mut self.pending;
        if *keeps_value && let Some((_, place)) = tag.attributes.last_mut() {
            tag.values.extend_from_slice(value);
            place.end = tag.values.len();
        }
    }

    fn set_self_closing(&mut self) {
        self.pending.is_self_closing = true;
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.pending.is_end_tag && self.pending.tag_name == self.pending.tag.name.as_bytes()
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.give_text();
        self.end_attribute_name();
        let line = self.end_markup();
        if self.pending.is_end_tag {
            self.give_end_tag();
            return None;
        }
        self.give_start_tag(line)
    }

    fn init_comment(&mut self) {
        self.give_text();
        self.pending.comment.clear();
    }

    fn push_comment(&mut self, text: &[u8]) {
        self.pending.comment.extend_from_slice(text);
    }

    fn emit_current_comment(&mut self) {
        self.end_markup();
        self.reader.give(Token::Comment(&decode(&self.pending.comment)));
    }

    // No reader needs a doctype or a processing instruction.
    fn init_doctype(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_force_quirks(&mut self) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn emit_current_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}

    /// Only html5gum's own tests call this.
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
}

#[cfg(test)]
mod tests {
    use html5gum::DefaultEmitter;
    use proptest::prelude::*;

    use super::*;

    const PIECES: &str = r#"(<(a|p|textarea|IMG)|</(a|p|textarea)| (href|id|x|HREF)(=("é&amp;"|''|b))?|/?>|<!--|-->|&lt;|é|\r?\n|t){0,24}"#;

    fn describe(name: &str, href: Option<&str>, id: Option<&str>) -> String {
        format!("[{name} {href:?} {id:?}]")
    }

    fn walked(html: &[u8]) -> String {
        let mut seen = String::new();
        let take = |token: Token<'_>| {
            match token {
                Token::Start(tag) => seen += &describe(&tag.name, tag.get("href"), tag.get("id")),
                Token::End(name) => seen += &format!("[/{name}]"),
                Token::Text(text) | Token::Script(text) => seen += &decode(text),
                Token::Comment(text) => seen += &format!("[!{text}]"),
                Token::OpenComment | Token::CutShort => {}
            }
            Ok(ControlFlow::Continue(()))
        };
        walk(html, &Budget::default(), take).unwrap();
        seen
    }

    proptest! {
        #![proptest_config(crate::seeded(3000))]
        #[test]
        fn tokens_equal_those_of_the_librarys_own_emitter(html in PIECES) {
            let mut emitter = DefaultEmitter::default();
            emitter.naively_switch_states(true);
            let mut expected = String::new();
            for token in Tokenizer::new_with_emitter(&html, emitter).flatten() {
                match token {
                    html5gum::Token::StartTag(tag) => {
                        let value = |name: &[u8]| tag.attributes.get(name).map(|value| str::from_utf8(value).unwrap());
                        expected += &describe(&decode(&tag.name), value(b"href"), value(b"id"));
                    }
                    html5gum::Token::EndTag(tag) => expected += &format!("[/{}]", decode(&tag.name)),
                    html5gum::Token::String(text) => expected += &decode(&text),
                    html5gum::Token::Comment(text) => expected += &format!("[!{}]", decode(&text)),
                    _ => {}
                }
            }
            prop_assert_eq!(walked(html.as_bytes()), expected);
        }
    }

    #[test]
    fn a_value_that_is_not_utf8_leaves_the_others_whole() {
        assert_eq!(
            walked(b"<a href=\"\xc3\" id=\"\xa9\xc3\xa9\">"),
            describe("a", Some("\u{fffd}"), Some("\u{fffd}é"))
        );
    }
}

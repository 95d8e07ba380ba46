//! HTML as a stream of whole tags and visible text, for saved pages and mail bodies alike.

use std::io::Read;
use std::ops::ControlFlow;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Error, IoReader, Span, Tokenizer};

use super::blob::decode;
use super::token_guard::TokenGuard;
use crate::budget::Budget;
use crate::words::Outcome;

/// The only attributes that any reader asks for.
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
/// Elements whose content is not markup and is never shown.
const HIDDEN_TEXT: [&str; 3] = ["script", "style", "title"];

#[derive(Debug, Clone, Default)]
pub struct Tag {
    pub name: String,
    pub line: u64,
    attributes: Vec<(&'static str, String)>,
}

impl Tag {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| *known == name).map(|(_, value)| value.as_str())
    }

    pub fn has_rel(&self, wanted: &str) -> bool {
        self.get("rel").is_some_and(|rel| rel.split_whitespace().any(|word| word.eq_ignore_ascii_case(wanted)))
    }
}

#[derive(Clone, Copy)]
pub enum Token<'a> {
    Start(&'a Tag),
    End(&'a str),
    Text(&'a str),
    Comment(&'a str),
    /// Some of a script's code, which is not decoded because most readers ignore it.
    Script(&'a [u8]),
    /// The input ended inside a comment.
    OpenComment,
    /// The input ended inside a tag or a script.
    CutShort,
}

/// What the tokenizer's callback asks of the loop around it.
enum Signal {
    /// The element's content is markup, though the tokenizer would take it for text.
    ReadAsMarkup,
    End(Outcome<()>),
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

/// Not generic, since each copy of the tokenizer would add half a megabyte to the program.
fn tokenize(html: &mut dyn Read, budget: &Budget, take: &mut Take<'_>) -> Outcome<()> {
    let guard = TokenGuard::new(budget.limits);
    let mut state = State::default();
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, span: Span<usize>| -> Option<Signal> {
        // Parse errors and attributes arrive in the middle of a token.
        let is_token = !matches!(
            event,
            CallbackEvent::Error(_) | CallbackEvent::AttributeName { .. } | CallbackEvent::AttributeValue { .. }
        );
        let line = if is_token { guard.token_at(span.start) } else { 0 };
        if let Err(problem) = budget.limits.check_item(span.end.saturating_sub(span.start)) {
            return Some(Signal::End(Err(problem.into())));
        }
        match state.take(event, line, take) {
            Ok(ControlFlow::Continue(())) => std::mem::take(&mut state.opens_markup).then_some(Signal::ReadAsMarkup),
            ended => Some(Signal::End(ended.map(drop))),
        }
    });
    emitter.naively_switch_states(true);
    let mut tokenizer = Tokenizer::new_with_emitter(IoReader::new(guard.attach(html)), emitter);
    while let Some(signal) = tokenizer.next() {
        match signal? {
            Signal::ReadAsMarkup => tokenizer.set_state(html5gum::State::Data),
            Signal::End(ended) => return ended,
        }
    }
    drop(tokenizer);
    if state.is_in_hidden_text { take(Token::CutShort).map(drop) } else { Ok(()) }
}

#[derive(Default)]
struct State {
    tag: Tag,
    wants_value: bool,
    is_in_hidden_text: bool,
    is_in_svg: bool,
    opens_markup: bool,
}

impl State {
    fn take(&mut self, event: CallbackEvent<'_>, line: u64, take: &mut Take<'_>) -> Outcome<ControlFlow<()>> {
        match event {
            CallbackEvent::OpenStartTag { name } => {
                decode(name).as_ref().clone_into(&mut self.tag.name);
                self.tag.line = line;
                self.tag.attributes.clear();
            }
            CallbackEvent::AttributeName { name } => {
                // Of two attributes with one name, browsers keep the first.
                let wanted =
                    ATTRIBUTES.iter().copied().find(|known| known.as_bytes() == name && self.tag.get(known).is_none());
                self.wants_value = wanted.is_some();
                self.tag.attributes.extend(wanted.map(|name| (name, String::new())));
            }
            CallbackEvent::AttributeValue { value } if self.wants_value => {
                if let Some((_, slot)) = self.tag.attributes.last_mut() {
                    slot.push_str(&decode(value));
                }
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                self.open_element(self_closing);
                return take(Token::Start(&self.tag));
            }
            CallbackEvent::EndTag { name } => {
                self.is_in_hidden_text = false;
                self.is_in_svg &= name != b"svg";
                return take(Token::End(&decode(name)));
            }
            CallbackEvent::String { value } if !self.is_in_hidden_text => return take(Token::Text(&decode(value))),
            CallbackEvent::String { value } if self.tag.name == "script" => return take(Token::Script(value)),
            CallbackEvent::Comment { value } => return take(Token::Comment(&decode(value))),
            CallbackEvent::Error(Error::EofInComment) => return take(Token::OpenComment),
            CallbackEvent::Error(Error::EofInTag | Error::EofBeforeTagName) => return take(Token::CutShort),
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn open_element(&mut self, is_self_closing: bool) {
        let name = self.tag.name.as_str();
        self.is_in_svg |= name == "svg" && !is_self_closing;
        // A crawler runs no scripts, so it sees inside `noscript`. In SVG, `<style/>` is whole.
        self.opens_markup = name == "noscript" || (self.is_in_svg && is_self_closing);
        self.is_in_hidden_text = HIDDEN_TEXT.contains(&name) && !self.opens_markup;
    }
}

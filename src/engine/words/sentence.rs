//! Words for a person, in which a sender's text and things to type are set apart.
//!
//! Each medium shows those spans in whatever way keeps text inert there. Plain text and JSON put backticks around them.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

const MARK: char = '`';
const BLANK: &str = "{}";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sentence(Vec<Span>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub text: String,
    pub is_quoted: bool,
}

/// Builds a [`Sentence`] as `format!` builds a string. Backticks in the template mark a quoted span.
#[macro_export]
macro_rules! say {
    ($template:literal $(, $words:expr)* $(,)?) => {{
        const { assert!($crate::words::blanks_in($template) == <[&str]>::len(&[$(stringify!($words)),*])) };
        $crate::words::Sentence::fill($template, &[$(&$words),*])
    }};
}

/// Lets [`say`] count its arguments at compile time.
pub const fn blanks_in(template: &str) -> usize {
    let (mut rest, mut blanks) = (template.as_bytes(), 0);
    while let [first, others @ ..] = rest {
        blanks += (*first == b'{') as usize;
        rest = others;
    }
    blanks
}

/// A value that can fill a blank in a template. Backticks in the value do not start a quoted span.
pub trait Words {
    /// `is_quoted` says that the blank stands in a quoted span.
    fn add_to(&self, sentence: &mut Sentence, is_quoted: bool);
}

macro_rules! plain_words {
    ($($kind:ty),+) => {
        $(impl Words for $kind {
            fn add_to(&self, sentence: &mut Sentence, is_quoted: bool) {
                sentence.push(&self.to_string(), is_quoted);
            }
        })+
    };
}

plain_words!(str, String, Cow<'_, str>, char, u8, u16, u32, u64, usize, i64, chrono::NaiveDate, url::ParseError);

impl Words for Sentence {
    fn add_to(&self, sentence: &mut Sentence, is_quoted: bool) {
        self.0.iter().for_each(|span| sentence.push(&span.text, is_quoted || span.is_quoted));
    }
}

impl<T: Words> Words for Option<T> {
    fn add_to(&self, sentence: &mut Sentence, is_quoted: bool) {
        self.iter().for_each(|words| words.add_to(sentence, is_quoted));
    }
}

impl<T: Words + ?Sized> Words for &T {
    fn add_to(&self, sentence: &mut Sentence, is_quoted: bool) {
        (**self).add_to(sentence, is_quoted);
    }
}

impl Sentence {
    /// Makes a sentence with no quoted span, even if the text has backticks.
    pub fn plain(text: impl fmt::Display) -> Self {
        Self(vec![Span { text: text.to_string(), is_quoted: false }])
    }

    pub(super) fn quoted(text: String) -> Self {
        Self(vec![Span { text, is_quoted: true }])
    }

    /// Fills the blanks of a template. Prefer [`say`], which checks their number at compile time.
    pub fn fill(template: &str, words: &[&dyn Words]) -> Self {
        let mut sentence = Self::default();
        let mut words = words.iter();
        for (index, piece) in template.split(MARK).enumerate() {
            let is_quoted = index % 2 == 1;
            let mut rest = piece;
            while let Some((before, after)) = rest.split_once(BLANK)
                && let Some(words) = words.next()
            {
                sentence.push(before, is_quoted);
                words.add_to(&mut sentence, is_quoted);
                rest = after;
            }
            sentence.push(rest, is_quoted);
        }
        sentence
    }

    pub fn join(items: impl IntoIterator<Item = impl Words>, separator: &str) -> Self {
        let mut sentence = Self::default();
        for (index, item) in items.into_iter().enumerate() {
            sentence.push(if index == 0 { "" } else { separator }, false);
            item.add_to(&mut sentence, false);
        }
        sentence
    }

    fn push(&mut self, text: &str, is_quoted: bool) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.is_quoted == is_quoted => last.text.push_str(text),
            _ => self.0.push(Span { text: text.to_owned(), is_quoted }),
        }
    }

    pub fn spans(&self) -> &[Span] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the text without marks around the quoted spans, as a spreadsheet cell needs it.
    pub fn unmarked(&self) -> String {
        self.0.iter().map(|span| span.text.as_str()).collect()
    }
}

impl<T: Words> std::ops::AddAssign<T> for Sentence {
    fn add_assign(&mut self, words: T) {
        words.add_to(self, false);
    }
}

/// The text is read as a template with no blanks, so its backticks mark quoted spans.
impl From<&'static str> for Sentence {
    fn from(template: &'static str) -> Self {
        Self::fill(template, &[])
    }
}

impl fmt::Display for Sentence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|Span { text, is_quoted }| match is_quoted {
            true => write!(f, "{MARK}{text}{MARK}"),
            false => f.write_str(text),
        })
    }
}

/// A sentence is a string in JSON, and a list of spans in binary formats.
impl Serialize for Sentence {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { serializer.collect_str(self) } else { self.0.serialize(serializer) }
    }
}

/// A string is read as a template, since that is how stored requests hold their notices.
impl<'de> Deserialize<'de> for Sentence {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            String::deserialize(deserializer).map(|stored| Self::fill(&stored, &[]))
        } else {
            Vec::deserialize(deserializer).map(Self)
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::words::quote;

    #[test]
    fn only_the_template_and_a_quotation_set_text_apart() {
        let sentence = say!("see {} or `old: {}`, {}", quote("a`b\u{1b}[31m\nc"), "x", "not `this` {}");
        let spans: Vec<(bool, &str)> = sentence.spans().iter().map(|span| (span.is_quoted, &*span.text)).collect();
        let quoted = "a%60b\u{fffd}[31m c";
        assert_eq!(
            spans,
            [(false, "see "), (true, quoted), (false, " or "), (true, "old: x"), (false, ", not `this` {}")]
        );
    }
}

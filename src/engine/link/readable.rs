//! URLs as people read them.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use super::site::Site;
use crate::words::{Sentence, quote_up_to};

const SHORT_URL_CHARS: usize = 80;

/// The path and query of a URL, if it has this origin.
pub fn path_on<'a>(url: &'a str, origin: &str) -> Option<&'a str> {
    url.strip_prefix(origin).filter(|path| path.starts_with('/'))
}

impl Site {
    /// A URL as people read it. One on the site goes by its path.
    pub fn path_of<'a>(&self, url: &'a str) -> Cow<'a, str> {
        let path = path_on(url, self.base().origin()).filter(|path| !path.starts_with("//"));
        readable(path.unwrap_or(url))
    }

    /// The same, quoted and short enough for a phone.
    pub fn short_url(&self, url: &str) -> Sentence {
        quote_up_to(&self.path_of(url), SHORT_URL_CHARS)
    }
}

/// `/caf%C3%A9/` as `/café/`. Only letters and digits beyond ASCII are decoded, so it stays the same URL.
pub fn readable(url: &str) -> Cow<'_, str> {
    if !url.contains('%') {
        return url.into();
    }
    let mut shown = String::with_capacity(url.len());
    let mut rest = url;
    while let Some(first) = rest.chars().next() {
        let (c, length) = encoded_letter(rest).unwrap_or((first, first.len_utf8()));
        shown.push(c);
        rest = &rest[length..];
    }
    shown.into()
}

/// The letter that a text starts with, and the length of its escapes.
fn encoded_letter(text: &str) -> Option<(char, usize)> {
    const ESCAPE_BYTES: usize = "%C3".len();
    let lead = u8::from_str_radix(text.strip_prefix('%')?.get(..2)?, 16).ok()?;
    let length = ESCAPE_BYTES * lead.leading_ones() as usize;
    let letter = percent_decode_str(text.get(..length)?).decode_utf8().ok()?.chars().next()?;
    letter.is_alphanumeric().then_some((letter, length))
}

#[cfg(test)]
mod tests {
    use super::readable;

    #[test]
    fn only_letters_are_decoded() {
        assert_eq!(readable("/caf%C3%A9/%e6%97%a5"), "/café/日");
        for kept in ["/a%20b%2F%41", "/%E2%80%AE", "/%C3", "/%E9", "/100%", "/%C2%A0"] {
            assert_eq!(readable(kept), kept);
        }
    }
}

//! Checks links for bytes that did not decode. Readers turn those into U+FFFD, which would silently change a URL.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::raw::RawLink;
use crate::budget::Budget;
use crate::say;
use crate::scan::ByteSet;
use crate::scratch::Blob;
use crate::words::{Note, Outcome, Problem, quote};

/// U+FFFD starts with this byte in UTF-8, and few other characters do.
const FIRST_BYTE_OF_REPLACEMENT: u8 = 0xef;

#[derive(Debug, Default)]
pub struct Decoding {
    /// This is `None` for a message, a sheet or a folder, since the sender cannot save those in another charset.
    text_file: Option<Blob>,
    has_undecodable_bytes: OnceLock<bool>,
    has_damaged_text: AtomicBool,
}

impl Decoding {
    pub(super) fn new(text_file: Option<Blob>) -> Self {
        Self { text_file, ..Self::default() }
    }

    /// Refuses the file if one of the link's URLs did not decode.
    #[inline]
    pub fn check(&self, link: &RawLink<'_>, budget: &Budget) -> Outcome<()> {
        if is_damaged(link.url) || is_damaged(link.source) || is_damaged(link.final_url) {
            self.refuse_if_undecodable(link, budget)?;
        }
        if is_damaged(link.anchor) || is_damaged(link.alt) {
            self.has_damaged_text.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Returns the note about damaged link texts. Call it after every link has been checked.
    pub fn note(&self) -> Option<Note> {
        let note = "Some link texts show � in place of characters that are not UTF-8. The counts are not affected.";
        self.has_damaged_text.load(Ordering::Relaxed).then(|| Note::routine(note))
    }

    /// Refuses the file only if its own bytes do not decode. A crawler may have written a valid U+FFFD for a link that
    /// is broken on the site, and such a file is sound.
    #[cold]
    fn refuse_if_undecodable(&self, link: &RawLink<'_>, budget: &Budget) -> Outcome<()> {
        let Some(file) = &self.text_file else { return Ok(()) };
        let is_undecodable = match self.has_undecodable_bytes.get() {
            Some(known) => *known,
            None => file.has_undecodable_bytes(budget)?,
        };
        if !*self.has_undecodable_bytes.get_or_init(|| is_undecodable) {
            return Ok(());
        }
        let url = [link.url, link.source, link.final_url].into_iter().find(|url| is_damaged(url)).unwrap_or_default();
        Err(Problem::invalid(say!(
            "The URL {} on line {} has characters that cannot be read, so any count could be wrong. \
             Save the file as UTF-8 (in Excel, as \"CSV UTF-8\"), and send it again.",
            quote(url),
            link.line
        ))
        .into())
    }
}

/// Returns whether a short text, such as a URL, has a U+FFFD.
#[inline]
pub fn is_damaged(text: &str) -> bool {
    const FIRST_BYTE: ByteSet<1, 0> = ByteSet::new([FIRST_BYTE_OF_REPLACEMENT], []);
    !text.is_empty() && FIRST_BYTE.is_in(text) && text.contains(char::REPLACEMENT_CHARACTER)
}

/// Returns false if a long text certainly has no U+FFFD, so that none of its links needs to be checked.
pub fn may_be_damaged(text: &str) -> bool {
    memchr::memchr(FIRST_BYTE_OF_REPLACEMENT, text.as_bytes()).is_some()
}

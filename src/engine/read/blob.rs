//! Takes in an input's bytes within the budget, and decodes them as text.
//!
//! Text is UTF-8, unless a byte order mark or a declared charset says otherwise. Nothing is guessed from other bytes.

use std::borrow::Cow;
use std::io::{self, Read, Write};
use std::ops::ControlFlow;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use xxhash_rust::xxh3::Xxh3;

use super::markup::{self, Tag, Token};
use crate::budget::Budget;
use crate::scratch::{Blob, Buffer};
use crate::words::{Outcome, Problem, Stop};

const COPIED_AT_ONCE: usize = 1 << 16;

/// A file as it was handed in.
#[derive(Debug, Clone)]
pub struct Input {
    pub name: String,
    pub blob: Blob,
}

impl Blob {
    /// Copies a stream to scratch space, unless it would overrun the budget.
    pub fn spool(stream: impl Read, budget: &Budget) -> Outcome<Self> {
        let mut spool = Spool::new(budget);
        spool.copy_from(stream)?;
        spool.finish()
    }

    /// Calls `convert` to write another form of a file that has already been charged to the budget. Only the larger of
    /// the two forms stays charged.
    pub fn converted(&self, budget: &Budget, convert: impl FnOnce() -> Outcome<Self>) -> Outcome<Self> {
        let own_bytes = self.size()?;
        budget.give_back_bytes(own_bytes);
        let other = convert();
        budget.spend_bytes(other.as_ref().map_or(Ok(0), Self::size)?.max(own_bytes)).ok();
        other
    }

    /// Returns the content as UTF-8. A byte order mark is followed, and removed.
    pub fn text<'a>(&self, budget: &'a Budget) -> io::Result<impl Read + Send + use<'a>> {
        self.text_in(None, budget)
    }

    /// Returns HTML or XML as UTF-8, decoded by its byte order mark, or else by the charset that it declares.
    pub fn html_text<'a>(&self, budget: &'a Budget) -> Outcome<impl Read + Send + use<'a>> {
        Ok(self.text_in(declared_charset(self.open()?, budget)?, budget)?)
    }

    fn text_in<'a>(
        &self,
        charset: Option<&'static Encoding>,
        budget: &'a Budget,
    ) -> io::Result<impl Read + Send + use<'a>> {
        budget.begin_pass(self.size()?);
        let bytes = Metered { inner: self.open()?, budget };
        let mut decoder = DecodeReaderBytesBuilder::new();
        Ok(decoder.encoding(charset).bom_override(true).utf8_passthru(charset.is_none()).strip_bom(true).build(bytes))
    }

    /// Works like [`Self::text`], but replaces bad UTF-8 with U+FFFD, for a parser that would refuse it.
    pub fn valid_text<'a>(&self, budget: &'a Budget) -> io::Result<impl Read + use<'a>> {
        Ok(valid_utf8(self.text(budget)?))
    }

    /// Returns whether some bytes are not UTF-8. This reads the file twice, so call it only after seeing a U+FFFD.
    pub fn has_undecodable_bytes(&self, budget: &Budget) -> io::Result<bool> {
        let digest = |text: &mut dyn Read| {
            let mut digest = Xxh3::new();
            io::copy(text, &mut digest).map(|_| digest.digest128())
        };
        Ok(digest(&mut self.text(budget)?)? != digest(&mut self.valid_text(budget)?)?)
    }
}

/// Replaces bytes that are not UTF-8 with U+FFFD as they are read.
pub fn valid_utf8(text: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).build(text)
}

/// Decodes UTF-8. Other bytes become U+FFFD, which [`super::decoding`] looks for in each link.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}

/// Blames the file for an error of its decompressor, and the machine for any other.
pub fn damaged(error: io::Error) -> Stop {
    match error.raw_os_error() {
        Some(_) => Stop::Failed(error),
        None => Problem::corrupt(error.to_string()).into(),
    }
}

/// A buffer that refuses to outgrow the budget.
pub struct Spool<'a> {
    buffer: Buffer,
    written: u64,
    budget: &'a Budget,
}

impl<'a> Spool<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { buffer: Buffer::new(budget.scratch()), written: 0, budget }
    }

    pub fn write(&mut self, bytes: &[u8]) -> Outcome<()> {
        self.written += bytes.len() as u64;
        if let Err(problem) = self.budget.check_bytes(self.written) {
            // What was unpacked stays spent, or each bomb in an archive would get the whole budget.
            self.budget.spend_bytes(self.written - bytes.len() as u64)?;
            return Err(problem.into());
        }
        Ok(self.buffer.write_all(bytes)?)
    }

    /// Appends all of a stream, and returns the number of its bytes.
    pub fn copy_from(&mut self, mut stream: impl Read) -> Outcome<u64> {
        let written_before = self.written;
        let mut buffer = vec![0; COPIED_AT_ONCE];
        while let read @ 1.. = stream.read(&mut buffer).map_err(damaged)? {
            self.write(&buffer[..read])?;
        }
        Ok(self.written - written_before)
    }

    pub fn finish(self) -> Outcome<Blob> {
        Ok(self.buffer.finish()?)
    }
}

/// A reader that reports its progress to the budget.
struct Metered<'a, R> {
    inner: R,
    budget: &'a Budget,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.budget.advance(read);
        Ok(read)
    }
}

/// This much of a page is searched. The standard asks for a declaration in the first 1,024 bytes, but browsers also
/// follow a later one.
const START_BYTES: u64 = 8192;

/// Returns the charset that an HTML page or an XML file declares, or `None` if that is UTF-8, unknown or missing.
fn declared_charset(bytes: impl Read, budget: &Budget) -> Outcome<Option<&'static Encoding>> {
    let mut declared = None;
    markup::walk(bytes.take(START_BYTES), budget, |token| {
        let label = match token {
            Token::Start(tag) if tag.name == "body" => return Ok(ControlFlow::Break(())),
            Token::Start(tag) if tag.name == "meta" => charset_in_meta(tag),
            // An HTML tokenizer reads the XML declaration as a comment.
            Token::Comment(text) if text.starts_with("?xml") => value_of("encoding", text),
            _ => None,
        };
        declared = label.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
        Ok(if declared.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    // A declaration that could be read as ASCII is not in UTF-16, so browsers take that label for UTF-8.
    Ok(declared.map(Encoding::output_encoding).filter(|charset| *charset != UTF_8))
}

fn charset_in_meta(tag: &Tag) -> Option<&str> {
    let is_content_type = tag.get("http-equiv").is_some_and(|name| name.eq_ignore_ascii_case("content-type"));
    tag.get("charset").or_else(|| value_of("charset", tag.get("content").filter(|_| is_content_type)?))
}

/// Returns the value in `name=value` or `name="value"`.
fn value_of<'a>(name: &str, text: &'a str) -> Option<&'a str> {
    let after_name = text.get(text.to_ascii_lowercase().find(name)? + name.len()..)?;
    let value = after_name.trim_start().strip_prefix('=')?.trim_start_matches([' ', '"', '\'']);
    value.split([' ', '"', '\'', ';']).next()
}

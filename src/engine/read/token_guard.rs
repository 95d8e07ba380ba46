//! Keeps a parser of markup or JSON within the limit on one item, and counts lines for it.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io::{self, Read};

use crate::budget::Limits;

/// No parser reads this far ahead of its last token, so these bytes do not count towards the limit.
const READ_AHEAD: usize = 1 << 16;

/// Such a parser buffers each token whole, so one endless token could fill the memory. The parser reads through
/// [`Guarded`], which fails once too many bytes have passed since its caller last reported a token.
pub struct TokenGuard {
    limits: Limits,
    bytes_since_token: Cell<usize>,
    bytes_read: Cell<usize>,
    /// The offsets of the line ends that the parser has read, but that no reported token has passed yet.
    line_ends: RefCell<VecDeque<usize>>,
    lines_passed: Cell<u64>,
    has_reached_the_end: Cell<bool>,
}

impl TokenGuard {
    pub fn new(limits: Limits) -> Self {
        let (bytes_since_token, bytes_read, line_ends, lines_passed, has_reached_the_end) = Default::default();
        Self { limits, bytes_since_token, bytes_read, line_ends, lines_passed, has_reached_the_end }
    }

    pub fn attach<R: Read>(&self, inner: R) -> Guarded<'_, R> {
        Guarded { inner, guard: self }
    }

    /// Returns whether the parser has read all of the input, though it may not have parsed it yet.
    #[inline]
    pub fn has_reached_the_end(&self) -> bool {
        self.has_reached_the_end.get()
    }

    /// Reports a token that starts at `offset`, and returns its line.
    #[inline]
    pub fn token_at(&self, offset: usize) -> u64 {
        self.bytes_since_token.set(0);
        let mut line_ends = self.line_ends.borrow_mut();
        while line_ends.pop_front_if(|end| *end < offset).is_some() {
            self.lines_passed.update(|lines| lines + 1);
        }
        self.lines_passed.get() + 1
    }

    /// Reports a token whose line is not needed, because the parser counts its own lines.
    pub fn token(&self) {
        self.token_at(usize::MAX);
    }
}

/// A reader that tells its [`TokenGuard`] what passes through it.
pub struct Guarded<'a, R> {
    inner: R,
    guard: &'a TokenGuard,
}

impl<R: Read> Read for Guarded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let guard = self.guard;
        guard.limits.check_item(guard.bytes_since_token.get().saturating_sub(READ_AHEAD)).map_err(io::Error::other)?;
        let read = self.inner.read(buffer)?;
        guard.has_reached_the_end.set(read == 0);
        let offset = guard.bytes_read.replace(guard.bytes_read.get() + read);
        guard.line_ends.borrow_mut().extend(memchr::memchr_iter(b'\n', &buffer[..read]).map(|at| offset + at));
        guard.bytes_since_token.update(|bytes| bytes + read);
        Ok(read)
    }
}

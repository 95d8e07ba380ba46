//! Keeps a markup or JSON parser, which buffers each token whole, within the limit on one item.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io::{self, Read};

use crate::budget::Limits;

/// More than any of the parsers reads ahead of its last token.
const READ_AHEAD: usize = 1 << 16;

/// Held by the code that takes tokens from a parser, while the parser reads through [`Guarded`].
pub struct TokenGuard {
    limits: Limits,
    since_token: Cell<usize>,
    offset: Cell<usize>,
    line_ends: RefCell<VecDeque<usize>>,
    lines_passed: Cell<u64>,
    has_reached_the_end: Cell<bool>,
}

impl TokenGuard {
    pub fn new(limits: Limits) -> Self {
        let (since_token, offset, line_ends, lines_passed, has_reached_the_end) = Default::default();
        Self { limits, since_token, offset, line_ends, lines_passed, has_reached_the_end }
    }

    pub fn attach<R: Read>(&self, inner: R) -> Guarded<'_, R> {
        Guarded { inner, guard: self }
    }

    /// Whether the parser has read all of the input, though it may not have parsed it yet.
    #[inline]
    pub fn has_reached_the_end(&self) -> bool {
        self.has_reached_the_end.get()
    }

    /// Reports a token that starts at `offset`, and returns its line.
    #[inline]
    pub fn token_at(&self, offset: usize) -> u64 {
        self.since_token.set(0);
        let mut line_ends = self.line_ends.borrow_mut();
        while line_ends.pop_front_if(|end| *end < offset).is_some() {
            self.lines_passed.update(|lines| lines + 1);
        }
        self.lines_passed.get() + 1
    }

    /// Reports a token to a parser that counts its own lines.
    pub fn token(&self) {
        self.token_at(usize::MAX);
    }
}

pub struct Guarded<'a, R> {
    inner: R,
    guard: &'a TokenGuard,
}

impl<R: Read> Read for Guarded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let guard = self.guard;
        guard.limits.check_item(guard.since_token.get().saturating_sub(READ_AHEAD)).map_err(io::Error::other)?;
        let read = self.inner.read(buffer)?;
        guard.has_reached_the_end.set(read == 0);
        let offset = guard.offset.replace(guard.offset.get() + read);
        guard.line_ends.borrow_mut().extend(memchr::memchr_iter(b'\n', &buffer[..read]).map(|at| offset + at));
        guard.since_token.update(|bytes| bytes + read);
        Ok(read)
    }
}

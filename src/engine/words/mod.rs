//! The types for what a sender is told: refusals, notes and advice, and the sentences that they are made of.

mod front_end;
mod note;
mod phrase;
mod problem;
mod sentence;

pub use front_end::{BOOKMARKLET_ADVICE, FrontEnd, Remedy};
pub use note::{Mentions, Note};
pub use phrase::{
    clip, counted, grouped, is_printable, printable, quote, quote_up_to, redacted, size, some_of, status_in_words,
};
pub use problem::{Outcome, Problem, ProblemKind, Stop};
pub use sentence::{Sentence, Span, Words, blanks_in};

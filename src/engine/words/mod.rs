//! What a sender is told: problems, notes and advice, and the pieces that they are made of.

mod front_end;
mod note;
mod phrase;
mod problem;

pub use front_end::{BOOKMARKLET_ADVICE, FrontEnd, Remedy};
pub use note::{Mentions, Note};
pub use phrase::{clip, counted, grouped, is_printable, printable, quote, redacted, size, some_of, spans};
pub use problem::{Outcome, Problem, ProblemKind, Stop};

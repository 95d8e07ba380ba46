//! The ways in which work on an input can fail, split by whether the sender or the operator must act.

use std::io;

use super::front_end::{FrontEnd, Remedy};
use super::sentence::{Sentence, Words};
use crate::say;

/// A fault in the input. Its message tells the sender what to change.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    #[doc(hidden)]
    pub kind: ProblemKind,
    #[doc(hidden)]
    pub message: Sentence,
    #[doc(hidden)]
    pub remedy: Option<Remedy>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProblemKind {
    Invalid,
    /// The site is not known, so the sender can answer with just its domain.
    NoSite,
    /// The file has no links, which is harmless beside another file that has some.
    NoLinks,
    TooLarge,
}

impl Problem {
    /// Returns `"invalid_input"` or `"too_large"`.
    pub fn code(&self) -> &'static str {
        match self.kind {
            ProblemKind::TooLarge => "too_large",
            _ => "invalid_input",
        }
    }

    pub(crate) fn new(kind: ProblemKind, message: impl Into<Sentence>) -> Self {
        Self { kind, message: message.into(), remedy: None }
    }

    #[doc(hidden)]
    pub fn invalid(message: impl Into<Sentence>) -> Self {
        Self::new(ProblemKind::Invalid, message)
    }

    #[doc(hidden)]
    pub fn no_links(message: impl Into<Sentence>) -> Self {
        Self::new(ProblemKind::NoLinks, message)
    }

    #[doc(hidden)]
    pub fn too_large(message: impl Into<Sentence>) -> Self {
        Self::new(ProblemKind::TooLarge, message)
    }

    pub(crate) fn corrupt(cause: impl Words) -> Self {
        Self::invalid(say!(
            "The file is cut short or corrupt ({}), so any count would be wrong. \
             Export it again and send the whole file.",
            cause
        ))
    }

    pub(crate) fn no_site(cause: impl Words) -> Self {
        Self::new(ProblemKind::NoSite, say!("Which site is this for? {}", cause)).with(Remedy::NameSite)
    }

    #[must_use]
    pub fn with(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    /// Returns the message, followed by the advice for this front end.
    #[doc(hidden)]
    pub fn explain(&self, front_end: FrontEnd) -> Sentence {
        match self.remedy {
            Some(remedy) => say!("{} {}", self.message, front_end.advise(remedy)),
            None => self.message.clone(),
        }
    }
}

/// Why work on an input ended before its last link.
#[derive(Debug)]
pub enum Stop {
    /// The sender is told, since the input is at fault.
    Refused(Problem),
    /// The operator is told, since the machine is at fault, as with a full disk.
    Failed(io::Error),
}

pub type Outcome<T> = Result<T, Stop>;

impl Stop {
    /// Splits an outcome by who must act. The inner error is the sender's, and the outer one is the operator's.
    pub fn split<T>(outcome: Outcome<T>) -> io::Result<Result<T, Problem>> {
        match outcome {
            Ok(value) => Ok(Ok(value)),
            Err(Self::Refused(problem)) => Ok(Err(problem)),
            Err(Self::Failed(error)) => Err(error),
        }
    }
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Refused(problem)
    }
}

/// A limit that trips inside a parser's reader comes back wrapped in an I/O error.
impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        error.downcast::<Problem>().map_or_else(Self::Failed, Self::Refused)
    }
}

impl Words for Problem {
    fn add_to(&self, sentence: &mut Sentence, is_quoted: bool) {
        self.message.add_to(sentence, is_quoted);
    }
}

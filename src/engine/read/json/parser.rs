//! A pull parser for JSON that stays within the limits, and explains its errors to the sender.

use std::io::{self, Read};

use struson::reader::{JsonReader, JsonStreamReader, ReaderError, ReaderSettings, ValueType};

use crate::budget::Budget;
use crate::read::token_guard::TokenGuard;
use crate::say;
use crate::scratch::Blob;
use crate::words::{Outcome, Problem, Stop};

pub struct Parser<'a> {
    json: JsonStreamReader<Box<dyn Read + 'a>>,
    guard: &'a TokenGuard,
    pub budget: &'a Budget,
    is_stopped: bool,
}

pub fn parse<T>(blob: &Blob, budget: &Budget, walk: impl FnOnce(&mut Parser<'_>) -> Outcome<T>) -> Outcome<T> {
    let guard = TokenGuard::new(budget.limits);
    let settings = ReaderSettings {
        allow_multiple_top_level: true,
        track_path: false,
        restrict_number_values: false,
        ..ReaderSettings::default()
    };
    let text: Box<dyn Read> = Box::new(guard.attach(blob.valid_text(budget)?));
    walk(&mut Parser { json: JsonStreamReader::new_custom(text, settings), guard: &guard, budget, is_stopped: false })
}

impl Parser<'_> {
    pub fn peek(&mut self) -> Outcome<ValueType> {
        self.guard.token();
        Ok(self.json.peek()?)
    }

    /// Makes every open array and object return at once, without reading on.
    pub fn stop(&mut self) {
        self.is_stopped = true;
    }

    /// Returns the line of the value that was last peeked at.
    pub fn line(&self) -> u64 {
        self.json.current_position(false).line_pos.map_or(0, |position| position.line + 1)
    }

    /// Returns whether another value follows, at the top level or in the open array or object.
    pub fn has_next(&mut self) -> Outcome<bool> {
        self.guard.token();
        Ok(!self.is_stopped && self.json.has_next()?)
    }

    /// Calls `take` at each top-level value. JSON Lines has many.
    pub fn top_level_values(&mut self, mut take: impl FnMut(&mut Self) -> Outcome<()>) -> Outcome<()> {
        take(self)?;
        while self.has_next()? {
            take(self)?;
        }
        Ok(())
    }

    /// Calls `take` at each item of an array. Any other value is skipped.
    pub fn items(&mut self, mut take: impl FnMut(&mut Self) -> Outcome<()>) -> Outcome<()> {
        if self.peek()? != ValueType::Array {
            return self.skip();
        }
        self.json.begin_array()?;
        while self.has_next()? {
            take(self)?;
        }
        if self.is_stopped { Ok(()) } else { Ok(self.json.end_array()?) }
    }

    /// Calls `take` at each value of an object, with its name. Any other value is skipped.
    pub fn members(&mut self, mut take: impl FnMut(&mut Self, &str) -> Outcome<()>) -> Outcome<()> {
        if self.peek()? != ValueType::Object {
            return self.skip();
        }
        self.json.begin_object()?;
        while self.has_next()? {
            let name = self.json.next_name_owned()?;
            take(self, &name)?;
        }
        if self.is_stopped { Ok(()) } else { Ok(self.json.end_object()?) }
    }

    /// Returns a string, number or boolean as text. Any other value is skipped.
    pub fn scalar(&mut self) -> Outcome<Option<String>> {
        let text = match self.peek()? {
            ValueType::String => self.json.next_string()?,
            ValueType::Number => self.json.next_number_as_string()?,
            ValueType::Boolean => self.json.next_bool()?.to_string(),
            _ => return self.skip().map(|()| None),
        };
        self.budget.limits.check_item(text.len())?;
        Ok(Some(text))
    }

    /// Skips a value token by token, so that the limit on one item applies to each token and not to the whole.
    pub fn skip(&mut self) -> Outcome<()> {
        match self.peek()? {
            ValueType::Array => self.items(Self::skip),
            ValueType::Object => self.members(|parser, _| parser.skip()),
            _ => Ok(self.json.skip_value()?),
        }
    }
}

impl From<ReaderError> for Stop {
    fn from(error: ReaderError) -> Self {
        let place = match error {
            ReaderError::IoError { error, .. } => return error.into(),
            ReaderError::SyntaxError(error) => error.location.line_pos,
            _ => return Problem::corrupt("its JSON is nested too deeply").into(),
        };
        let place = place.map(|at| format!(" at line {}, column {}", at.line + 1, at.column + 1)).unwrap_or_default();
        Problem::invalid(say!(
            "The JSON is cut short or malformed{}, so any count would be wrong. \
             Look there for a missing bracket, a spare comma or a curly quote.",
            place
        ))
        .into()
    }
}

/// Returns whether the text is valid JSON.
pub fn is_well_formed(blob: &Blob, budget: &Budget) -> io::Result<bool> {
    let walked = parse(blob, budget, |parser| parser.skip().and_then(|()| parser.has_next()));
    Ok(Stop::split(walked)?.is_ok())
}

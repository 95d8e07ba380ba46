//! One cell of a table, and how CSV and JSON write text.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::scan::any_byte;

/// Tells Excel that a CSV file is UTF-8.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Cell {
    Empty,
    Text(String),
    Number(f64),
    Flag(bool),
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Text(text) => text.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Flag(flag) => flag.fmt(f),
        }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        if text.is_empty() { Self::Empty } else { Self::Text(text) }
    }
}

impl From<u64> for Cell {
    fn from(number: u64) -> Self {
        Self::Number(number as f64)
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Cell {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// By hand, since the `csv` crate knows nothing of formulas, and this is the hot path.
#[inline]
pub fn push_csv(out: &mut Vec<u8>, text: &str) {
    let bytes = text.as_bytes();
    let Some(first) = bytes.first() else { return };
    let is_formula =
        matches!(first, b'\t' | b'\r') || matches!(bytes.trim_ascii_start().first(), Some(b'=' | b'+' | b'-' | b'@'));
    // In much of Europe, Excel splits at semicolons.
    let needs_quotes = any_byte(text, |byte| (byte < b' ') | (byte == b',') | (byte == b';') | (byte == b'"'));
    if needs_quotes {
        out.push(b'"');
    }
    if is_formula {
        out.push(b'\'');
    }
    if needs_quotes {
        out.extend_from_slice(text.replace('"', "\"\"").as_bytes());
        out.push(b'"');
    } else {
        out.extend_from_slice(bytes);
    }
}

/// A JSON string. Nearly every text has nothing to escape, and is copied.
#[inline]
pub fn push_json(out: &mut Vec<u8>, text: &str) {
    if any_byte(text, |byte| (byte < b' ') | (byte == b'"') | (byte == b'\\')) {
        return out.extend_from_slice(serde_json::Value::from(text).to_string().as_bytes());
    }
    out.push(b'"');
    out.extend_from_slice(text.as_bytes());
    out.push(b'"');
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(1000))]
        #[test]
        fn a_field_reads_back_whole_and_never_as_a_formula(text in "[a=+@é ,;\"\r\n\t-]{0,8}") {
            let mut line = b"first,".to_vec();
            super::push_csv(&mut line, &text);
            let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(line.as_slice());
            let rows: Vec<(String, String)> = reader.deserialize().map(Result::unwrap).collect();
            let [(_, read)] = rows.as_slice() else { panic!("{rows:?}") };
            prop_assert_eq!(read.trim_start_matches('\''), &text);
            prop_assert!(!read.trim_start().starts_with(['=', '+', '-', '@']));
        }

        #[test]
        fn a_json_string_equals_the_librarys(text in "[aé\"\\\\\u{0}-\u{20}\u{7f}]{0,3}a{0,20}") {
            let mut ours = Vec::new();
            super::push_json(&mut ours, &text);
            prop_assert_eq!(ours, serde_json::to_vec(&text).unwrap());
        }
    }
}

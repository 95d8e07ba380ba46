//! One cell of a table, and how CSV and JSON write text.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::scan::{ByteSet, CONTROLS};

/// This mark tells Excel that a CSV file is UTF-8.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// A text with a semicolon is quoted too, because in much of Europe Excel splits at semicolons.
const QUOTED_IN_CSV: ByteSet<3, 1> = ByteSet::new(*b",;\"", [CONTROLS]);
const ESCAPED_IN_JSON: ByteSet<2, 1> = ByteSet::new(*b"\"\\", [CONTROLS]);

/// A cell owns its text, except on the hot path of a workbook, which stores and reads it as `Cell<&str>`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Cell<Text = String> {
    Empty,
    Text(Text),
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

/// Writes one CSV field. The `csv` crate is not used, because it does not guard against formulas and this is the hot
/// path.
#[inline(always)]
pub fn push_csv(out: &mut Vec<u8>, text: &str) {
    let Some(first) = text.bytes().next() else { return };
    if first <= b' ' || is_formula_sign(first) || QUOTED_IN_CSV.is_in(text) {
        return push_guarded_csv(out, text);
    }
    out.extend_from_slice(text.as_bytes());
}

fn push_guarded_csv(out: &mut Vec<u8>, text: &str) {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_ascii_start().bytes().next().is_some_and(is_formula_sign);
    let quote = if QUOTED_IN_CSV.is_in(text) { "\"" } else { "" };
    for piece in [quote, if is_formula { "'" } else { "" }, &text.replace('"', "\"\""), quote] {
        out.extend_from_slice(piece.as_bytes());
    }
}

fn is_formula_sign(byte: u8) -> bool {
    matches!(byte, b'=' | b'+' | b'-' | b'@')
}

/// Writes a JSON string. Nearly every text has nothing to escape, and is simply copied.
#[inline]
pub fn push_json(out: &mut Vec<u8>, text: &str) {
    if ESCAPED_IN_JSON.is_in(text) {
        return out.extend_from_slice(serde_json::Value::from(text).to_string().as_bytes());
    }
    out.push(b'"');
    out.extend_from_slice(text.as_bytes());
    out.push(b'"');
}

#[inline]
pub fn push_number(out: &mut Vec<u8>, number: u64) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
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

//! One row of cells.

use std::ops::Range;

pub struct Record<'a> {
    pub line: u64,
    /// The file ended here, with no line end.
    pub is_unterminated: bool,
    pub text: &'a str,
    pub fields: &'a [Range<usize>],
}

impl<'a> Record<'a> {
    pub fn len(&self) -> usize {
        self.fields.len()
    }

    /// Returns a cell, or an empty text past the last one.
    #[inline(always)]
    pub fn get(&self, column: usize) -> &'a str {
        self.fields.get(column).and_then(|field| self.text.get(field.clone())).unwrap_or_default()
    }

    /// Returns a cell as bytes, which saves checking the bounds of its characters.
    #[inline(always)]
    pub fn bytes(&self, column: usize) -> &'a [u8] {
        self.fields.get(column).and_then(|field| self.text.as_bytes().get(field.clone())).unwrap_or_default()
    }

    /// Returns a cell without the ASCII spaces at its ends, or an empty text if there is no such column.
    #[inline(always)]
    pub fn trimmed(&self, column: Option<usize>) -> &'a str {
        column.map_or("", |column| self.get(column).trim_ascii())
    }

    pub fn cells(&self) -> impl Iterator<Item = &'a str> {
        (0..self.len()).map(|column| self.get(column).trim())
    }

    #[inline(always)]
    pub fn is_blank(&self) -> bool {
        !self.bytes(0).first().is_some_and(u8::is_ascii_graphic) && self.cells().all(str::is_empty)
    }

    pub fn joined(&self) -> String {
        self.cells().filter(|cell| !cell.is_empty()).collect::<Vec<&str>>().join(" | ")
    }

    /// Returns true if every field is quoted but the last, which is empty. A fully quoted export was then cut short.
    pub fn lacks_last_quoted_field(&self) -> bool {
        let is_quoted = |field: &Range<usize>| self.text.as_bytes().get(field.end) == Some(&b'"');
        self.fields.split_last().is_some_and(|(last, others)| {
            others.len() > 2 && last.start == self.text.len() && others.iter().all(is_quoted)
        })
    }
}

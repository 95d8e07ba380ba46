//! Writes an answer in the format that it was made for.

use std::io::{self, BufWriter, Write};

use super::cell::BYTE_ORDER_MARK;
use super::model::Answer;
use super::{csv, html, json, junit, markdown, text, xlsx};
use crate::read::Format;
use crate::scratch::Scratch;

const BUFFER_BYTES: usize = 1 << 16;

pub fn write(answer: &Answer, format: Format, out: &mut impl Write, scratch: &Scratch) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    match format {
        Format::Text => text::write(answer, text::Style::WHOLE, &mut out),
        Format::Json => json::write(answer, &mut out),
        Format::Csv => csv::write(answer, &mut out),
        Format::Xlsx => xlsx::write(answer, &mut out, scratch),
        Format::Markdown => markdown::write(answer, &mut out),
        Format::Junit => junit::write(answer, &mut out),
        Format::Html => html::write(answer, None, &mut out),
    }?;
    out.flush()
}

/// Works like [`write`], but starts CSV with a byte order mark, so that Excel reads it as UTF-8.
pub fn write_file(answer: &Answer, format: Format, out: &mut impl Write, scratch: &Scratch) -> io::Result<()> {
    out.write_all(if format == Format::Csv { BYTE_ORDER_MARK } else { b"" })?;
    write(answer, format, out, scratch)
}

//! The results of a request, and each way of showing them.
//!
//! [`summary`] turns an [`Answer`] into typed [`Section`]s, which text, Telegram, mail, HTML and the workbook each render.

mod breakdown;
mod cell;
pub mod csv;
pub mod html;
pub mod json;
mod json_writer;
mod junit;
mod listing;
mod markdown;
mod matches;
mod model;
mod section;
pub mod sheets;
pub mod summary;
pub mod text;
mod worksheet;
mod xlsx;

use std::io::{self, BufWriter, Write};

use crate::read::{Format, FormatContent};
use crate::scratch::Scratch;

pub use breakdown::{BreakdownWriter, SHORT};
pub use cell::BYTE_ORDER_MARK;
pub use json_writer::{JsonArray, JsonObject, write_object};
pub use model::{
    Answer, Brand, Compared, Failure, ForHistory, Logo, MOST_LOGO_BYTES, Report, Since, SiteFrom, TrendPoint,
};
pub use section::{Area, Body, Section};

const BUFFER_BYTES: usize = 1 << 16;

/// Writes an answer in the format that it was made for.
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

const SITE_CHARS: usize = 100;

/// Returns the name under which a file is attached or downloaded, such as `example.com-2026-12-07-links.csv`.
pub fn file_name(answer: &Answer, ending: &str) -> String {
    let mut hosts = answer.current().map(|report| report.audit.site.host());
    let first = hosts.next().unwrap_or_default();
    let site = if hosts.all(|host| host == first) { first } else { "sites" };
    let site: String =
        site.chars().filter(|c| c.is_ascii_alphanumeric() || ".-".contains(*c)).take(SITE_CHARS).collect();
    let observed = answer.current().map(|report| report.observed_at).max().flatten();
    let date = observed.map_or(answer.today, |observed| observed.date);
    format!("{site}-{date}-{ending}")
}

pub fn breakdown_ending(format: Format, is_comparison: bool) -> String {
    let definition = format.definition();
    let stem = match definition.holds {
        FormatContent::Breakdown if is_comparison => "changes",
        FormatContent::Breakdown => "links",
        FormatContent::Other { stem, .. } => stem,
    };
    format!("{stem}.{}", definition.ending)
}

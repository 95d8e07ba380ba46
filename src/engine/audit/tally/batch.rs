//! A run of rows and then their verdicts, with all texts in two buffers, so that a link allocates nothing.

use std::io;

use super::judge::Link;
use super::recorder::{CountedLink, Recorder, Wanted};
use super::rows::Tally;
use crate::link::{Direction, Form, Reason};
use crate::read::{LinkFields, RawLink, Skip};
use crate::words::Outcome;

const FULL_BYTES: usize = 1 << 18;
const FULL_ROWS: usize = 2048;

#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    end: u32,
}

#[derive(Default)]
struct Texts(String);

impl Texts {
    #[inline]
    fn keep(&mut self, text: &str) -> Span {
        if text.is_empty() {
            return Span::default();
        }
        let start = self.0.len() as u32;
        self.0.push_str(text);
        Span { start, end: self.0.len() as u32 }
    }

    #[inline]
    fn get(&self, span: Span) -> &str {
        // Most fields are empty, and are spared the checks of their bounds.
        if span.end == 0 {
            return self.0.get(..0).unwrap_or_default();
        }
        self.0.get(span.start as usize..span.end as usize).unwrap_or_default()
    }
}

enum Row {
    Link(LinkFields<Span>),
    Skip { line: u64, text: Span, why: Skip },
}

struct Verdict {
    row: usize,
    resolved: Span,
    target: Span,
    page: Span,
    position: Span,
    reason: Reason,
    form: Form,
    direction: Direction,
}

#[derive(Default)]
pub struct Batch {
    rows: Vec<Row>,
    row_texts: Texts,
    verdicts: Vec<Verdict>,
    verdict_texts: Texts,
}

impl Batch {
    #[inline]
    pub fn add_link(&mut self, link: RawLink<'_>) {
        self.rows.push(Row::Link(link.map(|text| self.row_texts.keep(text))));
    }

    pub fn add_skip(&mut self, line: u64, text: &str, why: Skip) {
        self.rows.push(Row::Skip { line, text: self.row_texts.keep(text), why });
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.rows.len() >= FULL_ROWS || self.row_texts.0.len() >= FULL_BYTES
    }

    /// `wanted` counts down.
    pub fn judge(&mut self, tally: &mut Tally<'_>, wanted: &mut Wanted) -> Outcome<()> {
        let Self { rows, row_texts, verdicts, verdict_texts } = self;
        for (index, row) in rows.iter().enumerate() {
            match row {
                Row::Link(link) => tally.link(link.map(|span| row_texts.get(span)), |link| {
                    if wanted.links > 0 {
                        wanted.links -= 1;
                        verdicts.push(Verdict::of(index, link, wanted.has_ends, verdict_texts));
                    }
                })?,
                Row::Skip { line, text, why } => tally.skip(*line, row_texts.get(*text), *why)?,
            }
        }
        Ok(())
    }

    /// Leaves the batch empty.
    pub fn record(&mut self, recorder: &mut impl Recorder) -> io::Result<()> {
        let texts = &self.verdict_texts;
        for verdict in &self.verdicts {
            let Row::Link(raw) = &self.rows[verdict.row] else { continue };
            recorder.record(&CountedLink {
                raw: raw.map(|span| self.row_texts.get(span)),
                resolved: texts.get(verdict.resolved),
                target: texts.get(verdict.target),
                page: texts.get(verdict.page),
                position: texts.get(verdict.position),
                reason: verdict.reason,
                form: verdict.form,
                direction: verdict.direction,
            })?;
        }
        self.rows.clear();
        self.row_texts.0.clear();
        self.verdicts.clear();
        self.verdict_texts.0.clear();
        Ok(())
    }
}

impl Verdict {
    #[inline]
    fn of(row: usize, link: &Link<'_>, has_ends: bool, texts: &mut Texts) -> Self {
        Self {
            row,
            resolved: texts.keep(link.resolved.as_str()),
            target: if has_ends { texts.keep(link.target) } else { Span::default() },
            page: if has_ends { texts.keep(link.page_name()) } else { Span::default() },
            position: texts.keep(link.position),
            reason: link.reason(),
            form: link.form,
            direction: link.direction,
        }
    }
}

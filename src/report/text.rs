//! Plain text, for a terminal, a pipe or a mail's text part.

use std::io::{self, BufWriter, Write};

use super::summary::{SHOWN, Section};
use super::{Answer, Compared, Report, summary};
use crate::phrase::{printable, spans};

#[derive(Debug, Clone, Copy)]
pub struct Style {
    pub colour: bool,
    /// Where each list is cut, so that the summary stays on the screen.
    pub most_lines: usize,
}

impl Style {
    pub const WHOLE: Self = Self { colour: false, most_lines: usize::MAX };
    pub const TERMINAL: Self = Self { colour: true, most_lines: 25 };

    fn paint(self, text: &str, style: console::Style) -> String {
        style.force_styling(self.colour).apply_to(text).to_string()
    }

    fn title(self, title: &str) -> String {
        self.paint(title, console::Style::new().bold().underlined())
    }
}

pub fn sections(sections: &[Section], style: Style) -> String {
    let marked = |(is_quoted, span): (bool, &str)| {
        if is_quoted { style.paint(span, console::Style::new().cyan()) } else { span.to_owned() }
    };
    let render = |section: &Section| {
        let title = (!section.title.is_empty()).then(|| style.title(&section.title));
        let lines = section.lines.iter().map(|line| {
            if style.colour && !section.is_table { spans(line).map(marked).collect() } else { line.clone() }
        });
        title.into_iter().chain(lines).map(|line: String| line + "\n").collect::<String>()
    };
    sections.iter().map(render).collect::<Vec<String>>().join("\n")
}

/// Failures are left to the caller.
pub fn write(answer: &Answer, style: Style, out: &mut impl Write) -> io::Result<()> {
    let mut page = Page { out: BufWriter::with_capacity(1 << 16, out), style };
    if let Some(compared) = &answer.comparison {
        page.comparison(compared, answer)?;
    }
    for (index, report) in answer.reports().enumerate() {
        page.out.write_all(if index == 0 { b"" } else { b"\n\n" })?;
        page.report(report, answer)?;
    }
    page.out.flush()
}

struct Page<W> {
    out: W,
    style: Style,
}

impl<W: Write> Page<W> {
    fn report(&mut self, report: &Report, answer: &Answer) -> io::Result<()> {
        let audit = &report.audit;
        self.out.write_all(sections(&summary::of(report, answer)?, self.style).as_bytes())?;
        let old = audit.fixes.iter()?.filter(|fix| fix.as_ref().map_or(true, |fix| fix.finding == "old_host"));
        self.list("Fix list", old.map(|fix| fix.map(|fix| fix_line(&fix))))?;
        if audit.skipped.len() > SHOWN as u64 {
            let skipped = audit.skipped.iter()?.skip(SHOWN);
            let lines = skipped
                .map(|skipped| skipped.map(|skipped| format!("{}  {}  ({})", skipped.line, skipped.text, skipped.why)));
            self.list("Further skipped lines", lines)?;
        }
        self.list("Links", report.breakdown.spill.lines()?)
    }

    fn comparison(&mut self, compared: &Compared, answer: &Answer) -> io::Result<()> {
        self.out.write_all(sections(&compared.summary(answer), self.style).as_bytes())?;
        let links = &compared.changes.links;
        let changes = links.added().map(|link| ('+', link)).chain(links.removed().map(|link| ('-', link)));
        self.list(
            "Every change",
            changes.map(|(sign, link)| Ok(format!("{sign}{}  {}  on {}", link.count, link.resolved, link.source))),
        )
    }

    fn list(&mut self, title: &str, lines: impl Iterator<Item = io::Result<String>>) -> io::Result<()> {
        for (index, line) in lines.enumerate() {
            if index == 0 {
                writeln!(self.out, "\n{}", self.style.title(title))?;
            } else if index == self.style.most_lines {
                return writeln!(self.out, "… and more. Pipe the output or use --output to get all.");
            }
            writeln!(self.out, "{}", printable(&line?))?;
        }
        Ok(())
    }
}

pub fn fix_line(fix: &crate::audit::Fix) -> String {
    let place =
        if fix.source.is_empty() { format!("line {}", fix.line.unwrap_or_default()) } else { fix.source.clone() };
    let anchor = if fix.anchor.is_empty() { fix.row_type.clone() } else { format!("\"{}\"", fix.anchor) };
    format!("{place}  {anchor}  {} → {}", fix.url, fix.suggested)
}

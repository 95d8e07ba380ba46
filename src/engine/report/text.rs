//! Writes plain text, for a terminal, a pipe or the text part of a mail.

use std::io::{self, Write};

use super::breakdown::SHORT;
use super::model::{Answer, Compared, Report};
use super::section::Section;
use super::summary::{self, SHOWN, fix_line};
use crate::audit::{ChangedLink, Move, Skipped};
use crate::link::readable;
use crate::words::{Sentence, Span, grouped, printable};

#[derive(Debug, Clone, Copy)]
pub struct Style {
    pub has_colour: bool,
    /// Each list is cut short, so that the summary stays on the screen.
    pub cuts_lists: bool,
}

impl Style {
    pub const WHOLE: Self = Self { has_colour: false, cuts_lists: false };

    fn paint(self, text: &str, style: console::Style) -> String {
        style.force_styling(self.has_colour).apply_to(text).to_string()
    }

    fn title(self, title: &str) -> String {
        self.paint(title, console::Style::new().bold().underlined())
    }

    fn sentence(self, sentence: &Sentence) -> String {
        let painted = |Span { text, is_quoted }: &Span| {
            if *is_quoted { self.paint(text, console::Style::new().cyan()) } else { text.clone() }
        };
        if self.has_colour { sentence.spans().iter().map(painted).collect() } else { sentence.to_string() }
    }
}

pub fn sections(sections: &[Section], style: Style) -> String {
    let render = |section: &Section| {
        let title = (!section.title.is_empty()).then(|| style.title(&section.title));
        let lines = section.lines().into_iter().map(|line| style.sentence(&line));
        title.into_iter().chain(lines).map(|line: String| line + "\n").collect::<String>()
    };
    sections.iter().map(render).collect::<Vec<String>>().join("\n")
}

/// Writes the reports and the comparison. The caller prints the failures, which go to standard error.
pub fn write(answer: &Answer, style: Style, out: &mut impl Write) -> io::Result<()> {
    let mut writer = TextWriter { out, style, answer };
    if let Some(compared) = &answer.comparison {
        writer.comparison(compared)?;
    }
    let overview = summary::overview(answer)?;
    writer.out.write_all(sections(&overview, style).as_bytes())?;
    for (index, report) in answer.reports().filter(|report| summary::is_detailed(report, answer)).enumerate() {
        if index > 0 || !overview.is_empty() {
            writer.out.write_all(b"\n\n")?;
        }
        writer.report(report)?;
    }
    Ok(())
}

struct TextWriter<'a, W> {
    out: &'a mut W,
    style: Style,
    answer: &'a Answer,
}

impl<W: Write> TextWriter<'_, W> {
    fn report(&mut self, report: &Report) -> io::Result<()> {
        let audit = &report.audit;
        self.out.write_all(sections(&summary::of_report(report, self.answer)?, self.style).as_bytes())?;
        if audit.check.is_some() && !self.answer.is_summary && report.breakdown.matches.is_none() {
            let lines = audit.old_urls().iter().map(|old_url| Ok(summary::redirects::line_of(old_url)));
            return self.list("Old URLs", audit.old_urls().len() as u64, lines);
        }
        if !self.answer.is_summary {
            self.list("Fix list", audit.error_references(), audit.error_fixes()?.map(|fix| Ok(fix_line(&fix?))))?;
        }
        let line = |Skipped { line, text, why }: Skipped| format!("{line}  {text}  ({why})");
        let further = audit.skipped()?.skip(SHOWN).map(|skipped| skipped.map(line));
        self.list("Further skipped lines", audit.skipped_count().saturating_sub(SHOWN as u64), further)?;
        if self.answer.is_summary {
            return Ok(());
        }
        if self.style.cuts_lists {
            return self.list("Links", report.listed_links(), report.breakdown.first_lines.iter().cloned().map(Ok));
        }
        writeln!(self.out, "\n{}", self.style.title("Links"))?;
        report.breakdown.bytes.copy_to(0, self.out)
    }

    fn comparison(&mut self, compared: &Compared) -> io::Result<()> {
        self.out.write_all(sections(&summary::of_comparison(compared, self.answer)?, self.style).as_bytes())?;
        if self.answer.is_summary {
            return Ok(());
        }
        if let Some(backlinks) = &compared.changes.progress.backlinks {
            let lines = backlinks.all_links().map(|(change, link)| {
                let target = link.url.as_deref().map(|url| format!("  to {}", readable(url))).unwrap_or_default();
                Ok(format!("{change}  {}{target}", readable(link.source.as_deref().unwrap_or(&link.host))))
            });
            return self.list("Every change", backlinks.all_links().count() as u64, lines);
        }
        let (added, removed) = (&compared.changes.added, &compared.changes.removed);
        let line = |sign: char| {
            move |link: io::Result<ChangedLink>| {
                link.map(|link| {
                    format!("{sign}{}  {}  on {}", link.count, readable(&link.resolved), readable(&link.source))
                })
            }
        };
        let moved = &compared.changes.progress.moved;
        let line_of_move =
            |page: &Move| Ok(format!("{} → {}", readable(&page.from), readable(page.to.as_deref().unwrap_or("gone"))));
        self.list("Every page that moved or vanished", moved.len() as u64, moved.iter().map(line_of_move))?;
        let title =
            if moved.is_empty() { "Every change" } else { "Every change, besides the links on and to those pages" };
        let lines = added.besides_moves()?.map(line('+')).chain(removed.besides_moves()?.map(line('-')));
        self.list(title, added.distinct_besides_moves() + removed.distinct_besides_moves(), lines)
    }

    fn list(&mut self, title: &str, total: u64, lines: impl Iterator<Item = io::Result<String>>) -> io::Result<()> {
        if total == 0 {
            return Ok(());
        }
        let shown = if self.style.cuts_lists { total.min(SHORT as u64) } else { total };
        writeln!(self.out, "\n{}", self.style.title(title))?;
        for line in lines.take(shown as usize) {
            writeln!(self.out, "{}", printable(&line?))?;
        }
        if shown < total {
            writeln!(self.out, "… and {} more. Pipe the output or use --output to get all.", grouped(total - shown))?;
        }
        Ok(())
    }
}

//! Markdown: the summary, and then each error and warning as a ticket. A sender's text stands only in code.

use std::io::{self, Write};

use super::model::Answer;
use super::section::{Body, Section};
use super::summary::{self, tickets};
use crate::audit::Severity;
use crate::words::{Sentence, Span, quote};

/// What could start emphasis, a link, a tag or a table within a line.
const MARKS: [char; 11] = ['\\', '`', '*', '_', '[', ']', '<', '>', '|', '~', '&'];

pub fn write(answer: &Answer, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "# Link report")?;
    let failures = Section::bullets("Not counted", answer.failures().map(|failure| failure.line(answer.front_end)));
    let cards = summary::of_answer(answer)?;
    for section in [&failures].into_iter().chain(cards.iter().flatten()).filter(|section| !section.is_empty()) {
        write_section(section, "##", out)?;
    }
    for report in answer.current() {
        for (number, ticket) in (1..).zip(tickets(&report.audit, Severity::Warning)?) {
            let ticket = ticket?;
            if number == 1 {
                writeln!(out, "\n# Tickets for {}", inline(&quote(report.origin.name())))?;
            }
            writeln!(out, "\n## {number}. {} ({})", inline(&ticket.title), ticket.finding.severity().as_str())?;
            ticket.sections.iter().try_for_each(|section| write_section(section, "###", out))?;
        }
    }
    Ok(())
}

fn write_section(section: &Section, level: &str, out: &mut impl Write) -> io::Result<()> {
    if !section.title.is_empty() {
        writeln!(out, "\n{level} {}", escaped(&section.title))?;
    }
    let lines: Vec<String> = match &section.body {
        Body::Paragraphs(paragraphs) => paragraphs.iter().map(|words| inline(words) + "\n").collect(),
        Body::Bullets(bullets) => bullets.iter().map(|words| format!("- {}", inline(words))).collect(),
        Body::Issues(cards) => cards
            .iter()
            .map(|card| format!("1. **{}** {}: {}", escaped(&card.title), inline(&card.subject), inline(&card.detail)))
            .collect(),
        // No text can end an indented block, as it could a fenced one.
        Body::Ranking(_) | Body::Listing(_) => section.lines().iter().map(|line| format!("    {line}")).collect(),
        Body::Opening(_) | Body::Facts(_) | Body::Link { .. } => {
            section.lines().iter().map(|words| format!("- {}", inline(words))).collect()
        }
    };
    writeln!(out, "\n{}", lines.join("\n").trim_end())
}

fn inline(sentence: &Sentence) -> String {
    let span = |Span { text, is_quoted }: &Span| if *is_quoted { format!("`{text}`") } else { escaped(text) };
    sentence.spans().iter().map(span).collect::<String>().replace('\n', " ")
}

fn escaped(text: &str) -> String {
    text.chars().flat_map(|c| MARKS.contains(&c).then_some('\\').into_iter().chain([c])).collect()
}

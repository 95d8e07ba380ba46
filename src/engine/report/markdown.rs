//! Writes Markdown: the headline, each problem as a ticket, and then the summary. A sender's text appears only as code,
//! so it cannot add markup.

use std::io::{self, Write};

use super::model::Answer;
use super::section::{Area, Body, Section};
use super::summary::{self, Ticket, tickets};
use crate::audit::Severity;
use crate::words::{Sentence, Span, quote};

/// These characters could start emphasis, a link, a tag or a table within a line.
const MARKS: [char; 11] = ['\\', '`', '*', '_', '[', ']', '<', '>', '|', '~', '&'];

pub fn write(answer: &Answer, out: &mut impl Write) -> io::Result<()> {
    let mut headlines = Vec::new();
    for report in answer.reports() {
        headlines.push(summary::headline(report, answer)?);
    }
    headlines.extend(answer.comparison.as_ref().map(summary::headline_of_comparison).transpose()?);
    for (index, (report, headline)) in answer.current().zip(&headlines).enumerate() {
        writeln!(out, "{}# {}", if index == 0 { "" } else { "\n" }, inline(headline))?;
        if headlines.len() > 1 {
            writeln!(out, "\nFrom {}.", inline(&quote(report.origin.name())))?;
        }
        for (number, ticket) in (1..).zip(tickets(&report.audit, Severity::Warning)?) {
            writeln!(out)?;
            write_ticket(number, &ticket?, out)?;
        }
    }
    writeln!(out, "\n# Summary")?;
    let failures = Section::bullets("Not counted", answer.failures().map(|failure| failure.line(answer.front_end)));
    let cards = summary::of_answer(answer)?;
    let sections = [&failures].into_iter().chain(cards.iter().flatten());
    sections
        .filter(|section| !section.is_empty() && section.area != Area::Headline)
        .try_for_each(|section| write_section(section, "##", out))
}

/// Writes one ticket. The copy button of the HTML report gives the same text.
pub fn write_ticket(number: usize, ticket: &Ticket, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "## {number}. {}", inline(&ticket.title))?;
    ticket.sections.iter().try_for_each(|section| write_section(section, "###", out))
}

fn write_section(section: &Section, level: &str, out: &mut impl Write) -> io::Result<()> {
    if !section.title.is_empty() {
        writeln!(out, "\n{level} {}", escaped(&section.title))?;
    }
    let lines: Vec<String> = match &section.body {
        Body::Paragraphs(paragraphs) => paragraphs.iter().map(|words| inline(words) + "\n").collect(),
        Body::Bullets(bullets) => bullets.iter().map(|words| format!("- {}", inline(words))).collect(),
        Body::Problems(cards) => {
            cards.iter().map(|card| format!("1. **{}**: {}", inline(&card.name()), inline(&card.detail))).collect()
        }
        // The block is indented and not fenced, because a sender's text could close a fence.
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

//! What only bots send: a reply's cards and offers, its attachments, the chart, and a mail's HTML.

mod attachments;
mod brand;
mod canvas;
pub mod chart;
pub mod mail_html;
mod offers;
mod small_talk;

use std::io;

use linktally_engine::audit::Severity;
use linktally_engine::history::overview::{self, SiteLine};
use linktally_engine::read::Format;
use linktally_engine::report::summary::{self, SHOWN};
use linktally_engine::report::{Answer, Area, Report, SHORT, Section, text};
use linktally_engine::say;
use linktally_engine::scratch::Scratch;
use linktally_engine::words::{Problem, ProblemKind, Sentence, printable};

use self::attachments::{AttachedFile, Attachments};

pub use self::brand::BrandSettings;
pub use self::offers::{Offer, RememberedSite, Undo, key_of, key_of_cause};
pub use self::small_talk::SmallTalk;

/// A reply shows this many summaries. If there are more, a file holds them all.
const MOST_CARDS: usize = 10;
/// A list of links that is longer than this is attached, and not shown in the reply.
const INLINE_BYTES: usize = 2500;
const CHART_FROM_LINKS: u64 = 200;

/// An answer as a chat or a mail carries it.
#[derive(Debug, Default)]
pub struct Reply {
    /// There is one card for each report or failure.
    pub cards: Vec<Vec<Section>>,
    pub chart: Option<Vec<u8>>,
    pub files: Vec<AttachedFile>,
    pub offers: Vec<Offer>,
    pub subject: Option<RememberedSite>,
    pub has_counts: bool,
    pub is_to_a_command: bool,
    /// The reply asks for the site, which is all that the request lacked.
    pub needs_site: bool,
}

impl Reply {
    /// Adds a section to the last card, unless it is empty. What is shown stays above what is folded.
    pub fn append(&mut self, section: Section) {
        if let Some(last) = self.cards.last_mut()
            && !section.is_empty()
        {
            last.push(section);
            last.sort_by_key(|section| section.is_folded);
        }
    }

    pub fn notice(lines: impl IntoIterator<Item = Sentence>) -> Self {
        Self { cards: vec![vec![Section::paragraphs("", lines)]], ..Self::default() }
    }

    pub fn refusal(problem: &Problem) -> Self {
        Self::notice([problem.message.clone()])
    }

    /// Makes the answer to a command or a tap.
    pub fn done(lines: impl IntoIterator<Item = Sentence>) -> Self {
        Self { is_to_a_command: true, ..Self::notice(lines) }
    }

    pub fn overview(sites: &[SiteLine]) -> Self {
        let offers = sites.iter().filter(|line| line.latest.is_some()).map(|line| Offer::Open(line.site.clone()));
        Self {
            cards: vec![overview::in_words(sites)],
            offers: offers.collect(),
            is_to_a_command: true,
            ..Self::default()
        }
    }

    /// Makes a reply that is just one file. It has words only if the file does not fit.
    pub fn file(answer: &Answer, format: Format, room: u64, scratch: &Scratch) -> io::Result<Self> {
        let mut attachments = Attachments::new(answer, room, scratch);
        attachments.add_breakdown(format)?;
        let words = if attachments.files.is_empty() { Self::done(attachments.left_out) } else { Self::default() };
        Ok(Self { files: attachments.files, ..words })
    }

    /// Makes the whole reply to an answer. `room` is how many bytes of files the channel takes.
    pub fn new(answer: &Answer, room: u64, scratch: &Scratch) -> io::Result<Self> {
        let mut cards = cards(answer)?;
        let mut attachments = Attachments::new(answer, room, scratch);
        // A client gets the report alone, which has its own figures and downloads.
        let is_for_a_client = answer.is_for_others && answer.format == Some(Format::Html);
        if is_for_a_client {
            attachments.add_breakdown(Format::Html)?;
        } else {
            attach_tables(answer, &mut attachments)?;
            attachments.add_changes()?;
        }
        if cards.len() > MOST_CARDS {
            attachments.add_summaries(&text::sections(&cards.concat(), text::Style::WHOLE))?;
            attachments.left_out.push(say!("This reply leaves out the last {} summaries.", cards.len() - MOST_CARDS));
            cards.truncate(MOST_CARDS);
        }
        let largest = answer.reports().max_by_key(|report| report.audit.totals.counts.total());
        let may_have_chart = !is_for_a_client && !answer.is_summary;
        let charted = largest.filter(|report| may_have_chart && is_worth_a_chart(report));
        let mut reply = Self {
            cards,
            chart: charted.map(chart::draw_report).transpose()?,
            files: attachments.files,
            offers: offers::offers_for(answer, largest)?,
            subject: largest.and_then(offers::subject_of),
            has_counts: answer.has_counts(),
            is_to_a_command: false,
            needs_site: answer.failures().any(|failure| failure.problem.kind == ProblemKind::NoSite),
        };
        reply.append(Section::bullets("Not in this reply", attachments.left_out));
        reply.append(Section::bullets("Files", attachments.described).folded());
        Ok(reply)
    }
}

/// A short list needs no chart unless it has a trend, and the answer to a question never does.
fn is_worth_a_chart(report: &Report) -> bool {
    let is_large = report.audit.totals.counts.total() >= CHART_FROM_LINKS;
    !is_question(report) && (is_large || report.trend.len() >= chart::TREND_FROM_ENTRIES)
}

/// Returns true if the report answers a `links to:` or `links from:` line.
fn is_question(report: &Report) -> bool {
    report.breakdown.matches.is_some()
}

fn cards(answer: &Answer) -> io::Result<Vec<Vec<Section>>> {
    let mut cards = vec![summary::overview(answer)?];
    cards.retain(|overview| !overview.is_empty());
    for result in &answer.results {
        cards.push(match result {
            Ok(report) if !summary::is_detailed(report, answer) => continue,
            Ok(report) => card(report, answer)?,
            Err(failure) => vec![Section::paragraphs("", [failure.line(answer.front_end)])],
        });
    }
    if let Some(compared) = &answer.comparison {
        cards.push(summary::in_reply(summary::of_comparison(compared, answer)?, &compared.after, answer));
    }
    Ok(cards)
}

fn card(report: &Report, answer: &Answer) -> io::Result<Vec<Section>> {
    let mut card = summary::of_report(report, answer)?;
    if is_question(report) {
        card.retain(|section| matches!(section.area, Area::Answer | Area::Alerts | Area::Doubts));
    }
    if is_question(report) || !answer.is_summary {
        card.extend(inline_breakdown(report).filter(|links| !links.is_empty()));
    }
    Ok(summary::in_reply(card, report, answer))
}

/// Attaches the breakdown, and the tables of which a summary shows only the first rows.
fn attach_tables(answer: &Answer, attachments: &mut Attachments<'_>) -> io::Result<()> {
    let any = |test: &dyn Fn(&Report) -> bool| answer.reports().any(test);
    let asked = answer.format.filter(|format| *format != Format::Text);
    if answer.is_summary {
        return asked.filter(|_| answer.has_counts()).map_or(Ok(()), |format| attachments.add_breakdown(format));
    }
    if any(&is_question) {
        let has_more = asked.is_some() || any(&|report| inline_breakdown(report).is_none());
        return if has_more { attachments.add_breakdown(asked.unwrap_or(Format::Csv)) } else { Ok(()) };
    }
    let has_long_list =
        any(&|report| inline_breakdown(report).is_none() || report.audit.error_references() > SHOWN as u64);
    let has_overview = any(&|report| !summary::is_detailed(report, answer));
    let has_files =
        answer.has_counts() && (asked.is_some() || has_overview || has_long_list || answer.comparison.is_some());
    if has_files {
        attachments.add_breakdown(asked.unwrap_or(Format::Csv))?;
    }
    let has_problems =
        any(&|report| report.audit.issue_findings().any(|finding| finding.severity() <= Severity::Warning));
    if has_files && has_problems {
        attachments.add_issues()?;
    }
    // Any other format already holds the fix list and the skipped lines.
    if matches!(asked, None | Some(Format::Csv)) {
        if has_files && any(&|report| report.audit.error_references() > 0) {
            attachments.add_fix_list()?;
        }
        if any(&|report| report.audit.skipped_count() > SHOWN as u64) {
            attachments.add_skipped()?;
        }
    }
    Ok(())
}

/// Returns the links or old URLs as a section, or `None` if they are too many to stand in the reply.
fn inline_breakdown(report: &Report) -> Option<Section> {
    if report.audit.check.is_some() && !is_question(report) {
        let old_urls = Some(report.audit.old_urls()).filter(|old_urls| old_urls.len() <= SHORT)?;
        let lines: Vec<String> =
            old_urls.iter().map(|old_url| printable(&summary::redirects::line_of(old_url))).collect();
        let is_short = lines.iter().map(String::len).sum::<usize>() <= INLINE_BYTES;
        return is_short.then(|| Section::listing("Old URLs", lines).folded());
    }
    let lines = &report.breakdown.first_lines;
    let is_short =
        report.listed_links() <= SHORT as u64 && lines.iter().map(String::len).sum::<usize>() <= INLINE_BYTES;
    // A crawl's reader wants the problems, so its links are folded. The reader of a list or a page wants the verdicts.
    is_short.then(|| Section { is_folded: report.audit.totals.names_pages, ..Section::listing("Links", lines.clone()) })
}

//! Puts a reply's sections in order. A card is the list of sections of one report or one comparison.
//!
//! To add a section, add a row to one of the two tables here, and write the function that words it.

use std::io;

use super::news::News;
use super::{changes, headline, issues, matches, notes, opening, rankings, redirects};
use crate::audit::Severity;
use crate::read::Kind;
use crate::report::model::{Answer, Compared, Report};
use crate::report::section::{Area, Body, Section};
use crate::say;
use crate::words::{Sentence, counted, grouped, quote};

const MOST_DETAILED: usize = 10;

type SectionRow<Subject> = (Area, fn(&Subject, &Answer) -> io::Result<Vec<Section>>);

const REPORT_SECTIONS: &[SectionRow<Report>] = &[
    (Area::Opening, |report, _| Ok(vec![opening::of_report(report).into()])),
    // Whoever types a list asks for its counts and verdicts, and for no judgement of the site.
    (Area::Headline, |report, answer| match report.audit.shape.kind {
        Kind::List => Ok(Vec::new()),
        _ => Ok(vec![Section::paragraphs("", [headline::headline(report, answer)?])]),
    }),
    (Area::Answer, |report, _| Ok(matches::answer(report))),
    (Area::Answer, |report, answer| Ok(Vec::from_iter(redirects::question(report, answer)))),
    (Area::Alerts, |report, _| Ok(Vec::from_iter(report.since.as_ref().map(|since| changes::alerts(&since.progress))))),
    (Area::Changes, |report, answer| Ok(News::of_report(report, answer).iter().flat_map(changes::of_news).collect())),
    (Area::Changes, |report, answer| {
        News::of_report(report, answer).iter().map(redirects::fixed_urls_section).collect()
    }),
    (Area::Lead, |report, _| Ok(Vec::from_iter(rankings::backlink_figures(&report.audit)))),
    (Area::Problems, |report, answer| issues::fix_first(&report.audit, News::of_report(report, answer).as_ref())),
    (Area::Tables, |report, _| Ok(rankings::backlinks(&report.audit))),
    (Area::Doubts, |report, answer| Ok(vec![notes::doubts(report, answer)])),
    (Area::Tables, |report, _| Ok(vec![notes::skipped(&report.audit)?])),
    (Area::Tables, |report, _| Ok(Vec::from_iter(issues::by_kind(&report.audit)?))),
    (Area::Tables, |report, _| Ok(vec![issues::suggestions(&report.audit)?])),
    (Area::Figures, |report, _| Ok(Vec::from_iter(rankings::structure(&report.audit)))),
    (Area::Tables, |report, _| Ok(Vec::from_iter(rankings::sections(&report.audit)))),
    (Area::Tables, |report, _| Ok(Vec::from_iter(rankings::strongest_pages(&report.audit)))),
    (Area::Tables, |report, _| Ok(Vec::from_iter(rankings::hosts(&report.audit)))),
    (Area::Tables, |report, _| Ok(Vec::from_iter(rankings::pages(&report.audit)))),
    (Area::Notes, |report, answer| Ok(vec![notes::routine(report, answer)])),
];

const COMPARISON_SECTIONS: &[SectionRow<Compared>] = &[
    (Area::Opening, |compared, _| Ok(vec![opening::of_comparison(compared).into()])),
    (Area::Headline, |compared, _| Ok(vec![Section::paragraphs("", [headline::headline_of_comparison(compared)?])])),
    (Area::Alerts, |compared, _| Ok(vec![changes::alerts(&compared.changes.progress)])),
    (Area::Changes, |compared, _| Ok(changes::of_news(&News::of_comparison(compared)))),
    (Area::Changes, |compared, _| Ok(vec![redirects::fixed_urls_section(&News::of_comparison(compared))?])),
    (Area::Problems, |compared, _| issues::fix_first(&compared.after.audit, Some(&News::of_comparison(compared)))),
    (Area::Doubts, |compared, answer| Ok(notes::doubts_of_comparison(compared, answer))),
    (Area::Notes, |compared, answer| Ok(notes::routine_of_comparison(compared, answer))),
    (Area::Tables, |compared, _| changes::hosts_pages_and_links(compared)),
];

/// Returns one card for each report, or the card of the comparison.
pub fn of_answer(answer: &Answer) -> io::Result<Vec<Vec<Section>>> {
    let compared = answer.comparison.iter().map(|compared| of_comparison(compared, answer));
    compared.chain(answer.reports().map(|report| of_report(report, answer))).collect()
}

pub fn of_report(report: &Report, answer: &Answer) -> io::Result<Vec<Section>> {
    card(REPORT_SECTIONS, report, answer)
}

pub fn of_comparison(compared: &Compared, answer: &Answer) -> io::Result<Vec<Section>> {
    card(COMPARISON_SECTIONS, compared, answer)
}

/// Reorders a card for a bot's reply, which is read on a phone: the headline and the news come before the totals.
///
/// `report` is the card's report, or the later one of a comparison. A typed list and a single page keep their totals
/// first.
pub fn in_reply(mut card: Vec<Section>, report: &Report, answer: &Answer) -> Vec<Section> {
    let keeps_order = matches!(report.audit.shape.kind, Kind::List | Kind::Page) && answer.comparison.is_none();
    let Some(Body::Opening(opening)) = card.first_mut().map(|section| &mut section.body) else { return card };
    opening.has_plain_digits = report.audit.shape.kind == Kind::List;
    if !keeps_order {
        let details = opening::shorten(opening, answer.reports().nth(1).is_some());
        card.push(Section { area: Area::Notes, ..Section::new("Details", Body::Facts(details)).folded() });
        let leads = |section: &Section| match section.area {
            Area::Headline | Area::Answer | Area::Alerts | Area::Changes | Area::Lead => true,
            Area::Opening | Area::Doubts | Area::Problems | Area::Figures | Area::Notes | Area::Tables => false,
        };
        card.sort_by_key(|section| !leads(section));
    }
    card.sort_by_key(|section| section.is_folded);
    card
}

fn card<Subject>(rows: &[SectionRow<Subject>], subject: &Subject, answer: &Answer) -> io::Result<Vec<Section>> {
    let mut card = Vec::new();
    for (area, sections_of) in rows {
        let sections = sections_of(subject, answer)?.into_iter().filter(|section| !section.is_empty());
        card.extend(sections.map(|section| Section { area: *area, ..section }));
    }
    Ok(card)
}

fn has_many(answer: &Answer) -> bool {
    answer.reports().nth(MOST_DETAILED).is_some()
}

/// Returns one line for each of many reports, so that only those with errors or changes need their details. With few
/// reports, it returns nothing.
pub fn overview(answer: &Answer) -> io::Result<Vec<Section>> {
    if !has_many(answer) {
        return Ok(Vec::new());
    }
    let title = format!("{} files", answer.reports().count());
    let rest = say!("Only the files with errors or changes are detailed below.");
    let mut lines: Vec<Sentence> =
        answer.reports().map(|report| overview_line(report, answer)).collect::<io::Result<_>>()?;
    lines.extend(notes::passed_over(&answer.passed_over));
    Ok(vec![Section::bullets(title, lines), Section::paragraphs("", [rest])])
}

pub fn is_detailed(report: &Report, answer: &Answer) -> bool {
    let has_changes = report.since.as_ref().is_some_and(|since| since.progress.has_changes());
    !has_many(answer) || has_changes || report.audit.issues_of(Severity::Error) > 0
}

fn overview_line(report: &Report, answer: &Answer) -> io::Result<Sentence> {
    let (audit, counts) = (&report.audit, report.audit.totals.counts);
    let mut line = say!("{} for {}: ", quote(report.origin.name()), quote(audit.site.host()));
    let [internal, external] = [counts.internal, counts.external].map(grouped);
    line += say!("{} ({} internal, {} external), ", counted(counts.total(), "link"), internal, external);
    line += say!("{}.", counted(headline::problem_findings(audit)?.len() as u64, "problem"));
    if !is_detailed(report, answer) {
        notes::doubts_about(audit).iter().for_each(|doubt| line += say!(" {}", doubt));
        line += (audit.skipped_count() > 0).then(|| say!(" Skipped {}.", counted(audit.skipped_count(), "line")));
    }
    Ok(line)
}

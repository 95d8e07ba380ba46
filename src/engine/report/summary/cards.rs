//! The sections of one report or one comparison, in order.

use std::io;

use super::{changes, issues, notes, opening, rankings};
use crate::report::model::{Answer, Compared, Report};
use crate::report::section::Section;

/// One card for each report, or the comparison's.
pub fn of_answer(answer: &Answer) -> io::Result<Vec<Vec<Section>>> {
    let compared = answer.comparison.iter().map(|compared| of_comparison(compared, answer));
    compared.chain(answer.reports().map(|report| of_report(report, answer))).collect()
}

pub fn of_report(report: &Report, answer: &Answer) -> io::Result<Vec<Section>> {
    let audit = &report.audit;
    let mut sections = vec![opening::of_report(report).into()];
    sections.extend(changes::since(report, answer));
    sections.extend(issues::fix_first(audit)?);
    sections.extend(rankings::backlinks(audit));
    sections.extend([notes::doubts(report, answer), notes::skipped(audit)?, issues::findings(audit)]);
    sections.extend(rankings::structure(audit));
    sections.extend([rankings::hosts(audit), rankings::pages(audit), notes::routine(report, answer)]);
    Ok(without_empty(sections))
}

pub fn of_comparison(compared: &Compared, answer: &Answer) -> io::Result<Vec<Section>> {
    let mut sections = vec![opening::of_comparison(compared).into()];
    sections.extend(changes::progress("What changed", &compared.changes.progress, &compared.after.audit));
    sections.extend(notes::of_comparison(compared, answer));
    sections.extend(changes::hosts_pages_and_links(&compared.changes)?);
    Ok(without_empty(sections))
}

fn without_empty(mut sections: Vec<Section>) -> Vec<Section> {
    sections.retain(|section| !section.is_empty());
    sections
}

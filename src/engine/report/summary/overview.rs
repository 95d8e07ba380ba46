//! One line for each of many reports, so that only those with errors need their details.

use std::io;

use super::headline::problem_findings;
use super::notes::{doubts_about, passed_over};
use crate::audit::Severity;
use crate::report::model::{Answer, Report};
use crate::report::section::Section;
use crate::say;
use crate::words::{Sentence, counted, grouped, quote};

const MOST_DETAILED: usize = 10;

fn has_many(answer: &Answer) -> bool {
    answer.reports().nth(MOST_DETAILED).is_some()
}

/// Empty unless there are many reports.
pub fn overview(answer: &Answer) -> io::Result<Vec<Section>> {
    if !has_many(answer) {
        return Ok(Vec::new());
    }
    let title = format!("{} files", answer.reports().count());
    let rest = say!("Only the files with errors or changes are detailed below.");
    let mut lines: Vec<Sentence> = answer.reports().map(|report| line(report, answer)).collect::<io::Result<_>>()?;
    lines.extend(passed_over(&answer.passed_over));
    Ok(vec![Section::bullets(title, lines), Section::paragraphs("", [rest])])
}

pub fn is_detailed(report: &Report, answer: &Answer) -> bool {
    let has_changes = report.since.as_ref().is_some_and(|since| since.progress.has_changes());
    !has_many(answer) || has_changes || report.audit.issues_of(Severity::Error) > 0
}

fn line(report: &Report, answer: &Answer) -> io::Result<Sentence> {
    let (audit, counts) = (&report.audit, report.audit.totals.counts);
    let mut line = say!("{} for {}: ", quote(report.origin.name()), quote(audit.site.host()));
    let [internal, external] = [counts.internal, counts.external].map(grouped);
    line += say!("{} ({} internal, {} external), ", counted(counts.total(), "link"), internal, external);
    line += say!("{}.", counted(problem_findings(audit)?.len() as u64, "problem"));
    if !is_detailed(report, answer) {
        doubts_about(audit).iter().for_each(|doubt| line += say!(" {}", doubt));
        line += (audit.skipped_count() > 0).then(|| say!(" Skipped {}.", counted(audit.skipped_count(), "line")));
    }
    Ok(line)
}

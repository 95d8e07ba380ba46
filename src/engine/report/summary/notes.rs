//! What was inferred, repaired, skipped or left out.

use std::io;

use super::words::{SHOWN, titled};
use crate::audit::{Audit, Finding, Skipped};
use crate::link::Scope;
use crate::report::model::{Answer, Compared, Failure, Report, SiteFrom};
use crate::report::section::Section;
use crate::say;
use crate::words::{Sentence, counted, quote, some_of};

const NAMED_FILES: usize = 20;

/// What puts the count in doubt.
pub fn doubts(report: &Report, answer: &Answer) -> Section {
    let notes = doubts_about(&report.audit)
        .into_iter()
        .chain(backlinks_to_twin(&report.audit, answer))
        .chain(passed_over(&answer.passed_over));
    Section::bullets("Keep in mind", notes)
}

fn backlinks_to_twin(audit: &Audit, answer: &Answer) -> Option<Sentence> {
    let links = audit.totals.to_twin;
    if audit.backlinks.is_none() || audit.site.scope() != Scope::Host || links == 0 {
        return None;
    }
    let (twin, option) = (quote(audit.site.twin()?), answer.front_end.option("scope", "www"));
    Some(say!(
        "The www twin, {}, has {} of its own. {} counts them as the site's.",
        twin,
        counted(links, "backlink"),
        option
    ))
}

pub fn doubts_about(audit: &Audit) -> Vec<Sentence> {
    let mut notes: Vec<Sentence> =
        audit.notes.iter().filter(|note| note.is_doubt).map(|note| note.text.clone()).collect();
    let causes = [
        (audit.totals.without_status().unwrap_or_default(), "no status"),
        (audit.totals.disallowed, "blocked by robots.txt"),
    ];
    let causes: Vec<&(u64, &str)> = causes.iter().filter(|(links, _)| *links > 0).collect();
    let unchecked = counted(causes.iter().map(|(links, _)| links).sum(), "link");
    match causes.as_slice() {
        [] => {}
        [(_, cause)] => notes.push(say!("The crawler never checked {} ({}).", unchecked, cause)),
        both => {
            let both: Vec<Sentence> = both.iter().map(|(links, cause)| say!("{} {}", links, cause)).collect();
            notes.push(say!("The crawler never checked {} ({}).", unchecked, Sentence::join(both, ", ")));
        }
    }
    notes
}

pub fn routine(report: &Report, answer: &Answer) -> Section {
    let audit = &report.audit;
    let own_line = (report.site_from == SiteFrom::File).then(|| say!("The site is the file's own domain line."));
    let routine = audit.notes.iter().filter(|note| !note.is_doubt).map(|note| note.text.clone());
    let mut notes: Vec<Sentence> = own_line.into_iter().chain(routine).collect();
    let left_out = &audit.totals.left_out;
    if !left_out.is_empty() {
        let types: Vec<Sentence> =
            left_out.iter().map(|(row_type, count)| say!("{} {}", count, quote(row_type))).collect();
        let (rows, option) = (counted(left_out.values().sum(), "row"), answer.front_end.assets_option());
        notes.push(say!(
            "Only hyperlinks count, so this leaves out {}: {}. {} counts them.",
            rows,
            Sentence::join(types, ", "),
            option
        ));
    }
    if audit.sections.are_flat() {
        let option = answer.front_end.option("sections", "/*.html");
        notes.push(say!("Most pages are in no large folder. {} groups them by a pattern of your own.", option));
    }
    Section::bullets("Notes", notes).folded()
}

fn sides(compared: &Compared) -> [(&Report, &'static str); 2] {
    [(&compared.before, "earlier"), (&compared.after, "later")]
}

pub fn routine_of_comparison(compared: &Compared, answer: &Answer) -> Vec<Section> {
    let notes = |(report, which)| Section { title: format!("Notes on the {which} file"), ..routine(report, answer) };
    sides(compared).map(notes).into()
}

pub fn doubts_of_comparison(compared: &Compared, answer: &Answer) -> Vec<Section> {
    let mut sections = Vec::new();
    for (report, which) in sides(compared) {
        let audit = &report.audit;
        let wrong_host = audit.finding(Finding::WrongHost).map(|finding| finding.message.clone());
        let skipped = Some(audit.skipped_count()).filter(|lines| *lines > 0);
        let skipped =
            skipped.map(|lines| say!("Skipped {}; count this file alone to see which.", counted(lines, "line")));
        let doubts = wrong_host.into_iter().chain(doubts_about(audit)).chain(skipped);
        sections.push(Section::bullets(format!("Keep in mind, in the {which} file"), doubts));
    }
    sections.push(Section::bullets("Keep in mind", passed_over(&answer.passed_over)));
    sections
}

/// Beside a report, the advice on what to send instead would be noise.
pub fn passed_over(files: &[Failure]) -> Vec<Sentence> {
    let line = |file: &Failure| say!("Passed over {}. {}", quote(file.origin.name()), file.problem.message);
    let mut lines: Vec<Sentence> = files.iter().take(SHOWN).map(line).collect();
    let more = files.get(SHOWN..).unwrap_or_default();
    if !more.is_empty() {
        let names = more.iter().take(NAMED_FILES).map(|file| file.origin.name());
        lines.push(say!("Passed over too: {}.", some_of(names, more.len() as u64)));
    }
    lines
}

pub fn skipped(audit: &Audit) -> io::Result<Section> {
    let line = |Skipped { line, text, why }: Skipped| say!("Line {}, {}: {}", line, quote(&text), why);
    let lines: io::Result<Vec<Sentence>> = audit.skipped()?.take(SHOWN).map(|skipped| skipped.map(line)).collect();
    Ok(Section::bullets(titled("Skipped lines", audit.skipped_count() as usize), lines?))
}

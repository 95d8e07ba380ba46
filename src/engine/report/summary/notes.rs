//! Words a report's notes: what was inferred, repaired, skipped or left out.

use std::io;

use super::{SHOWN, titled};
use crate::audit::{Audit, Finding, Skipped};
use crate::link::{Direction, Scope};
use crate::report::model::{Answer, Compared, Failure, Report, SiteFrom};
use crate::report::section::Section;
use crate::say;
use crate::words::{Sentence, counted, grouped, quote, some_of};

const NAMED_FILES: usize = 20;

/// Lists the notes that put the count in doubt. They are never folded away.
pub fn doubts(report: &Report, answer: &Answer) -> Section {
    let audit = &report.audit;
    // Links to the www version have a note of their own, so the note on other hosts would only repeat it. A comparison
    // gives both notes, because it leaves those links out too.
    let are_all_to_twin =
        audit.site.scope() == Scope::Host && audit.totals.direction(Direction::Unrelated) == audit.totals.to_twin;
    let mentions_other_hosts = report.since.is_some() || !are_all_to_twin;
    let notes = doubts_about(audit)
        .into_iter()
        .chain(backlinks_to_twin(audit, answer))
        .chain(links_to_other_hosts(audit, answer).filter(|_| mentions_other_hosts))
        .chain(passed_over(&answer.passed_over));
    Section::bullets("Keep in mind", notes)
}

fn backlinks_to_twin(audit: &Audit, answer: &Answer) -> Option<Sentence> {
    let links = audit.totals.to_twin;
    if audit.backlinks.is_none() || audit.site.scope() != Scope::Host || links == 0 {
        return None;
    }
    let (twin, option) = (quote(audit.site.twin()?), answer.front_end.option("scope", "www"));
    let hint = answer.hint(say!(" {} counts them as the site's.", option));
    Some(say!("{} has {} of its own.{}", twin, counted(links, "backlink"), hint))
}

fn links_to_other_hosts(audit: &Audit, answer: &Answer) -> Option<Sentence> {
    let links = audit.totals.direction(Direction::Unrelated);
    if audit.backlinks.is_none() || links == 0 {
        return None;
    }
    let option = answer.front_end.option("scope", "domain");
    let hint = answer.hint(say!(" {} includes subdomains.", option)).filter(|_| audit.site.scope() != Scope::Domain);
    Some(say!("The backlink figures leave out {} to other hosts, such as subdomains.{}", counted(links, "link"), hint))
}

pub fn doubts_about(audit: &Audit) -> Vec<Sentence> {
    let mut notes: Vec<Sentence> =
        audit.notes.iter().filter(|note| note.is_doubt).map(|note| note.text.clone()).collect();
    let unread = audit.totals.unread_statuses;
    notes.extend((unread > 0).then(|| say!("I did not understand the status of {}.", counted(unread, "link"))));
    let without_status = audit.totals.without_status().unwrap_or_default().saturating_sub(unread);
    let blocked = audit.totals.disallowed;
    let why = match (without_status, blocked) {
        (0, 0) => return notes,
        (_, 0) => say!("no status"),
        (0, _) => say!("blocked by robots.txt"),
        _ => say!("{} no status, {} blocked by robots.txt", grouped(without_status), grouped(blocked)),
    };
    notes.push(say!("The crawler never checked {} ({}).", counted(without_status + blocked, "link"), why));
    notes
}

pub fn routine(report: &Report, answer: &Answer) -> Section {
    Section::bullets("Notes", routine_notes(report, answer)).folded()
}

fn routine_notes(report: &Report, answer: &Answer) -> Vec<Sentence> {
    let audit = &report.audit;
    let own_line =
        (report.site_from == SiteFrom::File).then(|| say!("The site was taken from the file's domain line."));
    let routine = audit.notes.iter().filter(|note| !note.is_doubt).map(|note| note.text.clone());
    let mut notes: Vec<Sentence> = own_line.into_iter().chain(routine).collect();
    let left_out = &audit.totals.left_out;
    if !left_out.is_empty() {
        let types = left_out.iter().map(|(row_type, count)| say!("{} {}", grouped(*count), quote(row_type)));
        let types = Sentence::join(types, ", ");
        let rows = counted(left_out.values().sum(), "row");
        let hint = answer.hint(say!(" {} counts them.", answer.front_end.assets_option()));
        notes.push(say!("The link totals count only hyperlinks, so they leave out {}: {}.{}", rows, types, hint));
    }
    if audit.sections.are_flat() {
        let option = answer.front_end.option("sections", "/*.html");
        notes.extend(answer.hint(say!(
            "Few pages are in a folder, so they form one section. {} groups them by a pattern instead.",
            option
        )));
    }
    notes
}

/// Lists the notes on both files, on the earlier one and on the later one, so that no note stands twice.
fn for_both_files(title: &str, compared: &Compared, notes: impl Fn(&Report) -> Vec<Sentence>) -> [Section; 3] {
    let [before, mut after] = [&compared.before, &compared.after].map(notes);
    let (both, before): (Vec<Sentence>, Vec<Sentence>) = before.into_iter().partition(|note| after.contains(note));
    after.retain(|note| !both.contains(note));
    [("both files", both), ("the earlier file", before), ("the later file", after)]
        .map(|(which, notes)| Section::bullets(format!("{title} {which}"), notes))
}

pub fn routine_of_comparison(compared: &Compared, answer: &Answer) -> Vec<Section> {
    for_both_files("Notes on", compared, |report| routine_notes(report, answer)).map(Section::folded).into()
}

pub fn doubts_of_comparison(compared: &Compared, answer: &Answer) -> Vec<Section> {
    let doubts = |Report { audit, .. }: &Report| {
        let wrong_host = audit.finding(Finding::WrongHost).map(|finding| finding.message.clone());
        let lines = audit.skipped_count();
        let skipped =
            (lines > 0).then(|| say!("Skipped {}. Count the file alone to see which.", counted(lines, "line")));
        wrong_host
            .into_iter()
            .chain(doubts_about(audit))
            .chain(links_to_other_hosts(audit, answer))
            .chain(skipped)
            .collect()
    };
    let passed_over = Section::bullets("Keep in mind", passed_over(&answer.passed_over));
    for_both_files("Keep in mind, in", compared, doubts).into_iter().chain([passed_over]).collect()
}

/// Names the files that were passed over. It leaves out the advice on what to send, since another file got a report.
pub fn passed_over(files: &[Failure]) -> Vec<Sentence> {
    let name = |file: &Failure| file.origin.file_name().map_or_else(|| say!("the typed text"), quote);
    let line = |file: &Failure| say!("Passed over {}. {}", name(file), file.problem.message);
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

//! Turns the two reports of a request into their comparison, after deciding which file is the earlier one.

use std::io;

use chrono::NaiveDate;

use super::run::NAMED_FILES;
use crate::budget::Budget;
use crate::read::{Observed, Origin};
use crate::report::{Answer, Compared, Failure, Report};
use crate::say;
use crate::words::{Note, Problem, Sentence, counted, quote};

/// Replaces an answer's reports by their comparison, or by a refusal unless there are exactly two.
pub fn compare(mut answer: Answer, budget: &Budget) -> io::Result<Answer> {
    if answer.failures().next().is_some() {
        answer.results.retain(Result::is_err);
        return Ok(answer);
    }
    let reports: Vec<Report> = answer.results.drain(..).flatten().collect();
    match <[Report; 2]>::try_from(reports) {
        Ok(pair) => {
            let [before, after] = by_dates(pair);
            answer.comparison = Some(Compared::new(before, after, budget.scratch())?);
        }
        Err(reports) => {
            let names: Vec<Sentence> =
                reports.iter().take(NAMED_FILES).map(|report| quote(report.origin.name())).collect();
            let found = say!("{} with links ({})", counted(reports.len() as u64, "file"), Sentence::join(names, ", "));
            let problem =
                Problem::invalid(say!("A comparison needs two files, the earlier first, but this has {}.", found));
            answer.results.push(Err(Failure { origin: Origin::Request, problem }));
            // A file without links is the likely cause, so its own reason is given too.
            answer.results.extend(answer.passed_over.drain(..).map(Err));
        }
    }
    Ok(answer)
}

/// Puts the earlier crawl first. Without two dates, the files stay in the order in which they were given.
fn by_dates([mut first, mut second]: [Report; 2]) -> [Report; 2] {
    let is_reversed = match first.observed_at.zip(second.observed_at) {
        Some((first_date, second_date)) => Some(second_date.is_surely_before(first_date)),
        None => is_reversed_by_names(&first, &second),
    };
    let [first_name, second_name] = [&first, &second].map(|report| quote(report.origin.name()));
    match is_reversed {
        Some(false) => [first, second],
        Some(true) => {
            let note =
                say!("The files were compared in the order of their dates, so {} is the earlier one.", second_name);
            first.audit.notes.push(Note::doubt(note));
            [second, first]
        }
        None => {
            second.audit.notes.push(Note::doubt(say!(
                "The dates in the files' names could be read in either order, so {} was taken as the earlier one, \
                 as it was given. Write a date as 2026-12-07 to be sure.",
                first_name
            )));
            [first, second]
        }
    }
}

/// A name such as `crawl-07-12-2026.csv` has two readings. Returns `None` if they put the files in different orders.
fn is_reversed_by_names(first: &Report, second: &Report) -> Option<bool> {
    let readings = |report: &Report| -> [Option<NaiveDate>; 2] {
        let known = report.observed_at.map(|observed| [Some(observed.date); 2]);
        known.unwrap_or_else(|| Observed::with_the_year_last(report.origin.name()))
    };
    let pairs = readings(first).into_iter().zip(readings(second));
    let orders: Vec<bool> = pairs.filter_map(|(first, second)| Some(second? < first?)).collect();
    match orders[..] {
        [day_first, month_first] if day_first != month_first => None,
        _ => Some(orders.contains(&true)),
    }
}

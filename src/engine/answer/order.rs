//! Decides which of two compared files is the earlier one.

use chrono::NaiveDate;

use crate::read::Observed;
use crate::report::Report;
use crate::say;
use crate::words::{Note, quote};

/// Puts the earlier crawl first. Without two dates, the files stay in the order in which they were given.
pub fn by_dates([mut first, mut second]: [Report; 2]) -> [Report; 2] {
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

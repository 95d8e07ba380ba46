//! The causes of "Fix first", each with the lines that accept it.

use std::io;

use linktally_engine::report::{Answer, summary};
use linktally_engine::words::Sentence;

/// A larger cause is better accepted by a rule with a star.
const MOST_ISSUES: u64 = 10_000;

#[derive(Debug)]
pub struct Acceptable {
    pub words: Sentence,
    /// An exact rule for each of its issues.
    pub lines: String,
}

/// Empty unless the answer is one report that is remembered.
pub fn of(answer: &Answer) -> io::Result<Vec<Acceptable>> {
    let [Ok(report)] = answer.results.as_slice() else { return Ok(Vec::new()) };
    let (audit, mut acceptable) = (&report.audit, Vec::new());
    if report.for_history.fingerprint.is_none()
        || report.for_history.is_left_out
        || report.breakdown.matches.is_some()
        || answer.is_for_others
    {
        return Ok(acceptable);
    }
    for cause in audit.causes_to_fix_first()?.iter().filter(|cause| cause.issues <= MOST_ISSUES) {
        let lines = audit.rules_for_cause(cause, cause.members)?.into_iter().map(|rule| format!("accept: {rule}\n"));
        let card = summary::card(cause, audit);
        acceptable.push(Acceptable { words: card.name(), lines: lines.collect() });
    }
    Ok(acceptable)
}

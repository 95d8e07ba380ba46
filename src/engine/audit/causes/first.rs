//! Picks the causes to fix first: the largest, but of different findings.

use super::bundles::Bundle;
use crate::audit::findings::table::{Finding, Severity};

const PLACES: usize = 5;
/// While another finding of that severity waits.
const MOST_OF_ONE_FINDING: usize = 2;

/// Their numbers, in their order.
pub fn pick(bundles: &[Bundle]) -> Vec<usize> {
    let of =
        |severity: Severity| (0..bundles.len()).filter(move |number| bundles[*number].finding.severity() == severity);
    let mut picked = Vec::new();
    for severity in [Severity::Error, Severity::Warning] {
        for most in [MOST_OF_ONE_FINDING, PLACES] {
            for number in of(severity) {
                if picked.len() == PLACES {
                    break;
                }
                let has_finding = |finding: Finding| move |other: &&usize| bundles[**other].finding == finding;
                let alike = picked.iter().filter(has_finding(bundles[number].finding)).count();
                if alike < most && !picked.contains(&number) {
                    picked.push(number);
                }
            }
        }
    }
    picked.sort_unstable();
    if let (Some(last), Some(warning)) = (picked.get_mut(PLACES - 1), of(Severity::Warning).next())
        && bundles[*last].finding.severity() == Severity::Error
        && bundles[warning].references > bundles[*last].references
    {
        *last = warning;
    }
    picked
}

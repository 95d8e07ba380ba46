//! How often each finding was raised, in words.

use std::collections::BTreeMap;
use std::io;

use foldhash::HashSet;
use serde::Serialize;

use super::references::{Reference, ReferenceText, Wording};
use super::table::{Finding, Subject};
use crate::audit::tally::hosts::{HostId, Hosts};
use crate::audit::tally::ids::Key;
use crate::say;
use crate::scratch::Records;
use crate::words::{Mentions, Sentence, counted, quote};

const ON_OTHER_SITES: &str = "These links are on other people's pages, so there is no link of yours to change.";

#[derive(Debug, Serialize)]
pub struct FindingCount {
    #[serde(rename = "code")]
    pub finding: Finding,
    pub count: u64,
    pub message: Sentence,
    #[serde(skip_serializing_if = "Sentence::is_empty")]
    pub example: Sentence,
    pub advice: &'static str,
}

/// The references of one finding are summed up here, for its message and its example.
#[derive(Default)]
struct FindingSum {
    count: u64,
    first: Option<Reference>,
    has_own: bool,
    pages: HashSet<Key>,
    seen_hosts: HashSet<HostId>,
    hosts: Mentions,
}

/// Returns the count of each finding that was raised. `references` must be in input order.
pub fn counts(
    references: &[Reference],
    texts: &Records,
    mut wordings: BTreeMap<Finding, Wording>,
    hosts: &Hosts,
) -> io::Result<Vec<FindingCount>> {
    let mut sums: Vec<FindingSum> = Finding::ALL.iter().map(|_| FindingSum::default()).collect();
    for reference in references {
        sums[reference.finding as usize].add(reference, hosts);
    }
    let mut text_at = texts.by_offset()?;
    let mut counts = Vec::new();
    for (finding, sum) in Finding::ALL.iter().copied().zip(sums) {
        let wording = wordings.remove(&finding).unwrap_or_default();
        let is_own = sum.has_own || wording.message.is_some();
        let (count, message) = wording.message.unwrap_or_else(|| (sum.count, sum.message(finding)));
        let example = match (wording.example, sum.first) {
            (Some(example), _) => example,
            (None, Some(first)) => example(&first, &text_at(first.offset)?),
            (None, None) => Sentence::default(),
        };
        if count > 0 {
            let advice = if is_own { finding.definition().advice } else { ON_OTHER_SITES };
            counts.push(FindingCount { finding, count, message, example, advice });
        }
    }
    Ok(counts)
}

fn example(reference: &Reference, text: &ReferenceText<'_>) -> Sentence {
    let place = if reference.names_page { quote(&text.source) } else { say!("line {}", text.line) };
    say!("{} on {}", quote(&text.url), place)
}

impl FindingSum {
    fn add(&mut self, reference: &Reference, hosts: &Hosts) {
        self.count += 1;
        self.first.get_or_insert(*reference);
        self.has_own |= reference.is_own;
        if reference.names_page {
            self.pages.insert(reference.page);
        }
        if reference.finding.definition().subject == Subject::References && self.seen_hosts.insert(reference.host) {
            self.hosts.add(hosts.name(reference.host));
        }
    }

    fn message(&self, finding: Finding) -> Sentence {
        let definition = finding.definition();
        let mut message = say!("{} {}", counted(self.count, definition.subject.noun()), definition.what);
        if !self.pages.is_empty() {
            message += say!(", on {}", counted(self.pages.len() as u64, "page"));
        }
        self.hosts.sentence(message.clone()).unwrap_or_else(|| say!("{}.", message))
    }
}

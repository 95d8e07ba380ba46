//! Runs the rules, and keeps for each finding its count, an example and every place to mend.

use std::io;
use std::path::Path;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::SpillList;
use super::hosts::HostId;
use super::judge::Link;
use super::rules::{LinkTest, Observation, RULES, Rule, Test};
use super::tally::Audit;
use crate::link::Site;
use crate::note::Mentions;
use crate::phrase::{counted, quote};

#[derive(Debug, Serialize)]
pub struct Finding {
    pub code: &'static str,
    pub count: u64,
    pub message: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub example: String,
    pub advice: &'static str,
}

/// One place at which a finding was raised. A whole page has only its `source`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Fix {
    pub finding: String,
    pub line: Option<u64>,
    pub source: String,
    pub anchor: String,
    pub url: String,
    #[serde(rename = "type")]
    pub row_type: String,
    pub suggested: String,
}

#[derive(Default)]
struct Hits {
    count: u64,
    example: String,
    pages: HashSet<u64>,
    seen_hosts: HashSet<HostId>,
    hosts: Mentions,
}

pub struct Findings {
    hits: [Hits; RULES.len()],
    fixes: SpillList<Fix>,
}

impl Findings {
    pub fn new(scratch: &Path) -> Self {
        Self { hits: Default::default(), fixes: SpillList::new(scratch) }
    }

    pub fn check(&mut self, link: &Link<'_>, is_counted: bool, site: &Site) -> io::Result<()> {
        for (index, rule) in RULES.iter().enumerate() {
            if let Test::Link(test) = &rule.test
                && (is_counted || test.includes_assets)
                && (test.applies)(link, site)
            {
                self.hit(index, test, link, site)?;
            }
        }
        Ok(())
    }

    #[cold]
    fn hit(&mut self, index: usize, test: &LinkTest, link: &Link<'_>, site: &Site) -> io::Result<()> {
        let (hits, raw) = (&mut self.hits[index], link.raw);
        if hits.count == 0 {
            let place = if link.page.is_named { quote(raw.source) } else { format!("line {}", raw.line) };
            hits.example = format!("{} on {place}", quote(raw.url));
        }
        hits.count += 1;
        hits.pages.extend(link.page.is_named.then_some(link.page.id));
        if test.names_hosts && link.host.is_some_and(|host| hits.seen_hosts.insert(host)) {
            hits.hosts.add(link.resolved.host().unwrap_or_default());
        }
        self.fixes.push(&Fix {
            finding: RULES[index].code.to_owned(),
            line: Some(raw.line),
            source: raw.source.to_owned(),
            anchor: raw.anchor.to_owned(),
            url: raw.url.to_owned(),
            row_type: if raw.row_type.is_empty() { "Hyperlink" } else { raw.row_type }.to_owned(),
            suggested: (test.fix)(link, site),
        })
    }

    pub fn finish(mut self, audit: &mut Audit) -> io::Result<()> {
        for (Rule { code, advice, test }, hits) in RULES.iter().zip(self.hits) {
            let observed = match test {
                Test::Link(test) => hits.into_observation(test),
                Test::Whole(observe) => observe(audit),
            };
            let Some(Observation { count, message, example, pages }) = observed else { continue };
            for source in pages {
                self.fixes.push(&Fix { finding: (*code).to_owned(), source, ..Fix::default() })?;
            }
            audit.findings.push(Finding { code, count, message, example, advice });
        }
        audit.fixes = self.fixes;
        Ok(())
    }
}

impl Hits {
    fn into_observation(self, test: &LinkTest) -> Option<Observation> {
        let mut message =
            format!("{} {}", counted(self.count, if test.includes_assets { "reference" } else { "link" }), test.what);
        if !self.pages.is_empty() {
            message += &format!(", on {}", counted(self.pages.len() as u64, "page"));
        }
        let message = self.hosts.sentence(&message).unwrap_or(message + ".");
        (self.count > 0).then_some(Observation { count: self.count, message, example: self.example, pages: Vec::new() })
    }
}

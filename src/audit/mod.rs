//! Judges each link of a document, and keeps the tallies and findings of its report.

mod census;
mod compare;
mod findings;
mod hosts;
mod judge;
mod pipeline;
mod rules;
mod spill;
mod staging;
mod tally;

use std::io;

use serde::{Deserialize, Serialize};

pub use compare::{Change, Comparison, LinkChanges};
pub use findings::{Finding, Fix};
pub use judge::Link;
pub use spill::{Spill, SpillList};
pub use tally::Audit;

use crate::limits::Budget;
use crate::link::{Scope, Site};
use crate::problem::Outcome;
use crate::read::{Document, Options, Sink};
use census::Census;
use tally::Tally;

/// Takes each counted link, in input order.
pub trait Recorder {
    fn record(&mut self, link: &Link<'_>) -> io::Result<()>;

    /// Forgets what was recorded, since the document is read again.
    fn restart(&mut self) -> io::Result<()>;
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Skipped {
    pub line: u64,
    pub text: String,
    pub why: String,
}

/// One document to audit.
pub struct Job<'a> {
    pub document: &'a Document,
    pub options: &'a Options,
    /// The links of the request's other documents, which count towards its limit.
    pub links_before: u64,
    pub budget: &'a Budget,
}

impl Job<'_> {
    pub fn audit(&self, site: Site, recorder: &mut impl Recorder) -> Outcome<Audit> {
        self.pass(site, None, recorder)
    }

    /// Takes the site from the rows. The first rows nearly always name the right one, so the audit
    /// starts on that guess and is repeated only if the whole file disagrees.
    pub fn audit_own_site(&self, recorder: &mut impl Recorder) -> Outcome<Audit> {
        const GUESS_ROWS: u64 = 2000;
        let mut first_rows = Census::new(self.document.shape, GUESS_ROWS);
        self.document.read(&mut first_rows, self.budget)?;
        if !first_rows.has_enough() {
            return self.audit(first_rows.site()?, recorder);
        }
        let mut all_rows = Census::new(self.document.shape, u64::MAX);
        if let Ok(guess) = first_rows.site() {
            let audit = self.pass(guess, Some(&mut all_rows), recorder)?;
            if all_rows.site()?.base().as_str() == audit.site.base().as_str() {
                return Ok(audit);
            }
            recorder.restart()?;
        } else {
            self.document.read(&mut all_rows, self.budget)?;
        }
        self.audit(all_rows.site()?, recorder)
    }

    fn pass(&self, site: Site, census: Option<&mut Census>, recorder: &mut impl Recorder) -> Outcome<Audit> {
        let site = site.with_scope(self.options.scope.unwrap_or(Scope::Host));
        let mut tally = Tally::new(self, &site, recorder);
        let reading = pipeline::run(self.document, census, &mut tally, self.budget)?;
        tally.finish(reading)
    }
}

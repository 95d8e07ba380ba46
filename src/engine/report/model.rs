//! The results of one request.

use std::io;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::breakdown::Breakdown;
use crate::audit::{Audit, Background, Comparison, Facts, IssueChanges};
use crate::link::Counts;
use crate::read::{Format, Input, Lists, Observed, Options, Origin};
use crate::say;
use crate::scratch::Scratch;
use crate::words::{FrontEnd, Note, Problem, ProblemKind, Sentence, quote, size, some_of};

const NAMED_FILES: usize = 5;

/// A report says where the name of its site came from, so that a wrong guess can be noticed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SiteFrom {
    Flag,
    #[serde(rename = "domain_line")]
    Message,
    #[serde(rename = "domain_line")]
    File,
    Canonical,
    SavedFrom,
    Subject,
    Rows,
}

/// The result for one document.
#[derive(Debug)]
pub struct Report {
    pub origin: Origin,
    pub site_from: SiteFrom,
    pub audit: Audit,
    pub breakdown: Breakdown,
    pub observed_at: Option<Observed>,
    pub for_history: ForHistory,
    pub since: Option<Since>,
    /// The entries of this report's series up to and including its own, oldest first.
    pub trend: Vec<TrendPoint>,
}

impl Report {
    /// Returns how many links the breakdown holds.
    pub fn listed_links(&self) -> u64 {
        self.breakdown.matches.as_ref().map_or(self.audit.totals.counts.total(), |matches| matches.links)
    }
}

/// History needs these parts of a report besides its audit.
#[derive(Debug, Default)]
pub struct ForHistory {
    /// A hash of the file's content. It is set only if history is on and remembers this kind of file.
    pub fingerprint: Option<u128>,
    /// The facts are set whenever the fingerprint is, and for each side of a comparison.
    pub facts: Option<Facts>,
    /// The options whose old hosts, sections and rules are to be remembered.
    pub asked: Options,
    /// The old hosts, sections and other lists that the report was made with, including the remembered ones.
    pub applied_lists: Lists,
    /// The file that the report can be made from again.
    pub file: Option<Input>,
    /// The file of the Search Console table that came with the crawl.
    pub search_file: Option<Input>,
    /// Nothing of this report is remembered, as after `remember: no`.
    pub is_left_out: bool,
    /// The report adds an entry, because the same crawl was not sent before.
    pub is_new_entry: bool,
    /// The sender has no earlier entry in this series, though a teammate may have.
    pub is_first_of_sender: bool,
}

/// A report is compared with the entry before it, and these are the differences.
#[derive(Debug)]
pub struct Since {
    pub earlier: TrendPoint,
    pub progress: IssueChanges,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct TrendPoint {
    pub observed_at: Observed,
    #[serde(flatten)]
    pub counts: Counts,
    /// The number of open issues that are errors.
    pub open_errors: u64,
    pub open_problems: u64,
    #[serde(rename = "partial")]
    pub is_partial: bool,
}

/// An input that gave no report.
#[derive(Debug, Clone)]
pub struct Failure {
    pub origin: Origin,
    pub problem: Problem,
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self { origin: Origin::Request, problem }
    }
}

impl Failure {
    /// Returns the problem and its remedy, after the name of the file.
    pub fn line(&self, front_end: FrontEnd) -> Sentence {
        let explanation = self.problem.explain(front_end);
        match self.origin.file_name() {
            Some(name) => say!("{}: {}", quote(name), explanation),
            None => explanation,
        }
    }
}

/// Two reports side by side.
#[derive(Debug)]
pub struct Compared {
    pub before: Report,
    pub after: Report,
    pub changes: Comparison,
}

impl Compared {
    /// Compares two reports. Both must have been made for a comparison, so that they have their facts and the ends of
    /// their links.
    pub fn new(before: Report, mut after: Report, scratch: &Scratch) -> io::Result<Self> {
        let sides = [&before, &after];
        let [Some(earlier), Some(later)] = sides.map(|side| side.for_history.facts.as_ref()) else {
            return Err(io::Error::other("a report to compare has no facts"));
        };
        let progress = IssueChanges::new(earlier, later, after.audit.rules(), &Background::default(), Some(scratch))?;
        let links_of = |side: usize| sides[side].breakdown.records.iter();
        let changes = Comparison::new(sides.map(|side| &side.audit), progress, links_of, scratch)?;
        if changes.progress.are_unrelated {
            let [old, new] = [&before, &after].map(|side| quote(side.audit.site.host()));
            after.audit.notes.push(Note::doubt(say!(
                "{} and {} seem to be unrelated sites, so this comparison means little. Check that these are the right files. \
                 If the site has moved, name {} as its old host.",
                old,
                new,
                old
            )));
        }
        Ok(Self { before, after, changes })
    }
}

/// The result for one request. It has a report, a comparison or a failure, unless it only keeps a table.
#[derive(Debug, Default)]
pub struct Answer {
    pub results: Vec<Result<Report, Failure>>,
    pub comparison: Option<Compared>,
    pub passed_over: Vec<Failure>,
    /// The format that the request asked for.
    pub format: Option<Format>,
    /// The output leaves out each link and each fix.
    pub is_summary: bool,
    /// The request asked for a comparison but had one file, so that is compared with the site's previous entry.
    pub wants_earlier_entry: bool,
    /// The request held only a Search Console table, which is now kept for the site's later crawls.
    pub keeps_search_figures: bool,
    pub front_end: FrontEnd,
    /// The reply goes to people who did not send the request, as with routed mail, so they cannot give options.
    pub is_for_others: bool,
    /// This date is shown for a report that has none of its own.
    pub today: NaiveDate,
    /// The number of threads that may write the answer's workbook.
    pub threads: usize,
    /// The agency that the HTML report comes from.
    pub brand: Brand,
}

impl Answer {
    pub fn refusal(failure: Failure, front_end: FrontEnd) -> Self {
        Self { results: vec![Err(failure)], front_end, ..Self::default() }
    }

    /// If nothing was counted, returns the first problem and the text that explains all of them.
    pub fn why_refused(&self) -> Option<(&Problem, Sentence)> {
        let first = self.failures().next().filter(|_| !self.has_counts())?;
        Some((&first.problem, Sentence::join(self.failures().map(|failure| failure.line(self.front_end)), "\n")))
    }

    /// Returns the question "which site?", if an answer to it would get more files counted.
    pub fn question(&self) -> Option<Sentence> {
        let mut no_site = self.failures().filter(|failure| failure.problem.kind == ProblemKind::NoSite);
        let first = no_site.next()?.line(self.front_end);
        let others: Vec<&str> = no_site.map(|failure| failure.origin.name()).collect();
        let named = some_of(others.iter().take(NAMED_FILES), others.len() as u64);
        let also = (!others.is_empty()).then(|| say!(" The answer applies to {} too.", named));
        Some(say!("{}{}", first, also))
    }

    /// Returns advice on an option, or `None` if the people who get the reply cannot give options.
    pub fn hint(&self, words: Sentence) -> Option<Sentence> {
        (!self.is_for_others).then_some(words)
    }

    pub fn date_of(&self, report: &Report) -> NaiveDate {
        report.observed_at.map_or(self.today, |observed| observed.date)
    }

    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        self.results.iter().flatten()
    }

    /// Returns every report, including the two of a comparison.
    pub fn all_reports_mut(&mut self) -> impl Iterator<Item = &mut Report> {
        let compared = self.comparison.iter_mut().flat_map(|compared| [&mut compared.before, &mut compared.after]);
        self.results.iter_mut().flatten().chain(compared)
    }

    /// Returns the reports that show how things stand now, which leaves out the earlier side of a comparison.
    pub fn current(&self) -> impl Iterator<Item = &Report> {
        self.reports().chain(self.comparison.iter().map(|compared| &compared.after))
    }

    /// Returns each report that was compared with something earlier, and what changed.
    pub fn changes(&self) -> impl Iterator<Item = (&Report, &IssueChanges)> {
        let remembered = self.reports().filter_map(|report| Some((report, &report.since.as_ref()?.progress)));
        remembered.chain(self.comparison.iter().map(|compared| (&compared.after, &compared.changes.progress)))
    }

    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.results.iter().filter_map(|result| result.as_ref().err())
    }

    /// Returns whether every report is a redirect check, whose breakdown lists old URLs and not links.
    pub fn has_only_checks(&self) -> bool {
        self.reports().next().is_some() && self.reports().all(|report| report.audit.check.is_some())
    }

    pub fn has_counts(&self) -> bool {
        self.current().next().is_some()
    }
}

/// The logo is limited because every report embeds all of it.
pub const MOST_LOGO_BYTES: u64 = 1_000_000;
/// The bytes that each kind of image starts with.
const SIGNATURES: [(&[u8], &str); 2] = [(b"\x89PNG\r\n\x1a\n", "image/png"), (b"\xff\xd8\xff", "image/jpeg")];

/// The agency that a report comes from.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Brand {
    pub name: Option<Arc<str>>,
    pub logo: Option<Logo>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Logo {
    data_url: Arc<str>,
}

impl Logo {
    pub fn new(image: &[u8]) -> Result<Self, Problem> {
        let Some((_, media_type)) = SIGNATURES.iter().find(|(signature, _)| image.starts_with(signature)) else {
            return Err(Problem::invalid("The logo must be a PNG or JPEG image."));
        };
        if image.len() as u64 > MOST_LOGO_BYTES {
            return Err(Problem::too_large(say!("The logo must not be larger than {}.", size(MOST_LOGO_BYTES))));
        }
        Ok(Self { data_url: format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(image)).into() })
    }

    pub(super) fn data_url(&self) -> &str {
        &self.data_url
    }
}

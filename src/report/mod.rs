//! What a request comes to, and each way of writing it down.

mod breakdown;
mod chart;
mod comparison;
mod csv;
pub mod html;
mod json;
mod reply;
mod sheets;
mod summary;
pub mod text;
mod xlsx;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

pub use breakdown::Breakdown;
pub use comparison::Compared;
pub use json::write_failure;
pub use reply::{Offer, Reply};
pub use summary::Section;

use crate::audit::Audit;
use crate::front_end::FrontEnd;
use crate::phrase::quote;
use crate::problem::Problem;
use crate::read::{Format, Origin};

/// Tells Excel that a CSV file is UTF-8.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What named the site.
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
    Route,
    Rows,
}

/// The result for one document.
#[derive(Debug)]
pub struct Report {
    pub origin: Origin,
    pub format: &'static str,
    pub site_from: SiteFrom,
    pub audit: Audit,
    pub breakdown: Breakdown,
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
    /// The problem and its remedy, after the name of its file.
    pub fn line(&self, front_end: FrontEnd) -> String {
        let explanation = self.problem.explain(front_end);
        self.origin.file_name().map_or(explanation.clone(), |name| format!("{}: {explanation}", quote(name)))
    }
}

/// The result for one request. It has at least one report, comparison or failure.
#[derive(Debug, Default)]
pub struct Answer {
    pub results: Vec<Result<Report, Failure>>,
    pub comparison: Option<Compared>,
    pub passed_over: Vec<Failure>,
    /// What the request asked for.
    pub format: Option<Format>,
    pub front_end: FrontEnd,
}

impl Answer {
    pub fn refusal(failure: Failure, front_end: FrontEnd) -> Self {
        Self { results: vec![Err(failure)], front_end, ..Self::default() }
    }

    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        self.results.iter().flatten()
    }

    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.results.iter().filter_map(|result| result.as_ref().err())
    }

    pub fn has_counts(&self) -> bool {
        self.comparison.is_some() || self.reports().next().is_some()
    }

    /// `format` is the one that the answer was made for.
    pub fn write(&self, format: Format, out: &mut impl Write, scratch: &Path) -> io::Result<()> {
        match format {
            Format::Text => text::write(self, text::Style::WHOLE, out),
            Format::Json => json::write(self, out),
            Format::Csv => csv::write(self, out),
            Format::Xlsx => xlsx::write(self, out, scratch),
        }
    }

    /// The file appears only once it is whole.
    pub fn save(&self, format: Format, path: &Path, scratch: &Path) -> io::Result<()> {
        let write = |file: &mut File| {
            file.write_all(if format == Format::Csv { BYTE_ORDER_MARK } else { b"" })?;
            self.write(format, file, scratch)
        };
        // A device, a pipe or a symbolic link must not be replaced by a rename.
        if path.symlink_metadata().is_ok_and(|existing| !existing.is_file()) {
            return write(&mut File::create(path)?);
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let draft = tempfile::Builder::new().make_in(folder, |draft| match self.results.as_slice() {
            [Ok(only)] if format == Format::Csv && only.breakdown.spill.link_to(draft).is_ok() => Ok(None),
            _ => File::create_new(draft).map(Some),
        })?;
        let (file, draft) = draft.into_parts();
        file.map_or(Ok(()), |mut file| write(&mut file))?;
        Ok(draft.persist(path)?)
    }

    /// One summary for each report, or the comparison's.
    pub fn summaries(&self) -> io::Result<Vec<Vec<Section>>> {
        let compared = self.comparison.iter().map(|compared| Ok(compared.summary(self)));
        compared.chain(self.reports().map(|report| summary::of(report, self))).collect()
    }
}

//! Writes the report as one HTML file, which loads nothing from anywhere: its top, an article for each report, and its
//! script.
//!
//! The first rows of each table are markup, for a mail preview and for print. All rows follow as JSON, from which
//! `report.js` shows one page at a time. Markup for every row was rejected, because a browser would lay out all of it.

mod figures;
mod issues;
mod table;
mod tables;

use std::io::{self, Write};
use std::sync::LazyLock;

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::DateTime;
use sha2::{Digest, Sha256};

use self::figures::Figure;
use self::issues::IssueGroup;
use self::table::{ColumnKind, HtmlTable};
use crate::audit::{Audit, Severity};
use crate::report::cell::Cell;
use crate::report::listing::MOST_LISTED;
use crate::report::model::{Answer, Brand, Compared, Report};
use crate::report::section::{Area, Body, Opening, Section};
use crate::report::summary;
use crate::words::{FrontEnd, Sentence, counted, grouped};

/// The web page uses this style sheet and [`SHARED_SCRIPT`] too, so that it looks like the report.
pub const STYLE_SHEET: &str = include_str!("report.css");
pub const SHARED_SCRIPT: &str = include_str!("dom.js");
/// Each module imports only from those before it.
const MODULES: [&str; 5] = [
    SHARED_SCRIPT,
    include_str!("rows.js"),
    include_str!("grid.js"),
    include_str!("article.js"),
    include_str!("report.js"),
];
/// The modules joined into one script without their imports, since the report is one file.
static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    lines.chain([r#"activate(document.querySelector("main"));"#]).collect::<Vec<&str>>().join("\n")
});
/// These tables below the problems are always printed. The others are printed only on request.
const ALWAYS_PRINTED: [&str; 3] = ["sections", "moved", "lost"];
/// Further alerts are folded, so that the first fix stays on a phone's first screen.
const UNFOLDED_ALERTS: usize = 2;
const PRINTED_PAGES_OF_AN_ISSUE: usize = 20;

/// The bar above the heading of a report that the service shows.
pub struct DownloadBar {
    /// The label and the URL of each download.
    pub downloads: Vec<(&'static str, String)>,
    /// A notice that says who can open the report, and for how long.
    pub notice: String,
}

impl DownloadBar {
    /// Returns the bar of a report that anyone with its address can open. `expires_at` is in milliseconds since 1970.
    pub fn until(expires_at: i64) -> Self {
        let time = DateTime::from_timestamp_millis(expires_at).map(|time| time.format("%-d %B %Y, %H:%M UTC"));
        let expiry = time.map(|time| format!(" It expires on {time}.")).unwrap_or_default();
        Self { downloads: Vec::new(), notice: format!("Anyone with this address can open the report.{expiry}") }
    }
}

/// Returns a policy that allows the file's own style and script, and nothing else.
pub fn content_security_policy() -> &'static str {
    static POLICY: LazyLock<String> = LazyLock::new(|| {
        let [style, script] = [STYLE_SHEET, &SCRIPT].map(|source| BASE64_STANDARD.encode(Sha256::digest(source)));
        format!(
            "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; img-src data:; \
             base-uri 'none'; form-action 'none'"
        )
    });
    &POLICY
}

#[derive(Template)]
#[template(path = "report_top.html", config = "report/askama.toml")]
struct Top<'a> {
    site: Option<&'a str>,
    /// The site has a page of its own, which the bar links to.
    has_site_page: bool,
    bar: Option<&'a DownloadBar>,
}

#[derive(Template)]
#[template(path = "report_contents.html", config = "report/askama.toml")]
struct Contents<'a> {
    /// The site and the file of each article.
    contents: Vec<(&'a str, &'a str)>,
    failures: Vec<Sentence>,
    brand: &'a Brand,
}

#[derive(Template)]
#[template(path = "report_article.html", config = "report/askama.toml")]
struct Article<'a> {
    number: usize,
    audit: &'a Audit,
    date: String,
    headline: Sentence,
    opening: Opening,
    problems: u64,
    /// The template puts each section into its [`Area`].
    sections: Vec<Section>,
    trend: Vec<Figure>,
    progress: Option<HtmlTable<'a>>,
    causes: HtmlTable<'a>,
    issues: Vec<IssueGroup<'a>>,
    depths: Option<Figure>,
    tables: Vec<HtmlTable<'a>>,
    /// The titles of the tables that are too long for this file.
    left_out: Vec<&'static str>,
}

pub fn write(answer: &Answer, bar: Option<&DownloadBar>, out: &mut impl Write) -> io::Result<()> {
    let first = answer.current().next();
    let is_remembered = |report: &Report| report.for_history.fingerprint.is_some() && !report.for_history.is_left_out;
    let has_site_page = matches!(answer.front_end, FrontEnd::Page | FrontEnd::Api) && first.is_some_and(is_remembered);
    Top { site: first.map(|report| report.audit.site.host()), has_site_page, bar }.write_into(out)?;
    write_main(answer, out)?;
    let footer = "Counted by linktally from the files that it was given. No link was fetched.";
    let script = &*SCRIPT;
    write!(out, "</main>\n<footer>{footer}</footer>\n<script type=\"module\">{script}</script>\n</body>\n</html>\n")
}

/// Writes only the content of the `main` element, for a page that already has the style and the scripts.
pub fn write_main(answer: &Answer, out: &mut impl Write) -> io::Result<()> {
    let contents = answer
        .current()
        .map(|report| (report.audit.site.host(), report.origin.file_name().unwrap_or("typed links")))
        .collect();
    let failures = answer.failures().map(|failure| failure.line(answer.front_end)).collect();
    Contents { contents, failures, brand: &answer.brand }.write_into(out)?;
    let mut rows_left = MOST_LISTED;
    for (number, report) in answer.reports().enumerate() {
        Article::of_report(number, report, answer, &mut rows_left)?.write(out)?;
    }
    if let Some(compared) = &answer.comparison {
        Article::of_comparison(compared, answer, &mut rows_left)?.write(out)?;
    }
    Ok(())
}

impl<'a> Article<'a> {
    fn new(
        number: usize,
        report: &'a Report,
        answer: &Answer,
        headline: Sentence,
        sections: Vec<Section>,
    ) -> io::Result<Self> {
        let audit = &report.audit;
        let opening = sections.iter().find_map(|section| match &section.body {
            Body::Opening(opening) => Some((**opening).clone()),
            _ => None,
        });
        let mut opening = opening.ok_or_else(|| io::Error::other("a summary has no opening"))?;
        let further = summary::shorten(&mut opening, false);
        opening.details.insert(0, opening.site.clone());
        opening.details.extend(further);
        let date = answer.date_of(report);
        Ok(Self {
            number,
            audit,
            date: date.format("%-d %B %Y").to_string(),
            opening,
            headline,
            problems: summary::problem_findings(audit)?.len() as u64,
            sections,
            trend: figures::trend(&report.trend),
            progress: None,
            causes: issues::problems(audit)?,
            issues: issues::groups(audit)?,
            depths: figures::depths(audit),
            tables: Vec::new(),
            left_out: Vec::new(),
        })
    }

    fn of_report(number: usize, report: &'a Report, answer: &Answer, rows_left: &mut u64) -> io::Result<Self> {
        let audit = &report.audit;
        let headline = summary::headline(report, answer)?;
        let mut article = Self::new(number, report, answer, headline, summary::of_report(report, answer)?)?;
        article.progress = report.since.as_ref().map(|since| tables::progress(&since.progress, audit)).transpose()?;
        if let Some(since) = &report.since {
            article.tables.push(tables::moves(&since.progress.redirect_map, audit)?);
            article.add_if_it_fits(tables::changed_backlinks(&since.progress, audit)?, rows_left);
        }
        article.add_if_it_fits(tables::old_urls(audit)?, rows_left);
        article.tables.push(tables::sections(audit, report.breakdown.listing.as_ref())?);
        article.tables.push(tables::pages(audit)?);
        article.tables.extend(tables::hosts(audit)?);
        match &report.breakdown.listing {
            Some(listing) => article.add_if_it_fits(tables::links(audit, listing)?, rows_left),
            None if answer.is_summary => {}
            None => article.left_out.push("Links"),
        }
        if article.left_out.contains(&"Links") {
            let pages_and_hosts = article.tables.iter_mut().filter(|table| ["pages", "hosts"].contains(&table.name));
            pages_and_hosts.for_each(|table| table.note = Some(too_many_to_open()));
        }
        article.add_if_it_fits(tables::skipped(audit)?, rows_left);
        Ok(article)
    }

    fn of_comparison(compared: &'a Compared, answer: &Answer, rows_left: &mut u64) -> io::Result<Self> {
        let (progress, later) = (&compared.changes.progress, &compared.after.audit);
        let mut sections = summary::of_comparison(compared, answer)?;
        // Unlike a chat's reply, the report also shows the figures of the later file.
        let of_later = summary::of_report(&compared.after, answer)?.into_iter();
        sections.extend(of_later.filter(|section| matches!(section.area, Area::Lead | Area::Figures)));
        let mut article = Self::new(0, &compared.after, answer, summary::headline_of_comparison(compared)?, sections)?;
        article.progress = Some(tables::progress(progress, later)?);
        if progress.backlinks.is_some() {
            article.add_if_it_fits(tables::changed_backlinks(progress, later)?, rows_left);
            return Ok(article);
        }
        article.tables.extend([tables::moves(&progress.redirect_map, later)?, tables::sections(later, None)?]);
        article.tables.extend([tables::changed_hosts(compared)?, tables::changed_pages(compared)?]);
        if !answer.is_summary {
            article.add_if_it_fits(tables::changed_links(compared)?, rows_left);
        }
        Ok(article)
    }

    /// Adds a long table if the file has room for it. `rows_left` is shared by all articles of the file.
    fn add_if_it_fits(&mut self, table: HtmlTable<'a>, rows_left: &mut u64) {
        if table.total <= *rows_left {
            *rows_left -= table.total;
            self.tables.push(table);
        } else {
            self.left_out.push(table.title);
        }
    }

    fn write(mut self, out: &mut impl Write) -> io::Result<()> {
        self.tables.retain(|table| table.total > 0);
        self.progress.take_if(|table| table.total == 0);
        self.write_into(out)?;
        let issues = self.issues.into_iter().map(|group| group.table);
        issues
            .chain([self.causes])
            .chain(self.progress)
            .chain(self.tables)
            .try_for_each(|table| table.write_data(self.number, out))
    }

    fn area(&self, area: Area) -> Vec<&Section> {
        self.sections.iter().filter(|section| section.area == area).collect()
    }

    /// Splits the sections into the numbered problems, which lead the report, and other changes, such as what was
    /// fixed.
    fn problems_and_changes(&self) -> (Vec<&Section>, Vec<&Section>) {
        let sections = self.sections.iter().filter(|section| matches!(section.area, Area::Changes | Area::Problems));
        sections.partition(|section| section.area == Area::Problems || matches!(section.body, Body::Problems(_)))
    }

    /// The table of hosts is always printed for backlinks, since the hosts are what such a report is about.
    fn is_always_printed(&self, table: &HtmlTable<'_>) -> bool {
        ALWAYS_PRINTED.contains(&table.name) || (table.name == "hosts" && self.audit.backlinks.is_some())
    }

    fn groups(&self, are_suggestions: bool) -> Vec<&IssueGroup<'a>> {
        self.issues.iter().filter(|group| (group.severity == Severity::Notice) == are_suggestions).collect()
    }
}

fn too_many_to_open() -> String {
    let most = grouped(MOST_LISTED);
    format!("These rows do not open to show their links, because a report has room for only {most} links.")
}

fn cell_as_number(cell: &Cell) -> String {
    match cell {
        Cell::Number(number) if number.fract() == 0.0 => grouped(*number as u64),
        other => other.to_string(),
    }
}

//! Answers a request with its owner's history, and answers questions about a site's kept files.

use std::io;

use super::opened::{Opened, Terms};
use super::plan::PlannedDocument;
use super::request::{Content, Request, Source};
use crate::audit;
use crate::budget::Budget;
use crate::history::{Addition, Holds, KeptFiles, Ledger, SEARCH_FIGURES_DAYS, Trust};
use crate::link::Site;
use crate::read::{self, Document, Input, Item, Kind, Observed, Options, Origin, SurveyExtent};
use crate::report::{Answer, Report};
use crate::say;
use crate::words::{FrontEnd, Note, Stop, quote};

const NOTHING_EARLIER: &str = "Nothing earlier is remembered to compare this with: that takes a crawl or a page of the \
    same site, format and scope. Or send two files together, the earlier first.";

impl Opened {
    /// Counts the request and compares its reports with those before them. The ledger gathers the edits that it asks for.
    pub fn answer_with(&self, ledger: &mut Ledger, terms: &Terms, budget: &Budget) -> io::Result<Answer> {
        let mut answer = self.count(terms, Some(ledger), budget)?;
        let companions = companions_by_site(&answer);
        let wants_earlier_entry = answer.wants_earlier_entry;
        let mut reports: Vec<&mut Report> = answer.all_reports_mut().collect();
        reports.sort_by_key(|report| report.observed_at.map_or(ledger.received_at, Observed::millis));
        for report in reports {
            let site = report.audit.site.host().to_owned();
            report.for_history.is_left_out = ledger.leaves_out(report)?;
            if !report.for_history.is_left_out && terms.rerun.as_ref().is_none_or(Options::changes_rules) {
                ledger.change_settings(report)?;
            }
            let mut is_stored = !report.for_history.is_left_out && terms.rerun.is_none();
            if is_stored && ledger.trust == Trust::Nothing && report.for_history.fingerprint.is_some() {
                ledger.held_back.push(say!("remember this crawl of {}", quote(&site)));
                is_stored = false;
                report.for_history.is_left_out = true;
            }
            let of_its_site = companions.iter().filter(|(host, _)| *host == site).map(|(_, file)| file.clone());
            let companions: Vec<Input> = of_its_site.filter(|_| report.audit.backlinks.is_none()).collect();
            let addition = Addition { is_stored, prefers_own: terms.is_for_others, companions: &companions };
            ledger.add(report, &addition, budget)?;
            if wants_earlier_entry && report.since.is_none() {
                report.audit.notes.push(Note::doubt(NOTHING_EARLIER));
            }
        }
        ledger.drop_unpacked_facts();
        if terms.rerun.is_none() {
            self.keep_search_figures(&mut answer, ledger, budget)?;
        }
        Ok(answer)
    }

    /// Keeps each site's first Search Console table. A table that came alone is then no longer refused.
    fn keep_search_figures(&self, answer: &mut Answer, ledger: &mut Ledger, budget: &Budget) -> io::Result<()> {
        let is_table = |planned: &&PlannedDocument| planned.document.shape.kind == Kind::SearchFigures;
        let mut sites: Vec<String> = Vec::new();
        for planned in self.plan.documents().filter(is_table).filter(|planned| planned.options.remember != Some(false))
        {
            let PlannedDocument { document, options, .. } = planned;
            let (Some(site), Some(file)) = (site_of_table(planned, answer, budget)?, document.file.clone()) else {
                continue;
            };
            if sites.contains(&site) {
                continue;
            }
            sites.push(site.clone());
            if ledger.trust == Trust::Nothing {
                ledger.held_back.push(say!("keep this Search Console table for {}", quote(&site)));
                continue;
            }
            let in_name = Observed::in_text(document.origin.name()).filter(|named| named.date <= budget.machine.today);
            let table = KeptFiles::of_file(document.origin.name(), file);
            if !ledger.keep_search_figures(&site, table, options.date.or(in_name), budget)? {
                continue;
            }
            ledger.told.push(say!(
                "I keep this Search Console table. For {} days it ranks the problems in each new crawl of {} by their clicks.",
                SEARCH_FIGURES_DAYS,
                quote(&site)
            ));
            answer.passed_over.retain(|failure| failure.origin != document.origin);
            if self.reported().next().is_none() {
                answer.results.clear();
                answer.keeps_search_figures = true;
            }
        }
        Ok(())
    }
}

/// Returns the site of the crawl that the table ranks, or else the site that the sender names, or else the site of its
/// rows.
fn site_of_table(planned: &PlannedDocument, answer: &Answer, budget: &Budget) -> io::Result<Option<String>> {
    let document = &planned.document;
    if let Some(crawl) = answer.current().find(|report| report.audit.search_origin() == Some(&document.origin)) {
        return Ok(Some(crawl.audit.site.host().to_owned()));
    }
    let site = match &planned.site {
        Some((site, _)) => Some(site.clone()),
        None => Stop::split(audit::own_site(document, budget))?.ok(),
    };
    let Some(site) = site else { return Ok(None) };
    let mut has_its_pages = false;
    let read = document.read_figures(budget, |row| {
        has_its_pages |= row.url.parse::<Site>().is_ok_and(|page| page.host() == site.host());
    });
    Ok((Stop::split(read)?.is_ok() && has_its_pages).then(|| site.host().to_owned()))
}

/// Returns the sitemaps, backlink exports and Search Console tables, each with the host of its site. A crawl is kept
/// together with those of its own site only.
fn companions_by_site(answer: &Answer) -> Vec<(String, Input)> {
    let files_of = |report: &Report| {
        let is_companion = report.audit.shape.kind == Kind::Sitemap || report.audit.backlinks.is_some();
        let own_file = report.for_history.file.clone().filter(|_| is_companion);
        let site = report.audit.site.host().to_owned();
        own_file.into_iter().chain(report.for_history.search_file.clone()).map(move |file| (site.clone(), file))
    };
    answer.current().flat_map(files_of).collect()
}

/// Opens the site's kept Search Console table, if it has one that is recent enough.
pub(super) fn kept_search_figures(ledger: &Ledger, site: &str, budget: &Budget) -> io::Result<Option<Document>> {
    let Some(entry) = ledger.search_figures(site)? else { return Ok(None) };
    let Some(KeptFiles { name, files, .. }) = ledger.files_of(&entry, budget)? else { return Ok(None) };
    for file in files {
        for item in read::open(file, SurveyExtent::Whole, budget)? {
            if let Item::Document(mut document) = item
                && document.origin.name() == name
            {
                document.kept_since = Some(entry.date());
                return Ok(Some(*document));
            }
        }
    }
    Ok(None)
}

/// Counts a site's kept crawl or backlink export again, with a question, a format or rules to accept in `asked`.
///
/// Returns `None` if no such file is kept. Only the rules in `asked` change anything that is remembered.
pub fn answer_about(
    ledger: &mut Ledger,
    (site, holds): (&str, Holds),
    asked: Options,
    (front_end, terms): (FrontEnd, Terms),
    budget: &Budget,
) -> io::Result<Option<Answer>> {
    let Some(entry) = ledger.latest_with_files(site, holds)? else { return Ok(None) };
    let Some(kept) = ledger.files_of(&entry, budget)? else { return Ok(None) };
    let as_it_was_counted = Options {
        scope: kept.scope.parse().ok(),
        assets: Some(kept.assets),
        date: Some(entry.observed()),
        // The site's old hosts and sections may have changed since, and the report must agree with its entry.
        ..Options::with_only(kept.lists)
    };
    let noun = if holds == Holds::Backlinks { "backlink export" } else { "crawl" };
    let date = entry.date().format("%-d %b %Y").to_string();
    let request = Request {
        site: Some(kept.site.parse().map_err(io::Error::other)?),
        options: asked.with_fallback(&as_it_was_counted),
        notes: vec![Note::doubt(say!("This is from the site's latest {}, of {}.", noun, date))],
        ..Request::new(Content::Files(kept.files.into_iter().map(Source::from_page).collect()), front_end)
    };
    let opened = Opened::with_one_report(request, Origin::File(kept.name), budget)?;
    let now = std::mem::replace(&mut ledger.received_at, entry.ordered_at);
    let answer = opened.answer_with(ledger, &Terms { rerun: Some(asked), ..terms }, budget);
    ledger.received_at = now;
    answer.map(Some)
}

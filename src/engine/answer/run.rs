//! Audits each document of a request.

use std::io;
use std::sync::Arc;

use chrono::NaiveDate;

use super::opened::{Opened, Terms};
use super::plan::PlannedDocument;
use super::request::Request;
use super::{comparison, remember, site};
use crate::audit::{Audit, AuditJob, Facts, Finding, Question, names_a_finding_or_alert};
use crate::budget::Budget;
use crate::history::{Ledger, Series};
use crate::link::Site;
use crate::read::{
    Document, Encoding, Evidence, Format, Kind, Observed, Options, Origin, RememberedList, SiteOptions, check_rules,
};
use crate::report::{Answer, BreakdownWriter, Failure, ForHistory, Report, SiteFrom};
use crate::say;
use crate::words::{FrontEnd, Note, Outcome, Problem, ProblemKind, Sentence, Stop, quote, some_of};

/// A refusal names at most this many files.
pub(super) const NAMED_FILES: usize = 5;

/// Answers a request with no history. Only the machine's failures are errors: what is wrong with the input is part of
/// the answer.
pub fn answer(request: Request, usual_format: Format, budget: &Budget) -> io::Result<Answer> {
    Opened::new(request, budget)?.answer(&Terms::new(usual_format), budget)
}

impl Opened {
    /// Answers the request with no history.
    pub fn answer(&self, terms: &Terms, budget: &Budget) -> io::Result<Answer> {
        self.count(terms, None, budget)
    }

    /// Counts the request. `history` gives each site's settings and kept table, but nothing is compared with it or
    /// added to it yet.
    pub(super) fn count(&self, terms: &Terms, history: Option<&Ledger>, budget: &Budget) -> io::Result<Answer> {
        let Self { plan, front_end, .. } = self;
        let options = self.options_of_the_request(terms);
        let is_summary = options.summary == Some(true);
        let wants_earlier_entry = options.compare == Some(true) && history.is_some() && self.reported().count() == 1;
        let is_comparison = options.compare == Some(true) && !wants_earlier_entry;
        let format = options.format.filter(|asked| *asked != Format::Text).unwrap_or(terms.usual_format);
        let encoding = match format {
            _ if is_comparison => Encoding::Ends,
            _ if is_summary => Encoding::Nothing,
            _ => format.definition().encoding,
        };
        let lists_links = (format == Format::Html || terms.also_as_html) && !is_comparison && !is_summary;
        let companions: Vec<&Document> = plan.documents().map(|planned| &planned.document).collect();
        let mut answer = Answer {
            format: options.format,
            is_summary,
            wants_earlier_entry,
            front_end: *front_end,
            today: budget.machine.today,
            threads: budget.machine.threads.get(),
            passed_over: plan.passed_over.clone(),
            ..Answer::default()
        };
        let mut links_before = 0;
        for entry in self.reported() {
            let shared = SharedByDocuments {
                terms,
                history,
                encoding,
                lists_links,
                companions: &companions,
                links_before,
                budget,
            };
            let mut result = match entry {
                Ok(planned) => Stop::split(report_on(planned, shared))?
                    .map_err(|problem| Failure { origin: planned.document.origin.clone(), problem }),
                Err(failure) => Err(failure.clone()),
            };
            if result.is_err()
                && entry.as_ref().is_ok_and(|planned| planned.document.is_provisional())
                && let Some(again) = self.opened_again(budget)?
            {
                return again.count(terms, history, budget);
            }
            links_before += result.as_ref().map_or(0, |report| report.audit.rows_read);
            if let Some(facts) = result.as_mut().ok().and_then(|report| report.for_history.facts.as_mut()) {
                facts.share_clicks_with(answer.reports().filter_map(|report| report.for_history.facts.as_ref()));
            }
            match result {
                Err(failure) if failure.problem.kind == ProblemKind::NoLinks => answer.passed_over.push(failure),
                result => answer.results.push(result),
            }
        }
        settle_redirect_checks(&mut answer, &options);
        answer.passed_over.extend(unused_figures(&companions, &answer));
        if answer.results.is_empty() {
            return Ok(Answer { format: answer.format, ..nothing_to_count(&answer.passed_over, *front_end) });
        }
        if is_comparison { comparison::compare(answer, budget) } else { Ok(answer) }
    }

    /// Returns the options that shape the whole answer, such as its format.
    ///
    /// Flags and fields win, then each document's options in the order of the documents, then the operator's defaults.
    fn options_of_the_request(&self, terms: &Terms) -> Options {
        let mut options = self.options.clone();
        for planned in self.plan.documents() {
            options = options.with_fallback(&planned.options);
        }
        options.with_fallback(&terms.defaults)
    }
}

/// All documents of a request are counted with these same settings.
struct SharedByDocuments<'a> {
    terms: &'a Terms,
    history: Option<&'a Ledger>,
    encoding: Encoding,
    lists_links: bool,
    companions: &'a [&'a Document],
    links_before: u64,
    budget: &'a Budget,
}

/// Returns the options that came with a document. A request that is run again keeps only the rules that are asked for
/// now. Its first rules were remembered for the site, and applying them again would bring back any that were undone.
fn own_options(planned: &PlannedDocument, terms: &Terms, has_history: bool) -> Options {
    let options = planned.options.clone();
    match &terms.rerun {
        Some(asked) if has_history && options.remember != Some(false) => {
            Options { accept: asked.accept.clone(), has_no_accept: asked.has_no_accept, ..options }
        }
        _ => options,
    }
}

fn notes_on_remembered(applied: &SiteOptions) -> impl Iterator<Item = Note> {
    RememberedList::all().filter(|(option, _)| !applied.list(option).is_empty()).map(|(option, list)| {
        let values = some_of(applied.list(option), applied.list(option).len() as u64);
        Note::routine(say!(
            "The remembered {}s were applied: {}. `{}: none` ends that.",
            list.noun,
            values,
            option.name
        ))
    })
}

/// Refuses a date in the future, and a rule for an unknown finding. The parser of options can check neither.
fn check_options(options: &Options, today: NaiveDate) -> Result<(), Problem> {
    if let Some(observed) = options.date.filter(|observed| is_in_the_future(*observed, today)) {
        return Err(Problem::invalid(say!(
            "The date {} is in the future. Give the day of the crawl, such as `{}`.",
            observed.date,
            today
        )));
    }
    let Some(rule) = options.accept.iter().find(|rule| !names_a_finding_or_alert(rule)) else { return Ok(()) };
    let word = rule.finding.as_deref().unwrap_or_default();
    let similar = Finding::ALL.iter().map(|finding| finding.code()).find(|code| code.contains(word));
    Err(Problem::invalid(say!(
        "The rule {} does not start with a kind of problem that I know, such as `{}` or `redirected`.",
        quote(&rule.to_string()),
        similar.unwrap_or("broken")
    )))
}

/// Tomorrow is allowed, because the sender's time zone may be ahead of ours.
fn is_in_the_future(observed: Observed, today: NaiveDate) -> bool {
    today.succ_opt().is_some_and(|tomorrow| observed.date > tomorrow)
}

/// Returns the date of a crawl, from its option, its rows or its file's name. A future date is not used, because that
/// crawl would stay the site's latest.
fn observed_at(planned: &PlannedDocument, audit: &mut Audit, today: NaiveDate) -> Option<Observed> {
    let in_name = planned.document.origin.file_name().and_then(Observed::in_text);
    for observed in [planned.options.date, audit.crawled_at, in_name].into_iter().flatten() {
        if !is_in_the_future(observed, today) {
            return Some(observed);
        }
        audit.notes.push(Note::doubt(say!("The date {} is in the future, so it was not used.", observed.date)));
    }
    None
}

/// Returns a reason for each Search Console table that went into no report.
fn unused_figures(documents: &[&Document], answer: &Answer) -> Vec<Failure> {
    let is_used =
        |document: &Document| answer.reports().any(|report| report.audit.search_origin() == Some(&document.origin));
    let why = match answer.reports().filter(|report| report.audit.totals.names_pages).last() {
        None => say!("Send it together with a crawl of the same site, whose problems it then ranks by clicks."),
        Some(crawl) if crawl.audit.search_origin().is_some() => {
            say!("Another such table was used, and two are never added up.")
        }
        Some(crawl) => say!("It is damaged, or has no page of {}.", quote(crawl.audit.site.host())),
    };
    let problem = Problem::no_links(say!("This is Search Console's table of pages, which holds no links. {}", why));
    let unused = documents.iter().filter(|document| document.shape.kind == Kind::SearchFigures && !is_used(document));
    unused.map(|document| Failure { origin: document.origin.clone(), problem: problem.clone() }).collect()
}

fn nothing_to_count(passed_over: &[Failure], front_end: FrontEnd) -> Answer {
    match passed_over {
        [only] => Answer::refusal(only.clone(), front_end),
        all => {
            let reasons = all.iter().take(NAMED_FILES).map(|failure| failure.line(front_end));
            let more = (all.len() > NAMED_FILES).then(|| say!("The same goes for {} more.", all.len() - NAMED_FILES));
            let lines: Vec<Sentence> =
                [say!("There are no links to count.")].into_iter().chain(reasons).chain(more).collect();
            Answer::refusal(Problem::no_links(Sentence::join(lines, "\n")).into(), front_end)
        }
    }
}

fn report_on(planned: &PlannedDocument, shared: SharedByDocuments<'_>) -> Outcome<Report> {
    let SharedByDocuments { terms, history, encoding, lists_links, companions, links_before, budget } = shared;
    let PlannedDocument { document, site, answered_site, notes, .. } = planned;
    let options = &own_options(planned, terms, history.is_some());
    check_options(options, budget.machine.today)?;
    let remembered_for = |site: &Site| match history {
        Some(history) => Ok::<_, io::Error>(history.settings(site.host())?.left_standing_by(options)),
        None => Ok(SiteOptions::default()),
    };
    // The document's own options win over the operator's defaults, and both win over what the site has remembered.
    let with_defaults = options.with_fallback(&terms.defaults);
    let options_for = |site: &Site| {
        let remembered = remembered_for(site)?.into_options();
        Outcome::Ok(with_defaults.with_fallback(&remembered))
    };
    let may_be_a_crawl =
        matches!(document.shape.kind, Kind::Rows | Kind::Folder) && document.shape.evidence != Evidence::Destinations;
    let kept_table_for = |site: &Site| match history {
        Some(history) if may_be_a_crawl => remember::kept_search_figures(history, site.host(), budget),
        _ => Ok(None),
    };
    let is_compared = encoding == Encoding::Ends;
    let writer = || BreakdownWriter::new(encoding, lists_links, document.origin.name(), budget.scratch());
    let job = AuditJob {
        document,
        options: &with_defaults,
        options_for: &options_for,
        recorder_for: &|_| writer(),
        companions,
        kept_table_for: &kept_table_for,
        is_for_facts: is_compared || history.is_some(),
        links_before,
        budget,
    };
    let (site_from, (mut audit, mut breakdown)) = match site {
        Some((site, from)) => (*from, job.audit(site.clone())?),
        None => match (job.audit_own_site(), answered_site) {
            (Err(Stop::Refused(Problem { kind: ProblemKind::NoSite, .. })), Some(site)) => {
                (SiteFrom::Flag, job.audit(site.clone())?)
            }
            (audited, _) => (SiteFrom::Rows, audited?),
        },
    };
    let asked = options_for(&audit.site)?;
    if asked.has_question() && is_compared {
        audit
            .notes
            .push(Note::doubt("`links to:` and `links from:` do not narrow a comparison, so every link is given."));
    } else if asked.has_question() {
        let question = Arc::new(Question::new(&asked, &audit));
        let narrowed = AuditJob { recorder_for: &|_| writer().narrowed_to(&question), is_for_facts: false, ..job };
        (_, breakdown) = narrowed.audit(audit.site.clone())?;
    }
    let inferred = site::inference_note(site_from, &audit);
    audit.notes.splice(0..0, inferred.into_iter().chain(notes.iter().chain(&document.notes).cloned()));
    audit.notes.extend(notes_on_remembered(&remembered_for(&audit.site)?));
    let observed_at = observed_at(planned, &mut audit, budget.machine.today);
    let is_remembered = history.is_some() && Series::for_audit(&audit, site_from).is_some();
    let facts = (is_remembered || is_compared).then(|| Facts::record(&audit, document, budget)).transpose()?;
    audit.drop_unused_clicks();
    let applied_lists = asked.lists();
    let rules = asked.accept;
    check_rules(rules.len())?;
    let notes_on_rules = audit.accept(rules, observed_at.map_or(budget.machine.today, |observed| observed.date))?;
    if !terms.is_for_others {
        audit.notes.extend(notes_on_rules);
    }
    let search_table = companions.iter().find(|companion| audit.search_origin() == Some(&companion.origin));
    Ok(Report {
        origin: document.origin.clone(),
        site_from,
        breakdown: breakdown.finish()?,
        observed_at,
        for_history: ForHistory {
            fingerprint: is_remembered.then(|| document.fingerprint(budget)).transpose()?,
            facts,
            asked: terms.rerun.as_ref().unwrap_or(options).clone(),
            applied_lists,
            file: document.file.clone(),
            search_file: search_table.and_then(|table| table.file.clone()),
            is_left_out: options.remember == Some(false),
            ..ForHistory::default()
        },
        audit,
        since: None,
        trend: Vec::new(),
    })
}

const NO_TABLE_OF_URLS: &str = "No redirects were checked, because that takes a table of URLs with their statuses. \
    Crawl the old URLs as a list (in Screaming Frog: Mode > List), and send that export.";

/// Removes the result of each file that a check has used as its redirect map, and says so if there was no check.
fn settle_redirect_checks(answer: &mut Answer, options: &Options) {
    let checks: Vec<_> = answer.reports().filter_map(|report| report.audit.check.as_ref()).collect();
    let has_check = !checks.is_empty();
    let maps: Vec<Origin> = checks.iter().flat_map(|check| check.maps.clone()).collect();
    let is_map = |report: &Report| report.audit.check.is_none() && maps.contains(&report.origin);
    answer.results.retain(|result| match result {
        Ok(report) => !is_map(report),
        Err(failure) => !maps.contains(&failure.origin),
    });
    answer.passed_over.retain(|failure| !maps.contains(&failure.origin));
    if options.old_urls == Some(true) && !has_check {
        answer.results.iter_mut().flatten().for_each(|report| report.audit.notes.push(Note::doubt(NO_TABLE_OF_URLS)));
    }
}

//! Opens a request, plans its reports, and audits each document.

use std::io;

use super::plan::{Context, Plan, Task};
use super::probe::probe;
use super::request::Request;
use super::site::{self, Named};
use crate::audit::Job;
use crate::front_end::FrontEnd;
use crate::limits::Budget;
use crate::phrase::{counted, quote};
use crate::problem::{Outcome, Problem, ProblemKind, Stop};
use crate::read::{Document, Format, Kind, Origin};
use crate::report::{Answer, BreakdownWriter, Compared, Encoding, Failure, Reply, Report, SiteFrom};

/// Only the machine's failures are errors. What is wrong with the input is part of the answer.
pub fn answer(request: Request, usual_format: Format, budget: &Budget) -> io::Result<Answer> {
    let Request { content, front_end, site, options, earlier_settings, default_site, is_summary } = request;
    let items = content.open(site.as_ref(), budget)?;
    let named = Named { flag: site, route: default_site, ..Named::default() };
    let context = Context { named, options, earlier_settings, notes: Vec::new() };
    let mut plan = Plan::default();
    plan.add(probe(items, budget)?, &context, budget)?;
    let options = plan.tasks().fold(context.options, |options, task| options.or(&task.options));
    let is_comparison = options.compare == Some(true);
    let encoding = match options.format {
        _ if is_comparison => Encoding::Ends,
        _ if is_summary => Encoding::Nothing,
        None | Some(Format::Text) => usual_format.into(),
        Some(asked) => asked.into(),
    };
    let documents = plan.tasks().map(|task| &task.document);
    let sitemaps: Vec<&Document> = documents.filter(|document| document.shape.kind == Kind::Sitemap).collect();
    let mut answer = Answer {
        format: options.format,
        is_summary,
        front_end,
        passed_over: plan.passed_over.clone(),
        ..Answer::default()
    };
    let mut links_before = 0;
    for entry in &plan.entries {
        let result = match entry {
            Ok(task) => Stop::split(run(task, Run { encoding, sitemaps: &sitemaps, links_before, budget }))?
                .map_err(|problem| Failure { origin: task.document.origin.clone(), problem }),
            Err(failure) => Err(failure.clone()),
        };
        links_before += result.as_ref().map_or(0, |report| report.audit.rows_read);
        match result {
            Err(failure) if failure.problem.kind == ProblemKind::NoLinks => answer.passed_over.push(failure),
            result => answer.results.push(result),
        }
    }
    if answer.results.is_empty() {
        return Ok(Answer { format: answer.format, ..nothing_to_count(&answer.passed_over, front_end) });
    }
    if is_comparison { compare(answer, budget) } else { Ok(answer) }
}

/// The answer as a chat or a mail carries it, with up to `room` bytes of files.
pub fn reply(request: Request, room: u64, budget: &Budget) -> io::Result<Reply> {
    Reply::new(&answer(request, Format::Csv, budget)?, room, budget.scratch())
}

/// What all the tasks of a request share.
struct Run<'a> {
    encoding: Encoding,
    sitemaps: &'a [&'a Document],
    links_before: u64,
    budget: &'a Budget,
}

fn run(task: &Task, Run { encoding, sitemaps, links_before, budget }: Run<'_>) -> Outcome<Report> {
    let Task { document, options, site, notes } = task;
    let job = Job {
        document,
        options_for: &|_| Ok(options.clone()),
        recorder_for: &|_| BreakdownWriter::new(encoding, document.origin.name(), budget.scratch()),
        sitemaps,
        links_before,
        budget,
    };
    let (site_from, (mut audit, breakdown)) = match site {
        Some((site, from)) => (*from, job.audit(site.clone())?),
        None => (SiteFrom::Rows, job.audit_own_site()?),
    };
    let inferred = site::inference_note(site_from, &audit.site, document.shape.evidence);
    audit.notes.splice(0..0, inferred.into_iter().chain(notes.iter().chain(&document.notes).cloned()));
    Ok(Report { origin: document.origin.clone(), site_from, audit, breakdown: breakdown.finish()? })
}

fn nothing_to_count(passed_over: &[Failure], front_end: FrontEnd) -> Answer {
    const NAMED: usize = 5;
    match passed_over {
        [only] => Answer::refusal(only.clone(), front_end),
        all => {
            let reasons = all.iter().take(NAMED).map(|failure| failure.line(front_end));
            let more = (all.len() > NAMED).then(|| format!("The same goes for {} more.", all.len() - NAMED));
            let lines: Vec<String> =
                ["There are no links to count.".to_owned()].into_iter().chain(reasons).chain(more).collect();
            Answer::refusal(Problem::no_links(lines.join("\n")).into(), front_end)
        }
    }
}

fn compare(mut answer: Answer, budget: &Budget) -> io::Result<Answer> {
    if answer.failures().next().is_some() {
        answer.results.retain(Result::is_err);
        return Ok(answer);
    }
    let reports: Vec<Report> = answer.results.drain(..).flatten().collect();
    match <[Report; 2]>::try_from(reports) {
        Ok([before, after]) => answer.comparison = Some(Compared::new(before, after, budget.scratch())?),
        Err(reports) => {
            let names: Vec<String> = reports.iter().take(5).map(|report| quote(report.origin.name())).collect();
            let found = format!("{} with links ({})", counted(reports.len() as u64, "file"), names.join(", "));
            let problem =
                Problem::invalid(format!("A comparison needs two files, the earlier first, but this has {found}."));
            answer.results.push(Err(Failure { origin: Origin::Request, problem }));
        }
    }
    Ok(answer)
}

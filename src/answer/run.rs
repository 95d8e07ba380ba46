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
use crate::read::{Format, Origin};
use crate::report::{Answer, Breakdown, Compared, Failure, Reply, Report, SiteFrom};

/// Only the machine's failures are errors. What is wrong with the input is part of the answer.
pub fn answer(request: Request, usual_format: Format, budget: &Budget) -> io::Result<Answer> {
    let named = Named { flag: request.site, route: request.default_site, ..Named::default() };
    let context = Context { named, options: request.options, notes: Vec::new() };
    let front_end = request.front_end;
    let mut plan = Plan::default();
    plan.add(probe(request.content.open(budget)?, budget)?, &context, budget)?;
    let options = plan.tasks().fold(context.options, |options, task| options.or(&task.options));
    let mut answer = Answer { format: options.format, front_end, passed_over: plan.passed_over, ..Answer::default() };
    let is_comparison = options.compare == Some(true);
    let format = match options.format {
        _ if is_comparison => Format::Json,
        None | Some(Format::Text) => usual_format,
        Some(asked) => asked,
    };
    let mut links = 0;
    for entry in plan.entries {
        let result = match entry {
            Ok(task) => Stop::split(run(&task, format, links, budget))?
                .map_err(|problem| Failure { origin: task.document.origin, problem }),
            Err(failure) => Err(failure),
        };
        links += result.as_ref().map_or(0, |report| report.audit.rows_read);
        match result {
            Err(failure) if failure.problem.kind == ProblemKind::NoLinks => answer.passed_over.push(failure),
            result => answer.results.push(result),
        }
    }
    if answer.results.is_empty() {
        return Ok(Answer { format: answer.format, ..nothing_to_count(&answer.passed_over, front_end) });
    }
    if is_comparison { compare(answer) } else { Ok(answer) }
}

/// The answer as a chat or a mail carries it, with up to `room` bytes of files.
pub fn reply(request: Request, room: u64, budget: &Budget) -> io::Result<Reply> {
    Reply::new(&answer(request, Format::Csv, budget)?, room, budget.scratch())
}

fn run(task: &Task, format: Format, links_before: u64, budget: &Budget) -> Outcome<Report> {
    let Task { document, options, site, notes } = task;
    let job = Job { document, options, links_before, budget };
    let mut breakdown = Breakdown::new(format, document.origin.name(), budget.scratch());
    let (site_from, mut audit) = match site {
        Some((site, from)) => (*from, job.audit(site.clone(), &mut breakdown)?),
        None => (SiteFrom::Rows, job.audit_own_site(&mut breakdown)?),
    };
    breakdown.settle()?;
    let inferred = site::inference_note(site_from, &audit.site, document.shape.evidence);
    audit.notes.splice(0..0, inferred.into_iter().chain(notes.iter().chain(&document.notes).cloned()));
    Ok(Report { origin: document.origin.clone(), format: document.shape.format, site_from, audit, breakdown })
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

fn compare(mut answer: Answer) -> io::Result<Answer> {
    if answer.failures().next().is_some() {
        answer.results.retain(Result::is_err);
        return Ok(answer);
    }
    let reports: Vec<Report> = answer.results.drain(..).flatten().collect();
    match <[Report; 2]>::try_from(reports) {
        Ok([before, after]) => answer.comparison = Some(Compared::new(before, after)?),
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

//! Writes one JSON object, on one line, for each report, comparison or failure.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::json_writer::{JsonArray, JsonObject, write_object};
use super::matches::Matches;
use super::model::{Answer, Compared, Failure, Report, Since};
use super::summary;
use crate::audit::{Alert, Backlinks, Change, IssueChanges, Ranked, RedirectCheck, ReferenceText};
use crate::link::{Counts, Direction, Form};
use crate::words::FrontEnd;

/// Each JSON object is about a comparison, a report or a failure.
#[derive(Clone, Copy)]
enum JsonSubject<'a> {
    Comparison(&'a Compared),
    Report(&'a Report),
    Failure(&'a Failure),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Whole,
    /// Each object has only its headline, totals, input and notes.
    Totals,
}

pub fn write(answer: &Answer, out: &mut impl Write) -> io::Result<()> {
    for subject in subjects(answer) {
        write_object(out, |object| write_members(subject, answer, Detail::Whole, object))?;
        out.write_all(b"\n")?;
    }
    Ok(())
}

/// Writes the objects of [`write`] as the items of an array.
pub fn write_items(answer: &Answer, detail: Detail, array: &mut JsonArray<'_, impl Write>) -> io::Result<()> {
    subjects(answer).try_for_each(|subject| array.object(|object| write_members(subject, answer, detail, object)))
}

pub fn write_failure(failure: &Failure, front_end: FrontEnd, out: &mut impl Write) -> io::Result<()> {
    write_object(out, |object| write_error(failure, front_end, object))?;
    out.write_all(b"\n")
}

fn subjects(answer: &Answer) -> impl Iterator<Item = JsonSubject<'_>> {
    let results =
        answer.results.iter().map(|result| result.as_ref().map_or_else(JsonSubject::Failure, JsonSubject::Report));
    answer.comparison.iter().map(JsonSubject::Comparison).chain(results)
}

fn write_members(
    subject: JsonSubject<'_>,
    answer: &Answer,
    detail: Detail,
    object: &mut JsonObject<'_, impl Write>,
) -> io::Result<()> {
    let is_whole = detail == Detail::Whole;
    match subject {
        JsonSubject::Failure(failure) => write_error(failure, answer.front_end, object),
        JsonSubject::Report(report) => {
            object.value("headline", &summary::headline(report, answer)?.unmarked())?;
            write_opening(report, object)?;
            if is_whole { write_report(report, answer, object) } else { Ok(()) }
        }
        JsonSubject::Comparison(compared) => {
            object.value("headline", &summary::headline_of_comparison(compared)?.unmarked())?;
            object.object("before", |side| write_opening(&compared.before, side))?;
            object.object("after", |side| write_opening(&compared.after, side))?;
            if is_whole { write_comparison(compared, answer, object) } else { Ok(()) }
        }
    }
}

fn write_error(failure: &Failure, front_end: FrontEnd, object: &mut JsonObject<'_, impl Write>) -> io::Result<()> {
    object.object("error", |error| {
        error.value("code", failure.problem.code())?;
        error.value("message", &failure.problem.explain(front_end))?;
        error.value("name", failure.origin.name())
    })
}

fn write_opening(report: &Report, object: &mut JsonObject<'_, impl Write>) -> io::Result<()> {
    let audit = &report.audit;
    let mut input = json!({
        "name": report.origin.name(),
        "format": audit.shape.format,
        "site_from": report.site_from,
        "observed_at": report.observed_at,
        "rows_read": audit.rows_read,
        "left_out": audit.totals.left_out,
    });
    if let Some(links) = audit.totals.without_status() {
        input["without_status"] = links.into();
    }
    object.value("domain", audit.site.host())?;
    write_counts(audit.totals.counts, object)?;
    object.value("scope", audit.site.scope().as_str())?;
    object.value("input", &input)?;
    object.value("notes", &audit.notes)
}

fn write_counts(counts: Counts, object: &mut JsonObject<'_, impl Write>) -> io::Result<()> {
    counts.members().iter().try_for_each(|(key, number)| object.value(key, number))
}

fn write_report(report: &Report, answer: &Answer, object: &mut JsonObject<'_, impl Write>) -> io::Result<()> {
    let (audit, totals) = (&report.audit, &report.audit.totals);
    let by_form =
        |count: fn(Counts) -> u64| IndexMap::from(Form::ALL.map(|form| (form.as_str(), count(totals.form(form)))));
    let directions = IndexMap::from(Direction::ALL.map(|direction| (direction.as_str(), totals.direction(direction))));
    if let Some(matches) = &report.breakdown.matches {
        object.object("matches", |object| write_matches(matches, object))?;
    }
    if let Some(since) = &report.since {
        object.object("since", |object| write_since(since, object))?;
    }
    object.value("directions", &directions)?;
    object.value("forms", &by_form(|counts| counts.total()))?;
    object.value("internal_forms", &by_form(|counts| counts.internal))?;
    object.value("findings", &audit.findings)?;
    object.list("causes", audit.causes()?)?;
    object.list("issues", audit.issues_with_causes()?)?;
    object.list("accepted", audit.accepted_issues()?)?;
    object.value("structure", &audit.structure)?;
    match &audit.backlinks {
        Some(backlinks) => object.object("backlinks", |object| write_backlinks(backlinks, object))?,
        None => object.value("backlinks", &Value::Null)?,
    }
    object.value("redirects", &audit.check.as_ref().map(RedirectCheck::counts))?;
    write_passed_over(answer, object)?;
    object.value("hosts", &audit.hosts)?;
    object.value("sections", &audit.sections.figures)?;
    let page =
        |(page, counts)| Ok(PageCounts { page, balance: balance(counts), section: audit.sections.section_of(page) });
    object.list("pages", audit.pages.counted().map(page))?;
    object.list("skipped", audit.skipped()?)?;
    if answer.is_summary {
        return Ok(());
    }
    if let Some(check) = &audit.check {
        object.list("old_urls", check.old_urls.iter().map(Ok))?;
    }
    object.array("fixes", |fixes| audit.fixes()?.try_for_each(|fix| write_fix(&fix?, fixes)))?;
    object.array("links", |links| links.encoded_items(&report.breakdown.bytes))
}

fn write_matches(matches: &Matches, object: &mut JsonObject<'_, impl Write>) -> io::Result<()> {
    let anchor = |(anchor, links): (&str, u64)| Ok(json!({"anchor": anchor, "links": links}));
    object.list("anchors", matches.anchors().into_iter().map(anchor))?;
    object.value("links", &matches.links)?;
    object.value("pages", &matches.pages().len())
}

fn write_since(since: &Since, object: &mut JsonObject<'_, impl Write>) -> io::Result<()> {
    object.value("observed_at", &since.earlier.observed_at)?;
    write_counts(since.earlier.counts, object)?;
    write_alerts("open_alerts", &since.progress.open_alerts, object)?;
    write_alerts("ended_alerts", &since.progress.ended_alerts, object)?;
    write_progress(&since.progress, object)
}

fn write_progress(progress: &IssueChanges, object: &mut JsonObject<'_, impl Write>) -> io::Result<()> {
    object.value("problems", &progress.problems.counts)?;
    object.value("partial", &progress.partial)?;
    write_alerts("alerts", &progress.alerts, object)?;
    object.value("moved", &progress.moved)?;
    object.value("redirect_map", &progress.redirect_map)?;
    object.value("backlinks", &progress.backlinks)?;
    object.value("progress", &progress.by_finding)?;
    object.list("issues", progress.issues()?)
}

fn write_alerts(key: &'static str, alerts: &[Alert], object: &mut JsonObject<'_, impl Write>) -> io::Result<()> {
    object.list(key, alerts.iter().map(Alert::to_json).map(Ok))
}

fn write_passed_over(answer: &Answer, object: &mut JsonObject<'_, impl Write>) -> io::Result<()> {
    let entry = |file: &Failure| json!({"name": file.origin.name(), "why": file.problem.explain(answer.front_end)});
    object.list("passed_over", answer.passed_over.iter().map(entry).map(Ok))
}

fn write_fix(fix: &ReferenceText<'_>, fixes: &mut JsonArray<'_, impl Write>) -> io::Result<()> {
    fixes.object(|object| {
        object.value("finding", &fix.finding)?;
        object.value("line", &fix.line)?;
        object.value("source", &fix.source)?;
        object.value("anchor", &fix.anchor)?;
        object.value("url", &fix.url)?;
        object.value("type", &fix.row_type)?;
        object.value("suggested", &fix.suggested)
    })
}

fn write_backlinks(backlinks: &Backlinks, object: &mut JsonObject<'_, impl Write>) -> io::Result<()> {
    let ranked = |key: &'static str| move |ranked: &Ranked| Ok(json!({key: ranked.name, "links": ranked.links}));
    let host = |host: &Ranked| Ok(json!({"host": host.name, "links": host.links, "rating": host.rating}));
    object.value("links", &backlinks.links)?;
    object.value("referring_hosts", &backlinks.hosts.len())?;
    object.value("nofollow", &backlinks.nofollow)?;
    object.value("followed", &backlinks.followed)?;
    object.value("lost", &backlinks.lost)?;
    object.value("spam", &backlinks.spam)?;
    object.list("hosts", backlinks.hosts.iter().map(host))?;
    object.list("targets", backlinks.targets.iter().map(ranked("url")))?;
    object.list("anchors", backlinks.anchors.iter().map(ranked("anchor")))?;
    object.value("lost_links", &backlinks.lost_links)
}

#[derive(Serialize)]
struct PageCounts<'a> {
    page: &'a str,
    #[serde(flatten)]
    balance: Balance,
    section: &'a str,
}

#[derive(Serialize)]
struct Balance {
    internal_links: u64,
    external_links: u64,
}

fn balance(counts: &Counts) -> Balance {
    Balance { internal_links: counts.internal, external_links: counts.external }
}

fn write_comparison(compared: &Compared, answer: &Answer, object: &mut JsonObject<'_, impl Write>) -> io::Result<()> {
    let changes = &compared.changes;
    let host = |host: &Change<u64>| Ok(json!({"host": host.name, "before": host.before, "after": host.after}));
    let page = |page: &Change<Counts>| {
        Ok(json!({"page": page.name, "before": balance(&page.before), "after": balance(&page.after)}))
    };
    write_progress(&changes.progress, object)?;
    write_passed_over(answer, object)?;
    object.list("hosts", changes.hosts.iter().map(host))?;
    object.list("pages", changes.pages.iter().map(page))?;
    if answer.is_summary {
        return Ok(());
    }
    object.list("added", changes.added.iter()?)?;
    object.list("removed", changes.removed.iter()?)
}

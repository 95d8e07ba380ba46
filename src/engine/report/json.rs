//! One JSON object on one line for each report, comparison or failure.

use std::io::{self, Write};
use std::thread;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::breakdown::TOP_OF_JSON;
use super::model::{Answer, Compared, Failure, Report, Since};
use crate::audit::{Backlinks, Change, Fix, Progress, Ranked};
use crate::link::{Counts, Direction, Form};
use crate::read::Observed;
use crate::scratch::Scratch;
use crate::words::{FrontEnd, Note};

pub fn write(answer: &Answer, out: &mut impl Write) -> io::Result<()> {
    write_objects(answer, b"\n", out)?;
    out.write_all(b"\n")
}

/// The same objects, as one array.
pub fn write_array(answer: &Answer, out: &mut impl Write) -> io::Result<()> {
    out.write_all(b"[")?;
    write_objects(answer, b",", out)?;
    out.write_all(b"]")
}

/// Completes a file that holds a lone report's breakdown, whose `links` so come first.
///
/// The fixes may be as many as the issues, so another thread writes them meanwhile.
pub fn write_after_links(report: &Report, answer: &Answer, out: &mut impl Write, scratch: &Scratch) -> io::Result<()> {
    let write_fixes_aside = || {
        let mut file = crate::scratch::Buffer::new(scratch);
        Object { out: &mut file }.fixes(report)?;
        file.finish()
    };
    let opening = serde_json::to_vec(&opening(report))?;
    out.write_all(b"],")?;
    out.write_all(&opening[1..opening.len() - 1])?;
    let fixes = thread::scope(|scope| {
        let fixes = thread::Builder::new().spawn_scoped(scope, write_fixes_aside)?;
        write_members(report, &passed_over(answer), &mut Object { out })?;
        fixes.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    fixes.copy_to(0, out)?;
    out.write_all(b"}\n")
}

fn passed_over(answer: &Answer) -> Vec<Value> {
    let entry = |file: &Failure| json!({"name": file.origin.name(), "why": file.problem.explain(answer.front_end)});
    answer.passed_over.iter().map(entry).collect()
}

fn write_objects(answer: &Answer, separator: &[u8], out: &mut impl Write) -> io::Result<()> {
    let passed_over = passed_over(answer);
    if let Some(compared) = &answer.comparison {
        write_comparison(compared, &passed_over, answer.is_summary, out)?;
    }
    for (index, result) in answer.results.iter().enumerate() {
        if index > 0 || answer.comparison.is_some() {
            out.write_all(separator)?;
        }
        match result {
            Ok(report) => write_report(report, &passed_over, answer.is_summary, out)?,
            Err(failure) => write!(out, "{}", error(failure, answer.front_end))?,
        }
    }
    Ok(())
}

pub fn write_failure(failure: &Failure, front_end: FrontEnd, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}", error(failure, front_end))
}

fn error(Failure { origin, problem }: &Failure, front_end: FrontEnd) -> Value {
    json!({"error": {"code": problem.code(), "message": problem.explain(front_end), "name": origin.name()}})
}

/// Each of the same objects, cut down to how it opens.
pub fn totals(answer: &Answer) -> Vec<Value> {
    let sides = |compared: &Compared| json!({"before": opening(&compared.before), "after": opening(&compared.after)});
    let results = answer.results.iter().map(|result| match result {
        Ok(report) => json!(opening(report)),
        Err(failure) => error(failure, answer.front_end),
    });
    answer.comparison.iter().map(sides).chain(results).collect()
}

#[derive(Serialize)]
struct Opening<'a> {
    domain: &'a str,
    #[serde(flatten)]
    counts: Counts,
    scope: &'a str,
    input: Value,
    notes: &'a [Note],
}

fn opening(report: &Report) -> Opening<'_> {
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
    Opening {
        domain: audit.site.host(),
        counts: audit.totals.counts,
        scope: audit.site.scope().as_str(),
        input,
        notes: &audit.notes,
    }
}

fn write_report(report: &Report, passed_over: &[Value], is_summary: bool, out: &mut impl Write) -> io::Result<()> {
    let mut object = Object::starting_with(&opening(report), out)?;
    write_members(report, passed_over, &mut object)?;
    if !is_summary {
        object.fixes(report)?;
        object.out.write_all(b",\"links\":[")?;
        report.breakdown.bytes.copy_to(TOP_OF_JSON.len(), object.out)?;
        object.out.write_all(b"]")?;
    }
    object.end()
}

/// All but the opening, the fixes and the links.
fn write_members(report: &Report, passed_over: &[Value], object: &mut Object<'_, impl Write>) -> io::Result<()> {
    let (audit, totals) = (&report.audit, &report.audit.totals);
    let by_form =
        |count: fn(Counts) -> u64| IndexMap::from(Form::ALL.map(|form| (form.as_str(), count(totals.form(form)))));
    let directions = IndexMap::from(Direction::ALL.map(|direction| (direction.as_str(), totals.direction(direction))));
    if let Some(Since { earlier, progress }) = &report.since {
        object.out.write_all(b",\"since\":")?;
        let totals = EarlierTotals { observed_at: earlier.observed_at, counts: earlier.counts };
        let mut since = Object::starting_with(&totals, &mut *object.out)?;
        since.progress(progress)?;
        since.out.write_all(b"}")?;
    }
    object.value("directions", &directions)?;
    object.value("forms", &by_form(|counts| counts.total()))?;
    object.value("internal_forms", &by_form(|counts| counts.internal))?;
    object.value("findings", &audit.findings)?;
    object.array("issues", audit.issues()?)?;
    object.value("structure", &audit.structure)?;
    object.value("backlinks", &audit.backlinks.as_ref().map(backlinks))?;
    object.value("passed_over", &passed_over)?;
    object.value("hosts", &audit.hosts)?;
    object.array("pages", audit.pages.counted().map(|(page, counts)| Ok(balance(Some(page), counts))))?;
    object.array("skipped", audit.skipped()?)
}

#[derive(Serialize)]
struct EarlierTotals {
    observed_at: Observed,
    #[serde(flatten)]
    counts: Counts,
}

struct ShownFix(Fix<'static>);

impl Serialize for ShownFix {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let (fix, mut map) = (&self.0, serializer.serialize_map(None)?);
        map.serialize_entry("finding", &fix.finding)?;
        map.serialize_entry("line", &fix.line)?;
        let texts = [
            ("source", &fix.source),
            ("anchor", &fix.anchor),
            ("url", &fix.url),
            ("type", &fix.row_type),
            ("suggested", &fix.suggested),
        ];
        texts.iter().try_for_each(|(key, text)| map.serialize_entry(key, text))?;
        map.end()
    }
}

fn backlinks(backlinks: &Backlinks) -> Value {
    let ranking = |key: &str, ranking: &[Ranked]| -> Vec<Value> {
        ranking.iter().map(|ranked| json!({key: ranked.name, "links": ranked.links})).collect()
    };
    let host = |host: &Ranked| json!({"host": host.name, "links": host.links, "rating": host.rating});
    json!({
        "links": backlinks.links,
        "referring_hosts": backlinks.hosts.len(),
        "nofollow": backlinks.nofollow,
        "lost": backlinks.lost,
        "hosts": backlinks.hosts.iter().map(host).collect::<Vec<Value>>(),
        "targets": ranking("url", &backlinks.targets),
        "anchors": ranking("anchor", &backlinks.anchors),
    })
}

#[derive(Serialize)]
struct Balance<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<&'a str>,
    internal_links: u64,
    external_links: u64,
}

fn balance<'a>(page: Option<&'a str>, counts: &Counts) -> Balance<'a> {
    Balance { page, internal_links: counts.internal, external_links: counts.external }
}

fn write_comparison(
    compared: &Compared,
    passed_over: &[Value],
    is_summary: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let changes = &compared.changes;
    let sides = IndexMap::from([("before", opening(&compared.before)), ("after", opening(&compared.after))]);
    let host = |host: &Change<u64>| Ok(json!({"host": host.name, "before": host.before, "after": host.after}));
    let page = |page: &Change<Counts>| {
        Ok(json!({"page": page.name, "before": balance(None, &page.before), "after": balance(None, &page.after)}))
    };
    let mut object = Object::starting_with(&sides, out)?;
    object.progress(&changes.progress)?;
    object.value("passed_over", &passed_over)?;
    object.array("hosts", changes.hosts.iter().map(host))?;
    object.array("pages", changes.pages.iter().map(page))?;
    if !is_summary {
        object.array("added", changes.added.iter()?)?;
        object.array("removed", changes.removed.iter()?)?;
    }
    object.end()
}

/// An object whose long arrays are streamed.
struct Object<'a, W> {
    out: &'a mut W,
}

impl<'a, W: Write> Object<'a, W> {
    fn starting_with(members: &impl Serialize, out: &'a mut W) -> io::Result<Self> {
        let mut opened = serde_json::to_vec(members)?;
        opened.pop();
        out.write_all(&opened)?;
        Ok(Self { out })
    }

    fn value(&mut self, key: &str, value: &impl Serialize) -> io::Result<()> {
        write!(self.out, ",\"{key}\":")?;
        Ok(serde_json::to_writer(&mut *self.out, value)?)
    }

    fn array(&mut self, key: &str, items: impl Iterator<Item = io::Result<impl Serialize>>) -> io::Result<()> {
        write!(self.out, ",\"{key}\":[")?;
        for (index, item) in items.enumerate() {
            self.out.write_all(if index == 0 { b"" } else { b"," })?;
            serde_json::to_writer(&mut *self.out, &item?)?;
        }
        self.out.write_all(b"]")
    }

    fn fixes(&mut self, report: &Report) -> io::Result<()> {
        self.array("fixes", report.audit.fixes()?.map(|fix| fix.map(ShownFix)))
    }

    fn progress(&mut self, progress: &Progress) -> io::Result<()> {
        self.value("progress", &progress.by_finding)?;
        self.value("issues", &progress.issues)?;
        self.value("spreading_hosts", &progress.spreading_hosts)
    }

    fn end(self) -> io::Result<()> {
        self.out.write_all(b"}")
    }
}

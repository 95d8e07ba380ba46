//! One JSON object on one line for each report, comparison or failure.

use std::io::{self, BufWriter, Write};

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Answer, Compared, Failure, Report};
use crate::audit::{Change, Spill};
use crate::link::{Counts, Direction, Form};

pub fn write(answer: &Answer, out: &mut impl Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let passed_over =
        |failure: &Failure| json!({"name": failure.origin.name(), "why": failure.problem.explain(answer.front_end)});
    let passed_over: Vec<Value> = answer.passed_over.iter().map(passed_over).collect();
    if let Some(compared) = &answer.comparison {
        write_comparison(compared, &passed_over, &mut out)?;
    }
    for result in &answer.results {
        match result {
            Ok(report) => write_report(report, &passed_over, &mut out)?,
            Err(failure) => write_failure(failure, answer.front_end, &mut out)?,
        }
    }
    out.flush()
}

pub fn write_failure(
    Failure { origin, problem }: &Failure,
    front_end: crate::front_end::FrontEnd,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(
        out,
        "{}",
        json!({"error": {"code": problem.code(), "message": problem.explain(front_end), "name": origin.name()}})
    )
}

#[derive(Serialize)]
struct Opening<'a> {
    domain: &'a str,
    #[serde(flatten)]
    counts: Counts,
    scope: &'a str,
    input: Value,
    notes: &'a [crate::note::Note],
}

fn opening(report: &Report) -> Opening<'_> {
    let audit = &report.audit;
    let input = json!({
        "name": report.origin.name(),
        "format": report.format,
        "site_from": report.site_from,
        "rows_read": audit.rows_read,
        "left_out": audit.left_out,
    });
    Opening {
        domain: audit.site.host(),
        counts: audit.counts,
        scope: audit.site.scope().as_str(),
        input,
        notes: &audit.notes,
    }
}

fn write_report(report: &Report, passed_over: &[Value], out: &mut impl Write) -> io::Result<()> {
    let audit = &report.audit;
    let by_form = |count: fn(&Counts) -> u64| -> IndexMap<&str, u64> {
        let mut forms: IndexMap<&str, u64> = Form::ALL.iter().map(|form| (form.as_str(), 0)).collect();
        forms.extend(audit.forms().map(|(form, counts)| (form.as_str(), count(&counts))));
        forms
    };
    let directions: IndexMap<&str, u64> =
        Direction::ALL.map(|direction| (direction.as_str(), audit.direction(direction))).into();
    let mut object = Object::starting_with(&opening(report), out)?;
    object.value("directions", &directions)?;
    object.value("forms", &by_form(Counts::total))?;
    object.value("internal_forms", &by_form(|counts| counts.internal))?;
    object.value("findings", &audit.findings)?;
    object.value("passed_over", &passed_over)?;
    object.value("hosts", &audit.hosts)?;
    object.array("pages", audit.pages().map(|(page, counts)| balance(Some(page), counts)))?;
    object.lines("skipped", audit.skipped.spill())?;
    object.lines("fixes", audit.fixes.spill())?;
    object.lines("links", &report.breakdown.spill)?;
    object.end()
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

fn write_comparison(compared: &Compared, passed_over: &[Value], out: &mut impl Write) -> io::Result<()> {
    let changes = &compared.changes;
    let sides = Change { name: String::new(), before: opening(&compared.before), after: opening(&compared.after) };
    let host = |host: &Change<u64>| json!({"host": host.name, "before": host.before, "after": host.after});
    let page = |page: &Change<Counts>| json!({"page": page.name, "before": balance(None, &page.before), "after": balance(None, &page.after)});
    let mut object = Object::starting_with(&sides, out)?;
    object.value("passed_over", &passed_over)?;
    object.array("hosts", changes.hosts.iter().map(host))?;
    object.array("pages", changes.pages.iter().map(page))?;
    object.array("added", changes.links.added())?;
    object.array("removed", changes.links.removed())?;
    object.end()
}

/// An object whose long arrays are streamed.
struct Object<'a, W>(&'a mut W);

impl<'a, W: Write> Object<'a, W> {
    fn starting_with(members: &impl Serialize, out: &'a mut W) -> io::Result<Self> {
        let mut opened = serde_json::to_vec(members)?;
        opened.pop();
        out.write_all(&opened)?;
        Ok(Self(out))
    }

    fn value(&mut self, key: &str, value: &impl Serialize) -> io::Result<()> {
        write!(self.0, ",\"{key}\":")?;
        Ok(serde_json::to_writer(&mut *self.0, value)?)
    }

    fn array(&mut self, key: &str, items: impl Iterator<Item = impl Serialize>) -> io::Result<()> {
        write!(self.0, ",\"{key}\":")?;
        Ok(serde::Serializer::collect_seq(&mut serde_json::Serializer::new(&mut *self.0), items)?)
    }

    /// An array from JSON Lines.
    fn lines(&mut self, key: &str, spill: &Spill) -> io::Result<()> {
        write!(self.0, ",\"{key}\":[")?;
        for (index, line) in spill.lines()?.enumerate() {
            self.0.write_all(if index == 0 { b"" } else { b"," })?;
            self.0.write_all(line?.as_bytes())?;
        }
        self.0.write_all(b"]")
    }

    fn end(self) -> io::Result<()> {
        self.0.write_all(b"}\n")
    }
}

//! Writes JUnit's XML, which CI systems show as test results: a suite for each file, and a case for each cause.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::model::{Answer, Failure, Report};
use super::summary::{Ticket, tickets};
use super::text::{self, Style};
use crate::audit::Severity;
use crate::words::{FrontEnd, printable};

const INDENT: usize = 2;

pub fn write(answer: &Answer, out: &mut impl Write) -> io::Result<()> {
    let mut xml = Writer::new_with_indent(&mut *out, b' ', INDENT);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attribute(("name", "linktally")).write_inner_content(|xml| {
        answer.failures().try_for_each(|failure| write_refusal(failure, answer.front_end, xml))?;
        answer.current().try_for_each(|report| write_suite(report, xml))
    })?;
    writeln!(out)
}

fn write_suite(report: &Report, xml: &mut Writer<impl Write>) -> io::Result<()> {
    let audit = &report.audit;
    let causes = audit.cause_findings()?;
    let cases = causes.len();
    let failures = causes.filter(|finding| finding.severity() < Severity::Notice).count();
    let name = xml_safe(&format!("{} ({})", audit.site.host(), printable(report.origin.name())));
    let (tests, failures) = (cases.max(1).to_string(), failures.to_string());
    let suite = [("name", &*name), ("tests", &tests), ("failures", &failures), ("errors", "0")];
    xml.create_element("testsuite").with_attributes(suite).write_inner_content(|xml| {
        // Some CI systems take a suite with no case for a run that broke off, so it gets one that passes.
        if cases == 0 {
            xml.create_element("testcase")
                .with_attributes([("classname", "links"), ("name", "No problems")])
                .write_empty()?;
        }
        tickets(audit, Severity::Notice)?.try_for_each(|ticket| write_case(&ticket?, xml))
    })?;
    Ok(())
}

fn write_case(ticket: &Ticket, xml: &mut Writer<impl Write>) -> io::Result<()> {
    let (name, severity) = (xml_safe(&ticket.title.unmarked()), ticket.finding.severity());
    let details = xml_safe(&text::sections(&ticket.sections, Style::WHOLE));
    let case = xml.create_element("testcase").with_attributes([("classname", ticket.finding.code()), ("name", &name)]);
    case.write_inner_content(|xml| {
        let element = match severity {
            Severity::Notice => xml.create_element("system-out"),
            _ => xml.create_element("failure").with_attributes([("type", severity.as_str()), ("message", &name)]),
        };
        element.write_text_content(BytesText::new(&details)).map(drop)
    })?;
    Ok(())
}

fn write_refusal(failure: &Failure, front_end: FrontEnd, xml: &mut Writer<impl Write>) -> io::Result<()> {
    let name = xml_safe(&printable(failure.origin.name()));
    let message = xml_safe(&failure.line(front_end).unmarked());
    let suite = [("name", &*name), ("tests", "1"), ("failures", "0"), ("errors", "1")];
    xml.create_element("testsuite").with_attributes(suite).write_inner_content(|xml| {
        let case = xml.create_element("testcase").with_attributes([("classname", "input"), ("name", &name)]);
        let error = [("type", failure.problem.code()), ("message", &message)];
        case.write_inner_content(|xml| xml.create_element("error").with_attributes(error).write_empty().map(drop))
            .map(drop)
    })?;
    Ok(())
}

/// Replaces the two characters that XML cannot hold. A sender's control characters have already been replaced.
fn xml_safe(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

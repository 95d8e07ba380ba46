//! Two reports side by side.

use std::io;

use super::summary::{self, Section, ranking, titled};
use super::{Answer, Report};
use crate::audit::{Change, Comparison, LinkChanges};
use crate::link::Base;
use crate::phrase::{counted, quote};

#[derive(Debug)]
pub struct Compared {
    pub before: Report,
    pub after: Report,
    pub changes: Comparison,
}

impl Compared {
    /// Both breakdowns must be ones that can be read back.
    pub fn new(before: Report, after: Report) -> io::Result<Self> {
        let mut links = LinkChanges::default();
        for (report, step) in [(&before, -1), (&after, 1)] {
            let (mut written, mut page) = (String::new(), report.audit.site.base().as_str().to_owned());
            for row in report.breakdown.rows()? {
                let row = row?;
                if row.source != written {
                    page = Base::parse_web(&row.source)
                        .map_or_else(|| row.source.clone(), |page| page.as_str().to_owned());
                    written = row.source;
                }
                links.add(page.clone(), if row.resolved.is_empty() { row.url } else { row.resolved }, step);
            }
        }
        Ok(Self { changes: Comparison::new(&before.audit, &after.audit, links), before, after })
    }

    pub fn summary(&self, answer: &Answer) -> Vec<Section> {
        let notes = |title: &str, report: &Report| {
            let skipped = Some(report.audit.skipped.len()).filter(|lines| *lines > 0);
            let skipped = skipped
                .map(|lines| format!("• Skipped {}; count this file alone to see which.", counted(lines, "line")));
            let wrong_host = report.audit.findings.iter().find(|finding| finding.code == "wrong_host");
            let wrong_host = wrong_host.map(|finding| format!("• {}", finding.message));
            Section::prose(title, wrong_host.into_iter().chain(summary::notes(report, answer)).chain(skipped))
        };
        let sections = [
            Section::prose("", self.opening()),
            self.hosts("New external hosts", |host| host.before == 0),
            self.hosts("Vanished external hosts", |host| host.after == 0),
            self.hosts("Hosts with more or fewer links", |host| host.before > 0 && host.after > 0),
            self.pages(),
            self.links("Links added", || self.changes.links.added().map(|link| (link.count, link.resolved))),
            self.links("Links removed", || self.changes.links.removed().map(|link| (link.count, link.resolved))),
            notes("Notes on the earlier file", &self.before),
            notes("Notes on the later file", &self.after),
            Section::prose("Notes", summary::passed_over_lines(&answer.passed_over)),
        ];
        sections.into_iter().filter(|section| !section.lines.is_empty()).collect()
    }

    fn opening(&self) -> Vec<String> {
        let sides = summary::counts_lines(&self.before.audit).into_iter().zip(summary::counts_lines(&self.after.audit));
        let with_earlier = |(before, after): (String, String)| match before.split_once(": ") {
            Some((_, was)) if before != after => format!("{after} (was {was})"),
            _ => after,
        };
        let links = &self.changes.links;
        let mut lines: Vec<String> = sides.map(with_earlier).collect();
        lines.extend([
            format!("Links added: {}", links.added().map(|link| link.count).sum::<u64>()),
            format!("Links removed: {}", links.removed().map(|link| link.count).sum::<u64>()),
            format!("Earlier file: {}, which came first", quote(self.before.origin.name())),
            format!("Later file: {}", quote(self.after.origin.name())),
        ]);
        lines
    }

    fn hosts(&self, title: &str, test: fn(&Change<u64>) -> bool) -> Section {
        let hosts = || self.changes.hosts.iter().filter(|host| test(host));
        let rows = hosts().map(|host| (format!("{} → {}", host.before, host.after), host.name.as_str()));
        Section::table(&titled(title, hosts().count()), ranking(rows))
    }

    fn pages(&self) -> Section {
        let pages = &self.changes.pages;
        let rows = pages.iter().map(|Change { name, before, after }| {
            (format!("{}/{} → {}/{}", before.internal, before.external, after.internal, after.external), name.as_str())
        });
        Section::table(&titled("Pages whose internal/external balance moved", pages.len()), ranking(rows))
    }

    fn links<'a, I: Iterator<Item = (u64, &'a str)>>(&self, title: &str, links: impl Fn() -> I) -> Section {
        Section::table(&titled(title, links().count()), ranking(links().map(|(count, url)| (count.to_string(), url))))
    }
}

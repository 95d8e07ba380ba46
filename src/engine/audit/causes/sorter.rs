//! Decides which issues belong together. Each rule takes those that the rules before it have left.

use std::cmp::Reverse;
use std::hash::Hash;
use std::io;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::bundles::{Bundle, Bundles, CauseKind};
use super::rewrite;
use crate::audit::findings::issues::Group;
use crate::audit::findings::references::ReferenceText;
use crate::audit::findings::table::{Finding, Severity, Subject};
use crate::audit::result::Audit;
use crate::audit::structure::section_names::ROOT;
use crate::audit::tally::hosts::HostId;
use crate::link::Base;

const FEWEST_ALIKE: usize = 3;
const FEWEST_IN_A_SECTION: usize = 5;
const FINDINGS_OF_HOSTS: [Finding; 4] = [Finding::OldHost, Finding::StagingHost, Finding::WwwTwin, Finding::PlainHttp];

pub fn sort(audit: &Audit) -> io::Result<Bundles> {
    let groups = &audit.groups;
    let mut sorter = Sorter { audit, loose: (0..groups.len() as u32).collect(), all: Vec::new(), members: Vec::new() };
    sorter.take_notices();
    sorter.take_hosts()?;
    sorter.take_rewrites()?;
    sorter.take_written()?;
    sorter.take_pages();
    sorter.take_sections()?;
    for issue in std::mem::take(&mut sorter.loose) {
        sorter.add(CauseKind::Url, None, &[issue]);
    }
    let Sorter { mut all, members, .. } = sorter;
    let members_of = |bundle: &Bundle| &members[bundle.members.start as usize..bundle.members.end as usize];
    all.sort_by_cached_key(|bundle| {
        let weights = members_of(bundle).iter().map(|issue| u64::from(groups[*issue as usize].weight(&audit.urls)));
        let is_about_links = bundle.finding != Finding::WrongHost;
        (
            bundle.finding.severity(),
            is_about_links,
            Reverse((audit.clicks_on(members_of(bundle)), weights.sum::<u64>())),
            members_of(bundle)[0],
        )
    });
    let mut of_issue = vec![0; groups.len()];
    for (number, bundle) in (0..).zip(&all) {
        members_of(bundle).iter().for_each(|issue| of_issue[*issue as usize] = number);
    }
    Ok(Bundles { all, members, of_issue })
}

struct Sorter<'a> {
    audit: &'a Audit,
    /// The issues that are in no bundle yet, in their order.
    loose: Vec<u32>,
    all: Vec<Bundle>,
    members: Vec<u32>,
}

/// Issues of one finding that have something in common.
type Alike<Common> = IndexMap<(Finding, Common), Vec<u32>, RandomState>;

impl<'a> Sorter<'a> {
    fn take_notices(&mut self) {
        let notices = self.alike(|group| (group.finding.severity() == Severity::Notice).then_some(()));
        self.take(
            CauseKind::Finding,
            notices.into_iter().map(|((finding, ()), issues)| (finding.code().into(), issues)),
        );
    }

    fn take_hosts(&mut self) -> io::Result<()> {
        let is_about_its_host = |finding: &Finding| FINDINGS_OF_HOSTS.contains(finding);
        let mut by_host = self.alike(|group| {
            let is_elsewhere = group.host != HostId::default() && !self.audit.pages.is_sitewide(u64::from(group.pages));
            (is_about_its_host(&group.finding) || is_elsewhere).then_some(group.host)
        });
        by_host.retain(|(finding, _), issues| is_about_its_host(finding) || issues.len() >= FEWEST_ALIKE);
        let (audit, mut named) = (self.audit, Vec::new());
        let firsts: Vec<u32> = by_host.values().map(|issues| issues[0]).collect();
        for (((finding, _), issues), first) in by_host.into_iter().zip(audit.issues_numbered(&firsts)?) {
            let Some(url) = Base::parse_web(&first?.url) else { continue };
            if is_about_its_host(&finding) || !audit.site.covers(audit.site.reason(Some(url.host()))) {
                named.push((url.host().into(), issues));
            }
        }
        self.take(CauseKind::Host, named);
        Ok(())
    }

    fn take_rewrites(&mut self) -> io::Result<()> {
        let replaceable = self.loose_where(|group| matches!(group.finding, Finding::Redirected | Finding::OutsideBase));
        let mut by_rewrite: Alike<String> = Alike::default();
        for (number, issue) in replaceable.iter().zip(self.audit.issues_numbered(&replaceable)?) {
            let issue = issue?;
            if let Some(target) = &issue.suggested {
                by_rewrite.entry((issue.finding, rewrite::between(&issue.url, target))).or_default().push(*number);
            }
        }
        by_rewrite.retain(|_, issues| issues.len() >= FEWEST_ALIKE);
        self.take(CauseKind::Rewrite, by_rewrite.into_iter().map(|((_, words), issues)| (words.into(), issues)));
        Ok(())
    }

    fn take_written(&mut self) -> io::Result<()> {
        let mut relative_link_of = self.audit.relative_link_reader()?;
        let mut by_link: Alike<String> = Alike::default();
        for issue in &self.loose {
            let group = self.group(*issue);
            if let Some(link) = relative_link_of(group)? {
                by_link.entry((group.finding, link)).or_default().push(*issue);
            }
        }
        by_link.retain(|_, issues| issues.len() >= FEWEST_ALIKE);
        self.take(CauseKind::Written, by_link.into_iter().map(|((_, link), issues)| (link.into(), issues)));
        Ok(())
    }

    fn take_pages(&mut self) {
        let pages = &self.audit.pages;
        let mut by_page = self.alike(|group| pages.number(group.only_page?));
        by_page.retain(|_, issues| issues.len() >= FEWEST_ALIKE);
        let named = by_page.into_iter().map(|((_, page), issues)| (pages.all()[page as usize].address.clone(), issues));
        self.take(CauseKind::Page, named);
    }

    fn take_sections(&mut self) -> io::Result<()> {
        let about_pages = self.loose_where(|group| group.finding.definition().subject == Subject::Pages);
        let mut by_section: Alike<&'a str> = Alike::default();
        for (number, issue) in about_pages.iter().zip(self.audit.issues_numbered(&about_pages)?) {
            let issue = issue?;
            by_section.entry((issue.finding, self.audit.sections.of(&issue.url))).or_default().push(*number);
        }
        by_section.retain(|(_, section), issues| *section != ROOT && issues.len() >= FEWEST_IN_A_SECTION);
        self.take(CauseKind::Section, by_section.into_iter().map(|((_, section), issues)| (section.into(), issues)));
        Ok(())
    }

    fn group(&self, issue: u32) -> &'a Group {
        &self.audit.groups[issue as usize]
    }

    fn loose_where(&self, test: impl Fn(&Group) -> bool) -> Vec<u32> {
        self.loose.iter().copied().filter(|issue| test(self.group(*issue))).collect()
    }

    fn alike<Common: Hash + Eq>(&self, common: impl Fn(&Group) -> Option<Common>) -> Alike<Common> {
        let mut alike: Alike<Common> = Alike::default();
        for issue in &self.loose {
            let group = self.group(*issue);
            if let Some(common) = common(group) {
                alike.entry((group.finding, common)).or_default().push(*issue);
            }
        }
        alike
    }

    fn take(&mut self, kind: CauseKind, bundles: impl IntoIterator<Item = (Box<str>, Vec<u32>)>) {
        let mut is_taken = vec![false; self.audit.groups.len()];
        for (subject, issues) in bundles {
            issues.iter().for_each(|issue| is_taken[*issue as usize] = true);
            self.add(kind, Some(subject), &issues);
        }
        self.loose.retain(|issue| !is_taken[*issue as usize]);
    }

    fn add(&mut self, kind: CauseKind, subject: Option<Box<str>>, issues: &[u32]) {
        let start = self.members.len() as u32;
        self.members.extend(issues);
        let references = issues.iter().map(|issue| u64::from(self.group(*issue).references)).sum();
        let (finding, members) = (self.group(issues[0]).finding, start..self.members.len() as u32);
        self.all.push(Bundle { finding, kind, subject, references, members });
    }
}

impl Audit {
    /// Gives the relative link that an issue comes from, if all its references are written the same way.
    pub(crate) fn relative_link_reader(&self) -> io::Result<impl FnMut(&Group) -> io::Result<Option<String>>> {
        let mut text_at = self.texts.by_offset()?;
        Ok(move |group: &Group| {
            let mut shared: Option<String> = None;
            for reference in self.references_to(group.finding, group.url) {
                if !reference.depends_on_page {
                    return Ok(None);
                }
                let text: ReferenceText<'_> = text_at(reference.offset)?;
                if *shared.get_or_insert_with(|| text.url.to_string()) != text.url {
                    return Ok(None);
                }
            }
            Ok(shared)
        })
    }
}

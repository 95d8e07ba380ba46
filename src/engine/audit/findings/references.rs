//! Every place at which a finding is raised, and the count of each finding.

use std::borrow::Cow;
use std::io;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::table::{Finding, Subject};
use crate::audit::tally::hosts::HostId;
use crate::audit::tally::ids::Key;
use crate::audit::tally::judge::Link;
use crate::read::RowKind;
use crate::say;
use crate::scan::is_same;
use crate::scratch::{RecordWriter, Records, Scratch};
use crate::words::{Mentions, Sentence, counted, quote};

const ON_OTHER_SITES: &str = "These stand on other people's pages, so there is no link of yours to change.";

/// One place at which a finding is raised. A finding about a page has only its `source` and `target`.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReferenceText<'a> {
    pub finding: Finding,
    pub line: Option<u64>,
    pub source: Cow<'a, str>,
    pub anchor: Cow<'a, str>,
    pub url: Cow<'a, str>,
    pub row_type: Cow<'a, str>,
    pub suggested: Cow<'a, str>,
    /// The URL of its issue.
    pub target: Cow<'a, str>,
    /// It stands on the site, so the sender can change it.
    pub is_own: bool,
}

#[derive(Debug, Serialize)]
pub struct FindingCount {
    #[serde(rename = "code")]
    pub finding: Finding,
    pub count: u64,
    pub message: Sentence,
    #[serde(skip_serializing_if = "Sentence::is_empty")]
    pub example: Sentence,
    pub advice: &'static str,
}

/// A reference on the site, as numbers.
#[derive(Debug, Clone, Copy)]
pub struct Reference {
    pub finding: Finding,
    pub url: Key,
    /// `None` for a finding about a page or the site.
    pub page: Option<u32>,
    pub kind: RowKind,
    pub status: Option<u16>,
    /// An index into [`References::positions`].
    pub position: u8,
    /// Of its [`Fix`].
    pub offset: u64,
}

#[derive(Default)]
struct Hits {
    count: u64,
    has_own: bool,
    example: Sentence,
    /// For a finding that words its own.
    message: Option<Sentence>,
    pages: HashSet<Key>,
    seen_hosts: HashSet<HostId>,
    hosts: Mentions,
}

pub struct References {
    hits: Vec<Hits>,
    fixes: RecordWriter,
    pub places: Vec<Reference>,
    /// The first is empty, and stands for any beyond the 255th too.
    pub positions: Vec<String>,
    raised: Vec<Finding>,
}

impl References {
    pub fn new(scratch: &Scratch) -> Self {
        Self {
            hits: Finding::ALL.iter().map(|_| Hits::default()).collect(),
            fixes: RecordWriter::new(scratch),
            places: Vec::new(),
            positions: vec![String::new()],
            raised: Vec::new(),
        }
    }

    /// `page` is the number of the link's page, if that is on the site.
    #[inline]
    pub(crate) fn check(&mut self, link: &Link<'_>, page: Option<u32>) -> io::Result<()> {
        Finding::raised_by(link, &mut self.raised);
        if self.raised.is_empty() {
            return Ok(());
        }
        let mut raised = std::mem::take(&mut self.raised);
        raised.drain(..).try_for_each(|finding| self.add_link(finding, link, page))?;
        self.raised = raised;
        Ok(())
    }

    fn add_link(&mut self, finding: Finding, link: &Link<'_>, page: Option<u32>) -> io::Result<()> {
        let (hits, raw, definition) = (&mut self.hits[finding as usize], link.raw, finding.definition());
        if hits.count == 0 {
            let place = if link.page.is_named { quote(raw.source) } else { say!("line {}", raw.line) };
            hits.example = say!("{} on {}", quote(raw.url), place);
        }
        hits.count += 1;
        hits.has_own |= page.is_some();
        hits.pages.extend(link.page.is_named.then_some(link.page.key));
        if definition.subject == Subject::References && link.host.is_some_and(|host| hits.seen_hosts.insert(host)) {
            hits.hosts.add(link.resolved.host().unwrap_or_default());
        }
        let offset = self.fixes.push(&ReferenceText {
            finding,
            line: Some(raw.line),
            source: raw.source.into(),
            anchor: raw.anchor.into(),
            url: raw.url.into(),
            row_type: if raw.row_type.is_empty() { "Hyperlink" } else { raw.row_type }.into(),
            suggested: definition.suggest.map(|suggest| suggest(link)).unwrap_or_default().into(),
            target: link.target.into(),
            is_own: page.is_some(),
        })?;
        if page.is_some() {
            let position = self.position_index(link.position);
            let (url, kind, status) = (Key::of(link.target), raw.facts.kind, raw.facts.status);
            self.places.push(Reference { finding, url, page, kind, status, position, offset });
        }
        Ok(())
    }

    fn position_index(&mut self, position: &str) -> u8 {
        let index = self.positions.iter().position(|known| is_same(known, position)).unwrap_or(self.positions.len());
        let Ok(index) = u8::try_from(index) else { return 0 };
        if usize::from(index) == self.positions.len() {
            self.positions.push(position.to_owned());
        }
        index
    }

    /// `example` is asked of the finding's first page only.
    pub(crate) fn add_page(
        &mut self,
        finding: Finding,
        page: &str,
        example: impl FnOnce() -> Sentence,
    ) -> io::Result<()> {
        let hits = &mut self.hits[finding as usize];
        if hits.count == 0 {
            hits.example = example();
        }
        hits.count += 1;
        hits.has_own = true;
        let offset = self.fixes.push(&ReferenceText {
            finding,
            line: None,
            source: page.into(),
            anchor: "".into(),
            url: "".into(),
            row_type: "".into(),
            suggested: "".into(),
            target: page.into(),
            is_own: true,
        })?;
        let url = Key::of(page);
        self.places.push(Reference {
            finding,
            url,
            page: None,
            kind: RowKind::Hyperlink,
            status: None,
            position: 0,
            offset,
        });
        Ok(())
    }

    pub(crate) fn count(&self, finding: Finding) -> u64 {
        self.hits[finding as usize].count
    }

    /// For a finding whose count and words are not those of its references.
    pub(crate) fn describe(&mut self, finding: Finding, count: u64, message: Sentence) {
        let hits = &mut self.hits[finding as usize];
        hits.count = count;
        hits.has_own = true;
        hits.message = Some(message);
    }

    pub(crate) fn counts(&self) -> Vec<FindingCount> {
        let raised = Finding::ALL.iter().zip(&self.hits).filter(|(_, hits)| hits.count > 0);
        raised.map(|(finding, hits)| hits.count_of(*finding)).collect()
    }

    pub(crate) fn into_fixes(self) -> io::Result<Records> {
        self.fixes.finish()
    }
}

impl Hits {
    fn count_of(&self, finding: Finding) -> FindingCount {
        let definition = finding.definition();
        let mut message = say!("{} {}", counted(self.count, definition.subject.noun()), definition.what);
        if !self.pages.is_empty() {
            message += &say!(", on {}", counted(self.pages.len() as u64, "page"));
        }
        FindingCount {
            finding,
            count: self.count,
            message: self
                .message
                .clone()
                .or_else(|| self.hosts.sentence(message.clone()))
                .unwrap_or(say!("{}.", message)),
            example: self.example.clone(),
            advice: if self.has_own { definition.advice } else { ON_OTHER_SITES },
        }
    }
}

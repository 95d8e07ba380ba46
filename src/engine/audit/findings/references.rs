//! Every place at which a finding is raised. Its numbers stay in memory, and its texts go to scratch space.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};

use super::table::Finding;
use crate::audit::redirects::OldUrl;
use crate::audit::tally::hosts::HostId;
use crate::audit::tally::ids::Key;
use crate::audit::tally::judge::{Link, LocalHost};
use crate::link::Form;
use crate::read::{RawLink, RowKind};
use crate::say;
use crate::scratch::{RecordBatch, RecordWriter, Scratch};
use crate::words::{Sentence, quote};

/// One place at which a finding is raised, as numbers.
#[derive(Debug, Clone, Copy)]
pub struct Reference {
    pub finding: Finding,
    /// This is the key of the URL.
    pub url: Key,
    /// A finding about a page stands on that page.
    pub page: Key,
    /// The reference stands on the site, so the sender can change it.
    pub is_own: bool,
    /// The reference is a link, on a page that the input names.
    pub names_page: bool,
    /// The link is written so that its URL depends on its page, as `reset.css` and `#main` are.
    pub depends_on_page: bool,
    /// This is the host of the URL. The site's own host is the default.
    pub host: HostId,
    pub kind: RowKind,
    pub status: Option<u16>,
    /// This is an index into [`ReferenceTally::positions`].
    pub position: u8,
    /// This is the offset of the reference's [`ReferenceText`].
    pub offset: u64,
}

/// The texts of a [`Reference`]. A finding about a page has only its `source` and `target`.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReferenceText<'a> {
    pub finding: Finding,
    pub line: Option<u64>,
    pub source: Cow<'a, str>,
    pub anchor: Cow<'a, str>,
    pub url: Cow<'a, str>,
    pub row_type: Cow<'a, str>,
    pub suggested: Cow<'a, str>,
    /// This is the URL of the issue.
    pub target: Cow<'a, str>,
    pub is_own: bool,
    pub status: Option<u16>,
    pub position: Cow<'a, str>,
}

impl<'a> ReferenceText<'a> {
    fn bare(finding: Finding, source: &'a str, target: &'a str) -> Self {
        let (anchor, url, row_type, suggested, position) = Default::default();
        let (source, target) = (source.into(), target.into());
        Self {
            finding,
            line: None,
            source,
            anchor,
            url,
            row_type,
            suggested,
            target,
            is_own: true,
            status: None,
            position,
        }
    }
}

#[derive(Default)]
pub struct ChunkReferences {
    /// Each reference stands with its host and the index of its position. Its offset is within `texts`.
    references: Vec<(Reference, Option<LocalHost>, usize)>,
    texts: RecordBatch,
    /// Each run of references with one position has an entry.
    positions: Vec<String>,
    raised: Vec<Finding>,
}

impl ChunkReferences {
    #[inline]
    pub fn size(&self) -> usize {
        self.texts.size()
    }

    #[inline]
    pub fn check(&mut self, link: &Link<'_>) -> io::Result<()> {
        if link.is_undecoded && link.folder.is_some() {
            return Ok(());
        }
        Finding::raised_by(link, &mut self.raised);
        if self.raised.is_empty() {
            return Ok(());
        }
        let mut raised = std::mem::take(&mut self.raised);
        raised.drain(..).try_for_each(|finding| self.add(finding, link))?;
        self.raised = raised;
        Ok(())
    }

    #[inline(never)]
    fn add(&mut self, finding: Finding, link: &Link<'_>) -> io::Result<()> {
        let (raw, is_own) = (link.raw, link.page.is_on_site);
        let (target, url): (Cow<'_, str>, Key) = match finding.definition().keeps_fragment {
            true => {
                let target = url_with_fragment(link);
                let key = Key::of(&target);
                (target.into(), key)
            }
            false => (link.target.into(), link.target_key),
        };
        let offset = self.texts.push(&ReferenceText {
            finding,
            line: Some(raw.line),
            source: raw.source.into(),
            anchor: raw.anchor.into(),
            url: raw.url.into(),
            row_type: if raw.row_type.is_empty() { "Hyperlink" } else { raw.row_type }.into(),
            suggested: finding.definition().suggest.map(|suggest| suggest(link)).unwrap_or_default().into(),
            target,
            is_own,
            status: raw.facts.exact_status(),
            position: link.position.into(),
        })?;
        if self.positions.last().is_none_or(|last| last != link.position) {
            self.positions.push(link.position.to_owned());
        }
        let reference = Reference {
            finding,
            url,
            page: link.page.key,
            is_own,
            names_page: link.page.is_named,
            depends_on_page: matches!(Form::of(raw.url), Form::PathRelative | Form::QueryOnly | Form::FragmentOnly),
            host: HostId::default(),
            kind: raw.facts.kind,
            status: raw.facts.exact_status(),
            position: 0,
            offset,
        };
        self.references.push((reference, link.host, self.positions.len() - 1));
        Ok(())
    }
}

/// Where a redirect gives another fragment than the link's own, the redirect's target is what has to change.
fn url_with_fragment(link: &Link<'_>) -> String {
    match link.folder.map(|folder| folder.end_of(link.resolved)) {
        Some((end, _)) if end.fragment() != link.resolved.fragment() => end.as_str().to_owned(),
        _ => [link.target, link.resolved.fragment()].concat(),
    }
}

/// The words of a finding that its references cannot give.
#[derive(Default)]
pub struct Wording {
    pub example: Option<Sentence>,
    /// The message stands with the count that it speaks of.
    pub message: Option<(u64, Sentence)>,
}

pub struct ReferenceTally {
    /// The references are in input order.
    pub references: Vec<Reference>,
    pub texts: RecordWriter,
    /// These name the places on a page, such as `footer`. The first is empty, and also stands for any beyond the 255th.
    pub positions: Vec<String>,
    pub wordings: BTreeMap<Finding, Wording>,
}

impl ReferenceTally {
    pub fn new(scratch: &Scratch) -> Self {
        let texts = RecordWriter::new(scratch);
        Self { references: Vec::new(), texts, positions: vec![String::new()], wordings: BTreeMap::new() }
    }

    /// Leaves the chunk empty.
    pub fn append(&mut self, chunk: &mut ChunkReferences, host_id: impl Fn(LocalHost) -> HostId) -> io::Result<()> {
        let start = self.texts.append(&mut chunk.texts)?;
        let positions: Vec<u8> = chunk.positions.drain(..).map(|position| self.index_of(position)).collect();
        self.references.extend(chunk.references.drain(..).map(|(reference, host, position)| Reference {
            host: host.map(&host_id).unwrap_or_default(),
            position: positions[position],
            offset: start + reference.offset,
            ..reference
        }));
        Ok(())
    }

    fn index_of(&mut self, position: String) -> u8 {
        let index = self.positions.iter().position(|known| *known == position).unwrap_or(self.positions.len());
        let Ok(index) = u8::try_from(index) else { return 0 };
        if usize::from(index) == self.positions.len() {
            self.positions.push(position);
        }
        index
    }

    /// Raises a finding about a page. `example` is called only for the finding's first page.
    pub fn add_page(&mut self, finding: Finding, page: &str, example: impl FnOnce() -> Sentence) -> io::Result<()> {
        self.wordings.entry(finding).or_default().example.get_or_insert_with(example);
        self.add_late(&ReferenceText::bare(finding, page, page))
    }

    /// Raises a finding at an internal link, after the file has been read once.
    pub fn add_internal_link(&mut self, finding: Finding, link: &Link<'_>) -> io::Result<()> {
        let mut chunk = ChunkReferences::default();
        chunk.add(finding, link)?;
        self.append(&mut chunk, |_| HostId::default())
    }

    /// Raises a finding at a backlink, whose broken URL is `target`.
    pub fn add_backlink(&mut self, link: &RawLink<'_>, target: &str) -> io::Result<()> {
        let finding = Finding::BrokenBacklink;
        self.wordings
            .entry(finding)
            .or_default()
            .example
            .get_or_insert_with(|| say!("{} on {}", quote(link.url), quote(link.source)));
        let bare = ReferenceText::bare(finding, link.source, target);
        self.add_late(&ReferenceText {
            anchor: link.anchor.into(),
            url: link.url.into(),
            row_type: "Backlink".into(),
            ..bare
        })
    }

    /// An old URL is its own page, so that a later check can tell whether it was looked at again.
    pub fn add_old_url(&mut self, finding: Finding, old_url: &OldUrl) -> io::Result<()> {
        self.add_late(&ReferenceText {
            line: Some(old_url.line),
            url: (&old_url.url).into(),
            row_type: "Old URL".into(),
            suggested: old_url.expected.as_deref().unwrap_or_default().into(),
            status: old_url.status,
            ..ReferenceText::bare(finding, &old_url.url, &old_url.url)
        })
    }

    /// Adds a reference that stands on no row of this file.
    fn add_late(&mut self, text: &ReferenceText<'_>) -> io::Result<()> {
        self.references.push(Reference {
            finding: text.finding,
            url: Key::of(&text.target),
            page: Key::of(&text.source),
            is_own: true,
            names_page: false,
            depends_on_page: false,
            host: HostId::default(),
            kind: RowKind::Hyperlink,
            status: text.status,
            position: 0,
            offset: self.texts.push(text)?,
        });
        Ok(())
    }

    /// Sets the count and the message of a finding, where its references cannot give them.
    pub fn describe(&mut self, finding: Finding, count: u64, message: Sentence) {
        self.wordings.entry(finding).or_default().message = Some((count, message));
    }
}

//! Causes as they are shown.

use std::io;

use serde::{Serialize, Serializer};

use super::bundles::{Bundles, CauseKind};
use super::{first, sorter};
use crate::audit::findings::issues::Issue;
use crate::audit::findings::table::Finding;
use crate::audit::result::Audit;

const EXAMPLES: usize = 5;

#[derive(Debug, Serialize)]
pub struct Cause<'a> {
    pub finding: Finding,
    pub severity: &'static str,
    pub kind: CauseKind,
    pub subject: String,
    pub issues: u64,
    pub references: u64,
    pub pages: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clicks: Option<u64>,
    /// Its first few issues. There is at least one.
    #[serde(rename = "urls", serialize_with = "as_urls")]
    pub examples: Vec<Issue>,
    /// The numbers of all its issues, for [`Audit::issues_numbered`].
    #[serde(skip)]
    pub members: &'a [u32],
}

fn as_urls<S: Serializer>(issues: &[Issue], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(issues.iter().map(|issue| &issue.url))
}

impl Audit {
    /// Ordered like the issues.
    pub fn causes(&self) -> io::Result<impl ExactSizeIterator<Item = io::Result<Cause<'_>>>> {
        self.causes_numbered(0..self.bundles()?.all.len())
    }

    /// The finding of each cause, in their order.
    pub fn cause_findings(&self) -> io::Result<impl ExactSizeIterator<Item = Finding>> {
        Ok(self.bundles()?.all.iter().map(|bundle| bundle.finding))
    }

    pub fn causes_to_fix_first(&self) -> io::Result<Vec<Cause<'_>>> {
        self.causes_numbered(first::pick(&self.bundles()?.all).into_iter())?.collect()
    }

    /// Each issue with the number of its cause.
    pub fn issues_with_causes(&self) -> io::Result<impl Iterator<Item = io::Result<Issue>>> {
        let causes = &self.bundles()?.of_issue;
        Ok(self.issues()?.zip(causes).map(|(issue, cause)| Ok(Issue { cause: Some(*cause), ..issue? })))
    }

    /// Worked out only for an output that shows them.
    fn bundles(&self) -> io::Result<&Bundles> {
        if let Some(bundles) = self.bundles.get() {
            return Ok(bundles);
        }
        let bundles = sorter::sort(self)?;
        Ok(self.bundles.get_or_init(|| bundles))
    }

    /// By their places among all causes.
    pub fn causes_numbered(
        &self,
        numbers: impl ExactSizeIterator<Item = usize>,
    ) -> io::Result<impl ExactSizeIterator<Item = io::Result<Cause<'_>>>> {
        let (bundles, mut show) = (self.bundles()?, self.issue_reader()?);
        Ok(numbers.map(move |number| {
            let bundle = &bundles.all[number];
            let members = bundles.members_of(bundle);
            let examples = members.iter().take(EXAMPLES).map(|issue| show(&self.groups[*issue as usize]));
            let examples: Vec<Issue> = examples.collect::<io::Result<_>>()?;
            Ok(Cause {
                finding: bundle.finding,
                severity: bundle.finding.severity().as_str(),
                kind: bundle.kind,
                subject: bundle.subject.as_deref().unwrap_or(&examples[0].url).to_owned(),
                issues: members.len() as u64,
                references: bundle.references,
                pages: self.pages_holding(members).len() as u64,
                clicks: self.clicks_on(members),
                examples,
                members,
            })
        }))
    }
}

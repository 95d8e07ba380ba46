//! A request that is unpacked and planned, but not yet counted.

use std::collections::BTreeMap;
use std::io;

use super::plan::{Inherited, Plan, PlannedDocument};
use super::probe::{Probed, probe};
use super::request::{Content, Request};
use super::site::SiteNames;
use crate::budget::Budget;
use crate::link::Site;
use crate::read::{Command, Format, Naming, Options, Origin, SurveyExtent};
use crate::report::Failure;
use crate::words::{FrontEnd, Note, Stop, counted};
use crate::{audit, say};

pub struct Opened {
    pub(super) plan: Plan,
    pub(super) options: Options,
    pub(super) front_end: FrontEnd,
    command: Option<Command>,
    follow_up: Option<Options>,
    /// When a kept crawl is counted again, only the document at this index of [`Plan::reported`] gets a report.
    only_reported: Option<usize>,
    /// A list is recognised from its first lines. If later lines prove that wrong, this request is opened again.
    retry: Option<Request>,
}

/// A front end answers every request on its own terms, such as its usual format and the operator's defaults.
#[derive(Debug, Clone)]
pub struct Terms {
    /// This format is used unless the request names one.
    pub usual_format: Format,
    /// The request's own options win over these, which the operator has set.
    pub defaults: Options,
    /// If the request is run again for a button or a question, these are the options that are asked for now. Only the
    /// rules among them change what is remembered.
    pub rerun: Option<Options>,
    /// The answer can be written as HTML too, whatever its format.
    pub also_as_html: bool,
    /// The answer's readers did not send the request. They can give no option, and are told of no rule.
    pub is_for_others: bool,
}

impl Terms {
    pub fn new(usual_format: Format) -> Self {
        Self { usual_format, defaults: Options::default(), rerun: None, also_as_html: false, is_for_others: false }
    }
}

impl Opened {
    pub fn new(request: Request, budget: &Budget) -> io::Result<Self> {
        let retry = matches!(request.content, Content::Files(_)).then(|| request.clone());
        Ok(Self { retry, ..Self::with_extent(request, SurveyExtent::Start, budget)? })
    }

    /// Opens files of which only the first document named `name` gets a report. The others are its companions.
    pub(super) fn with_one_report(request: Request, name: Origin, budget: &Budget) -> io::Result<Self> {
        let mut opened = Self::with_extent(request, SurveyExtent::Whole, budget)?;
        opened.plan.passed_over.clear();
        let only_reported = opened.plan.reported().position(|entry| *origin_of(entry) == name);
        Ok(Self { only_reported, ..opened })
    }

    /// Returns the documents that get a report or an error of their own.
    pub(super) fn reported(&self) -> impl Iterator<Item = &Result<PlannedDocument, Failure>> {
        let is_wanted = |place: usize| self.only_reported.is_none_or(|only| only == place);
        self.plan.reported().enumerate().filter(move |(place, _)| is_wanted(*place)).map(|(_, entry)| entry)
    }

    /// Opens the request again with every list surveyed whole. Returns `None` if that was done already.
    pub(super) fn opened_again(&self, budget: &Budget) -> io::Result<Option<Self>> {
        let Some(request) = self.retry.clone() else { return Ok(None) };
        budget.start_over();
        Self::with_extent(request, SurveyExtent::Whole, budget).map(Some)
    }

    fn with_extent(request: Request, extent: SurveyExtent, budget: &Budget) -> io::Result<Self> {
        let Request { content, front_end, site, answered_site, options, earlier_settings, notes } = request;
        let items = probe(content.open(site.as_ref().or(answered_site.as_ref()), extent, budget)?, budget)?;
        let command = items.first().and_then(Probed::command);
        let follow_up = items.first().and_then(Probed::follow_up);
        let named = SiteNames { flag: site, ..SiteNames::default() };
        let inherited = Inherited { named, answered_site, options, earlier_settings, notes, front_end };
        let mut plan = Plan::default();
        plan.add(items, &inherited, budget)?;
        let options = inherited.options;
        Ok(Self { plan, options, front_end, command, follow_up, only_reported: None, retry: None })
    }

    /// Splits the files by the site that each is about. The key `None` has the files that `group_of` does not place.
    ///
    /// The parts go to different people, so no part holds a name or a word of another part's files.
    pub fn split<K: Ord>(
        self,
        group_of: impl Fn(&Site) -> Option<K>,
        budget: &Budget,
    ) -> io::Result<BTreeMap<Option<K>, Self>> {
        let Self { plan, options, front_end, .. } = self;
        let mut plans: BTreeMap<Option<K>, Plan> = BTreeMap::new();
        let unread_files =
            plan.passed_over.iter().filter(|failure| failure.origin.file_name().is_some()).count() as u64;
        for mut entry in plan.entries {
            let mut group = None;
            if let Ok(planned) = &mut entry {
                group = settle_site(planned, budget)?.as_ref().and_then(&group_of);
                let note = say!("Passed over {} of the same mail, without links.", counted(unread_files, "other file"));
                planned.notes.extend((group.is_some() && unread_files > 0).then(|| Note::routine(note)));
            }
            plans.entry(group).or_default().entries.push(entry);
        }
        if plans.is_empty() || plans.contains_key(&None) {
            plans.entry(None).or_default().passed_over = plan.passed_over;
        }
        let part = |plan: Plan| Self {
            plan,
            options: options.clone(),
            front_end,
            command: None,
            follow_up: None,
            only_reported: None,
            retry: None,
        };
        Ok(plans.into_iter().map(|(group, plan)| (group, part(plan))).collect())
    }

    /// Drops the rules and questions, because a robot's mail must not accept an issue or narrow what others get.
    #[must_use]
    pub fn without_follow_up(mut self) -> Self {
        self.plan.entries.iter_mut().flatten().for_each(|planned| planned.options.drop_follow_up());
        self
    }

    /// Returns the command that the request gives instead of links to count.
    pub fn command(&self) -> Option<&Command> {
        self.command.as_ref()
    }

    /// Returns the options of a request that has no links, and accepts an issue or asks about an earlier request.
    pub fn follow_up(&self) -> Option<&Options> {
        self.follow_up.as_ref()
    }

    /// Returns the site that the message's own domain line names. A line below prose may be a signature, and does not
    /// count.
    pub fn named_site(&self) -> Option<&Site> {
        let line = self.plan.documents().next()?.document.head.domain.as_ref()?;
        (!line.is_below_prose).then_some(&line.site)
    }

    /// Returns whether the request is more than a command, a follow-up or words without links.
    pub fn is_to_be_counted(&self) -> bool {
        self.command.is_none() && self.follow_up.is_none() && self.plan.documents().next().is_some()
    }

    /// Returns whether the request has a file that may hold links, or a list under its domain. A signature's links are
    /// neither.
    pub fn brings_links(&self) -> bool {
        self.plan.entries.iter().any(|entry| match entry {
            Ok(PlannedDocument { document, .. }) => {
                let head = &document.head;
                let names_site = head.domain.as_ref().is_some_and(|line| line.naming != Naming::Url);
                document.origin.file_name().is_some() || (names_site && head.has_links)
            }
            Err(failure) => failure.origin.file_name().is_some(),
        })
    }

    /// Returns the names of the request's documents, in order.
    pub fn names(&self) -> Vec<&str> {
        let passed_over = self.plan.passed_over.iter().map(|failure| &failure.origin);
        self.plan.entries.iter().map(origin_of).chain(passed_over).map(Origin::name).collect()
    }
}

fn origin_of(entry: &Result<PlannedDocument, Failure>) -> &Origin {
    entry.as_ref().map_or_else(|failure| &failure.origin, |planned| &planned.document.origin)
}

/// Returns the site of a document. The rows decide, since a subject or a domain line may be about another file of the mail.
fn settle_site(planned: &mut PlannedDocument, budget: &Budget) -> io::Result<Option<Site>> {
    let Ok(own) = Stop::split(audit::own_site(&planned.document, budget))? else {
        return Ok(planned.site.as_ref().map(|(site, _)| site.clone()));
    };
    planned.site.take_if(|(named, _)| named.host() != own.host());
    Ok(Some(own))
}

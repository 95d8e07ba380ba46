//! Words what became of each problem since an earlier crawl: new, worse, fixed, better, or still open.

use chrono::{Datelike, NaiveDate};

use super::issues::{card, short_name, status};
use super::names::ProblemName;
use super::{SHOWN, and_more, counted_clauses};
use crate::audit::{Audit, IssueChanges, ProblemChange, ProblemState};
use crate::report::model::{Answer, Compared, Report};
use crate::report::section::{Body, Section};
use crate::say;
use crate::words::{Sentence, counted};

const MOST_NAMED_AS_OPEN: u64 = 2;

/// A report together with its changes since an earlier crawl, which was either remembered or sent along.
pub struct News<'a> {
    pub audit: &'a Audit,
    pub changes: &'a IssueChanges,
    /// These words follow "since", such as "7 Dec" or "the earlier file".
    pub since: String,
    /// The two crawls differ in their links, whatever became of the problems.
    pub have_links_changed: bool,
}

impl<'a> News<'a> {
    pub fn of_report(report: &'a Report, answer: &Answer) -> Option<Self> {
        let (audit, since) = (&report.audit, report.since.as_ref()?);
        Some(Self {
            audit,
            changes: &since.progress,
            since: short_date(since.earlier.observed_at.date, answer.date_of(report)),
            have_links_changed: since.earlier.counts != audit.totals.counts || !since.progress.moved.is_empty(),
        })
    }

    pub fn of_comparison(compared: &'a Compared) -> Self {
        let dates = compared.before.observed_at.zip(compared.after.observed_at);
        Self {
            audit: &compared.after.audit,
            changes: &compared.changes.progress,
            since: dates.map_or("the earlier file".to_owned(), |(before, after)| short_date(before.date, after.date)),
            have_links_changed: compared.changes.added.total + compared.changes.removed.total > 0,
        }
    }

    /// Returns clauses such as "1 problem is new" and "2 were fixed". There are none if no problem has changed.
    pub fn clauses(&self) -> Vec<Sentence> {
        let counts = self.changes.problems.counts;
        let not_larger = self.spread_without_growing();
        let states = [
            (counts.new, "is new", "are new"),
            (counts.worse - not_larger, "got worse", "got worse"),
            (not_larger, "turned up in new places", "turned up in new places"),
            (counts.fixed, "was fixed", "were fixed"),
            (counts.better, "got better", "got better"),
        ];
        counted_clauses("problem", &states)
    }

    /// Counts the problems that have new links, but no more links than before. To call them worse would be a false alarm.
    fn spread_without_growing(&self) -> u64 {
        let spread = self.changes.problems.in_state(ProblemState::Worse);
        spread.filter(|problem| problem.steps.fixed >= problem.steps.new).count() as u64
    }

    /// Lists the problems that are new, worse, fixed, better or unchecked, and says how many are still open.
    pub fn sections(&self) -> Vec<Section> {
        let counts = self.changes.problems.counts;
        let [new, worse, _] = numbered(self.changes);
        let more_worse = counts.worse - worse.len() as u64;
        let more_worse =
            (more_worse > 0).then(|| say!("And {} turned up in new places.", counted(more_worse, "more problem")));
        let still_open = (counts.new + counts.worse > 0 && counts.open > 0).then(|| self.still_open());
        let worse_title = if self.spread_without_growing() == 0 { "Worse" } else { "In new places" };
        let problems = &self.changes.problems;
        let in_state = |state: ProblemState| problems.in_state(state).collect();
        let (replaced, unseen) = problems.in_state(ProblemState::Unchecked).partition(|problem| problem.is_replaced);
        vec![
            self.cards(format!("New since {}", self.since), &new, 1),
            Section::paragraphs("", and_more(counts.new - new.len() as u64, "new problem")),
            self.cards(format!("{worse_title} since {}", self.since), &worse, 1 + new.len()),
            Section::paragraphs("", more_worse),
            self.list_of_names(&format!("Fixed since {}", self.since), in_state(ProblemState::Fixed), counts.fixed),
            self.list_of_names("Better, but not yet fixed", in_state(ProblemState::Better), counts.better),
            self.list_of_names("Now wrong in another way", replaced, problems.replaced),
            self.list_of_names(
                "Not in this crawl, so we cannot tell if fixed",
                unseen,
                counts.unchecked - problems.replaced,
            ),
            Section::paragraphs("", still_open),
        ]
    }

    fn still_open(&self) -> Sentence {
        let problems = &self.changes.problems;
        if problems.counts.open > MOST_NAMED_AS_OPEN {
            return say!("Still open: {}.", counted(problems.counts.open, "problem"));
        }
        let names = problems.in_state(ProblemState::Open).map(|problem| short_name(&problem.cause, &self.audit.site));
        say!("Still open: {}.", Sentence::join(names, ", and "))
    }

    /// Lists the older problems that follow the new and worse ones. Returns `None` if no problem is new or worse.
    pub fn then_fix(&self) -> Option<Section> {
        let [new, worse, older] = numbered(self.changes);
        let before = new.len() + worse.len();
        (before > 0).then(|| self.cards("Then fix".to_owned(), &older, before + 1).folded())
    }

    fn cards(&self, title: String, problems: &[&ProblemChange], numbered_from: usize) -> Section {
        let card_of = |problem: &&ProblemChange| {
            let mut card = card(&problem.cause, self.audit);
            if problem.state == ProblemState::Worse {
                let fixed =
                    (problem.steps.fixed > 0).then(|| say!(" {}", how_many(problem, problem.steps.fixed, "fixed")));
                card.detail = say!("{}{} {}", how_it_got_worse(problem), fixed, card.detail);
            }
            card
        };
        Section { numbered_from, ..Section::new(title, Body::Problems(problems.iter().map(card_of).collect())) }
    }

    fn list_of_names(&self, title: &str, problems: Vec<&ProblemChange>, all: u64) -> Section {
        let line = |problem: &ProblemChange| {
            let name = ProblemName::new(&problem.cause).title(|url| self.audit.site.short_url(url));
            match problem.state {
                ProblemState::Better => {
                    say!("{}{}. {}", name, status(&problem.cause), how_many(problem, problem.steps.fixed, "fixed"))
                }
                _ => name,
            }
        };
        let more = all - problems.len().min(SHOWN) as u64;
        let more = (more > 0).then(|| say!("And {}", counted(more, "more problem")));
        Section::bullets(title, problems.into_iter().take(SHOWN).map(line).chain(more))
    }
}

/// Returns the problems that a reply numbers: the new ones, the worse ones, and older ones in the places that are left.
pub fn numbered(changes: &IssueChanges) -> [Vec<&ProblemChange>; 3] {
    let mut places = SHOWN;
    let mut take = |states: &[ProblemState]| {
        let wanted = changes.problems.listed.iter().filter(|problem| states.contains(&problem.state));
        let problems: Vec<&ProblemChange> = wanted.take(places).collect();
        places -= problems.len();
        problems
    };
    [take(&[ProblemState::New]), take(&[ProblemState::Worse]), take(&[ProblemState::Better, ProblemState::Open])]
}

/// Says how a problem got worse. One that spreads to new links is worse even if it has shrunk, so the words give its
/// earlier size.
fn how_it_got_worse(problem: &ProblemChange) -> Sentence {
    let steps = problem.steps;
    let before = counted(steps.fixed + steps.open + steps.unchecked, problem.cause.finding.definition().subject.noun());
    let new = how_many(problem, steps.new, "new");
    say!("It was {}. {}", before, new)
}

/// Returns a sentence such as "4 links are new."
fn how_many(problem: &ProblemChange, count: u64, state: &str) -> Sentence {
    let noun = problem.cause.finding.definition().subject.noun();
    say!("{} {} {}.", counted(count, noun), if count == 1 { "is" } else { "are" }, state)
}

/// Returns a date such as "7 Dec". The year is added if the later crawl is in another year.
fn short_date(then: NaiveDate, now: NaiveDate) -> String {
    then.format(if then.year() == now.year() { "%-d %b" } else { "%-d %b %Y" }).to_string()
}

//! One owner's history, for the length of one request. It runs on a blocking thread, and only reads the store.

use std::collections::BTreeSet;
use std::io;
use std::rc::Rc;
use std::sync::Arc;

use linktally_engine::answer::{self, Opened, Terms};
use linktally_engine::budget::Budget;
use linktally_engine::history::overview::{self, SiteLine};
use linktally_engine::history::{Edit, HistoryReader, Holds, Ledger, Place, SiteEdit};
use linktally_engine::read::Options;
use linktally_engine::report::Answer;
use linktally_engine::say;
use linktally_engine::words::{FrontEnd, Outcome, Problem, Sentence, quote, some_of};

use super::History;
use super::changes::Changes;
use super::room::LeftOut;
use super::rows::StoredHistory;

const NAMED_SITES: usize = 3;
const HOW_TO_MAKE_ROOM: &str = "Forget a site that you no longer need, or ask the operator for more room.";

pub struct OwnerHistory {
    pub(super) shared: History,
    pub(super) rows: Rc<StoredHistory>,
    pub ledger: Ledger,
    /// This is `None` for a route's client, who is not told what is remembered.
    pub how_to_forget: Option<HowToForget>,
    /// The request has reports on these sites.
    sites: BTreeSet<String>,
}

/// A reply tells its reader how to have a site forgotten, and the way differs between the page and the bots.
#[derive(Clone, Copy)]
pub enum HowToForget {
    ByCommand,
    OnThePage,
}

impl OwnerHistory {
    pub fn new(history: &History, owner: &str, received_at: i64) -> Self {
        let rows = Rc::new(StoredHistory::new(Arc::clone(&history.store), history.teams.circle_of(owner)));
        let ledger = Ledger::new(rows.clone(), Place::Service, received_at);
        Self {
            shared: history.clone(),
            rows,
            ledger,
            how_to_forget: Some(HowToForget::ByCommand),
            sites: BTreeSet::new(),
        }
    }

    pub fn is_turned_off(&self) -> bool {
        self.shared.settings.keep_days == 0
    }

    /// Counts a request, compares its reports with those before them, and gathers the edits that it asks for.
    pub fn answer(&mut self, opened: &Opened, terms: Terms, budget: &Budget) -> io::Result<Answer> {
        let answer = match self.is_turned_off() {
            true => opened.answer(&terms, budget)?,
            false => opened.answer_with(&mut self.ledger, &terms, budget)?,
        };
        self.conclude(answer)
    }

    /// Counts a site's kept crawl or backlink export again. Returns `None` if no such file is kept.
    pub fn answer_about(
        &mut self,
        subject: (&str, Holds),
        asked: Options,
        terms: (FrontEnd, Terms),
        budget: &Budget,
    ) -> io::Result<Option<Answer>> {
        let answer = answer::answer_about(&mut self.ledger, subject, asked, terms, budget)?;
        answer.map(|answer| self.conclude(answer)).transpose()
    }

    fn conclude(&mut self, mut answer: Answer) -> io::Result<Answer> {
        self.sites.extend(answer.all_reports_mut().map(|report| report.audit.site.host().to_owned()));
        let left_out = self.make_room()?;
        if left_out == LeftOut::Nothing {
            self.tell_of_new_sites();
            return Ok(answer);
        }
        for report in answer.all_reports_mut() {
            report.for_history.is_left_out = true;
            report.for_history.is_new_entry = false;
        }
        let what = match left_out {
            LeftOut::EntriesAndRules => {
                self.ledger.told.clear();
                "nothing of this request is remembered, and its rules hold for this reply alone"
            }
            LeftOut::Entries | LeftOut::Nothing => "this file is not remembered",
        };
        self.ledger.told.push(say!("This history is full, so {}. {}", what, HOW_TO_MAKE_ROOM));
        Ok(answer)
    }

    fn tell_of_new_sites(&mut self) {
        let sites = std::mem::take(&mut self.ledger.new_sites);
        let (Some(first), Some(how_to_forget)) = (sites.first(), self.how_to_forget) else { return };
        let undo = match how_to_forget {
            HowToForget::OnThePage => say!("To undo that, sign in on the page, open the site and choose Forget."),
            HowToForget::ByCommand => say!("{} undoes that.", quote(&format!("forget: {first}"))),
        };
        self.ledger.told.push(say!(
            "I now remember {} and keep its latest crawl, to say what changed next time. {}",
            some_of(sites.iter().take(NAMED_SITES), sites.len() as u64),
            undo
        ));
    }

    /// Adds and removes rules as a person wrote them. A refusal leaves the rules as they were.
    pub fn change_rules(&mut self, site: &str, added: &[String], removed: &[String]) -> Outcome<()> {
        self.ledger.change_rules(site, added, removed)?;
        if self.make_room()? == LeftOut::Nothing {
            return Ok(());
        }
        self.ledger.edits.clear();
        Err(Problem::too_large(say!("This history is full, so the rule is not kept. {}", HOW_TO_MAKE_ROOM)).into())
    }

    /// Asks for all that is stored of a site to be deleted. Returns false if nothing is stored.
    pub fn forget(&mut self, site: &str) -> io::Result<bool> {
        let is_known = self.has_stored(site)?;
        if is_known {
            self.ledger.edit(site, Edit::Forget);
        }
        Ok(is_known)
    }

    pub(super) fn has_stored(&self, site: &str) -> io::Result<bool> {
        Ok(self.ledger.knows(site)? || self.rows.has_results(site)?)
    }

    /// Asks for one entry to be deleted. Returns whether the site has such an entry.
    pub fn delete_entry(&mut self, site: &str, id: i64) -> io::Result<bool> {
        let is_known = self.rows.entries(site)?.iter().any(|entry| entry.id == id);
        if is_known {
            self.ledger.edit(site, Edit::DeleteEntry(id));
        }
        Ok(is_known)
    }

    /// Returns the sites that have an entry, in the order of their names.
    pub fn site_names(&self) -> io::Result<Vec<String>> {
        self.rows.site_names()
    }

    /// Returns the site that a question is about if it names none: the site of the sender's own last entry, or else the
    /// only site.
    pub fn last_site(&self) -> io::Result<Option<String>> {
        match self.rows.last_own_site()? {
            Some(site) => Ok(Some(site)),
            None => Ok(<[String; 1]>::try_from(self.site_names()?).ok().map(|[only]| only)),
        }
    }

    /// Returns the owner's sites. The sites that need attention come first.
    pub fn overview(&mut self) -> io::Result<Vec<SiteLine>> {
        let mut lines = Vec::new();
        for site in self.site_names()? {
            // Each site has a ledger of its own, so that only one site's rules are in memory at a time.
            let ledger = Ledger::new(self.rows.clone(), Place::Service, self.ledger.received_at);
            lines.extend(ledger.site_line(&site)?);
            self.ledger.edits.extend(ledger.into_edits());
        }
        self.mark_overdue(&mut lines)?;
        overview::sort(&mut lines);
        Ok(lines)
    }

    /// Marks the site of each overdue route that the owner is, or shares a team with. A site with no entry gets a line.
    fn mark_overdue(&self, lines: &mut Vec<SiteLine>) -> io::Result<()> {
        let circle = &self.rows.circle;
        for route in self.rows.overdue_routes()? {
            let site = route.site_or_name();
            if !circle.owners_of(site).any(|owner| owner == route.owner) {
                continue;
            }
            // A route also takes the crawls of its site's www version, and one with no site takes any.
            let is_its_site = |line: &SiteLine| {
                route.site.is_none() || line.site.trim_start_matches("www.") == site.trim_start_matches("www.")
            };
            if !lines.iter().any(is_its_site) {
                lines.push(SiteLine::without_entries(site.to_owned()));
            }
            lines.iter_mut().filter(|line| is_its_site(line)).for_each(|line| line.is_overdue = true);
        }
        Ok(())
    }

    /// Takes the sentences that the reply must say about the changes.
    pub fn take_told(&mut self) -> Vec<Sentence> {
        std::mem::take(&mut self.ledger.told)
    }

    /// Returns the edits to commit. `report` names the payload that holds the request's report.
    pub fn into_changes(self, report: Option<String>) -> Changes {
        let edits: Vec<SiteEdit> = self.ledger.into_edits();
        Changes { circle: self.rows.circle.clone(), edits, seen: self.rows.seen.take(), report, sites: self.sites }
    }
}

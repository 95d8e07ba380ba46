//! One owner's history, for the length of one request. It runs on a blocking thread.

use linktally_engine::answer::{Opened, Terms};
use linktally_engine::budget::Budget;
use linktally_engine::history::Ledger;
use linktally_engine::read::Remembered;
use linktally_engine::report::Answer;
use linktally_engine::words::Sentence;
use tokio::runtime::Handle;

use super::changes::Changes;
use super::rows;
use super::shared::History;

pub struct Memory {
    pub(super) history: History,
    /// Empty until [`Self::lock`].
    pub(super) ledger: Ledger,
    pub(super) changes: Changes,
    pub(super) told: Vec<Sentence>,
    pub undo: Undo,
    pub trust: Trust,
    /// What the request would have done with more trust, each worded to follow "To".
    pub held_back: Vec<Sentence>,
}

/// How whoever gets the reply can have a site forgotten.
#[derive(Clone, Copy)]
pub enum Undo {
    ByCommand,
    ThroughTheOperator,
    OnThePage,
}

/// What a request may change. Anyone can write another's address on a mail, so the rest waits for a confirming reply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    Everything,
    /// It may add crawls and set their options, but may neither forget a site nor accept an issue.
    Crawls,
    Nothing,
}

impl Memory {
    pub fn new(history: &History, owner: &str, received_at: i64) -> Self {
        let changes = Changes { circle: history.teams.circle_of(owner), ..Changes::default() };
        Self {
            history: history.clone(),
            ledger: Ledger::new(Vec::new(), received_at),
            changes,
            told: Vec::new(),
            undo: Undo::ByCommand,
            trust: Trust::Everything,
            held_back: Vec::new(),
        }
    }

    /// Counts a request, compares its reports with those before them, and remembers them.
    pub fn answer(&mut self, opened: &Opened, terms: Terms, budget: &Budget) -> anyhow::Result<Answer> {
        if self.history.settings.keep_days == 0 {
            return Ok(opened.answer(&terms, budget)?);
        }
        let remembered = self.site_options()?;
        let mut answer = opened.answer(&Terms { remembered: Some(remembered.clone()), ..terms }, budget)?;
        self.remember(&mut answer, &remembered)?;
        Ok(answer)
    }

    /// What the reply must say of the changes.
    pub fn take_told(&mut self) -> Vec<Sentence> {
        std::mem::take(&mut self.told)
    }

    /// `report` names the payload that holds the request's report.
    pub fn into_changes(self, report: Option<String>) -> Changes {
        Changes { entries: self.ledger.added, report, ..self.changes }
    }

    pub(super) fn lock(&mut self) -> sqlx::Result<()> {
        if self.changes.lock.is_none() {
            self.changes.lock = Some(wait_for(self.history.lock(&self.changes.circle)));
            self.ledger.entries = wait_for(rows::entries(&self.changes.circle, &self.history.store))?;
        }
        Ok(())
    }

    pub(super) fn site_options(&self) -> sqlx::Result<Remembered> {
        wait_for(rows::site_options(&self.changes.circle, &self.history.store))
    }
}

pub(super) fn wait_for<T>(query: impl Future<Output = T>) -> T {
    Handle::current().block_on(query)
}

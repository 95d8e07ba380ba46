//! One owner's history, for the length of one request. It runs on a blocking thread.

use linktally_engine::answer::{Opened, Terms};
use linktally_engine::budget::Budget;
use linktally_engine::history::Ledger;
use linktally_engine::read::{Remembered, SiteOptions};
use linktally_engine::report::Answer;
use linktally_engine::words::Sentence;
use tokio::runtime::Handle;

use super::changes::{Changes, rules_in};
use super::rows;
use super::shared::History;

pub struct Memory {
    pub(super) history: History,
    /// Empty until [`Self::lock`].
    pub(super) ledger: Ledger,
    pub(super) changes: Changes,
    pub(super) told: Vec<Sentence>,
    pub undo: Undo,
    pub confirmation: Confirmation,
}

/// How whoever gets the reply can have a site forgotten.
#[derive(Clone, Copy)]
pub enum Undo {
    ByCommand,
    ThroughTheOperator,
    OnThePage,
}

/// Whether the sender is known to be the owner.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Confirmation {
    Needless,
    /// Anyone can write another's address on a mail, so `forget` and `accept` wait for a reply.
    Needed,
}

impl Memory {
    pub fn new(history: &History, owner: String, received_at: i64) -> Self {
        let changes = Changes { owner, ..Changes::default() };
        Self {
            history: history.clone(),
            ledger: Ledger::new(Vec::new(), received_at),
            changes,
            told: Vec::new(),
            undo: Undo::ByCommand,
            confirmation: Confirmation::Needless,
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
            self.changes.lock = Some(wait_for(self.history.lock(&self.changes.owner)));
            self.ledger.entries = wait_for(rows::entries(&self.changes.owner, &self.history.store))?;
        }
        Ok(())
    }

    pub(super) fn site_options(&self) -> sqlx::Result<Remembered> {
        let rows = sqlx::query_as("SELECT site, hosts, sections, accept FROM site_options WHERE owner = ?")
            .bind(&self.changes.owner);
        let rows: Vec<(String, String, String, String)> = wait_for(rows.fetch_all(&self.history.store.database))?;
        let words = |text: &str| text.split_whitespace().map(str::to_owned).collect();
        Ok(rows
            .into_iter()
            .map(|(site, old, sections, accept)| {
                (site, SiteOptions { old: words(&old), sections: words(&sections), accept: rules_in(&accept) })
            })
            .collect())
    }
}

pub(super) fn wait_for<T>(query: impl Future<Output = T>) -> T {
    Handle::current().block_on(query)
}

//! One owner's history, for the length of one request. It runs on a blocking thread.

use tokio::runtime::Handle;

use super::changes::Changes;
use super::entry::Entry;
use super::shared::History;
use crate::answer::{OldHosts, Opened};
use crate::limits::Budget;
use crate::read::Format;
use crate::report::{Answer, Reply, Section};

pub struct Memory {
    pub(super) history: History,
    /// When the request arrived.
    pub(super) received_at: i64,
    /// As they will be after the changes. Empty until [`Self::lock`].
    pub(super) entries: Vec<Entry>,
    pub(super) changes: Changes,
    /// What the reply must say of the changes.
    pub(super) told: Vec<String>,
    /// Nobody who gets the reply can send a command.
    pub is_routed: bool,
}

/// Whether the sender is known to be the owner.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Confirmation {
    Needless,
    /// Anyone can write another's address on a mail, so `forget` waits for a reply.
    Needed,
}

impl Memory {
    pub fn new(history: &History, owner: String, received_at: i64) -> Self {
        let changes = Changes { owner, ..Changes::default() };
        Self { history: history.clone(), received_at, entries: Vec::new(), changes, told: Vec::new(), is_routed: false }
    }

    /// Does the request's command, or else counts it.
    pub fn reply(
        &mut self,
        opened: Opened,
        confirmation: Confirmation,
        room: u64,
        budget: &Budget,
    ) -> anyhow::Result<Reply> {
        if let Some(command) = &opened.command {
            return self.obey(command, confirmation);
        }
        let answer = self.answer(opened, budget)?;
        self.reply_to(&answer, room, budget)
    }

    /// Counts a request, compares its reports with those before them, and remembers them.
    pub fn answer(&mut self, mut opened: Opened, budget: &Budget) -> anyhow::Result<Answer> {
        if self.history.settings.keep_days == 0 {
            return Ok(opened.answer(Format::Csv, budget)?);
        }
        let old_hosts = self.old_hosts()?;
        opened.remembered = Some(old_hosts.clone());
        let mut answer = opened.answer(Format::Csv, budget)?;
        self.remember(&mut answer, &old_hosts)?;
        Ok(answer)
    }

    /// `room` is how many bytes of files the channel takes.
    pub fn reply_to(&mut self, answer: &Answer, room: u64, budget: &Budget) -> anyhow::Result<Reply> {
        let mut reply = Reply::new(answer, room, budget.scratch())?;
        reply.append(Section::paragraphs("", self.told.drain(..)));
        Ok(reply)
    }

    pub fn into_changes(self) -> Changes {
        self.changes
    }

    pub(super) fn lock(&mut self) -> sqlx::Result<()> {
        if self.changes.lock.is_none() {
            self.changes.lock = Some(self.history.lock(&self.changes.owner));
            self.entries = wait_for(Entry::all_of(&self.changes.owner, &self.history.store))?;
        }
        Ok(())
    }

    pub(super) fn old_hosts(&self) -> sqlx::Result<OldHosts> {
        let rows = sqlx::query_as("SELECT site, hosts FROM old_hosts WHERE owner = ?").bind(&self.changes.owner);
        let rows: Vec<(String, String)> = wait_for(rows.fetch_all(&self.history.store.database))?;
        Ok(rows.into_iter().map(|(site, hosts)| (site, hosts.split(' ').map(str::to_owned).collect())).collect())
    }
}

pub(super) fn wait_for<T>(query: impl Future<Output = T>) -> T {
    Handle::current().block_on(query)
}

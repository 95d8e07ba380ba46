//! Polls the mailbox. Progress is kept by UID and not by the read flag, since a person may open a mail first.
//!
//! IDLE is left out: async-imap's does not wake for mail that arrived just before it.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::connection::COMMAND_DEADLINE;
use super::imap::{Mailbox, Refused};
use super::letter::{self, Letter, Unfetched};
use super::watch::RouteWatch;
use super::{Mail, policy};
use crate::queue::{self, Arrival, Channel, Liveness, Queue, Setback};
use crate::store::{self, DAY, SECOND, now};
use crate::sync::lock;

const DAY_SECONDS: i64 = DAY / SECOND;
const HEAVY_BYTES: usize = 100_000;
/// A mail is set aside after this many tries, because some servers refuse one mail for ever, or hang up on it.
const FETCH_TRIES: u32 = 5;
/// The connection counts as failing once it has been silent for as long as this many commands may take.
const COMMANDS_UNTIL_SILENT: u32 = 6;

/// The stored record of how far the mailbox has been read. Later releases must keep reading this form.
#[derive(Serialize, Deserialize, Clone, Copy, PartialEq, Eq)]
struct Bookmark {
    /// Mail received before this, in seconds since 1970, is left alone.
    oldest: i64,
    /// The UIDVALIDITY that the UIDs below belong to.
    validity: u32,
    /// Every mail up to this UID is dealt with.
    last: u32,
    /// Mail from this UID on arrived after the first start, whatever any clock says.
    #[serde(default)]
    first_new: Option<u32>,
}

pub async fn run(mail: Arc<Mail>, queue: Queue) {
    if mail.settings.serves_nobody() {
        tracing::warn!("`email.allow` is empty, so nobody is served");
    }
    let interval = Duration::from_secs(mail.settings.poll_seconds.into());
    let liveness = queue.metrics.watch("imap", 2 * interval + COMMANDS_UNTIL_SILENT * COMMAND_DEADLINE);
    let reader = MailboxReader {
        mail: &mail,
        queue: &queue,
        liveness,
        interval,
        done_ahead: BTreeSet::new(),
        failures: BTreeMap::new(),
        watch: RouteWatch::default(),
    };
    queue::run(&queue, &mail, reader.poll()).await;
}

struct MailboxReader<'a> {
    mail: &'a Mail,
    queue: &'a Queue,
    liveness: Arc<Liveness>,
    interval: Duration,
    /// These UIDs are dealt with, but the bookmark cannot pass them until an earlier mail has been fetched.
    done_ahead: BTreeSet<u32>,
    /// For each UID, how often fetching it has failed.
    failures: BTreeMap<u32, u32>,
    watch: RouteWatch,
}

impl MailboxReader<'_> {
    async fn poll(mut self) {
        loop {
            let Err(error) = self.session().await;
            let setback = Setback::passing(error);
            // The delay grows with the worst count of failures, because providers throttle frequent logins. Progress on
            // other mail must not reset it while one mail keeps ending the session.
            let most_of_one_mail = self.failures.values().copied().max().unwrap_or_default();
            let failures = self.liveness.record_failure().max(most_of_one_mail);
            let delay = setback.delay(failures);
            tracing::warn!(retry_in = ?delay, "cannot receive mail: {setback}");
            // After one failure, a crawl that seems overdue may just be waiting in the mailbox. But if the mailbox
            // stays out of reach, `email.notify` must hear that no crawls arrive.
            if failures >= FETCH_TRIES {
                self.watch.check_if_due(&self.mail.settings, self.queue).await;
            }
            tokio::time::sleep(delay).await;
        }
    }

    async fn session(&mut self) -> anyhow::Result<Infallible> {
        let mut bookmark = self.load_bookmark().await?;
        let mut mailbox = Mailbox::open(self.mail).await?;
        tracing::info!("polling the mailbox");
        if bookmark.validity != mailbox.validity {
            // The UIDs have changed, so every mail is looked at again. The stored keys prevent a second reply.
            bookmark = Bookmark { validity: mailbox.validity, last: 0, first_new: mailbox.next_uid, ..bookmark };
            self.done_ahead.clear();
            self.failures.clear();
        }
        let mut saved = None;
        loop {
            let a_day_ago = now() / SECOND - DAY_SECONDS;
            if bookmark.oldest > a_day_ago {
                // The clock was ahead at the first start, so mail was left alone that should not have been.
                bookmark = Bookmark { oldest: a_day_ago, last: 0, ..bookmark };
            }
            let taken = self.take_new_mail(&mut mailbox, &mut bookmark).await;
            if saved != Some(bookmark) {
                self.save_bookmark(bookmark).await?;
                saved = Some(bookmark);
            }
            taken?;
            self.liveness.record_progress();
            self.watch.check_if_due(&self.mail.settings, self.queue).await;
            tokio::time::sleep(self.interval).await;
        }
    }

    fn bookmark_name(&self) -> String {
        let settings = &self.mail.settings;
        format!("mailbox:{}:{}", settings.username(&settings.imap), settings.folder).to_lowercase()
    }

    async fn load_bookmark(&self) -> anyhow::Result<Bookmark> {
        let stored = store::bookmark(&self.queue.store.database, &self.bookmark_name()).await?;
        if let Some(stored) = stored {
            return Ok(serde_json::from_str(&stored)?);
        }
        let first = Bookmark { oldest: now() / SECOND - DAY_SECONDS, validity: 0, last: 0, first_new: None };
        self.save_bookmark(first).await.map(|()| first)
    }

    async fn save_bookmark(&self, bookmark: Bookmark) -> anyhow::Result<()> {
        let value = serde_json::to_string(&bookmark)?;
        Ok(store::set_bookmark(&self.queue.store.database, &self.bookmark_name(), &value).await?)
    }

    /// Takes all new mail. A mail that fails holds the bookmark back until it is set aside, but does not delay the mail
    /// after it.
    async fn take_new_mail(&mut self, mailbox: &mut Mailbox, bookmark: &mut Bookmark) -> anyhow::Result<()> {
        for wanted in std::mem::take(&mut *lock(&self.mail.wanted_again)) {
            if wanted.validity == mailbox.validity {
                self.failures.insert(wanted.uid, 0);
            }
        }
        // The search starts a day early, because the server's day may differ from ours.
        let new = mailbox.new_mail(bookmark.last, bookmark.oldest - DAY_SECONDS, bookmark.first_new).await?;
        let untried =
            new.iter().copied().filter(|uid| !self.done_ahead.contains(uid) && !self.failures.contains_key(uid));
        let mut failing: Vec<u32> = self.failures.keys().copied().collect();
        failing.sort_by_key(|uid| self.failures[uid]);
        let mut taken = Ok(());
        for uid in untried.chain(failing).collect::<Vec<u32>>() {
            taken = self.try_to_take(mailbox, uid, bookmark).await;
            if taken.is_err() {
                break;
            }
        }
        bookmark.last = new.into_iter().take_while(|uid| self.done_ahead.contains(uid)).last().unwrap_or(bookmark.last);
        self.done_ahead.retain(|uid| *uid > bookmark.last);
        taken
    }

    /// Fetches and stores one mail, or counts its failure. Returning an error ends the session.
    async fn try_to_take(&mut self, mailbox: &mut Mailbox, uid: u32, bookmark: &Bookmark) -> anyhow::Result<()> {
        let error = match self.fetch(mailbox, uid, bookmark).await {
            Ok(fetched) => {
                if let Some((letter, raw)) = fetched {
                    self.store(letter, raw).await?;
                    mark_read(mailbox, uid).await?;
                }
                self.liveness.record_progress();
                self.failures.remove(&uid);
                self.done_ahead.insert(uid);
                return Ok(());
            }
            Err(error) => error,
        };
        let failures = self.failures.entry(uid).or_default();
        *failures += 1;
        if *failures >= FETCH_TRIES {
            self.set_aside(Unfetched { uid, validity: mailbox.validity }, &error).await?;
        }
        if !error.is::<Refused>() {
            return Err(error);
        }
        tracing::warn!(uid, "cannot fetch a mail: {error}");
        Ok(())
    }

    /// Returns the letter and the raw mail, or `None` for a mail that gets no reply.
    async fn fetch(
        &self,
        mailbox: &mut Mailbox,
        uid: u32,
        bookmark: &Bookmark,
    ) -> anyhow::Result<Option<(Letter, Vec<u8>)>> {
        let header = mailbox.header(uid).await?;
        let is_new = bookmark.first_new.is_some_and(|first| uid >= first);
        if !is_new && header.received_at.is_some_and(|received| received < bookmark.oldest) {
            tracing::debug!(uid, "left alone: it is from before the first start");
            return Ok(None);
        }
        let mut letter = match policy::admit(&header.bytes, &self.mail.settings) {
            Ok(letter) => letter,
            Err(policy::Ignored { from, why }) => {
                tracing::info!(uid, from, "no reply: {why}");
                self.queue.metrics.count(Channel::Mail.as_str(), "turned_away");
                return Ok(None);
            }
        };
        let too_large = self.queue.settings.limits.check_mail(header.size).err().map(|problem| problem.message);
        letter.refusal = letter.refusal.or(too_large);
        let raw = if letter.refusal.is_some() { header.bytes } else { mailbox.whole(uid, header.size).await? };
        letter.digest = format!("{:x}", Sha256::digest(&raw));
        Ok(Some((letter, raw)))
    }

    async fn store(&self, letter: Letter, raw: Vec<u8>) -> anyhow::Result<()> {
        let arrival = Arrival {
            channel: Channel::Mail,
            // This key never expires, because a mailbox can show old mail again at any time.
            key: format!("{}:{}", Channel::Mail.as_str(), letter.digest),
            is_heavy: raw.len() > HEAVY_BYTES,
            sender: letter.from.to_lowercase(),
            recipient: letter.answer_to.to_lowercase(),
            ..Arrival::default()
        };
        let payload = self.queue.store.new_payload()?;
        payload.write_json(letter::FILE, &letter)?;
        let payload =
            tokio::task::spawn_blocking(move || payload.write(letter::RAW_FILE, &raw).map(|()| payload)).await??;
        Ok(queue::accept(self.queue, arrival, &payload).await?)
    }

    /// Stores a failed request in place of the mail, so that the operator sees it and can ask for another try.
    async fn set_aside(&mut self, mail: Unfetched, error: &anyhow::Error) -> anyhow::Result<()> {
        let payload = self.queue.store.new_payload()?;
        payload.write_json(letter::FILE, &Letter { unfetched: Some(mail), ..Letter::default() })?;
        let arrival = Arrival {
            channel: Channel::Mail,
            key: format!("unfetched:{}", payload.name),
            key_life: Some(Duration::ZERO),
            recipient: format!("UID {}", mail.uid),
            failure: Some(format!("set aside, since it could not be fetched in {FETCH_TRIES} tries: {error:#}")),
            ..Arrival::default()
        };
        queue::accept(self.queue, arrival, &payload).await?;
        tracing::error!(uid = mail.uid, "a mail is set aside: {error:#}");
        self.failures.remove(&mail.uid);
        self.done_ahead.insert(mail.uid);
        Ok(())
    }
}

async fn mark_read(mailbox: &mut Mailbox, uid: u32) -> anyhow::Result<()> {
    match mailbox.mark_read(uid).await {
        Err(error) if error.is::<Refused>() => tracing::warn!(uid, "stored, but not marked as read: {error}"),
        marked => marked?,
    }
    Ok(())
}

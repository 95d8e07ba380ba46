//! Stores requests as they arrive.

use std::time::Duration;

use sqlx::QueryBuilder;

use super::context::{Event, Queue, WorkLane};
use super::{Channel, ReplyKind, State};
use crate::store::{self, MINUTE, Payload, Transaction, millis, now};

/// A request to store.
#[derive(Default)]
pub struct Arrival {
    pub channel: Channel,
    /// A request with the same key is accepted only once.
    pub key: String,
    /// The key is remembered for this long, or for ever if this is `None`.
    pub key_life: Option<Duration>,
    pub sender: String,
    pub recipient: String,
    pub conversation: Option<String>,
    /// The request may take long, so it must not hold up the quick ones.
    pub is_heavy: bool,
    /// The work waits this long, in case more parts of the request follow.
    pub hold: Duration,
    /// This is the id of an earlier request that this one contains. The earlier one is dropped unless work on it has
    /// begun.
    pub replaces: Option<i64>,
    /// This says why the request cannot be worked on. It is then stored only for the operator to see and retry.
    pub failure: Option<String>,
}

/// A request whose payload is still kept.
pub struct Earlier {
    pub id: i64,
    pub payload: Payload,
    pub sender: String,
    /// This is `None` until the request is answered.
    pub reply: Option<ReplyKind>,
}

/// Requests that are stored together, in one commit. Each sees those before it.
pub struct Intake<'a> {
    queue: &'a Queue,
    pub(super) transaction: Transaction,
    accepted: Vec<(i64, Channel, WorkLane)>,
}

/// Once this returns, the request is safe to confirm.
pub async fn accept(queue: &Queue, arrival: Arrival, payload: &Payload) -> sqlx::Result<()> {
    let mut intake = Intake::begin(queue).await?;
    intake.accept(arrival, payload).await?;
    intake.commit().await
}

/// Returns whether [`Intake::is_first_sight`] was told of this key, and still remembers it.
pub async fn has_seen(queue: &Queue, key: &str) -> sqlx::Result<bool> {
    sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM seen WHERE key = ?)")
        .bind(key)
        .fetch_one(&queue.store.database)
        .await
}

impl<'a> Intake<'a> {
    pub async fn begin(queue: &'a Queue) -> sqlx::Result<Self> {
        Ok(Self { queue, transaction: queue.store.begin().await?, accepted: Vec::new() })
    }

    /// Once this returns, the requests are safe to confirm.
    pub async fn commit(self) -> sqlx::Result<()> {
        self.transaction.commit().await?;
        if let Some((last_id, ..)) = self.accepted.last() {
            self.queue.store.seal_up_to(*last_id);
        }
        for (id, channel, lane) in self.accepted {
            tracing::info!(id, channel = channel.as_str(), "accepted");
            self.queue.metrics.count(channel.as_str(), "accepted");
            self.queue.announce(Event::Arrived(channel, lane));
        }
        Ok(())
    }

    /// Remembers a key, and says whether it is new.
    pub async fn is_first_sight(&mut self, key: &str, life: Option<Duration>) -> sqlx::Result<bool> {
        let insert = sqlx::query("INSERT INTO seen VALUES (?, ?) ON CONFLICT DO NOTHING");
        let inserted =
            insert.bind(key).bind(life.map(|life| now() + millis(life))).execute(&mut *self.transaction).await?;
        Ok(inserted.rows_affected() == 1)
    }

    pub async fn has_key_with_prefix(&mut self, prefix: &str) -> sqlx::Result<bool> {
        let any = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM seen WHERE key > ?1 AND key < ?1 || '~')");
        any.bind(prefix).fetch_one(&mut *self.transaction).await
    }

    /// Forgets every key that starts with `prefix`, except `kept`.
    pub async fn forget_keys(&mut self, prefix: &str, kept: &str) -> sqlx::Result<()> {
        let forget = sqlx::query("DELETE FROM seen WHERE key > ?1 AND key < ?1 || '~' AND key != ?2");
        forget.bind(prefix).bind(kept).execute(&mut *self.transaction).await.map(drop)
    }

    /// Does nothing if the arrival's key is known.
    pub async fn accept(&mut self, arrival: Arrival, payload: &Payload) -> sqlx::Result<()> {
        if !self.is_first_sight(&arrival.key, arrival.key_life).await? {
            return Ok(());
        }
        if let Some(replaced) = arrival.replaces {
            let drop_it = sqlx::query(
                "UPDATE requests SET state = 'done', reply = 'none', finished_at = 0 WHERE id = ? AND state = 'waiting'",
            );
            drop_it.bind(replaced).execute(&mut *self.transaction).await?;
        }
        let not_before = self.next_turn(&arrival.sender).await?.max(now() + millis(arrival.hold));
        self.insert(&[(arrival, payload)], not_before).await
    }

    pub(super) async fn insert(&mut self, arrivals: &[(Arrival, &Payload)], not_before: i64) -> sqlx::Result<()> {
        // The room of the reserve is only for the requests that are stored already.
        self.queue.store.hold_reserve()?;
        Payload::save_all(arrivals.iter().map(|(_, payload)| *payload), &mut self.transaction).await?;
        let mut insert = QueryBuilder::new(
            "INSERT INTO requests (channel, sender, recipient, conversation, folder, is_heavy, received_at, not_before,
                 state, last_error, finished_at) ",
        );
        insert.push_values(arrivals, |mut row, (arrival, payload)| {
            row.push_bind(arrival.channel).push_bind(&arrival.sender).push_bind(&arrival.recipient);
            row.push_bind(&arrival.conversation).push_bind(&payload.name).push_bind(arrival.is_heavy);
            row.push_bind(now()).push_bind(not_before);
            row.push_bind(if arrival.failure.is_some() { State::Failed } else { State::Waiting });
            row.push_bind(&arrival.failure).push_bind(arrival.failure.is_some().then(now));
        });
        // One statement numbers its rows in order, and without gaps.
        let last_id = insert.build().execute(&mut *self.transaction).await?.last_insert_rowid();
        for (id, (arrival, _)) in (last_id + 1 - arrivals.len() as i64..).zip(arrivals) {
            let lane = WorkLane { sender: arrival.sender.clone(), is_heavy: arrival.is_heavy };
            self.accepted.extend(arrival.failure.is_none().then_some((id, arrival.channel, lane)));
        }
        Ok(())
    }

    /// Returns the time from which the sender's next request may be worked on, so that no minute has more than
    /// `requests_per_minute`.
    async fn next_turn(&mut self, sender: &str) -> sqlx::Result<i64> {
        let a_rate_ago: Option<i64> = sqlx::query_scalar(
            "SELECT not_before FROM requests WHERE sender = ?1 AND not_before > ?2 ORDER BY not_before DESC LIMIT 1 OFFSET ?3",
        )
        .bind(sender)
        .bind(now() - MINUTE)
        .bind(self.queue.settings.requests_per_minute.saturating_sub(1))
        .fetch_optional(&mut *self.transaction)
        .await?;
        Ok(a_rate_ago.map_or(0, |then| then + MINUTE))
    }

    pub async fn latest_in(&mut self, conversation: &str) -> sqlx::Result<Option<Earlier>> {
        let latest = sqlx::query_scalar("SELECT folder FROM requests WHERE conversation = ? ORDER BY id DESC LIMIT 1");
        let name: Option<Option<String>> = latest.bind(conversation).fetch_optional(&mut *self.transaction).await?;
        let Some(name) = name.flatten() else { return Ok(None) };
        self.with_payload(&name).await
    }

    /// Returns a conversation's commands, and its requests that were counted or may yet be. The latest comes first.
    pub async fn counts_in(&mut self, conversation: &str) -> sqlx::Result<Vec<Earlier>> {
        const MOST: u32 = 20;
        let names = sqlx::query_scalar(
            "SELECT folder FROM requests WHERE conversation = ? AND ifnull(reply, 'counts') = 'counts' ORDER BY id DESC LIMIT ?",
        );
        let names: Vec<Option<String>> = names.bind(conversation).bind(MOST).fetch_all(&mut *self.transaction).await?;
        let mut kept = Vec::new();
        for name in names.into_iter().flatten() {
            kept.extend(self.with_payload(&name).await?);
        }
        Ok(kept)
    }

    pub async fn with_payload(&mut self, name: &str) -> sqlx::Result<Option<Earlier>> {
        let found: Option<(i64, String, Option<ReplyKind>)> = sqlx::query_as(
            "SELECT id, sender, reply FROM requests WHERE folder = ? AND NOT is_forgotten AND NOT (state = 'done' AND finished_at <= ?)",
        )
        .bind(name)
        .bind(now() - millis(self.queue.settings.keep_answered))
        .fetch_optional(&mut *self.transaction)
        .await?;
        let Some((id, sender, reply)) = found else { return Ok(None) };
        let payload = self.queue.store.payload(&mut self.transaction, name.to_owned()).await?;
        Ok(Some(Earlier { id, payload, sender, reply }))
    }

    pub async fn bookmark(&mut self, name: &str) -> sqlx::Result<Option<String>> {
        store::bookmark(&mut *self.transaction, name).await
    }

    pub async fn set_bookmark(&mut self, name: &str, value: &str) -> sqlx::Result<()> {
        store::set_bookmark(&mut *self.transaction, name, value).await
    }
}

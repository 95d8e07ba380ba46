//! Replies, from their commit until their last part is sent.

use serde_json::{Value, json};

use super::adapter::{Composed, Handover, Job};
use super::context::{Event, Queue};
use super::{Channel, history_edits, tasks};
use crate::history::Changes;
use crate::store::{self, Connection, DAY, HOUR, Payload, Store, now};

/// A handover's key must outlive its failed request, which nobody keeps this long.
const HANDOVER_KEY_LIFE: i64 = 90 * DAY;
const FAILURES_UNTIL_OTHERS_PASS: u32 = 4;

#[derive(Debug, sqlx::FromRow)]
pub struct UnsentPart {
    pub request: i64,
    pub number: i64,
    pub folder: String,
    pub file: String,
    /// This is when the request was answered, or when its channel last had an outage, whichever is later.
    pub sendable_since: i64,
}

/// Commits the replies' parts together with the end of their work, and with what they add to history.
pub async fn complete(queue: &Queue, channel: Channel, answered: &[(Job, Composed)]) -> anyhow::Result<()> {
    let mut transaction = queue.store.begin().await?;
    history_edits::check(answered, &mut transaction).await?;
    Payload::save_all(answered.iter().map(|(job, _)| &job.payload), &mut transaction).await?;
    let replies = answered.iter().map(|(job, composed)| json!([job.id, composed.kind, composed.parts.is_empty()]));
    sqlx::query(
        "UPDATE requests SET reply = kind, answered_at = ?1, setbacks = 0, finished_at = iif(sends_nothing, ?1, NULL),
             state = CASE WHEN NOT sends_nothing THEN 'sending' WHEN kind = 'apology' THEN 'failed' ELSE 'done' END,
             last_error = iif(kind = 'apology', coalesce(last_error, 'the service died while working on it'), NULL)
         FROM (SELECT value ->> 0 AS request, value ->> 1 AS kind, value ->> 2 AS sends_nothing FROM json_each(?2))
         WHERE requests.id = request",
    )
    .bind(now())
    .bind(Value::from_iter(replies).to_string())
    .execute(&mut *transaction)
    .await?;
    for (job, composed) in answered {
        add_reply(&mut transaction, channel, job, composed).await?;
    }
    history_edits::record_results(answered, &mut transaction).await?;
    transaction.commit().await?;
    for (job, composed) in answered {
        // The replies are committed, so a failure here must not be taken for theirs.
        if composed.history.iter().any(Changes::delete_anything)
            && let Err(error) = queue.store.purge_deleted_rows().await
        {
            tracing::warn!("cannot shrink the database: {error}");
        }
        if composed.failure.is_some() {
            tracing::error!(id = job.id, "failed, and nobody was told: `linktally queue` says why");
            queue.metrics.count(channel.as_str(), "failed_untold");
        }
        if !composed.parts.is_empty() {
            queue.announce(Event::Answered(channel, job.recipient.clone()));
        }
        for handover in &composed.handovers {
            queue.announce(Event::Answered(handover.channel, handover.recipient.clone()));
        }
    }
    Ok(())
}

async fn add_reply(database: &mut Connection, channel: Channel, job: &Job, composed: &Composed) -> sqlx::Result<()> {
    add_parts(database, job.id, &composed.parts).await?;
    if let Some(failure) = &composed.failure {
        let fail = sqlx::query("UPDATE requests SET state = 'failed', reply = NULL, last_error = ? WHERE id = ?");
        fail.bind(failure).bind(job.id).execute(&mut *database).await?;
    }
    for crawl in &composed.route_crawls {
        crawl.store(database).await?;
    }
    if composed.is_small_talk {
        sqlx::query("UPDATE requests SET is_small_talk = TRUE WHERE id = ?")
            .bind(job.id)
            .execute(&mut *database)
            .await?;
    }
    if let Some(code) = &composed.confirmation_code {
        set_confirmation_code(database, job.id, Some(code)).await?;
    }
    if let Some(confirmed) = composed.confirmed {
        set_confirmation_code(database, confirmed, None).await?;
    }
    for handover in &composed.handovers {
        hand_over(database, handover).await?;
    }
    for (access, payload) in &composed.published {
        tasks::publish(database, access, payload).await?;
    }
    if channel == Channel::Web {
        tasks::refund_unless_counted(database, &job.payload.name, composed.kind).await?;
    }
    for changes in &composed.history {
        history_edits::apply(changes, database).await?;
    }
    Ok(())
}

async fn set_confirmation_code(database: &mut Connection, id: i64, code: Option<&str>) -> sqlx::Result<()> {
    sqlx::query("UPDATE requests SET confirmation_code = ? WHERE id = ?")
        .bind(code)
        .bind(id)
        .execute(database)
        .await
        .map(drop)
}

async fn hand_over(database: &mut Connection, handover: &Handover) -> sqlx::Result<()> {
    let remember = sqlx::query("INSERT INTO seen VALUES (?, ?) ON CONFLICT DO NOTHING").bind(&handover.key);
    if remember.bind(now() + HANDOVER_KEY_LIFE).execute(&mut *database).await?.rows_affected() == 0 {
        return Ok(());
    }
    handover.payload.save(database).await?;
    let inserted = sqlx::query(
        "INSERT INTO requests (channel, sender, recipient, folder, is_heavy, state, reply, received_at, not_before, answered_at)
         VALUES (?1, '', ?2, ?3, FALSE, 'sending', 'counts', ?4, ?4, ?4)",
    )
    .bind(handover.channel)
    .bind(&handover.recipient)
    .bind(&handover.payload.name)
    .bind(now())
    .execute(&mut *database)
    .await?;
    let id = inserted.last_insert_rowid();
    add_parts(database, id, &handover.parts).await?;
    finish_if_sent(database, id).await
}

async fn add_parts(database: &mut Connection, id: i64, parts: &[String]) -> sqlx::Result<()> {
    for (number, file) in (0_i64..).zip(parts) {
        let insert = sqlx::query("INSERT INTO parts (request, number, file) VALUES (?, ?, ?)");
        insert.bind(id).bind(number).bind(file).execute(&mut *database).await?;
    }
    Ok(())
}

pub async fn recipients(store: &Store, channel: Channel) -> sqlx::Result<Vec<String>> {
    let waiting = sqlx::query_scalar(
        "SELECT recipient FROM requests WHERE state = 'sending' AND channel = ? GROUP BY 1 ORDER BY min(id)",
    );
    waiting.bind(channel).fetch_all(&store.database).await
}

/// Returns the recipient's next part. A reply that is begun is finished first, but every few failures move it behind
/// the others.
pub async fn next_part(store: &Store, channel: Channel, recipient: &str) -> sqlx::Result<Option<UnsentPart>> {
    sqlx::query_as(
        "SELECT request, number, folder, file,
             max(answered_at, ifnull((SELECT CAST(value AS INTEGER) FROM bookmarks WHERE name = ?), 0)) AS sendable_since
         FROM requests INDEXED BY requests_sending JOIN parts ON request = id
         WHERE requests.state = 'sending' AND channel = ? AND recipient = ? AND parts.state = 'unsent'
         ORDER BY setbacks / ?, answered_at, id, number LIMIT 1",
    )
    .bind(last_outage(channel))
    .bind(channel)
    .bind(recipient)
    .bind(FAILURES_UNTIL_OTHERS_PASS)
    .fetch_optional(&store.database)
    .await
}

pub async fn replies_in_last_hour(store: &Store, recipient: &str) -> sqlx::Result<u32> {
    let count =
        sqlx::query_scalar("SELECT count(*) FROM requests WHERE recipient = ? AND finished_at > ? AND reply != 'none'");
    count.bind(recipient).bind(now() - HOUR).fetch_one(&store.database).await
}

pub async fn record_setback(store: &Store, part: &UnsentPart, error: &str) -> sqlx::Result<()> {
    let record = sqlx::query("UPDATE requests SET setbacks = setbacks + 1, last_error = ? WHERE id = ?");
    record.bind(error).bind(part.request).execute(&store.database).await.map(drop)
}

/// Returns the name of the bookmark that holds the time of a channel's last outage.
fn last_outage(channel: Channel) -> String {
    format!("last-outage:{}", channel.as_str())
}

/// Stores the time of an outage, because an operator ends most outages with a restart.
pub async fn record_outage(store: &Store, channel: Channel) -> sqlx::Result<()> {
    store::set_bookmark(&store.database, &last_outage(channel), &now().to_string()).await
}

/// Records a part as sent, or as refused for good.
pub async fn record(store: &Store, part: &UnsentPart, refusal: Option<&str>) -> sqlx::Result<()> {
    let mut transaction = store.begin().await?;
    sqlx::query("UPDATE parts SET state = ? WHERE request = ? AND number = ?")
        .bind(if refusal.is_some() { "refused" } else { "sent" })
        .bind(part.request)
        .bind(part.number)
        .execute(&mut *transaction)
        .await?;
    let note = sqlx::query("UPDATE requests SET last_error = coalesce(?, last_error), setbacks = 0 WHERE id = ?");
    note.bind(refusal).bind(part.request).execute(&mut *transaction).await?;
    finish_if_sent(&mut transaction, part.request).await?;
    transaction.commit().await
}

async fn finish_if_sent(database: &mut Connection, id: i64) -> sqlx::Result<()> {
    sqlx::query(
        "UPDATE requests SET finished_at = ?1,
             state = iif(reply = 'apology' OR EXISTS (SELECT 1 FROM parts WHERE request = ?2 AND state = 'refused'), 'failed', 'done')
         WHERE id = ?2 AND NOT EXISTS (SELECT 1 FROM parts WHERE request = ?2 AND state = 'unsent')",
    )
    .bind(now())
    .bind(id)
    .execute(database)
    .await
    .map(drop)
}

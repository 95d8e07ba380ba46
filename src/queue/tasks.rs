//! Requests whose answer is fetched rather than sent: the web's tasks, and the reports that bots link to.

use std::io;

use chrono::Utc;
use subtle::ConstantTimeEq;

use super::context::Queue;
use super::inbox::{Arrival, Intake};
use super::terms::{Channel, ReplyKind};
use crate::store::{Connection, Payload, millis, now, random_hex};

const TASK_ID_PREFIX: &str = "tsk_";
/// The stored report that a browser is shown.
pub const VIEW_FILE: &str = "view.html";
const SECRET_BYTES: usize = 16;

/// Whoever holds this may see a task's result.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize, sqlx::FromRow)]
pub struct Ticket {
    /// The name of its payload.
    folder: String,
    secret: String,
}

impl Ticket {
    pub fn new(payload: &Payload) -> io::Result<Self> {
        Ok(Self { folder: payload.name.clone(), secret: random_hex::<SECRET_BYTES>()? })
    }

    pub fn name(&self) -> &str {
        &self.folder
    }

    pub fn task_id(&self) -> String {
        format!("{TASK_ID_PREFIX}{}", self.folder)
    }

    pub fn has_secret(&self, secret: &str) -> bool {
        self.secret.as_bytes().ct_eq(secret.as_bytes()).into()
    }

    /// The end of every path that needs no key.
    pub fn signed(&self) -> String {
        format!("{}/{}", self.task_id(), self.secret)
    }

    pub fn view_path(&self) -> String {
        format!("/reports/{}", self.signed())
    }
}

pub struct NewTask {
    pub ticket: Ticket,
    pub payload: Payload,
    pub owner: String,
    pub is_heavy: bool,
    /// The caller's `Idempotency-Key`.
    pub repeat_key: Option<String>,
    /// The digest of the call's body.
    pub digest: String,
    pub tasks_per_month: Option<u32>,
    pub most_waiting: u32,
}

pub enum Admission {
    Stored,
    /// The same key and body were stored before, as this task.
    Repeated(Ticket),
    KeyHasAnotherBody,
    MonthUsedUp,
    TooManyWaiting,
}

#[derive(sqlx::FromRow)]
pub struct Task {
    #[sqlx(flatten)]
    pub ticket: Ticket,
    pub owner: String,
    pub received_at: i64,
    pub is_heavy: bool,
    pub is_running: bool,
    pub is_answered: bool,
    pub has_counts: bool,
}

/// Once this returns [`Admission::Stored`], the task is safe to confirm.
pub async fn submit(queue: &Queue, task: &NewTask) -> sqlx::Result<Admission> {
    let mut intake = Intake::begin(queue).await?;
    let database: &mut Connection = &mut intake.transaction;
    if let Some(key) = &task.repeat_key {
        release_if_expired(queue, database, &task.owner, key).await?;
        let earlier = sqlx::query_as("SELECT folder, secret, digest FROM tasks WHERE owner = ? AND repeat_key = ?");
        let earlier: Option<(String, String, String)> =
            earlier.bind(&task.owner).bind(key).fetch_optional(&mut *database).await?;
        if let Some((folder, secret, digest)) = earlier {
            let is_same = task.digest == digest;
            return Ok(if is_same {
                Admission::Repeated(Ticket { folder, secret })
            } else {
                Admission::KeyHasAnotherBody
            });
        }
    }
    let month = Utc::now().format("%Y-%m").to_string();
    let (used, waiting): (i64, i64) = sqlx::query_as(
        "INSERT INTO tasks_by_month VALUES (?1, ?2, 1) ON CONFLICT DO UPDATE SET tasks = tasks + 1 RETURNING tasks, (
             SELECT count(*) FROM requests INDEXED BY requests_waiting WHERE state = 'waiting' AND channel = 'web' AND sender = ?1
         )",
    )
    .bind(&task.owner)
    .bind(&month)
    .fetch_one(&mut *database)
    .await?;
    if task.tasks_per_month.is_some_and(|quota| used > i64::from(quota)) {
        return Ok(Admission::MonthUsedUp);
    }
    if waiting >= i64::from(task.most_waiting) {
        return Ok(Admission::TooManyWaiting);
    }
    sqlx::query("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?)")
        .bind(&task.ticket.folder)
        .bind(&task.ticket.secret)
        .bind(&task.owner)
        .bind(&month)
        .bind(&task.repeat_key)
        .bind(&task.digest)
        .execute(database)
        .await?;
    let (sender, recipient) = (task.owner.clone(), task.owner.clone());
    let arrival = Arrival { channel: Channel::Web, sender, recipient, is_heavy: task.is_heavy, ..Arrival::default() };
    intake.insert(arrival, &task.payload, now()).await?;
    intake.commit().await?;
    Ok(Admission::Stored)
}

/// The task's payload may be kept for longer, as after a failure.
async fn release_if_expired(queue: &Queue, database: &mut Connection, owner: &str, key: &str) -> sqlx::Result<()> {
    let release = sqlx::query(
        "UPDATE tasks SET repeat_key = NULL WHERE owner = ? AND repeat_key = ?
         AND (SELECT finished_at FROM requests WHERE requests.folder = tasks.folder) <= ?",
    );
    release.bind(owner).bind(key).bind(expired_until(queue)).execute(database).await.map(drop)
}

/// A task has expired if it finished by this time. It has not finished while its webhook waits.
fn expired_until(queue: &Queue) -> i64 {
    now() - millis(queue.rules.keep_results)
}

/// `None` also once its result has expired.
pub async fn find(queue: &Queue, task_id: &str) -> sqlx::Result<Option<Task>> {
    sqlx::query_as(
        "SELECT folder, secret, owner, received_at, is_heavy, reply IS 'counts' AS has_counts, state = 'working' AS is_running,
             state NOT IN ('waiting', 'working') AS is_answered
         FROM tasks JOIN requests USING (folder) WHERE folder = ? AND coalesce(finished_at > ?, TRUE)",
    )
    .bind(task_id.strip_prefix(TASK_ID_PREFIX))
    .bind(expired_until(queue))
    .fetch_optional(&queue.store.database)
    .await
}

/// Stores the files that were added to an answered task, unless it was deleted meanwhile.
pub async fn save_if_kept(queue: &Queue, payload: &Payload) -> sqlx::Result<()> {
    let mut transaction = queue.store.begin().await?;
    let kept = sqlx::query("SELECT 1 FROM tasks WHERE folder = ?").bind(&payload.name);
    match kept.fetch_optional(&mut *transaction).await? {
        Some(_) => payload.save(&mut transaction).await?,
        None => payload.discard(),
    }
    transaction.commit().await
}

/// A task that failed does not count towards its month.
pub(super) async fn settle(database: &mut Connection, folder: &str, reply: ReplyKind) -> sqlx::Result<()> {
    if reply == ReplyKind::Counts {
        return Ok(());
    }
    for statement in [
        "UPDATE tasks_by_month SET tasks = tasks - 1 WHERE (owner, month) = (SELECT owner, month FROM tasks WHERE folder = ?)",
        "UPDATE tasks SET month = NULL WHERE folder = ?",
    ] {
        sqlx::query(statement).bind(folder).execute(&mut *database).await?;
    }
    Ok(())
}

/// Stores a finished report, which only its link opens.
pub(super) async fn publish(database: &mut Connection, ticket: &Ticket, payload: &Payload) -> sqlx::Result<()> {
    payload.save(database).await?;
    let task = sqlx::query("INSERT INTO tasks (folder, secret, owner) VALUES (?, ?, '')");
    task.bind(&ticket.folder).bind(&ticket.secret).execute(&mut *database).await?;
    let request = sqlx::query(
        "INSERT INTO requests (channel, sender, recipient, folder, is_heavy, state, reply, received_at, not_before, answered_at, finished_at)
         VALUES ('web', '', '', ?1, FALSE, 'done', 'counts', ?2, ?2, ?2, ?2)",
    );
    request.bind(&ticket.folder).bind(now()).execute(database).await.map(drop)
}

//! Requests whose answer is fetched rather than sent: the web's tasks, and the reports that bots link to.

use std::collections::HashMap;
use std::io;

use serde_json::Value;
use subtle::ConstantTimeEq;

use super::ReplyKind;
use super::context::Queue;
use crate::store::{Connection, Payload, millis, now, random_hex};

pub(super) const TASK_ID_PREFIX: &str = "tsk_";
const SECRET_BYTES: usize = 16;

/// The name and the secret of a task. Whoever holds them may see its result.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize, sqlx::FromRow)]
pub struct TaskAccess {
    /// This is the name of the task's payload.
    pub(super) folder: String,
    pub(super) secret: String,
}

impl TaskAccess {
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

    /// Returns the end of every path that opens the task without a key.
    pub fn signed(&self) -> String {
        format!("{}/{}", self.task_id(), self.secret)
    }

    pub fn view_path(&self) -> String {
        format!("/reports/{}", self.signed())
    }
}

/// This file of a payload holds the report that a browser is shown.
pub const VIEW_FILE: &str = "view.html";

#[derive(sqlx::FromRow)]
pub struct StoredTask {
    #[sqlx(flatten)]
    pub access: TaskAccess,
    pub owner: String,
    pub received_at: i64,
    pub is_heavy: bool,
    pub is_running: bool,
    pub is_answered: bool,
    pub has_counts: bool,
}

/// Returns the time by which a task must have finished to have expired. A task has not finished while its webhook
/// waits.
pub(super) fn expired_until(queue: &Queue) -> i64 {
    now() - millis(queue.settings.keep_results)
}

/// Returns `None` for an unknown task, and for one whose result has expired.
pub async fn find(queue: &Queue, task_id: &str) -> sqlx::Result<Option<StoredTask>> {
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

/// Gives a task back to its owner's monthly allowance if it failed.
pub(super) async fn refund_unless_counted(
    database: &mut Connection,
    folder: &str,
    reply: ReplyKind,
) -> sqlx::Result<()> {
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
pub(super) async fn publish(database: &mut Connection, access: &TaskAccess, payload: &Payload) -> sqlx::Result<()> {
    payload.save(database).await?;
    let task = sqlx::query("INSERT INTO tasks (folder, secret, owner) VALUES (?, ?, '')");
    task.bind(&access.folder).bind(&access.secret).execute(&mut *database).await?;
    let request = sqlx::query(
        "INSERT INTO requests (channel, sender, recipient, folder, is_heavy, state, reply, received_at, not_before, answered_at, finished_at)
         VALUES ('web', '', '', ?1, FALSE, 'done', 'counts', ?2, ?2, ?2, ?2)",
    );
    request.bind(&access.folder).bind(now()).execute(database).await.map(drop)
}

/// Returns the access to each entry's report, if that is still kept. Another key's task is not given, even within a
/// team.
pub async fn reports_of(queue: &Queue, owner: &str, entries: &[i64]) -> sqlx::Result<HashMap<i64, TaskAccess>> {
    let kept = sqlx::query_as(
        "SELECT history.id, folder, secret
         FROM json_each(?) CROSS JOIN history ON history.id = value
         JOIN tasks ON tasks.folder = report JOIN requests USING (folder)
         WHERE tasks.owner IN (?, '') AND coalesce(finished_at > ?, TRUE)",
    );
    let kept = kept.bind(Value::from(entries).to_string()).bind(owner).bind(expired_until(queue));
    let kept: Vec<(i64, String, String)> = kept.fetch_all(&queue.store.database).await?;
    Ok(kept.into_iter().map(|(id, folder, secret)| (id, TaskAccess { folder, secret })).collect())
}

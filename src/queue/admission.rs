//! Decides whether the web's new tasks are taken, and stores them. Tasks that arrive together share one commit.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};

use chrono::Utc;
use sqlx::QueryBuilder;
use tokio::sync::oneshot;

use super::Channel;
use super::context::Queue;
use super::inbox::{Arrival, Intake};
use super::tasks::{TaskAccess, expired_until};
use crate::store::{Connection, Payload, now};
use crate::sync::lock;

pub struct NewTask {
    pub access: TaskAccess,
    pub payload: Payload,
    pub owner: String,
    pub is_heavy: bool,
    /// This is the caller's `Idempotency-Key`.
    pub repeat_key: Option<String>,
    /// A digest of the call's body tells a repeated call from another one with the same key.
    pub digest: String,
    pub tasks_per_month: Option<u32>,
    pub most_waiting: u32,
}

#[derive(Clone)]
pub enum Admission {
    Stored,
    /// The same key and body were stored before, as this task.
    Repeated(TaskAccess),
    KeyHasAnotherBody,
    MonthUsedUp,
    TooManyWaiting,
}

pub type AdmissionResult = Result<Admission, Arc<sqlx::Error>>;

/// The tasks that wait for the database, each with the way to tell its caller.
#[derive(Default)]
pub struct AdmissionLine(pub(super) Mutex<Vec<(NewTask, oneshot::Sender<AdmissionResult>)>>);

/// The tasks that count towards an owner's limits.
#[derive(sqlx::FromRow)]
struct Usage {
    this_month: u32,
    waiting: u32,
}

/// Once this returns [`Admission::Stored`], the task is safe to confirm.
pub async fn submit(queue: &Queue, task: NewTask) -> anyhow::Result<Admission> {
    let (tell, verdict) = oneshot::channel();
    let is_first = {
        let mut line = lock(&queue.line.0);
        line.push((task, tell));
        line.len() == 1
    };
    if is_first {
        tokio::spawn(store_the_line(queue.clone()));
    }
    Ok(verdict.await??)
}

/// Stores all tasks that wait, in one commit. More gather for as long as the database is busy, so no timer is needed.
async fn store_the_line(queue: Queue) {
    let intake = Intake::begin(&queue).await;
    let (tasks, callers): (Vec<NewTask>, Vec<_>) = std::mem::take(&mut *lock(&queue.line.0)).into_iter().unzip();
    let admissions = async { admit(&queue, intake?, &tasks).await }.await.map_err(Arc::new);
    for (index, caller) in callers.into_iter().enumerate() {
        caller.send(admissions.as_ref().map(|all| all[index].clone()).map_err(Arc::clone)).ok();
    }
}

async fn admit(queue: &Queue, mut intake: Intake<'_>, tasks: &[NewTask]) -> sqlx::Result<Vec<Admission>> {
    let database: &mut Connection = &mut intake.transaction;
    let month = Utc::now().format("%Y-%m").to_string();
    let mut usages: HashMap<&str, Usage> = HashMap::new();
    let (mut admissions, mut admitted) = (Vec::new(), Vec::new());
    for task in tasks {
        let usage = match usages.entry(&task.owner) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(usage_of(database, &task.owner, &month).await?),
        };
        admissions.push(match earlier_with_its_key(queue, database, task, &admitted).await? {
            Some((access, digest)) if digest == task.digest => Admission::Repeated(access),
            Some(_) => Admission::KeyHasAnotherBody,
            None if task.tasks_per_month.is_some_and(|quota| usage.this_month >= quota) => Admission::MonthUsedUp,
            None if usage.waiting >= task.most_waiting => Admission::TooManyWaiting,
            None => {
                usage.this_month += 1;
                usage.waiting += 1;
                admitted.push(task);
                Admission::Stored
            }
        });
    }
    if admitted.is_empty() {
        return Ok(admissions);
    }
    for (owner, usage) in usages {
        let charge = sqlx::query("INSERT OR REPLACE INTO tasks_by_month VALUES (?, ?, ?)");
        charge.bind(owner).bind(&month).bind(usage.this_month).execute(&mut *database).await?;
    }
    insert(database, &admitted, &month).await?;
    let arrivals: Vec<(Arrival, &Payload)> = admitted.iter().map(|task| (arrival(task), &task.payload)).collect();
    intake.insert(&arrivals, now()).await?;
    intake.commit().await.map(|()| admissions)
}

async fn usage_of(database: &mut Connection, owner: &str, month: &str) -> sqlx::Result<Usage> {
    let usage = sqlx::query_as(
        "SELECT ifnull((SELECT tasks FROM tasks_by_month WHERE owner = ?1 AND month = ?2), 0) AS this_month, count(*) AS waiting
         FROM requests INDEXED BY requests_waiting WHERE state = 'waiting' AND channel = 'web' AND sender = ?1",
    );
    usage.bind(owner).bind(month).fetch_one(database).await
}

/// Finds an earlier task with the same `Idempotency-Key`. Returns the access to it, and the digest of its body.
async fn earlier_with_its_key(
    queue: &Queue,
    database: &mut Connection,
    task: &NewTask,
    admitted: &[&NewTask],
) -> sqlx::Result<Option<(TaskAccess, String)>> {
    let Some(key) = &task.repeat_key else { return Ok(None) };
    if let Some(twin) = admitted.iter().find(|other| other.owner == task.owner && other.repeat_key == task.repeat_key) {
        return Ok(Some((twin.access.clone(), twin.digest.clone())));
    }
    // An expired task's payload may still be kept, as after a failure.
    let earlier = sqlx::query_as(
        "UPDATE tasks SET repeat_key = NULL WHERE owner = ?1 AND repeat_key = ?2
             AND (SELECT finished_at FROM requests WHERE requests.folder = tasks.folder) <= ?3;
         SELECT folder, secret, digest FROM tasks WHERE owner = ?1 AND repeat_key = ?2",
    );
    let earlier: Option<(String, String, String)> =
        earlier.bind(&task.owner).bind(key).bind(expired_until(queue)).fetch_optional(database).await?;
    Ok(earlier.map(|(folder, secret, digest)| (TaskAccess { folder, secret }, digest)))
}

async fn insert(database: &mut Connection, tasks: &[&NewTask], month: &str) -> sqlx::Result<()> {
    let mut insert = QueryBuilder::new("INSERT INTO tasks ");
    insert.push_values(tasks, |mut row, task| {
        row.push_bind(&task.access.folder).push_bind(&task.access.secret).push_bind(&task.owner);
        row.push_bind(month).push_bind(&task.repeat_key).push_bind(&task.digest);
    });
    insert.build().execute(database).await.map(drop)
}

fn arrival(task: &NewTask) -> Arrival {
    let (sender, recipient) = (task.owner.clone(), task.owner.clone());
    Arrival { channel: Channel::Web, sender, recipient, is_heavy: task.is_heavy, ..Arrival::default() }
}

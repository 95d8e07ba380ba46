//! A task of the web that is not yet stored, and what becomes of it.

use std::sync::{Arc, Mutex};

use tokio::sync::oneshot;

use super::ticket::Ticket;
use crate::store::Payload;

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

#[derive(Clone)]
pub enum Admission {
    Stored,
    /// The same key and body were stored before, as this task.
    Repeated(Ticket),
    KeyHasAnotherBody,
    MonthUsedUp,
    TooManyWaiting,
}

pub type Verdict = Result<Admission, Arc<sqlx::Error>>;

/// The tasks that wait for the database, each with the way to tell its caller.
#[derive(Default)]
pub struct Line(pub(super) Mutex<Vec<(NewTask, oneshot::Sender<Verdict>)>>);

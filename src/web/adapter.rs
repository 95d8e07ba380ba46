//! What the routes, composing and delivering share.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, Semaphore, watch};

use super::compose::WebComposer;
use super::connections::KeySlots;
use super::rate_limits::{Allowance, Polls, Strangers};
use super::settings::Settings;
use super::webhook::Webhook;
use crate::queue::Queue;
use crate::store::Payload;
use crate::sync::ByName;

const MINUTE: Duration = Duration::from_secs(60);
const WRONG_KEYS_A_MINUTE: u64 = 30;
const ANONYMOUS_TASKS_A_MINUTE: u64 = 20;

pub type Shared = Arc<Web>;

/// The state that the routes, composing and delivering share.
pub struct Web {
    pub(super) settings: Settings,
    pub(super) queue: Queue,
    pub(super) composer: WebComposer,
    /// The webhooks, by the owner of their key.
    pub(super) webhooks: HashMap<String, Webhook>,
    /// For each task that a caller waits for, the channel that hands over its answered payload.
    pub(super) waiting: ByName<watch::Sender<Option<Payload>>>,
    /// For each task, a lock that is held while one of its files is made.
    pub(super) rendering: ByName<Mutex<()>>,
    /// For each caller, the permits for uploads that may be under way at once.
    pub(super) uploads: ByName<Semaphore>,
    pub(super) slots: KeySlots,
    pub(super) polls: Polls,
    pub(super) wrong_keys: Allowance<IpAddr>,
    pub(super) anonymous_tasks: Allowance<IpAddr>,
    pub(super) strangers: Strangers,
}

impl Web {
    pub fn new(settings: Settings, queue: Queue) -> anyhow::Result<Self> {
        Ok(Self {
            composer: WebComposer::new(&settings),
            webhooks: Webhook::all(&settings)?,
            waiting: ByName::default(),
            rendering: ByName::default(),
            uploads: ByName::default(),
            slots: KeySlots::default(),
            polls: Polls::default(),
            wrong_keys: Allowance::new(WRONG_KEYS_A_MINUTE, MINUTE),
            anonymous_tasks: Allowance::new(ANONYMOUS_TASKS_A_MINUTE, MINUTE),
            strangers: Strangers::new(settings.anonymous_bytes, settings.keep_results()),
            settings,
            queue,
        })
    }
}

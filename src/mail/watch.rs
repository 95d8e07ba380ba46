//! Looks for overdue routes at the start and every hour, and has the overview sent each Monday.
//!
//! Each notice is stored as a request under a key of its own, so a restart neither loses nor repeats it.

use std::time::Duration;

use super::letter::{self, Letter, Notice};
use super::settings::Settings;
use super::trouble;
use crate::history::rhythm;
use crate::queue::{self, Arrival, Channel, Queue, State, operator};
use crate::store::{DAY, HOUR, now};

/// A notice's key must outlast the longest rhythm that a route may have.
const KEY_LIFE: Duration = Duration::from_hours(800 * 24);
/// The queue shows this as a notice's sender and recipient.
const NOTIFY: &str = "email.notify";

/// Looks for overdue routes at the start and every hour, and has the overview sent each Monday.
#[derive(Default)]
pub struct RouteWatch {
    last_check: Option<i64>,
}

impl RouteWatch {
    /// Call this after polling the mailbox, so that a crawl which came while the service was down is seen first.
    pub async fn check_if_due(&mut self, settings: &Settings, queue: &Queue) {
        if settings.routes.is_empty() || self.last_check.is_some_and(|last| (now() - last).abs() < HOUR) {
            return;
        }
        let started = now();
        match check_routes(settings, queue).await {
            Ok(true) => self.last_check = Some(started),
            Ok(false) => {}
            Err(error) => tracing::error!("cannot check the routes: {error:#}"),
        }
    }
}

/// Returns false while routed mail is still to be counted, because it may hold a crawl that seems overdue.
async fn check_routes(settings: &Settings, queue: &Queue) -> anyhow::Result<bool> {
    let is_uncounted = |request: &operator::Unfinished| {
        matches!(request.state, State::Waiting | State::Working) && !settings.routes_from(&request.recipient).is_empty()
    };
    if operator::unfinished(&queue.store).await?.iter().any(is_uncounted) {
        return Ok(false);
    }
    for overdue in rhythm::overdue(&queue.store).await? {
        let key = format!("overdue:{}:{}:{}", overdue.owner, overdue.since, overdue.further_missed);
        store_notice(queue, key, trouble::notice_about_overdue(&overdue)).await?;
    }
    let monday = last_monday(now());
    let was_watching = rhythm::watching_since(&queue.store).await?.is_some_and(|since| since < monday + DAY);
    if was_watching && !settings.notify.is_empty() {
        store_notice(queue, format!("overview:{monday}"), Notice::WeeklyOverview).await?;
    }
    tracing::debug!("checked the routes");
    Ok(true)
}

/// Returns the start of the latest Monday in UTC, which may be today.
fn last_monday(now: i64) -> i64 {
    const FIRST_MONDAY_OF_1970: i64 = 4 * DAY;
    now - (now - FIRST_MONDAY_OF_1970).rem_euclid(7 * DAY)
}

/// Stores the notice as a request under its own key, so that a restart neither loses nor repeats it.
async fn store_notice(queue: &Queue, key: String, notice: Notice) -> anyhow::Result<()> {
    let payload = queue.store.new_payload()?;
    payload.write_json(letter::FILE, &Letter { digest: key.clone(), notice: Some(notice), ..Letter::default() })?;
    let arrival = Arrival {
        channel: Channel::Mail,
        key,
        key_life: Some(KEY_LIFE),
        sender: NOTIFY.to_owned(),
        recipient: NOTIFY.to_owned(),
        ..Arrival::default()
    };
    Ok(queue::accept(queue, arrival, &payload).await?)
}

//! Sends stored replies. Each recipient has a lane of its own, so one that is blocked delays no other.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;

use super::adapter::Deliver;
use super::context::{Event, Queue};
use super::lanes::Lanes;
use super::outbox::{self, UnsentPart};
use super::setback::Setback;
use crate::store::{DAY, now};

const GIVE_UP_AFTER: i64 = 5 * DAY;
/// However old a reply is, as after the service was down, it gets this many tries.
const FEWEST_TRIES: u32 = 10;
const AT_THE_CAP: Duration = Duration::from_secs(30);

pub struct Delivery<A> {
    pub queue: Queue,
    pub adapter: Arc<A>,
}

impl<A: Deliver> Lanes for Delivery<A> {
    type Key = String;

    fn lane_of(event: Event) -> Option<String> {
        match event {
            Event::Answered(channel, recipient) if channel == A::CHANNEL => Some(recipient),
            _ => None,
        }
    }

    async fn with_work(&self) -> sqlx::Result<Vec<String>> {
        outbox::recipients(&self.queue.store, A::CHANNEL).await
    }

    async fn drain(&self, recipient: &String, _: &Notify) -> sqlx::Result<()> {
        let (queue, store) = (&self.queue, &self.queue.store);
        let mut tries = Tries::default();
        while let Some(part) = outbox::next_part(store, A::CHANNEL, recipient).await?
            && !queue.shutdown.is_cancelled()
        {
            if self.is_at_the_cap(recipient).await? {
                tracing::warn!(id = part.request, "the reply waits: its recipient is at `replies_per_hour`");
                queue.pause(AT_THE_CAP).await;
                continue;
            }
            let Some(sent) = self.send(recipient, &part).await? else { break };
            match sent {
                Err(setback) if tries.allow_another(&setback, now() - part.sendable_since) => {
                    self.postpone(&part, &setback, tries.failures).await;
                }
                ended => {
                    tries = Tries::default();
                    self.record(&part, ended.err().map(|refusal| refusal.to_string())).await;
                }
            }
        }
        Ok(())
    }
}

/// Counts the failures of one part in a row.
#[derive(Default)]
struct Tries {
    failures: u32,
    /// This leaves out the failures during an outage.
    own_failures: u32,
}

impl Tries {
    /// Counts a failure. `waited` is how long the reply has waited, since the last outage if there was one.
    fn allow_another(&mut self, setback: &Setback, waited: i64) -> bool {
        self.failures += 1;
        match setback {
            Setback::Outage(_) => true,
            Setback::Passing { .. } => {
                self.own_failures += 1;
                self.own_failures <= FEWEST_TRIES || waited < GIVE_UP_AFTER
            }
            Setback::Final(_) => false,
        }
    }
}

impl<A: Deliver> Delivery<A> {
    async fn is_at_the_cap(&self, recipient: &str) -> sqlx::Result<bool> {
        let Some(cap) = self.adapter.replies_per_hour() else { return Ok(false) };
        Ok(outbox::replies_in_last_hour(&self.queue.store, recipient).await? >= cap)
    }

    /// Returns `None` if the service stopped before the part's turn.
    async fn send(&self, recipient: &str, part: &UnsentPart) -> sqlx::Result<Option<Result<(), Setback>>> {
        let Some(_turn) = self.queue.shutdown.run_until_cancelled(self.adapter.turn(recipient)).await else {
            return Ok(None);
        };
        let store = &self.queue.store;
        let payload = store.payload(&mut *store.connection().await?, part.folder.clone()).await?;
        Ok(Some(self.adapter.deliver(&payload, &part.file).await))
    }

    async fn postpone(&self, part: &UnsentPart, setback: &Setback, failures: u32) {
        let delay = setback.delay(failures);
        tracing::warn!(id = part.request, retry_in = ?delay, "cannot send yet: {setback}");
        self.queue.metrics.count(A::CHANNEL.as_str(), "send_delayed");
        outbox::record_setback(&self.queue.store, part, &setback.to_string()).await.ok();
        if matches!(setback, Setback::Outage(_)) {
            outbox::record_outage(&self.queue.store, A::CHANNEL).await.ok();
        }
        self.queue.pause(delay).await;
    }

    /// Tries until the outcome is stored, because otherwise a full disk would have the same part sent over and over.
    async fn record(&self, part: &UnsentPart, refusal: Option<String>) {
        let (queue, id) = (&self.queue, part.request);
        match &refusal {
            None => tracing::info!(id, part = part.number, "sent"),
            Some(refusal) => tracing::error!(id, part = part.number, "refused for good: {refusal}"),
        }
        queue.metrics.count(A::CHANNEL.as_str(), if refusal.is_some() { "part_refused" } else { "part_sent" });
        queue.retry_until_stored(id, || outbox::record(&queue.store, part, refusal.as_deref())).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outage_uses_up_no_try() {
        let (mut tries, late) = (Tries::default(), 2 * GIVE_UP_AFTER);
        assert!((0..1000).all(|_| tries.allow_another(&Setback::Outage(String::new()), late)));
        assert!((0..FEWEST_TRIES).all(|_| tries.allow_another(&Setback::passing("451"), late)));
        assert!(tries.allow_another(&Setback::passing("451"), DAY));
        assert!(!tries.allow_another(&Setback::passing("451"), late));
    }
}

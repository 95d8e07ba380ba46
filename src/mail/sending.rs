//! Limits the number of SMTP connections, and pauses them all while the provider blocks the account.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

use crate::queue::Liveness;
use crate::sync::lock;

/// Microsoft 365 allows no more connections at once.
const CONNECTIONS: u32 = 3;
/// The first pause is short, because an expired token is fixed at once. The later ones are long, because each try may
/// prolong a real block.
const PAUSES_SECONDS: [u64; 6] = [3, 30, 120, 300, 900, 1800];

pub struct SendingGate {
    pub liveness: Arc<Liveness>,
    connections: Semaphore,
    block: Mutex<Option<AccountBlock>>,
}

#[derive(Clone, Copy)]
struct AccountBlock {
    until: Instant,
    /// The number of pauses that this block has caused before this one.
    repeats: usize,
}

impl SendingGate {
    pub fn new(liveness: Arc<Liveness>) -> Self {
        Self { liveness, connections: Semaphore::new(CONNECTIONS as usize), block: Mutex::new(None) }
    }

    /// Waits until a mail may be sent. After a pause, one send takes all permits, and so finds out alone whether the
    /// block is over.
    pub async fn turn(&self) -> Option<SemaphorePermit<'_>> {
        loop {
            let is_blocked = lock(&self.block).is_some();
            let mut permit = self.connections.acquire_many(if is_blocked { CONNECTIONS } else { 1 }).await.ok()?;
            let block = *lock(&self.block);
            match block {
                None => return permit.split(1),
                Some(block) if is_blocked => {
                    tokio::time::sleep_until(block.until).await;
                    return Some(permit);
                }
                // The block began during the wait.
                Some(_) => {}
            }
        }
    }

    /// Starts a pause, and returns its length.
    pub fn record_block(&self) -> Duration {
        self.liveness.record_outage();
        let (mut block, now) = (lock(&self.block), Instant::now());
        let repeats = match *block {
            // Another connection met the same block a moment ago.
            Some(known) if known.until > now => return known.until - now,
            Some(known) => known.repeats + 1,
            None => 0,
        };
        let pause = Duration::from_secs(PAUSES_SECONDS[repeats.min(PAUSES_SECONDS.len() - 1)]);
        *block = Some(AccountBlock { until: now + pause, repeats });
        pause
    }

    /// Records that the server took the account's mail, or refused only one recipient. This ends a block only after its
    /// pause, because a send that began before the block proves nothing.
    pub fn record_success(&self) {
        let mut block = lock(&self.block);
        block.take_if(|block| block.until <= Instant::now());
        if block.is_none() {
            self.liveness.record_progress();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::queue::Metrics;

    #[tokio::test(start_paused = true)]
    async fn a_block_backs_off_to_many_minutes_and_ends_with_one_success() {
        let metrics = Metrics::default();
        let sending = SendingGate::new(metrics.watch("smtp", Duration::MAX));
        for seconds in PAUSES_SECONDS {
            let blocked_at = Instant::now();
            assert_eq!([sending.record_block(), sending.record_block()], [Duration::from_secs(seconds); 2]);
            assert_eq!(sending.turn().await.unwrap().num_permits(), 3);
            assert!(blocked_at.elapsed().as_secs() >= seconds && metrics.connections() == [("smtp", false)]);
        }
        sending.record_success();
        assert_eq!((sending.turn().await.unwrap().num_permits(), metrics.connections()), (1, vec![("smtp", true)]));
    }
}

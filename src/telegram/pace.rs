//! Keeps sends within Telegram's rates, and limits how many are under way at once.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep_until};

use crate::sync::{PrunedMap, lock};

const SENDS_AT_ONCE: usize = 64;
/// A chat takes one message a second, though Telegram lets a reply of several parts through at once.
const IN_A_CHAT: Rate = Rate { sends: 10, within: Duration::from_secs(10) };
const IN_A_GROUP: Rate = Rate { sends: 20, within: Duration::from_secs(60) };
/// The overall rate is spread over a little more than a second, because sends arrive less evenly than they leave.
const PADDED_SECOND: Duration = Duration::from_millis(1050);

#[derive(Clone, Copy)]
struct Rate {
    sends: usize,
    within: Duration,
}

/// The times of the last sends, some of which may be yet to come.
#[derive(Default)]
struct Window(VecDeque<Instant>);

impl Window {
    /// Books the earliest time at which one more send stays within the rate, and returns that time.
    fn reserve(&mut self, rate: Rate, now: Instant) -> Instant {
        let oldest = (self.0.len() >= rate.sends).then(|| self.0.pop_front()).flatten();
        let time = oldest.map_or(now, |oldest| now.max(oldest + rate.within));
        self.0.push_back(time);
        time
    }

    fn is_over(&self, now: Instant) -> bool {
        self.0.back().is_none_or(|last| *last + IN_A_GROUP.within < now)
    }
}

/// Keeps sends within Telegram's rates, and limits how many are under way at once.
///
/// The governor crate does not fit here. It refills a burst while the burst is spent, so a quota of 20 a minute lets 39
/// messages into a group's first minute, and Telegram then blocks the bot.
pub struct Pace {
    overall_rate: Rate,
    overall: Mutex<Window>,
    chats: Mutex<PrunedMap<String, Window>>,
    connections: Semaphore,
}

impl Pace {
    pub fn new(per_second: u32) -> Self {
        // The sends are spread evenly, so that a backlog does not leave in bursts.
        let overall_rate = Rate { sends: 1, within: PADDED_SECOND / per_second.max(1) };
        Self {
            overall_rate,
            overall: Mutex::default(),
            chats: Mutex::default(),
            connections: Semaphore::new(SENDS_AT_ONCE),
        }
    }

    /// Waits until a message may be sent to the chat. Hold the permit during the send.
    pub async fn turn(&self, chat: &str) -> Option<SemaphorePermit<'_>> {
        wait_until(self.reserve_in(chat)).await;
        let permit = self.connections.acquire().await.ok();
        let time = lock(&self.overall).reserve(self.overall_rate, Instant::now());
        wait_until(time).await;
        permit
    }

    fn reserve_in(&self, chat: &str) -> Instant {
        let (mut chats, now) = (lock(&self.chats), Instant::now());
        let rate = if chat.starts_with('-') { IN_A_GROUP } else { IN_A_CHAT };
        chats.get_or_default(chat.to_owned(), |window| window.is_over(now)).reserve(rate, now)
    }
}

/// Skips the timer if the time has come, because a timer rounds even a wait of zero up to its next tick.
async fn wait_until(time: Instant) {
    if time > Instant::now() {
        sleep_until(time).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_window_holds_more_sends_than_its_rate() {
        let now = Instant::now();
        for rate in [IN_A_CHAT, IN_A_GROUP, Pace::new(30).overall_rate] {
            let mut window = Window::default();
            let times: Vec<Instant> = (0..100).map(|_| window.reserve(rate, now)).collect();
            assert_eq!(times[rate.sends - 1], now);
            assert!(times.windows(rate.sends + 1).all(|run| run[rate.sends] - run[0] == rate.within));
        }
    }
}

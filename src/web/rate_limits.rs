//! Limits how often callers may call, and how much anonymous users may store.

use std::hash::{BuildHasher, Hash, RandomState};
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::sync::{PrunedMap, lock};

/// One address may store this fraction of what all may store together: a tenth.
const SHARES: u64 = 10;

/// Polls are due a little more often than once a second, because a caller's clock may run fast.
const PERIOD: Duration = Duration::from_millis(950);
/// A poll may come this much too early, because it seems early if the one before was held up on its way.
const LEEWAY: Duration = Duration::from_millis(600);

/// Limits how much each of many callers may take within a span of time.
///
/// The governor crate does not fit. Its quotas are 32-bit, which is too small for `anonymous_bytes`, and a quota of 30
/// a minute passes 59 in the first minute.
pub struct Allowance<K> {
    most: u64,
    span: Duration,
    spans: Mutex<PrunedMap<K, Option<Spending>>>,
}

struct Spending {
    began: Instant,
    taken: u64,
}

impl<K: Eq + Hash> Allowance<K> {
    pub fn new(most: u64, span: Duration) -> Self {
        Self { most, span, spans: Mutex::default() }
    }

    /// Takes `amount` from the caller's allowance, or else returns how long to wait. A refusal takes nothing.
    pub fn take(&self, key: K, amount: u64) -> Result<(), Duration> {
        self.take_at(key, amount, Instant::now())
    }

    fn take_at(&self, key: K, amount: u64, now: Instant) -> Result<(), Duration> {
        let is_over = |span: &Spending| now - span.began >= self.span;
        let mut spans = lock(&self.spans);
        let span = spans.get_or_default(key, |span| span.as_ref().is_none_or(is_over));
        span.take_if(|span| is_over(span));
        let span = span.get_or_insert(Spending { began: now, taken: 0 });
        if span.taken + amount > self.most {
            return Err(self.span - (now - span.began));
        }
        span.taken += amount;
        Ok(())
    }
}

/// An anonymous user's address, hashed so that a stored task does not reveal it. It means nothing after a restart.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stranger(u64);

#[derive(Debug, thiserror::Error)]
#[error("This page has stored all that it may for now. Try again later, or sign in with a key.")]
pub struct NoRoom {
    pub wait: Duration,
}

/// Limits what anonymous users can make the disk hold, for as long as results are kept.
pub struct Strangers {
    names: RandomState,
    each: Allowance<Stranger>,
    all: Allowance<()>,
}

impl Strangers {
    pub fn new(bytes_in_all: u64, keep_results: Duration) -> Self {
        Self {
            names: RandomState::new(),
            each: Allowance::new(bytes_in_all / SHARES, keep_results),
            all: Allowance::new(bytes_in_all, keep_results),
        }
    }

    pub fn identify(&self, address: IpAddr) -> Stranger {
        Stranger(self.names.hash_one(address))
    }

    /// Charges for bytes, and must be called before they are kept. `None` is a caller with a key, who is not charged.
    pub fn charge(&self, stranger: Option<Stranger>, bytes: u64) -> Result<(), NoRoom> {
        let Some(stranger) = stranger else { return Ok(()) };
        self.each.take(stranger, bytes).and_then(|()| self.all.take((), bytes)).map_err(|wait| NoRoom { wait })
    }
}

/// Limits the polls of each task to about one a second, by keeping the time at which its next poll is due.
///
/// The governor crate has this algorithm, but would save nothing. Its leeway is a whole number of periods, and it keeps
/// every task until something else prunes them.
#[derive(Default)]
pub struct Polls(Mutex<PrunedMap<String, Option<Instant>>>);

impl Polls {
    /// Counts a poll, or else returns how long to wait. A refused poll is not counted.
    pub fn take(&self, task: &str, now: Instant) -> Result<(), Duration> {
        let mut tasks = lock(&self.0);
        let due = tasks.get_or_default(task.to_owned(), |due| due.is_none_or(|due| due <= now));
        let early_by = due.map_or(Duration::ZERO, |due| due.saturating_duration_since(now));
        if early_by > LEEWAY {
            return Err(early_by - LEEWAY);
        }
        *due = Some(now + early_by + PERIOD);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_neither_counts_nor_lengthens_the_wait() {
        let (allowance, start) = (Allowance::new(2, Duration::from_secs(10)), Instant::now());
        let take =
            |key: u8, amount: u64, second: u64| allowance.take_at(key, amount, start + Duration::from_secs(second));
        let wait = |seconds: u64| Err(Duration::from_secs(seconds));
        assert_eq!([take(1, 1, 0), take(1, 2, 3), take(1, 1, 4), take(1, 1, 9)], [Ok(()), wait(7), Ok(()), wait(1)]);
        assert_eq!([take(2, 2, 9), take(1, 2, 10)], [Ok(()), Ok(())]);
    }

    fn refused(millis: impl Iterator<Item = u64>) -> usize {
        let (polls, start) = (Polls::default(), Instant::now());
        millis.filter(|at| polls.take("task", start + Duration::from_millis(*at)).is_err()).count()
    }

    #[test]
    fn a_timer_of_a_second_is_never_refused_and_a_faster_one_is() {
        assert_eq!(refused((0..10_000).map(|poll| 999 * poll + poll * 7919 % 500)), 0);
        assert_eq!(refused([0, 300].into_iter()), 1);
        assert!(refused((0..100).map(|poll| 500 * poll)) > 40);
    }
}

//! How much each of many callers may take within a span of time.

use std::hash::Hash;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::sync::{PrunedMap, lock};

/// Limits how much each of many callers may take within a span of time.
///
/// The governor crate does not fit. Its quotas are 32-bit, which is too small for `anonymous_bytes`, and a quota of 30
/// a minute passes 59 in the first minute.
pub struct Allowance<K> {
    most: u64,
    span: Duration,
    spans: Mutex<PrunedMap<K, Option<Span>>>,
}

struct Span {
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
        let is_over = |span: &Span| now - span.began >= self.span;
        let mut spans = lock(&self.spans);
        let span = spans.get_or_default(key, |span| span.as_ref().is_none_or(is_over));
        span.take_if(|span| is_over(span));
        let span = span.get_or_insert(Span { began: now, taken: 0 });
        if span.taken + amount > self.most {
            return Err(self.span - (now - span.began));
        }
        span.taken += amount;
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
}

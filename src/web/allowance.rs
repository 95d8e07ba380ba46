//! How much each of many callers may take within a span of time.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::mutex::lock;

pub struct Allowance<K> {
    most: u64,
    span: Duration,
    /// When each span began, and what was taken in it.
    taken: Mutex<HashMap<K, (Instant, u64)>>,
}

impl<K: Eq + Hash> Allowance<K> {
    pub fn new(most: u64, span: Duration) -> Self {
        Self { most, span, taken: Mutex::default() }
    }

    /// The error says how long to wait. What is refused is not counted.
    pub fn take(&self, key: K, amount: u64) -> Result<(), Duration> {
        self.take_at(key, amount, Instant::now())
    }

    fn take_at(&self, key: K, amount: u64, now: Instant) -> Result<(), Duration> {
        let mut all = lock(&self.taken);
        // Clearing out only when the map is about to grow costs each call the same.
        if all.len() == all.capacity() {
            all.retain(|_, (began, _)| now - *began < self.span);
            let kept = all.len();
            all.reserve(kept);
        }
        let (began, taken) = all.entry(key).or_insert((now, 0));
        if now - *began >= self.span {
            (*began, *taken) = (now, 0);
        }
        if *taken + amount > self.most {
            return Err(self.span - (now - *began));
        }
        *taken += amount;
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

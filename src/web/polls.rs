//! Holds the polls of each task to about one a second.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::sync::{PrunedMap, lock};

/// Polls are due a little more often than once a second, because a caller's clock may run fast.
const PERIOD: Duration = Duration::from_millis(950);
/// A poll may come this much too early, because it seems early if the one before was held up on its way.
const LEEWAY: Duration = Duration::from_millis(600);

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

//! Each thread takes a piece, works on it, and waits for its turn to merge the result.
//!
//! A queue of results was rejected: this way a piece stays in one core's cache from start to end, and no more pieces
//! are held than there are threads.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::{io, thread};

use crate::words::Outcome;

/// What each thread does with a state of its own. Only `work` runs side by side.
pub struct Steps<New, Take, Work, Merge> {
    pub new_state: New,
    /// Puts the next piece into the state, and says whether there was one.
    pub take: Take,
    pub work: Work,
    pub merge: Merge,
}

struct Source<Take> {
    take: Take,
    taken: u64,
    is_over: bool,
}

struct Turn<Merge> {
    merge: Merge,
    merged: u64,
    outcome: Outcome<()>,
}

struct Turns<Merge> {
    turn: Mutex<Turn<Merge>>,
    has_changed: Condvar,
}

/// Ends at the first error in the order of the pieces. The calling thread is one of `threads`.
pub fn in_order<State>(
    threads: usize,
    steps: Steps<
        impl Fn() -> State + Sync,
        impl FnMut(&mut State) -> Outcome<bool> + Send,
        impl Fn(&mut State) + Sync,
        impl FnMut(&mut State) -> Outcome<()> + Send,
    >,
) -> Outcome<()> {
    let Steps { new_state, take, work, merge } = steps;
    let source = Mutex::new(Source { take, taken: 0, is_over: false });
    let turns = Turns { turn: Mutex::new(Turn { merge, merged: 0, outcome: Ok(()) }), has_changed: Condvar::new() };
    let run = || {
        let _wake_the_others = StopOnPanic(&turns);
        let mut state = new_state();
        loop {
            let Some((number, taken)) = lock(&source).next(&mut state) else { return };
            if taken.is_ok() {
                work(&mut state);
            }
            let Some(mut turn) = turns.wait_for(number) else { return };
            turn.outcome = taken.and_then(|()| (turn.merge)(&mut state));
            turn.merged += 1;
            drop(turn);
            turns.has_changed.notify_all();
        }
    };
    if threads > 1 {
        thread::scope(|scope| {
            for _ in 1..threads {
                // Where a thread cannot be started, the others do its share.
                thread::Builder::new().spawn_scoped(scope, run).ok();
            }
            run();
        });
    } else {
        run();
    }
    turns.turn.into_inner().unwrap_or_else(PoisonError::into_inner).outcome
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<Take> Source<Take> {
    /// The number of the next piece, and whether it could be taken.
    fn next<State>(&mut self, state: &mut State) -> Option<(u64, Outcome<()>)>
    where
        Take: FnMut(&mut State) -> Outcome<bool>,
    {
        if self.is_over {
            return None;
        }
        let taken = (self.take)(state);
        self.is_over = !matches!(taken, Ok(true));
        if matches!(taken, Ok(false)) {
            return None;
        }
        self.taken += 1;
        Some((self.taken - 1, taken.map(drop)))
    }
}

impl<Merge> Turns<Merge> {
    /// `None` if an earlier piece has failed.
    fn wait_for(&self, number: u64) -> Option<MutexGuard<'_, Turn<Merge>>> {
        let is_early = |turn: &mut Turn<Merge>| turn.merged < number && turn.outcome.is_ok();
        let turn = self.has_changed.wait_while(lock(&self.turn), is_early).unwrap_or_else(PoisonError::into_inner);
        turn.outcome.is_ok().then_some(turn)
    }
}

/// The others would wait for ever for the turn of a thread that panicked.
struct StopOnPanic<'a, Merge>(&'a Turns<Merge>);

impl<Merge> Drop for StopOnPanic<'_, Merge> {
    fn drop(&mut self) {
        if thread::panicking() {
            lock(&self.0.turn).outcome = Err(io::Error::other("a thread panicked").into());
            self.0.has_changed.notify_all();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(work: impl Fn(&mut u32) + Sync, fails_at: u32) -> (Vec<u32>, bool) {
        let (mut pieces, mut merged) = (0..200, Vec::new());
        let take = |piece: &mut u32| match pieces.next() {
            Some(next) if next == fails_at => Err(io::Error::other("cannot read").into()),
            next => Ok(next.map(|next| *piece = next).is_some()),
        };
        let merge = |piece: &mut u32| {
            merged.push(*piece);
            Ok(())
        };
        let is_ok = in_order(4, Steps { new_state: || 0, take, work, merge }).is_ok();
        (merged, is_ok)
    }

    #[test]
    fn results_merge_in_order_up_to_the_first_error() {
        assert_eq!(merged(|piece| *piece *= 2, 999), ((0..400).step_by(2).collect(), true));
        assert_eq!(merged(|_| thread::yield_now(), 50), ((0..50).collect(), false));
    }

    #[test]
    fn a_panic_leaves_no_thread_waiting() {
        assert!(std::panic::catch_unwind(|| merged(|piece| assert_ne!(*piece, 50), 999)).is_err());
    }
}

//! Work on several threads, with results that do not depend on their number.
//!
//! In [`in_order`], each thread takes a piece and works on it, and whichever thread finds the next result ready merges
//! it. A separate thread for merging was rejected, because this way a piece mostly stays in one core's cache.

use std::collections::BTreeMap;
use std::panic::resume_unwind;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::{io, thread};

/// A thread that finishes a piece early can work on one more before it has to wait for the merge.
const STATES_FOR_EACH_THREAD: usize = 2;

/// The stages that each piece goes through. A piece lives in a state, whose buffers are reused for later pieces. Only
/// `work` runs on several threads at once.
pub struct Pipeline<New, Take, Work, Merge> {
    pub new_state: New,
    /// This puts the next piece into the state, and returns false if there is none.
    pub take: Take,
    pub work: Work,
    pub merge: Merge,
}

struct Pieces<Take> {
    take: Take,
    taken: u64,
    is_over: bool,
}

struct States<State, E> {
    free: Vec<State>,
    yet_to_make: usize,
    /// The states that wait for their turn, by the number of their piece, each with the result of its work.
    to_merge: BTreeMap<u64, (State, Result<(), E>)>,
    merged: u64,
    outcome: Result<(), E>,
}

struct Shared<State, E> {
    states: Mutex<States<State, E>>,
    has_changed: Condvar,
}

/// Takes every piece through the pipeline, and returns the first error in the order of the pieces. The calling thread
/// is one of the `threads`.
pub fn in_order<State: Send, E: Send + From<io::Error>>(
    threads: usize,
    pipeline: Pipeline<
        impl Fn() -> State + Sync,
        impl FnMut(&mut State) -> Result<bool, E> + Send,
        impl Fn(&mut State) -> Result<(), E> + Sync,
        impl FnMut(&mut State) -> Result<(), E> + Send,
    >,
) -> Result<(), E> {
    let Pipeline { new_state, take, work, merge } = pipeline;
    let (pieces, merge) = (Mutex::new(Pieces { take, taken: 0, is_over: false }), Mutex::new(merge));
    let yet_to_make = STATES_FOR_EACH_THREAD * threads.max(1);
    let states = States { free: Vec::new(), yet_to_make, to_merge: BTreeMap::new(), merged: 0, outcome: Ok(()) };
    let shared = Shared { states: Mutex::new(states), has_changed: Condvar::new() };
    let run = || {
        let _wake_the_others = StopOnPanic(&shared);
        while let Some(mut state) = shared.free_state(&new_state) {
            let Some((number, taken)) = lock(&pieces).next(&mut state) else { return shared.give_back(state) };
            let worked = taken.and_then(|()| work(&mut state));
            lock(&shared.states).to_merge.insert(number, (state, worked));
            shared.merge_what_is_ready(|state| lock(&merge)(state));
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
    shared.states.into_inner().unwrap_or_else(PoisonError::into_inner).outcome
}

/// Locks a mutex even if a thread panicked while holding it. Use it only for a value that no panic leaves half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<Take> Pieces<Take> {
    /// Puts the next piece into the state. Returns its number and any error in taking it, or `None` at the end.
    fn next<State, E>(&mut self, state: &mut State) -> Option<(u64, Result<(), E>)>
    where
        Take: FnMut(&mut State) -> Result<bool, E>,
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

impl<State, E> Shared<State, E> {
    /// Waits for a state that is not in use. Returns `None` once a piece has failed.
    fn free_state(&self, new_state: impl Fn() -> State) -> Option<State> {
        let are_all_in_use =
            |states: &mut States<State, E>| states.free.is_empty() && states.yet_to_make == 0 && states.outcome.is_ok();
        let mut states =
            self.has_changed.wait_while(lock(&self.states), are_all_in_use).unwrap_or_else(PoisonError::into_inner);
        if states.outcome.is_err() {
            return None;
        }
        states.free.pop().or_else(|| {
            states.yet_to_make -= 1;
            Some(new_state())
        })
    }

    fn give_back(&self, state: State) {
        lock(&self.states).free.push(state);
        self.has_changed.notify_all();
    }

    /// Merges the pieces whose turn has come. No two threads merge at once, because `merged` advances only after a
    /// merge has ended.
    fn merge_what_is_ready(&self, merge: impl Fn(&mut State) -> Result<(), E>) {
        let next = || {
            let mut states = lock(&self.states);
            let number = states.merged;
            states.to_merge.remove(&number)
        };
        while let Some((mut state, taken)) = next() {
            match taken.and_then(|()| merge(&mut state)) {
                Ok(()) => lock(&self.states).merged += 1,
                failed => lock(&self.states).outcome = failed,
            }
            self.give_back(state);
        }
    }
}

/// Stops the other threads when one panics, because they would wait for its piece for ever.
struct StopOnPanic<'a, State, E: From<io::Error>>(&'a Shared<State, E>);

impl<State, E: From<io::Error>> Drop for StopOnPanic<'_, State, E> {
    fn drop(&mut self) {
        if thread::panicking() {
            lock(&self.0.states).outcome = Err(io::Error::other("a thread panicked").into());
            self.0.has_changed.notify_all();
        }
    }
}

/// Sorting a shorter slice takes less time than starting a thread.
const SORTED_ALONE: usize = 1 << 12;

/// Runs two functions side by side. With one thread, or where no other can be started, it runs them in turn.
pub fn both<A: Send, B>(threads: usize, first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    if threads < 2 {
        return (first(), second());
    }
    let first = Mutex::new(Some(first));
    let do_first = || lock(&first).take().map(|work| work());
    thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, do_first);
        let second = second();
        let helped = helper.ok().and_then(|helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        (helped.or_else(do_first).expect("one of the two threads has done it"), second)
    })
}

/// Sorts on two threads. No two items may have the same key, or their order would depend on the number of threads.
pub fn sort_by_key<T: Send, K: Ord>(threads: usize, items: &mut [T], key: impl Fn(&T) -> K + Sync) {
    if threads < 2 || items.len() < SORTED_ALONE {
        return items.sort_unstable_by_key(key);
    }
    let (lower, _, upper) = items.select_nth_unstable_by_key(items.len() / 2, &key);
    both(threads, || lower.sort_unstable_by_key(&key), || upper.sort_unstable_by_key(&key));
}

#[cfg(test)]
mod tests {

    use super::*;

    fn merged(work: impl Fn(&mut u32) + Sync, fails_at: u32) -> (Vec<u32>, bool) {
        let (mut pieces, mut merged) = (0..200, Vec::new());
        let take = |piece: &mut u32| match pieces.next() {
            Some(next) if next == fails_at => Err(io::Error::other("cannot read")),
            next => Ok(next.map(|next| *piece = next).is_some()),
        };
        let merge = |piece: &mut u32| {
            merged.push(*piece);
            Ok(())
        };
        let work = |piece: &mut u32| {
            work(piece);
            Ok(())
        };
        let is_ok = in_order(4, Pipeline { new_state: || 0, take, work, merge }).is_ok();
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

    #[test]
    fn two_threads_sort_as_one_does() {
        let mut items: Vec<usize> = (0..3 * SORTED_ALONE).map(|item| item * 7919 % (3 * SORTED_ALONE)).collect();
        sort_by_key(2, &mut items, |item| *item);
        assert!(items.into_iter().eq(0..3 * SORTED_ALONE));
    }
}

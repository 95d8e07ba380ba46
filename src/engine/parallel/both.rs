//! Two pieces of work side by side.

use std::panic::resume_unwind;
use std::sync::Mutex;
use std::thread;

use super::in_order::lock;

/// A shorter slice is sorted sooner than a thread is started.
const SORTED_ALONE: usize = 1 << 12;

/// With one thread, or where no other can be started, they are done in turn.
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

/// No two items may have the same key, or their order would depend on the threads.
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

    #[test]
    fn two_threads_sort_as_one_does() {
        let mut items: Vec<usize> = (0..3 * SORTED_ALONE).map(|item| item * 7919 % (3 * SORTED_ALONE)).collect();
        sort_by_key(2, &mut items, |item| *item);
        assert!(items.into_iter().eq(0..3 * SORTED_ALONE));
    }
}

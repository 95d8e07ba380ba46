//! Locks a mutex even if a thread panicked while holding it.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// For values that are whole after any panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

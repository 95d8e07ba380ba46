//! An allocator that ends the process once it holds more than a limit.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};

/// A child that has passed its limit exits with this code.
pub(super) const OUT_OF_MEMORY: i32 = 75;

/// Only a child counts, so that no other command pays for the shared counter.
static IS_COUNTING: AtomicBool = AtomicBool::new(false);
static BYTES_LEFT: AtomicI64 = AtomicI64::new(0);

/// The system's allocator, which counts once a child process has set its limit.
///
/// Allocators from libraries return null at their limit. Rust then aborts, which looks like any other crash and may
/// dump the user's data to a core file.
pub struct CountingAllocator;

pub(super) fn limit_to(bytes: u64) {
    BYTES_LEFT.store(i64::try_from(bytes).unwrap_or(i64::MAX).min(i64::MAX / 2), Relaxed);
    IS_COUNTING.store(true, Relaxed);
}

/// Ends the process without running its exit handlers, which might allocate or wait for a lock.
pub(super) fn exit_at_once(code: i32) -> ! {
    // SAFETY: `_exit` takes no pointer, and may be called from any thread at any time.
    unsafe { libc::_exit(code) }
}

/// `bytes` is negative for memory that is given back.
#[inline]
fn take(bytes: i64) {
    if IS_COUNTING.load(Relaxed) && BYTES_LEFT.fetch_sub(bytes, Relaxed) < bytes {
        exit_at_once(OUT_OF_MEMORY);
    }
}

// SAFETY: each method hands its arguments to the system's allocator unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        take(layout.size() as i64);
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        take(layout.size() as i64);
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        take(new_size as i64 - layout.size() as i64);
        unsafe { System.realloc(pointer, layout, new_size) }
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        take(-(layout.size() as i64));
        unsafe { System.dealloc(pointer, layout) }
    }
}

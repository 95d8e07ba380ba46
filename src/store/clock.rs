//! Stored times are milliseconds since 1970, by a clock that may be set back at any moment.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub const SECOND: i64 = 1000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;
/// Leaves room to add it to a time.
const LONGEST: u128 = 1 << 60;

pub fn now() -> i64 {
    millis(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default())
}

pub fn millis(duration: Duration) -> i64 {
    duration.as_millis().min(LONGEST) as i64
}

//! Deadlines for IMAP and SMTP calls, since the mail libraries have none of their own.

use std::time::Duration;

use anyhow::Context;

pub const COMMAND_DEADLINE: Duration = Duration::from_secs(25);
const SLOWEST_BYTES_PER_SECOND: u64 = 50_000;

pub fn transfer_deadline(bytes: u64) -> Duration {
    COMMAND_DEADLINE + Duration::from_secs(bytes / SLOWEST_BYTES_PER_SECOND)
}

pub async fn within<T>(deadline: Duration, call: impl Future<Output = T>) -> anyhow::Result<T> {
    tokio::time::timeout(deadline, call).await.ok().with_context(|| format!("no answer within {deadline:?}"))
}

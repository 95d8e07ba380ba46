//! Reads a call's body, and refuses one that is too large or too slow.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use futures_util::{Stream, StreamExt, TryStreamExt};
use linktally_engine::words::size;
use tokio::time::{Instant, timeout_at};

use super::refusal::Refusal;

const LONGEST_SILENCE: Duration = Duration::from_secs(20);
const SLOWEST_BYTES_A_SECOND: u64 = 10_000;
/// This limit is needed because the multipart parser holds whatever stands between the parts in memory.
const MOST_UNPARSED_BYTES: u64 = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum BodyError {
    #[error("The upload is larger than the limit of {}. Zip it, or run `linktally count` on it.", size(*.0))]
    TooLarge(u64),
    #[error("The body arrived too slowly, so nothing was counted.")]
    TooSlow,
    #[error("The body is cut short or malformed, so nothing was counted.")]
    Broken,
}

impl From<BodyError> for Refusal {
    fn from(error: BodyError) -> Self {
        match error {
            BodyError::TooLarge(_) => Self::too_large(error.to_string()),
            _ => Self::invalid(error.to_string()),
        }
    }
}

/// Counts the bytes that have arrived since the parser last handed any on.
#[derive(Clone, Default)]
pub struct Unparsed(Arc<AtomicU64>);

impl Unparsed {
    pub fn reset(&self) {
        self.0.store(0, Relaxed);
    }
}

struct Limited {
    chunks: BodyDataStream,
    began: Instant,
    bytes: u64,
    most_bytes: u64,
    unparsed: Unparsed,
}

pub fn limited(
    body: Body,
    most_bytes: u64,
    unparsed: Unparsed,
) -> Result<impl Stream<Item = Result<Bytes, BodyError>> + Send + Unpin, BodyError> {
    if body.size_hint().lower() > most_bytes {
        return Err(BodyError::TooLarge(most_bytes));
    }
    let limited = Limited { chunks: body.into_data_stream(), began: Instant::now(), bytes: 0, most_bytes, unparsed };
    Ok(Box::pin(futures_util::stream::try_unfold(limited, Limited::next)))
}

/// Reads a body that is small enough to hold in memory.
pub async fn text(body: Body, most_bytes: u64) -> Result<String, BodyError> {
    let unparsed = Unparsed::default();
    let chunks = limited(body, most_bytes, unparsed.clone())?.inspect_ok(|_| unparsed.reset());
    Ok(String::from_utf8_lossy(&chunks.map_ok(Vec::from).try_concat().await?).into_owned())
}

impl Limited {
    async fn next(mut self) -> Result<Option<(Bytes, Self)>, BodyError> {
        // The multipart parser takes every chunk that is ready before it parses any, so it gets one at a time.
        tokio::task::yield_now().await;
        let earned = self.began + Duration::from_secs(self.bytes / SLOWEST_BYTES_A_SECOND);
        let deadline = earned.min(Instant::now()) + LONGEST_SILENCE;
        let Some(chunk) = timeout_at(deadline, self.chunks.next()).await.map_err(|_| BodyError::TooSlow)? else {
            return Ok(None);
        };
        let chunk = chunk.map_err(|_| BodyError::Broken)?;
        self.bytes += chunk.len() as u64;
        if self.bytes > self.most_bytes {
            return Err(BodyError::TooLarge(self.most_bytes));
        }
        if self.unparsed.0.fetch_add(chunk.len() as u64, Relaxed) > MOST_UNPARSED_BYTES {
            return Err(BodyError::Broken);
        }
        Ok(Some((chunk, self)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the error that ends an endless body, which has one chunk of this size each second.
    async fn end_of(chunk_bytes: usize, is_parsed: bool) -> BodyError {
        let chunks = futures_util::stream::repeat(vec![0; chunk_bytes]).then(|chunk| async {
            tokio::time::sleep(Duration::from_secs(1)).await;
            std::io::Result::Ok(chunk)
        });
        let unparsed = Unparsed::default();
        let body = limited(Body::from_stream(chunks), 5_000_000, unparsed.clone()).unwrap();
        let read = body
            .inspect(|_| {
                if is_parsed {
                    unparsed.reset()
                }
            })
            .try_for_each(|_| async { Ok(()) });
        read.await.unwrap_err()
    }

    #[tokio::test(start_paused = true)]
    async fn an_endless_body_ends_at_a_limit() {
        assert!(matches!(end_of(100, true).await, BodyError::TooSlow));
        assert!(matches!(end_of(100_000, true).await, BodyError::TooLarge(_)));
        assert!(matches!(end_of(100_000, false).await, BodyError::Broken));
    }
}

//! Room to download and to compute.

use tokio::sync::{AcquireError, RwLock, RwLockReadGuard, RwLockWriteGuard, Semaphore, SemaphorePermit};

const LIGHT_FOR_EACH_CORE: usize = 2;
/// Even on one core, one long request must not hold up every other.
const FEWEST_CORES: usize = 2;
/// The most that a request within the default limits takes.
const BYTES_OF_A_REQUEST: u64 = 700 << 20;
/// For light requests, connections and replies on their way.
const BYTES_BESIDES: u64 = 300 << 20;
const DOWNLOADS_AT_ONCE: usize = 32;

/// The permits are fair, and each sender waits for one at a time, so senders take turns.
pub struct Pool {
    pub downloads: Semaphore,
    light: Semaphore,
    heavy: Semaphore,
    /// A request that was being worked on in a crash runs alone, so that bystanders keep their attempts.
    running_alone: RwLock<()>,
}

pub struct Turn<'a> {
    _permit: SemaphorePermit<'a>,
    _alone: Option<RwLockWriteGuard<'a, ()>>,
    _with_others: Option<RwLockReadGuard<'a, ()>>,
}

impl Pool {
    pub fn new(cores: usize, memory_bytes: Option<u64>) -> Self {
        let cores = cores.max(FEWEST_CORES);
        let fitting = memory_bytes
            .map_or(FEWEST_CORES, |bytes| (bytes.saturating_sub(BYTES_BESIDES) / BYTES_OF_A_REQUEST) as usize);
        Self {
            downloads: Semaphore::new(DOWNLOADS_AT_ONCE),
            light: Semaphore::new(LIGHT_FOR_EACH_CORE * cores),
            heavy: Semaphore::new(fitting.clamp(1, cores)),
            running_alone: RwLock::new(()),
        }
    }

    pub async fn turn(&self, is_heavy: bool, runs_alone: bool) -> Result<Turn<'_>, AcquireError> {
        let permit = if is_heavy { &self.heavy } else { &self.light }.acquire().await?;
        Ok(if runs_alone {
            Turn { _permit: permit, _alone: Some(self.running_alone.write().await), _with_others: None }
        } else {
            Turn { _permit: permit, _alone: None, _with_others: Some(self.running_alone.read().await) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn as_many_heavy_requests_run_as_the_cores_and_the_memory_take() {
        for (cores, gigabytes, heavy) in [(1, 8, 2), (2, 2, 2), (16, 2, 2), (16, 1, 1), (8, 32, 8)] {
            assert_eq!(Pool::new(cores, Some(gigabytes << 30)).heavy.available_permits(), heavy);
        }
    }
}

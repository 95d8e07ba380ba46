//! Room to download and to compute.

use tokio::sync::{AcquireError, RwLock, RwLockReadGuard, RwLockWriteGuard, Semaphore, SemaphorePermit};

const LIGHT_AT_ONCE: usize = 4;
const HEAVY_AT_ONCE: usize = 2;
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

impl Default for Pool {
    fn default() -> Self {
        Self {
            downloads: Semaphore::new(DOWNLOADS_AT_ONCE),
            light: Semaphore::new(LIGHT_AT_ONCE),
            heavy: Semaphore::new(HEAVY_AT_ONCE),
            running_alone: RwLock::new(()),
        }
    }
}

impl Pool {
    pub async fn turn(&self, is_heavy: bool, runs_alone: bool) -> Result<Turn<'_>, AcquireError> {
        let permit = if is_heavy { &self.heavy } else { &self.light }.acquire().await?;
        Ok(if runs_alone {
            Turn { _permit: permit, _alone: Some(self.running_alone.write().await), _with_others: None }
        } else {
            Turn { _permit: permit, _alone: None, _with_others: Some(self.running_alone.read().await) }
        })
    }
}

//! Room to download and to compute.

use tokio::sync::{AcquireError, RwLock, RwLockReadGuard, RwLockWriteGuard, Semaphore, SemaphorePermit};

const LIGHT_FOR_EACH_CORE: usize = 2;
/// Even on one core, one long request must not hold up every other.
const FEWEST_CORES: usize = 2;
/// The memory that a child may allocate during a light turn.
pub const LIGHT_BYTES: u64 = 32 << 20;
/// A child also needs memory for its code, stacks and database, and the allocator wastes a share of what it counts.
const BYTES_OF_A_PROCESS: u64 = 20 << 20;
const WASTED_SHARE: u64 = 8;
/// The service itself needs this for short requests, connections and replies on their way.
const BYTES_OF_THE_SERVICE: u64 = 200 << 20;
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
    pool: &'a Pool,
    is_heavy: bool,
    runs_alone: bool,
    held: Option<Permits<'a>>,
}

struct Permits<'a> {
    _permit: SemaphorePermit<'a>,
    _alone: Option<RwLockWriteGuard<'a, ()>>,
    _with_others: Option<RwLockReadGuard<'a, ()>>,
}

fn bytes_of_a_child(limit: u64) -> u64 {
    limit.saturating_add(limit / WASTED_SHARE + BYTES_OF_A_PROCESS)
}

impl Pool {
    /// `memory_bytes` is what the machine allows the service, and `heavy_bytes` what one request may allocate.
    pub fn new(cores: usize, memory_bytes: Option<u64>, heavy_bytes: u64) -> Self {
        let cores = cores.max(FEWEST_CORES);
        let light = LIGHT_FOR_EACH_CORE * cores;
        let reserved = BYTES_OF_THE_SERVICE + light as u64 * bytes_of_a_child(LIGHT_BYTES);
        let fitting = |bytes: u64| (bytes.saturating_sub(reserved) / bytes_of_a_child(heavy_bytes)) as usize;
        Self {
            downloads: Semaphore::new(DOWNLOADS_AT_ONCE),
            light: Semaphore::new(light),
            heavy: Semaphore::new(memory_bytes.map_or(FEWEST_CORES, fitting).clamp(1, cores)),
            running_alone: RwLock::new(()),
        }
    }

    pub async fn turn(&self, is_heavy: bool, runs_alone: bool) -> Result<Turn<'_>, AcquireError> {
        let permit = if is_heavy { &self.heavy } else { &self.light }.acquire().await?;
        let held = if runs_alone {
            Permits { _permit: permit, _alone: Some(self.running_alone.write().await), _with_others: None }
        } else {
            Permits { _permit: permit, _alone: None, _with_others: Some(self.running_alone.read().await) }
        };
        Ok(Turn { pool: self, is_heavy, runs_alone, held: Some(held) })
    }
}

impl Turn<'_> {
    pub fn is_heavy(&self) -> bool {
        self.is_heavy
    }

    /// Gives up the light turn first, so that no light request waits behind the heavy ones.
    pub async fn become_heavy(&mut self) -> Result<(), AcquireError> {
        self.held = None;
        *self = self.pool.turn(true, self.runs_alone).await?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn as_many_heavy_requests_run_as_the_cores_and_the_memory_take() {
        let cases = [(1, 8, 600, 2), (2, 2, 600, 2), (2, 2, 1200, 1), (4, 2, 200, 4), (16, 1, 600, 1), (8, 32, 600, 8)];
        for (cores, gigabytes, limit_megabytes, heavy) in cases {
            assert_eq!(Pool::new(cores, Some(gigabytes << 30), limit_megabytes << 20).heavy.available_permits(), heavy);
        }
    }
}

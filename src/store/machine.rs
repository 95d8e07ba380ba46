//! What the service asks of the machine: the time, random names, its cores and its memory.
//!
//! Stored times are milliseconds since 1970, by a clock that may be set back at any moment.

use std::io;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use linktally_engine::budget::Machine;
use linktally_engine::scratch::Scratch;
use sysinfo::{Process, ProcessesToUpdate, System};

pub const SECOND: i64 = 1000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;
/// A duration is cut to this many milliseconds, so that adding it to a time cannot overflow.
const LONGEST: u128 = 1 << 60;

pub fn now() -> i64 {
    millis(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default())
}

pub fn millis(duration: Duration) -> i64 {
    duration.as_millis().min(LONGEST) as i64
}

pub fn random_hex<const BYTES: usize>() -> io::Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Reading and merging are done in turn, so further threads would only wait and hold memory.
const MOST_THREADS: NonZeroUsize = NonZeroUsize::new(8).unwrap();

pub fn this_machine(scratch: &Path) -> Machine {
    Machine::new(Scratch::in_folder(scratch), MOST_THREADS.min(cores()), chrono::Utc::now().date_naive())
}

pub fn cores() -> NonZeroUsize {
    static CORES: OnceLock<NonZeroUsize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))
}

/// Returns the memory that a systemd unit or a container allows this process, or else the machine's, if the system
/// says.
pub fn memory_bytes() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    system.refresh_processes(ProcessesToUpdate::Some(&[own]), false);
    let allowed = system.process(own).and_then(Process::cgroup_limits);
    Some(allowed.map_or(system.total_memory(), |limits| limits.total_memory))
}

//! This machine, as the engine and the pool are told of it.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::OnceLock;

use linktally_engine::budget::Machine;
use linktally_engine::scratch::Scratch;
use sysinfo::{Process, ProcessesToUpdate, System};

/// Reading and merging are done in turn, so further threads would only wait and hold memory.
const MOST_THREADS: NonZeroUsize = NonZeroUsize::new(8).unwrap();

pub fn this_machine(scratch: &Path) -> Machine {
    Machine::new(Scratch::in_folder(scratch), MOST_THREADS.min(cores()), chrono::Utc::now().date_naive())
}

pub fn cores() -> NonZeroUsize {
    static CORES: OnceLock<NonZeroUsize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))
}

/// What a unit or a container allows this process, or else the machine's. `None` where the system does not say.
pub fn memory_bytes() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    system.refresh_processes(ProcessesToUpdate::Some(&[own]), false);
    let allowed = system.process(own).and_then(Process::cgroup_limits);
    Some(allowed.map_or(system.total_memory(), |limits| limits.total_memory))
}

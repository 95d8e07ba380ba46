//! This machine, as the engine is told of it.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::OnceLock;

use linktally_engine::budget::Machine;
use linktally_engine::scratch::Scratch;

/// Reading and merging are done in turn, so further threads would only wait and hold memory.
const MOST_THREADS: NonZeroUsize = NonZeroUsize::new(8).unwrap();

pub fn this_machine(scratch: &Path) -> Machine {
    static CORES: OnceLock<NonZeroUsize> = OnceLock::new();
    let cores = CORES.get_or_init(|| std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN));
    Machine::new(Scratch::in_folder(scratch), MOST_THREADS.min(*cores), chrono::Utc::now().date_naive())
}

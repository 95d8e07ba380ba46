//! The child's side: it takes its assignment, reports its progress, and never outlives the service.

use std::io::{self, Write};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use linktally_engine::budget::Budget;
use serde::Serialize;

use super::allocator::{exit_at_once, limit_to};
use super::{Assignment, Failure, Message};
use crate::queue::setback::ErrorCause;

const PROGRESS_EVERY: Duration = Duration::from_millis(200);

/// Reads the assignment, and starts to hold this process to its limit of memory.
pub fn read_assignment() -> anyhow::Result<Assignment> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let assignment: Assignment = serde_json::from_str(&line)?;
    // However the service ends, the system then closes this pipe.
    thread::Builder::new().spawn(|| {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        exit_at_once(1);
    })?;
    limit_to(assignment.memory_bytes);
    Ok(assignment)
}

/// Does the work and hands over its result. Nothing is dropped first, since the result may name temporary files.
pub fn work_and_exit<T: Serialize>(budget: Budget, work: impl FnOnce(&Budget) -> anyhow::Result<T>) -> ! {
    let budget = Arc::new(budget);
    let watched = Arc::clone(&budget);
    let reporter = thread::Builder::new().spawn(move || report_progress(&watched));
    let message = match reporter.map_err(anyhow::Error::from).and_then(|_| work(&budget)) {
        Ok(result) => Message::Done(result),
        Err(error) => Message::Failed(Failure { cause: format!("{error:#}"), kind: ErrorCause::of(&error) }),
    };
    exit_at_once(send(&message).is_err().into())
}

fn report_progress(budget: &Budget) -> io::Result<()> {
    loop {
        thread::sleep(PROGRESS_EVERY);
        let (position, length) = budget.progress();
        send(&Message::<()>::Progress((position as f64 / length.max(1) as f64).min(1.0)))?;
    }
}

fn send<T: Serialize>(message: &Message<T>) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut out, message)?;
    out.write_all(b"\n")?;
    out.flush()
}

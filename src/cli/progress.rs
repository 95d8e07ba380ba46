//! A progress bar for long work, shown only where a person is watching.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use linktally_engine::budget::Budget;

const TICK: Duration = Duration::from_millis(200);

pub fn while_running<T>(budget: &Budget, work: impl FnOnce() -> T) -> T {
    if !io::stdout().is_terminal() || !io::stderr().is_terminal() {
        return work();
    }
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let _until_the_work_ends = running;
        scope.spawn(move || {
            let style = ProgressStyle::with_template("Reading {wide_bar} {bytes}/{total_bytes}");
            let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let (position, length) = budget.progress();
                bar.set_length(length);
                bar.set_position(position);
            }
            bar.finish_and_clear();
        });
        work()
    })
}

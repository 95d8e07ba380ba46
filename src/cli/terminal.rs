//! Talks to the terminal: errors, colour, a progress bar, and output that keeps an input's control characters away from
//! it.

use std::io::{self, IsTerminal, StdoutLock, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use linktally_engine::budget::Budget;
use linktally_engine::read::Format;
use linktally_engine::words::printable;

pub fn wants_colour() -> bool {
    // A Windows console shows colour codes as text until this call switches them on.
    let can_show = cfg!(unix) || console::Term::stdout().features().colors_supported();
    can_show && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Returns whether Windows opened a console for this program alone, as it does after a double click.
#[cfg(windows)]
pub fn is_own_window() -> bool {
    let mut first_process = 0;
    // SAFETY: the list has room for the one entry that is announced.
    let processes = unsafe { windows_sys::Win32::System::Console::GetConsoleProcessList(&mut first_process, 1) };
    processes == 1 && io::stdout().is_terminal()
}

#[cfg(unix)]
pub fn is_own_window() -> bool {
    false
}

pub fn complain(message: &str) {
    let lines: Vec<String> = message.lines().map(printable).collect();
    writeln!(io::stderr(), "linktally: {}", lines.join("\n")).ok();
}

/// Returns standard output. If that is a terminal, control characters are replaced.
pub fn stdout(format: Format) -> impl Write {
    let out = io::stdout().lock();
    Filtered { is_terminal: out.is_terminal(), out, is_json: format == Format::Json, unfinished: Vec::new() }
}

struct Filtered {
    out: StdoutLock<'static>,
    is_terminal: bool,
    is_json: bool,
    /// The start of a character whose last byte is yet to come.
    unfinished: Vec<u8>,
}

impl Write for Filtered {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_terminal {
            return self.out.write(bytes);
        }
        self.unfinished.extend_from_slice(bytes);
        let text = self.unfinished.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let mut shown = String::new();
        for c in text.chars().filter(|c| *c != '\r') {
            let replacement = printable(c.encode_utf8(&mut [0; 4]));
            match c {
                _ if c == '\n' || replacement.starts_with(c) => shown.push(c),
                // An escape keeps the JSON exact.
                _ if self.is_json => shown.push_str(&format!("\\u{:04x}", u32::from(c))),
                _ => shown.push_str(&replacement),
            }
        }
        self.unfinished.drain(..text.len());
        self.out.write_all(shown.as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

const TICK: Duration = Duration::from_millis(200);

/// Runs `work`, with a progress bar if a person is watching.
pub fn with_progress_bar<T>(budget: &Budget, work: impl FnOnce() -> T) -> T {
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

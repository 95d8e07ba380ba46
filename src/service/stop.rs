//! The ways in which each system asks a program to stop.

use std::io;

/// Starts to listen at once, and completes on Ctrl-C or a request to terminate.
///
/// With `with_terminal`, it also completes when the terminal closes, so that the caller can still delete its files.
#[cfg(unix)]
pub fn stop_requested(with_terminal: bool) -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hangup = signal(if with_terminal { SignalKind::hangup() } else { SignalKind::terminate() })?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

/// Starts to listen at once, and completes on Ctrl-C, Ctrl-Break or shutdown, or when the program's window is closed.
///
/// No program outlives its window on Windows, so there is no choice about the terminal.
#[cfg(windows)]
pub fn stop_requested(_with_terminal: bool) -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};

    let (mut interrupt, mut break_key) = (ctrl_c()?, ctrl_break()?);
    let (mut close, mut shutdown) = (ctrl_close()?, ctrl_shutdown()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = break_key.recv() => {}
            _ = close.recv() => {}
            _ = shutdown.recv() => {}
        }
    })
}

//! The running service. This file wires its parts together, watches over them, and stops them when the system asks.

mod child;
mod settings;
mod settings_file;
mod settings_text;
mod status_routes;

use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use self::child::children;
use crate::front_ends::Remark;
use crate::queue::{ErrorCause, Metrics, Queue, Upkeep};
use crate::store::Store;
use crate::{history, mail, telegram, web};

pub use child::Child;
pub use settings::{Level, Log, LogFormat, Settings};
pub use settings_file::load as load_settings;
pub use settings_text::SettingsText;

/// At shutdown, a send that has begun gets this long to finish.
const GRACE: Duration = Duration::from_secs(4);

/// Runs the service until it is asked to stop. `on_web` is called with the page's address once that is served.
pub async fn run(settings: Settings, on_web: impl FnOnce(SocketAddr)) -> anyhow::Result<()> {
    // `linktally web` must also notice that its terminal closes, because it has files to delete.
    let is_local = settings.web.as_ref().is_some_and(|web| web.is_local);
    let asked_to_stop = stop_requested(is_local)?;
    let data_dir = settings.data_dir()?;
    let (queue_settings, teams, brand) = (settings.queue_settings(), settings.teams()?, settings.brand()?);
    let children = children(&settings, &brand)?;
    let routes = settings.email.as_ref().map(mail::Settings::watched_routes).unwrap_or_default();
    let metrics = Arc::new(Metrics::default());
    let telegram =
        settings.telegram.map(|settings| telegram::Telegram::new(settings, queue_settings.limits)).transpose()?;
    let mail = settings
        .email
        .map(|settings| mail::Mail::new(settings, &data_dir, &metrics, telegram::write_to_chat))
        .transpose()?;
    let public_url = settings.web.as_ref().and_then(web::Settings::public_url);
    let opened = async {
        let store = Store::open(&data_dir).await?;
        history::convert_older_data(&store).await.context("cannot convert the history of an earlier release")?;
        let queue = Queue::new(store, metrics, queue_settings, teams, public_url, brand, children);
        anyhow::Ok((Upkeep::start(queue.clone(), routes).await?, queue))
    };
    let (upkeep, queue) = opened.await.map_err(|error| explain_full_disk(error, &data_dir))?;

    let mut tasks = JoinSet::new();
    if let Some(socket) = settings.health.socket() {
        let listener = TcpListener::bind(socket).await.with_context(|| format!("cannot listen on {socket}"));
        let listener = listener.context(Remark::naming("health.port"))?;
        tasks.spawn(status_routes::listen(listener, queue.clone()));
    }
    if let Some(settings) = settings.web {
        let listener = web::listen(&settings)?;
        on_web(listener.local_addr()?);
        tasks.spawn(web::run(web::Web::new(settings, queue.clone())?, listener));
    }
    if let Some(telegram) = telegram {
        tasks.spawn(telegram::run(Arc::new(telegram), queue.clone()));
    }
    if let Some(mail) = mail {
        tasks.spawn(mail::run(Arc::new(mail), queue.clone()));
    }
    tasks.spawn(upkeep.run());
    tracing::info!(version = env!("CARGO_PKG_VERSION"), data_dir = %data_dir.display(), "started");

    let ended = supervise(&mut tasks, asked_to_stop).await;
    tracing::info!("stopping");
    queue.shutdown.cancel();
    let all_ended = async { while tasks.join_next().await.is_some() {} };
    if tokio::time::timeout(GRACE, all_ended).await.is_err() {
        tracing::warn!("a send is unfinished, and will be tried again at the next start");
    }
    tasks.shutdown().await;
    queue.store.close().await;
    ended
}

/// A first start and an upgrade must write before they can serve. If the disk had no room, this says so in plain words.
fn explain_full_disk(error: anyhow::Error, data_dir: &Path) -> anyhow::Error {
    if ErrorCause::from_chain(&error) != ErrorCause::NoRoom {
        return error;
    }
    anyhow!(
        "the disk is full, so the service did not start. Nothing is lost. Make room on the disk that holds {}, without \
         deleting anything in that folder, and start the service again. The failed write said: {}",
        data_dir.display(),
        error.root_cause()
    )
}

/// Waits for the request to stop. No task should end by itself, so if one does, the process fails and its supervisor
/// can start it again.
async fn supervise(tasks: &mut JoinSet<()>, asked_to_stop: impl Future<Output = ()>) -> anyhow::Result<()> {
    tokio::select! {
        () = asked_to_stop => Ok(()),
        Some(_) = tasks.join_next() => Err(anyhow!("a part of the service died, so all of it stops")),
    }
}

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

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};

    use super::*;

    #[tokio::test]
    async fn a_task_that_panics_fails_the_service() {
        let mut tasks = JoinSet::new();
        tasks.spawn(pending());
        assert!(supervise(&mut tasks, ready(())).await.is_ok());
        tasks.spawn(async { panic!("as an adapter might") });
        assert!(supervise(&mut tasks, pending()).await.is_err());
    }
}

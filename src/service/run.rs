//! Wires the service together, watches over it, and stops it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::child::children;
use super::settings::Settings;
use super::status_routes;
use super::stop::stop_requested;
use crate::front_ends::Remark;
use crate::queue::{Metrics, Queue, Upkeep};
use crate::store::Store;
use crate::{history, mail, telegram, web};

/// At shutdown, a send that has begun gets this long to finish.
const GRACE: Duration = Duration::from_secs(4);

/// Runs the service until it is asked to stop. `on_web` is called with the page's address once that is served.
pub async fn run(settings: Settings, on_web: impl FnOnce(SocketAddr)) -> anyhow::Result<()> {
    // `linktally web` must also notice that its terminal closes, because it has files to delete.
    let is_local = settings.web.as_ref().is_some_and(|web| web.is_local);
    let asked_to_stop = stop_requested(is_local)?;
    let data_dir = settings.data_dir()?;
    let (rules, teams, brand) = (settings.queue_rules(), settings.teams()?, settings.brand()?);
    let children = children(&settings, &brand)?;
    let routes = settings.email.as_ref().map(mail::Settings::watched_routes).unwrap_or_default();
    let metrics = Arc::new(Metrics::default());
    let telegram = settings.telegram.map(|settings| telegram::Telegram::new(settings, rules.limits)).transpose()?;
    let mail = settings
        .email
        .map(|settings| mail::Mail::new(settings, &data_dir, &metrics, telegram::write_to_chat))
        .transpose()?;
    let store = Store::open(&data_dir).await?;
    history::convert_older_data(&store).await.context("cannot convert the history of an earlier release")?;
    let public_url = settings.web.as_ref().and_then(web::Settings::public_url);
    let queue = Queue::new(store, metrics, rules, teams, public_url, brand, children);
    let upkeep = Upkeep::start(queue.clone(), routes).await?;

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

/// Waits for the request to stop. No task should end by itself, so if one does, the process fails and its supervisor
/// can start it again.
async fn supervise(tasks: &mut JoinSet<()>, asked_to_stop: impl Future<Output = ()>) -> anyhow::Result<()> {
    tokio::select! {
        () = asked_to_stop => Ok(()),
        Some(_) = tasks.join_next() => Err(anyhow!("a part of the service died, so all of it stops")),
    }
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

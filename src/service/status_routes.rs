//! `/healthz` and `/metrics`.

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;

use crate::queue::{self, Queue, operator};

const DISK: &str = "disk";

type Gauges = Family<[(&'static str, &'static str); 1], Gauge>;

pub async fn listen(listener: TcpListener, queue: Queue) {
    let routes = Router::new().route("/healthz", get(health)).route("/metrics", get(metrics)).with_state(queue.clone());
    queue.shutdown.run_until_cancelled(axum::serve(listener, routes).into_future()).await;
}

async fn health(State(queue): State<Queue>) -> (StatusCode, String) {
    let mut connections = queue.metrics.connections();
    connections.extend((!queue.store.has_room().await).then_some((DISK, false)));
    let is_healthy = connections.iter().all(|(_, is_alive)| *is_alive);
    let status = if is_healthy { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    let line = |(name, is_alive)| format!("{name}: {}\n", if is_alive { "ok" } else { "failing" });
    (status, connections.into_iter().map(line).collect())
}

async fn metrics(State(queue): State<Queue>) -> Result<impl IntoResponse, StatusCode> {
    let unfinished = operator::unfinished(&queue.store).await.map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?;
    let (requests, up) = (Gauges::default(), Gauges::default());
    for state in queue::State::UNFINISHED {
        let count = unfinished.iter().filter(|entry| entry.state == state).count();
        requests.get_or_create(&[("state", state.as_str())]).set(count as i64);
    }
    for (name, is_alive) in queue.metrics.connections().into_iter().chain([(DISK, queue.store.has_room().await)]) {
        up.get_or_create(&[("connection", name)]).set(i64::from(is_alive));
    }
    let mut registry = Registry::with_prefix("linktally");
    let events = queue.metrics.events.clone();
    registry.register("events", "What happened to requests and the parts of their replies", events);
    registry.register("requests", "Requests in the queue", requests);
    registry.register("up", "Whether a connection is making progress", up);
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}

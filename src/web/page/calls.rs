//! Starting a count from the page, following it, and showing its report.

use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::Response;
use serde_json::{Value, json};

use super::gone;
use super::session::Visitor;
use crate::queue::tasks;
use crate::web::adapter::Shared;
use crate::web::compose::{Output, TaskOutcome};
use crate::web::refusal::Refusal;
use crate::web::results;
use crate::web::submit::{Call, Submitted, submit};

/// A call for progress waits this long. The page asks again at once, so this is how often its progress bar moves.
const PROGRESS_EVERY: Duration = Duration::from_millis(300);

pub async fn create(
    State(web): State<Shared>,
    visitor: Visitor,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<Value>, Refusal> {
    let Submitted { ticket, .. } =
        submit(&web, Call { caller: visitor.admitted()?, is_from_page: true, headers, body }).await?;
    Ok(Json(json!({"task": ticket.signed()})))
}

pub async fn progress(
    State(web): State<Shared>,
    Path((task_id, secret)): Path<(String, String)>,
) -> Result<Json<Value>, Refusal> {
    let ticket = results::find_signed(&web, &task_id, &secret).await?.ticket;
    let task = results::wait_for(&web, &ticket, PROGRESS_EVERY).await?;
    if !task.is_answered {
        return Ok(Json(json!({"isAnswered": false, "fraction": web.queue.progress_of(ticket.name())})));
    }
    let payload = results::payload_of(&web, &task).await?;
    let TaskOutcome { error, question, .. } = results::outcome_in(&payload)?;
    let report = error.is_none().then(|| ticket.view_path());
    Ok(Json(json!({"isAnswered": true, "error": error, "question": question, "report": report})))
}

pub async fn cancel(
    State(web): State<Shared>,
    Path((task_id, secret)): Path<(String, String)>,
) -> Result<Json<Value>, Refusal> {
    let ticket = results::find_signed(&web, &task_id, &secret).await?.ticket;
    web.queue.cancel(ticket.name()).await?;
    Ok(Json(json!({})))
}

pub async fn report(
    State(web): State<Shared>,
    Path((task_id, secret)): Path<(String, String)>,
) -> Result<Response, Refusal> {
    let task = tasks::find(&web.queue, &task_id).await?;
    let Some(task) = task.filter(|task| task.ticket.has_secret(&secret) && task.has_counts) else {
        return Ok(gone());
    };
    let payload = results::payload_of(&web, &task).await?;
    results::file(&web, &task.ticket, payload, Output::View).await
}

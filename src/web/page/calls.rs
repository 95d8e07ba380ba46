//! The page's calls: starting a count and following it, showing a report, and showing or changing a remembered site.

use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, RawQuery, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use linktally_engine::history::overview::SiteOverview;
use linktally_engine::read::Lists;
use serde::Deserialize;
use serde_json::{Value, json};

use super::gone;
use super::session::Visitor;
use crate::history::OwnerHistory;
use crate::queue::tasks;
use crate::web::api::format_in;
use crate::web::callers::Bearer;
use crate::web::compose::{ResultFile, TaskOutcome};
use crate::web::refusal::Refusal;
use crate::web::submit::{CountCall, Submitted, submit};
use crate::web::{SharedWeb, body, results, sites};

/// A call for progress waits this long. The page asks again at once, so this is how often its progress bar moves.
const PROGRESS_EVERY: Duration = Duration::from_millis(300);
/// The body that changes a site's settings may be this large, which leaves room for the most rules that a site takes.
const MOST_BYTES_OF_CHANGES: u64 = 8 << 20;

pub async fn create(
    State(web): State<SharedWeb>,
    visitor: Visitor,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<Value>, Refusal> {
    let Submitted { access, .. } =
        submit(&web, CountCall { caller: visitor.admitted()?, is_from_page: true, headers, body }).await?;
    Ok(Json(json!({"task": access.signed()})))
}

pub async fn progress(
    State(web): State<SharedWeb>,
    Path((task_id, secret)): Path<(String, String)>,
) -> Result<Json<Value>, Refusal> {
    let access = results::find_signed(&web, &task_id, &secret).await?.access;
    let task = results::wait_for(&web, &access, PROGRESS_EVERY).await?;
    if !task.is_answered {
        return Ok(Json(json!({"isAnswered": false, "fraction": web.queue.progress_of(access.name())})));
    }
    let payload = results::payload_of(&web, &task).await?;
    let TaskOutcome { error, question, .. } = results::outcome_in(&payload)?;
    let report = error.is_none().then(|| access.view_path());
    Ok(Json(json!({"isAnswered": true, "error": error, "question": question, "report": report})))
}

pub async fn cancel(
    State(web): State<SharedWeb>,
    Path((task_id, secret)): Path<(String, String)>,
) -> Result<Json<Value>, Refusal> {
    let access = results::find_signed(&web, &task_id, &secret).await?.access;
    web.queue.cancel(access.name()).await?;
    Ok(Json(json!({})))
}

pub async fn report(
    State(web): State<SharedWeb>,
    Path((task_id, secret)): Path<(String, String)>,
) -> Result<Response, Refusal> {
    let task = tasks::find(&web.queue, &task_id).await?;
    let Some(task) = task.filter(|task| task.access.has_secret(&secret) && task.has_counts) else {
        return Ok(gone());
    };
    let payload = results::payload_of(&web, &task).await?;
    results::file(&web, &task.access, payload, ResultFile::View).await
}

type InPath<T> = Result<Path<T>, PathRejection>;

/// The changes that the page asks for. `added` and `removed` list rules. Any other key names a remembered list, with
/// the values to remove from it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct SettingChanges {
    added: Vec<String>,
    removed: Vec<String>,
    #[serde(flatten)]
    lists: Lists,
}

pub async fn show_site(
    web: State<SharedWeb>,
    visitor: Visitor,
    host: InPath<String>,
) -> Result<Json<SiteOverview>, Refusal> {
    sites::get_site(web, visitor.with_key()?, host).await
}

/// Answers with the report of the site's latest crawl. If the query names no format, the report has a bar of downloads.
pub async fn site_report(
    State(web): State<SharedWeb>,
    visitor: Visitor,
    host: InPath<String>,
    RawQuery(query): RawQuery,
) -> Result<Response, Refusal> {
    let Bearer(caller) = visitor.with_key()?;
    let format = format_in(&query.unwrap_or_default())?;
    let output = format.map_or(ResultFile::View, ResultFile::Download);
    sites::latest_report(web, caller.owner(), sites::host_in(host)?, output, format).await
}

pub async fn forget_site(web: State<SharedWeb>, visitor: Visitor, host: InPath<String>) -> Result<StatusCode, Refusal> {
    sites::forget_site(web, visitor.with_key()?, host).await
}

pub async fn delete_entry(
    web: State<SharedWeb>,
    visitor: Visitor,
    entry: InPath<(String, i64)>,
) -> Result<StatusCode, Refusal> {
    sites::delete_entry(web, visitor.with_key()?, entry).await
}

pub async fn change_rules(
    State(web): State<SharedWeb>,
    visitor: Visitor,
    host: InPath<String>,
    body: Body,
) -> Result<StatusCode, Refusal> {
    let Bearer(caller) = visitor.with_key()?;
    let changes = serde_json::from_str(&body::text(body, MOST_BYTES_OF_CHANGES).await?);
    let SettingChanges { added, removed, lists } = changes.map_err(|_| Refusal::invalid("These are no rules."))?;
    let host = sites::host_in(host)?;
    let change = move |history: &mut OwnerHistory| {
        history.ledger.remove_from_lists(&host, lists);
        history.change_rules(&host, &added, &removed)
    };
    web.queue.with_history(caller.owner(), change).await??;
    Ok(StatusCode::NO_CONTENT)
}

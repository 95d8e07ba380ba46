//! The API's routes for tasks. The OpenAPI document takes its paths from them, with their doc comments.

use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, RawQuery, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use linktally_engine::read::Format;
use linktally_engine::words::quote;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::SharedWeb;
use super::callers::Bearer;
use super::described::{
    self, AnyCall, FileSchema, FormatQuery, LinkList, NewTaskResponses, Poll, PreferHeader, RepeatHeader, UploadSchema,
};
use super::refusal::Refusal;
use super::schema::{Code, ErrorBody, TaskBody};
use super::submit::{CountCall, Submitted, submit};
use super::{results, sites};
use crate::queue::tasks::StoredTask;

const LONGEST_WAIT_SECONDS: u64 = 60;

#[derive(OpenApi)]
#[openapi(
    components(schemas(TaskBody, ErrorBody, FileSchema, described::Reports)),
    info(
        title = "linktally",
        description = "Counts a site's internal and external links, and says what to fix. It never fetches a link.\n\n\
        A finished task is also posted to its key's `webhook_url`, as a `Task` whose `reports` hold only totals, \
        signed as Standard Webhooks says."
    )
)]
struct OpenApiDocument;

pub fn routes() -> Router<SharedWeb> {
    let (routes, mut document) = OpenApiRouter::with_openapi(OpenApiDocument::openapi())
        .routes(routes!(create))
        .routes(routes!(upload))
        .routes(routes!(result))
        .routes(routes!(get_task))
        .routes(routes!(signed_result))
        .routes(routes!(download))
        .routes(routes!(sites::list_sites))
        .routes(routes!(sites::get_site, sites::forget_site))
        .routes(routes!(sites::get_report))
        .routes(routes!(sites::delete_entry))
        .split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("key", bearer);
    document.info.license = None;
    described::add_options(&mut document);
    routes.route("/openapi.json", get(async || Json(document))).route("/seo/{*name}", any(unknown_type))
}

/// Count links
#[utoipa::path(
    post,
    path = "/seo/internal-link-count",
    security(("key" = [])),
    params(PreferHeader, RepeatHeader),
    request_body(content((LinkList = "application/json"), (UploadSchema = "multipart/form-data"))),
    responses(
        AnyCall,
        NewTaskResponses,
        (status = 415, body = ErrorBody, description = "The body is no JSON, and has another type or encoding."),
    ),
)]
async fn create(
    State(web): State<SharedWeb>,
    Bearer(caller): Bearer,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Refusal> {
    let longest_wait = preferred_wait(&headers);
    let Submitted { access, watch } = submit(&web, CountCall { caller, is_from_page: false, headers, body }).await?;
    let Some(longest_wait) = longest_wait else { return Ok(results::accepted(&access, false)) };
    let Some(watch) = watch else {
        return results::respond(&web, results::wait_for(&web, &access, longest_wait).await?, None).await;
    };
    match watch.answered_within(longest_wait).await {
        Some(payload) => results::answered(&web, &access, payload, None).await,
        None => Ok(results::accepted(&access, web.queue.progress_of(access.name()).is_some())),
    }
}

/// Count the links of files
///
/// The same as posting them to `/seo/internal-link-count`, for clients that know one media type for each operation.
#[utoipa::path(
    post,
    path = "/uploads",
    security(("key" = [])),
    params(PreferHeader, RepeatHeader),
    request_body(content = UploadSchema, content_type = "multipart/form-data"),
    responses(AnyCall, NewTaskResponses),
)]
async fn upload(web: State<SharedWeb>, caller: Bearer, headers: HeaderMap, body: Body) -> Result<Response, Refusal> {
    create(web, caller, headers, body).await
}

/// Download a task's result as a file
///
/// It waits up to a minute for the task, and succeeds only with the file.
#[utoipa::path(
    get,
    path = "/tasks/{task_id}/files/{format}",
    security(("key" = [])),
    params(("task_id" = String, Path), ("format" = inline(described::FormatSchema), Path)),
    responses(
        (status = 200, body = inline(FileSchema), content_type = "application/octet-stream", description = "The file."),
        (status = 400, body = ErrorBody, description = "`invalid_input`"),
        (status = 401, body = ErrorBody, description = "`unauthorized`"),
        (status = 404, body = ErrorBody, description = "`not_found`: unknown, expired or another key's."),
        (status = 409, body = ErrorBody, description = "The task failed, with this error."),
        (status = 429, body = ErrorBody, description = "`rate_limited`, with `Retry-After`: the task is not yet answered."),
        (status = 503, body = ErrorBody, description = "`unavailable`"),
    ),
)]
async fn download(
    State(web): State<SharedWeb>,
    Bearer(caller): Bearer,
    path: Result<Path<(String, String)>, PathRejection>,
) -> Result<Response, Refusal> {
    let Path((task_id, format)) = path.map_err(|_| Refusal::no_such_task())?;
    let format = format_named(&format)?;
    let access = results::find_own(&web, &task_id, &caller).await?.access;
    let task = results::wait_for(&web, &access, Duration::from_secs(LONGEST_WAIT_SECONDS)).await?;
    if !task.is_answered {
        return Err(Refusal::rate_limited("The task is not answered yet. Ask again.", Duration::ZERO));
    }
    let payload = results::payload_of(&web, &task).await?;
    if let Some(fault) = results::outcome_in(&payload)?.error {
        return Err(Refusal::new(StatusCode::CONFLICT, fault.code, fault.message));
    }
    let file = results::answered(&web, &access, payload, Some(format)).await?;
    Ok(([(header::CONTENT_TYPE, "application/octet-stream")], file).into_response())
}

/// Get a task's result
#[utoipa::path(
    get,
    path = "/tasks/{task_id}/result",
    security(("key" = [])),
    params(("task_id" = String, Path), FormatQuery, PreferHeader),
    responses(AnyCall, Poll, (status = 401, body = ErrorBody, description = "`unauthorized`")),
)]
async fn result(
    State(web): State<SharedWeb>,
    Bearer(caller): Bearer,
    path: Result<Path<String>, PathRejection>,
    query: RawQuery,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let Path(task_id) = path.map_err(|_| Refusal::no_such_task())?;
    let task = results::find_own(&web, &task_id, &caller).await?;
    poll(&web, task, query, &headers).await
}

/// Get a task as JSON
///
/// The same as its result, for clients that know one media type for each operation.
#[utoipa::path(
    get,
    path = "/tasks/{task_id}",
    security(("key" = [])),
    params(("task_id" = String, Path), PreferHeader),
    responses(
        AnyCall,
        (status = 200, body = TaskBody, description = "Done, with its reports, or failed, with its error."),
        (status = 401, body = ErrorBody, description = "`unauthorized`"),
        (status = 404, body = ErrorBody, description = "`not_found`: unknown, expired or another key's."),
    ),
)]
async fn get_task(
    web: State<SharedWeb>,
    caller: Bearer,
    path: Result<Path<String>, PathRejection>,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    result(web, caller, path, RawQuery(None), headers).await
}

/// Get a task's result by its signed link
#[utoipa::path(
    get,
    path = "/results/{task_id}/{signature}",
    params(("task_id" = String, Path), ("signature" = String, Path), FormatQuery, PreferHeader),
    responses(AnyCall, Poll),
)]
async fn signed_result(
    State(web): State<SharedWeb>,
    path: Result<Path<(String, String)>, PathRejection>,
    query: RawQuery,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let Path((task_id, secret)) = path.map_err(|_| Refusal::no_such_task())?;
    poll(&web, results::find_signed(&web, &task_id, &secret).await?, query, &headers).await
}

async fn poll(
    web: &SharedWeb,
    mut task: StoredTask,
    RawQuery(query): RawQuery,
    headers: &HeaderMap,
) -> Result<Response, Refusal> {
    let format = format_in(&query.unwrap_or_default())?;
    if format.is_none() {
        let taken = web.polls.take(task.access.name(), Instant::now());
        taken.map_err(|wait| Refusal::rate_limited("Poll a task at most once a second.", wait))?;
    }
    if let Some(longest_wait) = preferred_wait(headers)
        && !task.is_answered
    {
        task = results::wait_for(web, &task.access, longest_wait).await?;
    }
    results::respond(web, task, format).await
}

async fn unknown_type() -> Refusal {
    Refusal::new(StatusCode::NOT_FOUND, Code::UnknownType, "The only task here is `/seo/internal-link-count`.")
}

pub fn format_in(query: &str) -> Result<Option<Format>, Refusal> {
    let named = url::form_urlencoded::parse(query.as_bytes()).filter(|(name, _)| name == "format");
    let named: Vec<String> = named.map(|(_, value)| value.into_owned()).collect();
    if named.is_empty() {
        return Ok(None);
    }
    format_named(&named.join(",")).map(Some)
}

fn format_named(name: &str) -> Result<Format, Refusal> {
    let mut formats = Format::downloads().map(|(_, format)| format);
    let format = formats.find(|format| format.as_str().eq_ignore_ascii_case(name));
    format.ok_or_else(|| Refusal::invalid(format!("`format` takes {}, not {}.", Format::choices(), quote(name))))
}

/// Returns the wait that `Prefer` asks for. A preference that does not parse is ignored, as RFC 7240 says.
fn preferred_wait(headers: &HeaderMap) -> Option<Duration> {
    let values = headers.get_all("prefer").into_iter().filter_map(|value| value.to_str().ok());
    let mut preferences = values.flat_map(|value| value.split([',', ';'])).filter_map(|one| one.split_once('='));
    let (_, seconds) = preferences.find(|(name, _)| name.trim().eq_ignore_ascii_case("wait"))?;
    let seconds: u64 = seconds.trim().trim_matches('"').parse().ok()?;
    Some(Duration::from_secs(seconds.min(LONGEST_WAIT_SECONDS)))
}

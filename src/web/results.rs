//! Finds a task, waits for it, and serves the files of its result.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use linktally_engine::read::Format;
use linktally_engine::report::{self, html};
use linktally_engine::scratch::Blob;
use tokio::sync::{Mutex, watch};
use tokio_util::io::ReaderStream;

use super::callers::Caller;
use super::compose::{OUTCOME_FILE, ResultFile, TaskOutcome};
use super::files::{FileSource, WantedFile};
use super::order::{self, Order};
use super::refusal::Refusal;
use super::schema::{TaskBody, TaskStatus};
use super::{SharedWeb, Web};
use crate::queue::TaskAccess;
use crate::queue::tasks::{self, StoredTask};
use crate::store::Payload;

const READ_BYTES: usize = 1 << 16;

/// Finds a task of the caller's own. Another owner's task is refused like one that does not exist.
pub async fn find_own(web: &Web, task_id: &str, caller: &Caller) -> Result<StoredTask, Refusal> {
    find(web, task_id, |task| task.owner == caller.owner()).await
}

async fn find(web: &Web, task_id: &str, may_see: impl Fn(&StoredTask) -> bool) -> Result<StoredTask, Refusal> {
    tasks::find(&web.queue, task_id).await?.filter(may_see).ok_or_else(Refusal::no_such_task)
}

pub async fn find_signed(web: &Web, task_id: &str, secret: &str) -> Result<StoredTask, Refusal> {
    find(web, task_id, |task| task.access.has_secret(secret)).await
}

/// Finds the task for a caller who is already known to have access to it.
async fn task_of(web: &Web, access: &TaskAccess) -> Result<StoredTask, Refusal> {
    find(web, &access.task_id(), |_| true).await
}

/// Hears of a task's answer. Make it before looking at the task, so that an answer in between is not missed.
pub struct AnswerWatch(Arc<watch::Sender<Option<Payload>>>);

impl AnswerWatch {
    pub fn new(web: &Web, name: &str) -> Self {
        Self(web.waiting.get_or(name, watch::Sender::default))
    }

    pub async fn answered_within(&self, longest_wait: Duration) -> Option<Payload> {
        let mut answer = self.0.subscribe();
        tokio::time::timeout(longest_wait, answer.wait_for(Option::is_some)).await.ok()?.ok()?.clone()
    }
}

/// Returns the task once it is answered, or as it is after `longest_wait`.
pub async fn wait_for(web: &Web, access: &TaskAccess, longest_wait: Duration) -> Result<StoredTask, Refusal> {
    let watch = AnswerWatch::new(web, access.name());
    let task = task_of(web, access).await?;
    if task.is_answered {
        return Ok(task);
    }
    watch.answered_within(longest_wait).await;
    task_of(web, access).await
}

pub async fn payload_of(web: &Web, task: &StoredTask) -> sqlx::Result<Payload> {
    let store = &web.queue.store;
    store.payload(&mut *store.connection().await?, task.access.name().to_owned()).await
}

/// Reads a task's outcome. A report that a bot's reply links to has no outcome, so the API says that there is no such
/// task.
pub fn outcome_in(payload: &Payload) -> Result<TaskOutcome, Refusal> {
    payload.read_json(OUTCOME_FILE).map_err(|_| Refusal::no_such_task())
}

pub fn accepted(access: &TaskAccess, is_running: bool) -> Response {
    let body = TaskBody::new(access, if is_running { TaskStatus::Running } else { TaskStatus::Queued });
    let headers = [(header::LOCATION, body.result_path()), (header::RETRY_AFTER, "1".to_owned())];
    (StatusCode::ACCEPTED, headers, Json(body)).into_response()
}

/// Answers 202 until the task is answered. A task that failed gives its JSON, whichever format was asked for.
pub async fn respond(web: &SharedWeb, task: StoredTask, format: Option<Format>) -> Result<Response, Refusal> {
    if !task.is_answered {
        return Ok(accepted(&task.access, task.is_running));
    }
    answered(web, &task.access, payload_of(web, &task).await?, format).await
}

pub async fn answered(
    web: &SharedWeb,
    access: &TaskAccess,
    payload: Payload,
    format: Option<Format>,
) -> Result<Response, Refusal> {
    let outcome = outcome_in(&payload)?;
    if outcome.error.is_some() {
        return Ok(Json(outcome.body(access)).into_response());
    }
    let response = file(web, access, payload, ResultFile::Download(format.unwrap_or(Format::Json))).await?;
    let Some(format) = format else { return Ok(response) };
    let name = format!("{}{}", outcome.name_start, report::breakdown_ending(format, outcome.is_comparison));
    as_download(response, format, &name)
}

pub fn as_download(mut response: Response, format: Format, name: &str) -> Result<Response, Refusal> {
    let how = if format.definition().opens_in_browser { "inline" } else { "attachment" };
    let disposition = HeaderValue::try_from(format!("{how}; filename=\"{name}\"")).map_err(Refusal::unavailable)?;
    response.headers_mut().insert(header::CONTENT_DISPOSITION, disposition);
    Ok(response)
}

pub async fn file(
    web: &SharedWeb,
    access: &TaskAccess,
    payload: Payload,
    output: ResultFile,
) -> Result<Response, Refusal> {
    let blob = match payload.has(&output.file()) {
        true => payload.blob(&output.file())?,
        false if outcome_in(&payload)?.has_no_report => {
            let message = "This task has no report. It only kept a Search Console table for the site's later crawls.";
            return Err(Refusal::not_found(message));
        }
        // The work is spawned, so that a caller who hangs up cannot stop it between storing the file and recording it.
        false => {
            let task = task_of(web, access).await?;
            tokio::spawn(render(web.clone(), task, output)).await??
        }
    };
    with_body(&blob, output.format()).await
}

pub async fn with_body(blob: &Blob, format: Format) -> Result<Response, Refusal> {
    let bytes = blob.size()?;
    let body = match blob.path() {
        Some(path) => Body::from_stream(ReaderStream::with_capacity(tokio::fs::File::open(path).await?, READ_BYTES)),
        None => Body::from(blob.to_vec()?),
    };
    let mut response = ([(header::CONTENT_TYPE, format.definition().media_type)], body).into_response();
    response.headers_mut().insert(header::CONTENT_LENGTH, bytes.into());
    if format == Format::Html {
        let policy = format!("{}; frame-ancestors 'none'", html::content_security_policy());
        let policy = HeaderValue::try_from(policy).map_err(Refusal::unavailable)?;
        response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, policy);
    }
    Ok(response)
}

/// Makes and stores a file that the task does not have yet. Two callers who ask at once get it made only once.
async fn render(web: SharedWeb, task: StoredTask, output: ResultFile) -> Result<Blob, Refusal> {
    let rendering = web.rendering.get_or(task.access.name(), Mutex::default);
    let _alone = rendering.lock().await;
    let payload = payload_of(&web, &task).await?;
    if !payload.has(&output.file()) {
        let source = FileSource::Task { payload: payload.name.clone(), received_at: task.received_at };
        let made = WantedFile { owner: task.owner, source, output }.order(&web.queue, task.is_heavy).await?;
        let order: Order = payload.read_json(order::FILE)?;
        web.strangers.charge(order.stranger, made.result.bytes.size()?)?;
        let adopting = payload.clone();
        let draft = made.result.bytes.clone();
        tokio::task::spawn_blocking(move || adopting.adopt(&draft, &output.file())).await??;
        tasks::save_if_kept(&web.queue, &payload).await?;
    }
    Ok(payload.blob(&output.file())?)
}

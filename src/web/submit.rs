//! Turns a call from the API or the page into a stored task.

use std::time::Duration;

use axum::body::Body;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use linktally_engine::answer::check_json_request;
use linktally_engine::budget::Budget;
use linktally_engine::read::is_well_formed_json;
use tokio::sync::Semaphore;

use super::callers::{Caller, header_text};
use super::order::{self, Order};
use super::refusal::Refusal;
use super::results::{self, AnswerWatch};
use super::schema::Code;
use super::upload::Upload;
use super::{SharedWeb, Web};
use crate::queue::{Admission, NewTask, TaskAccess, admission};

const ANONYMOUS_UPLOAD_BYTES: u64 = 50_000_000;
const ANONYMOUS_UPLOADS_AT_ONCE: usize = 4;
const UPLOADS_AT_ONCE: usize = 64;
const ANONYMOUS_WAITING: u32 = 50;
const WAITING: u32 = 10_000;
const REPEAT_KEY_BYTES: usize = 255;
const WHEN_BUSY: Duration = Duration::from_secs(5);
const NOT_JSON: &str = "The body is not JSON. Send the JSON request uncompressed, as `application/json`. \
    Send a file of any other kind, compressed or not, as a `file` part of `multipart/form-data`.";

pub struct CountCall {
    pub caller: Caller,
    pub is_from_page: bool,
    pub headers: HeaderMap,
    pub body: Body,
}

pub struct Submitted {
    pub access: TaskAccess,
    /// This is `None` for a repeated task, which may have been answered long ago.
    pub watch: Option<AnswerWatch>,
}

impl Web {
    pub(super) fn most_upload_bytes(&self, caller: &Caller) -> u64 {
        let most = self.queue.settings.limits.unpacked_bytes;
        if matches!(caller, Caller::Anonymous(_)) { most.min(ANONYMOUS_UPLOAD_BYTES) } else { most }
    }
}

/// Receives and stores a task. Once this returns, the task is answered even if the service is killed.
pub async fn submit(
    web: &SharedWeb,
    CountCall { caller, is_from_page, headers, body }: CountCall,
) -> Result<Submitted, Refusal> {
    let repeat_key = if is_from_page { None } else { repeat_key(&headers)? };
    let mut upload = receive(web, &caller, &headers, body).await?;
    if let Some(earlier) = upload.again.take()
        && upload.files.is_empty()
    {
        take_earlier_files(web, &earlier, &mut upload).await?;
    }
    if upload.files.is_empty() && !(upload.has_text && is_from_page) {
        return Err(Refusal::invalid("There is nothing to count. Send one or more `file` parts.").in_field("file"));
    }
    let order = Order {
        access: TaskAccess::new(&upload.payload)?,
        is_from_page,
        is_remembered: matches!(caller, Caller::Key(_)),
        stranger: match caller {
            Caller::Anonymous(address) => Some(web.strangers.identify(address)),
            Caller::Key(_) | Caller::Local => None,
        },
        fields: std::mem::take(&mut upload.fields),
        files: std::mem::take(&mut upload.files),
    };
    order.fields().map_err(|(field, problem)| Refusal::from(problem).in_field(field))?;
    web.strangers.charge(order.stranger, upload.bytes)?;
    // The work is spawned, so that a caller who hangs up cannot have the files of a committed task deleted.
    tokio::spawn(store(web.clone(), caller, order, upload, repeat_key)).await?
}

fn repeat_key(headers: &HeaderMap) -> Result<Option<String>, Refusal> {
    let Some(key) = headers.get("idempotency-key").filter(|key| !key.is_empty()) else { return Ok(None) };
    if key.len() > REPEAT_KEY_BYTES {
        return Err(Refusal::invalid(format!("`Idempotency-Key` may have up to {REPEAT_KEY_BYTES} characters.")));
    }
    Ok(Some(key.as_bytes().escape_ascii().to_string()))
}

async fn receive(web: &Web, caller: &Caller, headers: &HeaderMap, body: Body) -> Result<Upload, Refusal> {
    let uploads = match caller {
        Caller::Anonymous(address) => {
            let taken = web.anonymous_tasks.take(*address, 1);
            taken.map_err(|wait| Refusal::rate_limited("That is too many counts in a minute. Wait a little.", wait))?;
            web.uploads.get_or(&address.to_string(), || Semaphore::new(ANONYMOUS_UPLOADS_AT_ONCE))
        }
        _ => web.uploads.get_or(&caller.owner(), || Semaphore::new(UPLOADS_AT_ONCE)),
    };
    let Ok(Ok(_permit)) = tokio::time::timeout(WHEN_BUSY, uploads.acquire()).await else {
        return Err(Refusal::rate_limited("Too many of your uploads are under way.", WHEN_BUSY));
    };
    let mut upload = Upload::new(web.queue.store.new_payload()?, web.queue.settings.limits);
    let most_bytes = web.most_upload_bytes(caller);
    match multer::parse_boundary(header_text(headers, header::CONTENT_TYPE).unwrap_or_default()) {
        Ok(boundary) => upload.take_form(body, boundary, most_bytes).await?,
        // Any other body is tried as JSON whatever its type, because `curl -d` labels JSON as a form.
        Err(_) => {
            upload.take_json(body, most_bytes).await?;
            check_json(web, &upload, has_another_type(headers)).await?;
        }
    }
    Ok(upload)
}

/// Returns true if the caller says that the body is anything but plain JSON.
fn has_another_type(headers: &HeaderMap) -> bool {
    let said = |name: HeaderName| header_text(headers, name).map(str::to_ascii_lowercase);
    let is_json = |said: String| said.split(';').next().is_some_and(|kind| kind.trim_end().ends_with("json"));
    !said(header::CONTENT_TYPE).is_none_or(is_json)
        || said(header::CONTENT_ENCODING).is_some_and(|said| said != "identity")
}

async fn check_json(web: &Web, upload: &Upload, has_another_type: bool) -> Result<(), Refusal> {
    let blob = upload.payload.blob(&order::input_file(0))?;
    let check = move |budget: &Budget| match check_json_request(blob.clone(), budget) {
        Err(_) if has_another_type && !is_well_formed_json(&blob, budget)? => {
            Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, Code::InvalidInput, NOT_JSON))
        }
        checked => Ok(checked?),
    };
    if upload.is_light { check(&web.queue.budget()) } else { web.queue.compute(check).await? }
}

/// Adds the files of an earlier task to the upload, so that the page need not send them again only to name their site.
async fn take_earlier_files(web: &Web, signed: &str, upload: &mut Upload) -> Result<(), Refusal> {
    let (task_id, secret) = signed.split_once('/').unwrap_or_default();
    let task = results::find_signed(web, task_id, secret).await.map_err(|refusal| refusal.in_field("again"))?;
    let earlier = results::payload_of(web, &task).await?;
    let Order { files, .. } = earlier.read_json(order::FILE).map_err(|_| Refusal::no_such_task())?;
    let (payload, count) = (upload.payload.clone(), files.len());
    let share =
        move || (0..count).map(order::input_file).try_for_each(|file| payload.adopt(&earlier.blob(&file)?, &file));
    tokio::task::spawn_blocking(share).await??;
    upload.is_light &= files.is_empty();
    upload.files = files;
    Ok(())
}

async fn store(
    web: SharedWeb,
    caller: Caller,
    order: Order,
    mut upload: Upload,
    repeat_key: Option<String>,
) -> Result<Submitted, Refusal> {
    let watch = AnswerWatch::new(&web, order.access.name());
    upload.payload.write_json(order::FILE, &order)?;
    let task = NewTask {
        access: order.access.clone(),
        payload: upload.payload.clone(),
        owner: caller.owner(),
        is_heavy: !upload.is_light,
        repeat_key,
        digest: upload.digest(),
        tasks_per_month: match &caller {
            Caller::Key(name) => web.settings.keys.get(name).and_then(|key| key.tasks_per_month),
            _ => None,
        },
        most_waiting: if matches!(caller, Caller::Anonymous(_)) { ANONYMOUS_WAITING } else { WAITING },
    };
    match admission::submit(&web.queue, task).await? {
        Admission::Stored => {
            upload.is_stored = true;
            Ok(Submitted { access: order.access, watch: Some(watch) })
        }
        Admission::Repeated(earlier) => Ok(Submitted { access: earlier, watch: None }),
        Admission::KeyHasAnotherBody => {
            let message = "This `Idempotency-Key` was used with another body. Give each task a key of its own.";
            Err(Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, Code::InvalidInput, message))
        }
        Admission::MonthUsedUp => {
            let message = "This key's tasks for the month are used up. They start again on the first, UTC.";
            Err(Refusal::new(StatusCode::PAYMENT_REQUIRED, Code::InsufficientBalance, message))
        }
        Admission::TooManyWaiting => Err(Refusal::rate_limited("Too many tasks are waiting already.", WHEN_BUSY)),
    }
}

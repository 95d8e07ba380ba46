//! The bodies of the API's answers. The OpenAPI document derives their schemas, and shows their doc comments.

use std::io::{self, Write};

use linktally_engine::report::json::{self, Detail};
use linktally_engine::report::{Answer, write_object};
use linktally_engine::words::Sentence;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::queue::TaskAccess;

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidInput,
    Unauthorized,
    InsufficientBalance,
    UnknownType,
    NotFound,
    TooLarge,
    RateLimited,
    Unavailable,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Fault {
    pub code: Code,
    /// What to change. The caller's own text stands between backticks.
    pub message: String,
    /// The multipart field that is at fault, where it is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ErrorBody {
    pub error: Fault,
}

#[derive(Debug, Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = Status)]
pub enum TaskStatus {
    Queued,
    Running,
    Done,
    Failed,
}

#[derive(Serialize, ToSchema)]
enum TaskType {
    #[serde(rename = "seo.internal_link_count")]
    InternalLinkCount,
}

#[derive(Serialize, ToSchema)]
struct Links {
    /// The path of the result, which needs the task's key.
    result: String,
    /// A path to the same result that needs no key. It works until the result expires.
    signed: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Task)]
pub struct TaskBody {
    #[schema(pattern = "^tsk_[0-9a-f]{24}$")]
    task_id: String,
    r#type: TaskType,
    status: TaskStatus,
    #[serde(rename = "_links")]
    links: Links,
    /// Why the task failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Fault>,
    /// What was remembered, or dropped from history.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = Vec<String>)]
    pub notes: Vec<Sentence>,
    /// The objects that `linktally count --format json` prints, once the task is done. A webhook has only their totals.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<Object>>)]
    reports: Option<Vec<Value>>,
}

impl TaskBody {
    pub fn new(access: &TaskAccess, status: TaskStatus) -> Self {
        let task_id = access.task_id();
        let links = Links { result: format!("/tasks/{task_id}/result"), signed: signed_path(access) };
        Self {
            task_id,
            r#type: TaskType::InternalLinkCount,
            status,
            links,
            error: None,
            notes: Vec::new(),
            reports: None,
        }
    }

    /// Writes the body, and streams its reports into it, because they may be too large to hold in memory.
    pub fn write(&self, answer: Option<&Answer>, detail: Detail, out: &mut impl Write) -> io::Result<()> {
        let members = serde_json::to_value(self)?;
        write_object(out, |object| {
            members.as_object().into_iter().flatten().try_for_each(|(key, value)| object.value(key, value))?;
            object
                .array("reports", |reports| answer.map_or(Ok(()), |answer| json::write_items(answer, detail, reports)))
        })
    }

    pub fn result_path(&self) -> String {
        self.links.result.clone()
    }
}

pub fn signed_path(access: &TaskAccess) -> String {
    format!("/results/{}", access.signed())
}

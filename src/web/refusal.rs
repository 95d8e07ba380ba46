//! The errors that the API and the page answer with. They all have the same JSON shape.

use std::time::Duration;

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use linktally_engine::words::{FrontEnd, Problem, ProblemKind, Stop};

use super::rate_limits::NoRoom;
use super::schema::{Code, ErrorBody, Fault};

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Refusal {
    status: u16,
    fault: Fault,
    retry_after: Option<Duration>,
}

impl Refusal {
    pub fn new(status: StatusCode, code: Code, message: impl Into<String>) -> Self {
        Self { status: status.as_u16(), fault: Fault { code, message: message.into(), field: None }, retry_after: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, Code::InvalidInput, message)
    }

    pub fn unauthorized(message: &str) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, Code::Unauthorized, message)
    }

    pub fn forbidden(message: &str) -> Self {
        Self::new(StatusCode::FORBIDDEN, Code::Unauthorized, message)
    }

    pub fn not_found(message: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, Code::NotFound, message)
    }

    pub fn no_such_task() -> Self {
        Self::not_found("There is no such task, or its result has expired.")
    }

    pub fn too_large(message: String) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, Code::TooLarge, message)
    }

    pub fn rate_limited(message: &str, wait: Duration) -> Self {
        Self { retry_after: Some(wait), ..Self::new(StatusCode::TOO_MANY_REQUESTS, Code::RateLimited, message) }
    }

    /// Logs the cause for the operator, and tells the caller only that the service has trouble.
    pub fn unavailable(cause: impl std::fmt::Display) -> Self {
        tracing::error!("cannot answer a web call: {cause:#}");
        let message = "The service cannot do this now, perhaps because its disk is full. Try again later, and tell \
            whoever runs it if this goes on.";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, Code::Unavailable, message)
    }

    #[must_use]
    pub fn in_field(mut self, field: &str) -> Self {
        self.fault.field = Some(field.to_owned());
        self
    }
}

impl From<&Problem> for Code {
    fn from(problem: &Problem) -> Self {
        if problem.kind == ProblemKind::TooLarge { Self::TooLarge } else { Self::InvalidInput }
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        let message = problem.explain(FrontEnd::Api).to_string();
        if problem.kind == ProblemKind::TooLarge { Self::too_large(message) } else { Self::invalid(message) }
    }
}

impl From<NoRoom> for Refusal {
    fn from(refusal: NoRoom) -> Self {
        Self::rate_limited(&refusal.to_string(), refusal.wait)
    }
}

impl From<Stop> for Refusal {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Refused(problem) => problem.into(),
            Stop::Failed(error) => error.into(),
        }
    }
}

macro_rules! as_unavailable {
    ($($error:ty),+) => {
        $(impl From<$error> for Refusal {
            fn from(error: $error) -> Self {
                Self::unavailable(error)
            }
        })+
    };
}

as_unavailable!(std::io::Error, sqlx::Error, anyhow::Error);

impl From<tokio::task::JoinError> for Refusal {
    /// The panic's own message is not logged, because it may quote the input.
    fn from(_: tokio::task::JoinError) -> Self {
        Self::unavailable("the work panicked or was stopped")
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = (status, Json(ErrorBody { error: self.fault })).into_response();
        if let Some(wait) = self.retry_after {
            let seconds = wait.as_secs_f64().ceil() as u64;
            response.headers_mut().insert(header::RETRY_AFTER, seconds.max(1).into());
        }
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

//! All routes together, and what holds for every call.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use tokio::net::TcpListener;

use super::adapter::{Shared, Web};
use super::callers::text_of;
use super::refusal::Refusal;
use super::schema::Code;
use super::{api, connections, page};
use crate::queue;

/// Every response gets these headers, unless its route has set a value of its own.
const HEADERS: [(HeaderName, &str); 6] = [
    (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
    // A result's address is a secret, so other sites must not get it as a referrer.
    (header::REFERRER_POLICY, "same-origin"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    (HeaderName::from_static("x-robots-tag"), "noindex"),
];

/// An expired or mistyped address gets one of these statuses. A person is then shown a page, and not JSON.
const NOT_HERE: [StatusCode; 4] =
    [StatusCode::BAD_REQUEST, StatusCode::UNAUTHORIZED, StatusCode::NOT_FOUND, StatusCode::METHOD_NOT_ALLOWED];

/// Takes calls, counts their tasks and posts their webhooks, until shutdown.
pub async fn run(web: Web, listener: TcpListener) {
    let web = Arc::new(web);
    let routes = api::routes()
        .merge(page::routes())
        .fallback(async || Refusal::not_found("Nothing is served at this path."))
        .method_not_allowed_fallback(async || {
            Refusal::new(StatusCode::METHOD_NOT_ALLOWED, Code::InvalidInput, "This path does not take this method.")
        })
        .layer(middleware::from_fn_with_state(Arc::clone(&web), guard))
        .with_state(Arc::clone(&web));
    queue::run(&web.queue, &web, connections::accept(listener, routes)).await;
}

fn is_for_a_person(request: &Request) -> bool {
    let headers = request.headers();
    let wants_html = text_of(headers, header::ACCEPT.as_str()).is_some_and(|types| types.starts_with("text/html"));
    request.uri().path().starts_with("/reports/") || wants_html && !headers.contains_key(header::AUTHORIZATION)
}

/// Runs around every route. It refuses calls from other sites, and adds the headers that every response needs.
async fn guard(State(web): State<Shared>, request: Request, next: Next) -> Response {
    let is_for_a_person = is_for_a_person(&request);
    let mut response = match page::check_origin(&web, &request) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    if is_for_a_person && NOT_HERE.contains(&response.status()) {
        response = (response.status(), page::gone()).into_response();
    }
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

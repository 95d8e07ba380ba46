//! The web front end: the page and the API. `README.md` beside this file is its manual.
//!
//! A call's body is spooled ([`upload`]) and stored as an [`order`] before it is confirmed ([`submit`]). The queue
//! has it counted ([`compose`]), and the result waits to be fetched ([`results`]). The only thing that is ever
//! sent is a [`webhook`].

mod api;
mod body;
mod callers;
mod compose;
mod connections;
mod described;
mod files;
mod order;
mod page;
mod rate_limits;
mod refusal;
mod results;
mod schema;
mod settings;
mod sites;
mod submit;
mod upload;
mod webhook;

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use tokio::net::TcpListener;
use tokio::sync::{Mutex, Semaphore, watch};
use url::Url;

use self::callers::header_text;
use self::connections::KeySlots;
use self::rate_limits::{Allowance, Polls, Strangers};
use self::refusal::Refusal;
use self::schema::Code;
use self::webhook::Webhook;
use crate::queue::{self, Queue};
use crate::store::Payload;
use crate::sync::ByName;

pub use compose::WebComposer;
pub use connections::{check, listen};
pub use files::WantedFile;
pub use settings::Settings;

const MINUTE: Duration = Duration::from_secs(60);
const WRONG_KEYS_A_MINUTE: u64 = 30;
const ANONYMOUS_TASKS_A_MINUTE: u64 = 20;

pub type SharedWeb = Arc<Web>;

/// The state that the routes, composing and delivering share.
pub struct Web {
    settings: Settings,
    queue: Queue,
    composer: WebComposer,
    /// The webhooks, by the owner of their key.
    webhooks: HashMap<String, Webhook>,
    /// For each task that a caller waits for, the channel that hands over its answered payload.
    waiting: ByName<watch::Sender<Option<Payload>>>,
    /// For each task, a lock that is held while one of its files is made.
    rendering: ByName<Mutex<()>>,
    /// For each caller, the permits for uploads that may be under way at once.
    uploads: ByName<Semaphore>,
    slots: KeySlots,
    polls: Polls,
    wrong_keys: Allowance<IpAddr>,
    anonymous_tasks: Allowance<IpAddr>,
    strangers: Strangers,
}

impl Web {
    pub fn new(settings: Settings, queue: Queue) -> anyhow::Result<Self> {
        Ok(Self {
            composer: WebComposer::new(&settings),
            webhooks: Webhook::by_owner(&settings)?,
            waiting: ByName::default(),
            rendering: ByName::default(),
            uploads: ByName::default(),
            slots: KeySlots::default(),
            polls: Polls::default(),
            wrong_keys: Allowance::new(WRONG_KEYS_A_MINUTE, MINUTE),
            anonymous_tasks: Allowance::new(ANONYMOUS_TASKS_A_MINUTE, MINUTE),
            strangers: Strangers::new(settings.anonymous_bytes, settings.keep_results()),
            settings,
            queue,
        })
    }
}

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

/// The page sends this header with each call. Another site cannot: a form sets no header, and CORS allows no script to.
const PAGES_OWN_HEADER: &str = "x-linktally-page";
const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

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
    let wants_html = header_text(headers, header::ACCEPT).is_some_and(|types| types.starts_with("text/html"));
    request.uri().path().starts_with("/reports/") || wants_html && !headers.contains_key(header::AUTHORIZATION)
}

/// Runs around every route. It refuses calls from other sites, and adds the headers that every response needs.
async fn guard(State(web): State<SharedWeb>, request: Request, next: Next) -> Response {
    let is_for_a_person = is_for_a_person(&request);
    let mut response = match check_origin(&web, &request) {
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

/// Keeps other sites from acting through a user's browser.
fn check_origin(web: &Web, request: &Request) -> Result<(), Refusal> {
    let headers = request.headers();
    let host = header_text(headers, header::HOST).unwrap_or_default();
    // Another site can point its own name at 127.0.0.1, and its calls would then pass as same-origin.
    if web.settings.is_local && !is_loopback(host) {
        return Err(Refusal::forbidden("`linktally web` answers only at the address that it printed."));
    }
    let is_page_call = request.uri().path().starts_with("/page/");
    let is_own = |origin: &str| {
        origin.split_once("://").is_some_and(|(_, authority)| authority == host)
            || web.queue.public_url.as_deref() == Some(origin)
    };
    // A proxy may rewrite `Host`, but the browser's `Sec-Fetch-Site` still says that the call is from this page.
    let is_vouched_for = !web.settings.is_local && header_text(headers, "sec-fetch-site") == Some("same-origin");
    let is_foreign =
        headers.get(header::ORIGIN).is_some_and(|origin| !origin.to_str().is_ok_and(is_own)) && !is_vouched_for;
    // A site's report is opened by a link, which sends no header. That is safe, because opening it changes nothing and
    // no other site can read the answer.
    let opens_report = request.method() == Method::GET && is_report_of_a_site(request.uri().path());
    let lacks_header = is_page_call && !opens_report && !headers.contains_key(PAGES_OWN_HEADER);
    if lacks_header || (is_foreign && (is_page_call || web.settings.is_local)) {
        return Err(Refusal::forbidden("Only linktally's own page may make this call."));
    }
    Ok(())
}

fn is_report_of_a_site(path: &str) -> bool {
    path.strip_prefix("/page/sites/").and_then(|rest| rest.split_once('/')).is_some_and(|(_, rest)| rest == "report")
}

fn is_loopback(host: &str) -> bool {
    let is_just_a_host = !host.contains(['@', '/', '\\', '?', '#']);
    is_just_a_host
        && Url::parse(&format!("http://{host}/"))
            .is_ok_and(|url| url.host_str().is_some_and(|name| LOOPBACK_HOSTS.contains(&name)))
}

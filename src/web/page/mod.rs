//! The page: its routes and its files, which are compiled into the binary. Its calls are no public API.

mod calls;
mod session;

use axum::Router;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, post};
use linktally_engine::report::html::{SHARED_SCRIPT, STYLE_SHEET};

use crate::web::SharedWeb;

const HTML: &str = "text/html; charset=utf-8";
const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

pub fn routes() -> Router<SharedWeb> {
    file_routes()
        .route("/page/session", get(session::show).post(session::sign_in).delete(session::sign_out))
        .route("/page/sites/{host}", get(calls::show_site).delete(calls::forget_site))
        .route("/page/sites/{host}/entries/{id}", delete(calls::delete_entry))
        .route("/page/sites/{host}/report", get(calls::site_report))
        .route("/page/sites/{host}/rules", post(calls::change_rules))
        .route("/page/tasks", post(calls::create))
        .route("/page/tasks/{task_id}/{secret}", get(calls::progress).delete(calls::cancel))
        .route("/reports/{task_id}/{secret}", get(calls::report))
}

macro_rules! asset {
    ($name:literal, $media_type:expr) => {
        (concat!("/assets/", $name), $media_type, include_str!($name))
    };
}

/// Each file's path, media type and content.
///
/// The rust-embed crate does not fit. The build would not notice a file that is added to its folder, and it would bring
/// in seven more crates to save about ten lines.
const FILES: &[(&str, &str, &str)] = &[
    ("/", HTML, include_str!("index.html")),
    ("/assets/report.css", CSS, STYLE_SHEET),
    ("/assets/dom.js", SCRIPT, SHARED_SCRIPT),
    asset!("page.css", CSS),
    asset!("icon.svg", "image/svg+xml"),
    asset!("bookmarklet.js", SCRIPT),
    asset!("common.js", SCRIPT),
    asset!("counter.js", SCRIPT),
    asset!("draft.js", SCRIPT),
    asset!("examples.js", SCRIPT),
    asset!("files.js", SCRIPT),
    asset!("folders.js", SCRIPT),
    asset!("form.js", SCRIPT),
    asset!("main.js", SCRIPT),
    asset!("overview.js", SCRIPT),
    asset!("paste.js", SCRIPT),
    asset!("server-counter.js", SCRIPT),
    asset!("site.js", SCRIPT),
    asset!("trend.js", SCRIPT),
];

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

fn file_routes() -> Router<SharedWeb> {
    let add = |routes: Router<SharedWeb>, (path, media_type, content)| {
        routes.route(path, get(async move || file(media_type, content)))
    };
    FILES.iter().copied().fold(Router::new(), add)
}

/// Returns the page for a person who follows a link to a report that is not there.
pub fn gone() -> Response {
    (StatusCode::NOT_FOUND, file(HTML, include_str!("gone.html"))).into_response()
}

fn file(media_type: &'static str, content: &'static str) -> Response {
    // These files get `no-cache`, because `no-store` would make the Back button lose what was typed.
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    (headers, content).into_response()
}

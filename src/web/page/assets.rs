//! The page's files, which are compiled into the binary.

use axum::Router;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use linktally_engine::report::html::STYLE_SHEET;

use crate::web::adapter::Shared;

const HTML: &str = "text/html; charset=utf-8";
const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

const FILES: [(&str, &str, &str); 8] = [
    ("/", HTML, include_str!("index.html")),
    ("/assets/report.css", CSS, STYLE_SHEET),
    ("/assets/page.css", CSS, include_str!("page.css")),
    ("/assets/form.js", SCRIPT, include_str!("form.js")),
    ("/assets/common.js", SCRIPT, include_str!("common.js")),
    ("/assets/links.js", SCRIPT, include_str!("links.js")),
    ("/assets/account.js", SCRIPT, include_str!("account.js")),
    ("/assets/icon.svg", "image/svg+xml", include_str!("icon.svg")),
];

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub fn routes() -> Router<Shared> {
    let add = |routes: Router<Shared>, (path, media_type, content)| {
        routes.route(path, get(async move || file(media_type, content)))
    };
    FILES.into_iter().fold(Router::new(), add)
}

/// For a person who follows a link to a report that is not there.
pub fn gone() -> Response {
    (StatusCode::NOT_FOUND, file(HTML, include_str!("gone.html"))).into_response()
}

fn file(media_type: &'static str, content: &'static str) -> Response {
    // `no-store` would make the Back button lose what was typed.
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    (headers, content).into_response()
}

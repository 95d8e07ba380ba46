//! Keeps other sites from acting through a user's browser.

use axum::extract::Request;
use axum::http::{Method, header};
use url::Url;

use crate::web::adapter::Web;
use crate::web::callers::text_of;
use crate::web::refusal::Refusal;

/// The page sends this header with each call. Another site cannot: a form sets no header, and CORS allows no script to.
const PAGES_OWN_HEADER: &str = "x-linktally-page";
const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

pub fn check_origin(web: &Web, request: &Request) -> Result<(), Refusal> {
    let headers = request.headers();
    let host = text_of(headers, header::HOST.as_str()).unwrap_or_default();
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
    let is_vouched_for = !web.settings.is_local && text_of(headers, "sec-fetch-site") == Some("same-origin");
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

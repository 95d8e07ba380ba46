//! What exists only for the OpenAPI document: bodies that are streamed, parameters and responses.
#![expect(dead_code)]

use utoipa::{IntoParams, IntoResponses, ToResponse, ToSchema};

use super::schema::{ErrorBody, TaskBody};

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
enum Scope {
    Host,
    Www,
    Domain,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
enum Format {
    Json,
    Csv,
    Xlsx,
    Html,
}

/// The other options are keys too, each a string or a boolean: `assets`, `date` and `remember`.
#[derive(ToSchema)]
#[schema(examples(json!({"domain": "example.com", "urls": ["/about", "https://docs.example.net/"]})))]
pub struct LinkList {
    /// The site, or the page that relative links start from.
    #[schema(min_length = 1)]
    domain: String,
    /// Each must parse as a link.
    #[schema(min_items = 1)]
    urls: Vec<String>,
    /// What counts as internal.
    #[schema(nullable = false)]
    scope: Option<Scope>,
    /// Hosts left behind in a migration, as an array or separated by commas.
    #[schema(value_type = Value, required = false)]
    old: (),
}

/// An empty field is the same as none.
#[derive(ToSchema)]
pub struct Upload {
    /// Lists, exports, pages, sitemaps, workbooks or archives.
    #[schema(min_items = 1)]
    file: Vec<File>,
    /// The site. Without it, each file's own.
    #[schema(nullable = false)]
    domain: Option<String>,
    /// `host`, `www` or `domain`.
    #[schema(nullable = false)]
    scope: Option<String>,
    /// Hosts left behind in a migration, separated by commas.
    #[schema(nullable = false)]
    old: Option<String>,
    /// `yes` counts images and scripts too.
    #[schema(nullable = false)]
    assets: Option<String>,
    /// `yes` compares two files, the earlier first.
    #[schema(nullable = false)]
    compare: Option<String>,
    /// When the crawl was made, such as 2026-12-07.
    #[schema(nullable = false)]
    date: Option<String>,
    /// `no` keeps it out of history.
    #[schema(nullable = false)]
    remember: Option<String>,
}

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct File(Vec<u8>);

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FormatQuery {
    /// Gives that file.
    #[param(inline, nullable = false)]
    format: Option<Format>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Header, rename_all = "PascalCase")]
pub struct PreferHeader {
    /// `wait=SECONDS`, up to 60, gives the result if it is ready in time.
    #[param(nullable = false)]
    prefer: Option<String>,
}

#[derive(IntoResponses)]
pub enum AnyCall {
    /// Stored, and not yet answered.
    #[response(status = 202)]
    Accepted(TaskBody),
    /// `invalid_input`
    #[response(status = 400)]
    Invalid(ErrorBody),
    /// `rate_limited`, with `Retry-After`. A task may be polled once a second, unless the call names a `format`.
    #[response(status = 429)]
    RateLimited(ErrorBody),
    /// `unavailable`: the service's own trouble, such as a full disk.
    #[response(status = 503)]
    Unavailable(ErrorBody),
}

#[derive(IntoResponses)]
pub enum Poll {
    #[response(status = 200)]
    Answered(#[to_response] Answered),
    /// `not_found`: unknown, expired or another key's.
    #[response(status = 404)]
    NotFound(ErrorBody),
}

/// Done, with its reports or the file that `format` names. Or failed, with its error.
#[derive(ToResponse)]
pub enum Answered {
    Json(#[content("application/json")] TaskBody),
    Csv(#[content("text/csv")] String),
    Html(#[content("text/html")] String),
    Xlsx(#[content("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")] File),
}

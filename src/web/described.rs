//! The parts of the OpenAPI document that are written by hand: parameters, responses, and the bodies that have no type
//! of their own in this folder.
//!
//! Those bodies are streamed, or are the engine's types, which cannot derive a schema because the engine does not
//! depend on utoipa. A test holds every key of real answers to this document. Doc comments here are shown to the API's
//! users.
#![expect(dead_code)]

use linktally_engine::read::{self, OPTIONS, Takes};
use utoipa::openapi::{Content, ObjectBuilder, OpenApi, Ref, RefOr, Response, ResponseBuilder, Schema, Type};
use utoipa::{IntoParams, IntoResponses, PartialSchema, ToResponse, ToSchema};

use super::schema::{ErrorBody, TaskBody};

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
#[schema(as = Scope)]
enum ScopeSchema {
    Host,
    Www,
    Domain,
}

pub struct FormatSchema;

impl PartialSchema for FormatSchema {
    fn schema() -> RefOr<Schema> {
        let names = read::Format::downloads().map(|(_, format)| format.as_str());
        ObjectBuilder::new().schema_type(Type::String).enum_values(Some(names)).into()
    }
}

impl ToSchema for FormatSchema {}

/// The other options are keys too, named as the fields of an `Upload`, each a string, a boolean or an array of strings.
#[derive(ToSchema)]
#[schema(examples(json!({"domain": "example.com", "urls": ["/about", "https://docs.example.net/"]})))]
pub struct LinkList {
    /// The site, or the page that relative links start from.
    #[schema(min_length = 1)]
    domain: String,
    /// The links to count. Each must parse as a link.
    #[schema(min_items = 1)]
    urls: Vec<String>,
    /// What counts as internal.
    #[schema(nullable = false)]
    scope: Option<ScopeSchema>,
    /// Hosts left behind in a migration, as an array or separated by commas.
    #[schema(value_type = Value, required = false)]
    old: (),
}

/// An empty field is the same as none.
#[derive(ToSchema)]
#[schema(as = Upload)]
pub struct UploadSchema {
    /// Lists, exports, pages, sitemaps, workbooks or archives.
    #[schema(min_items = 1)]
    file: Vec<FileSchema>,
    /// The site. If it is left out, each file's own site is used.
    #[schema(nullable = false)]
    domain: Option<String>,
}

/// Gives [`UploadSchema`] a field for each option but `format`, which is asked for with the result, and
/// [`SiteBody`] a key for each remembered list.
pub fn add_options(document: &mut OpenApi) {
    let schemas = &mut document.components.get_or_insert_default().schemas;
    let Some(RefOr::T(Schema::Object(upload))) = schemas.get_mut("Upload") else { return };
    for option in OPTIONS.iter().filter(|option| option.name != "format") {
        let values = if option.takes == Takes::YesOrNo { " (`yes` or `no`)" } else { "" };
        let field =
            ObjectBuilder::new().schema_type(Type::String).description(Some(format!("{}{values}", option.about)));
        upload.properties.insert(option.key(), field.into());
    }
    let Some(RefOr::T(Schema::Object(site))) = schemas.get_mut("Site") else { return };
    for (option, list) in read::RememberedList::all() {
        let values = ObjectBuilder::new().schema_type(Type::String).to_array_builder();
        let values = values.description(Some(format!("The site's remembered {}s.", list.noun)));
        site.properties.insert(option.key(), values.into());
        site.required.push(option.key());
    }
}

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[schema(as = File)]
pub struct FileSchema(Vec<u8>);

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FormatQuery {
    /// The result is given as a file of this format.
    #[param(inline, nullable = false)]
    format: Option<FormatSchema>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Header, rename_all = "PascalCase")]
pub struct PreferHeader {
    /// `wait=SECONDS`, up to 60, gives the result if it is ready in time.
    #[param(nullable = false)]
    prefer: Option<String>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Header)]
pub struct RepeatHeader {
    /// A repeat gives the same task, while its result is kept.
    #[param(rename = "Idempotency-Key", nullable = false, max_length = 255)]
    key: Option<String>,
}

#[derive(IntoResponses)]
pub enum NewTaskResponses {
    /// With `Prefer: wait`: done, with its reports, or failed, with its error.
    #[response(status = 200)]
    Answered(TaskBody),
    /// `unauthorized`
    #[response(status = 401)]
    Unauthorized(ErrorBody),
    /// `insufficient_balance`: the month's tasks are used up.
    #[response(status = 402)]
    MonthUsedUp(ErrorBody),
    /// `too_large`
    #[response(status = 413)]
    TooLarge(ErrorBody),
    /// The `Idempotency-Key` was used with another body.
    #[response(status = 422)]
    AnotherBody(ErrorBody),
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

#[derive(ToSchema)]
#[schema(as = Site)]
pub struct SiteBody {
    /// The host as people write it, and not as punycode.
    name: String,
    /// The series with the latest entry comes first.
    series: Vec<SeriesSchema>,
    /// The site's `accept` rules.
    rules: Vec<String>,
}

/// Reports that are compared with each other, because they have the same `holds`, `page`, `scope`, `assets`, `format`
/// and `is_filtered`. The alerts, causes and issues are those of the latest entry.
#[derive(ToSchema)]
#[schema(as = Series)]
struct SeriesSchema {
    /// A name to show to people.
    name: String,
    /// What the files are about: `links`, `urls`, `backlinks` or `redirect_check`.
    holds: String,
    /// The address of the single page that the series is about. It is null for a whole site.
    #[schema(required)]
    page: Option<String>,
    /// What counts as internal: `host`, `www` or `domain`.
    scope: String,
    /// Images, scripts and styles are counted too.
    assets: bool,
    /// The format of the files, as in a report's `input.format`.
    format: String,
    /// The files hold only some of a crawl's links, such as the broken ones.
    is_filtered: bool,
    /// The origin that the paths in rules are on, such as `https://example.com`.
    origin: String,
    /// The latest entry comes first.
    entries: Vec<EntrySchema>,
    /// Each alert as a sentence.
    alerts: Vec<String>,
    /// As in a report. Each also has a `title`, a `detail`, and the `rules` that would accept it.
    #[schema(value_type = Vec<Object>)]
    causes: (),
    /// As in a report. Each also has the `rule` that would accept it and no other issue.
    #[schema(value_type = Vec<Object>)]
    issues: (),
    /// As in `issues`. Each also lists the rules that accept it, under `accepted_by`.
    #[schema(value_type = Vec<Object>)]
    accepted: (),
    /// The number of issues that are left out of a very long list. They are the least important ones.
    issues_left_out: u64,
}

/// One remembered report.
#[derive(ToSchema)]
#[schema(as = Entry)]
struct EntrySchema {
    id: i64,
    /// The date of the crawl, or else the time of its request.
    observed_at: String,
    /// When the entry was stored, in milliseconds since 1970.
    stored_at: i64,
    total_links: u64,
    internal_links: u64,
    external_links: u64,
    internal_ratio: f64,
    external_ratio: f64,
    /// The number of open issues that are errors.
    open_errors: u64,
    /// The number of open causes that are errors or warnings.
    open_problems: u64,
    /// The crawl seems to have stopped early.
    partial: bool,
    /// It is present and true if the entry's stored details cannot be read, so that only its totals are known.
    #[schema(nullable = false)]
    damaged: Option<bool>,
    /// The entry's files are kept, so `/sites/{host}/report` or a question can use them.
    kept: bool,
    /// The path of the entry's report, while that is kept.
    #[schema(nullable = false)]
    report: Option<String>,
}

#[derive(IntoResponses)]
pub enum AnySiteCall {
    /// `unauthorized`
    #[response(status = 401)]
    Unauthorized(ErrorBody),
    /// `rate_limited`, with `Retry-After`: too many wrong keys, or too many open connections.
    #[response(status = 429)]
    RateLimited(ErrorBody),
    /// `unavailable`: the service's own trouble, such as a full disk.
    #[response(status = 503)]
    Unavailable(ErrorBody),
}

#[derive(IntoResponses)]
pub enum UnknownSite {
    /// `not_found`: unknown, or another owner's.
    #[response(status = 404)]
    NotFound(ErrorBody),
}

#[derive(IntoResponses)]
pub enum Poll {
    #[response(status = 200)]
    Answered(#[to_response] Answered),
    /// `not_found`: unknown, expired or another key's.
    #[response(status = 404)]
    NotFound(ErrorBody),
}

#[derive(IntoResponses)]
pub enum SiteReport {
    /// The crawl's report under `reports`, or the file that `format` names.
    #[response(status = 200)]
    Done(Reports),
}

#[derive(ToSchema)]
pub struct Reports {
    /// This is always `done`.
    status: String,
    /// The objects that `linktally count --format json` prints.
    #[schema(value_type = Vec<Object>)]
    reports: (),
}

pub struct Answered;

impl<'r> ToResponse<'r> for Answered {
    fn response() -> (&'r str, RefOr<Response>) {
        let about = "Done, with its reports or the file that `format` names. Or failed, with its error.";
        let mut response = ResponseBuilder::new().description(about);
        for (_, format) in read::Format::downloads() {
            let media_type = format.definition().media_type.split(';').next().unwrap_or_default();
            let schema = if format == read::Format::Json { "Task" } else { "File" };
            response = response.content(media_type, Content::new(Some(Ref::from_schema_name(schema))));
        }
        ("Answered", response.into())
    }
}

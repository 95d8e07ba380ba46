//! The API's routes under `/sites`. The page calls the same functions for a browser that has signed in.

use axum::Json;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, RawQuery, State};
use axum::http::StatusCode;
use axum::response::Response;
use linktally_engine::audit::{Alert, ProblemCounts};
use linktally_engine::history::overview::{SiteLine, SiteOverview};
use linktally_engine::link::Site;
use linktally_engine::read::Format;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::api::format_in;
use super::callers::Bearer;
use super::compose::ResultFile;
use super::described::{AnySiteCall, FormatQuery, SiteBody, SiteReport, UnknownSite};
use super::files::{FileSource, MadeFile, WantedFile};
use super::refusal::Refusal;
use super::schema::ErrorBody;
use super::{SharedWeb, results};
use crate::history::OwnerHistory;
use crate::queue::child::Finished;
use crate::queue::tasks;

#[derive(Serialize, ToSchema)]
pub struct Sites {
    sites: Vec<SiteSummary>,
}

/// A site, with the figures of its latest whole crawl.
#[derive(Serialize, ToSchema)]
struct SiteSummary {
    site: String,
    /// It is null for a site whose route has had no crawl yet.
    observed_at: Option<String>,
    total_links: u64,
    /// The number of open issues that are errors.
    errors: u64,
    /// How many problems are `fixed`, `better`, `open`, `worse`, `new` and `unchecked` since the crawl before.
    #[schema(value_type = Object)]
    problems: ProblemCounts,
    /// The alerts that the crawl raised, and those that are still open.
    #[schema(value_type = Vec<Object>)]
    alerts: Vec<Value>,
    /// A route expects a crawl of the site, and none has come in time.
    overdue: bool,
    /// A later crawl has come, which seems to have stopped early.
    partial: bool,
}

impl From<SiteLine> for SiteSummary {
    fn from(line: SiteLine) -> Self {
        Self {
            site: line.site,
            observed_at: line.latest.map(|latest| latest.observed_at.to_string()),
            total_links: line.latest.map_or(0, |latest| latest.counts.total()),
            errors: line.latest.map_or(0, |latest| latest.open_errors),
            problems: line.problems,
            alerts: line.alerts.iter().map(Alert::to_json).collect(),
            overdue: line.is_overdue,
            partial: line.partial.is_some(),
        }
    }
}

fn no_such_site() -> Refusal {
    Refusal::not_found("Nothing is remembered of this site, or it has no such entry.")
}

/// Returns the host of the site that a path names.
pub fn host_in(path: Result<Path<String>, PathRejection>) -> Result<String, Refusal> {
    host_of(&path.map_err(|_| no_such_site())?)
}

/// Returns the site's host as history stores it, in lower case and punycode.
fn host_of(written: &str) -> Result<String, Refusal> {
    written.parse::<Site>().map(|site| site.host().to_owned()).map_err(|_| no_such_site())
}

/// List the remembered sites
#[utoipa::path(
    get,
    path = "/sites",
    security(("key" = [])),
    responses((status = 200, body = Sites, description = "The sites that need attention come first."), AnySiteCall),
)]
pub async fn list_sites(State(web): State<SharedWeb>, Bearer(caller): Bearer) -> Result<Json<Sites>, Refusal> {
    let sites = web.queue.with_history(caller.owner(), OwnerHistory::overview).await??;
    Ok(Json(Sites { sites: sites.into_iter().map(SiteSummary::from).collect() }))
}

/// Get what is remembered of a site
#[utoipa::path(
    get,
    path = "/sites/{host}",
    security(("key" = [])),
    params(("host" = String, Path)),
    responses(
        (status = 200, body = SiteBody, description = "A site's history outlives the results of its tasks."),
        AnySiteCall,
        UnknownSite,
    ),
)]
pub async fn get_site(
    State(web): State<SharedWeb>,
    Bearer(caller): Bearer,
    path: Result<Path<String>, PathRejection>,
) -> Result<Json<SiteOverview>, Refusal> {
    let (host, owner) = (host_in(path)?, caller.owner());
    let look_up = move |history: &mut OwnerHistory| history.ledger.site_overview(&host);
    let mut site = web.queue.with_history(owner.clone(), look_up).await??.ok_or_else(no_such_site)?;
    let ids: Vec<i64> = site.series.iter().flat_map(|series| &series.entries).map(|entry| entry.id).collect();
    let reports = tasks::reports_of(&web.queue, &owner, &ids).await?;
    for entry in site.series.iter_mut().flat_map(|series| &mut series.entries) {
        entry.report = reports.get(&entry.id).map(|access| access.view_path());
    }
    Ok(Json(site))
}

/// Get the report of a site's latest whole crawl
///
/// It is there for as long as the site is remembered, and applies the site's rules as they are now.
#[utoipa::path(
    get,
    path = "/sites/{host}/report",
    security(("key" = [])),
    params(("host" = String, Path), FormatQuery),
    responses(SiteReport, AnySiteCall, UnknownSite, (status = 400, body = ErrorBody, description = "`invalid_input`")),
)]
pub async fn get_report(
    State(web): State<SharedWeb>,
    Bearer(caller): Bearer,
    path: Result<Path<String>, PathRejection>,
    RawQuery(query): RawQuery,
) -> Result<Response, Refusal> {
    let format = format_in(&query.unwrap_or_default())?;
    latest_report(web, caller.owner(), host_in(path)?, ResultFile::Download(format.unwrap_or(Format::Json)), format)
        .await
}

/// Answers with the report of the site's latest crawl. `named_format` is set if the caller asked for a download.
pub async fn latest_report(
    web: SharedWeb,
    owner: String,
    host: String,
    output: ResultFile,
    named_format: Option<Format>,
) -> Result<Response, Refusal> {
    let wanted = WantedFile { owner, source: FileSource::LatestCrawl { site: host }, output };
    let Finished { result: MadeFile { bytes, name }, scratch: _kept_until_open } =
        wanted.order(&web.queue, false).await?;
    let response = results::with_body(&bytes, output.format()).await?;
    match named_format {
        Some(format) => results::as_download(response, format, &name),
        None => Ok(response),
    }
}

/// Forget a site, with its entries, rules, kept files and results
#[utoipa::path(
    delete,
    path = "/sites/{host}",
    security(("key" = [])),
    params(("host" = String, Path)),
    responses((status = 204, description = "Deleted."), AnySiteCall, UnknownSite),
)]
pub async fn forget_site(
    State(web): State<SharedWeb>,
    Bearer(caller): Bearer,
    path: Result<Path<String>, PathRejection>,
) -> Result<StatusCode, Refusal> {
    let host = host_in(path)?;
    let was_known = web.queue.with_history(caller.owner(), move |history| history.forget(&host)).await??;
    was_known.then_some(StatusCode::NO_CONTENT).ok_or_else(no_such_site)
}

/// Delete one entry of a site
#[utoipa::path(
    delete,
    path = "/sites/{host}/entries/{id}",
    security(("key" = [])),
    params(("host" = String, Path), ("id" = i64, Path)),
    responses((status = 204, description = "Deleted."), AnySiteCall, UnknownSite),
)]
pub async fn delete_entry(
    State(web): State<SharedWeb>,
    Bearer(caller): Bearer,
    path: Result<Path<(String, i64)>, PathRejection>,
) -> Result<StatusCode, Refusal> {
    let Path((host, id)) = path.map_err(|_| no_such_site())?;
    let host = host_of(&host)?;
    let was_known = web.queue.with_history(caller.owner(), move |history| history.delete_entry(&host, id)).await??;
    was_known.then_some(StatusCode::NO_CONTENT).ok_or_else(no_such_site)
}

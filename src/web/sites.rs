//! The routes under `/sites`. The page's own calls do the same for a browser that has signed in.

use axum::Json;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use linktally_engine::history::overview::{SiteLine, SiteOverview};
use linktally_engine::link::Site;
use serde::Serialize;
use utoipa::ToSchema;

use super::adapter::Shared;
use super::callers::Bearer;
use super::described::{OfASite, SiteBody};
use super::refusal::Refusal;
use super::schema::{Code, ErrorBody};
use crate::queue::tasks;

#[derive(Serialize, ToSchema)]
pub struct Sites {
    sites: Vec<Latest>,
}

/// A site, with the figures of its latest entry.
#[derive(Serialize, ToSchema)]
#[schema(as = SiteSummary)]
struct Latest {
    site: String,
    observed_at: String,
    total_links: u64,
    /// The open issues that are errors.
    errors: u64,
}

impl From<SiteLine> for Latest {
    fn from(SiteLine { site, entries, .. }: SiteLine) -> Self {
        let point = entries[0].point;
        Self {
            site,
            observed_at: point.observed_at.to_string(),
            total_links: point.counts.total(),
            errors: point.open_errors,
        }
    }
}

fn no_such_site() -> Refusal {
    Refusal::new(StatusCode::NOT_FOUND, Code::NotFound, "Nothing is remembered of this site, or it has no such entry.")
}

/// As history spells it.
pub fn host_of(written: &str) -> Result<String, Refusal> {
    written.parse::<Site>().map(|site| site.host().to_owned()).map_err(|_| no_such_site())
}

/// List the remembered sites
#[utoipa::path(
    get,
    path = "/sites",
    security(("key" = [])),
    responses((status = 200, body = Sites, description = "By name."), (status = 401, body = ErrorBody, description = "`unauthorized`")),
)]
pub async fn list_sites(State(web): State<Shared>, Bearer(caller): Bearer) -> Result<Json<Sites>, Refusal> {
    let sites = web.queue.history.sites(&caller.owner()).await?;
    Ok(Json(Sites { sites: sites.into_iter().map(Latest::from).collect() }))
}

/// Get what is remembered of a site
#[utoipa::path(
    get,
    path = "/sites/{host}",
    security(("key" = [])),
    params(("host" = String, Path)),
    responses((status = 200, body = SiteBody, description = "It outlives the results of its tasks."), OfASite),
)]
pub async fn get_site(
    State(web): State<Shared>,
    Bearer(caller): Bearer,
    path: Result<Path<String>, PathRejection>,
) -> Result<Json<SiteOverview>, Refusal> {
    let (Path(host), owner) = (path.map_err(|_| no_such_site())?, caller.owner());
    let mut site = web.queue.history.site(&owner, &host_of(&host)?).await?.ok_or_else(no_such_site)?;
    let ids: Vec<i64> = site.series.iter().flat_map(|series| &series.entries).map(|entry| entry.id).collect();
    let reports = tasks::reports_of(&web.queue, &owner, &ids).await?;
    for entry in site.series.iter_mut().flat_map(|series| &mut series.entries) {
        entry.report = reports.get(&entry.id).map(|ticket| ticket.view_path());
    }
    Ok(Json(site))
}

/// Forget a site, with its entries and rules
#[utoipa::path(
    delete,
    path = "/sites/{host}",
    security(("key" = [])),
    params(("host" = String, Path)),
    responses((status = 204, description = "Deleted."), OfASite),
)]
pub async fn forget_site(
    State(web): State<Shared>,
    Bearer(caller): Bearer,
    path: Result<Path<String>, PathRejection>,
) -> Result<StatusCode, Refusal> {
    let Path(host) = path.map_err(|_| no_such_site())?;
    let was_known = web.queue.history.forget(&caller.owner(), &host_of(&host)?).await?;
    was_known.then_some(StatusCode::NO_CONTENT).ok_or_else(no_such_site)
}

/// Delete one entry of a site
#[utoipa::path(
    delete,
    path = "/sites/{host}/entries/{id}",
    security(("key" = [])),
    params(("host" = String, Path), ("id" = i64, Path)),
    responses((status = 204, description = "Deleted."), OfASite),
)]
pub async fn delete_entry(
    State(web): State<Shared>,
    Bearer(caller): Bearer,
    path: Result<Path<(String, i64)>, PathRejection>,
) -> Result<StatusCode, Refusal> {
    let Path((host, id)) = path.map_err(|_| no_such_site())?;
    let was_known = web.queue.history.delete_entry(&caller.owner(), &host_of(&host)?, id).await?;
    was_known.then_some(StatusCode::NO_CONTENT).ok_or_else(no_such_site)
}

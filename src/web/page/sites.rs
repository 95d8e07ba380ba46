//! The calls of a site's page.

use axum::Json;
use axum::body::Body;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, RawQuery, State};
use axum::http::StatusCode;
use axum::response::Response;
use linktally_engine::history::overview::SiteOverview;
use linktally_engine::read::Lists;
use serde::Deserialize;

use super::session::Visitor;
use crate::history::OwnerHistory;
use crate::web::adapter::Shared;
use crate::web::api::format_in;
use crate::web::compose::Output;
use crate::web::refusal::Refusal;
use crate::web::{body, site_report, sites};

/// Room for the most rules that a site takes.
const MOST_BYTES: u64 = 8 << 20;

type InPath<T> = Result<Path<T>, PathRejection>;

/// `added` and `removed` are rules. Any other key names a remembered list, with the values to remove from it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct SettingChanges {
    added: Vec<String>,
    removed: Vec<String>,
    #[serde(flatten)]
    lists: Lists,
}

pub async fn show(web: State<Shared>, visitor: Visitor, host: InPath<String>) -> Result<Json<SiteOverview>, Refusal> {
    sites::get_site(web, visitor.with_key()?, host).await
}

/// Without a format, this is the report with its bar of downloads.
pub async fn report(
    State(web): State<Shared>,
    visitor: Visitor,
    host: InPath<String>,
    RawQuery(query): RawQuery,
) -> Result<Response, Refusal> {
    let (owner, format) = (visitor.with_key()?.0.owner(), format_in(&query.unwrap_or_default())?);
    site_report::respond(web, owner, sites::host_in(host)?, format.map_or(Output::View, Output::Download), format).await
}

pub async fn forget(web: State<Shared>, visitor: Visitor, host: InPath<String>) -> Result<StatusCode, Refusal> {
    sites::forget_site(web, visitor.with_key()?, host).await
}

pub async fn delete_entry(
    web: State<Shared>,
    visitor: Visitor,
    entry: InPath<(String, i64)>,
) -> Result<StatusCode, Refusal> {
    sites::delete_entry(web, visitor.with_key()?, entry).await
}

pub async fn change_rules(
    State(web): State<Shared>,
    visitor: Visitor,
    host: InPath<String>,
    body: Body,
) -> Result<StatusCode, Refusal> {
    let owner = visitor.with_key()?.0.owner();
    let changes = serde_json::from_str(&body::text(body, MOST_BYTES).await?);
    let SettingChanges { added, removed, lists } = changes.map_err(|_| Refusal::invalid("These are no rules."))?;
    let host = sites::host_in(host)?;
    let change = move |history: &mut OwnerHistory| {
        history.ledger.remove_from_lists(&host, lists);
        history.change_rules(&host, &added, &removed)
    };
    web.queue.with_history(owner, change).await??;
    Ok(StatusCode::NO_CONTENT)
}

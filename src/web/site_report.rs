//! The report of a site's latest crawl, which is counted again from its kept files whenever it is asked for.

use std::io::{self, Write};

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, RawQuery, State};
use axum::response::Response;
use linktally_engine::answer::Terms;
use linktally_engine::budget::Budget;
use linktally_engine::history::Holds;
use linktally_engine::read::{Format, Options};
use linktally_engine::report::json::{self, Detail};
use linktally_engine::report::{self, Answer, Brand, html, write_object};
use linktally_engine::scratch::Buffer;
use linktally_engine::words::FrontEnd;

use super::adapter::Shared;
use super::api::format_in;
use super::callers::Bearer;
use super::compose::Output;
use super::described::{AnySiteCall, FormatQuery, SiteReport, UnknownSite};
use super::files::{FileSource, MadeFile, WantedFile};
use super::refusal::Refusal;
use super::schema::ErrorBody;
use super::{results, sites};
use crate::history::OwnerHistory;
use crate::queue::child::Finished;

const NO_CRAWL: &str = "No crawl of this site is kept. Send a whole crawl, and its report will be here.";
const WHO_CAN_OPEN: &str =
    "This is the site's latest crawl. Only you and your team can open this address, once signed in.";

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
    State(web): State<Shared>,
    Bearer(caller): Bearer,
    path: Result<Path<String>, PathRejection>,
    RawQuery(query): RawQuery,
) -> Result<Response, Refusal> {
    let format = format_in(&query.unwrap_or_default())?;
    respond(web, caller.owner(), sites::host_in(path)?, Output::Download(format.unwrap_or(Format::Json)), format).await
}

/// Answers with the report of the site's latest crawl. `named_format` is set if the caller asked for a download.
pub async fn respond(
    web: Shared,
    owner: String,
    host: String,
    output: Output,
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

/// Counts the site's kept files again, and writes the report.
pub fn make(
    site: &str,
    output: Output,
    mut history: OwnerHistory,
    brand: Brand,
    budget: &Budget,
) -> Result<MadeFile, Refusal> {
    let asked = Options { format: Some(output.format()), ..Options::default() };
    let terms = (FrontEnd::Api, Terms::new(output.format()));
    let answer = history.answer_about((site, Holds::Links), asked, terms, budget)?;
    let answer = Answer { brand, ..answer.ok_or_else(|| Refusal::not_found(NO_CRAWL))? };
    if let Some((problem, _)) = answer.why_refused() {
        return Err(Refusal::from(problem.clone()));
    }
    let mut file = Buffer::new(budget.scratch());
    write(&answer, output, &mut file, budget)?;
    let name = report::file_name(&answer, &report::breakdown_ending(output.format(), false));
    Ok(MadeFile { bytes: file.finish()?, name })
}

fn write(answer: &Answer, output: Output, out: &mut impl Write, budget: &Budget) -> io::Result<()> {
    match output {
        Output::Download(Format::Json) => write_object(out, |object| {
            object.value("status", "done")?;
            object.array("reports", |reports| json::write_items(answer, Detail::Whole, reports))
        }),
        Output::Download(format) => report::write_file(answer, format, out, budget.scratch()),
        Output::View => {
            let downloads = Format::downloads().map(|(label, format)| (label, format!("?format={}", format.as_str())));
            let bar = html::Bar { downloads: downloads.collect(), notice: WHO_CAN_OPEN.to_owned() };
            html::write(answer, Some(&bar), out)
        }
    }
}

//! The files that are made only when a caller asks for them: a task's further formats, and the report of a site's
//! latest crawl. A child process counts their input again.

use std::io::{self, Write};

use linktally_engine::answer::Terms;
use linktally_engine::budget::Budget;
use linktally_engine::history::Holds;
use linktally_engine::read::{Format, Options};
use linktally_engine::report::json::{self, Detail};
use linktally_engine::report::{self, Answer, Brand, html, write_object};
use linktally_engine::scratch::{Blob, Buffer};
use linktally_engine::words::{FrontEnd, Problem};
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;

use super::compose::{self, ResultFile};
use super::refusal::Refusal;
use crate::history::OwnerHistory;
use crate::queue::child::{Finished, WorkKind};
use crate::queue::{JobContext, Queue};
use crate::store::now;

const NO_CRAWL: &str = "No crawl of this site is kept. Send a whole crawl, and its report will be here.";
const WHO_CAN_OPEN: &str =
    "This is the site's latest crawl. Only you and your team can open this address, once signed in.";

#[derive(Serialize, Deserialize)]
pub struct WantedFile {
    pub(super) owner: String,
    pub(super) source: FileSource,
    pub(super) output: ResultFile,
}

#[derive(Serialize, Deserialize)]
pub(super) enum FileSource {
    Task { payload: String, received_at: i64 },
    LatestCrawl { site: String },
}

#[derive(Serialize, Deserialize)]
pub struct MadeFile {
    pub(super) bytes: Blob,
    /// The name to download the file under. It is empty for a task's file, whose name comes from the task's outcome.
    pub(super) name: String,
}

impl WantedFile {
    /// Has a child process make the file. The file is deleted once the returned scratch folder is dropped.
    pub(super) async fn order(&self, queue: &Queue, is_heavy: bool) -> Result<Finished<MadeFile>, Refusal> {
        let finished = queue.in_child((WorkKind::WebFile, self), is_heavy).await?;
        let Finished::<Result<MadeFile, Refusal>> { result, scratch } = finished.map_err(Problem::from)?;
        Ok(Finished { result: result?, scratch })
    }

    /// Makes the file inside the child that [`Self::order`] has started. It blocks.
    pub fn make(self, context: &JobContext, budget: &Budget) -> Result<MadeFile, Refusal> {
        let history_at = |time: i64| OwnerHistory::new(&context.history, &self.owner, time);
        let brand = context.brand.clone();
        match self.source {
            FileSource::Task { payload, received_at } => {
                let load = async { context.store.payload(&mut *context.store.connection().await?, payload).await };
                let payload = Handle::current().block_on(load)?;
                let bytes = compose::make_other_file(&payload, self.output, history_at(received_at), brand, budget)?;
                Ok(MadeFile { bytes, name: String::new() })
            }
            FileSource::LatestCrawl { site } => make_site_report(&site, self.output, history_at(now()), brand, budget),
        }
    }
}

/// Counts the site's kept files again, and writes the report.
fn make_site_report(
    site: &str,
    output: ResultFile,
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
    write_site_report(&answer, output, &mut file, budget)?;
    let name = report::file_name(&answer, &report::breakdown_ending(output.format(), false));
    Ok(MadeFile { bytes: file.finish()?, name })
}

fn write_site_report(answer: &Answer, output: ResultFile, out: &mut impl Write, budget: &Budget) -> io::Result<()> {
    match output {
        ResultFile::Download(Format::Json) => write_object(out, |object| {
            object.value("status", "done")?;
            object.array("reports", |reports| json::write_items(answer, Detail::Whole, reports))
        }),
        ResultFile::Download(format) => report::write_file(answer, format, out, budget.scratch()),
        ResultFile::View => {
            let downloads = Format::downloads().map(|(label, format)| (label, format!("?format={}", format.as_str())));
            let bar = html::DownloadBar { downloads: downloads.collect(), notice: WHO_CAN_OPEN.to_owned() };
            html::write(answer, Some(&bar), out)
        }
    }
}

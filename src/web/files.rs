//! The files that are made only when a caller asks for them. A child process counts their input again.

use linktally_engine::budget::Budget;
use linktally_engine::scratch::Blob;
use linktally_engine::words::Problem;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;

use super::compose::{self, Output};
use super::refusal::Refusal;
use super::site_report;
use crate::history::OwnerHistory;
use crate::queue::child::{Finished, WorkKind};
use crate::queue::{JobContext, Queue};
use crate::store::now;

#[derive(Serialize, Deserialize)]
pub struct WantedFile {
    pub(super) owner: String,
    pub(super) source: FileSource,
    pub(super) output: Output,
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

    /// This is the child's half of [`Self::order`]. It blocks.
    pub fn make(self, context: &JobContext, budget: &Budget) -> Result<MadeFile, Refusal> {
        let brand = context.brand.clone();
        match self.source {
            FileSource::Task { payload, received_at } => {
                let load = async { context.store.payload(&mut *context.store.connection().await?, payload).await };
                let payload = Handle::current().block_on(load)?;
                let history = OwnerHistory::new(&context.history, &self.owner, received_at);
                let bytes = compose::make_other_file(&payload, self.output, history, brand, budget)?;
                Ok(MadeFile { bytes, name: String::new() })
            }
            FileSource::LatestCrawl { site } => site_report::make(
                &site,
                self.output,
                OwnerHistory::new(&context.history, &self.owner, now()),
                brand,
                budget,
            ),
        }
    }
}

//! Wires up a child process: the same settings as the service, a read-only store, and nothing that can send.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use linktally_engine::budget::Budget;
use linktally_engine::report::Brand;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;

use super::settings::{Settings, SettingsSource};
use super::settings_file::load_again;
use crate::history::History;
use crate::mail::MailComposer;
use crate::queue::child::{Assignment, Children, WorkKind, work_and_exit};
use crate::queue::{Channel, Composed, HandedRequest, Job, JobContext};
use crate::store::{Store, this_machine};
use crate::telegram::{self, TelegramComposer};
use crate::web::{self, WantedFile, WebComposer};

/// All that the service read from files and from its environment as it started.
#[derive(Serialize, Deserialize)]
struct InheritedSettings {
    source: SettingsSource,
    data_dir: PathBuf,
    brand: Brand,
}

pub(super) fn children(settings: &Settings, brand: &Brand) -> anyhow::Result<Children> {
    let inherited =
        InheritedSettings { source: settings.source.clone(), data_dir: settings.data_dir()?, brand: brand.clone() };
    Ok(Children { settings: serde_json::to_string(&inherited)?.into() })
}

pub struct Child {
    pub settings: Settings,
    data_dir: PathBuf,
    brand: Brand,
    assignment: Assignment,
}

impl Child {
    pub fn new(assignment: Assignment) -> anyhow::Result<Self> {
        let InheritedSettings { source, data_dir, brand } = serde_json::from_str(&assignment.settings)?;
        Ok(Self { settings: load_again(source)?, data_dir, brand, assignment })
    }

    /// Does the assignment and ends the process. It blocks, and returns only if the work cannot begin.
    pub fn work(self) -> anyhow::Result<()> {
        let Self { settings, data_dir, brand, assignment } = self;
        let store = Handle::current().block_on(Store::read_only(&data_dir, assignment.scratch))?;
        let (store, queue_settings) = (Arc::new(store), settings.queue_settings());
        let budget = Budget::new(queue_settings.limits, this_machine(&store.scratch()));
        let context = JobContext {
            history: History::new(Arc::clone(&store), queue_settings.history, settings.teams()?),
            store,
            public_url: settings.web.as_ref().and_then(web::Settings::public_url).map(Arc::from),
            brand,
            keep_results: queue_settings.keep_results,
        };
        match assignment.kind {
            WorkKind::Reply(channel) => {
                let request = HandedRequest::deserialize(assignment.details)?;
                work_and_exit(budget, |budget| request.compose(&context, |job| compose(channel, settings, job, budget)))
            }
            WorkKind::WebFile => {
                let wanted = WantedFile::deserialize(assignment.details)?;
                work_and_exit(budget, |budget| Ok(wanted.make(&context, budget)))
            }
        }
    }
}

fn compose(channel: Channel, settings: Settings, job: &Job, budget: &Budget) -> anyhow::Result<Composed> {
    match channel {
        Channel::Telegram => {
            let settings = settings.telegram.context("no `telegram` section")?;
            TelegramComposer::new(&settings, budget.limits).compose(job, budget)
        }
        Channel::Mail => {
            let settings = Arc::new(settings.email.context("no `email` section")?);
            MailComposer { settings, write_to_chat: telegram::write_to_chat }.compose(job, budget)
        }
        Channel::Web => WebComposer::new(&settings.web.context("no `web` section")?).compose(job, budget),
    }
}

//! Wires up a child process: the same settings as the service, a read-only store, and only the adapter that it needs.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use linktally_engine::budget::Budget;
use linktally_engine::report::Brand;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;

use super::settings::{Settings, Source};
use super::settings_file::load_again;
use crate::mail::Mail;
use crate::queue::child::{Assignment, Children, Kind, work_and_exit};
use crate::queue::{Channel, HandedRequest, Queue};
use crate::store::Store;
use crate::telegram::{self, Telegram};
use crate::web::{self, WantedFile, Web};

/// All that the service read from files and from its environment as it started.
#[derive(Serialize, Deserialize)]
struct Inherited {
    source: Source,
    data_dir: PathBuf,
    brand: Brand,
}

pub(super) fn children(settings: &Settings, brand: &Brand) -> anyhow::Result<Children> {
    let inherited = Inherited { source: settings.source.clone(), data_dir: settings.data_dir()?, brand: brand.clone() };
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
        let Inherited { source, data_dir, brand } = serde_json::from_str(&assignment.settings)?;
        Ok(Self { settings: load_again(source)?, data_dir, brand, assignment })
    }

    /// Does the assignment and ends the process. It blocks, and returns only if the work cannot begin.
    pub fn work(self) -> anyhow::Result<()> {
        let Self { settings, data_dir, brand, assignment } = self;
        let store = Handle::current().block_on(Store::read_only(&data_dir, assignment.scratch))?;
        let public_url = settings.web.as_ref().and_then(web::Settings::public_url);
        let children = Children { settings: assignment.settings.into() };
        let (rules, teams) = (settings.queue_rules(), settings.teams()?);
        let queue = Queue::new(store, Arc::default(), rules, teams, public_url, brand, children);
        let channel = match assignment.kind {
            Kind::Reply(channel) => channel,
            Kind::WebFile => {
                let wanted = WantedFile::deserialize(assignment.details)?;
                work_and_exit(queue.budget(), |budget| Ok(wanted.make(&queue, budget)))
            }
        };
        let request = HandedRequest::deserialize(assignment.details)?;
        work_and_exit(queue.budget(), |budget: &Budget| match channel {
            Channel::Telegram => {
                let adapter = Telegram::new(settings.telegram.context("no `telegram` section")?, rules.limits)?;
                request.compose(&queue, &adapter, budget)
            }
            Channel::Mail => {
                let email = settings.email.context("no `email` section")?;
                request.compose(&queue, &Mail::new(email, &data_dir, &queue.metrics, telegram::write_to_chat)?, budget)
            }
            Channel::Web => {
                request.compose(&queue, &Web::new(settings.web.context("no `web` section")?, queue.clone())?, budget)
            }
        })
    }
}

//! Finds the mail that a later one, with only `accept:` or `links` lines, is about.

use linktally_engine::answer::{Content, Opened, Request};
use linktally_engine::budget::Budget;
use linktally_engine::read::Options;
use linktally_engine::words::FrontEnd;

use super::letter::{self, Letter};
use crate::queue::{Channel, Job};
use crate::store::Payload;

/// The sender's own mail that this one replies to, or else their last, opened with these options.
pub fn open_earlier(job: &Job, options: &Options, budget: &Budget) -> anyhow::Result<Option<Opened>> {
    let letter: Letter = job.payload.read_json(letter::FILE)?;
    let mut earlier = job.earlier_counts(Channel::Mail)?;
    let is_replied_to = |payload: &Payload| {
        let id = payload.read_json(letter::FILE).ok().and_then(|earlier: Letter| earlier.message_id);
        id.is_some_and(|id| letter.references.contains(&id))
    };
    earlier.sort_by_cached_key(|payload| !is_replied_to(payload));
    for payload in earlier {
        let request = Request::new(Content::Mail(payload.blob(letter::RAW_FILE)?), FrontEnd::Mail);
        let opened = Opened::new(Request { options: options.clone(), ..request }, None, budget)?;
        if opened.is_to_be_counted() {
            return Ok(Some(opened));
        }
    }
    Ok(None)
}

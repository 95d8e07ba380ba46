//! Finds what a mail with only `accept:` or `links` lines is about.

use linktally_engine::answer::{Content, Opened, Request};
use linktally_engine::budget::Budget;
use linktally_engine::words::FrontEnd;

use super::letter::{self, Letter};
use super::mime;
use crate::queue::{About, Channel, Job, Kept};
use crate::store::Payload;

/// Returns what a mail with only `accept:` or `links` lines is about. That is the site that the mail names, or else the
/// request that it replies to, or else the sender's last request.
///
/// Where that request is no longer kept, its site's latest crawl stands in.
pub fn about(job: &Job, follow_up: &Opened, budget: &Budget) -> anyhow::Result<About> {
    if let Some(site) = follow_up.named_site() {
        return Ok(About::Kept(Kept::of_site(site.host()), FrontEnd::Mail));
    }
    let letter: Letter = job.payload.read_json(letter::FILE)?;
    let is_replied_to = |payload: &Payload| {
        let Ok(earlier) = payload.read_json::<Letter>(letter::FILE) else { return false };
        let is_its_id = |id: &String| earlier.message_id.as_ref() == Some(id) || mime::is_id_of_reply_to(&earlier, id);
        letter.references.iter().any(is_its_id)
    };
    let site_of_thread = letter.references.iter().rev().find_map(|id| mime::site_in(id));
    let (mut candidates, others): (Vec<Payload>, _) =
        job.earlier_counts(Channel::Mail)?.into_iter().partition(is_replied_to);
    if site_of_thread.is_none() {
        candidates.extend(others);
    }
    for payload in candidates {
        let request = Request::new(Content::Mail(payload.blob(letter::RAW_FILE)?), FrontEnd::Mail);
        if Opened::new(request.clone(), budget)?.is_to_be_counted() {
            return Ok(About::Request(request.into()));
        }
    }
    Ok(About::Kept(site_of_thread.unwrap_or_default(), FrontEnd::Mail))
}

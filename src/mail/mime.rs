//! Builds the mail that carries a reply. It is threaded, marked as automatic, and has both text and HTML.

use linktally_engine::report::text;
use mail_builder::MessageBuilder;
use mail_builder::headers::content_type::ContentType;
use mail_builder::headers::raw::Raw;
use mail_builder::mime::MimePart;

use super::letter::Letter;
use super::policy;
use super::settings::{Settings, domain_of};
use crate::queue::KeptFile;
use crate::reply::{Reply, mail_html};

const DIGEST_CHARS: usize = 32;
const CHART_ID: &str = "chart@linktally";

pub fn build(settings: &Settings, letter: &Letter, reply: &Reply) -> anyhow::Result<Vec<u8>> {
    let own = settings.address.as_str();
    let mut mail = MessageBuilder::new()
        .from((letter.brand_name.as_deref().unwrap_or("linktally"), own))
        .to(letter.answer_to.as_str())
        .subject(letter.result.clone().unwrap_or_else(|| subject(&letter.subject)))
        .message_id(message_id(letter, reply, own))
        .header("Auto-Submitted", Raw::new("auto-replied"))
        .header("X-Auto-Response-Suppress", Raw::new("All"))
        .header(policy::OWN_HEADER, Raw::new("reply"));
    if let Some(people) = settings.reply_to().filter(|_| letter.result.is_some()) {
        mail = mail.reply_to(people);
    }
    if let Some(id) = &letter.message_id {
        let thread: Vec<String> = letter.references.iter().chain([id]).cloned().collect();
        mail = mail.in_reply_to(id.as_str()).references(thread);
    }
    Ok(mail.body(body(reply)?).write_to_vec()?)
}

/// Returns `DIGEST.KIND.SITE@DOMAIN`, which is the same each time, so that a mail client can drop a repeated reply.
///
/// An answer to the reply quotes this id. So a confirmation code takes the place of the kind, and comes back with the
/// answer. The site tells what a later question in the thread is about, once the request has expired.
fn message_id(letter: &Letter, reply: &Reply, own_address: &str) -> String {
    let kind = if reply.has_counts { "count" } else { "notice" };
    let kind = letter.confirmation_code.as_deref().unwrap_or(kind);
    let site = reply.subject.as_ref().map(|subject| format!(".{}", KeptFile::token(subject))).unwrap_or_default();
    format!("{:.DIGEST_CHARS$}.{kind}{site}@{}", letter.digest, domain_of(own_address))
}

pub fn is_id_of_reply_to(letter: &Letter, id: &str) -> bool {
    letter.digest.get(..DIGEST_CHARS).is_some_and(|digest| id.starts_with(digest))
}

/// Returns the site that the Message-ID of one of the bot's replies names.
pub fn site_in(id: &str) -> Option<KeptFile> {
    KeptFile::from_token(id.split('@').next()?.split('.').nth(2)?)
}

fn subject(original: &str) -> String {
    match original.get(..3) {
        _ if original.trim().is_empty() => "Re: your links".to_owned(),
        Some(prefix) if prefix.eq_ignore_ascii_case("re:") => original.to_owned(),
        _ => format!("Re: {original}"),
    }
}

fn body(reply: &Reply) -> anyhow::Result<MimePart<'_>> {
    let plain: Vec<String> = reply.cards.iter().map(|card| text::sections(card, text::Style::WHOLE)).collect();
    let mut page = MimePart::new("text/html", mail_html::render(&reply.cards, reply.chart.as_ref().map(|_| CHART_ID))?);
    if let Some(chart) = &reply.chart {
        let related = ContentType::new("multipart/related").attribute("type", "text/html");
        let picture = MimePart::new("image/png", chart.as_slice()).inline().cid(CHART_ID);
        page = MimePart::new(related, vec![page, picture]);
    }
    let plain = MimePart::new("text/plain", plain.join("\n\n"));
    let mut parts = vec![MimePart::new("multipart/alternative", vec![plain, page])];
    for file in &reply.files {
        parts.push(MimePart::new(file.media_type, file.bytes.to_vec()?).attachment(file.name.as_str()));
    }
    Ok(if parts.len() == 1 { parts.remove(0) } else { MimePart::new("multipart/mixed", parts) })
}

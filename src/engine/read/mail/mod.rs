//! Takes a mail apart into the text that its sender typed and its attachments. A page saved as MHTML is a mail too.

mod body;
mod divider;
mod gateways;
mod history;

use std::collections::HashSet;
use std::io::Read;

use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::{Encoding, HeaderName, MessageParser, MessagePart, MimeHeaders, PartType};

use self::history::{Occasion, without_prefixes};
use crate::budget::{Budget, check_body_lines};
use crate::read::message::Message;
use crate::scratch::Blob;
use crate::words::{Outcome, Problem};

pub use divider::lines_above_forward;

pub enum ParsedMail {
    Mail { body: Message, subject: String, attachments: Vec<MailAttachment> },
    SavedPage { html: Blob, address: String, frames: usize },
}

pub struct MailAttachment {
    pub name: String,
    pub content: Outcome<Blob>,
    pub is_mail: bool,
}

/// Returns whether a text starts with a mail's header block.
pub fn is_mail(start: &str) -> bool {
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    let start = start.replace("\r\n", "\n");
    // An mbox file has a `From ` line above the headers.
    let lines = start.split(['\n', '\r']).skip(usize::from(start.starts_with("From ")));
    let headers = lines.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with([' ', '\t']));
    let names: Vec<String> = headers
        .map_while(|line| line.split_once(':'))
        .map(|(name, _)| name.to_ascii_lowercase())
        .take_while(|name| is_name(name))
        .collect();
    let has = |wanted: &[&str]| names.iter().any(|name| wanted.contains(&name.as_str()));
    has(&["from", "received", "mime-version"]) && has(&["to", "subject", "date", "message-id", "content-type"])
}

pub fn parse(blob: &Blob, budget: &Budget) -> Outcome<ParsedMail> {
    budget.limits.check_mail(blob.size()?)?;
    let mut raw = Vec::new();
    blob.open()?.read_to_end(&mut raw)?;
    if !raw.contains(&b'\n') {
        raw.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    budget.limits.check_files(fewest_parts(&raw))?;
    let parser = MessageParser::new()
        .with_mime_headers()
        .header_text(HeaderName::Subject)
        .header_raw(HeaderName::To)
        .default_header_ignore();
    let mail = parser.parse(&raw).ok_or_else(|| Problem::corrupt("it is not a mail"))?;
    budget.limits.check_files(mail.text_body.len() as u64)?;
    if let Some(page) = saved_page(&mail, &raw)? {
        return Ok(page);
    }

    let is_body = |id: &u32| mail.part(*id).is_some_and(|part| part.is_text() && part.attachment_name().is_none());
    let body_ids: HashSet<u32> = mail.text_body.iter().chain(&mail.html_body).copied().filter(is_body).collect();
    let mut attachments = Vec::new();
    for (id, part) in (0..).zip(&mail.parts) {
        if !body_ids.contains(&id) && !part.is_multipart() {
            budget.spend_file()?;
            let name =
                part.attachment_name().map_or_else(|| format!("attachment {}", attachments.len() + 1), str::to_owned);
            attachments.push(MailAttachment { name, content: spool(part, &raw, budget), is_mail: part.is_message() });
        }
    }

    let parts = |ids: &[u32]| ids.iter().filter(|id| is_body(id)).filter_map(|id| mail.part(*id)).collect::<Vec<_>>();
    // The HTML part is preferred if it has links, because clients wrap long URLs in the text part.
    let has_anchors = |part: &&MessagePart<'_>| {
        part.is_text_html() && part.text_contents().is_some_and(|html| html.contains("href="))
    };
    let html = parts(&mail.html_body);
    let body = if html.iter().any(has_anchors) { html } else { parts(&mail.text_body) };
    let (subject, occasion) = without_prefixes(mail.subject().unwrap_or_default());
    Ok(ParsedMail::Mail { body: typed_text(&body, occasion, budget)?, subject: subject.to_owned(), attachments })
}

/// Recognises MHTML, which is a mail with no recipient whose first HTML part gives its own address.
fn saved_page(mail: &mail_parser::Message<'_>, raw: &[u8]) -> Result<Option<ParsedMail>, Problem> {
    let mut pages = mail.parts.iter().filter(|part| part.is_text_html());
    if mail.header(HeaderName::To).is_some() {
        return Ok(None);
    }
    let page = pages.next();
    let Some((page, address)) = page.and_then(|page| Some((page, page.content_location()?))) else { return Ok(None) };
    let html = own_bytes(page, raw).ok_or_else(damaged)?;
    Ok(Some(ParsedMail::SavedPage { html: html.as_slice().into(), address: address.to_owned(), frames: pages.count() }))
}

/// Returns a low estimate of the number of parts, so that the limit is checked before the parser builds them all in
/// memory. The margin is wide, because a line of text may look like a header or a boundary too.
fn fewest_parts(raw: &[u8]) -> u64 {
    const TYPE_HEADER: &[u8] = b"content-type:";
    const TYPE_LINES_PER_PART: usize = 4;
    const BOUNDARY_LINES_PER_PART: usize = 100;
    let lines = || raw.split(|byte| *byte == b'\n').filter(|line| !line.is_empty());
    let is_type = |line: &&[u8]| {
        let letters = line.iter().filter(|byte| !byte.is_ascii_whitespace()).map(u8::to_ascii_lowercase);
        letters.take(TYPE_HEADER.len()).eq(TYPE_HEADER.iter().copied())
    };
    let types = lines().filter(is_type).count();
    let boundaries = lines().filter(|line| line.starts_with(b"--")).count();
    (types / TYPE_LINES_PER_PART).max(boundaries / BOUNDARY_LINES_PER_PART) as u64
}

fn spool(part: &MessagePart<'_>, raw: &[u8], budget: &Budget) -> Outcome<Blob> {
    Blob::spool(own_bytes(part, raw).ok_or_else(damaged)?.as_slice(), budget)
}

/// Returns a part's bytes as a file. The parser's own text is not used, because it would ruin a UTF-16 export that
/// declares no charset.
fn own_bytes(part: &MessagePart<'_>, raw: &[u8]) -> Option<Vec<u8>> {
    if part.is_encoding_problem {
        return None;
    }
    let encoded = raw.get(part.offset_body as usize..part.offset_end as usize)?;
    let bytes = match part.encoding {
        Encoding::None => encoded.to_vec(),
        Encoding::QuotedPrintable => quoted_printable_decode(encoded)?,
        Encoding::Base64 => base64_decode(encoded)?,
    };
    // The label `us-ascii` is ignored, because it is MIME's default and clients put it on any text.
    let label = part.content_type().and_then(|kind| kind.attribute("charset"));
    let label = label.filter(|label| part.is_text() && !label.eq_ignore_ascii_case("us-ascii"));
    Some(match label.and_then(|label| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())) {
        // The byte order mark keeps a page's own `meta charset` from being applied a second time.
        Some(charset) if charset != encoding_rs::UTF_8 => format!("\u{feff}{}", charset.decode(&bytes).0).into_bytes(),
        _ => bytes,
    })
}

fn damaged() -> Problem {
    Problem::corrupt("a part of the mail breaks off or does not decode")
}

fn typed_text(body: &[&MessagePart<'_>], occasion: Occasion, budget: &Budget) -> Outcome<Message> {
    let (mut lines, mut notes) = (Vec::new(), Vec::new());
    for part in body {
        budget.spend_bytes(part.len() as u64)?;
        match &part.body {
            _ if part.is_encoding_problem => return Err(damaged().into()),
            PartType::Html(html) => lines.extend(body::html_lines(html, budget)?),
            _ => {
                let says = |name: &str, value: &str| {
                    part.content_type()
                        .and_then(|kind| kind.attribute(name))
                        .is_some_and(|said| said.eq_ignore_ascii_case(value))
                };
                let wrapping =
                    body::Wrapping { is_flowed: says("format", "flowed"), deletes_space: says("delsp", "yes") };
                let text = part.text_contents().unwrap_or_default();
                check_body_lines(lines.len() + memchr::memchr_iter(b'\n', text.as_bytes()).count())?;
                lines.extend(body::plain_lines(text, wrapping, &mut notes));
            }
        }
        check_body_lines(lines.len())?;
    }
    let mut reasons = history::set_aside(&mut lines, occasion);
    notes.extend(gateways::unwrap_lines(&mut lines, &mut reasons));
    Ok(Message::new(lines.join("\n"), notes).with_set_aside(&reasons))
}

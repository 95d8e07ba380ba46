//! The text of a mail that brings nothing to count, which may be a confirmation or small talk.

use std::io;

use linktally_engine::answer::Opened;
use mail_parser::{MessageParser, MimeHeaders};

use super::header::start_of_mail;
use super::letter;
use crate::queue::Job;

/// A larger mail is never taken for mere words. The limit leaves room for a signature with pictures.
const LARGEST_BYTES: u64 = 2_000_000;

/// The text of a mail that brings nothing to count, and so may be a confirmation or small talk.
pub struct OwnWords {
    /// The body, with any text that it quotes. It is the subject if the body is empty.
    pub text: String,
    /// The ids of the mails that this one answers.
    pub thread: String,
    /// The mail has an attachment other than a signature's pictures, or links that lack their site.
    pub has_content: bool,
}

impl OwnWords {
    /// Returns `None` for a mail that is a request whatever its first words are, such as "OK, here is the next crawl".
    pub fn read(job: &Job, opened: &Opened) -> io::Result<Option<Self>> {
        let raw = job.payload.blob(letter::RAW_FILE)?;
        if opened.brings_links() || opened.follow_up().is_some() || raw.size()? > LARGEST_BYTES {
            return Ok(None);
        }
        let raw = raw.to_vec()?;
        let Some(mail) = MessageParser::default().parse(start_of_mail(&raw)) else { return Ok(None) };
        let body = mail.body_text(0).filter(|body| !body.trim().is_empty());
        let is_picture =
            |part: &mail_parser::MessagePart<'_>| part.content_type().is_some_and(|kind| kind.ctype() == "image");
        let text = body.as_deref().or(mail.subject()).unwrap_or_default().to_owned();
        let has_paths = text.lines().any(|line| line.trim_start().starts_with('/'));
        Ok(Some(Self {
            text,
            thread: ["In-Reply-To", "References"].map(|name| mail.header_raw(name).unwrap_or_default()).join(" "),
            has_content: has_paths || !mail.attachments().all(is_picture),
        }))
    }
}

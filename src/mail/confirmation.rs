//! An unverified mail changes what is remembered only once a reply shows that its sender reads that mailbox.
//!
//! The first reply carries a random code, and the queue keeps the mail. An answer with the code runs the mail again.

use std::io;

use linktally_engine::answer::Opened;
use linktally_engine::read::Head;
use linktally_engine::report::Section;
use linktally_engine::say;
use linktally_engine::words::Sentence;
use mail_parser::{MessageParser, MimeHeaders};

use super::header::start_of_mail;
use super::letter;
use crate::queue::Job;

pub const CODE_BYTES: usize = 8;
const AGREEING_WORDS: [&str; 4] = ["yes", "confirm", "confirmed", "ok"];
const NAMED_CHANGES: usize = 5;

/// A larger mail is never taken for mere words. The limit leaves room for a signature with pictures.
const LARGEST_BYTES: u64 = 2_000_000;

/// Returns the part of a reply that asks the sender to confirm the changes that were held back.
pub fn question(held_back: &[Sentence], code: &str) -> Section {
    let more = (held_back.len() > NAMED_CHANGES).then_some(" and more");
    let changes = Sentence::join(held_back.iter().take(NAMED_CHANGES), " and ");
    let lines = [
        say!("To {}{}, reply to this mail within a day with `yes`.", changes, more),
        say!("I ask because I cannot verify who sent the request. If it was not you, do nothing."),
        say!("Confirmation code: {}", code),
    ];
    Section::paragraphs("", lines)
}

/// Returns the earlier mail that this one confirms. The first line must agree, so that an away message which quotes the
/// question confirms nothing.
pub fn confirmed_mail(job: &Job, words: &OwnWords) -> sqlx::Result<Option<Job>> {
    if !agrees(words.text.trim_start().lines().next().unwrap_or_default()) {
        return Ok(None);
    }
    // Some providers rewrite a Message-ID, and some clients quote nothing, so the code may be in either place.
    job.confirmed_by(&format!("{} {}", words.thread, words.text))
}

/// Repeating a command agrees too. The caller must check that it is the command that waits.
fn agrees(first_line: &str) -> bool {
    let first_word = first_line.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default().to_lowercase();
    AGREEING_WORDS.contains(&first_word.as_str()) || Head::from_text(first_line).command.is_some()
}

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

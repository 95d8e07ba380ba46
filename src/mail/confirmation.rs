//! Knows the reply that confirms a `forget` or an `accept`.

use linktally_engine::read::{Command, Head};
use mail_parser::MessageParser;

use super::header::start_of;

const AGREEING_WORDS: [&str; 4] = ["yes", "confirm", "confirmed", "ok"];

pub struct Agreement {
    /// Set where it repeats the command, which must then be for the same site.
    pub site: Option<String>,
    /// Where the code may stand: some providers rewrite a Message-ID, and some clients quote nothing.
    pub thread_and_text: String,
}

/// `None` unless the mail's first line agrees. An away message that quotes the question does not.
pub fn agreement(raw: &[u8]) -> Option<Agreement> {
    let mail = MessageParser::default().parse(start_of(raw))?;
    let text = mail.body_text(0)?;
    let first_line = text.trim_start().lines().next()?;
    let first_word = first_line.split(|c: char| !c.is_alphanumeric()).next()?.to_lowercase();
    let site = match Head::of(first_line).command {
        Some(Command::Forget(site)) => site,
        _ if AGREEING_WORDS.contains(&first_word.as_str()) => None,
        _ => return None,
    };
    let thread = ["In-Reply-To", "References"].map(|name| mail.header_raw(name).unwrap_or_default());
    Some(Agreement { site, thread_and_text: [thread[0], thread[1], &text].join(" ") })
}

//! An unverified mail changes what is remembered only once a reply shows that its sender reads that mailbox.
//!
//! The first reply carries a random code, and the queue keeps the mail. An answer with the code runs the mail again.

use linktally_engine::read::Head;
use linktally_engine::report::Section;
use linktally_engine::say;
use linktally_engine::words::Sentence;

use super::own_words::OwnWords;
use crate::queue::Job;

pub const CODE_BYTES: usize = 8;
const AGREEING_WORDS: [&str; 4] = ["yes", "confirm", "confirmed", "ok"];
const NAMED_CHANGES: usize = 5;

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
    AGREEING_WORDS.contains(&first_word.as_str()) || Head::of(first_line).command.is_some()
}

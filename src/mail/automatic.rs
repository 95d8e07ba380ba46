//! Recognises mail that no person sent, because answering it could start a loop.

use mail_parser::MimeHeaders;

use super::header::MailHeader;

const AUTOMATIC_FIELDS: [&str; 4] =
    ["x-autoreply", "x-autorespond", "x-mlserver", "x-ms-exchange-generated-message-source"];
/// These fields name the mailing list that a mail came through.
const LIST_NAME_FIELDS: [&str; 4] = ["list-id", "list-post", "mailing-list", "x-beenthere"];
const OTHER_LIST_FIELDS: [&str; 2] = ["list-unsubscribe", "list-subscribe"];

pub fn is_bounce(header: &MailHeader<'_>, from: &str) -> bool {
    header.mail.is_content_type("multipart", "report") || header.has("x-failed-recipients") || is_bounce_sender(from)
}

pub fn is_bounce_sender(from: &str) -> bool {
    matches!(mailbox_name(from).as_str(), "mailerdaemon" | "postmaster")
}

/// Returns true for automatic, list or bulk mail. Mail that came through one of `groups` does not count as list mail,
/// because such a group is how people write to the bot.
pub fn is_automatic(header: &MailHeader<'_>, from: &str, groups: &[String]) -> bool {
    let name = mailbox_name(from);
    header.all("return-path").any(|path| path.trim_matches(['<', '>', ' ']).is_empty())
        || header.all("auto-submitted").any(|value| value.split([' ', ';', '(']).next() != Some("no"))
        || header.all("precedence").any(|value| matches!(value, "junk" | "auto_reply"))
        || header.all("x-apple-action").any(|value| value == "vacation")
        || AUTOMATIC_FIELDS.iter().any(|field| header.has(field))
        || ["noreply", "donotreply"].iter().any(|mark| name.contains(mark))
        || (is_list_mail(header) && !is_through(header, groups))
}

fn is_list_mail(header: &MailHeader<'_>) -> bool {
    header.all("precedence").any(|value| matches!(value, "bulk" | "list"))
        || LIST_NAME_FIELDS.iter().chain(&OTHER_LIST_FIELDS).any(|field| header.has(field))
}

/// Every field that names a list must name such a group, so that another list's mail does not come in through it.
fn is_through(header: &MailHeader<'_>, groups: &[String]) -> bool {
    let is_group = |word: &str| groups.iter().any(|group| word == group || word == group.replace('@', "."));
    let names_group = |value: &str| value.split(|c: char| c.is_whitespace() || "<>;,:?".contains(c)).any(is_group);
    let mut names = LIST_NAME_FIELDS.iter().flat_map(|field| header.all(field)).peekable();
    names.peek().is_some() && names.all(names_group)
}

/// Returns the letters and digits of the name before the `@`, so that `No-Reply+x@a.example` gives `noreply`.
fn mailbox_name(address: &str) -> String {
    let name = address.split(['+', '@']).next().unwrap_or_default();
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "").to_lowercase()
}

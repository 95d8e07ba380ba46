//! Reads a mail's own header: who sent the mail, and whether a person did. Answering a robot could start a loop.

use mail_parser::{Message, MessageParser, MimeHeaders};

use super::settings::is_address;

const AUTOMATIC_FIELDS: [&str; 4] =
    ["x-autoreply", "x-autorespond", "x-mlserver", "x-ms-exchange-generated-message-source"];
/// These fields name the mailing list that a mail came through.
const LIST_NAME_FIELDS: [&str; 4] = ["list-id", "list-post", "mailing-list", "x-beenthere"];
const OTHER_LIST_FIELDS: [&str; 2] = ["list-unsubscribe", "list-subscribe"];

pub struct MailHeader<'a> {
    pub mail: Message<'a>,
    /// The name and the value of each field, in lower case and topmost first.
    pub fields: Vec<(String, String)>,
}

impl<'a> MailHeader<'a> {
    pub fn parse(raw: &'a [u8]) -> Self {
        let mail = MessageParser::default().parse_headers(start_of_mail(raw)).unwrap_or_default();
        let fields = mail.parts.iter().take(1).flat_map(|part| &part.headers).map(|field| {
            let value = raw.get(field.offset_start as usize..field.offset_end as usize).unwrap_or_default();
            (field.name().to_lowercase(), String::from_utf8_lossy(value).trim().to_lowercase())
        });
        Self { fields: fields.collect(), mail }
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(move |(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.values(name).next().is_some()
    }

    pub fn single_sender(&self) -> Option<&str> {
        if self.values("from").count() != 1 {
            return None;
        }
        let [sender] = self.mail.from()?.as_list()? else {
            return None;
        };
        sender.address().filter(|address| is_address(address))
    }

    /// Returns the sender that a group names after it has put its own address in From. The group must name exactly one.
    pub fn original_sender(&self) -> Option<&str> {
        let field = ["x-original-from", "x-original-sender"].into_iter().find(|field| self.has(field))?;
        let mut values = self.values(field);
        let value = values.next().filter(|_| values.next().is_none())?;
        let address = value.rsplit_once('<').and_then(|(_, rest)| rest.strip_suffix('>')).unwrap_or(value);
        is_address(address).then_some(address)
    }
}

/// Returns more of the mail than any server lets a header have. The rest is cut off because a parsed header takes many
/// times its size in memory.
pub fn start_of_mail(raw: &[u8]) -> &[u8] {
    const BYTES: usize = 1 << 20;
    &raw[..raw.len().min(BYTES)]
}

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
    header.values("return-path").any(|path| path.trim_matches(['<', '>', ' ']).is_empty())
        || header.values("auto-submitted").any(|value| value.split([' ', ';', '(']).next() != Some("no"))
        || header.values("precedence").any(|value| matches!(value, "junk" | "auto_reply"))
        || header.values("x-apple-action").any(|value| value == "vacation")
        || AUTOMATIC_FIELDS.iter().any(|field| header.has(field))
        || ["noreply", "donotreply"].iter().any(|mark| name.contains(mark))
        || (is_list_mail(header) && !is_through(header, groups))
}

fn is_list_mail(header: &MailHeader<'_>) -> bool {
    header.values("precedence").any(|value| matches!(value, "bulk" | "list"))
        || LIST_NAME_FIELDS.iter().chain(&OTHER_LIST_FIELDS).any(|field| header.has(field))
}

/// Every field that names a list must name such a group, so that another list's mail does not come in through it.
fn is_through(header: &MailHeader<'_>, groups: &[String]) -> bool {
    let is_group = |word: &str| groups.iter().any(|group| word == group || word == group.replace('@', "."));
    let names_group = |value: &str| value.split(|c: char| c.is_whitespace() || "<>;,:?".contains(c)).any(is_group);
    let mut names = LIST_NAME_FIELDS.iter().flat_map(|field| header.values(field)).peekable();
    names.peek().is_some() && names.all(names_group)
}

/// Returns the letters and digits of the name before the `@`, so that `No-Reply+x@a.example` gives `noreply`.
fn mailbox_name(address: &str) -> String {
    let name = address.split(['+', '@']).next().unwrap_or_default();
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "").to_lowercase()
}

//! Reads a message from its raw JSON, so that a field which we do not know cannot hide the rest.

use linktally_engine::link::has_web_scheme;
use linktally_engine::read::labelled_link;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::ask::{ChatPlace, SentFile, Text};

/// These kinds of media hold no links. Each has its field in a message, and the name that a reply calls it by.
const MEDIA: [(&str, &str); 10] = [
    ("photo", "photo"),
    ("voice", "voice note"),
    ("video", "video"),
    ("video_note", "video"),
    ("animation", "animation"),
    ("audio", "audio"),
    ("sticker", "sticker"),
    ("contact", "contact"),
    ("location", "location"),
    ("poll", "poll"),
];

/// Telegram keeps only this many of a user's own entities. Those that it detects itself do not count.
const MOST_FORMATTING: usize = 100;
const DETECTED: [&str; 8] =
    ["url", "mention", "hashtag", "cashtag", "bot_command", "email", "phone_number", "bank_card_number"];
/// The search for the start of a word goes back no further than this, so that a long word costs little time.
const LOOK_BACK_UNITS: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SlashCommand {
    Help,
    Count,
    /// This is `/history` or `/forget`, which is rewritten as the typed line `history:` or `forget:`.
    HistoryOrForget,
    /// This is `/to` or `/from`, which is rewritten as the typed line `links to:` or `links from:`.
    Question,
    /// The command has one of our names, but is addressed to another bot.
    ForAnotherBot,
}

#[derive(Debug, Clone)]
pub struct Incoming {
    pub place: ChatPlace,
    pub user: i64,
    pub text: Text,
    pub file: Option<SentFile>,
    pub album: Option<String>,
    pub is_edit: bool,
    /// The message that this one replies to.
    pub quoted: Option<Box<Incoming>>,
    /// The data of the message's first button. In a reply from this bot, it names the request and the site.
    pub button: Option<String>,
    /// Telegram itself or a bot sent the message, so it is never a request.
    pub is_automatic: bool,
    /// A hash of the text and the file, by which an edit that changes neither is recognised.
    pub digest: String,
}

fn message_id(number: &Value) -> Option<i32> {
    number.as_i64()?.try_into().ok()
}

pub fn place(message: &Value) -> Option<ChatPlace> {
    let topic = if message["is_topic_message"] == true { message_id(&message["message_thread_id"]) } else { None };
    Some(ChatPlace {
        chat: message["chat"]["id"].as_i64()?,
        topic,
        reply_to: message_id(&message["message_id"]),
        direct_topic: message["direct_messages_topic"]["topic_id"].as_i64(),
    })
}

/// Returns the old and the new id of a group that has become a supergroup. Telegram sends this news to both chats.
pub fn migration(message: &Value) -> Option<(i64, i64)> {
    let chat = message["chat"]["id"].as_i64()?;
    let to = message["migrate_to_chat_id"].as_i64().map(|supergroup| (chat, supergroup));
    to.or(message["migrate_from_chat_id"].as_i64().map(|group| (group, chat)))
}

impl Incoming {
    pub fn read(message: &Value, is_edit: bool) -> Option<Self> {
        let place = place(message)?;
        let id = place.reply_to?;
        let string = |value: &Value| value.as_str().map(str::to_owned);
        let (written, marks) =
            if message["text"].is_string() { ("text", "entities") } else { ("caption", "caption_entities") };
        let written = message[written].as_str().unwrap_or_default();
        let marks: &[Value] = message[marks].as_array().map_or(&[], Vec::as_slice);
        let (mut text, restored_markers) = restore_pasted_text(written, marks);
        if text.is_empty() {
            text = rich_text(&message["rich_message"]["blocks"]);
        }
        let document = &message["document"];
        let file = match MEDIA.iter().find(|(field, _)| !message[field].is_null()) {
            Some((_, name)) => Some(SentFile { message: id, name: (*name).to_owned(), ..SentFile::default() }),
            None => string(&document["file_id"]).map(|file_id| SentFile {
                message: id,
                id: file_id,
                name: string(&document["file_name"]).unwrap_or_else(|| "document".to_owned()),
                size: document["file_size"].as_u64(),
            }),
        };
        let digest = Sha256::new().chain_update(&text).chain_update(document["file_unique_id"].to_string()).finalize();
        let is_bot = message["from"]["is_bot"] == true && message["sender_chat"].is_null();
        Some(Self {
            place,
            user: message["sender_chat"]["id"].as_i64().or(message["from"]["id"].as_i64()).unwrap_or(place.chat),
            is_automatic: is_bot || (text.is_empty() && file.is_none() && message["rich_message"].is_null()),
            text: Text {
                message: id,
                date: message["date"].as_i64().unwrap_or_default(),
                text,
                units: written.encode_utf16().count(),
                restored_markers,
                has_lost_links: are_entities_at_the_limit(marks),
            },
            file,
            album: string(&message["media_group_id"]),
            is_edit,
            button: string(&message["reply_markup"]["inline_keyboard"][0][0]["callback_data"]),
            quoted: Self::read(&message["reply_to_message"], false).map(Box::new),
            digest: format!("{digest:x}"),
        })
    }

    /// Returns the message that this one replies to, if `user` sent it.
    pub fn quoted_from(&self, user: i64) -> Option<&Self> {
        self.quoted.as_deref().filter(|quoted| quoted.user == user)
    }

    /// Splits a message that is one line such as `/invite 99` or `/invite@some_bot` into the command and its addressee.
    pub fn lone_command(&self) -> Option<(&str, Option<&str>)> {
        let line = self.text.text.trim();
        let word = line.split_whitespace().next().filter(|_| self.file.is_none() && !line.contains('\n'))?;
        let (name, addressee) = word.split_once('@').map_or((word, None), |(name, bot)| (name, Some(bot)));
        let is_name =
            |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let is_list = line.split_whitespace().nth(1).is_some_and(|next| next.starts_with('/') || next.contains("://"));
        (name.strip_prefix('/').is_some_and(is_name) && !is_list).then_some((name, addressee))
    }

    /// Returns a copy without the known command or the bot's name at its start, and that command. Any other `/word`
    /// stays in the text.
    pub fn without_command(&self, username: &str) -> (Self, Option<SlashCommand>) {
        let mut stripped = self.clone();
        let command = stripped.take_command(username);
        (stripped, command)
    }

    fn take_command(&mut self, username: &str) -> Option<SlashCommand> {
        let text = self.text.text.clone();
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((&text, ""));
        let (name, addressee) = word.split_once('@').unwrap_or((word, username));
        let command = match name {
            "" if word.is_empty() || !addressee.eq_ignore_ascii_case(username) => return None,
            // Above other lines, such a word is the first link of a list.
            "/start" | "/help" | "/history" | "/forget" | "/to" | "/from" if text.trim_end().contains('\n') => {
                return None;
            }
            "/start" | "/help" => SlashCommand::Help,
            "/history" | "/forget" if self.file.is_none() => SlashCommand::HistoryOrForget,
            "/to" | "/from" if rest.trim().is_empty() => SlashCommand::Help,
            "/to" | "/from" => SlashCommand::Question,
            "/count" | "" => SlashCommand::Count,
            _ => return None,
        };
        self.text.text = match command {
            SlashCommand::Question => format!("links {}: {rest}", name.trim_start_matches('/')),
            SlashCommand::HistoryOrForget => format!("{}: {rest}", name.trim_start_matches('/')),
            _ => rest.to_owned(),
        };
        Some(if addressee.eq_ignore_ascii_case(username) { command } else { SlashCommand::ForAnotherBot })
    }
}

struct Entity<'a> {
    kind: &'a str,
    start: usize,
    end: usize,
    url: Option<&'a str>,
}

/// Returns true if Telegram may have dropped further entities, and with them the URLs of hidden links.
fn are_entities_at_the_limit(entities: &[Value]) -> bool {
    entities.iter().filter(|entity| !DETECTED.iter().any(|kind| entity["type"] == *kind)).count() >= MOST_FORMATTING
}

/// Joins the pieces of each run of one style. Telegram splits a run at the edges of any entity inside it, as in a bold
/// `/about-us`.
fn whole_runs(entities: &[Value], length: usize) -> Vec<Entity<'_>> {
    let mut runs: Vec<Entity<'_>> = Vec::new();
    for entity in entities {
        let number = |name: &str| entity[name].as_u64().unwrap_or_default().min(length as u64) as usize;
        let (kind, url) = (entity["type"].as_str().unwrap_or_default(), entity["url"].as_str());
        let start = number("offset");
        let end = (start + number("length")).min(length);
        match runs.iter_mut().rfind(|run| run.kind == kind) {
            Some(run) if run.end == start && url.is_none() => run.end = end,
            _ => runs.push(Entity { kind, start, end, url }),
        }
    }
    runs
}

/// Returns the text as it was pasted, with hidden links written out. A client takes markers such as `__` for
/// formatting, so those are put back, and the number of their pairs is returned too.
fn restore_pasted_text(text: &str, entities: &[Value]) -> (String, u64) {
    let units: Vec<u16> = text.encode_utf16().collect();
    let slice = |start: usize, end: usize| String::from_utf16_lossy(units.get(start..end).unwrap_or_default());
    let ends_in_path = |end: usize| {
        let before = slice(end.saturating_sub(LOOK_BACK_UNITS), end);
        is_in_path(before.rsplit(char::is_whitespace).next().unwrap_or_default())
    };
    let (mut edits, mut restored) = (Vec::new(), 0);
    for Entity { kind, start, end, url } in whole_runs(entities, units.len()) {
        let marker = match (kind, url) {
            ("text_link", Some(url)) => {
                let label = slice(start, end);
                // The line ends around a label belong to the list.
                let (before, after) = label.split_once(label.trim()).unwrap_or_default();
                edits.push((start, end, [before, &labelled_link(&label, url), after].concat()));
                continue;
            }
            ("italic", _) => "__",
            ("bold", _) => "**",
            ("strikethrough", _) => "~~",
            ("spoiler", _) => "||",
            _ => continue,
        };
        if ends_in_path(start) && ends_in_path(end) {
            edits.extend([(start, start, marker.to_owned()), (end, end, marker.to_owned())]);
            restored += 1;
        }
    }
    edits.sort_by_key(|(start, end, _)| (*start, *end));
    let (mut out, mut done) = (String::new(), 0);
    for (start, end, replacement) in edits {
        if start >= done {
            out.extend([slice(done, start), replacement]);
            done = end;
        }
    }
    (out + &slice(done, units.len()), restored)
}

/// Returns true if the word has reached its path. Formatting in a host is emphasis, and markers there would change the
/// verdict.
fn is_in_path(word_so_far: &str) -> bool {
    let slashes_before_path = if has_web_scheme(word_so_far) || word_so_far.starts_with("//") { 3 } else { 1 };
    word_so_far.matches('/').count() >= slashes_before_path
}

/// Returns the text of a rich message, with one line for each block and each table row.
fn rich_text(blocks: &Value) -> String {
    let mut lines = Vec::new();
    push_lines(blocks, &mut lines);
    lines.join("\n")
}

fn push_lines(block: &Value, lines: &mut Vec<String>) {
    match block {
        Value::Array(blocks) => blocks.iter().for_each(|block| push_lines(block, lines)),
        Value::Object(_) => {
            lines.extend([&block["summary"], &block["text"]].into_iter().filter(|text| !text.is_null()).map(inline));
            for row in block["cells"].as_array().into_iter().flatten() {
                let cells: Vec<String> = row.as_array().into_iter().flatten().map(inline).collect();
                lines.push(cells.join("\t"));
            }
            ["items", "blocks"].into_iter().for_each(|inner| push_lines(&block[inner], lines));
            lines.extend([&block["caption"], &block["credit"]].into_iter().filter(|text| !text.is_null()).map(inline));
        }
        _ => {}
    }
}

fn inline(text: &Value) -> String {
    match (text, text["url"].as_str()) {
        (Value::String(text), _) => text.clone(),
        (Value::Array(pieces), _) => pieces.iter().map(inline).collect(),
        // Telegram itself made a link of a host or a URL that was typed.
        (Value::Object(_), Some(url)) if url == inline(&text["text"]) => url.to_owned(),
        (Value::Object(_), Some(url)) => labelled_link(&inline(&text["text"]), url),
        (Value::Object(_), None) => inline(&text["text"]),
        _ => String::new(),
    }
}

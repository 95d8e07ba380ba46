//! The stored form of a Telegram request. Later releases must keep reading it.

use linktally_engine::read::{Format, Head};
use linktally_engine::words::Sentence;
use serde::{Deserialize, Serialize};

use crate::queue::KeptFile;
use crate::reply::Undo;

pub const FILE: &str = "ask.json";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Button {
    pub label: String,
    pub data: String,
    /// Buttons of different groups never share a row.
    #[serde(default)]
    pub group: u8,
}

/// A tap on a button that no typed line could replace.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tap {
    File(Format),
    /// Ignores the problem with this key.
    Ignore(String),
    /// Accepts the alert about a host that has this key.
    Ours(String),
    Undo(Undo),
    /// Asks for a site's latest reply.
    Open,
    AllSites,
}

/// The place where a message was sent, and where its reply goes.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct ChatPlace {
    pub chat: i64,
    pub topic: Option<i32>,
    pub reply_to: Option<i32>,
    /// In a channel's direct messages, each sender has a thread of their own.
    #[serde(default)]
    pub direct_topic: Option<i64>,
}

impl ChatPlace {
    pub fn is_group(self) -> bool {
        self.chat < 0 && self.direct_topic.is_none()
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ask {
    pub place: ChatPlace,
    /// This is the whole reply to a request that needs no work, such as `/help`.
    pub notice: Option<Sentence>,
    pub tap: Option<Tap>,
    /// The request has no links of its own, and is about this remembered site.
    pub kept: Option<KeptFile>,
    pub texts: Vec<Text>,
    pub files: Vec<SentFile>,
    pub album: Option<String>,
    /// The domain and option lines that buttons and later messages added. A later line wins over an earlier one.
    pub follow_ups: Vec<String>,
    /// The last follow-up only asks about a request that was answered before.
    pub is_rerun: bool,
    /// The message was sent in a group and not to the bot, so the bot keeps quiet if there is nothing to count.
    pub is_overheard: bool,
    /// The message may be part of a longer paste or an album, whose other parts are no longer known.
    pub is_lone_edit: bool,
    /// The request is a reply to one file of an album, and Telegram quotes only that file.
    pub is_one_of_an_album: bool,
    /// The text holds only a domain or options, which apply to whatever the sender sends next.
    pub awaits_links: bool,
    /// The text of the sender's previous message, if that message awaited links.
    pub earlier_settings: Option<String>,
    /// The id that this supergroup had as a group.
    pub former_chat: Option<i64>,
}

impl Ask {
    pub fn notice(place: ChatPlace, notice: Sentence) -> Self {
        Self { place, notice: Some(notice), ..Self::default() }
    }
    /// Adds lines to the request. A new question or `accept:` line replaces the earlier ones, because those have been
    /// answered or remembered already.
    #[must_use]
    pub fn followed_by(mut self, lines: String) -> Self {
        let options = Head::from_text(&lines).options;
        self.is_rerun = options.are_a_follow_up() || options.scope.is_some() || options.format.is_some();
        if options.are_a_follow_up() {
            self.follow_ups.retain(|earlier| !Head::from_text(earlier).options.are_a_follow_up());
        }
        self.follow_ups.push(lines);
        self
    }

    /// Returns true for a `history` or `forget` command, which has no links that a question could be about.
    pub fn is_command(&self) -> bool {
        let is_command = |text: &Text| {
            let head = Head::from_text(&text.text);
            head.command.is_some() && !head.has_links
        };
        self.kept.is_none() && self.files.is_empty() && self.texts.iter().all(is_command)
    }

    /// Returns true if the request counts a file, and so may take long.
    pub fn is_heavy(&self) -> bool {
        let counts_kept_file = self.kept.is_some() && matches!(self.tap, None | Some(Tap::File(_) | Tap::Open));
        counts_kept_file || !self.files.is_empty()
    }

    /// Returns the owner of the request's history. A group keeps its history when it becomes a supergroup, and each
    /// sender of direct messages to a channel has their own.
    pub fn owner(&self) -> String {
        let topic = self.place.direct_topic.map(|topic| format!(":{topic}")).unwrap_or_default();
        format!("telegram:{}{topic}", self.former_chat.unwrap_or(self.place.chat))
    }
}

/// One message's text or caption.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Text {
    pub message: i32,
    /// The time of sending in seconds since 1970, by Telegram's clock.
    pub date: i64,
    pub text: String,
    /// The length of the text as it was sent, in UTF-16 units.
    pub units: usize,
    /// The number of marker pairs, such as `__`, that Telegram took for formatting and that were put back.
    pub restored_markers: u64,
    /// The message has as much formatting as Telegram keeps, so later links may have lost their URLs.
    pub has_lost_links: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SentFile {
    pub message: i32,
    /// Telegram's id for the download. It is empty for a photo, a voice note or the like, which is never downloaded.
    pub id: String,
    pub name: String,
    pub size: Option<u64>,
}

//! A Telegram request as it is stored. Later releases must keep reading this form.

use linktally_engine::read::{Format, Head};
use linktally_engine::words::Sentence;
use serde::{Deserialize, Serialize};

use crate::queue::Kept;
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

/// What a button asks for, where no typed line would do the same.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tap {
    File(Format),
    /// Holds the key of a problem.
    Ignore(String),
    /// Holds the key of an alert about a host.
    Ours(String),
    Undo(Undo),
    /// Asks for a site's latest reply.
    Open,
    AllSites,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Place {
    pub chat: i64,
    pub topic: Option<i32>,
    pub reply_to: Option<i32>,
    /// The sender's own thread in a channel's direct messages.
    #[serde(default)]
    pub direct_topic: Option<i64>,
}

impl Place {
    pub fn is_group(self) -> bool {
        self.chat < 0 && self.direct_topic.is_none()
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ask {
    pub place: Place,
    /// A reply that needs no work, such as the help text.
    pub notice: Option<Sentence>,
    pub tap: Option<Tap>,
    /// Set if it is about a remembered site, and has no links of its own.
    pub kept: Option<Kept>,
    pub texts: Vec<Text>,
    pub files: Vec<File>,
    pub album: Option<String>,
    /// Domain and option lines from buttons and later answers. The last wins.
    pub follow_ups: Vec<String>,
    /// The last follow-up only asks about a request that was answered before.
    pub is_rerun: bool,
    /// It was said in a group, and not to the bot, which keeps quiet if there is nothing to count.
    pub is_overheard: bool,
    /// It is an edit of a message whose neighbours are no longer known.
    pub is_lone_edit: bool,
    /// It was asked for in a reply to one file of an album.
    pub is_one_of_an_album: bool,
    /// Its text is only settings, for whatever the sender sends next.
    pub awaits_links: bool,
    /// Such a text, which came just before.
    pub earlier_settings: Option<String>,
    /// The id that this supergroup had as a group.
    pub former_chat: Option<i64>,
}

impl Ask {
    /// Rules that were sent before are remembered, and a question that was asked before is answered, so both go.
    #[must_use]
    pub fn followed_by(mut self, lines: String) -> Self {
        let options = Head::of(&lines).options;
        self.is_rerun = options.are_a_follow_up() || options.scope.is_some() || options.format.is_some();
        if options.are_a_follow_up() {
            self.follow_ups.retain(|earlier| !Head::of(earlier).options.are_a_follow_up());
        }
        self.follow_ups.push(lines);
        self
    }

    /// Whether it is a `history` or a `forget`, and so has nothing to ask about.
    pub fn is_command(&self) -> bool {
        let is_command = |text: &Text| {
            let head = Head::of(&text.text);
            head.command.is_some() && !head.has_links
        };
        self.kept.is_none() && self.files.is_empty() && self.texts.iter().all(is_command)
    }

    /// Whether it may take long, because it counts a file.
    pub fn is_heavy(&self) -> bool {
        let counts_kept_file = self.kept.is_some() && matches!(self.tap, None | Some(Tap::File(_) | Tap::Open));
        counts_kept_file || !self.files.is_empty()
    }

    /// Whose history it is. A group keeps its own as a supergroup, and a channel's correspondents share none.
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
    /// Seconds since 1970, by Telegram's clock.
    pub date: i64,
    pub text: String,
    /// Its length as it was sent, in UTF-16 units.
    pub units: usize,
    pub restored_markers: u64,
    /// It has as much formatting as Telegram keeps, so later links may have lost their URLs.
    pub has_lost_links: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct File {
    pub message: i32,
    /// Empty for a photo, a voice note or the like.
    pub id: String,
    pub name: String,
    pub size: Option<u64>,
}

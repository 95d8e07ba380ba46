//! The stored form of a mailed request. Later releases must keep reading it.
//!
//! A letter has all that a reply needs, so that even a mail that kills the parser can be answered.

use linktally_engine::words::Sentence;
use serde::{Deserialize, Serialize};

pub const FILE: &str = "letter.json";
pub const RAW_FILE: &str = "request.eml";
pub const REPLY_FILE: &str = "reply.eml";
/// This copy is sent if the server refuses the whole reply as too big.
pub const BARE_REPLY_FILE: &str = "reply-without-files.eml";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Letter {
    pub from: String,
    pub answer_to: String,
    pub subject: String,
    pub message_id: Option<String>,
    pub references: Vec<String>,
    /// A route names the mail's sender.
    pub is_routed: bool,
    /// The receiving server has verified the From address.
    pub is_verified: bool,
    /// The subject of a mail that goes to someone who asked nothing, such as a route's recipient.
    pub result: Option<String>,
    /// The name that a mail with a `result` comes from, if the operator has set a brand.
    pub brand_name: Option<String>,
    /// The code that the reply asks its reader to send back.
    pub confirmation_code: Option<String>,
    /// The reason why only the mail's header was fetched.
    pub refusal: Option<Sentence>,
    /// A hash of the raw mail, or else a notice's key. The reply's Message-ID starts with it.
    pub digest: String,
    /// The letter only stands for a mail that was set aside, and its other fields are empty.
    pub unfetched: Option<Unfetched>,
    /// The letter is no mail, but something that `email.notify` is to be told.
    pub notice: Option<Notice>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    Trouble {
        subject: String,
        lines: Vec<Sentence>,
    },
    /// The overview of all routes, which is worked out only when its turn in the queue comes.
    WeeklyOverview,
}

impl Letter {
    /// A letter of data format 1 shows that it is routed only by its recipient.
    pub fn is_routed(&self) -> bool {
        self.is_routed || self.answer_to != self.from
    }
}

/// A mail that the server would not hand over.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Unfetched {
    pub uid: u32,
    pub validity: u32,
}

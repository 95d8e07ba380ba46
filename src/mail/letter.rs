//! A mailed request as it is stored. Later releases must keep reading this form.
//!
//! It has all that a reply needs, so that even a mail that kills the parser can be answered.

use linktally_engine::words::Sentence;
use serde::{Deserialize, Serialize};

pub const FILE: &str = "letter.json";
pub const RAW_FILE: &str = "request.eml";
pub const REPLY_FILE: &str = "reply.eml";
/// For a server that finds the reply too big.
pub const BARE_REPLY_FILE: &str = "reply-without-files.eml";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Letter {
    pub from: String,
    pub answer_to: String,
    pub subject: String,
    pub message_id: Option<String>,
    pub references: Vec<String>,
    /// A route names its sender.
    pub is_routed: bool,
    /// The receiving server vouches for its From.
    pub is_verified: bool,
    /// The subject of a mail that answers no request of its recipient.
    pub result: Option<String>,
    /// The name that such a mail comes from, if the operator has set a brand.
    pub brand_name: Option<String>,
    /// For a reply that asks for a confirmation.
    pub confirmation_code: Option<String>,
    /// Why the mail itself was not fetched.
    pub refusal: Option<Sentence>,
    pub digest: String,
    /// It stands for a mail that was set aside, and has nothing else.
    pub unfetched: Option<Unfetched>,
    /// Set if it is no mail, but something that `email.notify` is to be told.
    pub notice: Option<Notice>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    Trouble {
        subject: String,
        lines: Vec<Sentence>,
    },
    /// How all routes stand when it is worked on.
    WeeklyOverview,
}

impl Letter {
    /// A letter of data format 1 shows that it is routed only by its recipient.
    pub fn is_routed(&self) -> bool {
        self.is_routed || self.answer_to != self.from
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Unfetched {
    pub uid: u32,
    pub validity: u32,
}

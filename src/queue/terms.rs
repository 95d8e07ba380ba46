//! The words in which a stored request is described.

use serde::{Deserialize, Serialize};

use crate::reply::Reply;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, sqlx::Type, Serialize, Deserialize)]
#[sqlx(rename_all = "lowercase")]
pub enum Channel {
    #[default]
    Telegram,
    Mail,
    Web,
}

impl Channel {
    pub const ALL: [Self; 3] = [Self::Telegram, Self::Mail, Self::Web];

    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Telegram => "telegram",
            Self::Mail => "mail",
            Self::Web => "web",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, sqlx::Type)]
#[sqlx(rename_all = "lowercase")]
pub enum State {
    Waiting,
    Working,
    Sending,
    Done,
    Failed,
}

impl State {
    pub const UNFINISHED: [Self; 4] = [Self::Waiting, Self::Working, Self::Sending, Self::Failed];

    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Working => "working",
            Self::Sending => "sending",
            Self::Done => "done",
            Self::Failed => "failed",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, sqlx::Type, Serialize, Deserialize)]
#[sqlx(rename_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum ReplyKind {
    /// The reply has counts, or whatever a command asked for.
    Counts,
    /// The reply asks for the site.
    Question,
    Notice,
    /// The work failed three times.
    Apology,
    #[default]
    None,
}

impl ReplyKind {
    pub fn of(reply: &Reply) -> Self {
        if reply.cards.is_empty() {
            Self::None
        } else if reply.needs_site {
            Self::Question
        } else if reply.has_counts || reply.is_to_a_command {
            Self::Counts
        } else {
            Self::Notice
        }
    }
}

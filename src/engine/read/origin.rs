//! Which part of a request a report or a problem is about.

/// Which part of a request a report or a problem is about.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    /// The request as a whole.
    Request,
    /// The text of a chat message, a mail or a form.
    Message,
    File(String),
}

impl Origin {
    /// Returns the name that JSON and CSV show.
    pub fn name(&self) -> &str {
        match self {
            Self::Request => "",
            Self::Message => "message",
            Self::File(name) => name,
        }
    }

    pub fn file_name(&self) -> Option<&str> {
        match self {
            Self::File(name) => Some(name),
            Self::Request | Self::Message => None,
        }
    }
}

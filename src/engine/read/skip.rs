//! Why a line or a row is not counted.

use crate::say;
use crate::words::{Problem, Sentence};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Skip {
    Prose,
    ProseWithUrl,
    Heading,
    LoneWord,
    Boilerplate,
    StartsSignature,
    Signature,
    SecondDomainLine,
    UnknownOption { nearest: &'static str },
    BadValue { name: &'static str, takes: &'static str },
    Command,
    History,
    EarlierMail,
    ForwardHeader,
    ForwardDomainLine,
    HiddenByGateway,
    LabelOfLostLink,
    EmptyRow,
    NoLinkInCell,
    RepeatedHeader,
    StartOfCrawl,
    EmptyEntry,
    EmptyLocation,
    NotDumpLine,
    Unparsable(url::ParseError),
}

impl Skip {
    /// If the line was a link that the channel destroyed, returns the problem that explains why there is no total.
    pub fn loss(self) -> Option<Problem> {
        let message = match self {
            Self::HiddenByGateway => {
                "A mail gateway such as Mimecast replaced some of the links and hid where they lead, so the total \
                 would be too low. Attach the list as a file."
            }
            Self::LabelOfLostLink => {
                "Telegram keeps only 100 hidden links in a message and drops the rest, so the total would be too low. \
                 Send the page or the list as a file."
            }
            _ => return None,
        };
        Some(Problem::invalid(message))
    }

    pub fn explanation(self) -> Sentence {
        Sentence::from(match self {
            Self::Prose => "prose",
            Self::ProseWithUrl => "prose; put its URL on a line of its own to count it",
            Self::Heading => "a heading",
            Self::LoneWord => "a lone word away from the links; start it with / to count it",
            Self::Boilerplate => "a mail client's footer or a gateway's banner",
            Self::StartsSignature => "starts the signature",
            Self::Signature => "part of the signature",
            Self::SecondDomainLine => "a second domain line",
            Self::UnknownOption { nearest } => return say!("not an option; the nearest is `{}:`", nearest),
            Self::BadValue { name, takes } => return say!("not an option as it stands; `{}:` takes {}", name, takes),
            Self::Command => "a command to the bot, which works only in a message with no links",
            Self::History => "quoted history",
            Self::EarlierMail => "an earlier mail, below the list",
            Self::ForwardHeader => "the forwarded mail's header",
            Self::ForwardDomainLine => "the forwarded mail's domain line",
            Self::HiddenByGateway => "a mail gateway hid its destination",
            Self::LabelOfLostLink => "a label whose link Telegram may have dropped",
            Self::EmptyRow => "a row with no link",
            Self::NoLinkInCell => "its cell holds no link",
            Self::RepeatedHeader => "the header again",
            Self::StartOfCrawl => "where the crawl began, not a link",
            Self::EmptyEntry => "an entry with no link",
            Self::EmptyLocation => "an empty location",
            Self::NotDumpLine => "not a line of a lychee dump",
            Self::Unparsable(error) => return say!("no browser could parse it: {}", error),
        })
    }
}

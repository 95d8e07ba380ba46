//! What the bot says about itself.

use linktally_engine::say;
use linktally_engine::words::{FrontEnd, Sentence, quote};

use super::ask::ChatPlace;
use super::routing::BotIdentity;
use crate::reply::SmallTalk;

pub const COMMANDS: [(&str, &str); 7] = [
    ("count", "Count the links below, or those that you reply to"),
    ("to", "Which links of your last crawl lead to a path"),
    ("from", "Which links of your last crawl are on a path"),
    ("history", "How your sites stand, or the history of one"),
    ("forget", "Delete what is remembered of a site"),
    ("help", "How to ask"),
    ("start", "What this bot does"),
];

pub const SHORT_DESCRIPTION: &str = "Counts a site's internal and external links, and says what to fix.";

pub const DESCRIPTION: &str = "Send me a list of links, a saved page or a crawler's export. I count the internal and \
    external links, and say what to fix first. I never open a link.";

/// Answers small talk. In a group, only a command with the bot's name is sure to reach the bot, so the answer says
/// that.
pub fn answer(talk: SmallTalk, place: ChatPlace, bot: &BotIdentity) -> Sentence {
    let in_group = (place.is_group() && talk != SmallTalk::Thanks)
        .then(|| say!("\n\nIn this group, start with /count@{}.", bot.username));
    say!("{}{}", talk.answer(FrontEnd::Chat, bot.public_url.as_deref()), in_group)
}

pub fn for_unknown_command(name: &str, place: ChatPlace, bot: &BotIdentity) -> Sentence {
    let unknown = say!("I don't know the command {}. If it is a link, put its domain on the line above.", quote(name));
    say!("{}\n\n{}", unknown, answer(SmallTalk::Help, place, bot))
}

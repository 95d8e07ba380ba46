//! What the bot says about itself.

use linktally_engine::read::OptionRow;
use linktally_engine::say;
use linktally_engine::words::{BOOKMARKLET_ADVICE, Sentence};

pub const COMMANDS: [(&str, &str); 7] = [
    ("count", "Count the links below, or those that you reply to"),
    ("to", "Which links of your last file lead to a path"),
    ("from", "Which links of your last file stand on a path"),
    ("history", "What is remembered of a site"),
    ("forget", "Delete what is remembered of a site"),
    ("help", "How to ask"),
    ("start", "What this bot does"),
];

pub const SHORT_DESCRIPTION: &str = "Counts a site's internal and external links, and says what to fix.";

pub const DESCRIPTION: &str = "Send me a list of links, a saved page or a crawler's export. I count the internal and \
    external links, and say what to fix first. I never open a link.";

/// In a group, only a command with the bot's name is sure to reach it.
pub fn text(username: &str, public_url: Option<&str>) -> Sentence {
    let bookmarklet = public_url.map(|url| format!("\n{BOOKMARKLET_ADVICE}: {url}")).unwrap_or_default();
    say!(
        "I count a site's links, and say what to fix. I never open one.

Send a crawler's export, a sitemap or a saved page. Or the domain, then one link a line:
`example.com
/about
https://docs.example.net/guide`{}

Options go on lines of their own:
{}

I remember each crawl, and say what changed in the next: see /history and /forget.
In a group, start with /count@{}.",
        bookmarklet,
        OptionRow::help(),
        username
    )
}

//! What the bot says about itself.

use linktally_engine::read::OPTIONS;
use linktally_engine::say;
use linktally_engine::words::{BOOKMARKLET_ADVICE, Sentence};

pub const COMMANDS: [(&str, &str); 5] = [
    ("count", "Count the links below, or those that you reply to"),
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
    let bookmarklet = public_url.map(|url| format!("\n\n{BOOKMARKLET_ADVICE}: {url}")).unwrap_or_default();
    say!(
        "I count a site's internal and external links, and say what to fix. I never open one.

Send the domain, then one link a line:

`example.com
/about
https://example.com/pricing
https://docs.example.net/guide`

Or attach an export from Screaming Frog, Ahrefs, Semrush or the like, a sitemap or a saved page, zipped if it is big. \
Put the domain in the caption, or let me find it.{}

Options go on lines below the domain:
{}

I remember each crawl's totals and issues, and say what changed in the next. \
/history lists them, and /forget with a domain deletes that site's.

In a group, start with /count@{}.",
        bookmarklet,
        Sentence::join(OPTIONS.iter().map(|option| Sentence::from(option.example)), "\n"),
        username
    )
}

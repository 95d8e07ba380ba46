//! What the bots answer to a greeting, to thanks, and to a call for help.

use linktally_engine::read::{Head, OptionRow};
use linktally_engine::say;
use linktally_engine::words::{BOOKMARKLET_ADVICE, FrontEnd, Sentence};

const GREETINGS: [&str; 8] = ["hello", "hi", "hey", "dear", "good morning", "good afternoon", "good evening", "hallo"];
const THANKS: [&str; 9] =
    ["thanks", "thank you", "many thanks", "thx", "cheers", "ok thanks", "great thanks", "great", "perfect"];
const CALLS_FOR_HELP: [&str; 7] =
    ["help", "please help", "i need help", "how does", "how do i use", "what can you do", "what do you do"];
/// A phrase may be followed by a name or the like, as in "hello there" and "thanks a lot".
const MOST_FURTHER_WORDS: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SmallTalk {
    Greeting,
    Thanks,
    Help,
}

impl SmallTalk {
    /// Recognises small talk by the first line, because a mail's further lines may be its signature. After a greeting,
    /// the next line decides.
    pub fn recognise(text: &str) -> Option<Self> {
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        match (Self::recognise_line(lines.next()?)?, lines.next()) {
            (Self::Greeting, Some(next)) => Self::recognise_line(next).filter(|talk| *talk == Self::Help),
            (talk, _) => Some(talk),
        }
    }

    fn recognise_line(line: &str) -> Option<Self> {
        let head = Head::from_text(line);
        if head.has_links || head.domain.is_some() {
            return None;
        }
        let line = line.to_lowercase();
        let words: Vec<&str> = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let is_said = |phrase: &&str| {
            let phrase: Vec<&str> = phrase.split(' ').collect();
            words.starts_with(&phrase) && words.len() <= phrase.len() + MOST_FURTHER_WORDS
        };
        let kinds = [(Self::Help, &CALLS_FOR_HELP[..]), (Self::Thanks, &THANKS), (Self::Greeting, &GREETINGS)];
        kinds.into_iter().find(|(_, phrases)| phrases.iter().any(is_said)).map(|(talk, _)| talk)
    }

    /// Returns the bot's answer. `public_url` is the address of the page, where help sends people for the bookmarklet.
    pub fn answer(self, front_end: FrontEnd, public_url: Option<&str>) -> Sentence {
        match self {
            Self::Greeting => say!(
                "Hello! Send me an export from your crawler, or a domain with its links, and I will say what to fix. {} shows how.",
                front_end.help_command()
            ),
            Self::Thanks => say!("You're welcome."),
            Self::Help => help(public_url),
        }
    }
}

fn help(public_url: Option<&str>) -> Sentence {
    let bookmarklet = public_url.map(|url| format!(" {BOOKMARKLET_ADVICE}: {url}")).unwrap_or_default();
    say!(
        "I count a site's links, and say what to fix and what has changed since the last crawl. I never open a link.

Send me one of these:
1. Your crawler's export of all links. In Screaming Frog, that is Bulk Export > Links > All Outlinks.
2. A saved page or a sitemap.{}
3. The domain, and then one link a line:
`example.com
/about
https://docs.example.net/guide`

After a crawl, `history:` shows how your sites stand, and `forget: example.com` deletes one.

Options go on lines of their own:
{}",
        bookmarklet,
        OptionRow::help()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_short_phrase_is_small_talk() {
        for (text, expected) in [
            ("Hello there!", Some(SmallTalk::Greeting)),
            ("Thanks a lot 👍\n\nSam\nhttps://agency.example", Some(SmallTalk::Thanks)),
            ("Hi,\n\nHow does this work?", Some(SmallTalk::Help)),
            ("Hi,\n\nThanks,\nSam", None),
            ("Thank you for contacting our support team.", None),
            ("help.example.com", None),
            ("/help/", None),
        ] {
            assert_eq!(SmallTalk::recognise(text), expected, "{text}");
        }
    }
}

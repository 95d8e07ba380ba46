//! Words advice for the front end that a request came from, since a chat has no flags and a terminal has no captions.

use super::sentence::Sentence;
use crate::say;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum FrontEnd {
    #[default]
    CommandLine,
    Chat,
    Mail,
    Page,
    Api,
}

/// A reply ends this sentence with the service's own address.
pub const BOOKMARKLET_ADVICE: &str = "To copy the links of any page with one click, get the bookmarklet";

/// A remedy is what a sender can do about a problem. Each front end words it for its own controls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Remedy {
    NameSite,
    /// This also asks for the site, after a message that has offered another way.
    NameSiteInstead,
    /// The old host was named, but the site may not have left it.
    NameSiteOrSayOldUrls,
    CountAssets,
    /// The sender sent no link, and may expect a page to be fetched.
    SendLinks,
    /// This advice is the same for every front end.
    Say(&'static str),
}

impl FrontEnd {
    /// Names an option with its value, as the subject of a sentence such as "… counts them".
    pub fn option(self, name: &str, value: &str) -> Sentence {
        match self {
            Self::CommandLine => say!("`--{} {}`", name, value),
            Self::Chat | Self::Mail => say!("The line `{}: {}`", name, value),
            Self::Page | Self::Api => say!("The option `{}`, set to `{}`,", name, value),
        }
    }

    pub fn assets_option(self) -> Sentence {
        Sentence::from(match self {
            Self::CommandLine => "`--assets`",
            Self::Chat | Self::Mail => "The line `assets: yes`",
            Self::Page => "The option for images, scripts and styles",
            Self::Api => "The option `assets`",
        })
    }

    pub fn old_urls_option(self) -> Sentence {
        match self {
            Self::CommandLine => say!("`--old-urls`"),
            Self::Chat | Self::Mail => self.option("old urls", "yes"),
            Self::Page => say!("The option for a crawl of old URLs"),
            Self::Api => self.option("old_urls", "yes"),
        }
    }

    pub fn advise(self, remedy: Remedy) -> Sentence {
        match remedy {
            Remedy::NameSite => say!("Give its domain, such as `example.com`, {}.", self.place_of_site()),
            Remedy::NameSiteInstead => say!("Or give the domain, such as `example.com`, {}.", self.place_of_site()),
            Remedy::NameSiteOrSayOldUrls => {
                say!(
                    "{} Or did the site keep its host? {} says so.",
                    self.advise(Remedy::NameSite),
                    self.old_urls_option()
                )
            }
            Remedy::CountAssets => say!("{} counts them.", self.assets_option()),
            Remedy::SendLinks if self.is_bot() => {
                say!("I don't crawl sites. Send me its links, a saved page, or an export from your crawler.")
            }
            Remedy::SendLinks => say!(
                "linktally never opens a page. To get a page's links out of your browser:\n\
                 1. Open the page and save it with Ctrl+S (⌘S on a Mac).\n\
                 2. {}\n\
                 A list works too: the domain on the first line, and one link on each line below it. \
                 So does a crawler's export.",
                self.how_to_hand_in()
            ),
            Remedy::Say(words) => words.into(),
        }
    }

    pub fn is_bot(self) -> bool {
        matches!(self, Self::Chat | Self::Mail)
    }

    pub fn help_command(self) -> Sentence {
        if self == Self::Chat { say!("/help") } else { say!("Sending `help`") }
    }

    /// Returns a bot's answer to a message that has neither links nor a command.
    pub fn not_understood(self) -> Sentence {
        let tickets = if self == Self::Chat {
            say!("tap Tickets under a report")
        } else {
            say!("add the line `format: md` to a crawl")
        };
        say!(
            "I only understand a few commands, and this has no links to count. For every problem with its pages, {}. \
             To find links, send `links to: /pricing`. {} shows the rest.",
            tickets,
            self.help_command()
        )
    }

    fn place_of_site(self) -> Sentence {
        Sentence::from(match self {
            Self::CommandLine => "with `--domain`, or as the file's first line",
            Self::Chat => "as the first line or the caption",
            Self::Mail => "as the first line or the subject",
            Self::Page => "under Site, and count again",
            Self::Api => "as `domain`",
        })
    }

    fn how_to_hand_in(self) -> Sentence {
        Sentence::from(match self {
            Self::CommandLine => "Run `linktally count` on the saved HTML file.",
            Self::Chat | Self::Mail => "Send the saved HTML file.",
            Self::Page => "Drop the saved HTML file here. Or use the bookmarklet below.",
            Self::Api => "Send the saved HTML file as a `file` part.",
        })
    }
}

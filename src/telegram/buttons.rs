//! Makes a reply's buttons, and turns a tap on one into a request.
//!
//! A button's data is `PAYLOAD:ACTION:SITE`. The payload belongs to the request, and expires with it. The site lets
//! most buttons go on working after that, by using what is remembered of the site.

use std::io;

use linktally_engine::link::Scope;
use linktally_engine::read::Format;
use linktally_engine::words::clip;

use super::ask::{self, Ask, Button, ChatPlace, Tap};
use crate::queue::KeptFile;
use crate::reply::{Offer, RememberedSite, Reply};
use crate::store::Payload;

/// This file lists the typed lines that buttons stand for. The action of such a button is an index into it.
const LINES_FILE: &str = "offers.json";
const UNDO_FILE: &str = "undo.json";
const HOST_CHARS: usize = 50;
const SITES_AT_FIRST: usize = 12;
/// Telegram takes 100 buttons under one message.
const MOST_SITES: usize = 100;

const IGNORE: &str = "ignore";
const OURS: &str = "ours";
const UNDO: &str = "undo";
const OPEN: &str = "open";
const ALL_SITES: &str = "all";

/// These are the groups of buttons. Only buttons of the same group share a row.
const FILES: u8 = 0;
const PROBLEMS: u8 = 1;
const ALERTS: u8 = 2;
const VIEWS: u8 = 3;
const SITES: u8 = 4;

pub struct ButtonData<'a> {
    pub payload: &'a str,
    action: &'a str,
    site: Option<KeptFile>,
}

/// Stores what the buttons stand for, and returns them.
pub fn write(reply: &Reply, ask: &Ask, payload: &Payload) -> io::Result<Vec<Button>> {
    let own_site = reply.subject.as_ref().map(KeptFile::token).unwrap_or_default();
    let has_kept_file = reply.subject.as_ref().is_some_and(|subject| subject.kept.is_some());
    let has_one_alert = reply.offers.iter().filter(|offer| matches!(offer, Offer::Ours { .. })).count() == 1;
    let button = |group: u8, label: &str, action: &str, site: &str| Button {
        label: label.to_owned(),
        data: format!("{}:{action}:{site}", payload.name),
        group,
    };
    let mut lines = Vec::new();
    let mut view = |label: &str, offer: &Offer| {
        let number = lines.len().to_string();
        lines.extend(offer.line());
        button(VIEWS, label, &number, "")
    };
    let mut buttons = Vec::new();
    for offer in &reply.offers {
        buttons.push(match offer {
            Offer::Format(format) => {
                let label = format.definition().offered.map_or("", |offered| offered.button);
                button(FILES, label, format.as_str(), if has_kept_file { &own_site } else { "" })
            }
            Offer::Ignore { number, key } => {
                button(PROBLEMS, &format!("Ignore {number}"), &format!("{IGNORE}-{key}"), &own_site)
            }
            Offer::Ours { host, key } => {
                let label = if has_one_alert {
                    "That's ours".to_owned()
                } else {
                    format!("That's ours: {}", clip(host, HOST_CHARS))
                };
                button(ALERTS, &label, &format!("{OURS}-{key}"), &own_site)
            }
            Offer::Undo(undo) => {
                payload.write_json(UNDO_FILE, undo)?;
                button(PROBLEMS, "Undo", UNDO, &own_site)
            }
            Offer::Site(host) => view(&format!("Count for {}", clip(host, HOST_CHARS)), offer),
            Offer::Check(_) => view("Yes, check the redirects", offer),
            Offer::Scope(Scope::Www) => view("With and without www", offer),
            Offer::Scope(_) => view("All subdomains", offer),
            Offer::Open(site) => button(
                SITES,
                &clip(site, HOST_CHARS),
                OPEN,
                &KeptFile::token(&RememberedSite { site: site.clone(), kept: None }),
            ),
        });
    }
    if matches!(ask.tap, Some(Tap::AllSites)) {
        buttons.truncate(MOST_SITES);
    } else if buttons.iter().filter(|button| button.group == SITES).count() > SITES_AT_FIRST {
        buttons.truncate(SITES_AT_FIRST - 1);
        buttons.push(button(SITES, "Show all", ALL_SITES, ""));
    }
    if !lines.is_empty() {
        payload.write_json(LINES_FILE, &lines)?;
    }
    Ok(buttons)
}

impl<'a> ButtonData<'a> {
    pub fn read(data: &'a str) -> Self {
        let mut parts = data.split(':');
        let mut next = || parts.next().unwrap_or_default();
        Self { payload: next(), action: next(), site: KeptFile::from_token(next()) }
    }

    /// Returns the site that the button's message is about. The overview is about no single site.
    pub fn site_of_message(&self) -> Option<KeptFile> {
        self.site.clone().filter(|_| self.action != OPEN)
    }

    /// Returns the request that a tap makes, or `None` if the button has expired. `payload` is the payload that the
    /// button names, if it is still kept.
    pub fn ask(self, place: ChatPlace, payload: Option<&Payload>) -> Option<Ask> {
        let earlier = payload.and_then(|payload| payload.read_json::<Ask>(ask::FILE).ok());
        let earlier = earlier.filter(|earlier| earlier.place.chat == place.chat);
        let payload = payload.filter(|_| earlier.is_some());
        let about_site =
            |tap: Tap| Some(Ask { place, tap: Some(tap), kept: Some(self.site.clone()?), ..Ask::default() });
        let again = earlier.map(|earlier| Ask { is_overheard: false, tap: None, ..earlier });
        match self.action.split_once('-').unwrap_or((self.action, "")) {
            (IGNORE, key) => about_site(Tap::Ignore(key.to_owned())),
            (OURS, key) => about_site(Tap::Ours(key.to_owned())),
            (UNDO, _) => about_site(Tap::Undo(payload?.read_json(UNDO_FILE).ok()?)),
            (OPEN, _) => about_site(Tap::Open),
            (ALL_SITES, _) => {
                Some(Ask { place, tap: Some(Tap::AllSites), kept: Some(KeptFile::default()), ..Ask::default() })
            }
            (format, _) if let Ok(format) = format.parse::<Format>() => match again {
                Some(again) => Some(Ask { tap: Some(Tap::File(format)), ..again }),
                None => about_site(Tap::File(format)),
            },
            (number, _) => {
                let lines: Vec<String> = payload?.read_json(LINES_FILE).ok()?;
                let line = lines.into_iter().nth(number.parse().ok()?)?;
                Some(again?.followed_by(line))
            }
        }
    }
}

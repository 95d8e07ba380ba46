//! Decides what a message is: a new request, more of the last one, a command, or none of the bot's business.

use std::time::Duration;

use super::ask::Ask;
use super::incoming::{Command, Incoming};
use super::paste;
use crate::read::{Head, Naming};

/// The files of an album arrive one by one.
const ALBUM_QUIET: Duration = Duration::from_millis(1500);

const HELP: &str = "I count a site's internal and external links. I never open one.

Send the domain, then one link a line:

`example.com
/about
https://example.com/pricing
https://docs.example.net/guide`

Or attach an export from Screaming Frog, Ahrefs, Semrush or the like, a sitemap or a saved page, zipped if it is big. \
Put the domain in the caption, or let me find it.

Options go on lines below the domain:
`scope: www` or `scope: domain` widens what is internal
`old: old.example.com` lists what a migration left behind
`assets: yes` counts images and scripts too
`format: xlsx`, `csv` or `json` sets the breakdown's type
`compare: yes` compares two files sent together

In a group, start with /count.";

/// The sender's last request in this chat and topic.
pub struct Previous {
    pub ask: Ask,
    pub asked_for_site: bool,
}

pub struct Route {
    pub ask: Ask,
    /// It holds all of the previous request, which then needs no answer of its own.
    pub extends_previous: bool,
    pub hold: Duration,
}

pub struct Identity {
    pub id: i64,
    pub username: String,
}

/// `None` ignores the message.
pub fn route(message: &Incoming, previous: Option<Previous>, bot: &Identity) -> Option<Route> {
    let mut stripped = message.clone();
    let command = stripped.take_command(&bot.username);
    let hold = match (&message.album, message.is_edit) {
        (Some(_), false) => ALBUM_QUIET,
        (None, false) if paste::is_long(&message.text) => paste::QUIET,
        _ => Duration::ZERO,
    };
    if let Some(ask) = previous.and_then(|previous| extend(previous, message, &stripped, command)) {
        return Some(Route { ask, extends_previous: true, hold });
    }
    let is_addressed = !message.place.is_group()
        || command.is_some()
        || message.quoted.as_ref().is_some_and(|quoted| quoted.user == bot.id);
    let mut ask =
        Ask { place: message.place, is_overheard: !is_addressed, is_lone_edit: message.is_edit, ..Ask::default() };
    let quoted = message.quoted.as_deref().filter(|quoted| !quoted.is_automatic && quoted.user != bot.id);
    let is_bare = stripped.file.is_none() && !Head::of(&stripped.text.text).has_links;
    match (command, quoted) {
        (Some(Command::ForAnotherBot), _) => return None,
        (Some(Command::Help), _) => ask.notice = Some(HELP.to_owned()),
        // `/count`, or a domain, in reply to a file or a list means that one.
        (_, Some(quoted)) if is_addressed && is_bare && (command.is_some() || is_only_settings(&stripped)) => {
            let mut quoted = quoted.clone();
            quoted.take_command(&bot.username);
            ask.is_lone_edit = paste::is_long(&quoted.text);
            add(&mut ask, &quoted);
            ask.follow_ups.push(stripped.text.text);
        }
        (Some(Command::Count), _) if is_bare && stripped.text.text.trim().is_empty() => {
            ask.notice = Some(HELP.to_owned())
        }
        _ if is_addressed || looks_like_a_request(message) => add(&mut ask, &stripped),
        _ => return None,
    }
    Some(Route { ask, extends_previous: false, hold })
}

fn add(ask: &mut Ask, message: &Incoming) {
    ask.texts.push(message.text.clone());
    ask.files.extend(message.file.clone());
    ask.album.clone_from(&message.album);
}

fn extend(
    Previous { mut ask, asked_for_site }: Previous,
    message: &Incoming,
    stripped: &Incoming,
    command: Option<Command>,
) -> Option<Ask> {
    let id = message.text.message;
    let is_text = message.file.is_none();
    if let Some(index) = ask.texts.iter().position(|text| text.message == id) {
        ask.texts[index] = if index == 0 { stripped } else { message }.text.clone();
        ask.files.retain(|file| file.message != id);
        ask.files.extend(message.file.clone());
        ask.files.sort_by_key(|file| file.message);
        ask.follow_ups.clear();
    } else if message.is_edit {
        return None;
    } else if (message.album.is_some() && message.album == ask.album) || is_comment_on(&ask, message) {
        ask.is_overheard &= command.is_none();
        add(&mut ask, stripped);
    } else if is_text && ask.files.is_empty() && paste::continues(&ask.texts, &message.text, command.is_some()) {
        add(&mut ask, message);
    } else if is_text && asked_for_site && is_only_settings(stripped) && Head::of(&stripped.text.text).domain.is_some()
    {
        ask.follow_ups.push(stripped.text.text.clone());
        ask.place = message.place;
    } else {
        return None;
    }
    Some(ask)
}

/// A comment on a forward is sent as a message of its own, just before it.
fn is_comment_on(ask: &Ask, forward: &Incoming) -> bool {
    let [comment] = ask.texts.as_slice() else { return false };
    let is_just_before = forward.text.date.saturating_sub(comment.date) <= paste::QUIET.as_secs() as i64;
    forward.is_forward
        && forward.file.is_some()
        && ask.files.is_empty()
        && is_just_before
        && Head::of(&comment.text).is_whole_text()
}

fn is_only_settings(message: &Incoming) -> bool {
    Head::of(&message.text.text).is_whole_text()
}

/// Where the bot sees all of a group's talk, it answers only what is plainly meant for it.
fn looks_like_a_request(message: &Incoming) -> bool {
    let head = Head::of(&message.text.text);
    let names_site = head.domain.is_some_and(|line| line.naming != Naming::Url || line.is_origin());
    message.file.as_ref().is_some_and(|file| !file.id.is_empty())
        || (names_site && head.has_links)
        || message.text.text.starts_with('{')
}

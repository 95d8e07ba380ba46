//! Decides what a message is: a new request, more of the last one, a command, or none of the bot's business.

use std::time::Duration;

use linktally_engine::read::{Head, Naming, Options};
use linktally_engine::say;
use linktally_engine::words::{FrontEnd, Sentence, quote};

use super::ask::{Ask, ChatPlace};
use super::buttons::ButtonData;
use super::incoming::{Incoming, SlashCommand};
use super::paste;
use crate::queue::KeptFile;
use crate::reply::SmallTalk;

/// The files of an album arrive one by one, and some clients send its caption just before them.
const ALBUM_QUIET: Duration = Duration::from_millis(1500);

/// A domain or options that were sent alone wait this long for their links.
const SETTINGS_LIFE_SECONDS: i64 = 300;

/// The sender's last request in this chat and topic.
pub struct Previous {
    pub ask: Ask,
    pub asked_for_site: bool,
    pub was_counted: bool,
}

pub struct Routed {
    pub ask: Ask,
    /// The request includes the previous one, which then needs no answer of its own.
    pub extends_previous: bool,
    /// The request waits this long for more messages that belong to it.
    pub hold: Duration,
}

pub struct BotIdentity {
    pub id: i64,
    pub username: String,
    pub public_url: Option<String>,
}

/// Returns the request that the message makes or extends, or `None` if the message is to be ignored.
pub fn route(message: &Incoming, previous: Option<Previous>, bot: &BotIdentity) -> Option<Routed> {
    let (stripped, command) = message.without_command(&bot.username);
    let hold = match (&message.album, message.is_edit) {
        (Some(_), false) => ALBUM_QUIET,
        (None, false) if paste::is_long(&message.text) => paste::QUIET,
        _ => Duration::ZERO,
    };
    let earlier_settings = previous
        .as_ref()
        .filter(|previous| !previous.was_counted)
        .and_then(|previous| waiting_settings(&previous.ask, message));
    if let Some(ask) = previous.and_then(|previous| extend(previous, message, &stripped, command)) {
        return Some(Routed { ask, extends_previous: true, hold });
    }
    let is_addressed = !message.place.is_group()
        || (earlier_settings.is_some() && message.file.is_some())
        || command.is_some()
        || message.quoted_from(bot.id).is_some();
    let mut ask =
        Ask { place: message.place, is_overheard: !is_addressed, is_lone_edit: message.is_edit, ..Ask::default() };
    let quoted = message.quoted.as_deref().filter(|quoted| !quoted.is_automatic && quoted.user != bot.id);
    let is_bare = stripped.file.is_none() && !Head::from_text(&stripped.text.text).has_links;
    let talk = match command {
        Some(SlashCommand::Help) => Some(SmallTalk::Help),
        _ => SmallTalk::recognise(&stripped.text.text).filter(|_| is_addressed && is_only_words(&stripped)),
    };
    // After a domain that was sent alone, `/about` is its link.
    let is_link = earlier_settings.is_some() && !message.text.text.trim().contains([' ', '@']);
    let unknown = message.lone_command().filter(|_| command.is_none() && !is_link);
    let notice = match (talk, unknown) {
        (_, Some((_, Some(addressee)))) if !addressee.eq_ignore_ascii_case(&bot.username) => return None,
        (_, Some((name, addressee))) if is_addressed || addressee.is_some() => {
            Some(unknown_command_answer(name, message.place, bot))
        }
        (talk, _) => talk.map(|talk| small_talk_answer(talk, message.place, bot)),
    };
    match (command, quoted) {
        (Some(SlashCommand::ForAnotherBot), _) => return None,
        _ if notice.is_some() => ask = Ask { notice, is_overheard: false, ..ask },
        (Some(SlashCommand::HistoryOrForget), _) => add(&mut ask, &stripped),
        // In reply to a file or a list, `/count` or a domain asks to count the quoted message.
        (_, Some(quoted)) if is_addressed && is_bare && (command.is_some() || is_only_settings(&stripped)) => {
            let (quoted, _) = quoted.without_command(&bot.username);
            ask.is_lone_edit = paste::is_long(&quoted.text);
            ask.is_one_of_an_album = quoted.album.is_some();
            add(&mut ask, &quoted);
            ask.follow_ups.push(stripped.text.text);
        }
        _ if is_addressed && awaits_links(&stripped) => {
            add(&mut ask, &stripped);
            ask.awaits_links = true;
            let head = Head::from_text(&stripped.text.text);
            ask.kept =
                head.domain.filter(|_| head.options.are_a_follow_up()).map(|line| KeptFile::for_site(line.site.host()));
            return Some(Routed { ask, extends_previous: false, hold: ALBUM_QUIET });
        }
        _ if is_addressed || looks_like_a_request(message) => add(&mut ask, &stripped),
        _ => return None,
    }
    // The settings need no answer of their own once their links are here.
    let extends_previous = earlier_settings.is_some() && ask.notice.is_none();
    ask.earlier_settings = earlier_settings.filter(|settings| !settings.trim().is_empty());
    Some(Routed { ask, extends_previous, hold })
}

/// Returns the lines of a message that only accepts an issue or asks about links.
pub fn follow_up_lines(message: &Incoming, bot: &BotIdentity) -> Option<String> {
    let (stripped, command) = message.without_command(&bot.username);
    let head = Head::from_text(&stripped.text.text);
    let is_alone = message.file.is_none() && head.is_whole_text() && head.domain.is_none();
    (is_alone && head.options.are_a_follow_up() && command != Some(SlashCommand::ForAnotherBot))
        .then_some(stripped.text.text)
}

/// Asks for `earlier` again with the follow-up `lines`. If the sender has no request that is still kept, a site's
/// latest crawl stands in.
pub fn follow_up(message: &Incoming, lines: String, earlier: Option<Ask>, bot: &BotIdentity) -> Option<Routed> {
    let own_file = message.quoted_from(message.user).filter(|quoted| quoted.file.is_some() && quoted.album.is_none());
    let quoted = own_file.map(|quoted| {
        let mut ask = Ask::default();
        add(&mut ask, &quoted.without_command(&bot.username).0);
        ask
    });
    let has_command = lines != message.text.text;
    let is_to_the_bot = !message.place.is_group() || has_command || message.quoted_from(bot.id).is_some();
    let ask = match quoted.or(earlier).filter(|ask| ask.notice.is_none()) {
        Some(ask) if !ask.awaits_links => ask,
        earlier if is_to_the_bot => {
            let button = message.quoted.as_ref().and_then(|quoted| quoted.button.as_deref());
            let of_quoted = button.and_then(|button| ButtonData::read(button).site_of_message());
            Ask { kept: Some(earlier.and_then(|ask| ask.kept).or(of_quoted).unwrap_or_default()), ..Ask::default() }
        }
        _ => return None,
    };
    let ask = Ask { place: message.place, is_overheard: false, tap: None, ..ask.followed_by(lines) };
    Some(Routed { ask, extends_previous: false, hold: Duration::ZERO })
}

/// Returns true for a bare `/count`, or for only a domain and options. A page's URL alone does not wait for links,
/// because its sender expects the bot to open the page.
fn awaits_links(message: &Incoming) -> bool {
    let head = Head::from_text(&message.text.text);
    let is_lone_page = head.options == Options::default() && head.domain.as_ref().is_some_and(|line| !line.is_origin());
    message.file.is_none() && (message.text.text.trim().is_empty() || (head.is_whole_text() && !is_lone_page))
}

/// Returns the domain and options of the previous message, if they still wait for the links in `next`.
fn waiting_settings(previous: &Ask, next: &Incoming) -> Option<String> {
    if !previous.awaits_links || next.is_edit {
        return None;
    }
    let settings = previous.texts.first()?;
    (next.text.date.saturating_sub(settings.date) <= SETTINGS_LIFE_SECONDS).then(|| settings.text.clone())
}

fn add(ask: &mut Ask, message: &Incoming) {
    ask.texts.push(message.text.clone());
    ask.files.extend(message.file.clone());
    ask.album.clone_from(&message.album);
}

/// Returns the previous request with the message in it, if the message edits it, continues its album or paste, or names
/// the site that its reply asked for. `stripped` is the message without its command.
fn extend(previous: Previous, message: &Incoming, stripped: &Incoming, command: Option<SlashCommand>) -> Option<Ask> {
    let Previous { mut ask, asked_for_site, .. } = previous;
    let id = message.text.message;
    let is_text = message.file.is_none();
    if let Some(index) = ask.texts.iter().position(|text| text.message == id) {
        ask.texts[index] = if index == 0 { stripped } else { message }.text.clone();
        ask.files.retain(|file| file.message != id);
        ask.files.extend(message.file.clone());
        ask.files.sort_by_key(|file| file.message);
        ask.follow_ups.clear();
        ask.is_rerun = false;
        ask.kept = None;
        ask.awaits_links = ask.texts.len() == 1 && awaits_links(stripped);
    } else if message.is_edit || ask.awaits_links || ask.kept.is_some() {
        return None;
    } else if message.album.is_some() && message.album == ask.album {
        ask.is_overheard &= command.is_none();
        add(&mut ask, stripped);
    } else if is_text && ask.files.is_empty() && paste::continues(&ask.texts, &message.text, command.is_some()) {
        add(&mut ask, message);
    } else if is_text
        && asked_for_site
        && is_only_settings(stripped)
        && Head::from_text(&stripped.text.text).domain.is_some()
    {
        ask.follow_ups.push(stripped.text.text.clone());
        ask.place = message.place;
        ask.is_rerun = false;
    } else {
        return None;
    }
    Some(ask)
}

fn is_only_words(message: &Incoming) -> bool {
    message.file.is_none() && !message.text.text.trim().contains('\n')
}

fn is_only_settings(message: &Incoming) -> bool {
    Head::from_text(&message.text.text).is_whole_text()
}

/// Returns true if the message is plainly meant for the bot. In a group where it sees all talk, it answers no other.
fn looks_like_a_request(message: &Incoming) -> bool {
    let head = Head::from_text(&message.text.text);
    let names_site = head.domain.is_some_and(|line| line.naming != Naming::Url || line.is_origin());
    message.file.as_ref().is_some_and(|file| !file.id.is_empty())
        || (names_site && head.has_links)
        || message.text.text.starts_with('{')
}

/// Answers small talk. In a group, only a command with the bot's name is sure to reach the bot, so the answer says
/// that.
fn small_talk_answer(talk: SmallTalk, place: ChatPlace, bot: &BotIdentity) -> Sentence {
    let in_group = (place.is_group() && talk != SmallTalk::Thanks)
        .then(|| say!("\n\nIn this group, start with /count@{}.", bot.username));
    say!("{}{}", talk.answer(FrontEnd::Chat, bot.public_url.as_deref()), in_group)
}

fn unknown_command_answer(name: &str, place: ChatPlace, bot: &BotIdentity) -> Sentence {
    let unknown = say!("I don't know the command {}. If it is a link, put its domain on the line above.", quote(name));
    say!("{}\n\n{}", unknown, small_talk_answer(SmallTalk::Help, place, bot))
}

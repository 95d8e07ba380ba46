//! The words that show what a line is: a link, a greeting, a closing or a mail client's footer.

use crate::link::{has_web_scheme, host, scheme_of};

const PAGE_ENDINGS: [&str; 7] = ["html", "htm", "php", "asp", "aspx", "jsp", "shtml"];
/// These schemes take no `//`. Any other `word:value` is more likely a mistyped option.
const OPAQUE_SCHEMES: &[&str] = &[
    "about",
    "bitcoin",
    "blob",
    "callto",
    "cid",
    "data",
    "facetime",
    "fax",
    "file",
    "ftp",
    "geo",
    "http",
    "https",
    "intent",
    "javascript",
    "magnet",
    "mailto",
    "maps",
    "market",
    "news",
    "sip",
    "skype",
    "sms",
    "spotify",
    "tel",
    "tg",
    "urn",
    "viber",
    "view-source",
    "webcal",
    "whatsapp",
    "xmpp",
];

pub fn is_opaque_scheme(name: &str) -> bool {
    OPAQUE_SCHEMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}

pub fn starts_as_link(text: &str) -> bool {
    text.starts_with('/') || has_web_scheme(text)
}

/// Returns whether a word is a link in any paragraph.
pub fn is_certain_link(word: &str) -> bool {
    let has_scheme = |scheme: &str| {
        let rest = word.get(scheme.len() + 1..).unwrap_or_default();
        rest.starts_with("//") || (is_opaque_scheme(scheme) && !rest.is_empty())
    };
    (word.starts_with(['/', '#', '?', '.', '\\']) && !word.starts_with("..."))
        || scheme_of(word).is_some_and(has_scheme)
}

/// Returns whether a word looks like a path, as `blog/post` and `page.html` do and `team` does not.
pub fn is_path(word: &str) -> bool {
    word.contains('/') || host::is_file_name(word)
}

pub fn is_page_name(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(_, ending)| PAGE_ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending)))
}

pub fn is_cell_error(cell: &str) -> bool {
    matches!(cell, "#" | "#N/A" | "#REF!" | "#VALUE!" | "#NAME?" | "#DIV/0!")
}

const GREETINGS: &[&str] = &[
    "hi",
    "hello",
    "hey",
    "dear",
    "greetings",
    "good morning",
    "good afternoon",
    "good evening",
    "hallo",
    "guten tag",
    "bonjour",
    "salut",
    "hola",
    "ciao",
    "olá",
    "hoi",
    "hej",
];

const CLOSINGS: &[&str] = &[
    "thanks",
    "thank you",
    "many thanks",
    "thanks a lot",
    "thanks again",
    "thanks so much",
    "thanks in advance",
    "thank you very much",
    "thank you in advance",
    "thx",
    "regards",
    "best regards",
    "kind regards",
    "warm regards",
    "warmest regards",
    "with best regards",
    "with kind regards",
    "thanks and regards",
    "thanks & regards",
    "best wishes",
    "all the best",
    "cheers",
    "sincerely",
    "yours sincerely",
    "yours faithfully",
    "yours truly",
    "danke",
    "vielen dank",
    "gruß",
    "grüße",
    "viele grüße",
    "beste grüße",
    "liebe grüße",
    "freundliche grüße",
    "mit freundlichen grüßen",
    "mfg",
    "merci",
    "cordialement",
    "bien cordialement",
    "bien à vous",
    "gracias",
    "saludos",
    "un saludo",
    "saludos cordiales",
    "atentamente",
    "grazie",
    "saluti",
    "cordiali saluti",
    "obrigado",
    "obrigada",
    "atenciosamente",
    "groeten",
    "met vriendelijke groet",
    "pozdrawiam",
    "спасибо",
    "с уважением",
];

/// These closings are common path names too, so they count only with a capital letter or a comma.
const WEAK_CLOSINGS: &[&str] = &["best", "yours", "warmly", "br", "lg", "vg"];
const LONGEST_CLOSING: usize = 48;
const MOST_GREETING_WORDS: usize = 4;

const FOOTER_STARTS: &[&str] = &[
    "sent from ",
    "sent with ",
    "sent via ",
    "sent using ",
    "sent by ",
    "gesendet mit",
    "envoyé avec",
    "enviado con",
    "inviato con",
    "get outlook for",
    "gesendet von",
    "von meinem ",
    "envoyé de",
    "envoyé à partir",
    "enviado desde",
    "inviato da",
    "caution",
    "warning:",
    "external:",
    "[external",
    "external email",
    "external sender",
    "attention:",
    "achtung:",
    "virus-free",
    "disclaimer",
    "confidentiality notice",
];

const FOOTER_PHRASES: &[&str] = &[
    "often get email from",
    "outside the organi",
    "outside of the organi",
    "outside your organi",
    "outside of your organi",
    "external sender",
    "this email ",
    "this e-mail ",
    "this message ",
    "to unsubscribe",
    "report suspicious",
    "report phish",
    "aka.ms/learnabout",
    "aka.ms/o0ukef",
    "aka.ms/aab9ysg",
    "aka.ms/ghei36",
    "linkid=550986",
];

pub fn is_greeting(line: &str) -> bool {
    let line = line.to_lowercase();
    let opens = |greeting: &&str| {
        line.strip_prefix(*greeting).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', ',', '!']))
    };
    line.split_whitespace().count() <= MOST_GREETING_WORDS && GREETINGS.iter().any(opens)
}

/// Returns whether a line starts a signature.
pub fn is_closing(line: &str) -> bool {
    if line.len() > LONGEST_CLOSING {
        return false;
    }
    // "Thanks, Sam" closes a mail, and "Thanks, here they are:" does not.
    let (phrase, name) = line.split_once(',').unwrap_or((line, ""));
    let is_name = name.split_whitespace().all(|word| word.starts_with(char::is_uppercase)) && !name.ends_with(':');
    let phrase = phrase.trim_end_matches(['.', '!', ' ']).to_lowercase();
    let is_weak = WEAK_CLOSINGS.contains(&phrase.as_str()) && phrase != line;
    matches!(line, "--" | "—") || (is_name && (is_weak || CLOSINGS.contains(&phrase.as_str())))
}

/// Returns whether a line is a mail client's footer or a gateway's banner.
pub fn is_boilerplate(line: &str) -> bool {
    let line = line.to_lowercase();
    FOOTER_STARTS.iter().any(|start| line.starts_with(start))
        || FOOTER_PHRASES.iter().any(|phrase| line.contains(phrase))
}

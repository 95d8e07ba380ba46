//! Things that people, mail clients and gateways write around a list.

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
    line.split_whitespace().count() <= 4 && GREETINGS.iter().any(opens)
}

/// Returns whether a line starts a signature.
pub fn is_closing(line: &str) -> bool {
    if line.len() > 48 {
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

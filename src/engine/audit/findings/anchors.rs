//! What a link's text or path says of its purpose.

use std::sync::LazyLock;

/// These words mark the paths of pages that are rightly kept from crawlers.
const PRIVATE_WORDS: [&str; 22] = [
    "login",
    "logout",
    "log-in",
    "log-out",
    "signin",
    "sign-in",
    "sign_in",
    "signup",
    "sign-up",
    "register",
    "wp-login",
    "wp-admin",
    "admin",
    "account",
    "my-account",
    "cart",
    "basket",
    "checkout",
    "connexion",
    "anmelden",
    "accedi",
    "iniciar-sesion",
];
const ACTION_MARKS: [&str; 5] = ["replytocom=", "#respond", "comment/reply", "add-to-cart=", "add_to_wishlist="];

/// These link texts say nothing of their target, in the languages of the exports.
const VAGUE: [&str; 50] = [
    "read more",
    "click here",
    "here",
    "more",
    "learn more",
    "see more",
    "view more",
    "find out more",
    "continue reading",
    "read on",
    "more info",
    "more details",
    "this",
    "this link",
    "this page",
    "link",
    "click",
    "lire la suite",
    "lire plus",
    "en savoir plus",
    "voir plus",
    "cliquez ici",
    "ici",
    "weiterlesen",
    "mehr",
    "mehr lesen",
    "mehr erfahren",
    "hier",
    "hier klicken",
    "klicken sie hier",
    "leer más",
    "ver más",
    "saber más",
    "seguir leyendo",
    "más información",
    "aquí",
    "haz clic aquí",
    "haga clic aquí",
    "clic aquí",
    "leggi tutto",
    "leggi di più",
    "scopri di più",
    "clicca qui",
    "qui",
    "continua a leggere",
    "więcej",
    "czytaj więcej",
    "lees meer",
    "leia mais",
    "clique aqui",
];

/// Returns whether the whole text is "read more" or the like.
#[inline]
pub fn is_vague(anchor: &str) -> bool {
    let is_bare = |end: Option<&u8>| end.is_none_or(u8::is_ascii_alphanumeric);
    let words = match is_bare(anchor.as_bytes().first()) && is_bare(anchor.as_bytes().last()) {
        true => anchor,
        false => anchor.trim_matches(|c: char| !c.is_alphanumeric()),
    };
    let Some(lengths) = ends_of(words).map(|ends| VAGUE_LENGTHS[ends]) else { return false };
    let has_a_vague_length = words.len() < u32::BITS as usize && lengths & (1 << words.len()) != 0;
    let is_the_same =
        |phrase: &&str| phrase.len() == words.len() && phrase.chars().eq(words.chars().flat_map(char::to_lowercase));
    has_a_vague_length && VAGUE.iter().any(is_the_same)
}

/// Returns an index into [`VAGUE_LENGTHS`] from a text's first and last byte, in any letter case.
#[inline]
fn ends_of(words: &str) -> Option<usize> {
    let letter = |byte: &u8| usize::from(*byte) % LETTERS;
    Some(letter(words.as_bytes().first()?) * LETTERS + letter(words.as_bytes().last()?))
}

/// The upper and the lower case of a letter are this far apart.
const LETTERS: usize = 32;

/// For each pair of first and last letters, a bit is set for the length of each vague phrase that has them. That rules
/// out nearly every anchor at once.
static VAGUE_LENGTHS: LazyLock<[u32; LETTERS * LETTERS]> = LazyLock::new(|| {
    let mut lengths = [0; LETTERS * LETTERS];
    for phrase in VAGUE {
        lengths[ends_of(phrase).unwrap_or_default()] |= 1 << phrase.len();
    }
    lengths
});

/// Returns whether a URL's path and query lead to a login, a reply form or the like, where `nofollow` is right.
pub fn is_not_for_crawlers(tail: &str) -> bool {
    let tail = tail.to_ascii_lowercase();
    let mut words = tail.split(['/', '.', '?', '&', '=', '#', ':']);
    words.any(|word| PRIVATE_WORDS.contains(&word)) || ACTION_MARKS.iter().any(|mark| tail.contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_vague_phrase_is_vague() {
        assert!(["Read more »", "CLICK HERE", "Leer más…", "Weiterlesen →"].into_iter().all(is_vague));
        assert!(!["Read more about hats", "", "Pricing"].into_iter().any(is_vague));
    }

    #[test]
    fn logins_and_reply_forms_are_not_for_crawlers() {
        assert!(["/wp-login.php?x", "/post/?replytocom=7#respond", "/user/Login"].into_iter().all(is_not_for_crawlers));
        assert!(!["/blog/login-tips", "/cartography"].into_iter().any(is_not_for_crawlers));
    }
}

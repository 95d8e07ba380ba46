//! What a link's text or path says of its purpose.

/// No vague phrase, with its arrows and dots, is longer.
const LONGEST_VAGUE_BYTES: usize = 32;
/// Words in the paths of pages that are rightly kept from crawlers.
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

/// Whether the whole text is "read more" or the like, in the languages of the exports.
#[inline]
pub fn is_vague(anchor: &str) -> bool {
    if anchor.is_empty() {
        return false;
    }
    let mut lower = [0; LONGEST_VAGUE_BYTES];
    let words = anchor.trim_matches(|c: char| !c.is_alphanumeric());
    let Some(lower) = lower.get_mut(..words.len()) else { return false };
    lower.iter_mut().zip(words.bytes()).for_each(|(lower, byte)| *lower = byte.to_ascii_lowercase());
    matches!(
        &*lower,
        b"read more"
            | b"click here"
            | b"here"
            | b"more"
            | b"learn more"
            | b"see more"
            | b"view more"
            | b"find out more"
            | b"continue reading"
            | b"read on"
            | b"more info"
            | b"more details"
            | b"this"
            | b"this link"
            | b"this page"
            | b"link"
            | b"click"
            | b"lire la suite"
            | b"lire plus"
            | b"en savoir plus"
            | b"voir plus"
            | b"cliquez ici"
            | b"ici"
            | b"weiterlesen"
            | b"mehr"
            | b"mehr lesen"
            | b"mehr erfahren"
            | b"hier"
            | b"hier klicken"
            | b"klicken sie hier"
            | b"leer m\xc3\xa1s"
            | b"ver m\xc3\xa1s"
            | b"saber m\xc3\xa1s"
            | b"seguir leyendo"
            | b"m\xc3\xa1s informaci\xc3\xb3n"
            | b"aqu\xc3\xad"
            | b"haz clic aqu\xc3\xad"
            | b"haga clic aqu\xc3\xad"
            | b"clic aqu\xc3\xad"
            | b"leggi tutto"
            | b"leggi di pi\xc3\xb9"
            | b"scopri di pi\xc3\xb9"
            | b"clicca qui"
            | b"qui"
            | b"continua a leggere"
            | b"wi\xc4\x99cej"
            | b"czytaj wi\xc4\x99cej"
            | b"lees meer"
            | b"leia mais"
            | b"clique aqui"
    )
}

/// Whether a URL's path and query lead to a login, a reply form or the like, where `nofollow` is right.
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

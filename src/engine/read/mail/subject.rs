//! What a subject's prefixes say of a mail.

const REPLY_PREFIXES: &[&str] = &["re", "aw", "sv", "antw", "r", "rif", "res", "odp", "ynt", "отв", "回复", "答复"];
const FORWARD_PREFIXES: &[&str] = &["fw", "fwd", "wg", "tr", "rv", "i", "enc", "pd", "vb", "vl", "転送", "转发"];
const LONGEST_PREFIX: usize = 6;

/// What a subject's prefix says about a mail.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Reply,
    Forward,
    Unknown,
}

/// Returns the subject without prefixes such as `Re:`, `Fwd:` and `[EXTERNAL]`, and what the first one says.
pub fn without_prefixes(subject: &str) -> (&str, Occasion) {
    let mut rest = subject.trim();
    let mut occasion = None;
    loop {
        if let Some((_, after)) = rest.strip_prefix('[').and_then(|tagged| tagged.split_once(']')) {
            rest = after.trim();
        } else if let Some((prefix, after)) = split_prefix(rest) {
            occasion.get_or_insert(occasion_of(&prefix.to_lowercase()));
            rest = after.trim();
        } else {
            return (rest, occasion.unwrap_or(Occasion::Unknown));
        }
    }
}

fn split_prefix(subject: &str) -> Option<(&str, &str)> {
    let (prefix, after) = subject.split_once([':', '：'])?;
    let prefix = prefix.trim();
    let is_word = prefix.chars().count() <= LONGEST_PREFIX && prefix.chars().all(char::is_alphabetic);
    (is_word && !after.starts_with("//")).then_some((prefix, after))
}

fn occasion_of(prefix: &str) -> Occasion {
    if REPLY_PREFIXES.contains(&prefix) {
        Occasion::Reply
    } else if FORWARD_PREFIXES.contains(&prefix) {
        Occasion::Forward
    } else {
        Occasion::Unknown
    }
}

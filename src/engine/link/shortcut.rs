//! Resolves the plain links that make up nearly every crawl, several times faster than `url`.
//!
//! Anything that needs thought (dot segments inside a path, ports, upper case or non-ASCII hosts, backslashes)
//! is declined and goes to `url`. A property test holds the two equal.

use super::address::{Base, Resolved, scheme_of, without_fragment};
use crate::scan::ByteSet;

/// These bytes need a closer look. Every other byte stands for itself in a path, a query and a fragment alike.
const SPECIAL: ByteSet<5, 6> =
    ByteSet::new(*b"%'.<`", [(0, b' '), (b'"', b'#'), (b'>', b'?'), (b'[', b'^'), (b'{', b'}'), (0x7f, 0xff)]);
/// A plain host ends at any byte but a lower-case letter, a digit, `-` or `.`.
const NOT_OF_A_HOST: ByteSet<1, 3> = ByteSet::new(*b"/", [(0, b','), (b':', b'`'), (b'{', 0xff)]);

/// Returns `None` if the link needs the full parser. `out` may then hold part of a URL.
pub fn resolve(base: &Base, link: &str, out: &mut Resolved) -> Option<()> {
    out.clear();
    let on_own_origin = link
        .split_at_checked(base.origin_end)
        .filter(|(origin, tail)| tail.starts_with('/') && *origin == base.origin() && !base.host.is_empty());
    let tail = if let Some((_, tail)) = on_own_origin {
        out.text.push_str(base.origin());
        out.host = base.host.clone();
        tail
    } else if let Some(rest) = link.strip_prefix("https://") {
        push_origin("https", rest, out)?
    } else if let Some(rest) = link.strip_prefix("http://") {
        push_origin("http", rest, out)?
    } else if base.host.is_empty() {
        return None;
    } else if let Some(rest) = link.strip_prefix("//") {
        push_origin(base.url().scheme(), rest, out)?
    } else {
        let (kept, tail) = split_relative(base, link)?;
        out.text.push_str(kept);
        out.host = base.host.clone();
        tail
    };
    push_tail(tail, out)
}

/// Returns the start of the base that a relative link keeps, and the part of the link that follows it.
fn split_relative<'a>(base: &'a Base, link: &'a str) -> Option<(&'a str, &'a str)> {
    let directory = base.as_str().get(..base.directory_end)?;
    match link.bytes().next()? {
        b'/' => Some((base.origin(), link)),
        b'#' => Some((without_fragment(base.as_str()), link)),
        b'.' => climb(base, directory, link),
        first if first.is_ascii_alphanumeric() && scheme_of(link).is_none() => Some((directory, link)),
        _ => None,
    }
}

/// Follows the `./` and `../` with which a link starts. Nothing is above the root.
fn climb<'a>(base: &Base, mut directory: &'a str, link: &'a str) -> Option<(&'a str, &'a str)> {
    let mut rest = link.strip_prefix("./").unwrap_or(link);
    while let Some(below) = rest.strip_prefix("../") {
        let parent_slash = directory.strip_suffix('/')?.rfind('/')?;
        directory = directory.get(..=parent_slash.max(base.origin_end))?;
        rest = below;
    }
    Some((directory, rest))
}

/// Writes the scheme and host, and returns what follows them.
fn push_origin<'a>(scheme: &str, rest: &'a str, out: &mut Resolved) -> Option<&'a str> {
    let end = NOT_OF_A_HOST.find(rest.as_bytes()).unwrap_or(rest.len());
    let (host, tail) = rest.split_at_checked(end)?;
    // A last label that starts with a digit may be an IPv4 address, and punycode must be validated.
    let last_label = host.as_bytes().rsplit(|byte| *byte == b'.').next()?;
    if !last_label.first()?.is_ascii_lowercase() || host.as_bytes().windows(2).any(|pair| pair == b"--") {
        return None;
    }
    out.text.push_str(scheme);
    out.text.push_str("://");
    out.host = out.text.len()..out.text.len() + host.len();
    out.text.push_str(host);
    match tail.bytes().next() {
        Some(b'/') => {}
        Some(b'?' | b'#') | None => out.text.push('/'),
        Some(_) => return None,
    }
    Some(tail)
}

fn push_tail(mut tail: &str, resolved: &mut Resolved) -> Option<()> {
    let out = &mut resolved.text;
    while let Some(stop) = SPECIAL.find(tail.as_bytes()) {
        let (plain, rest) = tail.split_at_checked(stop)?;
        out.push_str(plain);
        let (special, after) = rest.split_at_checked(rest.chars().next()?.len_utf8())?;
        match special {
            "." if !out.ends_with('/') => out.push('.'),
            "?" | "#" => {
                resolved.has_mark = true;
                out.push_str(special);
            }
            "%" if !after.starts_with("2e") && !after.starts_with("2E") => out.push('%'),
            _ if !special.is_ascii() => out.extend(special.bytes().map(percent_encoding::percent_encode_byte)),
            _ => return None,
        }
        tail = after;
    }
    out.push_str(tail);
    Some(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const BASES: [&str; 5] = [
        "https://example.com",
        "https://example.com/a/b//c/d",
        "http://u:p@example.com:81/a/b?c/d#e/f",
        "https://[::1]/é/",
        "ftp://example.com/a",
    ];
    const LINK: &str = r#"(https://example\.com|http://u:p@example\.com:81|https://|http://|//|/|#|(\.\.?/){1,4}|)([a-z0-9.-]{0,6}|xn--a|0x1|a\.com)([a-zA-Z0-9/.?#%:é€]|%2[eE]|/\.\./|[ -~\t]){0,10}"#;

    proptest! {
        #![proptest_config(crate::seeded(20_000))]
        #[test]
        fn equals_the_full_parser(base in prop::sample::select(&BASES[..]), link in LINK) {
            let base = Base::new(base.parse().unwrap());
            let mut fast = Resolved::default();
            if resolve(&base, &link, &mut fast).is_some() {
                prop_assert_eq!(Ok(fast), base.resolve_in_full(&link));
            }
        }
    }

    #[test]
    fn takes_everyday_links() {
        let base = Base::parse_web("https://example.com/").unwrap();
        for link in [
            "/a",
            "#a",
            "./a",
            "../../a/b.html#c:d",
            "café/x.html?a=1",
            "//b.example",
            "https://www.example.com/a%20b#c",
        ] {
            assert!(resolve(&base, link, &mut Resolved::default()).is_some(), "{link}");
        }
    }
}

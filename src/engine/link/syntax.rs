//! What the characters of a link show before it is resolved.

/// The bytes of a link that a browser pays attention to.
pub(super) fn significant(link: &str) -> impl Iterator<Item = u8> {
    link.bytes().skip_while(|byte| *byte <= b' ').filter(|byte| !matches!(byte, b'\t' | b'\n' | b'\r'))
}

/// The scheme that a link starts with, without its colon.
pub fn scheme_of(link: &str) -> Option<&str> {
    let end = link.bytes().position(|byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'+' | b'-' | b'.'))?;
    let (scheme, rest) = link.split_at_checked(end)?;
    (rest.starts_with(':') && scheme.starts_with(|c: char| c.is_ascii_alphabetic())).then_some(scheme)
}

/// Whether a link starts with `http://` or `https://`, in any letter case.
#[inline(always)]
pub fn has_web_scheme(link: &str) -> bool {
    let starts = |prefix: &str| link.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    link.starts_with("https://") || starts("https://") || starts("http://")
}

#[inline]
pub fn without_fragment(url: &str) -> &str {
    memchr::memchr(b'#', url.as_bytes()).and_then(|mark| url.get(..mark)).unwrap_or(url)
}

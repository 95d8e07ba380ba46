//! What can be told from a hostname alone.

use std::net::IpAddr;

/// A name with one of these endings is a file, though some of them are top-level domains too.
const FILE_EXTENSIONS: &[&str] = &[
    "asp", "aspx", "cfm", "cgi", "css", "csv", "doc", "docx", "eml", "gif", "gz", "htm", "html", "ico", "jpeg", "jpg",
    "js", "json", "jsp", "mp3", "mp4", "pdf", "php", "png", "ppt", "pptx", "rss", "shtml", "svg", "tsv", "txt", "webp",
    "xhtml", "xls", "xlsx", "xml", "zip",
];
/// These top-level domains are more often a file's ending, so such a name is a host only with `www.` or a path.
const TWO_FACED_ENDINGS: &[&str] = &["md", "mov", "py", "rs", "sh"];

pub fn ip_address(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok()
}

/// Returns the host with `www.` taken away or added. An IP address has no such twin.
pub fn www_twin(host: &str) -> Option<String> {
    match host.strip_prefix("www.") {
        Some(apex) if apex.contains('.') => Some(apex.to_owned()),
        _ => ip_address(host).is_none().then(|| format!("www.{host}")),
    }
}

/// Returns one and the same name for a host and for its www twin.
pub fn without_www(host: &str) -> &str {
    host.strip_prefix("www.").filter(|apex| apex.contains('.')).unwrap_or(host)
}

/// Returns `bücher.example` for `xn--bcher-kva.example`.
pub fn in_unicode(host: &str) -> String {
    Some(url::quirks::domain_to_unicode(host)).filter(|name| !name.is_empty()).unwrap_or_else(|| host.to_owned())
}

/// Returns `example.co.uk` for `shop.example.co.uk`, by the public suffix list with its private suffixes.
pub fn registrable_domain(host: &str) -> Option<&str> {
    if ip_address(host).is_some() { None } else { psl::domain_str(host) }
}

pub fn has_public_suffix(host: &str) -> bool {
    psl::domain(host.as_bytes()).is_some_and(|domain| domain.suffix().is_known())
}

/// Checks whether a name could belong to a real site, a test site or a machine.
pub fn is_plausible(host: &str) -> bool {
    const RESERVED_ENDINGS: [&str; 6] = ["localhost", "local", "test", "example", "internal", "lan"];
    let is_reserved = host.rsplit('.').next().is_some_and(|ending| RESERVED_ENDINGS.contains(&ending));
    is_reserved || ip_address(host).is_some() || has_public_suffix(host)
}

pub fn is_file_name(name: &str) -> bool {
    let is_extension = |ending: &str| FILE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(ending));
    name.rsplit_once('.').is_some_and(|(_, ending)| is_extension(ending))
}

/// Checks whether a link with no scheme reads as a host, as `www.other.org/x` does and `page.html` does not.
pub fn starts_with_host(link: &str) -> bool {
    let end = link.bytes().position(|byte| matches!(byte, b'/' | b'?' | b'#' | b':')).unwrap_or(link.len());
    let Some((name, rest)) = link.split_at_checked(end).filter(|(name, _)| name.contains('.')) else {
        return false;
    };
    let name = name.to_lowercase();
    let is_label = |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-');
    if !name.split('.').all(is_label) || is_file_name(&name) {
        return false;
    }
    let ending = name.rsplit('.').next().unwrap_or_default();
    if TWO_FACED_ENDINGS.contains(&ending) {
        return name.starts_with("www.") || rest.starts_with('/');
    }
    name.starts_with("www.") || ending == "example" || has_public_suffix(&name) || ip_address(&name).is_some()
}

/// A link with its scheme written twice, such as `https://https://a.example/`, parses with a scheme as its host.
pub fn is_a_scheme(host: &str) -> bool {
    matches!(host, "http" | "https")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_are_told_from_files() {
        for host in ["www.other.org/x", "other.org", "Other.CO.uk?a", "10.0.0.1/a", "news.rs/a"] {
            assert!(starts_with_host(host), "{host}");
        }
        for path in ["page.html", "README.md", "report.zip", "v1.2/notes", "../a.com", "a/b.com", "team"] {
            assert!(!starts_with_host(path), "{path}");
        }
    }
}

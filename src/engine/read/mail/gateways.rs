//! Removes the wrappers that mail gateways put around links, which would make every link external.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use percent_encoding::percent_decode_str;
use url::Url;

use super::history::Reasons;
use crate::link::has_web_scheme;
use crate::link::host::starts_with_host;
use crate::read::skip::Skip;
use crate::read::typed::line::{self, Line};
use crate::words::{Note, Sentence, counted};

/// A mail that passed several gateways has a wrapper from each.
const MOST_WRAPPERS: usize = 5;
const BASE64_DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

enum WrappedTarget {
    Whole(String),
    /// Mimecast does not show the target, and at most names its host.
    Hidden {
        host: Option<String>,
    },
}

/// The unwrapped links are counted by how much of each was recovered, so that the reply can say so.
#[derive(Default)]
struct Unwrapped {
    whole: u64,
    host_only: u64,
}

/// Unwraps the links on each line that is not set aside, and returns notes that say what was done.
pub fn unwrap_lines(lines: &mut [String], reasons: &mut Reasons) -> Vec<Note> {
    let mut tally = Unwrapped::default();
    for (line, reason) in lines.iter_mut().zip(reasons) {
        if reason.is_some() || !line.contains("://") {
            continue;
        }
        match unwrap_line(line, &mut tally) {
            Some(unwrapped) => *line = unwrapped,
            None if holds_counted_link(line) => *reason = Some(Skip::HiddenByGateway),
            None => {}
        }
    }
    let notes = [
        (tally.whole, "Unwrapped {} that a mail gateway had rewritten."),
        (tally.host_only, "Mimecast left only the host of {}: the verdict holds, but the path is lost."),
    ];
    notes
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, note)| Note::routine(Sentence::fill(note, &[&counted(*count, "link")])))
        .collect()
}

/// Returns false for prose and footers, whose URLs would not have been counted anyway.
fn holds_counted_link(text: &str) -> bool {
    !matches!(line::read(text, &mut String::new()).1, Line::Prose { .. } | Line::Boilerplate | Line::UnknownOption(_))
}

/// Returns `None` if a gateway hid a link of the line entirely.
fn unwrap_line(line: &str, tally: &mut Unwrapped) -> Option<String> {
    let is_break = |c: char| c.is_whitespace() || "<>\"".contains(c);
    let mut unwrapped = String::new();
    for piece in line.split_inclusive(is_break) {
        let word = piece.trim_end_matches(is_break);
        let url = match innermost_target(word) {
            None => word.to_owned(),
            Some(WrappedTarget::Whole(url)) => {
                tally.whole += 1;
                url.replace(' ', "%20").replace('<', "%3C").replace('>', "%3E").replace(['\n', '\r', '\t'], "")
            }
            Some(WrappedTarget::Hidden { host }) => match typed_label(&unwrapped, host.as_deref()) {
                Some(url) => {
                    tally.whole += 1;
                    url
                }
                None => {
                    let url = format!("https://{}/", host?);
                    tally.host_only += 1;
                    url
                }
            },
        };
        unwrapped.extend([url.as_str(), piece.get(word.len()..)?]);
    }
    Some(unwrapped)
}

/// Returns `None` if the word is not a wrapped link.
fn innermost_target(word: &str) -> Option<WrappedTarget> {
    let mut target = unwrap(word)?;
    for _ in 1..MOST_WRAPPERS {
        let WrappedTarget::Whole(url) = &target else { break };
        let Some(inner) = unwrap(url) else { break };
        target = inner;
    }
    Some(target)
}

/// Returns the label before `<` as a URL, if it shows the link that the gateway hid.
fn typed_label(before: &str, host: Option<&str>) -> Option<String> {
    let label = before.strip_suffix('<')?.split_whitespace().next_back()?;
    let url = if has_web_scheme(label) {
        label.to_owned()
    } else {
        starts_with_host(label).then(|| format!("http://{label}"))?
    };
    let shown = Url::parse(&url).ok()?;
    host.is_none_or(|host| shown.host_str().is_some_and(|shown| shown.ends_with(host))).then_some(url)
}

fn unwrap(link: &str) -> Option<WrappedTarget> {
    let url = Some(link).filter(|link| has_web_scheme(link))?.parse::<Url>().ok()?;
    let (host, path) = (url.host_str()?, url.path());
    let raw_parameter =
        |name: &str| url.query()?.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let parameter = |name: &str| raw_parameter(name).map(decoded);
    let is_under = |domain: &str| host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    let is_proofpoint =
        is_under("urldefense.com") || is_under("urldefense.proofpoint.com") || is_under("urldefense.us");
    let target = if is_under("safelinks.protection.outlook.com") || is_under("safelinks.protection.office365.us") {
        parameter("url")
    } else if matches!(host, "www.google.com" | "google.com") && path == "/url" {
        parameter("q").filter(|target| !target.is_empty()).or_else(|| parameter("url"))
    } else if is_proofpoint && path.starts_with("/v3/") {
        proofpoint_v3(link)
    } else if is_proofpoint && path.starts_with("/v2/") {
        raw_parameter("u").map(|target| decoded(&target.replace('-', "%").replace('_', "/")))
    } else if is_proofpoint {
        parameter("u")
    } else if (is_under("mimecastprotect.com") || is_under("mimecast.com")) && path.starts_with("/s/") {
        return Some(WrappedTarget::Hidden { host: parameter("domain").filter(|host| starts_with_host(host)) });
    } else {
        return None;
    };
    Some(target.filter(|target| !target.is_empty()).map_or(WrappedTarget::Hidden { host: None }, WrappedTarget::Whole))
}

/// Decodes `…/v3/__URL__;B64!!…`. In the URL, each `*` stands for the next character of the base64, and `**X` for a run
/// of them.
fn proofpoint_v3(link: &str) -> Option<String> {
    let (masked, rest) = link.split_once("/v3/__")?.1.rsplit_once("__;")?;
    let hidden = String::from_utf8(URL_SAFE_NO_PAD.decode(rest.split('!').next()?.trim_end_matches('=')).ok()?).ok()?;
    let (mut hidden, mut masked) = (hidden.chars(), masked.chars().peekable());
    let mut url = String::new();
    while let Some(c) = masked.next() {
        if c != '*' {
            url.push(c);
        } else if masked.next_if_eq(&'*').is_some() {
            // The digit gives the length of the run in bytes, where `A` is 2.
            let end = url.len() + BASE64_DIGITS.find(masked.next()?)? + 2;
            while url.len() < end {
                url.push(hidden.next()?);
            }
        } else {
            url.push(hidden.next()?);
        }
    }
    // Proofpoint may drop one of the two slashes after the scheme.
    let lacks_slash = url.starts_with("http") && !has_web_scheme(&url);
    Some(if lacks_slash { url.replacen(":/", "://", 1) } else { url })
}

//! Reads what the receiving server says about a mail's From address.
//!
//! Anyone can put an Authentication-Results header into a mail, right below where the server will put its own.
//! So only the first result of each method counts, and only in the top run of headers from one domain.

use linktally_engine::link::host::registrable_domain;

use super::header::MailHeader;
use super::settings::domain_of;

const SERVERS_RESULTS: &str = "authentication-results";
/// Google Groups records here what its own server found, before it passes a mail on.
const GROUPS_RESULTS: &str = "x-original-authentication-results";
/// These providers always give DMARC, DKIM and SPF results, spread over several headers.
const SPLITTING_PROVIDERS: [&str; 2] = ["messagingengine.com", "icloud.com"];
/// The IMAP hosts of Gmail, Microsoft 365, Fastmail and iCloud, which write results on every mail from outside.
const PROVIDERS_THAT_VERIFY: [&str; 7] = [
    "imap.gmail.com",
    "imap.googlemail.com",
    "outlook.office365.com",
    "outlook.office.com",
    "imap.fastmail.com",
    "mail.messagingengine.com",
    "imap.mail.me.com",
];
const DMARC: Method = ("dmarc", &["header.from="]);
const DKIM: Method = ("dkim", &["header.d=", "header.i="]);
const SPF: Method = ("spf", &["smtp.mailfrom="]);

/// A method's name, and the properties that name the domain which it checked. The most exact property comes first.
type Method = (&'static str, &'static [&'static str]);

/// The variants are ordered from worst to best, so that `min` gives the worse of two.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum AuthResult {
    FailedDmarc,
    Unknown,
    Pass,
}

pub fn is_provider_that_verifies(imap_host: &str) -> bool {
    PROVIDERS_THAT_VERIFY.iter().any(|host| host.eq_ignore_ascii_case(imap_host))
}

/// Returns the receiving server's result. `authserv_id` is that server's name, if the operator has given it.
pub fn server_result(header: &MailHeader<'_>, authserv_id: Option<&str>, from: &str) -> AuthResult {
    let of_top_server = result(&top_run(header, None), from);
    if of_top_server == AuthResult::FailedDmarc || authserv_id.is_none() {
        return of_top_server;
    }
    result(&top_run(header, authserv_id), from)
}

/// Returns the result that a group recorded when it received the mail, if it recorded one.
pub fn group_result(header: &MailHeader<'_>, from: &str) -> Option<AuthResult> {
    // The sender may have written one of these headers too, so the worst one counts.
    header.values(GROUPS_RESULTS).map(|results| result(&[without_comments(results)], from)).min()
}

/// Returns the server's name in the mail's topmost results. It is `None` if the mail has no results, and `Some(None)`
/// if the server leaves its name out.
pub fn top_server_name(header: &MailHeader<'_>) -> Option<Option<String>> {
    top_run(header, None).first().map(|results| server_name(results).map(str::to_owned))
}

pub fn has_results_from(header: &MailHeader<'_>, authserv_id: &str) -> bool {
    !top_run(header, Some(authserv_id)).is_empty()
}

/// Microsoft 365 checks no DMARC inside a tenant, but marks such mail. It removes the mark from any mail that comes
/// from outside.
pub fn is_from_own_tenant(header: &MailHeader<'_>) -> bool {
    let mut marks = header.values("x-ms-exchange-organization-authas").peekable();
    marks.peek().is_some() && marks.all(|mark| mark == "internal")
}

/// Returns the first results that the named server wrote, or the topmost if none is named. Results that follow directly
/// from the same domain are included.
fn top_run(header: &MailHeader<'_>, authserv_id: Option<&str>) -> Vec<String> {
    let wanted = authserv_id.map(str::to_lowercase);
    let is_start = |(name, value): &&(String, String)| {
        name == SERVERS_RESULTS && wanted.as_deref().is_none_or(|id| is_written_by(&without_comments(value), id))
    };
    // Each server that passes a mail on puts `Received` above what was there.
    let fields = header.fields.iter().skip_while(|field| !is_start(field)).take_while(|(name, _)| name != "received");
    let mut all = fields.filter(|(name, _)| name == SERVERS_RESULTS).map(|(_, value)| without_comments(value));
    let Some(first) = all.next() else { return Vec::new() };
    let domain = server_domain(&first).map(str::to_owned);
    let following = all.take_while(|results| domain.is_some() && server_domain(results) == domain.as_deref());
    std::iter::once(first).chain(following).collect()
}

fn result(run: &[String], from: &str) -> AuthResult {
    let first_with = |method: Method| run.iter().position(|results| clauses(results, method).next().is_some());
    let dmarc = first_with(DMARC).and_then(|index| clauses(&run[index], DMARC).next());
    if dmarc.is_some_and(|clause| clause.split_whitespace().next() == Some("fail")) {
        return AuthResult::FailedDmarc;
    }
    let methods = [DMARC, DKIM, SPF];
    let top_domain = run.first().and_then(|first| server_domain(first));
    let is_split = top_domain.is_some_and(|domain| SPLITTING_PROVIDERS.contains(&domain));
    // Any other server gives its results in one header, so a later header may be the sender's.
    let servers_own = methods.into_iter().filter_map(first_with).min();
    let passes = |method: Method| {
        let index = first_with(method).filter(|index| is_split || Some(*index) == servers_own);
        index.is_some_and(|index| clauses(&run[index], method).any(|clause| is_pass_for(from, clause, method)))
    };
    if methods.into_iter().any(passes) { AuthResult::Pass } else { AuthResult::Unknown }
}

/// Returns what follows the method's name and `=`. DKIM has one such clause for each signature that was checked.
fn clauses(results: &str, (name, _): Method) -> impl Iterator<Item = &str> {
    results.split(';').filter_map(move |clause| clause.trim_start().strip_prefix(name)?.trim_start().strip_prefix('='))
}

/// A pass counts only for the sender's own domain, or for a domain above it.
fn is_pass_for(from: &str, clause: &str, method: Method) -> bool {
    let (_, properties) = method;
    let value_of = |property: &&str| clause.split_whitespace().find_map(|word| word.strip_prefix(property));
    let own_domain = domain_of(from).to_lowercase();
    let is_about_sender = match properties.iter().find_map(value_of).map(domain_of) {
        Some("") => false,
        Some(checked) => own_domain == checked || own_domain.ends_with(&format!(".{checked}")),
        // DMARC is about the From address by definition.
        None => method == DMARC,
    };
    is_about_sender && clause.split_whitespace().next() == Some("pass")
}

/// Microsoft 365 leaves the name out, and starts with a result.
fn server_name(results: &str) -> Option<&str> {
    results.split([';', ' ']).find(|word| !word.is_empty()).filter(|word| !word.contains('='))
}

fn server_domain(results: &str) -> Option<&str> {
    server_name(results).map(|name| registrable_domain(name).unwrap_or(name))
}

/// A provider that splits its results has many servers, so the operator need name only one of them, or their domain.
fn is_written_by(results: &str, id: &str) -> bool {
    let provider = registrable_domain(id).filter(|domain| SPLITTING_PROVIDERS.contains(domain));
    server_name(results) == Some(id) || (provider.is_some() && server_domain(results) == provider)
}

/// Removes comments and quoted strings, because the sender can choose their text.
fn without_comments(value: &str) -> String {
    let mut kept = String::new();
    let mut depth = 0_u32;
    let mut is_quoted = false;
    let mut chars = value.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '"' if depth == 0 => is_quoted = !is_quoted,
            '(' if !is_quoted => depth += 1,
            ')' if !is_quoted => depth = depth.saturating_sub(1),
            _ if depth == 0 && !is_quoted => kept.push(if c.is_whitespace() { ' ' } else { c }),
            _ => {}
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_receiving_servers_own_result_counts() {
        let fastmail = "mx3.messagingengine.com; x-ptr=pass|mx3.messagingengine.com; bimi=skipped (DMARC did not pass)|mx3.messagingengine.com; arc=none";
        for (headers, expected) in [
            (format!("{fastmail}|mx3.messagingengine.com; dmarc=pass header.from=example.org; spf=pass"), AuthResult::Pass),
            (format!("{fastmail}|mx3.messagingengine.com; dmarc=fail|mx3.messagingengine.com; dmarc=pass"), AuthResult::FailedDmarc),
            (format!("{fastmail}|mx3.messagingengine.com; dmarc=none|mx3.messagingengine.com; dmarc=pass"), AuthResult::Unknown),
            ("bimi.icloud.com; bimi=none|dmarc.icloud.com; dmarc=pass header.from=example.org|spf.icloud.com; spf=pass".into(), AuthResult::Pass),
            ("mxs.mail.ru; spf=pass; dmarc=pass header.from=sam@example.org".into(), AuthResult::Pass),
            ("spf=pass; dmarc=pass action=none header.from=example.org".into(), AuthResult::Pass),
            ("dkim=none|dmarc=pass".into(), AuthResult::Unknown),
            ("mx.example.com; spf=pass|mx.example.com; dmarc=pass".into(), AuthResult::Unknown),
            ("mx.example.com; arc=none|mx.example.net; dmarc=pass".into(), AuthResult::Unknown),
            ("mx.example.com; arc=none\nReceived: by mx.example.com|mx.example.com; dmarc=pass".into(), AuthResult::Unknown),
            ("mx; dmarc=pass header.from=example.net".into(), AuthResult::Unknown),
            ("mx; spf=pass (x; dmarc=pass ) smtp.mailfrom=\"; dmarc=pass \"@example.net".into(), AuthResult::Unknown),
            ("mx; dkim=pass header.d=mailer.example; dkim=pass header.i=@example.org; dmarc=none".into(), AuthResult::Pass),
            ("mx; spf=pass smtp.mailfrom=bounce@example.org".into(), AuthResult::Pass),
            ("mx; spf=pass smtp.mailfrom=example.org@example.net; dkim=pass header.d=ample.org".into(), AuthResult::Unknown),
            ("mx; dkim=pass header.d=example.org; dmarc=fail".into(), AuthResult::FailedDmarc),
            ("mx; dmarc=none|mx; dkim=pass header.d=example.org".into(), AuthResult::Unknown),
            ("dmarc.icloud.com; dmarc=none|dkim-verifier.icloud.com; dkim=pass header.d=example.org".into(), AuthResult::Pass),
        ] {
            let raw: String = headers.split('|').map(|results| format!("Authentication-Results: {results}\n")).collect();
            assert_eq!(server_result(&MailHeader::parse(format!("{raw}\n").as_bytes()), None, "sam@example.org"), expected, "{headers}");
        }
    }
}

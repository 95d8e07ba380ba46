//! What the receiving server says of a mail's From address.
//!
//! Anyone can put an Authentication-Results header into a mail, right below where the server will put its own.
//! So only the first DMARC result counts, and only in the top run of headers from one domain.

use linktally_engine::link::host::registrable_domain;

use super::header::Header;

/// Providers that always write a DMARC result, in one of several headers.
const SPLITTING_PROVIDERS: [&str; 2] = ["messagingengine.com", "icloud.com"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dmarc {
    Pass,
    Fail,
    Unknown,
}

/// `authserv_id` is the receiving server's name, where the operator has given it.
pub fn dmarc(header: &Header<'_>, authserv_id: Option<&str>, from: &str) -> Dmarc {
    let of_top_server = dmarc_in_run(header, None, from);
    if of_top_server == Dmarc::Fail || authserv_id.is_none() {
        return of_top_server;
    }
    dmarc_in_run(header, authserv_id, from)
}

/// Microsoft 365 checks no DMARC inside a tenant. It takes this header out of any mail from outside.
pub fn is_from_own_tenant(header: &Header<'_>) -> bool {
    let mut marks = header.all("x-ms-exchange-organization-authas").peekable();
    marks.peek().is_some() && marks.all(|mark| mark == "internal")
}

fn dmarc_in_run(header: &Header<'_>, authserv_id: Option<&str>, from: &str) -> Dmarc {
    let wanted = authserv_id.map(str::to_lowercase);
    let is_start = |(name, value): &&(String, String)| {
        let results = without_comments(value);
        name == "authentication-results" && wanted.as_deref().is_none_or(|id| is_written_by(&results, id))
    };
    // Each server that passes a mail on puts `Received` above what was there.
    let fields = header.fields.iter().skip_while(|field| !is_start(field)).take_while(|(name, _)| name != "received");
    let run: Vec<String> =
        fields.filter(|(name, _)| name == "authentication-results").map(|(_, value)| without_comments(value)).collect();
    let Some(domain) = run.first().map(|first| server_domain(first)) else { return Dmarc::Unknown };
    let mut may_pass = true;
    for (index, results) in run.iter().enumerate() {
        if index > 0 && (domain.is_none() || server_domain(results) != domain) {
            break;
        }
        match first_dmarc(results, from) {
            Some(Dmarc::Pass) if !may_pass => break,
            Some(verdict) => return verdict,
            None => {}
        }
        // Any other server has said all that it will by the time it gives SPF.
        may_pass &= domain.is_some_and(|domain| SPLITTING_PROVIDERS.contains(&domain)) || !results.contains("spf=");
    }
    Dmarc::Unknown
}

/// Microsoft 365 leaves the name out, and starts with a result.
fn server_name(results: &str) -> Option<&str> {
    results.split([';', ' ']).find(|word| !word.is_empty()).filter(|word| !word.contains('='))
}

fn server_domain(results: &str) -> Option<&str> {
    server_name(results).map(|name| registrable_domain(name).unwrap_or(name))
}

/// Those providers have many servers, and the operator need name only one, or their domain.
fn is_written_by(results: &str, id: &str) -> bool {
    let provider = registrable_domain(id).filter(|domain| SPLITTING_PROVIDERS.contains(domain));
    server_name(results) == Some(id) || (provider.is_some() && server_domain(results) == provider)
}

fn first_dmarc(results: &str, from: &str) -> Option<Dmarc> {
    let clause = results
        .split(';')
        .find_map(|clause| clause.trim_start().strip_prefix("dmarc")?.trim_start().strip_prefix('='))?;
    let from = format!("@{}", from.rsplit('@').next().unwrap_or_default().to_lowercase());
    // Mail.ru gives the whole address.
    let checked = clause.split_whitespace().find_map(|word| word.strip_prefix("header.from=")?.rsplit('@').next());
    let is_about_sender =
        checked.is_none_or(|domain| ["@", "."].iter().any(|mark| from.ends_with(&format!("{mark}{domain}"))));
    Some(match clause.split_whitespace().next() {
        Some("pass") if is_about_sender => Dmarc::Pass,
        Some("fail") => Dmarc::Fail,
        _ => Dmarc::Unknown,
    })
}

/// Comments and quoted strings hold text of the sender's choosing.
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
            (format!("{fastmail}|mx3.messagingengine.com; dmarc=pass header.from=example.org; spf=pass"), Dmarc::Pass),
            (format!("{fastmail}|mx3.messagingengine.com; dmarc=fail|mx3.messagingengine.com; dmarc=pass"), Dmarc::Fail),
            (format!("{fastmail}|mx3.messagingengine.com; dmarc=none|mx3.messagingengine.com; dmarc=pass"), Dmarc::Unknown),
            ("bimi.icloud.com; bimi=none|dmarc.icloud.com; dmarc=pass header.from=example.org|spf.icloud.com; spf=pass".into(), Dmarc::Pass),
            ("mxs.mail.ru; spf=pass; dmarc=pass header.from=sam@example.org".into(), Dmarc::Pass),
            ("spf=pass; dmarc=pass action=none header.from=example.org".into(), Dmarc::Pass),
            ("dkim=none|dmarc=pass".into(), Dmarc::Unknown),
            ("mx.example.com; spf=pass|mx.example.com; dmarc=pass".into(), Dmarc::Unknown),
            ("mx.example.com; arc=none|mx.example.net; dmarc=pass".into(), Dmarc::Unknown),
            ("mx.example.com; arc=none\nReceived: by mx.example.com|mx.example.com; dmarc=pass".into(), Dmarc::Unknown),
            ("mx; dmarc=pass header.from=example.net".into(), Dmarc::Unknown),
            ("mx; spf=pass (x; dmarc=pass ) smtp.mailfrom=\"; dmarc=pass \"@example.net".into(), Dmarc::Unknown),
        ] {
            let raw: String = headers.split('|').map(|results| format!("Authentication-Results: {results}\n")).collect();
            assert_eq!(dmarc(&Header::parse(format!("{raw}\n").as_bytes()), None, "sam@example.org"), expected, "{headers}");
        }
    }
}

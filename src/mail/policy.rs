//! Decides whom to answer. It looks only at a mail's own header, and never at a mail that is attached to it.

use linktally_engine::words::{clip, printable};

use super::authentication::{self, AuthResult};
use super::header::{MailHeader, is_automatic, is_bounce};
use super::letter::Letter;
use super::settings::{Settings, Unverified};
use super::watch::NOT_VERIFIED;

/// This field marks the bot's replies, so that it recognises one that comes back under another sender.
pub const OWN_HEADER: &str = "X-Linktally";
const LONGEST_ID: usize = 500;
pub const SUBJECT_CHARS: usize = 200;
const MOST_REFERENCES: usize = 20;

#[derive(Debug)]
pub struct Ignored {
    pub from: String,
    pub why: &'static str,
}

/// Returns the letter to store for a mail with this header, or the reason why the mail gets no reply.
pub fn admit(header: &[u8], settings: &Settings) -> Result<Letter, Ignored> {
    let header = MailHeader::parse(header);
    let mail = &header.mail;
    let Some((from, result)) = sender(&header, settings) else {
        return Err(Ignored { from: String::new(), why: "it has no single sender" });
    };
    let is_routed = !settings.routes_from(from).is_empty();
    let is_verified = result == AuthResult::Pass;
    let is_distrusted =
        result == AuthResult::FailedDmarc || (settings.unverified() == Unverified::Ignored && !is_verified);
    let objections = [
        (from.eq_ignore_ascii_case(&settings.address) || header.has(OWN_HEADER), "it is the bot's own mail"),
        (is_bounce(&header, from), "it is a bounce"),
        (
            !is_routed && is_automatic(&header, from, &settings.groups),
            "it is automatic, list or bulk mail, and no route names its sender",
        ),
        (!is_routed && !settings.allows(from), "its sender is not in `email.allow`"),
        (!is_routed && result == AuthResult::FailedDmarc, "it failed DMARC"),
        (!is_routed && is_distrusted, "its sender is not verified"),
    ];
    if let Some((_, why)) = objections.into_iter().find(|(applies, _)| *applies) {
        return Err(Ignored { from: printable(from), why });
    }
    let is_id =
        |id: &&str| id.len() < LONGEST_ID && id.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>".contains(&byte));
    let earlier = mail.references().as_text_list().or(mail.in_reply_to().as_text_list()).unwrap_or_default();
    let earlier = earlier.iter().skip(earlier.len().saturating_sub(MOST_REFERENCES)).map(AsRef::as_ref);
    Ok(Letter {
        from: from.to_owned(),
        answer_to: from.to_owned(),
        subject: printable(&clip(mail.subject().unwrap_or_default(), SUBJECT_CHARS)),
        message_id: mail.message_id().filter(is_id).map(str::to_owned),
        references: earlier.filter(is_id).map(str::to_owned).collect(),
        is_routed,
        is_verified,
        // Only a routed sender's mail gets here unverified. None of it is read, but `email.notify` is told that it
        // came.
        refusal: is_distrusted.then(|| NOT_VERIFIED.into()),
        ..Letter::default()
    })
}

/// Returns the address of the person who wrote the mail, and how well it is verified.
fn sender<'a>(header: &'a MailHeader<'_>, settings: &Settings) -> Option<(&'a str, AuthResult)> {
    let is_group = |address: &str| settings.groups.iter().any(|group| group.eq_ignore_ascii_case(address));
    let written = header.single_sender()?;
    let is_rewritten = is_group(written);
    let from = if is_rewritten { header.original_sender().filter(|original| !is_group(original))? } else { written };
    let of_server = match authentication::server_result(header, settings.authserv_id.as_deref(), written) {
        AuthResult::FailedDmarc => AuthResult::FailedDmarc,
        _ if settings.trust_own_tenant && authentication::is_from_own_tenant(header) => AuthResult::Pass,
        AuthResult::Pass if settings.server_writes_results() => AuthResult::Pass,
        AuthResult::Pass | AuthResult::Unknown => AuthResult::Unknown,
    };
    // A group signs whatever it passes on, so its own pass says nothing of who wrote to it.
    let without_record = if is_rewritten { AuthResult::Unknown } else { AuthResult::Pass };
    let of_group = authentication::group_result(header, from).unwrap_or(without_record);
    Some((from, of_server.min(of_group)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn answered(settings: &serde_json::Value, header: &str) -> Option<String> {
        let mut settings: Settings = serde_json::from_value(settings.clone()).unwrap();
        settings.address = "links@example.com".to_owned();
        admit(format!("{header}\nSubject: s\n\n").as_bytes(), &settings).ok().map(|letter| letter.answer_to)
    }

    #[test]
    fn only_the_real_address_of_a_person_is_answered() {
        let settings = json!({"allow": ["@example.com"]});
        let plain = "From: Sam@Example.com\nReply-To: other@example.net\nAuto-Submitted: no";
        assert_eq!(answered(&settings, plain).unwrap(), "Sam@Example.com");
        for from in [
            "\"sam@example.com\" <x@example.net>",
            "x@notexample.com",
            "x@example.com.example.net",
            "x@sub.example.com",
            "a@example.com, b@example.com",
            "x@example.net\nFrom: a@example.com",
            "links@example.com",
            "MAILER-DAEMON@example.com",
            "postmaster@example.com",
            "do-not-reply@example.com",
        ] {
            assert_eq!(answered(&settings, &format!("From: {from}")), None, "{from}");
        }
        for field in [
            "Return-Path: <>",
            "Auto-Submitted: auto-replied",
            "Precedence: bulk",
            "List-Id: <a.example.com>",
            "X-Failed-Recipients: a@b.example",
            "Content-Type: multipart/report; boundary=b",
            "X-Linktally: reply",
            "X-Apple-Action: VACATION",
            "X-MLServer: fml",
            "Mailing-List: list a@example.com",
            "List-Subscribe: <mailto:a@example.com>",
            "Authentication-Results: mx;\n dmarc=fail (p=NONE)\nAuthentication-Results: mx; dmarc=pass",
        ] {
            assert_eq!(answered(&settings, &format!("{field}\nFrom: sam@example.com")), None, "{field}");
        }
    }

    #[test]
    fn an_open_inbox_wants_the_receiving_servers_own_pass() {
        let passes = |settings: serde_json::Value, results: &str| {
            answered(&settings, &format!("Authentication-Results: {results}\nFrom: sam@example.org")).is_some()
        };
        let at_microsoft = json!({"allow": "*", "imap": {"host": "outlook.office365.com"}});
        assert!(passes(at_microsoft.clone(), "spf=pass; dmarc=pass action=none header.from=example.org"));
        for results in [
            "mx; spf=pass",
            "mx; spf=pass (x; dmarc=pass ) smtp.mailfrom=\"; dmarc=pass \"@example.net",
            "mx; dmarc=pass header.from=example.net",
            "mx; dmarc=none\nAuthentication-Results: mx; dmarc=pass",
        ] {
            assert!(!passes(at_microsoft.clone(), results), "{results}");
        }
        assert!(passes(json!({"allow": "*", "authserv_id": "mx"}), "mx; dmarc=pass"));
        assert!(!passes(json!({"allow": "*", "authserv_id": "mx"}), "other; dmarc=pass"));
    }

    #[test]
    fn an_operator_may_trust_their_tenant_and_name_their_group() {
        let inside = "Authentication-Results: dkim=none; dmarc=none\nX-MS-Exchange-Organization-AuthAs: Internal\nFrom: sam@example.org";
        assert!(answered(&json!({"allow": "*"}), inside).is_none());
        assert!(answered(&json!({"allow": "*", "trust_own_tenant": true}), inside).is_some());
        assert!(
            answered(&json!({"allow": "*", "trust_own_tenant": true}), &inside.replace("Internal", "Anonymous"))
                .is_none()
        );
        let settings = json!({"allow": "@example.org", "groups": "seo@example.com"});
        let through = "Precedence: list\nList-Id: <seo.example.com>\nMailing-list: list seo@example.com; contact x\nFrom: sam@example.org";
        assert!(answered(&settings, through).is_some());
        assert!(answered(&settings, &through.replace("<seo", "<news")).is_none());
        assert!(answered(&settings, &format!("Auto-Submitted: auto-replied\n{through}")).is_none());
    }

    #[test]
    fn a_route_lets_a_robot_through_but_not_a_bounce() {
        let settings = json!({"routes": {"crawl": {"from": "@crawler.example", "to": "sam@example.org"}}});
        let robot = "From: noreply@crawler.example\nAuto-Submitted: auto-generated";
        assert!(answered(&settings, robot).is_some());
        assert_eq!(answered(&settings, "From: mailer-daemon@crawler.example"), None);
    }
}

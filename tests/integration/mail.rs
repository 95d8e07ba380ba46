//! Requests and replies by mail, through Dovecot and a real SMTP server.

use std::time::{Duration, SystemTime};

use mail_builder::headers::raw::Raw;
use mail_parser::MimeHeaders;

use crate::support::mail_rig::{BOT, MailRig, SAM, body, mail};
use crate::support::service::Service;
use crate::support::*;

#[test]
fn a_list_is_answered_in_its_thread_and_marked_as_automatic() {
    let (rig, _service) = MailRig::with_service();
    let request = mail(SAM, FIVE_LINKS).reply_to("other@rig.test").references("earlier@sender.test");
    let raw_subject = Raw::new("=?utf-8?q?caf=C3=A9=0D=0ABcc:_x@rig.test?=");
    rig.send(
        mail_builder::MessageBuilder {
            headers: request.headers.into_iter().filter(|(name, _)| name != "Subject").collect(),
            ..request
        }
        .header("Subject", raw_subject),
    );
    let reply = rig.reply(SAM);
    assert!(body(&reply).starts_with(FIVE_COUNTS));
    assert_eq!(reply.subject(), Some("Re: café  Bcc: x@rig.test"));
    let request_id = reply.in_reply_to().as_text().unwrap();
    assert_eq!(reply.references().as_text_list().unwrap(), ["earlier@sender.test", request_id]);
    assert_eq!(
        ["Auto-Submitted", "X-Auto-Response-Suppress"].map(|name| reply.header_raw(name).unwrap().trim()),
        ["auto-replied", "All"]
    );
    insta::assert_snapshot!("mail_text", body(&reply));

    rig.send(mail(SAM, "").attachment("text/csv", "<i>.csv", fixture("cases/export.csv")));
    insta::assert_snapshot!("mail_html", rig.reply(SAM).body_html(0).unwrap().replace("\r\n", "\n"));
}

#[test]
fn an_export_is_answered_whole_over_starttls() {
    let rig = MailRig::start();
    let service =
        rig.configure(Service::new()).with("email.imap.tls", "starttls").with("email.imap.port", rig.imap_starttls);
    let _service = service.with("email.smtp.tls", "starttls").with("email.smtp.port", rig.smtp_starttls).started();
    let export = format!(
        "Type,Source,Destination\n{}",
        "Hyperlink,https://example.com/,https://old.example.org/a\n".repeat(654)
    );
    rig.send(mail(SAM, "old: old.example.org").attachment(
        "application/zip",
        "crawl.zip",
        zipped(&[("links.csv", export.as_bytes())]),
    ));
    let reply = rig.reply(SAM);
    assert_says(&body(&reply), "Total links: 654");
    let named = reply.attachments().filter_map(|part| {
        Some((part.attachment_name()?.get("example.com-2026-12-07-".len()..)?, text(part.contents()).lines().count()))
    });
    assert_eq!(named.collect::<Vec<_>>(), [("links.csv", 655), ("issues.csv", 2), ("fix-list.csv", 655)]);
}

#[test]
fn strangers_and_robots_get_no_reply_unless_a_route_names_them() {
    let rig = MailRig::start();
    let service = rig.configure(Service::new()).with("email.routes.weekly.from", "noreply@crawler.test");
    let service = service
        .with("email.routes.weekly.to", "team@rig.test")
        .with("email.routes.weekly.site", "example.org")
        .started();
    rig.send(mail("stranger@elsewhere.test", FIVE_LINKS));
    rig.send(mail(SAM, FIVE_LINKS).header("Authentication-Results", Raw::new("mx; dmarc=fail")));
    rig.send(mail(SAM, FIVE_LINKS).header("Auto-Submitted", Raw::new("auto-replied")));
    rig.send(mail("noreply@crawler.test", "Done.").header("Precedence", Raw::new("bulk")).attachment(
        "text/csv",
        "a.csv",
        weekly("example.org", 0..1),
    ));
    assert_says(&body(&rig.reply("team@rig.test")), "Domain name: example.org");
    assert_eq!((service.log().matches("no reply").count(), service.log().matches("accepted").count()), (3, 1));
}

#[test]
fn errors_stop_at_three_a_day_and_results_wait_at_the_cap() {
    let rig = MailRig::start();
    let service = rig.configure(Service::new()).with("email.replies_per_hour", 4).started();
    for is_last in [false, false, true] {
        rig.send(mail(SAM, "example.com"));
        let reply = body(&rig.reply(SAM));
        assert_says(&reply, "no links");
        assert_eq!(reply.contains("and the last"), is_last);
    }
    ["example.com", &list(1), &list(2)].iter().for_each(|request| rig.send(mail(SAM, request)));
    assert_says(&body(&rig.reply(SAM)), "Total links: 1");
    service.wait_for_log("replies_per_hour", 1);
    let _service = {
        let mut service = service;
        service.stop_with("TERM");
        service.with("email.replies_per_hour", 5).started()
    };
    assert_says(&body(&rig.reply(SAM)), "Total links: 2");
}

#[test]
fn small_talk_gets_short_answers_and_uses_up_no_error_reply() {
    let (rig, _service) = MailRig::with_service();
    for (text, words) in [
        ("Hello", "Hello! Send me"),
        ("help", "`forget: example.com`"),
        ("help", "`date: 2026-12-07`"),
        ("help\n\nSam\nhttps://agency.example", "Bulk Export > Links > All Outlinks"),
        ("Thanks!", "welcome"),
        ("Hi,\n\nWhat can you do?", "In Screaming Frog"),
        ("Which of my links are broken?", "I only understand a few commands"),
        ("example.com", "I don't crawl sites"),
    ] {
        rig.send(mail(SAM, text));
        let reply = body(&rig.reply(SAM));
        assert!(reply.contains(words) && !reply.contains("Ctrl") && !reply.contains("and the last"), "{reply}");
    }
}

#[test]
fn a_first_start_answers_new_mail_even_if_read_and_deletes_none() {
    let rig = MailRig::start();
    rig.send(mail("unread@rig.test", FIVE_LINKS));
    let hours_ago = |hours: u64| SystemTime::now() - Duration::from_secs(hours * 3600);
    rig.plant_read("1.old", mail("old@rig.test", FIVE_LINKS), hours_ago(25));
    rig.plant_read("2.new", mail(SAM, FIVE_LINKS), hours_ago(23));
    let service = rig.configure(Service::new()).started();
    [SAM, "unread@rig.test"].iter().for_each(|address| drop(rig.reply(address)));
    service.wait_for_log("left alone", 1);
    assert_eq!((rig.files("old@rig.test").len(), rig.files(BOT).len()), (0, 3));
}

#[test]
fn a_mail_over_the_limit_is_refused_unfetched() {
    let rig = MailRig::start();
    let service = rig.configure(Service::new()).with("limits.mail_bytes", 2048).started();
    rig.send(mail(SAM, &list(1000)));
    assert_says(&body(&rig.reply(SAM)), "limit of 2 KiB");
    assert!(service.has_stored("@sender.test") && !service.has_stored("/page-999"));
}

#[test]
fn xoauth2_logs_in_to_both_servers_and_keeps_a_rotated_token() {
    let forms = std::sync::Arc::new(std::sync::Mutex::new(Vec::<String>::new()));
    let seen = forms.clone();
    let grant = move |form: String| async move {
        let mut seen = seen.lock().unwrap();
        seen.push(form);
        let token = if seen.len() == 1 { "stale" } else { "secret" };
        let body = serde_json::json!({"access_token": token, "token_type": "Bearer", "expires_in": 3600, "refresh_token": "rotated"});
        ([("content-type", "application/json")], body.to_string())
    };
    let url = serve_http(axum::Router::new().route("/", axum::routing::post(grant)));
    let rig = MailRig::start();
    let service = rig.configure(Service::new()).with("email.imap.password", "").with("email.smtp.password", "");
    let service = service
        .with("email.oauth.token_url", url)
        .with("email.oauth.client_id", "id")
        .with("email.oauth.refresh_token", "first")
        .started();
    rig.send(mail(SAM, FIVE_LINKS));
    assert!(body(&rig.reply(SAM)).starts_with(FIVE_COUNTS));
    let forms = forms.lock().unwrap();
    assert_eq!(forms.iter().map(|form| form.contains("refresh_token=rotated")).collect::<Vec<_>>(), [false, true]);
    assert!(!["secret", "stale", "rotated"].iter().any(|secret| service.log().contains(secret)), "{}", service.log());
}

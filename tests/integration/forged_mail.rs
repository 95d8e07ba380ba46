//! Anyone can write another's address on a mail.

use mail_builder::MessageBuilder;
use mail_builder::headers::raw::Raw;
use mail_parser::Message;

use crate::support::mail_rig::{MailRig, SAM, body, mail};
use crate::support::service::Service;
use crate::support::*;

const CRAWLER: &str = "noreply@crawler.test";
const GROUP: &str = "seo@rig.test";

fn with_defaults(rig: &MailRig) -> Service {
    let service = rig.configure(Service::new()).with("email.verify_sender", "").with("email.routes.acme.from", CRAWLER);
    service.with("email.routes.acme.site", "example.com").with("email.routes.acme.to", "client@rig.test")
}

fn crawl_from<'a>(sender: &'a str, text: &'a str, day: u8) -> MessageBuilder<'a> {
    mail(sender, text).attachment("text/csv", format!("2026-11-0{day}.csv"), weekly("example.com", 0..day.into()))
}

fn passing<'a>(mail: MessageBuilder<'a>, domain: &str) -> MessageBuilder<'a> {
    mail.header("Authentication-Results", Raw::new(format!("mx; dkim=pass header.d={domain}")))
}

fn ask(rig: &MailRig, mail: MessageBuilder<'_>) -> Message<'static> {
    rig.send(mail);
    rig.reply(SAM)
}

fn answer(rig: &MailRig, question: &Message<'_>, text: &str) -> String {
    body(&ask(rig, mail(SAM, text).in_reply_to(question.message_id().unwrap())))
}

#[test]
fn an_unverified_mail_changes_nothing_until_a_reply_confirms_it() {
    let rig = MailRig::start();
    let mut service = with_defaults(&rig).with("keep_minutes", 0).started();
    let history = || body(&ask(&rig, mail(SAM, "history: example.com")));
    // This server writes no results, so the pass is the sender's own.
    let first = ask(&rig, passing(crawl_from(SAM, "old: old.example.org", 1), "rig.test"));
    assert_says(&body(&first), "remember this crawl of `example.com`, reply");
    assert!(!history().contains("2026-11-01") && !body(&first).contains("I now remember"));
    service.wait_until_idle();
    service.stop_with("TERM");
    service.start();
    assert_says(&answer(&rig, &first, "Yes\n\nSam\nhttps://agency.example/\nhttps://social.example/sam"), "Confirmed");
    assert!(!answer(&rig, &first, "yes").contains("Confirmed"));

    let forged = ask(&rig, crawl_from(SAM, "old: none", 2));
    assert_says(&body(&forged), "1 Nov");
    let next = ask(&rig, crawl_from(SAM, "OK, here is the next one.", 3).in_reply_to(forged.message_id().unwrap()));
    assert_says(&body(&next), "old.example.org");
    let entries = history();
    assert!(entries.contains("2026-11-01") && !entries.contains("2026-11-02"), "{entries}");

    let question = ask(&rig, passing(mail(SAM, "forget: example.com"), "rig.test"));
    assert_says(&body(&question), "Nothing is deleted yet");
    assert_says(&answer(&rig, &next, "forget: example.com"), "Nothing is deleted yet");
    assert_says(&answer(&rig, &question, "forget: example.com"), "Deleted all");
}

#[test]
fn only_verified_mail_feeds_a_route() {
    let rig = MailRig::start();
    let service = with_defaults(&rig).with("email.authserv_id", "mx").started();
    rig.send(crawl_from(CRAWLER, "", 1));
    rig.send(passing(crawl_from(CRAWLER, "", 2), "forger.test"));
    rig.send(passing(crawl_from(CRAWLER, "", 3), "crawler.test"));
    let reply = body(&rig.reply("client@rig.test"));
    assert!(reply.contains("Total links: 4\n"), "{reply}");
    assert_eq!(service.queue().matches("not verified").count(), 2);
}

#[test]
fn the_sender_behind_a_group_is_answered_and_verified_by_the_groups_record() {
    let rig = MailRig::start();
    let service = with_defaults(&rig).with("email.authserv_id", "mx").with("email.groups", GROUP).started();
    let through_group = |sender: &str, day: u8, signed_by: &str| {
        passing(crawl_from(GROUP, "", day), "rig.test")
            .header("List-Id", Raw::new("<seo.rig.test>"))
            .header("X-Original-From", Raw::new(format!("\"Some One\" <{sender}>")))
            .header(
                "X-Original-Authentication-Results",
                Raw::new(format!("mx.google.com; dkim=pass header.i=@{signed_by}")),
            )
    };
    rig.send(passing(crawl_from(GROUP, "", 1), "rig.test"));
    assert_says(&body(&ask(&rig, through_group(SAM, 1, "forger.test"))), "Confirmation code");
    assert!(!body(&ask(&rig, through_group(SAM, 2, "rig.test"))).contains("Confirmation code"));
    rig.send(through_group(CRAWLER, 3, "forger.test"));
    rig.send(through_group(CRAWLER, 4, "crawler.test"));
    assert_says(&body(&rig.reply("client@rig.test")), "Total links: 5");
    assert!(rig.files(GROUP).is_empty() && service.queue().contains("not verified"));
}

#[test]
fn check_says_whether_senders_can_be_verified() {
    let rig = MailRig::start();
    rig.send(passing(mail(SAM, ""), "rig.test"));
    let check = |service: Service| {
        let output = service.run(&["check"]);
        text(&output.stdout) + &text(&output.stderr)
    };
    let by_default = check(with_defaults(&rig));
    assert_says(&by_default, "senders cannot be verified");
    assert_says(&by_default, "Authentication-Results from `mx`");
    assert_says(&check(with_defaults(&rig).with("email.authserv_id", "mx")), "Senders can be verified");
    assert_says(&check(with_defaults(&rig).with("email.allow", "*")), "so only verified mail is answered");
}

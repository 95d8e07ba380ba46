//! The people who run routes hear of every failure, and their clients of none.

use mail_builder::headers::raw::Raw;
use mail_parser::Message;

use crate::support::mail_rig::{MailRig, body, mail};
use crate::support::service::Service;
use crate::support::telegram::Telegram;
use crate::support::*;

pub const CRAWLER: &str = "noreply@crawler.test";
pub const OPS: &str = "ops@rig.test";
const CLIENT: &str = "client@rig.test";

fn with_route(rig: &MailRig) -> Service {
    let service = rig.configure(Service::new()).with("email.notify", OPS).with("email.routes.acme.from", CRAWLER);
    let mut service = service.with("email.routes.acme.site", "acme.example").with("email.routes.acme.to", CLIENT);
    service.set_clock_ahead(0);
    service
}

fn send_crawl(rig: &MailRig, name: &str, broken: usize) -> Message<'static> {
    rig.send(mail(CRAWLER, "").attachment("text/csv", name, weekly("acme.example", 0..broken)));
    rig.reply(CLIENT)
}

/// Sets the clock to that day, and waits until the routes were checked and all mail is sent.
pub fn go_to_day(service: &mut Service, day: u32) {
    let checks = service.log().matches("checked the routes").count();
    service.set_clock_ahead(day);
    service.wait_for_log("checked the routes", checks + 1);
    service.wait_until_idle();
}

pub fn take_all(rig: &MailRig, address: &str) -> Vec<Message<'static>> {
    (0..rig.files(address).len()).map(|_| rig.reply(address)).collect()
}

/// The days on which an overdue notice came.
fn overdue_on(service: &mut Service, rig: &MailRig, days: &[u32]) -> Vec<u32> {
    let mut told = Vec::new();
    for day in days {
        go_to_day(service, *day);
        let notices = take_all(rig, OPS)
            .into_iter()
            .filter(|notice| notice.subject() == Some("acme.example: the crawl is overdue"));
        told.extend(notices.map(|_| *day));
    }
    told
}

#[test]
fn each_mail_without_a_usable_crawl_is_told_once_to_notify_and_never_to_the_client() {
    let (telegram, rig) = (Telegram::start(), MailRig::start());
    let service = telegram.configure(with_route(&rig)).with("email.notify", format!("telegram:-5,{OPS}"));
    let service = service.with("limits.mail_bytes", 20_000).started();
    let with_file = |content: String| mail(CRAWLER, "").attachment("text/csv", "a.csv", content);
    let forged = with_file(weekly("acme.example", 0..1)).header("Authentication-Results", Raw::new("mx; dmarc=fail"));
    for (trouble, why) in [
        (mail(CRAWLER, "The crawl failed."), "no attachment"),
        (mail(CRAWLER, "Download it: https://crawler.test/export/1"), "download link"),
        (with_file("Type,Source,Destination\n".to_owned()), "no links"),
        (with_file(weekly("other.example", 0..1)), "other.example"),
        (with_file(weekly("acme.example", 0..1000)), "limit"),
        (forged, "not verified"),
    ] {
        rig.send(trouble);
        let notice = body(&rig.reply(OPS));
        assert!(notice.contains("with the subject `links`") && notice.contains(why), "{notice}");
        assert_says(&telegram.reply().text, why);
    }
    service.wait_until_idle();
    assert!(rig.files(CLIENT).is_empty() && rig.files(OPS).is_empty());
    let report = send_crawl(&rig, "a.csv", 1);
    assert_eq!(report.reply_to().unwrap().first().unwrap().address(), Some(OPS));
}

#[test]
fn a_route_is_overdue_a_day_after_expect_days_and_a_restart_repeats_nothing() {
    let rig = MailRig::start();
    let mut service = with_route(&rig).with("email.routes.acme.expect_days", 7).started();
    service.wait_for_log("checked the routes", 1);
    assert_eq!(overdue_on(&mut service, &rig, &[7, 8]), [8]);
    service.kill();
    service.start();
    service.wait_for_log("checked the routes", 4);
    assert_eq!(overdue_on(&mut service, &rig, &[14, 15]), [15]);

    // This crawl comes while the service is down, and the next notice would be due at the start.
    service.kill();
    service.set_clock_ahead(22);
    rig.send(mail(CRAWLER, "").attachment("text/csv", "2026-11-01.csv", weekly("acme.example", 0..1)));
    service.start();
    service.wait_for_log("checked the routes", 7);
    rig.reply(CLIENT);
    assert_eq!(overdue_on(&mut service, &rig, &[29]), [0; 0]);
    send_crawl(&rig, "2026-11-01.csv", 1);
    assert_eq!(overdue_on(&mut service, &rig, &[31]), [31]);
}

#[test]
fn without_expect_days_a_route_keeps_its_own_rhythm() {
    let rig = MailRig::start();
    let mut service = with_route(&rig).started();
    service.wait_for_log("checked the routes", 1);
    send_crawl(&rig, "a.csv", 1);
    assert_eq!(overdue_on(&mut service, &rig, &[14]), [0; 0]);
    send_crawl(&rig, "a.csv", 2);
    assert_eq!(overdue_on(&mut service, &rig, &[28, 30, 42, 44]), [30, 44]);
}

#[test]
fn without_notify_trouble_stands_as_failed_and_check_says_to_set_it() {
    let rig = MailRig::start();
    let mut service = with_route(&rig).with("email.notify", "").with("email.routes.acme.expect_days", 1).started();
    service.wait_for_log("checked the routes", 1);
    service.set_clock_ahead(3);
    service.wait_for_log("nobody was told", 1);
    assert_says(&service.queue(), "no good crawl has arrived");
    let advice = text(&service.run(&["check"]).stdout);
    ["set `email.notify`", "set `email.reply_to`"].iter().for_each(|words| assert_says(&advice, words));

    service.kill();
    service.set("email.notify", OPS);
    service.start();
    assert!(service.run(&["queue", "retry"]).status.success());
    assert_says(&body(&rig.reply(OPS)), "no good crawl has arrived");
}

//! One crawler, one inbox, and several clients who must not hear of each other.

use mail_parser::MimeHeaders;

use crate::support::mail_rig::{MailRig, body, mail};
use crate::support::service::Service;
use crate::support::telegram::Telegram;
use crate::support::*;

const CRAWLER: &str = "noreply@crawler.test";
const CLIENTS: [&str; 3] = ["acme", "beta", "gamma"];

fn with_clients(mut service: Service) -> Service {
    for client in CLIENTS {
        service.set(&format!("email.routes.{client}.from"), CRAWLER);
        service.set(&format!("email.routes.{client}.site"), format!("{client}.example"));
        service.set(&format!("email.routes.{client}.to"), format!("{client}@rig.test"));
    }
    service
}

#[test]
fn each_file_goes_only_to_the_route_of_its_site() {
    let (telegram, rig) = (Telegram::start(), MailRig::start());
    let service = with_clients(rig.configure(telegram.configure(Service::new())))
        .with("email.routes.acme.to", "reject@rig.test,tempfail@rig.test,acme@rig.test,telegram:-1001234")
        .with("email.routes.beta.format", "xlsx")
        .with("email.routes.beta.old", "old-beta.example");
    let mut service = service.started();
    let mut crawls = mail(CRAWLER, "Projects: acme, beta, gamma").attachment(
        "application/pdf",
        "gamma-acme-beta.pdf",
        "%PDF-1.7\n\0",
    );
    for client in ["acme", "beta", "gamma", "delta"] {
        let old_link = format!("Hyperlink,https://{client}.example/,https://old-{client}.example/,200\n");
        crawls = crawls.attachment(
            "text/csv",
            format!("{client}.csv"),
            weekly(&format!("{client}.example"), 0..2) + &old_link,
        );
    }
    rig.send(crawls);
    for client in CLIENTS {
        let reply = rig.reply(&format!("{client}@rig.test"));
        let errors = if client == "beta" { 3 } else { 2 };
        assert_says(&reply.subject().unwrap(), &format!("{client}.example has {errors} problems to fix"));
        assert!(!body(&reply).contains("I now remember"), "{}", body(&reply));
        let files: Vec<&str> = reply.attachments().map(|file| file.attachment_name().unwrap()).collect();
        let is_the_report = files.len() == 1 && files[0].ends_with("-report.html");
        assert!(if client == "beta" { files[0].ends_with("-links.xlsx") } else { is_the_report }, "{files:?}");
        for other in ["acme", "beta", "gamma", "delta"] {
            assert_eq!(body(&reply).contains(other), other == client, "{other} in {}", body(&reply));
        }
    }
    let in_chat = telegram.reply();
    assert!(
        in_chat.fields["chat_id"] == -1001234
            && in_chat.text.contains("acme.example")
            && !in_chat.text.contains("beta")
    );
    let queue = eventually("the refusals", || {
        Some(service.queue()).filter(|queue| queue.contains("550") && queue.lines().count() == 4)
    });
    assert_says(&queue, "`delta.csv` is about `delta.example`, and no route");

    service.stop_with("TERM");
    service.set("email.routes.rest.from", "@crawler.test");
    service.set("email.routes.rest.to", "agency@rig.test");
    service.start();
    assert!(service.run(&["queue", "retry", "1"]).status.success());
    assert_says(&body(&rig.reply("agency@rig.test")), "Domain name: delta.example");
    assert!(!service.queue().contains("gamma") && rig.files("gamma@rig.test").is_empty());
}

#[test]
fn a_route_can_stay_quiet_until_something_changes_and_takes_no_command() {
    let rig = MailRig::start();
    let service = with_clients(rig.configure(Service::new())).with("email.routes.acme.only_changes", true).started();
    for (day, broken) in [(1, 0..3), (2, 0..3), (3, 2..5)] {
        let export = weekly("acme.example", broken);
        rig.send(mail(CRAWLER, "forget: acme.example").attachment("text/csv", format!("2026-12-0{day}.csv"), export));
        if day == 2 {
            rig.send(mail(CRAWLER, "forget: acme.example"));
        }
    }
    let replies = [(); 2].map(|()| rig.reply("acme@rig.test"));
    let subject = replies[1].subject().unwrap();
    assert!(
        subject.starts_with("acme.example") && body(&replies[1]).replace('`', "").starts_with(subject),
        "{subject}"
    );
    assert_says(&body(&replies[1]), "since 2 Dec");
    assert_says(&service.queue(), "The mail has no attachment");
}

#[test]
fn check_names_a_route_that_can_never_match() {
    let rig = MailRig::start();
    let output =
        with_clients(rig.configure(Service::new())).with("email.routes.gamma.site", "acme.example").run(&["check"]);
    assert_says(&text(&output.stdout), "`email.routes.gamma` can never match");
    assert!(output.status.success());
}

#[test]
fn a_robots_mail_neither_accepts_nor_asks() {
    let rig = MailRig::start();
    let _service = with_clients(rig.configure(Service::new())).started();
    let words = mail(CRAWLER, "accept: *\nlinks to: /gone-0");
    rig.send(words.attachment("text/csv", "acme.csv", weekly("acme.example", 0..2)));
    let reply = rig.reply("acme@rig.test");
    assert_says(&reply.subject().unwrap(), "acme.example has 2 problems to fix");
    assert!(!body(&reply).contains("link to `/gone-0`, on"), "{}", body(&reply));
}

#[test]
fn a_lone_route_gets_neither_another_sites_file_nor_the_text_of_a_mail() {
    let rig = MailRig::start();
    let service = rig.configure(Service::new()).with("email.routes.acme.from", CRAWLER);
    let service = service.with("email.routes.acme.site", "acme.example").with("email.routes.acme.to", "acme@rig.test");
    let service = service.started();
    let reset = "acme.example\nhttps://crawler.test/reset?token=s3cret";
    let attached_mail = mail(CRAWLER, reset).write_to_vec().unwrap();
    rig.send(mail(CRAWLER, "").attachment("text/csv", "other.csv", weekly("other.example", 0..2)));
    rig.send(mail(CRAWLER, reset));
    rig.send(mail(CRAWLER, &weekly("acme.example", 0..2)));
    rig.send(mail(CRAWLER, "").attachment("application/octet-stream", "forwarded.eml", attached_mail));
    rig.send(mail(CRAWLER, &format!("{reset}\nformat: json")).attachment(
        "text/csv",
        "a.csv",
        weekly("acme.example", 0..1),
    ));
    let reply = rig.reply("acme@rig.test");
    assert_says(&body(&reply), "Total links: 2");
    assert!(!["s3cret", ".json"].iter().any(|words| body(&reply).contains(words)), "{}", body(&reply));
    assert_eq!((service.queue().matches(" failed ").count(), rig.files("acme@rig.test").len()), (4, 0));
}

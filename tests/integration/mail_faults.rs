//! The mail servers failing in each of their ways.

use crate::support::mail_rig::{BOT, MailRig, SAM, body, mail};
use crate::support::proxy::{Proxy, Spoil};
use crate::support::service::Service;
use crate::support::*;

/// Returns the one reply.
fn answer_despite(section: &str, spoils: Vec<(&'static str, Spoil)>) -> String {
    let rig = MailRig::start();
    let proxy = Proxy::start(&rig, if section == "imap" { rig.imaps } else { rig.smtps });
    spoils.into_iter().for_each(|(command, how)| proxy.spoil(command, how));
    rig.send(mail(SAM, &list(30)));
    let service = rig.configure(Service::new()).with(&format!("email.{section}.port"), proxy.port).started();
    let reply = body(&rig.reply(SAM));
    assert_says(&reply, "Total links: 30");
    eventually("the mail to be marked", || rig.files(BOT)[0].to_str().unwrap().ends_with('S').then_some(()));
    service.wait_until_idle();
    assert!(proxy.has_struck_all() && rig.files(SAM).is_empty() && !service.log().contains("secret"));
    reply
}

#[test]
fn imap_refusals_and_hang_ups_lose_nothing() {
    let spoils = vec![
        ("SEARCH", Spoil::Answer("TAG NO busy")),
        ("SELECT", Spoil::Answer("* NO [ALERT] over quota\r\nTAG NO try later")),
        ("BODY.PEEK[]", Spoil::Answer("TAG NO busy")),
        ("BODY.PEEK[]", Spoil::Answer("TAG OK but no body")),
        ("BODY.PEEK[]", Spoil::HangUp),
        ("STORE", Spoil::HangUp),
    ];
    answer_despite("imap", spoils);
}

#[test]
fn imap_silence_runs_into_its_deadline() {
    answer_despite("imap", vec![("LOGIN", Spoil::Answer("TAG NO secret is wrong")), ("SEARCH", Spoil::Silence)]);
}

#[test]
fn smtp_refusals_that_pass_keep_the_reply() {
    let spoils = vec![
        ("AUTH", Spoil::Answer("535 5.7.8 bad credentials")),
        ("RCPT", Spoil::Answer("451 4.3.0 try later")),
        ("DATA", Spoil::HangUp),
    ];
    answer_despite("smtp", spoils);
}

#[test]
fn smtp_silence_runs_into_its_deadline() {
    answer_despite("smtp", vec![("RCPT", Spoil::Silence)]);
}

#[test]
fn a_reply_that_the_server_finds_too_big_goes_without_its_files() {
    assert_says(&answer_despite("smtp", vec![("DATA", Spoil::Answer("552 5.3.4 too big"))]), "left out");
}

#[test]
fn a_refused_recipient_delays_no_other() {
    let (rig, service) = MailRig::with_service();
    ["tempfail@rig.test", "reject@rig.test", SAM].iter().for_each(|from| rig.send(mail(from, FIVE_LINKS)));
    rig.reply(SAM);
    let queue = eventually("both refusals", || {
        Some(service.queue())
            .filter(|queue| queue.contains("451") && queue.contains("550") && queue.lines().count() == 3)
    });
    assert_eq!(
        queue.lines().skip(1).map(|line| line.split_whitespace().nth(1).unwrap()).collect::<Vec<_>>(),
        ["sending", "failed"]
    );
}

#[test]
fn a_mail_that_cannot_be_fetched_is_set_aside_and_can_be_retried() {
    let rig = MailRig::start();
    let proxy = Proxy::start(&rig, rig.imaps);
    (0..5).for_each(|_| proxy.spoil("FETCH 1 ", Spoil::Answer("TAG NO [SERVERBUG] broken item")));
    [1, 2].into_iter().for_each(|links| rig.send(mail(SAM, &list(links))));
    let service = rig.configure(Service::new()).with("email.imap.port", proxy.port).started();
    assert_says(&body(&rig.reply(SAM)), "Total links: 2");
    let queue = eventually("the failure", || Some(service.queue()).filter(|queue| queue.contains("set aside")));
    assert_says(&queue, "broken item");
    assert!(service.run(&["queue", "retry"]).status.success());
    assert_says(&body(&rig.reply(SAM)), "Total links: 1");
}

#[test]
fn a_slow_final_answer_repeats_nothing_and_holds_up_no_other() {
    let (rig, service) = MailRig::with_service();
    rig.send(mail("slow@rig.test", FIVE_LINKS));
    rig.reply("slow@rig.test");
    rig.send(mail(SAM, FIVE_LINKS));
    rig.reply(SAM);
    service.wait_until_idle();
    assert!(rig.files("slow@rig.test").is_empty());
}

#[test]
fn at_most_three_connections_are_open_and_each_greets_by_name() {
    let rig = MailRig::start();
    let senders: Vec<String> = (0..9).map(|number| format!("watched{number}@rig.test")).collect();
    senders.iter().for_each(|sender| rig.send(mail(sender, FIVE_LINKS)));
    let _service = rig.configure(Service::new()).with("email.hello_name", "bot.rig.test").started();
    senders.iter().for_each(|sender| drop(rig.reply(sender)));
    let seen = std::fs::read_to_string(rig.path("watched")).unwrap();
    let allowed = ["1 bot.rig.test", "2 bot.rig.test", "3 bot.rig.test"];
    assert!(seen.lines().count() == 9 && seen.lines().all(|line| allowed.contains(&line)), "{seen}");
}

#[test]
fn a_blocked_account_pauses_sending_and_shows_in_health() {
    let (rig, port) = (MailRig::start(), free_port());
    let proxy = Proxy::start(&rig, rig.smtps);
    for block in ["554 5.2.2 mailbox full", "550 5.2.253 Sender throttled"] {
        proxy.spoil("MAIL FROM", Spoil::Answer(block));
    }
    let service = rig.configure(Service::new()).with("email.smtp.port", proxy.port).with("health.port", port).started();
    rig.send(mail(SAM, FIVE_LINKS));
    eventually("ill health", || get(port, "/healthz").1.contains("smtp: failing").then_some(()));
    assert_says(&body(&rig.reply(SAM)), FIVE_COUNTS);
    service.wait_until_idle();
    assert_eq!(get(port, "/healthz").0, 200);
}

#[test]
fn new_uids_repeat_no_reply_and_hide_no_mail() {
    let (rig, mut service) = MailRig::with_service();
    for links in [1, 2] {
        rig.send(mail(SAM, &list(links)));
        rig.reply(SAM);
    }
    service.wait_until_idle();
    service.stop_with("TERM");
    std::fs::remove_file(&rig.files(BOT)[0]).unwrap();
    eventually("the index to go", || {
        let is_index = |path: &std::path::PathBuf| {
            ["dovecot.", "dovecot-uidlist"].iter().any(|name| path.to_str().unwrap().contains(name))
        };
        let index: Vec<_> =
            rig.maildir(BOT).read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(is_index).collect();
        index.iter().for_each(|path| drop(std::fs::remove_file(path)));
        std::thread::sleep(std::time::Duration::from_millis(300));
        index.is_empty().then_some(())
    });
    rig.send(mail(SAM, &list(3)));
    service.start();
    assert_says(&body(&rig.reply(SAM)), "Total links: 3");
    assert_eq!(service.log().matches("accepted").count(), 3);
}

//! What the service remembers, and what it then says has changed.

use mail_parser::Message;
use serde_json::{Value, json};

use crate::support::mail_rig::{MailRig, SAM, body, mail};
use crate::support::service::Service;
use crate::support::telegram::Telegram;
use crate::support::*;

fn send(telegram: &Telegram, name: &str, export: &str, caption: &str) -> String {
    telegram.ask(json!({"document": telegram.document(name, export), "caption": caption}))
}

fn say(telegram: &Telegram, text: &str) -> String {
    telegram.ask(json!({"text": text}))
}

fn entries_in(history: &str) -> usize {
    history.matches(" internal, ").count()
}

fn assert_silent_on(reply: &str, words: &str) {
    assert!(!reply.contains(words), "{words:?} in:\n{reply}");
}

#[track_caller]
fn assert_is_not_compared(reply: &str) {
    assert!(!reply.split(" since ").skip(1).any(|rest| rest.starts_with(char::is_numeric)), "{reply}");
}

#[test]
fn next_weeks_export_is_compared_with_nothing_typed() {
    let (telegram, mut service) = Telegram::with_service();
    let old_link = "Hyperlink,https://example.com/,https://old.example.org/a,200\n";
    let first = send(&telegram, "2026-12-07.csv", &(weekly("example.com", 0..9) + old_link), "old: old.example.org");
    assert_says(&first, "forget: example.com");
    service.wait_until_idle();
    service.kill();
    service.start();

    let week_2 = weekly("example.com", 6..11) + old_link;
    let second = send(&telegram, "2026-12-14.csv", &week_2, "format: json");
    assert_says(&second, "It was 9 links. 2 links are new. 6 links are fixed.");
    assert_says(&second, "The remembered old hosts were applied: old.example.org");
    assert_silent_on(&second, "I now remember");
    let is_json = |(name, _): &(String, Vec<u8>)| name == "example.com-2026-12-14-links.json";
    let (_, file) = std::iter::repeat_with(|| telegram.next("SendDocument").file.unwrap()).find(is_json).unwrap();
    let report: Value = serde_json::from_slice(&file).unwrap();
    assert_eq!([&report["input"]["observed_at"], &report["since"]["observed_at"]], ["2026-12-14", "2026-12-07"]);
    assert_eq!(report["since"]["total_links"], 11);
    assert_eq!(report["since"]["progress"]["broken"], json!({"fixed": 6, "open": 3, "new": 2, "unchecked": 0}));

    let other = json!({"document": telegram.document("a.csv", week_2), "chat": {"id": 7}, "from": {"id": 7}});
    let other = telegram.ask(other);
    ["Since", "Old host"].iter().for_each(|words| assert_silent_on(&other, words));
    assert_says(&send(&telegram, "2026-12-21.csv", &weekly("example.com", 0..1), "old: none"), "No old host");
    assert_silent_on(&send(&telegram, "2026-12-22.csv", &weekly("example.com", 0..2), ""), "old hosts");
}

#[test]
fn entries_stand_in_the_order_of_their_dates_and_repeats_add_none() {
    let (telegram, _service) = Telegram::with_service();
    let export = |broken: usize| weekly("example.com", 0..broken);
    send(&telegram, "a.csv", &export(3), "date: 2026-12-21");
    assert_is_not_compared(&send(&telegram, "a.csv", &export(9), "date: 7 Dec 2026"));
    telegram.send(json!({"document": telegram.document("a.csv", export(5)), "caption": "date: 2026-12-14"}));
    let middle = telegram.reply();
    for reply in [middle.text, send(&telegram, "again.csv", &export(5), "")] {
        assert_says(&reply, "5 broken links on /. 4 links are fixed.");
    }
    assert!(telegram.calls("SendPhoto").is_empty());
    assert_says(&send(&telegram, "2026-12-22.csv", &export(3), "compare: yes"), "nothing has changed since 21 Dec");
    telegram.next("SendPhoto");
    send(&telegram, "2026-12-23.csv", &export(1), "remember: no");

    let history = say(&telegram, "/history example.com");
    let days: Vec<&str> = history.lines().filter_map(|line| line.strip_prefix("• 2026-12-")?.get(..2)).collect();
    assert_eq!(days, ["07", "14", "21", "22"]);
    assert_says(&history, "2026-12-07: 10 links (10 internal, 0 external), 1 open problem");
    assert_says(&say(&telegram, "history:"), "example.com: 1 open problem on 22 Dec");
}

#[test]
fn only_the_same_kind_of_report_is_compared() {
    let (telegram, _service) = Telegram::with_service();
    send(&telegram, "a.csv", &weekly("example.com", 0..3), "");
    let failures_only = weekly("example.com", 0..4).replace(",200", ",404");
    for (export, caption) in [(weekly("example.com", 0..2), "scope: www"), (failures_only, "")] {
        assert_is_not_compared(&send(&telegram, "a.csv", &export, caption));
    }
    for text in ["example.com\n/a", "example.com\n/b", "https://example.com/page\n/a", "https://example.com/other\n/a"]
    {
        assert_is_not_compared(&say(&telegram, text));
    }
    assert_says(&say(&telegram, "https://example.com/page\n/a\n/b"), "Internal links: 2 (was 1)");
    assert_says(&say(&telegram, "example.com\ncompare: yes\n/a"), "Nothing earlier is remembered");
}

#[test]
fn forget_is_a_command_only_without_links_and_then_leaves_no_trace() {
    let telegram = Telegram::start();
    let service = telegram.configure(Service::new()).with("keep_minutes", 0).started();
    send(&telegram, "a.csv", &weekly("client.example", 0..3), "old: former.example");
    let beside_links = say(&telegram, "example.com\nforget: client.example\n/a");
    ["Total links: 1", "only in a message with no links"].iter().for_each(|words| assert_says(&beside_links, words));
    assert_says(&say(&telegram, "/forget www.client.example"), "• client.example");
    assert_says(&say(&telegram, "/forget@tally_bot client.example"), "Deleted all");
    eventually("no trace", || (!service.has_stored("client.example") && !service.has_stored("former")).then_some(()));
    assert_says(&say(&telegram, "/history"), "Nothing is remembered");
}

#[test]
fn an_owner_has_a_cap_and_an_operator_can_turn_history_off() {
    let telegram = Telegram::start();
    let mut service = telegram.configure(Service::new()).with("history.entries_per_owner", 2).started();
    let replies =
        [1, 2, 3].map(|day| send(&telegram, &format!("2026-12-0{day}.csv"), &weekly("example.com", 0..day), ""));
    assert_says(&replies[2], "its oldest entry goes: example.com of 2026-12-01");
    assert_eq!(entries_in(&say(&telegram, "/history example.com")), 2);
    service.wait_until_idle();
    service.stop_with("TERM");
    let _service = service.with("history.keep_days", 0).started();
    let reply = send(&telegram, "a.csv", &weekly("example.com", 0..9), "");
    ["Since", "remember"].iter().for_each(|words| assert_silent_on(&reply, words));
}

#[test]
fn a_groups_members_share_its_history_even_at_once() {
    let telegram = Telegram::start();
    for user in 1..=6 {
        let document = telegram.document("a.csv", weekly("example.com", 0..1 + user % 3));
        telegram.send(json!({"document": document, "chat": {"id": -5}, "from": {"id": user}}));
    }
    let _service = telegram.configure(Service::new()).started();
    assert_eq!((0..6).filter(|_| telegram.reply().text.contains("I now remember")).count(), 1);
    assert_eq!(entries_in(&telegram.ask(json!({"text": "/history@tally_bot example.com", "chat": {"id": -5}}))), 3);
}

#[test]
fn by_mail_forget_needs_a_confirming_reply_unless_the_sender_is_verified() {
    let rig = MailRig::start();
    let _service = rig.configure(Service::new()).with("email.authserv_id", "mx").started();
    let ask = |text: &str, to: Option<&Message<'_>>| {
        let thread: Vec<String> = to.and_then(Message::message_id).map(str::to_owned).into_iter().collect();
        rig.send(if thread.is_empty() { mail(SAM, text) } else { mail(SAM, text).in_reply_to(thread) });
        rig.reply(SAM)
    };
    let remember = || {
        rig.send(mail(SAM, "").attachment("text/csv", "a.csv", weekly("example.com", 0..3)));
        rig.reply(SAM)
    };
    let report = remember();
    let question = ask("forget: example.com", None);
    assert_says(&body(&question), "Nothing is deleted yet");
    ask("forget: example.com", Some(&report));
    ask("I am away until Monday.", Some(&question));
    assert_says(&body(&ask("history: example.com", None)), "1 open problem");
    assert_says(&body(&ask("Yes, please.", Some(&question))), "Deleted all");
    assert_says(&body(&ask("history: example.com", None)), "Nothing is remembered");

    remember();
    let pass = mail_builder::headers::raw::Raw::new("mx; dmarc=pass header.from=rig.test");
    rig.send(mail(SAM, "forget: example.com").header("Authentication-Results", pass));
    assert_says(&body(&rig.reply(SAM)), "Deleted all");
}

#[test]
fn a_backup_of_a_running_service_restores_history_and_waiting_replies() {
    let (telegram, mut service) = Telegram::with_service();
    send(&telegram, "2026-12-07.csv", &weekly("example.com", 0..3), "");
    telegram.world().chat_faults.insert(7, telegram::Fault::RetryAfter(1));
    telegram.say_as(7, &list(5000));
    eventually("the reply to wait", || service.queue().contains("slow down").then_some(()));
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("copy");
    let back_up = || service.run(&["backup", copy.to_str().unwrap()]).status.success();
    assert_eq!([back_up(), back_up()], [true, false]);
    service.kill();
    std::fs::remove_dir_all(service.data()).unwrap();

    telegram.world().chat_faults.clear();
    let _service = service.with("data_dir", copy.display()).started();
    assert_says(&telegram.reply().text, "Total links: 5000");
    assert_eq!(text(&telegram.next("SendDocument").file.unwrap().1).lines().count(), 5001);
    assert_says(&send(&telegram, "2026-12-14.csv", &weekly("example.com", 0..1), ""), "2 links are fixed");
}

#[test]
fn count_gives_the_date_of_a_crawl() {
    let export = "Source,Destination,Crawl Timestamp\nhttps://a.example/,/b,2026-12-08 00:00:05\nhttps://a.example/,/c,2026-12-07 23:59:01\n";
    let observed = |flags: &[&str], input: &str| {
        let output = run(&[&["count", "--format", "json"], flags].concat(), input);
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["input"]["observed_at"].clone()
    };
    assert_eq!(observed(&[], export), "2026-12-07T23:59:01");
    assert_eq!(observed(&["--date", "2026-11-30"], export), "2026-11-30");
    assert_eq!(observed(&[], "a.example\nDate: 2026-11-01\n/a\n/b"), "2026-11-01");
    assert_eq!(observed(&[], "a.example\n/a"), Value::Null);
}

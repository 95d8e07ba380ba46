//! Every accepted request is answered, whatever happens to the process.

#[cfg(target_os = "linux")]
mod full_disk;

use std::collections::HashMap;
use std::fs;
use std::time::Duration;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use reqwest::multipart::Form;
use serde_json::json;

use crate::support::mail_rig::{BOT, MailRig, SAM, body, mail};
use crate::support::proxy::{Proxy, Spoil};
use crate::support::service::Service;
use crate::support::telegram::{Fault, Telegram};
use crate::support::web::{Api, Call, Hooks, receive_webhooks};
use crate::support::*;

const REQUESTS: usize = 200;
const KILLS: usize = 20;

/// Request `n` has `n` links. Returns how many requests lack some part of their reply, and how many parts came twice.
fn storm(after_kill: impl Fn(&Service)) -> (usize, usize) {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let (telegram, rig) = (Telegram::start(), MailRig::start());
    let (imap, smtp) = (Proxy::start(&rig, rig.imaps), Proxy::start(&rig, rig.smtps));
    let service = rig.configure(telegram.configure(Service::new()));
    let mut service = service.with("email.imap.port", imap.port).with("email.smtp.port", smtp.port).started();
    let senders: Vec<String> = (0..5).map(|number| format!("user{number}@rig.test")).collect();
    // One chat takes nothing until the end, so its replies must outlive every kill.
    telegram.world().chat_faults.insert(1, Fault::RetryAfter(1));
    for n in 1..=REQUESTS {
        let user = 1 + n as i64 % 5;
        match n % 4 {
            0 => drop(telegram.say_as(user, &list(n))),
            2 => drop(telegram.send(
                json!({"chat": {"id": user}, "from": {"id": user}, "document": telegram.document("a.txt", list(n))}),
            )),
            _ => rig.send(mail(&senders[n % 5], &list(n))),
        }
        match random.next_u32() % 40 {
            0 => telegram.world().faults.push(("SendMessage", Fault::RetryAfter(1))),
            1 => telegram.world().faults.push(("SendDocument", Fault::HtmlPage(502))),
            2 => telegram.world().faults.push(("GetUpdates", Fault::Refuse(409, "Conflict"))),
            3 => telegram.world().faults.push(("download", Fault::HtmlPage(404))),
            4 => imap.spoil("BODY.PEEK[]", Spoil::HangUp),
            5 => imap.spoil("FETCH", Spoil::Answer("TAG NO busy")),
            6 => smtp.spoil("RCPT", Spoil::Answer("451 try later")),
            7 => smtp.spoil("DATA", Spoil::HangUp),
            _ => {}
        }
        if n == REQUESTS / 2 {
            telegram.wait_until_confirmed();
        }
        if n % (REQUESTS / KILLS) == 0 {
            std::thread::sleep(Duration::from_millis(u64::from(random.next_u32() % 100)));
            service.kill_without_hitting_a_request_again();
            after_kill(&service);
            service.start();
        }
    }
    telegram.world().chat_faults.clear();
    telegram.wait_until_confirmed();
    rig.send(mail(SAM, FIVE_LINKS));
    rig.reply(SAM);
    service.wait_until_idle();

    let total = |summary: &str| {
        summary.lines().nth(1).unwrap().strip_prefix("Total links: ").unwrap().parse::<usize>().unwrap()
    };
    let mails = senders.iter().flat_map(|sender| rig.files(sender)).map(|path| fs::read(path).unwrap());
    let mut parts: HashMap<(usize, &str), usize> = HashMap::new();
    let mails = mails.map(|raw| (total(&body(&mail_parser::MessageParser::default().parse(&raw).unwrap())), "summary"));
    let messages = telegram.calls("SendMessage").into_iter().map(|call| (total(&call.text), "summary"));
    let files = telegram
        .calls("SendDocument")
        .into_iter()
        .map(|call| (text(&call.file.unwrap().1).lines().count() - 1, "file"));
    mails.chain(messages).chain(files).for_each(|part| *parts.entry(part).or_default() += 1);
    let is_whole =
        |n: usize| parts.contains_key(&(n, "summary")) && (n % 2 == 1 || n <= 25 || parts.contains_key(&(n, "file")));
    let outcome = ((1..=REQUESTS).filter(|n| !is_whole(*n)).count(), parts.values().map(|times| times - 1).sum());
    println!("lost and repeated: {outcome:?}");
    outcome
}

#[test]
fn two_hundred_requests_survive_twenty_kills() {
    let (lost, repeated) = storm(|_| {});
    assert_eq!(lost, 0);
    // A kill repeats only what it catches on its way, and the proxy's faults repeat nothing.
    assert!(repeated <= 2 * KILLS, "{repeated}");
}

#[test]
fn the_same_storm_loses_requests_without_the_store() {
    let (lost, _) = storm(|service| eventually("an empty data folder", || fs::remove_dir_all(service.data()).ok()));
    assert_ne!(lost, 0);
}

#[test]
fn kills_neither_lose_nor_double_an_entry_of_history() {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[9; 32]);
    let (telegram, mut service) = Telegram::with_service();
    for day in 1..=KILLS {
        let document = telegram.document(&format!("2026-11-{day:02}.csv"), weekly("example.com", day..2 * day));
        telegram.send(json!({"document": document}));
        std::thread::sleep(Duration::from_millis(u64::from(random.next_u32() % 300)));
        service.kill_without_hitting_a_request_again();
        service.start();
    }
    telegram.wait_until_confirmed();
    service.wait_until_idle();
    let replies: Vec<String> = telegram.calls("SendMessage").into_iter().map(|call| call.text).collect();
    for day in 1..KILLS {
        let since = format!("since {day} Nov");
        assert!(replies.iter().any(|reply| reply.contains(&since)), "{since}");
    }
    telegram.world().calls.clear();
    let history = telegram.ask(json!({"text": "/history example.com"}));
    assert_eq!(history.matches(" internal, ").count(), KILLS, "{history}");
}

#[test]
fn tasks_and_their_webhooks_survive_kills() {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[11; 32]);
    let api = Api::new();
    let (hooks, service) = receive_webhooks(api.configure(Service::new()));
    let mut service = service.started();
    // The receiver takes nothing until the end, so each webhook must outlive every kill.
    hooks.lock().unwrap().statuses = vec![503; 100_000];
    let mut accepted = Vec::new();
    for n in 1..=REQUESTS {
        let upload = Form::new().part("file", web::file("a.txt", list(n) + &"\n".repeat(70_000)));
        accepted.push(
            if n % 4 == 0 { api.post().multipart(upload) } else { api.post().body(web::request(n - 1)) }.answer(),
        );
        if n % (REQUESTS / KILLS) == 0 {
            std::thread::sleep(Duration::from_millis(u64::from(random.next_u32() % 5)));
            service.kill_without_hitting_a_request_again();
            service.start();
        }
    }
    *hooks.lock().unwrap() = Hooks::default();
    service.wait_until_idle();
    let posted: String = hooks.lock().unwrap().calls.iter().map(|(_, body)| body.as_str()).collect();
    for (n, task) in (1..).zip(&accepted) {
        assert_eq!(api.result(task).json["reports"][0]["total_links"], n);
        assert_says(&posted, &task.link("signed"));
    }
}

fn wait_until_working(service: &Service) {
    eventually("the work to begin", || service.queue().contains("working").then_some(()));
}

#[test]
fn three_crashes_end_in_an_apology_but_clean_stops_cost_nothing() {
    let (telegram, mut service) = Telegram::with_service();
    telegram
        .send(json!({"document": telegram.document("slow.txt", format!("example.com\n{}", "/./a\n".repeat(500_000)))}));
    for _ in 0..3 {
        wait_until_working(&service);
        service.stop_with("TERM");
        service.start();
    }
    for attempts in 1..=3 {
        wait_until_working(&service);
        service.kill();
        assert_says(&service.queue(), &format!("min     {attempts}"));
        service.start();
    }
    assert_says(&telegram.reply().text, "failed three times");
    assert_says(&telegram.ask(json!({"text": list(1)})), "Total links: 1");
}

#[test]
fn work_that_keeps_failing_is_told_and_can_be_retried() {
    let (telegram, service) = Telegram::with_service();
    fs::remove_dir(service.data().join("scratch")).unwrap();
    assert_says(&telegram.ask(json!({"text": list(1000)})), "failed three times");
    eventually("the failure", || service.queue().contains("failed").then_some(()));
    fs::create_dir(service.data().join("scratch")).unwrap();
    assert!(service.run(&["queue", "retry", "1"]).status.success());
    assert_says(&telegram.reply().text, "Total links: 1000");
}

#[test]
fn what_cannot_be_stored_is_not_confirmed() {
    let (telegram, rig) = (Telegram::start(), MailRig::start());
    let service = rig.configure(telegram.configure(Service::new())).started();
    fs::remove_dir(service.data().join("scratch")).unwrap();
    // The blank lines make the request long enough to be stored as a file.
    let request = format!("{FIVE_LINKS}{}", "\n".repeat(70_000));
    telegram.say(&request);
    rig.send(mail(SAM, &request));
    service.wait_for_log("cannot store an update", 2);
    service.wait_for_log("cannot receive mail", 1);
    assert_eq!((telegram.world().updates.len(), rig.files(BOT)[0].to_str().unwrap().ends_with('S')), (1, false));
    fs::create_dir(service.data().join("scratch")).unwrap();
    assert!(telegram.reply().text.starts_with(FIVE_COUNTS) && body(&rig.reply(SAM)).starts_with(FIVE_COUNTS));
}

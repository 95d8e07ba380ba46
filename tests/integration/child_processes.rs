//! A request with files is counted in a child process, which the service measures and ends.

use std::fs;
use std::process::Command;

use axum::http::Method;
use reqwest::multipart::Form;
use serde_json::json;

use crate::support::mail_rig::{MailRig, SAM, body, mail};
use crate::support::service::Service;
use crate::support::telegram::Telegram;
use crate::support::web::{Api, Call, file};
use crate::support::*;

/// A few kilobytes that need hundreds of megabytes to be parsed.
fn packed_markdown() -> Vec<u8> {
    zipped(&[("a.md", format!("[a](https://example.com/a)\n\n{}", "*a* ".repeat(250_000)).as_bytes())])
}

fn long_count() -> Form {
    let rows: String = (0..150_000).map(|row| format!("H,~/{},~/to/{row},200,\n", row / 100)).collect();
    Form::new().part("file", file("long.csv", crawl(&rows)))
}

fn short_count() -> Form {
    Form::new().part("file", file("short.csv", weekly("example.com", 0..2)))
}

/// Returns the id of a process's parent, or `None` once the process has ended.
fn parent_of(process: &str) -> Option<u32> {
    let status = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let mut fields = status.rsplit_once(") ")?.1.split(' ');
    fields.next().filter(|state| *state != "Z").and(fields.next())?.parse().ok()
}

fn signal(name: &str, process: &str) {
    assert!(Command::new("kill").args(["-s", name, process]).status().unwrap().success());
}

fn children_of(service: &Service) -> impl Iterator<Item = String> {
    let is_at_work = |process: &String| {
        let has_begun = || fs::read(format!("/proc/{process}/cmdline")).is_ok_and(|line| line.ends_with(b"\0work\0"));
        parent_of(process) == Some(service.process_id()) && has_begun()
    };
    fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.file_name().into_string().unwrap()).filter(is_at_work)
}

/// Returns the memory that a process holds besides its code, or `None` once it has ended.
fn kibibytes_of(process: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("RssAnon:")?.1.split_whitespace().next()?.parse().ok()
}

/// Waits for the service to start a child, and suspends that. So the test decides when its count ends.
pub fn suspended_child(service: &Service) -> String {
    let child = eventually("a child", || children_of(service).next());
    signal("STOP", &child);
    child
}

fn wait_until_gone(process: &str) {
    eventually("the child's end", || parent_of(process).is_none().then_some(()));
}

#[test]
fn a_request_past_the_limit_of_memory_is_refused_on_each_front_end() {
    let (api, telegram, rig) = (Api::new(), Telegram::start(), MailRig::start());
    let service = rig.configure(telegram.configure(api.configure(Service::new())));
    let service = service.with("limits.memory_bytes", 64 << 20).started();
    let refusal = "more than the limit of 64 MiB of memory. If you sent several files, send each on its own.";

    let task = api.count(Form::new().part("file", file("a.zip", packed_markdown())));
    assert_eq!(task.error(), (200, "too_large"));
    assert_says(&task.json["error"]["message"], refusal);
    assert_says(&telegram.ask(json!({"document": telegram.document("a.zip", packed_markdown())})), refusal);
    rig.send(mail(SAM, "example.com").attachment("application/zip", "a.zip", packed_markdown()));
    assert_says(&body(&rig.reply(SAM)), refusal);

    assert_eq!(api.count(short_count()).json["status"], "done");
    service.wait_until_idle();
    eventually("empty scratch space", || {
        fs::read_dir(service.data().join("scratch")).unwrap().next().is_none().then_some(())
    });
}

#[test]
fn a_small_mail_that_needs_more_than_a_light_turn_is_still_counted() {
    let (rig, _service) = MailRig::with_service();
    rig.send(mail(SAM, "example.com").attachment("application/zip", "a.zip", packed_markdown()));
    assert_says(&body(&rig.reply(SAM)), "Total links: 1\n");
}

#[test]
fn small_mails_that_unpack_to_much_take_turns_as_heavy_ones() {
    let rig = MailRig::start();
    for sender in 0..6 {
        let sender = format!("sender-{sender}@rig.test");
        rig.send(mail(&sender, "example.com").attachment("application/zip", "a.zip", packed_markdown()));
    }
    // No machine has the memory for two requests of this limit, so the pool has one heavy turn.
    let service = rig.configure(Service::new()).with("limits.memory_bytes", 1_u64 << 50).started();
    let mut most_at_once = 0;
    for reports in 1..=6 {
        eventually("the next report", || {
            let children: Vec<String> = children_of(&service).collect();
            let large = children.iter().filter(|child| kibibytes_of(child) > Some(64 << 10));
            most_at_once = most_at_once.max(large.count());
            (service.log().matches("reply=Counts").count() >= reports).then_some(())
        });
    }
    assert_eq!(most_at_once, 1);
}

#[test]
fn a_count_past_the_deadline_is_ended() {
    let api = Api::new();
    let _service = api.configure(Service::new()).with("limits.seconds", 0).started();
    let task = api.count(long_count());
    assert_eq!(task.error(), (200, "too_large"));
    assert_says(&task.json["error"]["message"], "the limit of 0 seconds");
}

#[test]
fn cancel_ends_the_child_and_the_next_count_does_not_wait() {
    let api = Api::new();
    let service = api.configure(Service::new()).with("web.anonymous", true).started();
    let from_the_page = |method: Method, path: &str| api.without_key(method, path).header("X-Linktally-Page", "1");
    let start = |form: Form| {
        let task = from_the_page(Method::POST, "/page/tasks").multipart(form).answer().json["task"].take();
        format!("/page/tasks/{}", task.as_str().unwrap())
    };
    let running = start(long_count());
    let child = suspended_child(&service);
    let (waiting, next) = (start(long_count()), start(short_count()));
    for cancelled in [&waiting, &running] {
        assert_eq!(from_the_page(Method::DELETE, cancelled).answer().status, 200);
    }
    wait_until_gone(&child);
    eventually("the next report", || from_the_page(Method::GET, &next).answer().json["report"].as_str().map(drop));
    for cancelled in [&waiting, &running] {
        assert_eq!(from_the_page(Method::GET, cancelled).answer().json["report"], json!(null));
    }
}

#[test]
fn a_child_that_crashes_is_tried_again_and_takes_no_other_request_with_it() {
    let (api, telegram) = (Api::new(), Telegram::start());
    let service = telegram.configure(api.configure(Service::new())).started();
    let accepted = api.post().multipart(long_count()).answer();
    let bystander = suspended_child(&service);

    let rows: String = (0..50_000).map(|row| format!("H,~/{},~/to/{row},200,\n", row / 100)).collect();
    let reply = std::thread::scope(|scope| {
        let asked = scope.spawn(|| telegram.ask(json!({"document": telegram.document("long.csv", crawl(&rows))})));
        signal("KILL", &eventually("another child", || children_of(&service).find(|child| *child != bystander)));
        service.wait_for_log("the child process crashed", 1);
        signal("CONT", &bystander);
        asked.join().unwrap()
    });
    assert_says(&reply, "Total links: 50,000");
    assert_eq!(api.result(&accepted).json["reports"][0]["total_links"], 150_000);
    assert_eq!(service.log().matches("the work failed").count(), 1);
}

#[test]
fn a_killed_service_leaves_no_child_behind() {
    let (api, mut service) = Api::with_service();
    api.post().multipart(long_count()).answer();
    let child = suspended_child(&service);
    service.kill();
    signal("CONT", &child);
    wait_until_gone(&child);
    let mut stored = walkdir::WalkDir::new(service.data()).into_iter().flatten();
    assert!(stored.all(|file| file.file_name() != "result.json"), "the child worked on to the end");
}

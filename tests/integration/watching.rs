//! The people who run routes hear of every failure, and their clients of none.

mod a_year;

use std::fs::{self, File};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use chrono::{Datelike, Utc, Weekday};
use mail_builder::headers::raw::Raw;
use mail_parser::Message;
use reqwest::multipart::Form;

use crate::support::mail_rig::{BOT, MailRig, body, mail};
use crate::support::service::Service;
use crate::support::telegram::Telegram;
use crate::support::web::{Api, KEY};
use crate::support::*;

pub const CRAWLER: &str = "noreply@crawler.test";
pub const OPS: &str = "ops@rig.test";
const CLIENT: &str = "client@rig.test";

fn with_route(rig: &MailRig) -> Service {
    let service = rig.configure(Service::new()).with("email.notify", OPS).with("email.routes.acme.from", CRAWLER);
    let mut service = service.with("email.routes.acme.site", "acme.example").with("email.routes.acme.to", CLIENT);
    set_day(&mut service, 0);
    service
}

fn send_crawl(rig: &MailRig, name: &str, broken: usize) -> Message<'static> {
    rig.send(mail(CRAWLER, "").attachment("text/csv", name, weekly("acme.example", 0..broken)));
    rig.reply(CLIENT)
}

/// Day 0 is the next Tuesday, so that no overview comes with the first start.
fn set_day(service: &mut Service, day: u32) {
    static TUESDAY: LazyLock<u32> = LazyLock::new(|| Weekday::Tue.days_since(Utc::now().weekday()));
    service.set_clock_ahead(*TUESDAY + day);
}

/// Sets the clock, starts the service if it is down, and waits until the routes were checked and all mail is sent.
pub fn go_to_day(service: &mut Service, day: u32) {
    let checks = service.log().matches("checked the routes").count();
    set_day(service, day);
    if !service.is_running() {
        service.start();
    }
    service.wait_for_log("checked the routes", checks + 1);
    service.wait_until_idle();
}

pub fn take_all(rig: &MailRig, address: &str) -> Vec<Message<'static>> {
    (0..rig.files(address).len()).map(|_| rig.reply(address)).collect()
}

/// Returns the days on which an overdue notice came.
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

/// Starts the service and waits for its first poll. Its clock is days ahead, so it would take earlier mail for old.
fn polling(service: Service) -> Service {
    let service = service.started();
    service.wait_for_log("checked the routes", 1);
    service
}

#[test]
fn each_mail_without_a_usable_crawl_is_told_once_to_notify_and_never_to_the_client() {
    let (telegram, rig) = (Telegram::start(), MailRig::start());
    let service = telegram.configure(with_route(&rig)).with("email.notify", format!("telegram:-5,{OPS}"));
    let service = polling(service.with("limits.mail_bytes", 20_000).with("brand.name", "Example Agency"));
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
    assert_eq!(report.from().unwrap().first().unwrap().name(), Some("Example Agency"));
}

#[test]
fn a_partial_crawl_goes_only_to_notify_and_a_teammates_crawl_hides_nothing_from_the_client() {
    let (api, rig) = (Api::new(), MailRig::start());
    let service = api.configure(with_route(&rig)).with("email.routes.acme.site", "example.com");
    let service =
        polling(service.with("email.routes.acme.only_changes", true).with("teams.a.members", "key:ci,route:acme"));
    let week = |name: &str| fixture(&format!("weeks/{name}.csv"));
    let by_teammate = |name: &str| api.count(Form::new().part("file", web::file("a.csv", text(&week(name)))));
    let by_crawler = |name: &str| rig.send(mail(CRAWLER, "").attachment("text/csv", "a.csv", week(name)));
    by_teammate("week1");
    by_crawler("week1");
    rig.reply(CLIENT);
    by_crawler("week1-unfinished");
    assert_says(&rig.reply(OPS).subject().unwrap(), "unfinished");
    by_teammate("week2");
    by_crawler("week2");
    [CLIENT, OPS].iter().for_each(|recipient| assert_says(&body(&rig.reply(recipient)), "casino.example.org"));
    service.wait_until_idle();
    assert!(rig.files(CLIENT).is_empty() && rig.files(OPS).is_empty());
}

fn with_weeks_of_example(rig: &MailRig) -> (Service, impl Fn(&str, Vec<u8>)) {
    let service = with_route(rig).with("email.routes.acme.site", "example.com");
    let send = |name: &str, crawl: Vec<u8>| rig.send(mail(CRAWLER, "").attachment("text/csv", name.to_owned(), crawl));
    (polling(service.with("email.routes.acme.only_changes", true)), send)
}

#[test]
fn notify_hears_of_every_crawl_that_was_turned_away_and_of_a_second_short_one() {
    let rig = MailRig::start();
    let (service, send) = with_weeks_of_example(&rig);
    send("2026-11-02.csv", fixture("weeks/week1.csv"));
    rig.reply(CLIENT);
    let firewall = "Type,Source,Destination,Anchor,Status Code,Follow\n\
        Hyperlink,https://example.com/,https://firewall.example.net/,Help,200,true\n";
    send("2026-11-03.csv", firewall.into());
    assert_says(&body(&rig.reply(OPS)), "A firewall may have turned the crawler away");
    let maintenance = firewall.replace("firewall.example.net", "example.com");
    for name in ["2026-11-09.csv", "2026-11-16.csv"] {
        send(name, maintenance.clone().into());
        assert_says(&rig.reply(OPS).subject().unwrap(), "unfinished");
    }
    for (name, words) in [("2026-11-23.csv", "unfinished"), ("2026-11-30.csv", "the second crawl in a row")] {
        send(name, fixture("weeks/week1-unfinished.csv"));
        assert_says(&body(&rig.reply(OPS)), words);
    }
    service.wait_until_idle();
    assert!(rig.files(CLIENT).is_empty());
}

#[test]
fn a_crawl_that_comes_again_wakes_no_client() {
    let rig = MailRig::start();
    let (service, send) = with_weeks_of_example(&rig);
    for week in ["week1", "week2"] {
        send("a.csv", fixture(&format!("weeks/{week}.csv")));
        rig.reply(CLIENT);
    }
    send("b.csv", fixture("weeks/week2.csv"));
    service.wait_for_log("answered", 3);
    service.wait_until_idle();
    assert!(rig.files(CLIENT).is_empty());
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
    set_day(&mut service, 22);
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
fn monday_brings_the_overview_once_and_an_overdue_site_leads_every_list() {
    let (api, rig) = (Api::new(), MailRig::start());
    let service = api.configure(with_route(&rig)).with("email.routes.acme.expect_days", 1);
    let mut service = service.with("teams.a.members", "key:ci,route:acme").started();
    service.wait_for_log("checked the routes", 1);
    api.count(Form::new().part("file", web::file("a.csv", weekly("aaa.example", 0..1))));
    send_crawl(&rig, "a.csv", 1);
    let overviews = || -> Vec<String> {
        let is_overview = |mail: &Message<'_>| mail.subject().unwrap().starts_with("Weekly overview");
        take_all(&rig, OPS).into_iter().filter(is_overview).map(|mail| body(&mail)).collect()
    };
    // The service starts on a Tuesday, so day 6 is a Monday, and the next start is two days after one.
    go_to_day(&mut service, 5);
    assert_eq!(overviews(), [""; 0]);
    go_to_day(&mut service, 6);
    let first = overviews();
    assert!(
        first.len() == 1 && first[0].contains("1 site: 1 crawl is overdue") && !first[0].contains("aaa"),
        "{first:?}"
    );
    for (day, expected) in [(7, 0), (15, 1), (16, 0)] {
        service.kill();
        go_to_day(&mut service, day);
        assert_eq!(overviews().len(), expected, "day {day}");
    }
    let sites = api.get("/sites").json;
    let standing =
        |place: usize| (sites["sites"][place]["site"].as_str().unwrap(), sites["sites"][place]["overdue"] == true);
    assert_eq!([standing(0), standing(1)], [("acme.example", true), ("aaa.example", false)]);
}

#[test]
fn without_notify_trouble_stands_as_failed_and_check_says_to_set_it() {
    let rig = MailRig::start();
    let mut service = with_route(&rig).with("email.notify", "").with("email.routes.acme.expect_days", 1).started();
    service.wait_for_log("checked the routes", 1);
    set_day(&mut service, 3);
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

/// Runs the guide's script on a folder whose newest export, saved on 7 December 2026, is `export`.
fn run_send_crawl(config: &str, export: &[u8]) -> Output {
    let home = folder_of(&[
        ("acme.curl", config),
        ("my crawls/old/all_outlinks.csv", "old"),
        ("my crawls/new/all_outlinks.csv", ""),
    ]);
    fs::write(home.path().join("my crawls/new/all_outlinks.csv"), export).unwrap();
    for (folder, seconds) in [("old", 1_796_000_000), ("new", 1_796_644_800)] {
        let file = File::open(home.path().join(format!("my crawls/{folder}/all_outlinks.csv"))).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
    }
    let mut script = Command::new(project("deploy/send-crawl"));
    script
        .args(["my crawls", "all_outlinks*.csv", "acme.curl"])
        .current_dir(&home)
        .env("no_proxy", "*")
        .output()
        .unwrap()
}

#[test]
fn the_guides_script_sends_a_saved_export_to_the_api_and_to_a_route() {
    let (api, rig) = (Api::new(), MailRig::start());
    let _service = polling(api.configure(with_route(&rig)));
    let guide = fs::read_to_string(project("deploy/guides/scheduled-crawls.md")).unwrap();
    let configs: Vec<&str> = guide.split("```text\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let to_api = configs[0].replace("https://links.example.com", &api.url).replace("KEY", KEY);
    let export = weekly("acme.example", 0..2);
    for _ in 0..2 {
        let output = run_send_crawl(&to_api, export.as_bytes());
        assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), String::new()));
    }
    let entries = &api.get("/sites/acme.example").json["series"][0]["entries"];
    assert!(entries.as_array().unwrap().len() == 1 && entries[0]["observed_at"] == "2026-12-07", "{entries}");
    for (config, export, why) in
        [(&to_api, "", "invalid_input"), (&to_api.replace(KEY, "wrong"), &export, "unauthorized")]
    {
        let output = run_send_crawl(config, export.as_bytes());
        assert!(output.status.code() == Some(1) && text(&output.stderr).contains(why), "{output:?}");
    }

    let to_route =
        configs[1].replace("smtp.example.com:465", &format!("127.0.0.1:{}", rig.smtps)).replace("PASSWORD", "secret");
    let to_route = to_route.replace("crawler@example.com", CRAWLER).replace("links@example.com", BOT);
    let to_route = format!("{to_route}cacert = \"{}\"\n", rig.path("ca.pem").display());
    let output = run_send_crawl(&to_route, &zipped(&[("a.csv", export.as_bytes())]));
    assert!(output.status.success(), "{output:?}");
    assert_says(&body(&rig.reply(CLIENT)), "Total links: 3");
}

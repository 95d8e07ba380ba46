//! Data that a release stored opens whole in every later one.

use std::io::Read;
use std::sync::Mutex;

use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};
use reqwest::multipart::Form;
use serde_json::{Value, json};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Executor, SqliteConnection};

use crate::support::mail_rig::{MailRig, SAM, body};
use crate::support::service::Service;
use crate::support::telegram::{Telegram, USER};
use crate::support::web::{Api, Call, receive_webhooks};
use crate::support::*;

/// What the fixtures hold must not expire as they grow old.
pub fn with_data_of(name: &str, service: Service) -> Service {
    zip::ZipArchive::new(std::io::Cursor::new(fixture(name))).unwrap().extract(service.data()).unwrap();
    service.with("history.keep_days", 100_000)
}

pub fn connect(service: &Service) -> SqliteConnection {
    RUNTIME.block_on(SqliteConnectOptions::new().filename(service.data().join("queue.sqlite")).connect()).unwrap()
}

fn change(service: &Service, statements: &'static str) {
    RUNTIME.block_on(connect(service).execute(statements)).unwrap();
}

/// The folder holds, for each adapter, one request not yet worked on and one reply not yet sent.
#[test]
fn a_data_folder_of_format_1_is_carried_on() {
    let (telegram, rig) = (Telegram::start(), MailRig::start());
    let service = with_data_of("data-format-1.zip", rig.configure(telegram.configure(Service::new()))).started();
    let replies = [telegram.reply(), telegram.reply()];
    let mut totals = [replies[0].text.clone(), replies[1].text.clone(), body(&rig.reply(SAM)), body(&rig.reply(SAM))]
        .map(|reply| reply.lines().nth(1).unwrap().to_owned());
    totals.sort();
    assert_eq!(totals, ["Total links: 30", "Total links: 31", "Total links: 32", "Total links: 33"]);
    assert_eq!(text(&telegram.next("SendDocument").file.unwrap().1).lines().count(), 31);
    service.wait_until_idle();
    // The reply that was stored has the buttons of its own release.
    let has_old_button = |reply: &&telegram::Call| reply.fields["reply_markup"].to_string().contains("Whole domain");
    let stored = replies.iter().find(has_old_button).unwrap();
    telegram.press(USER, stored, "Whole domain");
    assert_says(&telegram.reply().text, stored.text.lines().nth(1).unwrap());
}

/// A table in the way of its last statements ends the migration as a kill would: with its transaction open.
#[test]
fn a_migration_that_ends_halfway_loses_nothing() {
    let telegram = Telegram::start();
    let service = with_data_of("data-format-1.zip", telegram.configure(Service::new()));
    change(&service, "CREATE TABLE tasks_by_month (a)");
    assert_says(&text(&service.run(&["serve"]).stderr), "cannot migrate");
    change(&service, "DROP TABLE tasks_by_month");
    let _service = service.started();
    [telegram.reply(), telegram.reply()].iter().for_each(|reply| assert_says(&reply.text, "Total links: 3"));
}

/// The folder holds a chat's entry and old host, its reply not yet sent, and its request not yet worked on. It holds
/// a key's task whose webhook is not yet taken, and one not yet worked on.
#[test]
fn a_data_folder_of_format_2_is_carried_on() {
    let (telegram, api) = (Telegram::start(), Api::new());
    let (hooks, service) = receive_webhooks(api.configure(telegram.configure(Service::new())));
    let service = with_data_of("data-format-2.zip", service).with("web.keep_hours", 1_000_000).started();
    service.wait_until_idle();
    let mut totals = [telegram.reply(), telegram.reply()].map(|reply| reply.text.lines().nth(1).unwrap().to_owned());
    totals.sort();
    assert_eq!(totals, ["Total links: 30", "Total links: 31"]);

    let later = weekly("example.com", 1..4) + "Hyperlink,https://example.com/,https://old.example.org/a,200\n";
    let reply = telegram.ask(json!({"document": telegram.document("2026-12-14.csv", later)}));
    assert_says(&reply, "1 problem got worse, and 1 was fixed since 7 Dec. 1 other problem is still open.");
    assert_says(&reply, "The remembered old hosts were applied");

    assert_tasks_are_carried_on(&api, &hooks, [32, 9000], web::request(31));
}

#[test]
fn an_entry_of_format_2_has_its_open_errors_recounted_as_issues() {
    let telegram = Telegram::start();
    let service = with_data_of("data-format-2.zip", telegram.configure(Service::new()));
    change(&service, "UPDATE history SET open_errors = 99");
    let _service = service.started();
    [telegram.reply(), telegram.reply()].iter().for_each(|reply| assert_says(&reply.text, "Total links"));
    assert_says(&telegram.ask(json!({"text": "/history example.com"})), "4 open problems");
}

/// The folder holds two weeks of one key's site, with a section and a rule.
#[test]
fn a_data_folder_of_format_3_is_carried_on() {
    let api = Api::new();
    let _service = with_data_of("data-format-3.zip", api.configure(Service::new())).started();
    let site = api.get("/sites/example.com").json;
    assert_eq!(site["rules"], json!(["broken /gone-0"]));
    let series = &site["series"][0];
    assert_eq!(["entries", "issues", "accepted"].map(|list| series[list].as_array().unwrap().len()), [2, 2, 1]);
    let next_week = Form::new().part("file", web::file("2026-11-15.csv", weekly("example.com", 0..2)));
    assert_eq!(api.count(next_week).json["reports"][0]["since"]["progress"]["broken"]["fixed"], 1);
}

#[test]
fn a_forget_that_waited_for_its_confirmation_in_format_3_can_still_be_confirmed() {
    let rig = MailRig::start();
    let service = with_data_of("data-format-3.zip", rig.configure(Service::new()));
    let waiting = "UPDATE history SET owner = 'mail:sam@rig.test';
        INSERT INTO unconfirmed VALUES ('0123456789abcdef 0', 'mail:sam@rig.test', 'example.com', unixepoch() * 1000, NULL)";
    change(&service, waiting);
    let _service = service.started();
    rig.send(mail_rig::mail(SAM, "yes\n\n> Confirmation code: 0123456789abcdef"));
    assert_says(&body(&rig.reply(SAM)), "Deleted all");
}

/// The folder holds two weeks of one site, the later with Search Console's table, and what that release showed of it.
#[test]
fn a_site_of_format_3_shows_all_that_it_showed() {
    let api = Api::new();
    let service = with_data_of("data-format-3-with-clicks.zip", api.configure(Service::new()));
    let service = service.started();
    assert_shows_as_released(&api.get("/sites/example.com").json, &service);
}

/// Holds a site to what the release showed of it, which is kept in the data folder of `service`.
pub fn assert_shows_as_released(site: &Value, service: &Service) {
    let released: Value =
        std::fs::read_to_string(service.data().join("site-as-released.json")).unwrap().parse().unwrap();
    let [released, shown] = [&released, site].map(|site| site["series"].as_array().unwrap());
    assert_eq!(shown.len(), released.len());
    for (before, now) in released.iter().zip(shown) {
        assert_same_series(before, now);
    }
}

fn assert_same_series(before: &Value, now: &Value) {
    let lists: [(&str, &[&str]); 3] = [
        ("entries", &["id", "observed_at", "internal_links", "external_links", "open_errors"]),
        ("causes", &["finding", "kind", "issues", "references", "pages", "clicks", "urls"]),
        ("issues", &["finding", "url", "references", "pages", "status", "clicks", "suggested", "rule", "cause"]),
    ];
    for (list, keys) in lists {
        let rows = |series: &Value| -> Vec<Vec<Value>> {
            let row = |row: &Value| keys.iter().map(|key| row[key].clone()).collect();
            series[list].as_array().unwrap().iter().map(row).collect()
        };
        assert_eq!(rows(now), rows(before), "{list}");
    }
    assert_eq!(now["alerts"], before["alerts"]);
}

#[test]
fn an_older_entry_with_a_finding_that_is_no_longer_known_opens() {
    let api = Api::new();
    let service = with_data_of("data-format-3-with-clicks.zip", api.configure(Service::new()));
    let mut database = connect(&service);
    let read = sqlx::query_scalar("SELECT snapshot FROM history WHERE id = 2").fetch_one(&mut database);
    let packed: Vec<u8> = RUNTIME.block_on(read).unwrap();
    let (mut snapshot, mut changed) = (Vec::new(), Vec::new());
    DeflateDecoder::new(packed.as_slice()).read_to_end(&mut snapshot).unwrap();
    let (known, unknown) = (b"redirected", b"long_since");
    let place = snapshot.windows(known.len()).position(|bytes| bytes == known).unwrap();
    snapshot[place..][..known.len()].copy_from_slice(unknown);
    DeflateEncoder::new(snapshot.as_slice(), Compression::fast()).read_to_end(&mut changed).unwrap();
    let write = sqlx::query("UPDATE history SET snapshot = ? WHERE id = 2").bind(changed).execute(&mut database);
    RUNTIME.block_on(write).unwrap();

    let _service = service.started();
    let series = &api.get("/sites/example.com").json["series"][0];
    let findings: Vec<&Value> = series["causes"].as_array().unwrap().iter().map(|cause| &cause["finding"]).collect();
    assert_eq!(findings, ["broken", "broken", "broken", "weakly_linked"]);
}

#[test]
fn a_damaged_older_entry_keeps_its_date_and_totals() {
    let api = Api::new();
    let service = with_data_of("data-format-3-with-clicks.zip", api.configure(Service::new()));
    change(&service, "UPDATE history SET snapshot = x'00ff00' WHERE id = 1");
    let _service = service.started();
    let series = &api.get("/sites/example.com").json["series"][0];
    assert_eq!(series["causes"].as_array().unwrap().len(), 5);
    let damaged = &series["entries"][1];
    assert_eq!([&damaged["observed_at"], &damaged["total_links"]], [&json!("2026-11-01"), &json!(225)]);
}

fn with_a_route(service: Service) -> Service {
    let service = service.with("email.routes.acme.from", "noreply@crawler.test").with("email.notify", "ops@rig.test");
    service.with("email.routes.acme.site", "example.com").with("email.routes.acme.to", "client@rig.test")
}

/// The folder holds, for each front end, one request not yet worked on and one reply not yet sent. It also holds a
/// route's mail to its client.
#[test]
fn the_waiting_requests_of_format_4_are_answered() {
    let (telegram, rig, api) = (Telegram::start(), MailRig::start(), Api::new());
    let service = with_a_route(rig.configure(api.configure(telegram.configure(Service::new()))));
    let (hooks, service) = receive_webhooks(service);
    let service = with_data_of("data-format-4.zip", service).with("web.keep_hours", 1_000_000).started();
    service.wait_until_idle();

    let (to_the_crawl, to_the_list) = (telegram.reply(), telegram.reply());
    assert_says(&to_the_crawl.text, "example.com has 2 problems to fix");
    assert_says(&to_the_list.text, "Total links: 24\n");
    telegram.press(USER, &to_the_crawl, "Ignore 1");
    assert_says(&telegram.reply().text, "1 problem is left");

    let mut totals = [(); 2].map(|()| body(&rig.reply(SAM)).lines().nth(1).unwrap().to_owned());
    totals.sort();
    assert_eq!(totals, ["Total links: 31", "Total links: 32"]);
    assert_says(&rig.reply("client@rig.test").subject().unwrap(), "example.com has 1 problem to fix");
    let next_week = weekly("example.com", 0..4);
    rig.send(mail_rig::mail("noreply@crawler.test", "").attachment("text/csv", "2026-11-08.csv", next_week));
    assert_says(&body(&rig.reply("client@rig.test")), "since 1 Nov");

    assert_tasks_are_carried_on(&api, &hooks, [34, 9000], web::request(33));
}

/// A key's site has two crawls with Search Console's table, two backlink exports, a redirect check with its map, and an
/// old host, a section and a rule. The folder also holds what that release showed of the site.
#[test]
fn a_site_of_format_4_shows_all_that_it_showed() {
    for has_cache in [true, false] {
        let api = Api::new();
        let service = with_data_of("data-format-4.zip", api.configure(Service::new()));
        if !has_cache {
            change(&service, "DELETE FROM figures");
        }
        let service = service.started();
        let site = api.get("/sites/example.com").json;
        assert_shows_as_released(&site, &service);
        let holds: Vec<&Value> = site["series"].as_array().unwrap().iter().map(|series| &series["holds"]).collect();
        assert_eq!(holds, ["links", "backlinks", "redirect_check"]);
        assert!(site["series"][0]["causes"][0]["clicks"].as_u64() > Some(0));
        for (key, value) in [("old", "old.example.net"), ("sections", "/shop/*"), ("rules", "broken /shop/sold-out/")] {
            assert_eq!(site[key], json!([value]));
        }
        let kept_crawl = &api.get("/sites/example.com/report").json["reports"][0];
        assert_eq!([&kept_crawl["total_links"], &kept_crawl["since"]["total_links"]], [208, 225]);

        let since = |path: &str| {
            let later = Form::new().part("file", web::file("2026-11-15.csv", fixture(path)));
            api.count(later).json["reports"][0]["since"].take()
        };
        assert_eq!(since("moves/backlinks/november.csv")["backlinks"]["gained"], 2);
        assert_eq!(since("moves/old-urls/list-crawl.csv")["progress"]["not_redirected"]["open"], 2);
    }
}

/// Checks that a folder's two tasks were posted to the webhook, and that their CSVs have these numbers of rows.
/// `first_request` was sent with the `Idempotency-Key` "first", so sending it again must give one of those tasks.
fn assert_tasks_are_carried_on(api: &Api, hooks: &Mutex<web::Hooks>, expected_rows: [usize; 2], first_request: String) {
    let posted: Vec<Value> = hooks.lock().unwrap().calls.iter().map(|(_, body)| body.parse().unwrap()).collect();
    let csv = |task: &Value| api.get(&format!("{}?format=csv", task["_links"]["signed"].as_str().unwrap()));
    let mut rows: Vec<usize> = posted.iter().map(|task| text(&csv(task).bytes).lines().count() - 1).collect();
    rows.sort_unstable();
    assert_eq!(rows, expected_rows);
    let repeated = api.post().header("Idempotency-Key", "first").body(first_request).answer();
    assert!(posted.iter().any(|task| task["task_id"] == repeated.json["task_id"]));
}

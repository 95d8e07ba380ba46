//! History loses nothing to a full store, a wrong clock or damage, and keeps nothing of a site that is forgotten.

use axum::http::Method;
use reqwest::multipart::Form;
use serde_json::{Value, json};
use sqlx::{ConnectOptions, Executor};

use crate::support::service::Service;
use crate::support::telegram::Telegram;
use crate::support::web::*;
use crate::support::*;

fn export(host: &str, name: &str, broken: usize) -> Form {
    Form::new().part("file", file(name, weekly(host, 0..broken)))
}

/// Returns the total links of each entry, the latest first.
fn entries(api: &Api, host: &str) -> Vec<Value> {
    let site = api.get(&format!("/sites/{host}")).json;
    site["series"][0]["entries"].as_array().into_iter().flatten().map(|entry| entry["total_links"].clone()).collect()
}

#[test]
fn forgetting_a_site_ends_its_links_and_deletes_its_results_and_files() {
    let (api, service) = Api::with_service();
    let tasks = [export("client.example", "a.csv", 1), export("client.example", "b.csv", 2).text("remember", "no")];
    let tasks = tasks.map(|form| api.count(form));
    let other = api.count(export("example.com", "a.csv", 1));
    assert_eq!(api.without_key(Method::DELETE, "/sites/client.example").bearer_auth(KEY).answer().status, 204);
    for link in tasks.iter().flat_map(|task| [task.link("result"), task.link("signed")]) {
        assert_eq!(api.get(&link).error(), (404, "not_found"));
    }
    assert_eq!(api.get(&other.link("signed")).status, 200);
    eventually("no trace", || (!service.has_stored("client.example")).then_some(()));
}

#[test]
fn after_forget_a_bots_report_is_gone_and_a_question_stores_nothing() {
    let (api, telegram) = (Api::new(), Telegram::start());
    let _service = api.configure(telegram.configure(Service::new())).with("web.public_url", &api.url).started();
    telegram.send(json!({"document": telegram.document("a.csv", weekly("example.com", 0..2))}));
    let reply = telegram.reply().fields["text"].as_str().unwrap().to_owned();
    let path: String =
        reply[reply.find("/reports/").unwrap()..].chars().take_while(|c| !"\"< \n".contains(*c)).collect();
    assert_eq!(api.get(&path).status, 200);
    assert_says(&telegram.ask(json!({"text": "/forget example.com"})), "Deleted all");
    assert_eq!(api.get(&path).status, 404);
    assert!(!telegram.ask(json!({"text": "links to: /gone-0"})).contains("1 link"));
    assert_says(&telegram.ask(json!({"text": "/history"})), "Nothing is remembered");
}

#[test]
fn a_busy_site_pushes_out_only_its_own_entries_and_a_latest_crawl_never_goes() {
    let api = Api::new();
    let _service = api.configure(Service::new()).with("history.entries_per_owner", 3).started();
    api.count(export("quiet.example", "2026-10-01.csv", 1));
    for day in 1..=4 {
        api.count(export("busy.example", &format!("2026-11-0{day}.csv"), day));
    }
    assert_eq!([entries(&api, "quiet.example"), entries(&api, "busy.example")], [vec![2], vec![5, 4]]);
    api.count(export("third.example", "a.csv", 1));
    assert_says(&api.count(export("fourth.example", "a.csv", 1)).json["notes"], "full, so this file is not remembered");
    let all = ["quiet", "busy", "third", "fourth"].map(|name| entries(&api, &format!("{name}.example")).len());
    assert_eq!(all, [1, 1, 1, 0]);
}

#[test]
fn rules_count_towards_the_cap() {
    let api = Api::new();
    let _service = api.configure(Service::new()).with("history.bytes_per_owner", 5000).started();
    api.count(export("example.com", "a.csv", 1).text("accept", "broken /gone-0"));
    let long_rule = format!("broken /{}", "x".repeat(5000));
    let refused = api.count(export("example.com", "b.csv", 2).text("accept", long_rule));
    assert_says(&refused.json["notes"], "its rules hold for this reply alone");
    assert_eq!(api.get("/sites/example.com").json["rules"], json!(["broken /gone-0"]));
    assert_eq!(entries(&api, "example.com"), [2]);
}

#[test]
fn a_clock_that_is_wrong_for_a_while_deletes_nothing_and_leaves_no_entry_in_the_future() {
    let api = Api::new();
    let mut service = api.configure(Service::new()).with("history.keep_days", 300);
    service.set_clock_ahead(0);
    service.start();
    api.count(export("example.com", "a.csv", 1).text("accept", "broken /gone-0"));
    service.set_clock_ahead(365);
    service.wait_for_log("the clock has jumped", 1);
    api.count(export("example.com", "b.csv", 2));
    service.set_clock_ahead(0);
    service.wait_for_log("stored by a wrong clock", 1);
    api.count(export("example.com", "c.csv", 3));
    assert_eq!(entries(&api, "example.com"), [4, 3, 2]);
    assert_eq!(api.get("/sites/example.com").json["rules"], json!(["broken /gone-0"]));

    // A time that has held for a day is believed, also across a restart.
    service.kill();
    service.set_clock_ahead(365);
    service.start();
    service.wait_for_log("the clock has jumped", 3);
    assert_eq!(entries(&api, "example.com").len(), 3);
    service.set_clock_ahead(367);
    service.wait_for_log("deleted history older than", 1);
    assert_eq!(api.get("/sites/example.com").status, 404);
}

#[test]
fn a_damaged_entry_costs_one_comparison_and_nothing_else() {
    let (api, service) = Api::with_service();
    api.count(export("example.com", "2026-11-01.csv", 1));
    let database = sqlx::sqlite::SqliteConnectOptions::new().filename(service.data().join("queue.sqlite"));
    let damage = "UPDATE facts SET bytes = unhex(hex(substr(bytes, 1, 40)) || '00FF00' || hex(substr(bytes, 44)));
                  UPDATE kept_files SET bytes = substr(bytes, 1, 60); DELETE FROM figures";
    RUNTIME.block_on(async { database.connect().await.unwrap().execute(damage).await.unwrap() });
    assert_eq!(api.get("/sites/example.com").json["series"][0]["entries"][0]["damaged"], true);
    assert_eq!(api.get("/sites/example.com/report").error(), (404, "not_found"));

    let next = api.count(export("example.com", "2026-11-08.csv", 2)).json["reports"][0].take();
    assert_eq!([&next["total_links"], &next["since"]], [&json!(3), &Value::Null]);
    assert_says(&next["notes"], "could not be compared");
    let later = api.count(export("example.com", "2026-11-15.csv", 2)).json["reports"][0].take();
    assert_eq!(later["since"]["observed_at"], "2026-11-08");
}

#[test]
fn a_team_and_a_member_who_leaves_it_both_keep_what_the_member_sent() {
    let api = Api::new();
    let mut service = api.configure(Service::new()).with("teams.agency.members", "key:ci,key:other").started();
    api.count(export("example.com", "a.csv", 1).text("accept", "broken /gone-0"));
    service.kill();
    let _service = service.with("teams.agency.members", "key:other").started();
    let rules_of = |key: &str| {
        let site = api.without_key(Method::GET, "/sites/example.com").bearer_auth(key).answer().json;
        site["series"][0].is_object().then(|| site["rules"].clone())
    };
    for key in [KEY, OTHER_KEY] {
        assert_eq!(rules_of(key), Some(json!(["broken /gone-0"])));
    }
    api.without_key(Method::DELETE, "/sites/example.com").bearer_auth(KEY).answer();
    assert_eq!([rules_of(KEY).is_some(), rules_of(OTHER_KEY).is_some()], [false, true]);
}

//! A site's latest crawl, backlink export and Search Console table stay after their requests have expired.

use axum::http::Method;
use reqwest::multipart::Form;
use serde_json::{Value, json};
use sqlx::ConnectOptions;

use crate::support::service::Service;
use crate::support::web::*;
use crate::support::*;

const REPORT: &str = "/sites/example.com/report";

fn files(names: &[&str]) -> Form {
    names.iter().fold(Form::new(), |form, name| form.part("file", file(name, fixture(&format!("weeks/{name}")))))
}

fn week(day: u8, broken: usize) -> Form {
    Form::new().part("file", file(&format!("2026-11-{day:02}.csv"), weekly("example.com", 0..broken)))
}

#[test]
fn the_report_and_its_downloads_outlive_the_task_and_come_along_in_a_backup() {
    let api = Api::new();
    let mut service = api.configure(Service::new());
    service.set_clock_ahead(0);
    service.start();
    let task = api.count(files(&["week1.csv", "backlinks.csv", "search-console.csv"]).text("old", "gone.example.net"));
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("copy");
    assert!(service.run(&["backup", copy.to_str().unwrap()]).status.success());
    service.kill();
    service.set_clock_ahead(2);
    let _service = service.with("data_dir", copy.display()).started();

    assert_eq!(api.get(&task.link("result")).status, 404);
    let kept = api.get(REPORT).json["reports"].take();
    assert_eq!(kept.as_array().unwrap().len(), 1);
    for key in ["total_links", "issues", "causes", "links", "structure"] {
        assert_eq!(kept[0][key], task.json["reports"][0][key], "{key}");
    }
    assert_says(&kept[0]["notes"], "latest crawl");
    assert_eq!(text(&api.get(&format!("{REPORT}?format=csv")).bytes).lines().count(), 226);
    assert_says(&text(&api.get(&format!("{REPORT}?format=html")).bytes), "/shop/sold-out/");
    assert_eq!(api.without_key(Method::GET, REPORT).bearer_auth(OTHER_KEY).answer().error(), (404, "not_found"));
    assert_eq!(api.get("/sites/example.com").json["series"].as_array().unwrap().len(), 2);
}

#[test]
fn only_a_newer_whole_crawl_replaces_the_kept_one() {
    let (api, _service) = Api::with_service();
    let kept_links = || api.get(REPORT).json["reports"][0]["total_links"].clone();
    api.count(week(1, 9).text("remember", "no"));
    assert_eq!(api.get(REPORT).error(), (404, "not_found"));
    api.count(week(8, 2));
    api.count(week(1, 1));
    api.count(week(15, 7).text("remember", "no"));
    api.count(Form::new().part("file", file("4xx.csv", crawl("H,~/,~/gone,404,"))));
    assert_eq!(kept_links(), 3);
    assert_eq!(api.get(REPORT).json["reports"][0]["since"]["observed_at"], "2026-11-01");
    api.count(week(15, 4));
    assert_eq!(kept_links(), 5);

    let site = api.get("/sites/example.com").json;
    let entries = site["series"].as_array().unwrap().iter().flat_map(|series| series["entries"].as_array().unwrap());
    let [kept] = entries.filter(|entry| entry["kept"] == true).collect::<Vec<&Value>>()[..] else { panic!("{site}") };
    let entry = format!("/sites/example.com/entries/{}", kept["id"]);
    assert_eq!(api.without_key(Method::DELETE, &entry).bearer_auth(KEY).answer().status, 204);
    assert_eq!(api.get(REPORT).error(), (404, "not_found"));
}

#[test]
fn a_crawl_is_kept_without_the_other_sites_files_that_came_with_it() {
    let (api, _service) = Api::with_service();
    let [own, other] = ["example.com", "other.example"].map(|host| weekly(host, 0..2));
    let archive = zipped(&[("a/links.csv", other.as_bytes()), ("b/links.csv", own.as_bytes())]);
    api.count(Form::new().part("file", file("clients.zip", archive)));
    let report = api.get(REPORT);
    assert_eq!(report.json["reports"][0]["input"]["name"], "clients.zip/b/links.csv");
    assert!(!text(&report.bytes).contains("other.example"));
}

#[test]
fn a_search_console_table_sent_alone_ranks_later_crawls_for_ninety_days_and_raises_nothing() {
    let api = Api::new();
    let mut service = api.configure(Service::new());
    service.set_clock_ahead(0);
    service.start();
    let alone = api.count(files(&["search-console.csv"])).json;
    assert_eq!([&alone["status"], &alone["reports"]], [&json!("done"), &json!([])]);
    assert_says(&alone["notes"], "I keep this Search Console table");
    assert_eq!(api.get("/sites").json["sites"], json!([]));

    service.set_clock_ahead(89);
    let ranked = api.count(files(&["week1.csv"])).json["reports"][0].take();
    let first = issues(&ranked, "broken")[0];
    assert_eq!([&first["url"], &first["clicks"]], [&json!("https://example.com/shop/sold-out/"), &json!(900)]);
    assert!(issues(&ranked, "orphan_pages").is_empty() && issues(&ranked, "underlinked_pages").is_empty());
    assert_says(&ranked["notes"], "Search Console table of 20");
    service.set_clock_ahead(91);
    assert_eq!(issues(&api.count(files(&["week2.csv"])).json["reports"][0], "broken")[0]["clicks"], Value::Null);
}

#[test]
fn the_task_of_a_search_console_table_has_no_files_and_is_forgotten_with_its_site() {
    let (api, _service) = Api::with_service();
    let signed = api.count(files(&["search-console.csv"])).link("signed");
    assert_eq!(api.get(&format!("{signed}?format=csv")).error(), (404, "not_found"));
    assert_eq!(api.get(&signed.replace("/results/", "/reports/")).status, 404);
    assert_eq!(api.get(&signed).status, 200);
    assert_eq!(api.without_key(Method::DELETE, "/sites/example.com").bearer_auth(KEY).answer().status, 204);
    assert_eq!(api.get(&signed).status, 404);
}

#[test]
fn many_crawls_share_one_copy_of_their_search_console_table_in_memory_and_on_disk() {
    let api = Api::new();
    let service = api.configure(Service::new()).with("limits.memory_bytes", 12 << 20).started();
    let stored_tables = || {
        let database = sqlx::sqlite::SqliteConnectOptions::new().filename(service.data().join("queue.sqlite"));
        let count = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM clicks");
        RUNTIME.block_on(async { count.fetch_one(&mut database.connect().await.unwrap()).await.unwrap() })
    };
    let rows: String = (1..=8000).map(|page| format!("https://example.com/p{page},{page},9000\n")).collect();
    let mut members = vec![("pages.csv".to_owned(), format!("Top pages,Clicks,Impressions\n{rows}"))];
    members.extend((1..=40).map(|page| (format!("{page:02}.csv"), crawl(&format!("H,~/p{page},~/gone,404,")))));
    let members: Vec<(&str, &[u8])> = members.iter().map(|(name, text)| (name.as_str(), text.as_bytes())).collect();
    let task = api.count(Form::new().part("file", file("all.zip", zipped(&members))));
    assert_eq!(task.json["status"], "done", "{}", task.json);
    assert_eq!(stored_tables(), 1);

    // The first entry brought the table, and the others still need it.
    let first = &api.get("/sites/example.com").json["series"][0]["entries"][39];
    let entry = format!("/sites/example.com/entries/{}", first["id"]);
    assert_eq!(api.without_key(Method::DELETE, &entry).bearer_auth(KEY).answer().status, 204);
    assert_eq!(api.get("/sites/example.com").json["series"][0]["causes"][0]["clicks"], 40);

    // A later crawl is ranked by the kept table, and shares the same copy.
    let later = api.count(Form::new().part("file", file("later.csv", crawl("H,~/p7000,~/gone,404,"))));
    assert!(later.json["reports"][0]["since"].is_object());
    assert_eq!(api.get("/sites/example.com").json["series"][0]["causes"][0]["clicks"], 7000);
    assert_eq!(stored_tables(), 1);

    assert_eq!(api.without_key(Method::DELETE, "/sites/example.com").bearer_auth(KEY).answer().status, 204);
    assert_eq!(stored_tables(), 0);
}

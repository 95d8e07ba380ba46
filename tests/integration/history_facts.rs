//! Every figure of a site is worked out from its crawls and its rules as they are now, however they came to be so.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::Method;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use reqwest::multipart::Form;
use serde_json::{Value, json};

use crate::support::web::*;
use crate::support::*;

const RULES: [&str; 4] =
    ["broken /gone-0", "broken /gone-*", "* /gone-2 until 2026-11-03", "new_template_host casino.example.org"];

/// A blog of twelve posts. The bits of `state` give it broken links, an injected host, or a crawl that stops early.
fn blog(host: &str, state: u8) -> String {
    let has = |bit: u8| state & (1 << bit) != 0;
    let mut rows = "H,~/,https://known.example.net/,200,".to_owned();
    for post in 0..12 {
        rows += &format!("\nH,~/,~/blog/p{post}/,200,");
        if has(4) && has(5) && post > 2 {
            continue;
        }
        rows += &format!("\nH,~/blog/p{post}/,~/,200,");
        rows.extend((post < 3 && has(post)).then(|| format!("\nH,~/blog/p{post}/,~/gone-{post},404,")));
        rows.extend(has(3).then(|| format!("\nH,~/blog/p{post}/,https://casino.example.org/,200,")));
    }
    crawl(&rows).replace("example.com", host)
}

fn upload(host: &str, day: u8, state: u8) -> Form {
    Form::new().part("file", file(&format!("2026-11-0{day}.csv"), blog(host, state)))
}

/// Adds and removes rules as a site's page does.
fn change_rules(api: &Api, host: &str, added: &[&str], removed: &[&str]) {
    let page = |path: &str| api.without_key(Method::POST, path).header("X-Linktally-Page", "1");
    let signed_in = page("/page/session").body(KEY).answer();
    let cookie = signed_in.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    let changes = json!({"added": added, "removed": removed}).to_string();
    assert_eq!(page(&format!("/page/sites/{host}/rules")).header("Cookie", cookie).body(changes).answer().status, 204);
}

fn delete_day(api: &Api, host: &str, day: u8) {
    let site = api.get(&format!("/sites/{host}")).json;
    let entries = site["series"][0]["entries"].as_array().unwrap();
    let entry = entries.iter().find(|entry| entry["observed_at"] == format!("2026-11-0{day}")).unwrap();
    let path = format!("/sites/{host}/entries/{}", entry["id"]);
    assert_eq!(api.without_key(Method::DELETE, &path).bearer_auth(KEY).answer().status, 204);
}

/// Returns all that the API shows of a site, apart from its name and the details of how its entries were stored.
fn figures(api: &Api, host: &str) -> String {
    let mut series = api.get(&format!("/sites/{host}")).json["series"][0].take();
    for entry in series["entries"].as_array_mut().into_iter().flatten() {
        entry.as_object_mut().unwrap().retain(|key, _| !["id", "stored_at", "report", "kept"].contains(&key.as_str()));
    }
    let sites = api.get("/sites").json["sites"].take();
    let line = sites.as_array().unwrap().iter().find(|line| line["site"] == host);
    format!("{:#}", json!([line, series])).replace(host, "SITE")
}

#[derive(Debug, Clone)]
enum Step {
    /// The rule, if there is one, is added while the crawl waits or is being counted.
    Upload {
        day: u8,
        state: u8,
        rule: Option<usize>,
    },
    UploadWithRule {
        day: u8,
        state: u8,
        rule: usize,
    },
    Accept(usize),
    Undo(usize),
    /// Fetches another file of an earlier upload, which runs that request again.
    Download(usize),
    Delete(usize),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let (day, state, rule) = (1..7u8, 0..64u8, 0..RULES.len());
    let step = prop_oneof![
        3 => (day.clone(), state.clone(), prop::option::of(rule.clone())).prop_map(|(day, state, rule)| Step::Upload { day, state, rule }),
        2 => (day, state, rule.clone()).prop_map(|(day, state, rule)| Step::UploadWithRule { day, state, rule }),
        1 => rule.clone().prop_map(Step::Accept),
        2 => rule.prop_map(Step::Undo),
        2 => (0..9usize).prop_map(Step::Download),
        1 => (0..9usize).prop_map(Step::Delete),
    ];
    prop::collection::vec(step, 6..14)
}

#[test]
fn after_any_steps_the_figures_are_those_of_a_fresh_store_with_the_surviving_crawls_and_rules() {
    let (api, _service) = Api::with_service();
    let number = AtomicUsize::new(0);
    let config = Config {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&steps(), |steps| {
        let [used, fresh] = [(); 2].map(|()| format!("site-{}.example", number.fetch_add(1, Ordering::Relaxed)));
        let (mut crawls, mut rules, mut tasks) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
        for step in steps {
            match step {
                Step::Upload { day, .. } | Step::UploadWithRule { day, .. } if crawls.contains_key(&day) => {}
                Step::Upload { day, state, rule } => {
                    let accepted = api.post().multipart(upload(&used, day, state)).answer();
                    rule.iter().for_each(|rule| change_rules(&api, &used, &[RULES[*rule]], &[]));
                    tasks.push(api.result(&accepted));
                    crawls.insert(day, state);
                    rules.extend(rule);
                }
                Step::UploadWithRule { day, state, rule } => {
                    tasks.push(api.count(upload(&used, day, state).text("accept", RULES[rule])));
                    crawls.insert(day, state);
                    rules.insert(rule);
                }
                Step::Accept(rule) => {
                    change_rules(&api, &used, &[RULES[rule]], &[]);
                    rules.insert(rule);
                }
                Step::Undo(rule) => {
                    change_rules(&api, &used, &[], &[RULES[rule]]);
                    rules.remove(&rule);
                }
                Step::Download(task) => {
                    let Some(task) = tasks.get(task % tasks.len().max(1)) else { continue };
                    prop_assert_eq!(api.get(&(task.link("result") + "?format=csv")).status, 200);
                }
                Step::Delete(place) => {
                    let Some(day) = crawls.keys().nth(place % crawls.len().max(1)).copied() else { continue };
                    delete_day(&api, &used, day);
                    crawls.remove(&day);
                }
            }
        }
        change_rules(&api, &fresh, &rules.iter().map(|rule| RULES[*rule]).collect::<Vec<&str>>(), &[]);
        for (day, state) in crawls {
            api.count(upload(&fresh, day, state));
        }
        prop_assert_eq!(figures(&api, &used), figures(&api, &fresh));
        Ok(())
    });
    outcome.unwrap();
}

fn errors_by_entry(api: &Api) -> Vec<Value> {
    let site = api.get("/sites/example.com").json;
    site["series"][0]["entries"].as_array().unwrap().iter().map(|entry| entry["open_errors"].clone()).collect()
}

#[test]
fn undoing_a_rule_changes_every_entry_alike() {
    let (api, _service) = Api::with_service();
    api.count(upload("example.com", 1, 0b011));
    change_rules(&api, "example.com", &["broken /gone-0"], &[]);
    api.count(upload("example.com", 2, 0b111));
    assert_eq!(errors_by_entry(&api), [2, 1]);
    change_rules(&api, "example.com", &[], &["broken /gone-0"]);
    assert_eq!(errors_by_entry(&api), [3, 2]);
    let issue = &api.get("/sites/example.com").json["series"][0]["issues"][0];
    assert_eq!([&issue["status"], &issue["pages"]], [404, 1]);
    delete_day(&api, "example.com", 2);
    assert_eq!([&api.get("/sites").json["sites"][0]["errors"], &errors_by_entry(&api)[0]], [2, 2]);
}

#[test]
fn the_list_describes_the_latest_whole_crawl_whatever_has_come_since() {
    let (api, _service) = Api::with_service();
    api.count(upload("example.com", 1, 0b111));
    let partial = api.count(upload("example.com", 2, 0b11_0000));
    assert_eq!(partial.json["reports"][0]["since"]["partial"], json!({"pages": 4, "before": 13}));
    api.count(Form::new().part("file", file("page.txt", "Domain: https://example.com/page\n/a")));
    api.count(Form::new().part("file", file("4xx.csv", crawl("H,~/,~/gone,404,"))));
    let line = &api.get("/sites").json["sites"][0];
    assert_eq!(
        [&line["observed_at"], &line["errors"], &line["partial"]],
        [&json!("2026-11-01"), &json!(3), &json!(true)]
    );

    let next = api.count(upload("example.com", 3, 0b111)).json["reports"][0]["since"].take();
    assert_eq!([&next["observed_at"], &next["problems"]["open"]], [&json!("2026-11-01"), &json!(3)]);
    api.count(upload("example.com", 4, 0b11_0000));
    let meant = api.count(upload("example.com", 5, 0b11_0000));
    assert_eq!(meant.json["reports"][0]["since"]["partial"], Value::Null);
    assert_eq!(api.get("/sites").json["sites"][0]["observed_at"], "2026-11-05");
}

#[test]
fn an_alert_about_a_host_stays_open_until_the_host_is_gone_or_accepted() {
    let (api, _service) = Api::with_service();
    let alerts = |day: u8, state: u8| {
        let since = api.count(upload("example.com", day, state)).json["reports"][0]["since"].take();
        ["alerts", "open_alerts", "ended_alerts"].map(|list| since[list].as_array().map_or(0, Vec::len))
    };
    let listed = || api.get("/sites").json["sites"][0]["alerts"].as_array().unwrap().len();
    alerts(1, 0);
    assert_eq!([alerts(2, 0b1000), alerts(3, 0b1000), alerts(4, 0b11_0000)], [[1, 0, 0], [0, 1, 0], [0, 1, 0]]);
    change_rules(&api, "example.com", &["* casino.example.org", "new_template_host"], &[]);
    assert_eq!(listed(), 1);
    change_rules(&api, "example.com", &[RULES[3]], &[]);
    assert_eq!(listed(), 0);
    change_rules(&api, "example.com", &[], &[RULES[3]]);
    assert_eq!([alerts(5, 0), alerts(6, 0)], [[0, 0, 1], [0, 0, 0]]);
    assert_eq!(listed(), 0);
}

#[test]
fn sites_that_need_attention_come_first() {
    let (api, _service) = Api::with_service();
    for (host, state) in [("a.example", 0), ("b.example", 0b1), ("c.example", 0b11_0000), ("d.example", 0b1000)] {
        api.count(upload(host, 1, 0));
        api.count(upload(host, 2, state));
    }
    let sites = api.get("/sites").json["sites"].take();
    let order: Vec<&Value> = sites.as_array().unwrap().iter().map(|line| &line["site"]).collect();
    assert_eq!(order, ["d.example", "c.example", "b.example", "a.example"]);
}

#[test]
fn a_cause_with_more_issues_than_a_sites_page_lists_can_be_accepted() {
    let (api, _service) = Api::with_service();
    api.count(Form::new().part("file", file("a.csv", weekly("example.com", 0..21_000))));
    let series = api.get("/sites/example.com").json["series"][0].take();
    assert_eq!(series["issues_left_out"], 1000);
    let rules = series["causes"][0]["rules"].as_array().unwrap().iter().map(|rule| rule.as_str().unwrap());
    change_rules(&api, "example.com", &rules.collect::<Vec<&str>>(), &[]);
    assert_eq!(api.get("/sites").json["sites"][0]["errors"], 0);
}

#[test]
fn a_large_site_raises_the_same_alerts_in_history_as_in_compare() {
    const PAGES: usize = 30_000;
    let site = |is_changed: bool| {
        let mut rows = "H,~/,https://known.example.net/,200,\nH,~/,~/prices/,200,\nH,~/prices/,~/,200,".to_owned();
        for page in (0..PAGES).filter(|page| !is_changed || page % 100 != 0) {
            let folder = ["old", "news"].get(page % 100).unwrap_or(&"blog");
            // Addresses that do not repeat make an entry as large as a real site's.
            let url = format!("~/{folder}/{:032x}", xxhash_rust::xxh3::xxh3_128(&page.to_le_bytes()));
            rows += &format!("\nH,~/,{url},200,\nH,{url},~/,200,");
            rows.extend((!is_changed).then(|| format!("\nH,{url},~/prices/,200,")));
            rows.extend(
                (is_changed && *folder == "news").then(|| format!("\nH,{url},https://casino.example.org/,200,")),
            );
        }
        crawl(&rows)
    };
    let (api, _service) = Api::with_service();
    let send =
        |name: &str, export: &str| api.count(Form::new().part("file", file(name, export)).text("summary", "yes"));
    let [before, after] = [site(false), site(true)];
    send("2026-11-01.csv", &before);
    let alerts = send("2026-11-08.csv", &after).json["reports"][0]["since"]["alerts"].take();
    let names: Vec<&Value> = alerts.as_array().unwrap().iter().map(|alert| &alert["alert"]).collect();
    assert_eq!(names, ["new_template_host", "pages_gone", "inlinks_lost"]);
    assert_eq!(alerts, compared(&before, &after)["alerts"]);
}

//! The buttons under a reply in a chat.

use serde_json::{Value, json};

use crate::support::service::Service;
use crate::support::telegram::{Call, Telegram, USER};
use crate::support::*;

fn week(telegram: &Telegram, name: &str) -> Call {
    telegram
        .send(json!({"document": telegram.document(&format!("{name}.csv"), fixture(&format!("weeks/{name}.csv")))}));
    telegram.reply()
}

fn labels(reply: &Call) -> Vec<Vec<&str>> {
    fn of_row(row: &Value) -> Vec<&str> {
        row.as_array().unwrap().iter().map(|button| button["text"].as_str().unwrap()).collect()
    }
    reply.fields["reply_markup"]["inline_keyboard"].as_array().unwrap().iter().map(of_row).collect()
}

#[test]
fn a_tap_gets_one_short_message_or_one_file() {
    let (telegram, service) = Telegram::with_service();
    let report = week(&telegram, "week1");
    assert_eq!(labels(&report), [["Report", "Tickets", "Excel"], ["Ignore 1", "Ignore 2", "Ignore 3"]]);
    service.wait_until_idle();
    telegram.world().calls.clear();

    telegram.press(USER, &report, "Ignore 2");
    let ignored = telegram.reply();
    assert_eq!(ignored.text, "Ignoring the broken link to /shop/sold-out/ from now on. 2 problems are left.");
    telegram.press(USER, &report, "Ignore 2");
    assert_says(&telegram.reply().text, "already ignored");
    telegram.press(USER, &ignored, "Undo");
    assert_eq!(telegram.reply().text, "No longer ignoring the broken link to /shop/sold-out/.");
    telegram.press(USER, &report, "Tickets");
    assert_says(&text(&telegram.next("SendDocument").file.unwrap().1), "/shop/sold-out/");
    assert_says(&telegram.ask(json!({"text": "/to gone.example.net"})), "3 links on 3 pages");
    service.wait_until_idle();
    let sent =
        ["SendMessage", "SendDocument", "SendMediaGroup", "SendPhoto"].map(|method| telegram.calls(method).len());
    assert_eq!(sent, [0; 4]);
    assert!(!telegram.ask(json!({"text": "/history example.com"})).contains("sold-out"));
}

#[test]
fn a_download_does_not_bring_back_a_rule_of_its_request_that_was_ended() {
    let (telegram, _service) = Telegram::with_service();
    telegram.send(json!({"document": telegram.document("a.csv", weekly("example.com", 0..2)), "caption": "accept: broken /gone-0"}));
    let report = telegram.reply();
    telegram.ask(json!({"text": "accept: none"}));
    telegram.press(USER, &report, "Tickets");
    assert_says(&text(&telegram.next("SendDocument").file.unwrap().1), "/gone-0");
    assert!(!telegram.ask(json!({"text": "/history example.com"})).contains("gone-0"));
}

#[test]
fn buttons_outlive_their_request_on_the_sites_kept_crawl() {
    let telegram = Telegram::start();
    let _service = telegram.configure(Service::new()).with("keep_minutes", 0).started();
    week(&telegram, "week1");
    let report = week(&telegram, "week2");
    telegram.ask(json!({"document": telegram.document("a.csv", weekly("other.example", 0..1))}));
    telegram.press(USER, &report, "That's ours");
    assert_says(&telegram.reply().text, "casino.example.org are yours");
    telegram.press(USER, &report, "Ignore 1");
    assert_says(&telegram.reply().text, "Ignoring the");
    telegram.world().calls.clear();
    telegram.press(USER, &report, "Excel");
    assert_says(&telegram.reply().text, "from the latest export for example.com");
    assert!(telegram.next("SendDocument").file.unwrap().0.ends_with(".xlsx"));

    telegram.say("/history");
    let overview = telegram.reply();
    assert!(!overview.text.contains("casino"), "{}", overview.text);
    telegram.press(USER, &overview, "other.example");
    let latest = telegram.reply();
    assert!(latest.text.starts_with("other.example has 1 problem"), "{}", latest.text);
    telegram.press(USER, &latest, "Ignore 1");
    assert_says(&telegram.reply().text, "/gone-0");
}

#[test]
fn a_long_overview_has_a_button_for_the_rest() {
    let (telegram, _service) = Telegram::with_service();
    let crawls: Vec<(String, String)> =
        (0..13).map(|site| (format!("{site}.csv"), weekly(&format!("site{site}.example"), 0..1))).collect();
    let members: Vec<(&str, &[u8])> = crawls.iter().map(|(name, crawl)| (name.as_str(), crawl.as_bytes())).collect();
    telegram.ask(json!({"document": telegram.document("a.zip", zipped(&members))}));
    telegram.say("/history");
    let overview =
        std::iter::repeat_with(|| telegram.reply()).find(|reply| reply.text.starts_with("13 sites")).unwrap();
    assert_eq!(labels(&overview).concat().len(), 12);
    telegram.press(USER, &overview, "Show all");
    assert_eq!(labels(&telegram.reply()).concat().len(), 13);
}

#[test]
fn another_scope_is_offered_only_where_it_changes_the_count() {
    let (telegram, _service) = Telegram::with_service();
    for (link, scopes) in [
        ("https://other.example/", &[][..]),
        ("https://www.example.com/", &["With and without www"]),
        ("https://docs.example.com/", &["All subdomains"]),
    ] {
        telegram.say(&format!("example.com\n/a\n{link}"));
        assert_eq!(labels(&telegram.reply())[1..].concat(), scopes);
    }
}

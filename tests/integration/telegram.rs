//! Requests and replies by Telegram.

mod buttons;

use serde_json::json;

use crate::support::service::Service;
use crate::support::telegram::{Telegram, USER};
use crate::support::*;

#[test]
fn a_list_is_answered_with_counts_and_verdicts() {
    let (telegram, _service) = Telegram::with_service();
    let id = telegram.say(FIVE_LINKS);
    let reply = telegram.reply();
    assert!(reply.text.starts_with(FIVE_COUNTS));
    assert_eq!(reply.fields["reply_parameters"], json!({"message_id": id, "allow_sending_without_reply": true}));
    assert_eq!(reply.fields["link_preview_options"]["is_disabled"], true);
    insta::assert_snapshot!("telegram_html", reply.fields["text"].as_str().unwrap());
    assert_says(&telegram.next("SetMyCommands").fields, "\"help\"");
}

#[test]
fn a_long_breakdown_comes_whole_as_a_file_with_a_chart() {
    let (telegram, _service) = Telegram::with_service();
    let links = "https://example.com/a\n".repeat(300) + &"https://example.net/\n".repeat(100);
    let reply = telegram.ask(json!({"document": telegram.document("../<b>.txt", links), "caption": "example.com"}));
    assert_says(&reply, "Total links: 400\nInternal links: 300");
    let (name, csv) = telegram.next("SendDocument").file.unwrap();
    assert!(name.starts_with("example.com-20") && name.ends_with("-links.csv"), "{name}");
    assert_eq!(text(&csv).lines().count(), 401);

    let photo = std::io::Cursor::new(telegram.next("SendPhoto").file.unwrap().1);
    let mut chart = png::Decoder::new(photo).read_info().unwrap();
    let mut pixels = vec![0; chart.output_buffer_size().unwrap()];
    let row_bytes = chart.next_frame(&mut pixels).unwrap().line_size;
    let red = |x: usize, y: usize| pixels[y * row_bytes + 3 * x];
    assert_eq!((40..760).filter(|x| red(*x, 140) == 0).count(), 720 * 3 / 4);
    assert!((40..200).any(|x| red(x, 50) < 100), "the title is not drawn");
}

#[test]
fn a_breakdown_that_is_too_big_is_zipped_and_then_left_to_count() {
    let telegram = Telegram::start();
    let _service = telegram.configure(Service::new()).with("telegram.attachment_bytes", 5000).started();
    telegram.ask(json!({"document": telegram.document("a.txt", list(150))}));
    assert!(telegram.next("SendDocument").file.unwrap().0.ends_with("-links.csv.zip"));
    let reply = telegram.ask(json!({"document": telegram.document("a.txt", list(5000))}));
    assert_says(&reply, "Total links: 5000");
    assert_says(&reply, "linktally count FILE --domain example.com --format csv");
}

#[test]
fn bad_input_is_told_what_to_send() {
    let (telegram, _service) = Telegram::with_service();
    for (message, words) in [
        (json!({"text": "/start"}), "example.com\n/about"),
        (json!({"text": "example.com"}), "I don't crawl sites"),
        (json!({"text": "hello there"}), "Hello! Send me"),
        (json!({"text": "help"}), "In Screaming Frog"),
        (json!({"text": "Thanks!"}), "welcome"),
        (json!({"text": "show me the broken links"}), "I only understand a few commands"),
        (json!({"text": "/invite 99"}), "I don't know the command /invite"),
        (json!({"text": "https://example.com/pricing"}), "a saved page"),
        (json!({"text": "/a/"}), "as the first line or the caption."),
        (json!({"text": "example.com\nscope: all\n/a"}), "not a scope"),
        (json!({"photo": [{"file_id": "p"}]}), "as a file"),
        (json!({"voice": {"file_id": "v"}}), "voice note"),
        (json!({"document": telegram.document("a.zip", b"PK\x03\x04junk")}), "corrupt"),
        (json!({"document": {"file_id": "big", "file_size": 30_000_000}}), "Zip the file"),
        (json!({"document": telegram.document("size unknown", vec![b'a'; 21 << 20])}), "Zip the file"),
    ] {
        assert_says(&telegram.ask(message), words);
    }
}

#[test]
fn users_text_stays_text() {
    let (telegram, _service) = Telegram::with_service();
    telegram.say("example.com\n/about\njavascript:alert(1)\n/a&amp;</pre>\nsay /start or <b>this</b> `now`");
    let reply = telegram.reply();
    assert_says(&reply.text, "/a&amp;</pre>");
    let html = reply.fields["text"].as_str().unwrap().replace("pre>", "code>");
    let outside: String = html.split("<code>").map(|piece| piece.rsplit("</code>").next().unwrap()).collect();
    assert!(!["/about", "javascript:alert", "/start"].iter().any(|live| outside.contains(live)), "{outside}");
}

#[test]
fn a_stranger_is_told_their_id_once() {
    let telegram = Telegram::start();
    let service = telegram.configure(Service::new()).with("telegram.allow", "").started();
    for _ in 0..5 {
        telegram.say_as(777, FIVE_LINKS);
    }
    assert_says(&telegram.reply().text, "777");
    telegram.wait_until_confirmed();
    service.wait_until_idle();
    // The minute may have turned.
    assert!(telegram.calls("SendMessage").len() <= 1);
}

#[test]
fn buttons_work_across_a_restart_for_those_allowed_until_they_expire() {
    let telegram = Telegram::start();
    let mut service = telegram.configure(Service::new()).with("telegram.allow", format!("5, {USER}")).started();
    telegram.send(json!({"document": telegram.document("a.txt", fixture("cases/wrong-host.txt"))}));
    let first = telegram.reply();
    service.stop_with("TERM");
    service.start();
    telegram.press(777, &first, "without www");
    assert_says(&telegram.next("AnswerCallbackQuery").fields, "777");
    telegram.press(USER, &first, "Count for www.example.com");
    assert_says(&telegram.reply().text, "Domain name: www.example.com");
    telegram.press(USER, &first, "without www");
    let wider = telegram.reply();
    assert_says(&wider.text, "Internal links: 3");
    assert!(!wider.fields["reply_markup"].to_string().contains("subdomains"));
    telegram.press(USER, &wider, "Report");
    assert_says(&text(&telegram.next("SendDocument").file.unwrap().1), "ith and without www");

    service.stop_with("INT");
    let service = service.with("keep_minutes", 0).started();
    telegram.press(USER, &first, "Excel");
    assert_says(&telegram.reply().text, "expired");
    eventually("the payloads to go", || (!service.has_stored("www.example.com")).then_some(()));
}

#[test]
fn the_problems_that_are_shown_are_numbered_without_a_gap() {
    let (telegram, _service) = Telegram::with_service();
    let long = "a-long-name-".repeat(8);
    let first = "H,~/,~/a,200,\nH,~/a,~/,200,\nH,~/,~/spreads,404,\n";
    let new: String = (1..=4).map(|number| format!("H,~/{long}{number},~/{number}{long},404,\n")).collect();
    telegram.ask(json!({"document": telegram.document("2026-01-05.csv", crawl(first))}));
    let second = crawl(&format!("{first}H,~/a,~/spreads,404,\n{new}"));
    telegram.send(json!({"document": telegram.document("2026-01-12.csv", second)}));
    let reply = telegram.reply();
    let (shown, folded) = reply.fields["text"].as_str().unwrap().split_once("<blockquote expandable>").unwrap();
    assert!(shown.contains("1. ") && !shown.contains("5. "), "{shown}");
    ["Worse since 5 Jan", "5. "].iter().for_each(|words| assert_says(&folded, words));
}

#[test]
fn a_whole_crawl_shows_one_screen_and_folds_the_rest() {
    let (telegram, _service) = Telegram::with_service();
    let long = format!("example.com/{}/", "a-long-name-".repeat(8));
    let crawl = text(&fixture("audit/crawl.csv")).replace("example.com/blog/", &long).replace("example.net/", &long);
    telegram.send(json!({"document": telegram.document("crawl.csv", crawl), "caption": "old: gone.example.org"}));
    let reply = telegram.reply();
    let (shown, folded) = reply.fields["text"].as_str().unwrap().split_once("<blockquote expandable>").unwrap();
    let shown: String = shown.split('<').map(|piece| piece.rsplit('>').next().unwrap()).collect();
    assert!(shown.chars().count() <= 1200, "{shown}");
    assert!(
        shown.starts_with("example.com has 8 problems to fix, starting with a broken link.\n\nDomain name:"),
        "{shown}"
    );
    assert_says(&shown, "Internal links: 37 (76%)\nExternal links: 12 (24%)\n\nFix first\n1. Broken link to ");
    ["Fix first", "one edit to a template", "never checked"].iter().for_each(|words| assert_says(&shown, words));
    ["Then fix", "Structure", "Top external hosts"].iter().for_each(|words| assert_says(&folded, words));
    for ending in ["-links.csv", "-issues.csv", "-fix-list.csv"] {
        assert!(telegram.next("SendDocument").file.unwrap().0.ends_with(ending));
    }
}

#[test]
fn a_summary_comes_without_the_links() {
    let (telegram, service) = Telegram::with_service();
    let reply = telegram.ask(json!({"text": format!("summary: yes\n{}", list(100))}));
    service.wait_until_idle();
    assert_says(&reply, "Total links: 100");
    assert!(telegram.calls("SendDocument").is_empty());
}

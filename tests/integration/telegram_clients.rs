//! Messages as Telegram's clients deliver them.

use serde_json::json;

use crate::support::service::Service;
use crate::support::telegram::{Telegram, USER};
use crate::support::*;

fn long_part() -> String {
    format!("example.com\n{}", "https://example.com/page\n".repeat(160))
}

#[test]
fn a_split_paste_gets_one_answer_even_across_a_crash() {
    let (telegram, mut service) = Telegram::with_service();
    telegram.send(json!({"text": long_part() + "https://example.", "date": 50}));
    telegram.wait_until_confirmed();
    service.kill();
    telegram.send(json!({"text": "com/cut\n/help", "date": 50}));
    service.start();
    // On a slow machine the first part's wait may have run out during the restart.
    let reply =
        std::iter::repeat_with(|| telegram.reply().text).find(|reply| reply.contains("Joined 2 messages")).unwrap();
    assert_says(&reply, "Total links: 162\nInternal links: 162");
}

#[test]
fn a_backlog_is_grouped_by_its_own_dates() {
    let telegram = Telegram::start();
    for (date, text) in [
        (10, long_part()),
        (10, "/help".to_owned()),
        (200, long_part()),
        (230, "/late".to_owned()),
        (900, long_part()),
        (930, list(1)),
    ] {
        telegram.send(json!({"text": text.trim(), "date": date}));
    }
    let _service = telegram.configure(Service::new()).started();
    let mut totals = [(); 4].map(|()| telegram.reply().text.lines().nth(1).unwrap().to_owned());
    totals.sort();
    assert_eq!(totals, ["Total links: 1", "Total links: 160", "Total links: 161", "Total links: 161"]);
}

#[test]
fn hidden_links_and_eaten_markers_come_back() {
    let (telegram, _service) = Telegram::with_service();
    let entities = json!([
        {"type": "text_link", "offset": 12, "length": 8, "url": "https://example.net/guide"},
        {"type": "italic", "offset": 26, "length": 4},
        {"type": "date_time", "offset": 0, "length": 1},
    ]);
    let reply = telegram.ask(json!({"text": "example.com\n😀 Guide\n/pkg/init.py", "entities": entities}));
    assert_says(&reply, "external  https://example.net/guide  \"😀 Guide\"\ninternal  /pkg/__init__.py");
    let item = json!({"blocks": [{"type": "paragraph", "text": ["See ", {"type": "url", "url": "https://example.net/", "text": "this"}]}]});
    let blocks = json!([{"type": "heading", "text": {"type": "bold", "text": "example.com"}}, {"type": "list", "items": [item]}]);
    assert_says(&telegram.ask(json!({"rich_message": {"blocks": blocks}})), "Total links: 1\nInternal links: 0");
}

#[test]
fn just_the_host_answers_the_question_for_the_site() {
    let (telegram, _service) = Telegram::with_service();
    for request in [json!({"text": "/about\n/help"}), json!({"document": telegram.document("a.txt", "/a\n/b")})] {
        assert_says(&telegram.ask(request), "Which site");
        assert_says(&telegram.ask(json!({"text": "example.com"})), "Total links: 2");
    }
}

#[test]
fn an_album_is_one_request_under_its_one_caption() {
    let telegram = Telegram::start();
    let [before, after] =
        [("before.txt", "/a\n/b"), ("after.txt", "/a")].map(|(name, links)| telegram.document(name, links));
    telegram.send(json!({"media_group_id": "1", "document": before}));
    telegram.send(json!({"media_group_id": "1", "document": after, "caption": "example.com\ncompare: yes"}));
    // The service starts last, so that no delay can come between the two parts.
    let _service = telegram.configure(Service::new()).started();
    let reply = telegram.reply().text;
    assert_says(&reply, "Total links: 1 (was 2)");
    assert_says(&reply, "Earlier file: before.txt");
}

#[test]
fn a_comment_on_a_forward_is_its_caption() {
    let (telegram, _service) = Telegram::with_service();
    telegram.send(json!({"text": "example.com", "date": 7}));
    telegram.send(
        json!({"document": telegram.document("a.txt", "/a"), "forward_origin": {"type": "hidden_user"}, "date": 7}),
    );
    assert!((0..2).any(|_| telegram.reply().text.contains("Total links: 1")));
}

#[test]
fn an_edit_is_answered_only_if_it_changes_the_text() {
    let (telegram, _service) = Telegram::with_service();
    let id = telegram.say(&list(1));
    telegram.reply();
    telegram.send_as("edited_message", json!({"message_id": id, "text": list(1)}));
    telegram.send_as("edited_message", json!({"message_id": id, "text": list(2)}));
    assert_says(&telegram.reply().text, "Total links: 2");
}

#[test]
fn a_reaction_to_an_old_message_does_not_run_it_again() {
    let telegram = Telegram::start();
    let mut service = telegram.configure(Service::new());
    service.set_clock_ahead(0);
    service.start();
    let forget = json!({"message_id": 900, "date": chrono::Utc::now().timestamp(), "text": "/forget example.com"});
    telegram.ask(forget.clone());
    telegram.ask(json!({"document": telegram.document("2026-11-01.csv", weekly("example.com", 0..1))}));
    service.wait_until_idle();
    service.set_clock_ahead(8);
    eventually("the old message's key to expire", || {
        telegram.send_as("edited_message", forget.clone());
        telegram.wait_until_confirmed();
        service.log().contains("ignored an edit").then_some(())
    });
    service.wait_until_idle();
    assert!(!telegram.calls("SendMessage").iter().any(|call| call.text.contains("Deleted")));
}

#[test]
fn in_a_group_only_requests_are_answered_and_in_their_topic() {
    let telegram = Telegram::start();
    let _service = telegram.configure(Service::new()).with("telegram.allow", -100).started();
    let say = |text: &str, is_topic: bool| {
        telegram.send(json!({"text": text, "chat": {"id": -100}, "message_thread_id": 9, "is_topic_message": is_topic}))
    };
    say("lunch, anyone?", true);
    say("/count@other_bot example.com\n/a", true);
    say("/count@tally_bot example.com\n/a\n/b", true);
    let reply = telegram.reply();
    assert_says(&reply.text, "Total links: 2");
    assert_eq!(reply.fields["message_thread_id"], 9);
    say(long_part().trim(), false);
    let reply = telegram.reply();
    assert_says(&reply.text, "only the first part");
    assert!(reply.fields["message_thread_id"].is_null());
    let file = json!({"message_id": 1, "chat": {"id": -100}, "from": {"id": USER}, "document": telegram.document("a.txt", "/a")});
    assert_says(
        &telegram.ask(json!({"text": "/count example.com", "chat": {"id": -100}, "reply_to_message": file})),
        "Total links: 1",
    );
}

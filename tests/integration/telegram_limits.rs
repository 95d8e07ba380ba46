//! What the real Bot API does and a friendly server does not.

use serde_json::{Value, json};

use crate::support::service::Service;
use crate::support::telegram::{Fault, Telegram};
use crate::support::*;

fn in_group(chat: i64, mut message: Value) -> Value {
    message["chat"] = json!({"id": chat});
    message
}

#[test]
fn settings_sent_alone_apply_to_the_next_list_only() {
    let (telegram, _service) = Telegram::with_service();
    let say = |date: i64, text: &str| telegram.ask(json!({"text": text, "date": date}));
    let (settings, links) = ("example.com\nscope: www", "/a\nhttps://www.example.com/b");
    assert_says(&say(0, settings), "Now send the links");
    let applied = say(200, links);
    assert_says(&applied, "Internal links: 2");
    assert_says(&applied, "Your message before this one was applied");
    assert!(!say(210, links).contains("Internal links: 2"));

    say(900, &list(1));
    say(1000, settings);
    let own = say(1010, &format!("example.com\n{links}"));
    assert_says(&own, "Internal links: 1");
    assert_says(&own, "names its own site");
    say(2000, settings);
    assert_says(&say(2301, links), "Just answer with the domain");
}

#[test]
fn settings_just_before_an_album_reach_it() {
    let telegram = Telegram::start();
    telegram.send(json!({"text": "example.com\ncompare: yes", "date": 5}));
    for (name, links) in [("before.txt", "/a"), ("after.txt", "/a\n/b")] {
        telegram.send(json!({"document": telegram.document(name, links), "media_group_id": "g", "date": 5}));
    }
    let _service = telegram.configure(Service::new()).started();
    assert_says(&telegram.reply().text, "Links added: 1");
}

#[test]
fn labels_that_lost_their_links_are_not_counted() {
    let (telegram, _service) = Telegram::with_service();
    let link = |n: usize| json!({"type": "text_link", "offset": 12 + 6 * n, "length": 5, "url": format!("https://example.net/{n}")});
    let entities: Vec<Value> = (0..100).map(link).collect();
    let reply = telegram.ask(json!({"text": format!("example.com\n{}", "Guide\n".repeat(150)), "entities": entities}));
    assert!(!reply.contains("Total links"), "{reply}");
    assert_says(&reply, "Send the page or the list as a file");
    let whole = telegram.ask(json!({"text": format!("example.com\n{}", "Guide\n".repeat(100)), "entities": entities}));
    assert_says(&whole, "Total links: 100\nInternal links: 0");
}

#[test]
fn detected_hosts_and_split_bold_runs_are_plain_text() {
    let (telegram, _service) = Telegram::with_service();
    let host = json!({"type": "url", "url": "example.com", "text": "example.com"});
    let blocks = json!([{"type": "paragraph", "text": host}, {"type": "paragraph", "text": "/a"}]);
    assert_says(&telegram.ask(json!({"rich_message": {"blocks": blocks}})), "Total links: 1\nInternal links: 1");
    let entities = json!([
        {"type": "bot_command", "offset": 12, "length": 6},
        {"type": "bold", "offset": 12, "length": 6},
        {"type": "bold", "offset": 18, "length": 3},
    ]);
    assert_says(&telegram.ask(json!({"text": "example.com\n/about-us", "entities": entities})), " /about-us");
}

#[test]
fn an_edit_that_is_undone_is_answered() {
    let (telegram, _service) = Telegram::with_service();
    let id = telegram.say(&list(1));
    telegram.reply();
    for links in [2, 1] {
        telegram.send_as("edited_message", json!({"message_id": id, "text": list(links)}));
        assert_says(&telegram.reply().text, &format!("Total links: {links}"));
    }
}

#[test]
fn a_group_works_in_privacy_mode() {
    let (telegram, _service) = Telegram::with_service();
    assert_says(&telegram.ask(in_group(-5, json!({"text": "/help@tally_bot"}))), "/count@tally_bot");
    for text in ["/count@tally_bot", "/count@tally_bot /a\n/b"] {
        telegram.send(in_group(-5, json!({"text": text})));
        assert_eq!(telegram.reply().fields["reply_markup"]["force_reply"], true, "{text}");
    }
    let file = json!({"message_id": 90, "document": telegram.document("a.txt", list(2)), "media_group_id": "g"});
    let count = json!({"text": "/count@tally_bot", "reply_to_message": in_group(-6, file)});
    assert_says(&telegram.ask(in_group(-6, count)), "send them as one zip");
    let captioned =
        json!({"document": telegram.document("a.txt", list(3)), "media_group_id": "h", "caption": "/count@tally_bot"});
    assert_says(&telegram.ask(in_group(-7, captioned)), "showed me none of the others");
}

#[test]
fn an_allowed_group_stays_allowed_as_a_supergroup() {
    let telegram = Telegram::start();
    let mut service = telegram.configure(Service::new()).with("telegram.allow", -5).started();
    telegram.send(in_group(-5, json!({"migrate_to_chat_id": -1005})));
    telegram.wait_until_confirmed();
    service.kill();
    service.start();
    let count = json!({"text": format!("/count@tally_bot {}", list(2))});
    assert_says(&telegram.ask(in_group(-1005, count.clone())), "Total links: 2");
    assert_says(&telegram.ask(in_group(-1006, count)), "private");
}

#[test]
fn a_channels_direct_message_is_answered_there_though_its_file_is_slow() {
    let (telegram, _service) = Telegram::with_service();
    let unavailable = "Bad Request: wrong file_id or the file is temporarily unavailable";
    telegram.world().faults.push(("GetFile", Fault::Refuse(400, unavailable)));
    let message = json!({"document": telegram.document("a.txt", list(30)), "direct_messages_topic": {"topic_id": 77}});
    telegram.send(in_group(-2000, message));
    let (reply, file) = (telegram.reply(), telegram.next("SendDocument"));
    assert_says(&reply.text, "Total links: 30");
    assert_eq!([&reply.fields["direct_messages_topic_id"], &file.fields["direct_messages_topic_id"]], [77, 77]);
    assert_says(&telegram.next("SetMyDescription").fields["description"].to_string(), "never open a link");
}

#[test]
#[cfg(unix)]
fn a_local_server_lifts_the_limit_but_only_inside_its_folder() {
    let (telegram, home) = (Telegram::start(), tempfile::tempdir().unwrap());
    let folder = home.path().join("server");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("big"), [list(3), "\n".repeat(21 << 20)].concat()).unwrap();
    std::fs::write(home.path().join("private"), list(4)).unwrap();
    std::os::unix::fs::symlink(home.path().join("private"), folder.join("link")).unwrap();
    let _service = telegram.configure(Service::new()).with("telegram.local_files", folder.display()).started();
    for (name, words) in [("big", "Total links: 3"), ("../private", "its operator"), ("link", "its operator")] {
        let document = json!({"file_id": folder.join(name), "file_size": 21 << 20, "file_name": "a.txt"});
        assert_says(&telegram.ask(json!({"document": document})), words);
    }
}

#[test]
fn a_local_server_without_its_folder_is_blamed_on_the_settings() {
    let (telegram, service) = Telegram::with_service();
    assert_says(&text(&service.run(&["check"]).stdout), "until `telegram.local_files` is set");
    let on_its_disk = project("README.md");
    let document = json!({"file_id": on_its_disk, "file_size": 9, "file_name": "a.txt"});
    assert_says(&telegram.ask(json!({"document": document})), "sending it again will not help");
}

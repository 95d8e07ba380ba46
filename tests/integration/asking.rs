//! `links to:` and `links from:`.

use reqwest::multipart::Form;
use serde_json::json;

use crate::support::mail_rig::{MailRig, SAM, body, mail};
use crate::support::service::Service;
use crate::support::telegram::{Telegram, USER};
use crate::support::web::{Api, file};
use crate::support::*;

fn export() -> String {
    crawl("H,~/,~/pricing#plans,200,\nH,~/a,~/prices,301,\nH,~/a,~/,200,\nR,~/prices,~/pricing,200,")
}

#[test]
fn a_link_that_folds_to_the_page_matches_too() {
    let report = report(export(), &["--links-to", "/pricing"]);
    assert_eq!([&report["total_links"], &report["matches"]["links"]], [3, 2]);
    assert_eq!(
        [&report["links"][0]["via"], &report["links"][1]["via"]],
        [&json!(null), &json!("https://example.com/prices")]
    );
    assert_eq!(text(&run(&["count", "--format", "csv", "--links-from", "/none"], export()).stdout).lines().count(), 1);
}

#[test]
fn a_typed_list_is_narrowed_too_and_keeps_its_total() {
    let report = report("example.com\nlinks to: /a\n/a\n/b", &[]);
    assert_eq!((urls(&report), &report["total_links"]), (vec!["/a"], &json!(2)));
}

#[test]
fn in_a_group_each_asks_about_their_own_last_file() {
    let (telegram, _service) = Telegram::with_service();
    let ask = |user: i64, text: &str| telegram.ask(json!({"text": text, "chat": {"id": -5}, "from": {"id": user}}));
    telegram.ask(json!({"document": telegram.document("a.csv", export()), "chat": {"id": -5}, "from": {"id": 1}}));
    let answer = ask(1, "/to@tally_bot /pricing");
    assert_says(&answer, "example.com: 2 links on 2 pages go to /pricing.");
    let nothing = ask(1, "links to: /none");
    assert_says(&nothing, "example.com has no link to /none.");
    assert_says(&ask(1, "links to: /pricing/"), "no link to /pricing/. Did you mean /pricing?");
    assert!(!nothing.lines().any(|line| line == "Links"), "{nothing}");
    assert!(!answer.contains("Fix first"), "{answer}");
    assert_says(&ask(1, "links from: /a"), "2 links on 1 page go out from /a.");
    assert_says(&ask(2, "/to /pricing"), "the site's latest crawl");
}

#[test]
fn a_reply_by_mail_asks_about_the_file_of_its_thread() {
    let (rig, _service) = MailRig::with_service();
    rig.send(mail(SAM, "links to: /pricing"));
    assert_says(&body(&rig.reply(SAM)), "Send the file again");
    rig.send(mail(SAM, "").attachment("text/csv", "a.csv", export()));
    let report = rig.reply(SAM);
    rig.send(mail(SAM, "").attachment("text/csv", "b.csv", weekly("other.example", 0..1)));
    rig.reply(SAM);
    let thread = vec![report.in_reply_to().as_text().unwrap(), report.message_id().unwrap()];
    let quoted: String = body(&report).lines().map(|line| format!("> {line}\n")).collect();
    let question = format!("links to: /pricing\n\nOn Monday, linktally wrote:\n{quoted}");
    rig.send(mail(SAM, &question).references(thread));
    assert_says(&body(&rig.reply(SAM)), "2 links on 2 pages go to `/pricing`.");
}

#[test]
fn a_question_falls_back_on_the_kept_crawl_of_the_site_that_it_names_or_replies_to() {
    let (telegram, rig) = (Telegram::start(), MailRig::start());
    let service = rig.configure(telegram.configure(Service::new())).with("keep_minutes", 0).started();
    let (about_pricing, question) = ("2 links on 2 pages go to", "links to: /pricing");
    telegram.send(json!({"document": telegram.document("2026-11-01.csv", export())}));
    let in_chat = telegram.reply();
    telegram.ask(json!({"document": telegram.document("b.csv", weekly("other.example", 0..1))}));
    rig.send(mail(SAM, "").attachment("text/csv", "2026-11-01.csv", export()));
    let by_mail = rig.reply(SAM);
    rig.send(mail(SAM, "").attachment("text/csv", "b.csv", weekly("other.example", 0..1)));
    rig.reply(SAM);
    eventually("the requests to expire", || (!service.has_stored("@sender.test")).then_some(()));

    let quoted = json!({"message_id": 1, "chat": {"id": USER}, "from": {"id": 42, "is_bot": true}, "reply_markup": in_chat.fields["reply_markup"]});
    let named = format!("example.com\n{question}");
    let mut answers =
        vec![telegram.ask(json!({"text": question, "reply_to_message": quoted})), telegram.ask(json!({"text": named}))];
    for request in [mail(SAM, question).in_reply_to(by_mail.message_id().unwrap()), mail(SAM, &named)] {
        rig.send(request);
        answers.push(body(&rig.reply(SAM)));
    }
    for answer in answers {
        assert!(answer.contains(about_pricing) && answer.contains("1 Nov 2026"), "{answer}");
    }
    assert_says(&telegram.ask(json!({"text": "/to /gone-0"})), "1 link on 1 page");
    assert_says(&telegram.ask(json!({"text": format!("unknown.example\n{question}")})), "Now send the links");
}

#[test]
fn the_api_takes_questions_and_rules_as_fields() {
    let (api, _service) = Api::with_service();
    let form = Form::new().part("file", file("a.csv", weekly("example.com", 0..3)));
    let task = api.count(form.text("links_to", "/gone-1").text("accept", "broken /gone-0").text("accept", "* /gone-2"));
    let report = &task.json["reports"][0];
    assert_eq!(report["matches"]["links"], 1);
    assert_eq!([issues(report, "broken").len(), report["accepted"].as_array().unwrap().len()], [1, 2]);
}

//! Issues that are accepted as known, through each front end.

use serde_json::json;

use crate::support::mail_rig::{MailRig, SAM, body, mail};
use crate::support::telegram::{Telegram, USER};
use crate::support::*;

#[test]
fn a_rule_names_a_path_or_a_url_as_people_write_them() {
    let export =
        crawl("H,~/,~/,200,\nH,~/,~/café,404,\nH,~/,~/a*b,404,\nH,~/,~/axb,404,\nH,~/,https://example.net/café,404,");
    for (rule, accepted) in [
        ("broken /café", 1),
        ("broken /café # the client knows", 1),
        ("* */caf%C3%A9", 2),
        (r"broken /a\*b", 1),
        ("broken /a*b", 2),
        ("broken www.example.net", 1),
        ("broken net.example.net", 0),
        ("broken", 4),
        ("redirected", 0),
    ] {
        let report = report(&export, &["--accept", rule]);
        assert_eq!(
            [report["accepted"].as_array().unwrap().len(), issues(&report, "broken").len()],
            [accepted, 4 - accepted],
            "{rule}"
        );
        assert_eq!(finding(&report, "broken"), 4);
    }
    let notes = &report(&export, &["--accept", "broken /x", "--accept", "* until 2020-01-01"])["notes"];
    ["matched nothing: `broken /x`", "have ended"].iter().for_each(|words| assert_says(notes, words));
    assert_eq!(report(&export, &["--accept", "broken pricing"])["error"]["code"], "invalid_input");
}

#[test]
fn a_gate_with_todays_issues_accepted_fails_only_on_a_new_one() {
    let folder = folder_of(&[("today.csv", &weekly("example.com", 0..3)), ("later.csv", &weekly("example.com", 1..4))]);
    let status = |arguments: &[&str]| linktally().current_dir(&folder).args(arguments).output().unwrap().status.code();
    assert_eq!(status(&["count", "today.csv", "--write-accept", "known"]), Some(0));
    for (file, expected) in [("today.csv", 0), ("later.csv", 3)] {
        assert_eq!(status(&["count", file, "--accept-file", "known", "--fail-on", "warning"]), Some(expected));
    }
}

#[test]
fn a_file_of_rules_may_have_any_line_ends() {
    let files = [("a.csv", &*weekly("example.com", 0..2)), ("known", "# Known\rbroken /gone-0\r\nbroken /gone-1\r")];
    let output = run_among(&files, &["count", "a.csv", "--accept-file", "known", "--format", "json"]);
    assert_eq!(reports_in(&output)[0]["accepted"].as_array().unwrap().len(), 2);
}

#[test]
fn too_many_rules_are_refused() {
    let files = [("a.csv", &*weekly("example.com", 0..1)), ("known", &"broken /a\n".repeat(100_001))];
    let output = run_among(&files, &["count", "a.csv", "--accept-file", "known", "--format", "json"]);
    assert_eq!(reports_in(&output)[0]["error"]["code"], "too_large");
}

#[test]
fn a_tap_accepts_a_cause_and_neither_that_nor_its_end_is_a_change() {
    let (telegram, _service) = Telegram::with_service();
    let export =
        |day: u8| json!({"document": telegram.document(&format!("2026-11-0{day}.csv"), weekly("example.com", 0..3))});
    telegram.send(export(1));
    telegram.press(USER, &telegram.reply(), "Ignore 1");
    let confirmation = telegram.reply().text;
    assert!(
        confirmation.starts_with("Ignoring the ") && confirmation.ends_with("No problems are left."),
        "{confirmation}"
    );
    let quiet = telegram.ask(export(2));
    assert_says(&quiet, "nothing has changed since 1 Nov. No problems are open.");
    assert!(!quiet.contains("Fix first"), "{quiet}");
    assert_says(&telegram.ask(json!({"text": "/history example.com"})), "broken /gone-2");
    assert_says(
        &telegram.ask(json!({"text": "accept: none"})),
        "nothing has changed since 1 Nov. 1 problem is still open.",
    );
}

#[test]
fn an_unverified_senders_rule_is_kept_only_once_it_is_confirmed() {
    let (rig, _service) = MailRig::with_service();
    let next_week = |day: u8| {
        rig.send(mail(SAM, "").attachment("text/csv", format!("2026-11-0{day}.csv"), weekly("example.com", 0..3)));
        body(&rig.reply(SAM))
    };
    next_week(1);
    rig.send(mail(SAM, "accept: broken /gone-1"));
    let question = rig.reply(SAM);
    assert_says(&body(&question), "To keep this change to the rules of `example.com`, reply");
    assert!(!next_week(2).contains("Ignored"));
    rig.send(mail(SAM, "yes").in_reply_to(question.message_id().unwrap()));
    assert_says(&body(&rig.reply(SAM)), "Confirmed");
    assert_says(&next_week(3), "Ignored as known: 1 URL");
}

#[test]
fn a_rule_with_part_of_a_findings_name_is_told_the_whole_name() {
    let output = run_among(&[("a.txt", "example.com\n/a")], &["count", "a.txt", "--accept", "staging a.example"]);
    assert_says(&text(&output.stderr), "such as `staging_host`");
}

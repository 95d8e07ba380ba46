//! Settings, `check`, health and logs.

use serde_json::{Value, json};

use crate::support::mail_rig::{MailRig, SAM, body, mail};
use crate::support::service::Service;
use crate::support::telegram::{Fault, TOKEN, Telegram};
use crate::support::web::{Api, Call};
use crate::support::*;

#[test]
fn a_bad_setting_stops_the_start_and_names_its_key_but_no_secret() {
    let folder = tempfile::tempdir().unwrap();
    let bot = "[telegram]\napi_url = 'http://127.0.0.1:1'\n";
    let inbox = "[email]\naddress = 'a@b.test'\n[email.smtp]\nhost = 'localhost'\npassword = 'hush'\n[email.imap]\nhost = 'localhost'\n";
    for (toml, words) in [
        (String::new(), "no adapter"),
        ("keep_minutes = 'soon'".to_owned(), "`keep_minutes`"),
        ("telegram = '1:hush'".to_owned(), "`telegram`"),
        (format!("{bot}tokn = '1:hush'"), "`telegram.tokn`"),
        (format!("{bot}token = 'hush'"), "`telegram.token`"),
        (format!("{bot}token = 1:hush"), "line 3"),
        (format!("{bot}token_file = 'missing'"), "`telegram.token_file`"),
        (format!("{bot}token = '1:hush'\nallow = ['@sam']"), "`telegram.allow`"),
        (inbox.to_owned(), "`email.imap.password`"),
        (format!("{inbox}tls = 'none'"), "`email.imap.tls`"),
        (format!("{inbox}port = 70000"), "`email.imap.port`"),
        (
            format!("{inbox}password = 'hush'\n[email.routes.x]\nfrom = '@c.test'\nto = 'A@b.test'"),
            "`email.routes.x.to`",
        ),
    ] {
        let path = folder.path().join("linktally.toml");
        std::fs::write(&path, &toml).unwrap();
        let output = Service::new().run(&["serve", "--config", path.to_str().unwrap()]);
        assert_says(&text(&output.stderr), words);
        assert!(output.status.code() == Some(1) && !text(&output.stderr).contains("hush"), "{toml}");
    }
}

#[test]
fn check_tries_each_login_and_says_what_to_fix() {
    let (telegram, rig) = (Telegram::start(), MailRig::start());
    let token_file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&token_file, format!("{TOKEN}\r\n")).unwrap();
    let good = || rig.configure(telegram.configure(Service::new()));
    let output = good()
        .with("telegram.token", "")
        .with("telegram.token_file", token_file.path().display())
        .with("colour", "blue")
        .run(&["check"]);
    assert_eq!((output.status.code(), text(&output.stdout).matches(": ok").count()), (Some(0), 3));
    assert_says(&text(&output.stderr), "LINKTALLY_COLOUR");
    for (key, value, failures) in [
        ("telegram.token", "42:hush", 1),
        ("email.imap.password", "hush", 1),
        ("email.smtp.password", "hush", 1),
        ("email.ca_file", "", 2),
    ] {
        let output = good().with(key, value).run(&["check"]);
        let said = text(&output.stdout);
        assert_eq!(
            (output.status.code(), said.matches(key).count(), said.contains("hush")),
            (Some(1), failures, false),
            "{said}"
        );
    }
}

#[test]
fn the_data_folder_is_private_and_serves_one_process() {
    let (_telegram, service) = Telegram::with_service();
    #[cfg(unix)]
    assert_eq!(mode_of(&service.data()), 0o700);
    let second = service.run(&["serve"]);
    assert_eq!(second.status.code(), Some(1));
    assert_says(&text(&second.stderr), "already using it");
}

#[test]
fn health_follows_the_adapters_and_one_failing_does_not_stop_the_other() {
    let (telegram, rig, port) = (Telegram::start(), MailRig::start(), free_port());
    let service = rig
        .configure(telegram.configure(Service::new()))
        .with("health.port", port)
        .with("log.format", "json")
        .started();
    telegram.world().faults = vec![("GetUpdates", Fault::Refuse(401, "Unauthorized")); 4];
    assert_says(
        &eventually("ill health", || Some(get(port, "/healthz")).filter(|health| health.0 == 503)).1,
        "telegram: failing",
    );
    eventually("health", || (get(port, "/healthz").0 == 200).then_some(()));

    drop(rig);
    eventually("the mailbox to fail", || get(port, "/healthz").1.contains("imap: failing").then_some(()));
    assert!(telegram.ask(json!({"text": FIVE_LINKS})).starts_with(FIVE_COUNTS));
    assert_says(&get(port, "/metrics").1, "linktally_events_total{channel=\"telegram\",event=\"accepted\"} 1");
    service.wait_for_log("\"sent\"", 1);
    let lines: Vec<Value> = service.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["fields"]["message"] == "answered" && line["span"]["id"] == 1));
    assert!(!service.log().contains("/pricing"));
}

#[test]
fn mail_and_pastes_are_answered_after_a_clock_that_was_ahead() {
    let (telegram, rig) = (Telegram::start(), MailRig::start());
    let mut service = rig.configure(telegram.configure(Service::new()));
    service.set_clock_ahead(10);
    service.start();
    let later = chrono::Utc::now() + chrono::Days::new(5);
    assert!(service.log() > later.format("%F").to_string(), "the clock is not ahead");
    // A message this long waits for the rest of its paste.
    telegram.say(&format!("example.com\n{}", "https://example.com/page\n".repeat(160)));
    telegram.wait_until_confirmed();
    service.set_clock_ahead(0);
    rig.send(mail(SAM, FIVE_LINKS));
    assert_says(&telegram.reply().text, "Total links: 160");
    assert_says(&body(&rig.reply(SAM)), FIVE_COUNTS);
}

#[test]
fn a_disk_that_takes_nothing_shows_in_the_health() {
    let port = free_port();
    let service = Api::new().configure(Service::new()).with("health.port", port).started();
    assert_eq!(get(port, "/healthz").0, 200);
    std::fs::remove_dir(service.data().join("payloads")).unwrap();
    assert_eq!(get(port, "/healthz"), (503, "disk: failing\n".to_owned()));
}

#[test]
fn the_database_shrinks_once_results_expire() {
    let api = Api::new();
    let mut service = api.configure(Service::new());
    service.set_clock_ahead(0);
    service.start();
    (0..100).for_each(|_| assert_eq!(api.post().body(web::request(100)).answer().status, 202));
    service.wait_until_idle();
    let file = service.data().join("queue.sqlite");
    assert!(file.metadata().unwrap().len() > 1_000_000);
    service.set_clock_ahead(2);
    eventually("a small file", || (file.metadata().unwrap().len() < 300_000).then_some(()));
}

//! The guides to setting up the service, and the mistakes that their readers are likely to make.

use std::fs;
use std::process::Output;

use mail_builder::headers::raw::Raw;

use crate::support::mail_rig::{MailRig, SAM, mail};
use crate::support::service::Service;
use crate::support::telegram::{TOKEN, Telegram};
use crate::support::*;

/// Returns all the settings that a guide has its reader paste.
fn settings_of(guide: &str) -> String {
    let page = fs::read_to_string(project("deploy/guides").join(guide)).unwrap();
    page.split("```toml\n").skip(1).map(|block| block.split("```").next().unwrap()).collect()
}

fn check(service: &Service, settings: impl AsRef<[u8]>) -> (bool, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("linktally.toml");
    fs::write(&path, settings).unwrap();
    let Output { status, stdout, stderr } = service.run(&["check", "--config", path.to_str().unwrap()]);
    (status.success(), text(&[stdout, stderr].concat()))
}

#[test]
fn the_three_guides_work_in_one_file_however_it_is_saved() {
    let (telegram, rig) = (Telegram::start(), MailRig::start());
    let service = rig.configure(telegram.configure(Service::new())).with("web.port", free_port());
    let pasted = ["telegram-bot.md", "mailbox.md", "team-page.md"].map(settings_of).concat();
    let (passes, said) = check(&service, &pasted);
    assert!(!passes && said.contains("`web.keys.alex.key`"), "the sample keys must be refused: {said}");

    let filled = pasted.replace("first key", &"1".repeat(32)).replace("second key", &"2".repeat(32));
    let from_notepad = format!("\u{feff}{}", filled.replace('\n', "\r\n"));
    let from_powershell: Vec<u8> = from_notepad.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [filled.as_bytes(), from_notepad.as_bytes(), &from_powershell] {
        let (passes, said) = check(&service, saved);
        assert!(passes && said.matches(": ok").count() == 4, "{said}");
    }
}

#[test]
fn check_names_the_line_of_each_likely_mistake_and_quotes_no_secret() {
    let (telegram, nowhere) = (Telegram::start(), free_port());
    let service = telegram.configure(Service::new()).with("telegram.token", "").with("telegram.allow", "");
    let bot = format!("[telegram]\ntoken = '{TOKEN}'\n");
    let bot_id = TOKEN.split(':').next().unwrap();
    let mail = format!(
        "{bot}[email]\naddress = 'a@b.test'\n[email.smtp]\nhost = '127.0.0.1'\nport = {nowhere}\npassword = 'hush'\n\
         [email.imap]\nhost = '127.0.0.1'\nport = {nowhere}\n"
    );
    let with_email = |line: &str| mail.replace("[email]\n", &format!("[email]\n{line}\n")) + "password = 'hush'";
    let route = format!("{mail}password = 'hush'\n[email.routes.acme]\nfrom = '@crawler.test'\n");
    let key = format!("{bot}[web]\n[web.keys.sam]\nkey = 'hush-hush-hush-hush-hush'\n");
    for (settings, line, words) in [
        ("[telegram]\ntoken = “1:hush”".to_owned(), 2, "curly quotes"),
        ("[telegram]\ntoken = 1:hush".to_owned(), 2, "name = \"text\""),
        ("[telegram]\ntoken: \"1:hush\"".to_owned(), 2, "name = \"text\""),
        ("[telegram]\ntoken = \"1:hush\nallow = []".to_owned(), 2, "name = \"text\""),
        ("[telegram]\ntoken\u{a0}= \"1:hush\"".to_owned(), 2, "non-breaking space"),
        ("[telegram]\ntoken = 'hush'".to_owned(), 2, "BotFather"),
        ("[telegram]\ntoken = '1:hush'".to_owned(), 2, "refused the token"),
        ("#[telegram]\ntoken = '1:hush'".to_owned(), 2, "belongs under [telegram]"),
        ("[Telegram]\ntoken = '1:hush'".to_owned(), 1, "heading [telegram]"),
        (format!("{bot}alow = []"), 3, "Did you mean allow?"),
        (format!("{bot}allow = [\"1\" \"2\"]"), 3, "a list as"),
        (format!("{bot}allow = ['@sam']"), 3, "numeric ids"),
        (format!("{bot}allow = ['+15550100']"), 3, "phone number"),
        (format!("{bot}allow = ['{bot_id}']"), 3, "own id"),
        (format!("{bot}allow = []"), 3, "nobody is served"),
        (format!("{bot}allow = []\nallow = ['1']"), 4, "already used"),
        (format!("{bot}data_dir = 'data'"), 3, "top of the file"),
        (format!("data_dir = \"C:\\Users\\sam\"\n{bot}"), 1, "single quotes"),
        (format!("data_dir = \"C:\\temp\"\n{bot}"), 1, "single quotes"),
        (format!("{bot}[imap]\nhost = 'a'"), 3, "heading [email.imap]"),
        (mail.clone(), 9, "`email.imap.password` is missing"),
        (format!("{mail}authserv_id = 'a'"), 12, "belongs under [email]"),
        (format!("{mail}[email.route.acme]\nto = 'c@d.test'"), 12, "heading [email.routes.NAME]"),
        (format!("{mail}[email.routes.acme shop]"), 12, "no spaces"),
        (format!("{mail}password = 'hush'\n[email.routes.acme]\nfrom = 'crawler.test'"), 14, "an address"),
        (format!("{mail}password = 'hush'\n[email.routes.acme]\nfrom = '@crawler.test'"), 13, "a recipient"),
        (format!("{mail}password = 'hush'"), 10, "cannot connect"),
        (format!("{bot}[web]\nport = 'eighty'"), 4, "`web.port`"),
        (format!("{bot}[web]\naddress = 'links.example.com'"), 4, "`web.address`"),
        (format!("{bot}[web]\npublic_url = 'links.example.com'"), 4, "https://"),
        (format!("{bot}[web.keys.sam]\nkey = 'hush'"), 4, "20 characters"),
        (format!("{key}[teams.agency]\nmembers = ['sam']"), 7, "key:NAME"),
        (format!("{bot}allow = ['1234567']"), 3, "only an example"),
        (format!("{bot}[web]\nport = {nowhere}\npublic_url = 'https://links.agency.example'"), 5, "only an example"),
        (format!("{bot}[web.keys.sam]\nkey = 'first key'"), 4, "openssl rand"),
        (format!("{bot}[web.keys.sam]\nkey = '“hush-hush-hush-hush-hush”'"), 4, "curly quotes"),
        (with_email("allow = ['*@agency.test']"), 4, "write `@agency.test`"),
        (with_email("allow = ['@agency.example']"), 4, "only an example"),
        (with_email("notify = ['sam@example.org']"), 4, "only an example"),
        (with_email("authserv_id = 'mx.provider.example'"), 4, "only an example"),
        (format!("{route}to = 'client@client'"), 15, "lacks an ending"),
        (format!("{route}to = 'c@d.test'\nsite = 'catalyst'"), 16, "lacks an ending"),
        (format!("{route}to = 'c@d.test'\nsite = 'www.acme.example'"), 16, "only an example"),
        (format!("{bot}[web]\nport = 80800"), 4, "from 0 to 65535"),
        (format!("{bot}[web]\nanonymous = 'maybe'"), 4, "true or false"),
        (format!("{bot}[web]\nkeep_hours = 7 days"), 4, ": Write text as name = \"text\", a number as name = 7"),
        (format!("{bot}[web]\nprot = 1"), 4, "Did you mean port? See"),
        (format!("{bot}[web.keys.alex.smith]\nkey = 'hush'"), 3, "[web.keys.alex_smith]"),
        (format!("{bot}[web.keys.jörg]"), 3, "no accents"),
        (format!("{bot}[web.key.sam]\nkey = 'hush'"), 3, "heading [web.keys.NAME]"),
        (format!("{bot}[log]\nformat = 'hush'"), 4, "`json`"),
        (format!("{mail}[email.routes.acme.com]\nto = 'c@d.test'"), 12, "[email.routes.acme_com]"),
        (format!("{mail}[email.routes]\nto = 'c@d.test'"), 12, "as in [email.routes.NAME]"),
        (format!("{mail}password = 'hush's'"), 12, "double quotes"),
        (format!("{mail}host = 'smtp.b.test'"), 12, "that section's heading"),
        (format!("{mail}tls = 'hush'"), 12, "must be `implicit` or `starttls`"),
        (format!("{mail}password = 'hush'"), 11, "`email.imap.port`"),
    ] {
        let (_, said) = check(&service, &settings);
        let is_named = |said: &str| said.contains(words) && said.contains(&format!("line {line} "));
        assert!(said.lines().any(is_named) && !said.contains("hush"), "{settings}\n{said}");
    }
}

#[test]
fn check_tells_a_wrong_port_from_a_wrong_certificate_or_password() {
    let rig = MailRig::start();
    let service = Service::new().with("email.address", "a@b.test").with("email.ca_file", rig.path("ca.pem").display());
    let check_with = |imap: u16, smtp: u16| {
        let section = |name, port| format!("[email.{name}]\nhost = '127.0.0.1'\nport = {port}\npassword = 'hush'\n");
        check(&service, section("imap", imap) + &section("smtp", smtp)).1
    };
    let says = |said: &str, words: &str, lines: [&str; 2]| {
        let are_named = said.lines().zip(lines).all(|(said, line)| said.contains(words) && said.contains(line));
        assert!(are_named && !said.contains("certificate") && !said.contains("Some("), "{said}");
    };
    says(&check_with(rig.imap_starttls, rig.smtp_starttls), "TLS failed", ["See line 3 of", "See line 7 of"]);
    says(&check_with(rig.smtps, rig.imaps), "greeting", ["line 3 of", "line 7 of"]);
    says(&check_with(rig.imaps, rig.smtps), "app password", ["See line 4 of", "See line 8 of"]);
}

#[test]
fn check_warns_of_an_authserv_id_that_the_newest_mail_does_not_bear() {
    let rig = MailRig::start();
    rig.send(mail(SAM, "").header("Authentication-Results", Raw::new("mx.rig.test; dmarc=pass")));
    let check_with = |id: &str| check(&rig.configure(Service::new()), format!("[email]\nauthserv_id = '{id}'")).1;
    let said = check_with("mx.other.test");
    ["WARNING: `email.authserv_id`", "from `mx.rig.test`", "line 2 of"]
        .iter()
        .for_each(|words| assert_says(&said, words));
    assert!(!check_with("mx.rig.test").contains("WARNING"));
}

#[test]
fn check_warns_of_limits_that_would_refuse_a_small_export() {
    let service = Service::new().with("limits.seconds", "").with("web.port", free_port());
    let settings = "[web.keys.sam]\nkey = 'a-key-that-is-long-enough-to-be-taken'\n[limits]\n";
    let said = check(&service, format!("{settings}memory_bytes = 600\nseconds = 0")).1;
    assert_says(&said, "WARNING, `limits.memory_bytes` is so low");
    assert_says(&said, "WARNING, `limits.seconds` is 0");
    assert!(!check(&service, settings).1.contains("limits"));
}

#[test]
fn a_file_that_an_editor_renamed_or_formatted_is_explained() {
    assert_says(&check(&Service::new(), r"{\rtf1\ansi [web]}").1, "Make Plain Text");
    assert_says(&check(&Service::new(), b"\n# Caf\xe9").1, "line 2 of");
    let output = run_among(&[("linktally.toml.txt", "[web]")], &["check", "--config", "linktally.toml"]);
    assert_says(&text(&output.stderr), "there is linktally.toml.txt");
}

#[test]
fn a_bad_variable_is_not_blamed_on_the_line_that_it_overrides() {
    let (passes, said) = check(&Service::new().with("web.port", "eighty"), "[web]\nport = 8080");
    assert!(!passes && said.contains("`web.port`") && !said.contains("line"), "{said}");
}

//! Holds the manual to the binary.

use std::fs;

use crate::support::service::Service;
use crate::support::web::{Api, KEY, WEBHOOK_SECRET};
use crate::support::*;

const PAGES: [&str; 19] = [
    "README.md",
    "deploy/README.md",
    "deploy/CHANGELOG.md",
    "deploy/guides/github-action.md",
    "deploy/guides/install.md",
    "deploy/guides/mailbox.md",
    "deploy/guides/team-page.md",
    "deploy/guides/telegram-bot.md",
    "deploy/guides/scheduled-crawls.md",
    "deploy/guides/migration.md",
    "src/engine/read/folder/README.md",
    "tests/README.md",
    "src/engine/audit/README.md",
    "src/engine/audit/redirects/README.md",
    "src/history/README.md",
    "src/engine/read/README.md",
    "src/engine/report/README.md",
    "src/web/README.md",
    "src/browser/README.md",
];

fn read(path: &str) -> String {
    fs::read_to_string(project(path)).unwrap()
}

#[test]
fn the_readmes_first_command_prints_the_reply_that_it_shows() {
    let readme = read("README.md");
    let command = readme.lines().find_map(|line| line.strip_prefix("cargo run --locked -- ")).unwrap();
    let output = linktally().current_dir(project("")).args(command.split(' ')).output().unwrap();
    let shown = readme.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(shown.lines().count() > 10 && text(&output.stdout).starts_with(shown), "{}", text(&output.stdout));
}

#[test]
fn the_manual_names_every_flag_and_finding() {
    let (manual, help) = (PAGES.map(read).concat(), text(&run(&["count", "--help"], "").stdout));
    let flags: Vec<&str> =
        help.split([' ', ',', '\n']).filter(|word| word.starts_with("--") && *word != "--help").collect();
    let rules = read("src/engine/audit/findings/table.rs");
    let findings: Vec<&str> = rules.split(" = \"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert!(flags.len() > 10 && findings.len() > 10);
    flags.iter().chain(&findings).for_each(|name| assert_says(&manual, &format!("`{name}")));
}

#[test]
fn every_link_of_the_manual_finds_its_file_and_heading() {
    for page in PAGES {
        let content = read(page).replace("src=\"", "](");
        let targets = content.split("](").skip(1).map(|rest| rest.split([')', '"']).next().unwrap());
        for target in targets.filter(|target| !target.starts_with("https:")) {
            let (file, heading) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() { project(page) } else { project(page).with_file_name(file) };
            let found = fs::read(path).unwrap_or_else(|_| panic!("{page}: {target}"));
            let has_heading =
                String::from_utf8_lossy(&found).to_lowercase().contains(&format!("# {}\n", heading.replace('-', " ")));
            assert!(heading.is_empty() || has_heading, "{page}: {target}");
        }
    }
}

#[test]
fn the_curl_example_gets_its_csv() {
    let ((api, _service), folder) = (Api::with_service(), tempfile::tempdir().unwrap());
    let manual = read("src/web/README.md");
    let example = manual.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    let mut shell = std::process::Command::new("sh");
    shell.args(["-ec", example]).envs([("URL", api.url.as_str()), ("KEY", KEY), ("no_proxy", "*")]);
    let output = shell.current_dir(folder.path()).output().unwrap();
    assert_says(&text(&output.stdout), "/about,internal,https://example.com/about");
}

#[test]
fn every_key_of_the_example_configuration_is_a_setting() {
    let example = read("config/linktally.toml");
    let is_optional = |line: &str| line.starts_with("#") && !line.starts_with("# ") && !line.contains("_file");
    let all_set: String =
        example.lines().map(|line| format!("{}\n", if is_optional(line) { &line[1..] } else { line })).collect();
    for toml in [example, all_set] {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, toml).unwrap();
        let nowhere = free_port();
        let mut service = Service::new()
            .with("telegram.token", "1:a")
            .with("telegram.api_url", format!("http://127.0.0.1:{nowhere}"));
        for section in ["imap", "smtp"] {
            service = service
                .with(&format!("email.{section}.host"), "127.0.0.1")
                .with(&format!("email.{section}.port"), nowhere);
            service.set(&format!("email.{section}.password"), "a");
        }
        service = service.with("web.port", free_port()).with("web.keys.ci.key", KEY);
        service = service
            .with("web.keys.ci.webhook_url", format!("http://127.0.0.1:{nowhere}"))
            .with("web.keys.ci.webhook_secret", WEBHOOK_SECRET);
        service.set("brand.logo", project("src/browser/page/icon-192.png").display());
        let output =
            service.with("email.address", "a@b.test").run(&["check", "--config", file.path().to_str().unwrap()]);
        assert_eq!(text(&output.stdout).matches("FAILED").count(), 3, "{}", text(&output.stderr));
    }
}

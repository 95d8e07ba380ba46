//! Holds the manual to the binary.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::mail_rig::{MailRig, body, mail};
use crate::support::service::Service;
use crate::support::telegram::Telegram;
use crate::support::web::{Api, KEY, WEBHOOK_SECRET};
use crate::support::*;

const SAMPLES: &str = "deploy/guides/samples";
/// In the output that a page shows, this line stands for any lines that are left out.
const GAP: &str = "…\n";

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(project("").join(path)).unwrap()
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// Returns the path of every page of the manual.
fn pages() -> Vec<PathBuf> {
    let mut pages = [files_under(&project("deploy")), files_under(&project("src"))].concat();
    pages.retain(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages.extend(["README.md", "tests/README.md"].map(project));
    pages
}

/// Returns the language and the content of each fenced block of a page.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

fn blocks_in<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    blocks(page).filter(|block| block.0 == language).map(|block| block.1).collect()
}

/// Asserts that the lines that a page shows were printed, in that order.
#[track_caller]
fn assert_shows(printed: &str, shown: &str) {
    let mut rest = printed;
    for lines in shown.split(GAP) {
        rest = rest.split_once(lines).unwrap_or_else(|| panic!("no {lines:?} in:\n{printed}")).1;
    }
}

fn copy_of_the_samples() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for sample in files_under(&project(SAMPLES)) {
        let copy = folder.path().join(sample.strip_prefix(project(SAMPLES)).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(sample, copy).unwrap();
    }
    folder
}

/// Runs shell commands in which `linktally` is the binary, and returns all that they printed.
fn run_in(folder: &Path, commands: &str) -> String {
    let programs = Path::new(env!("CARGO_BIN_EXE_linktally")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-ec", &format!("exec 2>&1\n{commands}")]).env("PATH", path).current_dir(folder);
    let output = shell.output().unwrap();
    let printed = text(&output.stdout);
    let status = if printed.contains("--fail-on matches") { 3 } else { 0 };
    assert_eq!(output.status.code(), Some(status), "{commands}{printed}");
    printed
}

/// A page that links to the folder of samples has its `sh` blocks run there, and its `text` blocks are their output.
#[test]
fn the_commands_on_the_samples_print_what_the_pages_show() {
    let pages: Vec<String> = pages().iter().map(read).filter(|page| page.contains("samples)")).collect();
    assert!(pages.len() >= 5);
    for page in pages {
        let folder = copy_of_the_samples();
        let mut printed = String::new();
        for (language, content) in blocks(&page) {
            match language {
                "sh" => printed = run_in(folder.path(), content),
                "text" => assert_shows(&printed, content),
                _ => {}
            }
        }
    }
}

/// Returns a file with all the settings that a guide shows.
fn settings_of(guide: &str) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, blocks_in(guide, "toml").concat()).unwrap();
    file
}

#[test]
fn the_settings_of_each_set_up_guide_pass_the_check() {
    let (telegram, rig) = (Telegram::start(), MailRig::start());
    let with_keys = Service::new().with("web.keys.alex.key", "a".repeat(20)).with("web.keys.sam.key", "s".repeat(20));
    for (guide, service, line) in [
        ("telegram-bot", telegram.configure(Service::new()), "telegram: ok"),
        ("mailbox", rig.configure(Service::new()), "imap: ok"),
        ("team-page", with_keys.with("web.port", free_port()), "web: ok"),
    ] {
        let settings = settings_of(&read(format!("deploy/guides/{guide}.md")));
        let output = service.run(&["check", "--config", settings.path().to_str().unwrap()]);
        assert!(output.status.success(), "{guide}: {output:?}");
        assert_says(&text(&output.stdout), line);
    }
}

#[test]
fn the_route_of_the_guide_to_watching_clients_sends_the_mails_that_it_shows() {
    let (guide, rig) = (read("deploy/guides/watch-clients.md"), MailRig::start());
    let (crawler, client, operator) = ("noreply@crawler.example", "client@example.com", "you@agency.example");
    let settings = settings_of(&guide);
    let mut service = rig.configure(Service::new()).with("email.notify", operator);
    service.start_with(&["--config", settings.path().to_str().unwrap()]);
    let shown = blocks_in(&guide, "text");
    for (week, name) in ["last-week.csv", "this-week.csv"].into_iter().enumerate() {
        rig.send(mail(crawler, "").attachment("text/csv", name, read(Path::new(SAMPLES).join(name))));
        assert_shows(&body(&rig.reply(client)), shown[week]);
    }
    rig.send(mail(crawler, "The crawl has finished."));
    let mut to_operator = String::new();
    while !to_operator.contains("There is trouble") {
        to_operator += &body(&rig.reply(operator));
    }
    assert_shows(&to_operator, &format!("{}{GAP}{}", shown[1], shown[2]));
}

#[test]
fn the_readmes_first_command_prints_the_reply_that_it_shows() {
    let readme = read("README.md");
    let command = readme.lines().find_map(|line| line.strip_prefix("cargo run --locked -- ")).unwrap();
    let output = linktally().current_dir(project("")).args(command.split(' ')).output().unwrap();
    let shown = blocks_in(&readme, "text")[0];
    assert!(shown.lines().count() > 10 && text(&output.stdout).starts_with(shown), "{}", text(&output.stdout));
}

#[test]
fn the_manual_names_every_flag_and_finding() {
    let (manual, help) = (pages().iter().map(read).collect::<String>(), text(&run(&["count", "--help"], "").stdout));
    let flags: Vec<&str> =
        help.split([' ', ',', '\n']).filter(|word| word.starts_with("--") && *word != "--help").collect();
    let rules = read("src/engine/audit/findings/table.rs");
    let findings: Vec<&str> = rules.split(" = \"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert!(flags.len() > 10 && findings.len() > 10);
    flags.iter().chain(&findings).for_each(|name| assert_says(&manual, &format!("`{name}")));
}

#[test]
fn every_link_of_the_shipped_manual_finds_its_file_and_heading() {
    let folder = tempfile::tempdir().unwrap();
    assert!(Command::new(project("deploy/copy-manual")).arg(folder.path()).status().unwrap().success());
    for page in pages() {
        let copy = folder.path().join(page.strip_prefix(project("")).unwrap());
        let content = read(&copy).replace("src=\"", "](");
        let targets = content.split("](").skip(1).map(|rest| rest.split([')', '"']).next().unwrap());
        for target in targets.filter(|target| !target.starts_with("https:")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let linked = if file.is_empty() { copy.clone() } else { copy.with_file_name(file) };
            assert!(linked.exists(), "{page:?}: {target}");
            assert!(anchor.is_empty() || anchors(&read(linked)).contains(&anchor.to_owned()), "{page:?}: {target}");
        }
    }
}

/// Returns the anchors that GitHub gives to a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter(|line| line.starts_with('#')).filter_map(|line| line.split_once("# "));
    let is_punctuation = |letter: char| !letter.is_alphanumeric() && letter != '-';
    headings.map(|(_, heading)| heading.to_lowercase().replace(' ', "-").replace(is_punctuation, "")).collect()
}

#[test]
fn the_curl_example_gets_its_csv() {
    let ((api, _service), folder) = (Api::with_service(), tempfile::tempdir().unwrap());
    let manual = read("src/web/README.md");
    let example = blocks_in(&manual, "sh")[0];
    let mut shell = Command::new("sh");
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

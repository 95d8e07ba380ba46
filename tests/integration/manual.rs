//! Holds the manual to the binary.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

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

/// Returns the cells of each row of the first table below a heading.
fn table<'a>(page: &'a str, heading: &str) -> Vec<Vec<&'a str>> {
    let lines = page.split_once(&format!("# {heading}\n")).unwrap().1.lines();
    let rows = lines.skip_while(|line| !line.starts_with("|---")).skip(1).take_while(|line| line.starts_with('|'));
    rows.map(|row| row.split('|').skip(1).collect()).collect()
}

/// Returns the names that a cell writes as code.
fn names(cell: &str) -> Vec<&str> {
    cell.split('`').skip(1).step_by(2).collect()
}

#[test]
fn each_example_link_gets_the_verdict_that_its_table_shows() {
    let page = read("src/engine/link/README.md");
    for row in table(&page, "Internal or external") {
        let link = &report(format!("example.com\n{}\n", names(row[0])[0]), &[])["links"][0];
        let verdict = ["classification", "reason", "form"].map(|key| link[key].as_str().unwrap());
        assert_eq!(verdict, [row[1].trim(), names(row[2])[0], names(row[3])[0]]);
    }
}

/// Runs a command in the folder of samples, and returns its standard output. `FIXTURES` stands for that of fixtures.
fn on_the_samples(command: &str, format: &str) -> String {
    let command = command.replace("FIXTURES", "../../../tests/fixtures");
    let mut program = linktally();
    program.current_dir(project(SAMPLES)).args(command.split(' ')).args(["--format", format]);
    text(&program.output().unwrap().stdout)
}

#[test]
fn each_csv_has_the_columns_that_its_row_lists() {
    let commands = [
        "count last-week.csv",
        "count last-week.csv --summary",
        "compare last-week.csv this-week.csv",
        "compare november.csv december.csv",
        "count first-check.csv --old old.example.net",
    ];
    let headers = commands.map(|command| on_the_samples(command, "csv").lines().next().unwrap().to_owned());
    let page = read("src/engine/report/README.md");
    let listed: Vec<String> = table(&page, "CSV").iter().map(|row| names(row[2]).join(",")).collect();
    assert_eq!(listed, headers);
}

/// Returns the keys inside a value, at any depth.
fn keys_inside(value: &Value) -> BTreeSet<&str> {
    let mut keys = BTreeSet::new();
    for (key, member) in value.as_object().into_iter().flatten() {
        keys.insert(key.as_str());
        // The keys of `left_out` are the file's own words, and `input` is listed once, for a report.
        if key != "left_out" && key != "input" {
            keys.extend(keys_inside(member));
        }
    }
    keys.extend(value.as_array().into_iter().flatten().flat_map(keys_inside));
    keys
}

/// Asserts that a table of the JSON's keys names every key that these commands print, and lists no other.
fn assert_table_has_the_keys(heading: &str, commands: &[&str]) {
    let printed: String = commands.iter().map(|command| on_the_samples(command, "json")).collect();
    let objects: Vec<Value> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let page = read("src/engine/report/json.md");
    let rows = table(&page, heading);

    let keys: BTreeSet<&str> =
        objects.iter().flat_map(|object| object.as_object().unwrap().keys()).map(String::as_str).collect();
    assert_eq!(keys, rows.iter().flat_map(|row| names(row[0])).collect());
    // The keys of `progress` are findings.
    for row in rows.iter().filter(|row| names(row[0]) != ["progress"]) {
        let values = objects.iter().flat_map(|object| names(row[0]).into_iter().map(|key| &object[key]));
        let mut inside: BTreeSet<&str> = values.flat_map(keys_inside).collect();
        for key in names(row[1]) {
            assert!(inside.remove(key), "{} does not hold {key}", row[0]);
        }
        // The last column names the keys that few inputs give.
        inside.retain(|key| !names(row[2]).contains(key));
        assert!(inside.is_empty(), "{} also holds {inside:?}", row[0]);
    }
}

#[test]
fn the_tables_of_the_json_have_the_keys_that_are_printed() {
    assert_table_has_the_keys(
        "A report",
        &[
            "count last-week.csv search-console.csv december.csv --links-to /about/",
            "count last-week.csv search-console.csv --accept broken",
            "count page.html",
            "count first-check.csv finished-map.csv --old old.example.net",
            "count finished-map.csv",
            "count FIXTURES/cases/phone.eml",
            "count FIXTURES/formats/crawl.zip",
            "count FIXTURES/formats/ahrefs-backlinks.csv",
            "count FIXTURES/audit/crawl.csv",
        ],
    );
    assert_table_has_the_keys(
        "A comparison",
        &[
            "compare FIXTURES/weeks/week1.csv FIXTURES/weeks/week2.csv",
            "compare FIXTURES/weeks/week1.csv FIXTURES/weeks/week1-unfinished.csv",
            "compare FIXTURES/alerts/before.csv FIXTURES/alerts/robots.csv",
            "compare november.csv december.csv FIXTURES/formats/screaming-frog-overview.csv",
        ],
    );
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

//! Holds the manual to the binary.

use std::fs;

use crate::support::service::Service;
use crate::support::*;

fn read(path: &str) -> String {
    fs::read_to_string(project(path)).unwrap()
}

#[test]
fn the_readmes_first_command_prints_the_reply_that_it_shows() {
    let readme = read("README.md");
    let command = readme.lines().find_map(|line| line.strip_prefix("cargo run --locked -- ")).unwrap();
    let output = linktally().current_dir(project("")).args(command.split(' ')).output().unwrap();
    assert_says(&readme, &format!("```text\n{}```", text(&output.stdout)));
}

#[test]
fn the_readme_names_every_flag_and_finding() {
    let (readme, help) = (read("README.md"), text(&run(&["count", "--help"], "").stdout));
    let flags: Vec<&str> =
        help.split([' ', ',', '\n']).filter(|word| word.starts_with("--") && *word != "--help").collect();
    let rules = read("src/audit/finding.rs");
    let findings: Vec<&str> = rules.split(" = \"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert!(flags.len() > 10 && findings.len() > 10);
    flags.iter().chain(&findings).for_each(|name| assert_says(&readme, &format!("`{name}")));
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
        let output =
            service.with("email.address", "a@b.test").run(&["check", "--config", file.path().to_str().unwrap()]);
        assert_eq!(text(&output.stdout).matches("FAILED").count(), 3, "{}", text(&output.stderr));
    }
}

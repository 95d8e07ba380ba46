//! The GitHub Action's scripts, against a stand-in for the release.

use std::fs;
use std::process::{Command, Output};

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::support::{assert_says, folder_of, project, serve_http, text};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// This folder stands in for a GitHub runner. Its `cargo` only says that it was called.
struct Runner(TempDir);

impl Runner {
    fn new() -> Self {
        let runner = Self(folder_of(&[
            ("tools/cargo", "#!/bin/sh\necho compiling\n"),
            ("release/linktally", "the program"),
            ("public/index.html", "<a href=/gone%0A1>a</a> <img src=/gone.png>"),
        ]));
        assert!(runner.bash(&["-c", "chmod +x tools/cargo && tar -czf release.tar.gz release"], &[]).status.success());
        runner
    }

    fn bash(&self, arguments: &[&str], variables: &[(&str, &str)]) -> Output {
        let home = self.0.path();
        let mut bash = Command::new("bash");
        bash.args(arguments).current_dir(home).env_clear().env("RUNNER_TEMP", home);
        bash.env("PATH", format!("{}/tools:/usr/bin:/bin", home.display()));
        bash.envs(["GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"].map(|name| (name, home.join(name))));
        bash.envs(variables.iter().copied()).output().unwrap()
    }

    fn run(&self, script: &str, variables: &[(&str, &str)]) -> Output {
        self.bash(&[project("deploy/action").join(script).to_str().unwrap()], variables)
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap_or_default()
    }

    /// The release answers `status` for its archive. `is_damaged` makes the archive differ from its checksum.
    fn install(&self, status: StatusCode, is_damaged: bool) -> Output {
        let name = format!("linktally-{VERSION}-x86_64-unknown-linux-gnu.tar.gz");
        let mut archive = fs::read(self.0.path().join("release.tar.gz")).unwrap();
        let checksums = format!("{:x}  {name}\n", Sha256::digest(&archive));
        archive.extend(is_damaged.then_some(0));
        let release = Router::new()
            .route(&format!("/v{VERSION}/{name}"), get((status, archive)))
            .route(&format!("/v{VERSION}/SHA256SUMS"), get(checksums));
        self.run("install", &[("RELEASES", &serve_http(release)), ("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")])
    }
}

#[test]
fn the_release_is_checked_and_only_a_missing_one_is_built() {
    for (status, is_damaged, is_installed, is_built) in [
        (StatusCode::OK, false, true, false),
        (StatusCode::OK, true, false, false),
        (StatusCode::FORBIDDEN, false, false, false),
        (StatusCode::NOT_FOUND, false, true, true),
    ] {
        let runner = Runner::new();
        let output = runner.install(status, is_damaged);
        let outcome = (output.status.success(), text(&output.stdout).contains("compiling"));
        assert_eq!(outcome, (is_installed, is_built), "{status} {output:?}");
        let program = runner.read(&format!("{}/linktally", runner.read("GITHUB_PATH").trim_end()));
        assert_eq!(program == "the program", is_installed && !is_built, "{status}");
    }
}

#[test]
fn each_problem_is_an_annotation_and_each_use_has_its_own_artifact() {
    let runner = Runner::new();
    assert!(runner.bash(&["-c", "ln -s \"$0\" tools", env!("CARGO_BIN_EXE_linktally")], &[]).status.success());
    let check = |gate| runner.run("check", &[("FOLDER", "public"), ("SITE", "example.com"), ("FAIL_ON", gate)]);
    let failed = check("error");
    let log = text(&failed.stdout);
    assert_eq!((failed.status.code(), log.matches("::error title=linktally::").count()), (Some(3), 2), "{log}");
    assert_says(&log, "/gone%250A1");
    assert_says(&runner.read("GITHUB_STEP_SUMMARY"), "gone.png");
    assert!(check("www_twin").status.success());
    let outputs = runner.read("GITHUB_OUTPUT");
    let names: Vec<&str> = outputs.lines().collect();
    assert!(names.len() == 2 && names[0] != names[1], "{names:?}");
}

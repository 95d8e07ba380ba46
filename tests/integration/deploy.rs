//! The files in `deploy/`, as far as they can be run without Docker or systemd.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use axum::http::Method;

use crate::support::service::Service;
use crate::support::web::*;
use crate::support::*;

fn deployed(name: &str) -> String {
    fs::read_to_string(project("deploy").join(name)).unwrap()
}

struct Caddy(std::process::Child);

impl Drop for Caddy {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// Runs the deployed Caddyfile on loopback. `site` takes the place of its site's address and opening brace.
fn caddy_before(api: &Api, site: &str, port: u16, home: &Path) -> Caddy {
    let on_loopback = deployed("Caddyfile")
        .replacen("{", "{\nadmin off\nskip_install_trust\nauto_https disable_redirects", 1)
        .replace("links.example.com {", &format!("{site}\nbind 127.0.0.1"))
        .replace("8080", &api.port.to_string());
    fs::write(home.join("Caddyfile"), on_loopback).unwrap();
    let mut caddy = Command::new("caddy");
    caddy.arg("run").current_dir(home).env("HOME", home).stderr(File::create(home.join("log")).unwrap());
    let caddy = Caddy(caddy.spawn().expect("tests/run-extra installs caddy"));
    eventually("Caddy", || std::net::TcpStream::connect(("127.0.0.1", port)).ok());
    caddy
}

#[test]
fn behind_caddy_with_tls_the_session_cookie_is_secure_and_signs_in() {
    let ((api, _service), port, home) = (Api::with_service(), free_port(), tempfile::tempdir().unwrap());
    let origin = format!("https://127.0.0.1:{port}");
    let _caddy = caddy_before(&api, &format!("{origin} {{\ntls internal"), port, home.path());
    let session = |arguments: &[&str]| {
        let mut curl = Command::new("curl");
        curl.args(["--silent", "--fail", "--include", "--noproxy", "*", "--cookie", "jar", "--cookie-jar", "jar"]);
        curl.args(["--cacert", ".local/share/caddy/pki/authorities/local/root.crt"]);
        curl.args(["--header", "X-Linktally-Page: 1", "--header", &format!("Origin: {origin}")]);
        let output = curl.args(arguments).arg(format!("{origin}/page/session")).current_dir(&home).output().unwrap();
        output.status.success().then(|| text(&output.stdout))
    };
    eventually("Caddy's certificate", || session(&[]));
    assert_says(&session(&["--data", KEY]).unwrap(), "HttpOnly; SameSite=Strict; Secure");
    assert_says(&session(&[]).unwrap(), r#""name":"ci""#);
}

#[test]
#[ignore = "needs Caddy: tests/run-extra runs it"]
fn caddy_passes_calls_on_and_logs_no_secret_path_while_the_service_is_down() {
    let ((api, mut service), proxy, home) = (Api::with_service(), Api::new(), tempfile::tempdir().unwrap());
    let _caddy = caddy_before(&api, &format!("{} {{", proxy.url), proxy.port, home.path());
    let log = home.path().join("log");

    let signed = proxy.result(&proxy.post().body(request(1)).answer()).link("signed");
    service.kill();
    assert_eq!(proxy.without_key(Method::GET, &signed).header("Referer", &signed).answer().status, 502);
    let log = eventually("the error", || fs::read_to_string(&log).ok().filter(|log| log.contains("\"status\":502")));
    assert!(!log.contains(signed.rsplit('/').next().unwrap()), "{log}");
}

#[test]
fn the_images_health_check_ignores_a_proxy() {
    let port = free_port();
    let _service = Api::new().configure(Service::new()).with("health.port", port).started();
    let dockerfile = deployed("Dockerfile").replace("9464", &port.to_string());
    let check = dockerfile.lines().find_map(|line| line.strip_prefix("HEALTHCHECK CMD ")).unwrap();
    let check: Vec<String> = serde_json::from_str(check).unwrap();
    let dead_proxy = format!("http://127.0.0.1:{}", free_port());
    let mut curl = Command::new(&check[0]);
    curl.args(&check[1..]).env_remove("NO_PROXY").env_remove("no_proxy").env("ALL_PROXY", dead_proxy);
    assert!(curl.output().unwrap().status.success());
}

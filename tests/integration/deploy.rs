//! The files in `deploy/`, as far as they can be run without Docker or systemd.

use std::fs::{self, File};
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

#[test]
fn caddy_passes_calls_on_and_logs_no_secret_path_while_the_service_is_down() {
    let ((api, mut service), proxy, home) = (Api::with_service(), Api::new(), tempfile::tempdir().unwrap());
    let on_loopback = deployed("Caddyfile")
        .replacen("{", "{\nadmin off", 1)
        .replace("links.example.com {", &format!("{} {{\nbind 127.0.0.1", proxy.url))
        .replace("8080", &api.port.to_string());
    fs::write(home.path().join("Caddyfile"), on_loopback).unwrap();
    let log = home.path().join("log");
    let mut caddy = Command::new("caddy");
    caddy.arg("run").current_dir(&home).env("HOME", home.path()).stderr(File::create(&log).unwrap());
    let _caddy = Caddy(caddy.spawn().expect("tests/run installs caddy"));
    eventually("Caddy", || std::net::TcpStream::connect(("127.0.0.1", proxy.port)).ok());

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

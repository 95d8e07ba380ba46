//! The service on a full disk. A limit on the size of a file stands in for one, because that needs no root.

use std::net::TcpListener;

use reqwest::multipart::Form;
use serde_json::json;

use crate::stored_data::with_data_of;
use crate::support::service::Service;
use crate::support::telegram::Telegram;
use crate::support::web::{Api, Call, file};
use crate::support::*;

const NO_ROOM: &str = "the service's disk has no room for this result";
/// The reserve and the database fit under this limit, but the result of `long_list` does not.
const SOME_ROOM: u64 = 2 << 20;
/// The database fits under this limit, but the reserve does not.
const NO_SPARE_ROOM: u64 = 512 << 10;

fn long_list() -> Form {
    Form::new().part("file", file("list.txt", list(20_000)))
}

fn with_health(service: Service) -> (Service, u16) {
    let port = free_port();
    (service.with("health.port", port), port)
}

#[test]
fn a_result_that_does_not_fit_is_given_up_and_shows_in_the_health() {
    let api = Api::new();
    let (mut service, health) = with_health(api.configure(Service::new()));
    service.start_with_file_limit(SOME_ROOM);
    assert_eq!(get(health, "/healthz").0, 200);

    let task = api.count(long_list());
    assert_eq!(task.error(), (200, "unavailable"));
    assert_says(&task.json["error"]["message"], NO_ROOM);
    assert_eq!(get(health, "/healthz"), (503, "disk: failing\n".to_owned()));
    assert_says(&service.queue(), "the disk is full");

    service.lift_file_limit();
    assert_eq!(api.count(long_list()).json["reports"][0]["total_links"], 20_000);
    eventually("health", || (get(health, "/healthz").0 == 200).then_some(()));
}

#[test]
fn a_download_that_does_not_fit_is_given_up() {
    let telegram = Telegram::start();
    let mut service = telegram.configure(Service::new());
    service.start_with_file_limit(SOME_ROOM);
    let too_long = vec![b'\n'; 2 * SOME_ROOM as usize];
    assert_says(&telegram.ask(json!({"document": telegram.document("list.txt", too_long)})), "has no room");
}

#[test]
fn after_a_kill_the_service_starts_on_a_full_disk_and_deletes_what_has_expired() {
    let api = Api::new();
    let (mut service, health) = with_health(api.configure(Service::new()));
    service.set_clock_ahead(0);
    service.start();
    assert_eq!(api.count(long_list()).json["status"], "done");
    let size_of_log = |service: &Service| service.data().join("queue.sqlite-wal").metadata().unwrap().len();
    while size_of_log(&service) <= NO_SPARE_ROOM {
        get(health, "/healthz");
    }
    service.kill();

    service.set_clock_ahead(2);
    service.start_with_file_limit(NO_SPARE_ROOM);
    let payloads = service.data().join("payloads");
    eventually("the deletion", || payloads.read_dir().unwrap().next().is_none().then_some(()));
    assert_eq!(get(health, "/healthz").0, 503);
    assert_eq!(api.post().body(web::request(1)).answer().error(), (503, "unavailable"));

    service.lift_file_limit();
    assert_eq!(api.count(long_list()).json["status"], "done");
    assert_eq!(get(health, "/healthz").0, 200);
}

#[test]
fn a_request_that_a_kill_interrupted_is_answered_once_there_is_room() {
    let (api, mut service) = Api::with_service();
    let accepted = api.post().multipart(long_list()).answer();
    crate::child_processes::suspended_child(&service);
    service.kill_without_hitting_a_request_again();

    // Not even the database takes a write under this limit.
    service.start_with_file_limit(64 << 10);
    service.wait_for_log("cannot delete old payloads", 1);
    service.lift_file_limit();
    assert_eq!(api.result(&accepted).json["reports"][0]["total_links"], 20_000);
}

/// Tries to start with no room at all, and then with a little more each time, until the data folder is ready.
fn prepare_as_room_grows(service: &Service) {
    // The step is half a page of the database, so that some writes are cut in the middle.
    const FIRST_STEP: u64 = 2 << 10;
    const LARGEST_STEP: u64 = 14 << 10;
    // A start that has prepared the data folder then fails on this port, before it works on any request.
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut room = 0;
    loop {
        let mut command = service.command_with_file_limit(room);
        command.arg("serve").env("LINKTALLY_HEALTH__PORT", taken.local_addr().unwrap().port().to_string());
        let said = text(&command.output().unwrap().stderr);
        if room > 0 && said.contains("cannot listen") {
            return;
        }
        assert_says(&said, "the disk is full, so the service did not start. Nothing is lost.");
        assert_says(&said, &format!("Make room on the disk that holds {}", service.data().display()));
        room += room.clamp(FIRST_STEP, LARGEST_STEP);
    }
}

#[test]
fn a_first_start_says_that_the_disk_is_full_and_succeeds_once_there_is_room() {
    let api = Api::new();
    let service = api.configure(Service::new());
    prepare_as_room_grows(&service);
    let _service = service.started();
    assert_eq!(api.count(long_list()).json["reports"][0]["total_links"], 20_000);
}

#[test]
fn an_upgrade_on_a_full_disk_loses_no_waiting_request() {
    let telegram = Telegram::start();
    let service = with_data_of("data-format-1.zip", telegram.configure(Service::new()));
    prepare_as_room_grows(&service);
    let _service = service.started();
    let mut totals = [telegram.reply(), telegram.reply()].map(|reply| reply.text.lines().nth(1).unwrap().to_owned());
    totals.sort();
    assert_eq!(totals, ["Total links: 30", "Total links: 31"]);
}

#[test]
fn an_upgrade_on_a_full_disk_ends_with_the_same_history_as_one_with_room() {
    for fixture in ["data-format-3.zip", "data-format-3-with-clicks.zip"] {
        let [with_room, after_a_full_disk] = [false, true].map(|is_full| {
            let api = Api::new();
            let service = with_data_of(fixture, api.configure(Service::new()));
            if is_full {
                prepare_as_room_grows(&service);
            }
            let _service = service.started();
            api.get("/sites/example.com").json
        });
        assert_eq!(with_room["series"][0]["entries"].as_array().unwrap().len(), 2);
        assert_eq!(after_a_full_disk, with_room, "{fixture}");
    }
}

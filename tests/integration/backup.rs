//! A copy of the data folder, taken while the service runs.

use std::fs::{self, File};

use reqwest::multipart::Form;

use crate::support::service::Service;
use crate::support::web::*;
use crate::support::*;

fn upload(api: &Api, links: usize) -> Answer {
    let too_long_for_a_row = list(links) + &"\n".repeat(70_000);
    api.post().multipart(Form::new().part("file", file("a.txt", too_long_for_a_row))).answer()
}

#[test]
fn a_restored_copy_answers_all_that_was_accepted_before_it_began() {
    let (api, mut service) = Api::with_service();
    let slow = format!("example.com\n{}", "/./a\n".repeat(60_000));
    api.post().multipart(Form::new().part("file", file("slow.txt", slow))).answer();
    let tasks: Vec<Answer> = (1..=60).map(|links| upload(&api, links)).collect();
    let copy = service.data().with_file_name("copy");
    assert!(service.run(&["backup", copy.to_str().unwrap()]).status.success());
    service.kill();
    fs::remove_dir_all(service.data()).unwrap();
    fs::rename(copy, service.data()).unwrap();
    service.start();
    for (links, task) in (1..).zip(&tasks) {
        assert_eq!(api.result(task).json["reports"][0]["total_links"], links);
    }
}

#[test]
fn no_payload_is_deleted_while_a_backup_is_taken() {
    let api = Api::new();
    let service = api.configure(Service::new()).with("web.keep_hours", 0).started();
    let payloads = service.data().join("payloads");
    let as_a_backup_does = File::open(&payloads).unwrap();
    as_a_backup_does.lock_shared().unwrap();
    upload(&api, 1);
    service.wait_for_log("waits for a backup", 1);
    assert_eq!(payloads.read_dir().unwrap().count(), 1);
    drop(as_a_backup_does);
    eventually("the deletion", || (payloads.read_dir().unwrap().count() == 0).then_some(()));
}

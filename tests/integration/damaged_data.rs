//! A data folder that has lost a part of itself.

use std::fs::{self, File};
use std::path::PathBuf;

use reqwest::multipart::Form;
use sqlx::{ConnectOptions, Executor};

use crate::support::service::Service;
use crate::support::web::*;
use crate::support::*;

/// The list is too long to be stored in the database.
fn upload(api: &Api) -> Answer {
    api.post().multipart(Form::new().part("file", file("a.txt", list(8000)))).answer()
}

fn stored_files(service: &Service) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(service.data().join("payloads")).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

#[test]
fn an_upload_that_was_cut_short_on_disk_is_not_counted() {
    let (api, mut service) = Api::with_service();
    let task = upload(&api);
    service.wait_until_idle();
    service.stop_with("TERM");
    let database = sqlx::sqlite::SqliteConnectOptions::new().filename(service.data().join("queue.sqlite"));
    let wait_again = "UPDATE requests SET state = 'waiting', reply = NULL, finished_at = NULL, attempts = 0";
    RUNTIME.block_on(async { database.connect().await.unwrap().execute(wait_again).await.unwrap() });
    let upload = stored_files(&service).into_iter().find(|path| fs::read(path).unwrap() == list(8000).as_bytes());
    File::options().write(true).open(upload.unwrap()).unwrap().set_len(list(4000).len() as u64).unwrap();
    service.start();
    assert_eq!(api.result(&task).json["status"], "failed");
    assert_says(&service.queue(), "is damaged");
}

#[test]
fn the_service_refuses_a_database_that_is_gone_empty_foreign_or_without_its_log() {
    let (_, mut other) = Api::with_service();
    other.stop_with("TERM");
    let (api, mut service) = Api::with_service();
    // A clean stop writes the log into the database, so that losing the next log leaves a database that looks whole.
    service.stop_with("TERM");
    service.start();
    let task = upload(&api);
    api.result(&task);
    service.kill();
    let [database, log, index] =
        ["", "-wal", "-shm"].map(|ending| service.data().join(format!("queue.sqlite{ending}")));
    let (whole, whole_log, files) = (fs::read(&database).unwrap(), fs::read(&log).unwrap(), stored_files(&service));
    let foreign = fs::read(other.data().join("queue.sqlite")).unwrap();
    for (content, fault) in [
        (None, "is missing or empty"),
        (Some(&Vec::new()), "is missing or empty"),
        (Some(&foreign), "belongs to another data folder"),
        (Some(&whole), "its log is lost"),
    ] {
        [&database, &log, &index].iter().for_each(|file| drop(fs::remove_file(file)));
        content.iter().for_each(|bytes| fs::write(&database, bytes).unwrap());
        let refusal = text(&service.run(&["serve"]).stderr);
        [fault, "To restore", "To start afresh"].iter().for_each(|words| assert_says(&refusal, words));
        assert_eq!(stored_files(&service), files);
    }
    fs::write(&log, whole_log).unwrap();
    service.start();
    assert_eq!(api.result(&task).json["reports"][0]["total_links"], 8000);
}

#[test]
fn an_unknown_file_is_deleted_only_where_the_database_is_known_to_be_current() {
    let (_, mut service) = Api::with_service();
    for has_seal in [true, false] {
        service.stop_with("TERM");
        fs::write(service.data().join("payloads/stray"), "a").unwrap();
        if !has_seal {
            fs::remove_file(service.data().join("seal")).unwrap();
        }
        service.start();
        assert!(stored_files(&service).is_empty());
        assert_eq!(service.data().join("unknown-payloads/stray").exists(), !has_seal);
    }
}

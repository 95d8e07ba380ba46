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

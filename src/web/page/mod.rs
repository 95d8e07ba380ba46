//! The page: its files, who may use it, and the calls that its script makes. Those calls are no public API.

mod assets;
mod calls;
mod origin;
mod session;

use axum::Router;
use axum::routing::{get, post};
pub use origin::check_origin;

use super::adapter::Shared;

pub fn routes() -> Router<Shared> {
    assets::routes()
        .route("/page/session", get(session::show).post(session::sign_in).delete(session::sign_out))
        .route("/page/forget", post(session::forget))
        .route("/page/tasks", post(calls::create))
        .route("/page/tasks/{task_id}/{secret}", get(calls::progress))
        .route("/reports/{task_id}/{secret}", get(calls::report))
}

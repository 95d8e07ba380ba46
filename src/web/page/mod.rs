//! The page: its files, who may use it, and the calls that its script makes. Those calls are no public API.

mod assets;
mod calls;
mod origin;
mod session;
mod sites;

pub use assets::gone;
use axum::Router;
use axum::routing::{delete, get, post};
pub use origin::check_origin;

use super::adapter::Shared;

pub fn routes() -> Router<Shared> {
    assets::routes()
        .route("/page/session", get(session::show).post(session::sign_in).delete(session::sign_out))
        .route("/page/sites/{host}", get(sites::show).delete(sites::forget))
        .route("/page/sites/{host}/entries/{id}", delete(sites::delete_entry))
        .route("/page/sites/{host}/report", get(sites::report))
        .route("/page/sites/{host}/rules", post(sites::change_rules))
        .route("/page/tasks", post(calls::create))
        .route("/page/tasks/{task_id}/{secret}", get(calls::progress).delete(calls::cancel))
        .route("/reports/{task_id}/{secret}", get(calls::report))
}

//! The name and the secret of a task.

use std::io;

use subtle::ConstantTimeEq;

use crate::store::{Payload, random_hex};

pub(super) const TASK_ID_PREFIX: &str = "tsk_";
const SECRET_BYTES: usize = 16;

/// Whoever holds this may see a task's result.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize, sqlx::FromRow)]
pub struct Ticket {
    /// The name of its payload.
    pub(super) folder: String,
    pub(super) secret: String,
}

impl Ticket {
    pub fn new(payload: &Payload) -> io::Result<Self> {
        Ok(Self { folder: payload.name.clone(), secret: random_hex::<SECRET_BYTES>()? })
    }

    pub fn name(&self) -> &str {
        &self.folder
    }

    pub fn task_id(&self) -> String {
        format!("{TASK_ID_PREFIX}{}", self.folder)
    }

    pub fn has_secret(&self, secret: &str) -> bool {
        self.secret.as_bytes().ct_eq(secret.as_bytes()).into()
    }

    /// The end of every path that needs no key.
    pub fn signed(&self) -> String {
        format!("{}/{}", self.task_id(), self.secret)
    }

    pub fn view_path(&self) -> String {
        format!("/reports/{}", self.signed())
    }
}

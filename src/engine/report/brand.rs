//! The agency that a report comes from.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::say;
use crate::words::{Problem, size};

/// The logo is limited because every report embeds all of it.
pub const MOST_LOGO_BYTES: u64 = 1_000_000;
/// The bytes that each kind of image starts with.
const SIGNATURES: [(&[u8], &str); 2] = [(b"\x89PNG\r\n\x1a\n", "image/png"), (b"\xff\xd8\xff", "image/jpeg")];

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Brand {
    pub name: Option<Arc<str>>,
    pub logo: Option<Logo>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Logo {
    data_url: Arc<str>,
}

impl Logo {
    pub fn new(image: &[u8]) -> Result<Self, Problem> {
        let Some((_, media_type)) = SIGNATURES.iter().find(|(signature, _)| image.starts_with(signature)) else {
            return Err(Problem::invalid("The logo must be a PNG or JPEG image."));
        };
        if image.len() as u64 > MOST_LOGO_BYTES {
            return Err(Problem::too_large(say!("The logo must not be larger than {}.", size(MOST_LOGO_BYTES))));
        }
        Ok(Self { data_url: format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(image)).into() })
    }

    pub(super) fn data_url(&self) -> &str {
        &self.data_url
    }
}

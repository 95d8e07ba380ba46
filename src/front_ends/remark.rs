//! Messages for the operator that are about some settings, and what helps to write them.

use std::fmt::Display;

/// An error, a warning or a result of `linktally check`, with the settings that the operator should look at.
///
/// The command line adds the lines of those settings in the file. It finds the remark inside an `anyhow::Error` too,
/// whether the remark is the error itself or its context.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{text}")]
pub struct Remark {
    pub text: String,
    /// The full names of the settings or sections, such as `email.imap.host`.
    pub keys: Vec<String>,
}

impl Remark {
    pub fn new(text: impl Display) -> Self {
        Self { text: text.to_string(), keys: Vec::new() }
    }

    /// Makes a sentence whose subject is the setting, as in "`web.port` must be a number".
    pub fn on(key: impl Display, predicate: impl Display) -> Self {
        Self::new(format!("`{key}` {predicate}")).about(key)
    }

    /// Makes the context for an error that a setting's value caused, as in "`brand.logo`: the file is too large".
    pub fn naming(key: impl Display) -> Self {
        Self::new(format!("`{key}`")).about(key)
    }

    /// Joins an error and its causes into one text, and keeps the keys of the outermost remark among them.
    pub fn from_error(error: &anyhow::Error) -> Self {
        let keys = error.downcast_ref::<Self>().map(|remark| remark.keys.clone());
        Self { text: format!("{error:#}"), keys: keys.unwrap_or_default() }
    }

    /// Makes the warning that a setting still has a value from a guide.
    pub fn on_example(key: impl Display, value: &str) -> Self {
        Self::on(key, format!("has `{value}`, which is only an example. Put your own there"))
    }

    /// Adds a setting that the operator should look at.
    #[must_use]
    pub fn about(mut self, key: impl Display) -> Self {
        self.keys.push(key.to_string());
        self
    }
}

/// Returns the name of the environment variable that sets a key.
pub fn variable_for(key: &str) -> String {
    format!("LINKTALLY_{}", key.replace('.', "__").to_uppercase())
}

pub fn is_set_by_variable(key: &str) -> bool {
    std::env::var_os(variable_for(key)).is_some_and(|value| !value.is_empty())
}

/// Returns true for a host that is reserved for examples (RFC 2606), as the hosts in the guides are.
pub fn is_example_host(host: &str) -> bool {
    let host = format!(".{}", host.to_lowercase());
    [".example", ".example.com", ".example.net", ".example.org"].iter().any(|ending| host.ends_with(ending))
}

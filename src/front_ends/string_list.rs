//! Reads a list in the settings. That is an array in the file, or one string with commas in the environment.

use serde::{Deserialize, Deserializer};

/// The strings of an array, or one string.
pub struct StringList(pub Vec<String>);

impl<'de> Deserialize<'de> for StringList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = config::Value::deserialize(deserializer)?;
        let items = value.clone().into_array().unwrap_or_else(|_| vec![value]);
        let items: Result<Vec<String>, config::ConfigError> =
            items.into_iter().map(config::Value::into_string).collect();
        items.map(Self).map_err(|_| serde::de::Error::custom("expected a list of strings"))
    }
}

impl StringList {
    pub fn split_at_commas(&self) -> Vec<String> {
        let items = self.0.iter().flat_map(|item| item.split(',')).map(str::trim);
        items.filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }
}

pub fn as_written<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(StringList::deserialize(deserializer)?.split_at_commas())
}

pub fn in_lower_case<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(as_written(deserializer)?.iter().map(|item| item.to_lowercase()).collect())
}

//! A setting that is an array in a file, or one string with commas in the environment.

use serde::{Deserialize, Deserializer};

pub fn as_written<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let value = config::Value::deserialize(deserializer)?;
    let items = value.clone().into_array().unwrap_or_else(|_| vec![value]);
    let items: Result<Vec<String>, config::ConfigError> = items.into_iter().map(config::Value::into_string).collect();
    let items = items.map_err(|_| serde::de::Error::custom("expected a list of strings"))?;
    let items = items.iter().flat_map(|item| item.split(',')).map(str::trim);
    Ok(items.filter(|item| !item.is_empty()).map(str::to_owned).collect())
}

pub fn in_lower_case<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(as_written(deserializer)?.iter().map(|item| item.to_lowercase()).collect())
}

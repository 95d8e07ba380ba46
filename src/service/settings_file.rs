//! Loads the settings from a TOML file and the environment. Every error names its key, and no error shows a secret.

use anyhow::{Context, bail, ensure};
use config::{Config, ConfigError, Environment, File, FileFormat};
use serde::Deserialize;

use super::settings::{Settings, SettingsSource};
use super::settings_text::SettingsText;
use crate::front_ends::{Remark, variable_for};

/// Each of these settings may be given as `KEY_file` instead.
const SECRETS: [&str; 5] = [
    "telegram.token",
    "email.imap.password",
    "email.smtp.password",
    "email.oauth.client_secret",
    "email.oauth.refresh_token",
];

const SECRETS_OF_A_KEY: [&str; 2] = ["key", "webhook_secret"];

const PATHS: [&str; 4] = ["data_dir", "brand.logo", "email.ca_file", "telegram.local_files"];

/// The example configuration supplies the names of all settings, for suggestions.
const EXAMPLE: &str = include_str!("../../config/linktally.toml");

/// Under these sections, the operator chooses the name of each subsection.
const NAMED_SECTIONS: [&str; 3] = ["email.routes", "web.keys", "teams"];

const MOST_TYPING_ERRORS: usize = 2;

/// Returns the settings, and a warning for each unknown environment variable.
pub fn load(written: &SettingsText) -> anyhow::Result<(Settings, Vec<String>)> {
    let file = with_anchored_paths(written)?;
    let environment = Environment::with_prefix("LINKTALLY").prefix_separator("_").separator("__").ignore_empty(true);
    let merged = with_secret_files(Config::builder().add_source(file.clone()).add_source(environment).build()?)?;
    let secrets = secrets_in(&merged);
    let mut unknown = Vec::new();
    let source = SettingsSource::Merged(merged.clone().try_deserialize()?);
    let loaded: Result<Settings, ConfigError> =
        serde_ignored::deserialize(merged, |key| unknown.push(key.to_string().replace(".?", "")));
    unknown.retain(|key| !key.strip_suffix("_file").is_some_and(|key| secrets.iter().any(|secret| secret == key)));
    if let Some(key) = unknown.iter().find(|key| file.get::<config::Value>(key).is_ok() || key.contains([' ', '"'])) {
        let is_heading = file.get_table(key).is_ok();
        bail!(Remark::on(key, format!("is not a setting. {}", advice_on(key, is_heading))));
    }
    let warnings = unknown.iter().map(|key| format!("{} is not a setting, and is ignored", variable_for(key)));
    let mut settings = loaded.map_err(without_value)?;
    settings.source = source;
    Ok((settings, warnings.collect()))
}

/// Makes the same settings again, without reading any file.
pub fn load_again(source: SettingsSource) -> anyhow::Result<Settings> {
    match source {
        SettingsSource::Merged(values) => {
            Settings::deserialize(config::Value::deserialize(values)?).map_err(without_value)
        }
        SettingsSource::LocalPage(data_dir) => Ok(Settings::local_page(0, data_dir)),
    }
}

fn secrets_in(settings: &Config) -> Vec<String> {
    let names = settings.get_table("web.keys").unwrap_or_default().into_keys();
    let of_keys = names.flat_map(|name| SECRETS_OF_A_KEY.map(|secret| format!("web.keys.{name}.{secret}")));
    SECRETS.map(str::to_owned).into_iter().chain(of_keys).collect()
}

/// Parses the file, and makes each relative path in it start from the file's own folder.
fn with_anchored_paths(written: &SettingsText) -> anyhow::Result<Config> {
    let file = Config::builder().add_source(File::from_str(&written.text, FileFormat::Toml)).build()?;
    let mut anchored = Config::builder().add_source(file.clone());
    for key in secrets_in(&file).iter().map(|key| format!("{key}_file")).chain(PATHS.map(str::to_owned)) {
        if let Ok(relative) = file.get_string(&key) {
            let path = written.path.with_file_name("").join(relative);
            anchored = anchored.set_override(key, path.to_string_lossy().as_ref())?;
        }
    }
    Ok(anchored.build()?)
}

fn with_secret_files(settings: Config) -> anyhow::Result<Config> {
    let mut filled = Config::builder().add_source(settings.clone());
    for key in &secrets_in(&settings) {
        let file_key = format!("{key}_file");
        if let Ok(path) = settings.get_string(&file_key) {
            let are_both_set = || Remark::on(key, format!("and `{file_key}` are both set: keep one")).about(&file_key);
            ensure!(settings.get_string(key).is_err(), are_both_set());
            let secret =
                std::fs::read_to_string(&path).context("cannot read the file").context(Remark::naming(&file_key))?;
            filled = filled.set_override(key, secret.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']))?;
        }
    }
    Ok(filled.build()?)
}

/// Rewords an error so that it does not show the value, which may be a secret under the wrong key.
fn without_value(error: ConfigError) -> anyhow::Error {
    let (key, expected) = match error {
        ConfigError::Type { key: Some(key), expected, .. } => (key, expected.to_owned()),
        ConfigError::At { error, key: Some(key), .. } => match error.to_string().rsplit_once(", expected ") {
            Some((_, expected)) => (key, expected.to_owned()),
            None => return Remark::new(format!("`{key}`: {error}")).about(key).into(),
        },
        other => return other.into(),
    };
    match key.rsplit_once('.').filter(|(parent, _)| NAMED_SECTIONS.contains(parent)) {
        Some((parent, _)) => Remark::on(parent, format!("needs a name of your choice, as in [{parent}.NAME]")).into(),
        None => Remark::on(key, format!("must be {}", in_plain_words(&expected))).into(),
    }
}

/// Rewords the name that serde or the config crate has for a type.
fn in_plain_words(expected: &str) -> &str {
    match expected {
        "an unsigned 16 bit integer" => "a number from 0 to 65535",
        "a boolean" => "true or false",
        "a floating point" => "a number",
        _ if expected.ends_with(" integer") => "a whole number that is not negative",
        _ if expected.starts_with("struct") => "a section",
        _ => expected,
    }
}

/// A key or a heading of the example.
struct KnownName {
    /// For a key, this is the heading that it stands under. For a heading, it is the heading's own full name.
    section: String,
    word: &'static str,
    is_heading: bool,
}

/// Suggests what was meant by a name that is no setting. `unknown` is a full name, such as `telegram.tokn`.
fn advice_on(unknown: &str, is_heading: bool) -> String {
    let chosen_name = |parent| Some((parent, unknown.strip_prefix(parent)?.strip_prefix('.')?));
    if let Some((parent, name)) = NAMED_SECTIONS.into_iter().find_map(chosen_name).filter(|_| is_heading) {
        return format!("A name in a heading cannot have a dot. Write [{parent}.{}].", name.replace('.', "_"));
    }
    let word = unknown.rsplit('.').next().unwrap_or_default().to_lowercase();
    let mut names = names_in_example();
    names.retain(|name| name.is_heading || !is_heading);
    let distance = |name: &KnownName| strsim::osa_distance(name.word, word.strip_suffix("_file").unwrap_or(&word));
    let exact = |name: &&KnownName| name.word == word;
    let nearest = names.iter().find(exact).or(names.iter().min_by_key(|name| distance(name)));
    let most_errors = MOST_TYPING_ERRORS.min(word.len() / 2);
    let Some(nearest) = nearest.filter(|name| exact(name) || distance(name) <= most_errors) else {
        return "The example configuration lists them all.".to_owned();
    };
    if nearest.is_heading {
        return format!("Did you mean the heading [{}]?", nearest.section);
    }
    if !unknown.split('.').any(|written| written == nearest.word) {
        return format!("Did you mean {}?", nearest.word);
    }
    if nearest.section.is_empty() {
        return "It belongs at the top of the file, above the first heading.".to_owned();
    }
    let homes: Vec<String> = names.iter().filter(exact).map(|name| format!("[{}]", name.section)).collect();
    format!("It belongs under {}, and that heading must have no # before it.", homes.join(" or "))
}

fn names_in_example() -> Vec<KnownName> {
    let mut section = String::new();
    let mut names = Vec::new();
    for line in EXAMPLE.lines().filter(|line| !line.starts_with("# ")).map(|line| line.trim_start_matches('#')) {
        if let Some(heading) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            let named = NAMED_SECTIONS.into_iter().find(|parent| heading.starts_with(parent));
            section = named.map_or(heading.to_owned(), |parent| format!("{parent}.NAME"));
            let word = named.unwrap_or(heading).rsplit('.').next().unwrap_or_default();
            names.push(KnownName { section: section.clone(), word, is_heading: true });
        } else if let Some((word, _)) = line.split_once(" = ") {
            names.push(KnownName { section: section.clone(), word, is_heading: false });
        }
    }
    names
}

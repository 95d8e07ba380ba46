//! The settings of the whole service. Each front end declares its own section, and the teams join them.

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use linktally_engine::budget::Limits;
use linktally_engine::report::Brand;
use linktally_engine::words::Stop;
use serde::{Deserialize, Serialize};

use crate::front_ends::Remark;
use crate::history::{self, TeamMember, Teams};
use crate::queue::QueueSettings;
use crate::reply::BrandSettings;
use crate::{mail, telegram, web};

#[derive(Deserialize)]
#[serde(default)]
pub struct Settings {
    data_dir: Option<PathBuf>,
    keep_minutes: u32,
    keep_failed_days: u32,
    pub requests_per_minute: u32,
    pub limits: Limits,
    pub history: history::Settings,
    teams: BTreeMap<String, TeamSettings>,
    brand: BrandSettings,
    pub log: Log,
    pub health: Health,
    pub telegram: Option<telegram::Settings>,
    pub email: Option<mail::Settings>,
    pub web: Option<web::Settings>,
    #[serde(skip)]
    pub(super) source: SettingsSource,
}

/// The input that the settings were made from, so that a child process can make the same ones. It holds the secrets
/// too.
#[derive(Clone, Serialize, Deserialize)]
pub enum SettingsSource {
    /// The values of the file and of the environment.
    Merged(serde_json::Value),
    /// The data folder of `linktally web`.
    LocalPage(PathBuf),
}

impl Default for SettingsSource {
    fn default() -> Self {
        Self::Merged(serde_json::json!({}))
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            data_dir: None,
            keep_minutes: 60,
            keep_failed_days: 7,
            requests_per_minute: 300,
            limits: Limits::default(),
            history: Default::default(),
            teams: BTreeMap::new(),
            brand: BrandSettings::default(),
            log: Log::default(),
            health: Health::default(),
            telegram: None,
            email: None,
            web: None,
            source: SettingsSource::default(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Log {
    pub level: Level,
    pub format: LogFormat,
}

#[derive(Default, Clone, Copy, Deserialize)]
#[serde(variant_identifier, rename_all = "lowercase")]
pub enum Level {
    Error,
    Warn,
    #[default]
    Info,
    Debug,
    Trace,
}

#[derive(Default, Clone, Copy, Deserialize)]
#[serde(variant_identifier, rename_all = "lowercase")]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

#[derive(Deserialize)]
#[serde(default)]
pub struct Health {
    port: Option<u16>,
    address: std::net::IpAddr,
}

impl Default for Health {
    fn default() -> Self {
        Self { port: None, address: std::net::Ipv4Addr::LOCALHOST.into() }
    }
}

impl Health {
    pub fn socket(&self) -> Option<SocketAddr> {
        self.port.map(|port| (self.address, port).into())
    }
}

impl Settings {
    /// Returns the settings of `linktally web`.
    pub fn local_page(port: u16, data_dir: PathBuf) -> Self {
        Self {
            source: SettingsSource::LocalPage(data_dir.clone()),
            data_dir: Some(data_dir),
            limits: Limits::COMMAND_LINE,
            log: Log { level: Level::Warn, ..Log::default() },
            web: Some(web::Settings::local(port)),
            ..Self::default()
        }
    }

    /// Checks the front ends' settings. Only `serve` and `check` need them to be right.
    pub fn validate(&self) -> anyhow::Result<()> {
        ensure!(
            self.telegram.is_some() || self.email.is_some() || self.web.is_some(),
            "no adapter is configured: the file that --config names must have a [telegram], [email] or [web] section, \
             unless variables such as LINKTALLY_TELEGRAM__TOKEN are set"
        );
        ensure!(self.requests_per_minute > 0, Remark::on("requests_per_minute", "must be at least 1"));
        self.telegram.iter().try_for_each(telegram::Settings::validate)?;
        self.web.iter().try_for_each(web::Settings::validate)?;
        self.email.iter().try_for_each(|email| email.validate(self.telegram.is_some()))?;
        self.brand()?;
        self.teams().map(drop)
    }

    /// Warns of a limit that refuses even a small export. Someone may have meant megabytes, or taken 0 for no limit.
    pub fn warnings_on_limits(&self) -> Vec<Remark> {
        const BYTES_FOR_A_SMALL_EXPORT: u64 = 10_000_000;
        let mut warnings = Vec::new();
        if self.limits.memory_bytes < BYTES_FOR_A_SMALL_EXPORT {
            let predicate = "is so low that most files are refused. It is in bytes, so 600 MB is 600_000_000";
            warnings.push(Remark::on("limits.memory_bytes", predicate));
        }
        if self.limits.seconds == 0 {
            warnings
                .push(Remark::on("limits.seconds", "is 0, so every file is refused. For no limit, set it very high"));
        }
        warnings
    }

    pub fn brand(&self) -> anyhow::Result<Brand> {
        let about_logo = || Remark::naming("brand.logo");
        Stop::split(self.brand.load()).with_context(about_logo)?.with_context(about_logo)
    }

    pub fn data_dir(&self) -> anyhow::Result<PathBuf> {
        let own = || Some(dirs::data_local_dir()?.join("linktally"));
        self.data_dir.clone().or_else(own).context("`data_dir` must be set, since this user has no home folder")
    }

    pub fn queue_settings(&self) -> QueueSettings {
        QueueSettings {
            limits: self.limits,
            history: self.history,
            requests_per_minute: self.requests_per_minute,
            keep_answered: Duration::from_mins(self.keep_minutes.into()),
            keep_failed: Duration::from_hours(24) * self.keep_failed_days,
            keep_results: self.web.as_ref().unwrap_or(&web::Settings::default()).keep_results(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TeamSettings {
    #[serde(deserialize_with = "crate::front_ends::list_as_written")]
    members: Vec<String>,
}

impl Settings {
    /// Returns the teams, or fails on a member that is unknown or is in two teams.
    pub fn teams(&self) -> anyhow::Result<Teams> {
        let mut team_of: HashMap<String, &str> = HashMap::new();
        let mut teams = Teams::default();
        for (name, team) in &self.teams {
            let mut members = Vec::new();
            for written in &team.members {
                let key = format!("teams.{name}.members");
                let is_unknown = || Remark::new(format!("`{key}`: `{written}` is unknown")).about(&key);
                let member = self.member(written).with_context(is_unknown)?;
                match team_of.insert(member.owner.clone(), name) {
                    None => members.push(member),
                    Some(other) if other == name => {}
                    Some(other) => {
                        let text = format!("`{written}` is in two teams, `teams.{other}` and `teams.{name}`: keep one");
                        bail!(Remark::new(text).about(format!("teams.{other}.members")).about(key))
                    }
                }
            }
            teams.0.push(history::Team { name: name.clone(), members });
        }
        Ok(teams)
    }

    fn member(&self, written: &str) -> anyhow::Result<TeamMember> {
        let whole = |owner: String| TeamMember { owner, only_site: None };
        let (telegram, email, web) = (self.telegram.as_ref(), self.email.as_ref(), self.web.as_ref());
        match written.split_once(':') {
            Some(("key", name)) => {
                web.and_then(|web| web.owner_of(name)).map(whole).context("`web.keys` has no such key")
            }
            Some(("telegram", chat)) => {
                let owner = telegram.zip(chat.parse().ok()).and_then(|(telegram, chat)| telegram.owner_of(chat));
                owner.map(whole).context("it must be the id of a chat that `telegram.allow` lets in")
            }
            Some(("route", name)) => {
                let route =
                    email.and_then(|email| email.routes.get(name)).context("`email.routes` has no such route")?;
                let site = route.host().context("a route shares only its own `site`, and this one has none")?;
                Ok(TeamMember { owner: written.to_owned(), only_site: Some(site) })
            }
            _ => email.and_then(|email| email.owner_of(written)).map(whole).context(
                "it must be `key:NAME`, `telegram:ID`, `route:NAME`, or an address that `email.allow` lets in",
            ),
        }
    }

    /// Warns of each member chat that a route sends to, because a client in that chat could ask for every other
    /// client's history.
    pub fn warnings_on_teams(&self) -> Vec<Remark> {
        let mut warnings = Vec::new();
        for (route_name, route) in self.email.iter().flat_map(|email| &email.routes) {
            for (name, team) in &self.teams {
                let chats =
                    team.members.iter().filter(|member| member.starts_with("telegram:") && route.sends_to(member));
                warnings.extend(chats.map(|chat| {
                    let danger = "anyone in that chat can ask for all of the team's sites";
                    let predicate = format!("sends to `{chat}`, which is a member of `teams.{name}`: {danger}");
                    Remark::on(format!("email.routes.{route_name}"), predicate).about(format!("teams.{name}"))
                }));
            }
        }
        warnings
    }
}

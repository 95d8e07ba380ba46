//! The `[teams]` sections of the settings. Each member is checked against the settings of its front end.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, bail};
use serde::Deserialize;

use crate::front_ends::Remark;
use crate::history::{self, Member, Teams};
use crate::{mail, telegram, web};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TeamSettings {
    #[serde(deserialize_with = "crate::front_ends::string_list::as_written")]
    members: Vec<String>,
}

pub struct FrontEnds<'a> {
    pub telegram: Option<&'a telegram::Settings>,
    pub email: Option<&'a mail::Settings>,
    pub web: Option<&'a web::Settings>,
}

impl FrontEnds<'_> {
    /// Returns the teams, or fails on a member that is unknown or is in two teams.
    pub fn teams(&self, written: &BTreeMap<String, TeamSettings>) -> anyhow::Result<Teams> {
        let mut team_of: HashMap<String, &str> = HashMap::new();
        let mut teams = Teams::default();
        for (name, team) in written {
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

    fn member(&self, written: &str) -> anyhow::Result<Member> {
        let whole = |owner: String| Member { owner, only_site: None };
        match written.split_once(':') {
            Some(("key", name)) => {
                self.web.and_then(|web| web.owner_of(name)).map(whole).context("`web.keys` has no such key")
            }
            Some(("telegram", chat)) => {
                let owner = self.telegram.zip(chat.parse().ok()).and_then(|(telegram, chat)| telegram.owner_of(chat));
                owner.map(whole).context("it must be the id of a chat that `telegram.allow` lets in")
            }
            Some(("route", name)) => {
                let route =
                    self.email.and_then(|email| email.routes.get(name)).context("`email.routes` has no such route")?;
                let site = route.host().context("a route shares only its own `site`, and this one has none")?;
                Ok(Member { owner: written.to_owned(), only_site: Some(site) })
            }
            _ => self.email.and_then(|email| email.owner_of(written)).map(whole).context(
                "it must be `key:NAME`, `telegram:ID`, `route:NAME`, or an address that `email.allow` lets in",
            ),
        }
    }

    /// Warns of each member chat that a route sends to, because a client in that chat could ask for every other
    /// client's history.
    pub fn warnings(&self, written: &BTreeMap<String, TeamSettings>) -> Vec<Remark> {
        let mut warnings = Vec::new();
        for (route_name, route) in self.email.iter().flat_map(|email| &email.routes) {
            for (name, team) in written {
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

//! Who shares whose history.
//!
//! A row belongs to its sender, and each member reads the rows of all members. So a new member brings their earlier
//! entries, and a member who leaves keeps their own. What a member sends also belongs to the team, so the team keeps it
//! after they have left.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TeamMember {
    pub owner: String,
    /// A route shares only its own site.
    pub only_site: Option<String>,
}

#[derive(Debug)]
pub struct Team {
    pub name: String,
    pub members: Vec<TeamMember>,
}

#[derive(Debug, Default)]
pub struct Teams(pub Vec<Team>);

/// An owner, together with the other owners whose history it can read.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Circle {
    pub owner: String,
    /// The owner's team is itself an owner of rows.
    team: Option<TeamMember>,
    shared: Vec<TeamMember>,
    /// This is a JSON array of all the other teams, each named as an owner.
    pub other_teams: String,
}

impl Team {
    fn owner(&self) -> String {
        format!("team:{}", self.name)
    }
}

impl Teams {
    pub fn circle_of(&self, owner: &str) -> Circle {
        let has_owner = |team: &&Team| team.members.iter().any(|member| member.owner == owner);
        let other_teams = Value::from_iter(self.0.iter().filter(|team| !has_owner(team)).map(Team::owner)).to_string();
        let own = TeamMember { owner: owner.to_owned(), only_site: None };
        let mut circle = Circle { owner: owner.to_owned(), team: None, shared: vec![own], other_teams };
        let Some(team) = self.0.iter().find(has_owner) else { return circle };
        let (own, others): (Vec<&TeamMember>, Vec<&TeamMember>) =
            team.members.iter().partition(|member| member.owner == owner);
        let own_site = &own[0].only_site;
        for other in others {
            let only_site = match (own_site, &other.only_site) {
                (Some(own), Some(others)) if own != others => continue,
                (own, others) => own.clone().or_else(|| others.clone()),
            };
            circle.shared.push(TeamMember { owner: other.owner.clone(), only_site });
        }
        circle.team = Some(TeamMember { owner: team.owner(), only_site: own_site.clone() });
        circle.shared.extend(circle.team.clone());
        circle
    }
}

impl TeamMember {
    fn shares(&self, site: &str) -> bool {
        self.only_site.as_deref().is_none_or(|only| only == site)
    }
}

impl Circle {
    /// Returns a JSON array for `json_each`. Each item is an owner, with the one site that it shares or with null.
    pub fn to_json(&self) -> String {
        Value::from_iter(self.shared.iter().map(|member| json!([member.owner, member.only_site]))).to_string()
    }

    pub fn owners_of(&self, site: &str) -> impl Iterator<Item = &str> {
        self.shared.iter().filter(move |member| member.shares(site)).map(|member| member.owner.as_str())
    }

    /// Returns [`Self::owners_of`] as a JSON array for `json_each`.
    pub fn owners_as_json(&self, site: &str) -> String {
        Value::from_iter(self.owners_of(site)).to_string()
    }

    /// Returns the team that shares what the owner sends of a site.
    pub fn team_for(&self, site: &str) -> Option<&str> {
        self.team.as_ref().filter(|team| team.shares(site)).map(|team| team.owner.as_str())
    }
}

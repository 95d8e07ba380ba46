//! Who shares whose history.
//!
//! A row stays its sender's, and a member reads the rows of all. So earlier entries come along into a team.

use serde_json::{Value, json};

#[derive(Debug, Clone)]
pub struct Member {
    pub owner: String,
    /// Set for a route, which shares no other.
    pub only_site: Option<String>,
}

#[derive(Debug, Default)]
pub struct Teams(pub Vec<Vec<Member>>);

/// An owner, and all whose rows that owner sees.
#[derive(Debug, Clone, Default)]
pub struct Circle {
    pub owner: String,
    /// The same for all members of a team.
    pub lock_name: String,
    shared: Vec<Member>,
}

impl Teams {
    pub fn circle_of(&self, owner: &str) -> Circle {
        let own = Member { owner: owner.to_owned(), only_site: None };
        let mut circle = Circle { owner: owner.to_owned(), lock_name: owner.to_owned(), shared: vec![own] };
        let in_team = self.0.iter().find_map(|team| Some((team, team.iter().find(|member| member.owner == owner)?)));
        let Some((team, member)) = in_team else { return circle };
        circle.lock_name.clone_from(&team[0].owner);
        for other in team.iter().filter(|other| other.owner != owner) {
            let only_site = match (&member.only_site, &other.only_site) {
                (Some(own), Some(others)) if own != others => continue,
                (own, others) => own.clone().or_else(|| others.clone()),
            };
            circle.shared.push(Member { owner: other.owner.clone(), only_site });
        }
        circle
    }
}

impl Circle {
    /// For `json_each`: each owner, with the one site that is shared or with null.
    pub fn to_json(&self) -> String {
        Value::from_iter(self.shared.iter().map(|member| json!([member.owner, member.only_site]))).to_string()
    }

    pub fn owners_of(&self, site: &str) -> impl Iterator<Item = &str> {
        let shares_it = move |member: &&Member| member.only_site.as_deref().is_none_or(|only| only == site);
        self.shared.iter().filter(shares_it).map(|member| member.owner.as_str())
    }
}

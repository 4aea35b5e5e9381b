//! Who may do what: roles, grants, row filters and column masks.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Owner, OwnerKind, Table};

/// The role whose members may do anything.
pub const ADMIN_ROLE: &str = "admin";
/// The role that everybody has.
pub const PUBLIC_ROLE: &str = "public";

/// A user, whose name keeps its case, or a role, whose name is in lower case.
pub type Principal = Owner;

/// What belongs to no table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GeneralRules {
    /// The members of each role.
    pub roles: BTreeMap<String, Vec<Membership>>,
    /// The grants on each prefix.
    pub uris: BTreeMap<String, Vec<Grant>>,
}

impl GeneralRules {
    /// `principals`, and every role that they have, directly or through other roles.
    pub fn with_roles(&self, principals: impl IntoIterator<Item = Principal>) -> BTreeSet<Principal> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(principals));
        while let Some(principal) = pending.pop() {
            if !found.contains(&principal) {
                pending.extend(self.memberships(&principal).map(|(role, _)| Principal::role(role)));
                found.insert(principal);
            }
        }
        found
    }

    /// The roles that were granted to this very principal.
    pub fn memberships<'a>(&'a self, member: &'a Principal) -> impl Iterator<Item = (&'a str, &'a Membership)> {
        let all = self.roles.iter().flat_map(|(role, members)| members.iter().map(move |it| (role.as_str(), it)));
        all.filter(move |(_, membership)| membership.member == *member)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Membership {
    pub member: Principal,
    /// Whether the member may grant and revoke the role.
    pub admin_option: bool,
    pub grantor: String,
    /// In seconds since 1970.
    pub time: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TableRules {
    /// When the table was made that the grants are for. Others can drop and create a remote metastore's tables.
    pub created: i64,
    pub grants: Vec<Grant>,
    pub policies: Vec<Policy>,
}

impl TableRules {
    /// The rules less the grants on what `table` is not or has not: an earlier table of its name, or a dropped column.
    #[must_use]
    pub fn fitted_to(mut self, table: &Table) -> Self {
        let is_same = std::mem::replace(&mut self.created, table.created) == table.created;
        self.grants.retain(|grant| is_same && grant.column.as_ref().is_none_or(|name| table.column(name).is_some()));
        self
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Grant {
    pub grantee: Principal,
    pub column: Option<String>,
    pub privilege: Privilege,
    pub grantor: String,
    /// Whether the grantee may pass it on.
    pub grant_option: bool,
    /// In seconds since 1970.
    pub time: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Privilege {
    Delete,
    Insert,
    Select,
    Update,
}

impl Privilege {
    pub const ALL: [Self; 4] = [Self::Delete, Self::Insert, Self::Select, Self::Update];

    pub fn name(self) -> &'static str {
        match self {
            Self::Delete => "DELETE",
            Self::Insert => "INSERT",
            Self::Select => "SELECT",
            Self::Update => "UPDATE",
        }
    }
}

/// A row filter or a column mask.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    pub name: String,
    /// The column of a mask. A row filter has none.
    pub column: Option<String>,
    pub subjects: Vec<Principal>,
    pub exceptions: Vec<Principal>,
    /// The condition that a row must meet, or the value to show in the column's place.
    pub expression: String,
}

impl Policy {
    /// Whether it binds somebody who is all of `principals`.
    pub fn applies_to(&self, principals: &BTreeSet<Principal>) -> bool {
        let any = |named: &[Principal]| named.iter().any(|principal| principals.contains(principal));
        any(&self.subjects) && !any(&self.exceptions)
    }
}

impl Principal {
    pub fn role(name: &str) -> Self {
        Self { name: name.to_lowercase(), kind: OwnerKind::Role }
    }
}

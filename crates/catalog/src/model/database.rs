use serde::{Deserialize, Serialize};

use super::Properties;

/// The database that always exists.
pub const DEFAULT_DATABASE: &str = "default";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Database {
    pub name: String,
    pub comment: Option<String>,
    /// The folder of new tables; none stands for the warehouse itself.
    pub location: Option<String>,
    /// The folder of new managed tables, where it differs.
    pub managed_location: Option<String>,
    pub owner: Owner,
    pub properties: Properties,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Owner {
    pub name: String,
    pub kind: OwnerKind,
}

impl Owner {
    pub fn user(name: impl Into<String>) -> Self {
        Self { name: name.into(), kind: OwnerKind::User }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum OwnerKind {
    #[default]
    User,
    Role,
    Group,
}

impl OwnerKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "USER",
            Self::Role => "ROLE",
            Self::Group => "GROUP",
        }
    }
}

/// What CREATE FUNCTION records.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    pub database: String,
    pub name: String,
    pub class: String,
    /// The kind (`jar`, `file` or `archive`) and URI of each resource.
    pub resources: Vec<(String, String)>,
}

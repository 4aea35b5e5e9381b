//! What one principal may do, as the rules stand.

use std::collections::BTreeSet;
use std::sync::Arc;

use skep_base::{Error, Result};
use skep_catalog::{
    ADMIN_ROLE, GeneralRules, Grant, Owner, PUBLIC_ROLE, Policy, Principal, Privilege, SqliteCatalog, Table, TableName,
};
use skep_storage::Location;

use super::{denied, guard, normalized};
use crate::Session;
use crate::config::Roles;

pub struct Rights {
    pub name: String,
    pub is_admin: bool,
    /// The user and all their roles. Policies go by these, so that SET ROLE escapes none.
    pub held: BTreeSet<Principal>,
    /// The user and their current roles. Privileges go by these.
    pub current: BTreeSet<Principal>,
    pub rules: GeneralRules,
    pub store: Arc<SqliteCatalog>,
}

impl Rights {
    /// Those of the session's user.
    pub fn new(session: &Session) -> Result<Self> {
        let user = Principal::user(session.user());
        let mut rights = Self::of(&user, session)?;
        rights.is_admin = session.is_admin() && (rights.is_admin || !session.config.is_enforced());
        let always = [user, Principal::role(PUBLIC_ROLE)];
        let chosen = match session.config.roles() {
            Roles::All => None,
            Roles::None => Some(None),
            Roles::Only(role) => Some(Some(Principal::role(role)).filter(|role| rights.held.contains(role))),
        };
        if let Some(role) = chosen {
            rights.current = rights.rules.with_roles(role);
            rights.current.extend(always);
        }
        if !rights.is_admin {
            rights.current.remove(&Principal::role(ADMIN_ROLE));
        }
        Ok(rights)
    }

    /// Those of anybody, with all their roles in force.
    pub fn of(principal: &Principal, session: &Session) -> Result<Self> {
        let (rules, admin) = (session.metastore.general_rules()?, Principal::role(ADMIN_ROLE));
        let appointed = session.config.appointed_admins().any(|name| Principal::user(name) == *principal);
        let appointed = appointed.then(|| admin.clone());
        let held = rules.with_roles([normalized(principal), Principal::role(PUBLIC_ROLE)].into_iter().chain(appointed));
        let (name, store) = (principal.name.clone(), session.metastore.clone());
        Ok(Self { name, is_admin: held.contains(&admin), current: held.clone(), held, rules, store })
    }

    pub fn owns(&self, owner: &Owner) -> bool {
        self.is_admin || self.current.contains(&normalized(owner))
    }

    pub fn over<'a>(&'a self, table: &'a Table) -> Result<Standing<'a>> {
        let rules = if table.temporary { Default::default() } else { self.store.table_rules(table)? };
        let mut grants = rules.grants;
        grants.retain(|grant| self.current.contains(&grant.grantee));
        let policies = rules.policies.into_iter().filter(|policy| self.is_bound_by(policy)).collect();
        Ok(Standing { user: &self.name, table, is_owner: table.temporary || self.owns(&table.owner), grants, policies })
    }

    /// The URI prefixes on which the user has the privilege or, `to_grant`, may grant it.
    pub fn prefixes(&self, privilege: Privilege, to_grant: bool) -> impl Iterator<Item = Location> {
        let counts = move |grant: &Grant| {
            grant.privilege == privilege && self.current.contains(&grant.grantee) && (grant.grant_option || !to_grant)
        };
        let granted = self.rules.uris.iter().filter(move |(_, grants)| grants.iter().any(counts));
        granted.filter_map(|(prefix, _)| Location::parse(prefix).ok())
    }

    /// The policies that bind the user, on all tables.
    pub fn all_policies(&self) -> Result<Vec<(TableName, Policy)>> {
        let all = self.store.all_table_rules()?.into_iter();
        let all = all.flat_map(|(name, rules)| rules.policies.into_iter().map(move |policy| (name.clone(), policy)));
        Ok(all.filter(|(_, policy)| self.is_bound_by(policy)).collect())
    }

    /// A materialized view's partitions and statistics tell of its sources, and so of any table with a policy.
    pub fn may_survey(&self, table: &Table) -> Result<bool> {
        Ok(!table.is_materialized_view() || self.all_policies()?.is_empty())
    }

    /// Whether the table's files hold nothing that is hidden from the user, who may then count or copy them.
    pub fn sees_all_of(&self, table: &Table) -> Result<bool> {
        let standing = self.over(table)?;
        Ok(standing.has(Privilege::Select, None) && standing.policies.is_empty() && self.may_survey(table)?)
    }

    fn is_bound_by(&self, policy: &Policy) -> bool {
        !self.is_admin && policy.applies_to(&self.held)
    }
}

/// What a user may do with one table.
pub struct Standing<'a> {
    user: &'a str,
    pub table: &'a Table,
    pub is_owner: bool,
    grants: Vec<Grant>,
    /// Those that bind the user.
    pub policies: Vec<Policy>,
}

impl Standing<'_> {
    /// Whether the user may know of the table.
    pub fn has_any(&self) -> bool {
        self.is_owner || !self.grants.is_empty() || guard::is_built_in(self.table)
    }

    /// Without a column, on the whole table.
    pub fn has(&self, privilege: Privilege, column: Option<&str>) -> bool {
        self.is_owner || self.covering(privilege, column).next().is_some()
    }

    pub fn may_grant(&self, privilege: Privilege, column: Option<&str>) -> bool {
        self.is_owner || self.covering(privilege, column).any(|grant| grant.grant_option)
    }

    fn covering(&self, privilege: Privilege, column: Option<&str>) -> impl Iterator<Item = &Grant> {
        let covers = move |grant: &&Grant| grant.column.is_none() || grant.column.as_deref() == column;
        self.grants.iter().filter(move |grant| grant.privilege == privilege).filter(covers)
    }

    /// Whether the user sees every value of the column as it is.
    pub fn sees(&self, column: &str) -> bool {
        self.has(Privilege::Select, Some(column))
            && self.policies.iter().all(|policy| policy.column.as_ref().is_some_and(|masked| masked != column))
    }

    pub fn require(&self, privilege: Privilege, column: Option<&str>) -> Result<&Self> {
        if self.has(privilege, column) { Ok(self) } else { Err(self.lacks(privilege.name(), column)) }
    }

    pub fn require_any(&self) -> Result<&Self> {
        if self.has_any() { Ok(self) } else { Err(self.lacks("any privilege", None)) }
    }

    /// An owner whom a policy binds could otherwise change the table to get round it.
    pub fn require_owner(&self) -> Result<&Self> {
        if !self.is_owner {
            return Err(denied(format_args!("{} does not own {}", self.user, self.table.name)));
        }
        self.require_no_policy()
    }

    /// For what works on files or partitions, where no policy can be applied.
    pub fn require_no_policy(&self) -> Result<&Self> {
        if self.policies.is_empty() { Ok(self) } else { Err(self.bound()) }
    }

    /// The names of partitions are values of the table.
    pub fn require_partitions(&self) -> Result<&Self> {
        for column in &self.table.partition_columns {
            if !self.require(Privilege::Select, Some(&column.name))?.sees(&column.name) {
                return Err(self.bound());
            }
        }
        self.require_any()
    }

    pub fn lacks(&self, what: &str, column: Option<&str>) -> Error {
        let column = column.map(|column| format!("column {column} of ")).unwrap_or_default();
        denied(format_args!("{} lacks {what} on {column}{}", self.user, self.table.name))
    }

    pub fn bound(&self) -> Error {
        denied(format_args!("a policy hides part of {} from {}", self.table.name, self.user))
    }
}

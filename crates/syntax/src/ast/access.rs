//! Statements about roles, privileges, row filters and column masks.

use super::{Expr, Ident, ObjectName, Principal};

#[derive(Clone, Debug)]
pub enum Access {
    CreateRole(Ident),
    DropRole(Ident),
    SetRole(RoleChoice),
    /// `GRANT [ROLE] role, ... TO principal, ... [WITH ADMIN OPTION]`
    GrantRoles(RoleChange),
    /// `REVOKE [ADMIN OPTION FOR] [ROLE] role, ... FROM principal, ...`
    RevokeRoles(RoleChange),
    /// `GRANT privilege, ... ON object TO principal, ... [WITH GRANT OPTION]`
    Grant(PrivilegeChange),
    /// `REVOKE [GRANT OPTION FOR] privilege, ... ON object FROM principal, ...`
    Revoke(PrivilegeChange),
    CreatePolicy(Box<CreatePolicy>),
    /// `DROP ROW FILTER | COLUMN MASK [IF EXISTS] name ON [TABLE] table`
    DropPolicy {
        name: Ident,
        table: ObjectName,
        is_mask: bool,
        if_exists: bool,
    },
    ShowRoles,
    ShowCurrentRoles,
    ShowRoleGrant(Principal),
    ShowPrincipals(Ident),
    /// `SHOW GRANT [principal] [ON ALL | ON object]`
    ShowGrant {
        principal: Option<Principal>,
        object: Option<Securable>,
    },
    /// `SHOW POLICIES [ON [TABLE] table]`
    ShowPolicies(Option<ObjectName>),
}

#[derive(Clone, Debug)]
pub enum RoleChoice {
    All,
    None,
    Only(Ident),
}

#[derive(Clone, Debug)]
pub struct RoleChange {
    pub roles: Vec<Ident>,
    pub principals: Vec<Principal>,
    pub admin_option: bool,
}

#[derive(Clone, Debug)]
pub struct PrivilegeChange {
    /// Each with the columns that it is limited to, if any. ALL is spelt out.
    pub privileges: Vec<(Privilege, Vec<Ident>)>,
    pub object: Securable,
    pub principals: Vec<Principal>,
    pub grant_option: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Privilege {
    Select,
    Insert,
    Update,
    Delete,
}

/// `[TABLE] name | URI 'prefix'`
#[derive(Clone, Debug)]
pub enum Securable {
    Table(ObjectName),
    Uri(String),
}

/// `CREATE [OR REPLACE] ROW FILTER | COLUMN MASK name ON [TABLE] table [(column)]
/// TO principal, ... [EXCEPT principal, ...] USING (expression)`
#[derive(Clone, Debug)]
pub struct CreatePolicy {
    pub name: Ident,
    pub or_replace: bool,
    pub table: ObjectName,
    /// The column of a mask. A row filter has none.
    pub column: Option<Ident>,
    pub subjects: Vec<Principal>,
    pub exceptions: Vec<Principal>,
    pub expression: Expr,
    /// The expression as written.
    pub text: String,
}

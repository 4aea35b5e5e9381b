//! Who may do what: Hive's SQL-standard authorization, row filters and column masks.
//!
//! A user who is no admin is *confined*, and their statement passes two gates before anything runs. [`admit`] judges
//! what it names to change. Then the analyzer asks the [`guard`] at each table that it meets, so that there is no
//! `Analysis`, no plan and no telling error of what may not be read.

mod grants;
mod guard;
mod paths;
mod policies;
mod rights;
mod roles;
mod statements;
mod visible;

use std::fmt::Display;
use std::sync::Arc;

use skep_base::{Code, Error, ErrorKind, Result};
use skep_catalog::{ADMIN_ROLE, Catalog, OwnerKind, Principal, RemoteOptions, Table, TableName};
use skep_syntax::ast::{self, Access, Statement};

use crate::config::Roles;
use crate::ddl::{Context, define};
use crate::{Config, Outcome, Session};
use rights::Rights;
use statements::Gate;
use visible::VisibleCatalog;

/// Hive has no number for it but that of any unnumbered error.
pub const PERMISSION_DENIED: Code = Code::new(40000, "Permission denied:");

pub(crate) fn denied(reason: impl Display) -> Error {
    Error::coded(PERMISSION_DENIED, reason).with_kind(ErrorKind::Semantic)
}

pub(crate) fn for_admins(what: impl Display) -> Error {
    denied(format_args!("{what} is for admins"))
}

impl Session {
    /// A session of a user whom a server has let in. Nothing that it runs makes it another's.
    pub fn authenticated(mut config: Config, user: &str, messages: impl Fn(&str) + Send + Sync + 'static) -> Self {
        config.authenticate(user);
        Self::new(config, messages)
    }

    /// Whether the user may do anything: they act as an admin, or nothing is enforced.
    pub fn is_admin(&self) -> bool {
        self.config.is_admin()
    }

    /// The tables that the user has some privilege on, without the facts that would tell of what is hidden in them.
    pub fn visible_catalog(&self) -> Result<Arc<dyn Catalog>> {
        let catalog = self.catalog()?;
        Ok(if self.is_admin() { catalog } else { Arc::new(VisibleCatalog { catalog, rights: Rights::new(self)? }) })
    }

    /// Whether the table's files hold nothing that is hidden from the user.
    pub(crate) fn sees_all_of(&self, table: &Table) -> Result<bool> {
        Ok(self.is_admin() || Rights::new(self)?.sees_all_of(table)?)
    }

    pub(crate) fn require_admin(&self, what: impl Display) -> Result<()> {
        if self.is_admin() { Ok(()) } else { Err(for_admins(what)) }
    }

    /// Ends the admin role of a user who has lost it. The text at hand was substituted as an admin's, so it fails.
    pub(crate) fn confirm_admin(&mut self) -> Result<()> {
        let has_chosen = matches!(self.config.roles(), Roles::Only(role) if role == ADMIN_ROLE);
        if has_chosen && self.config.is_enforced() && !Rights::new(self)?.is_admin {
            self.config.choose_roles(Roles::All);
            return Err(denied(format_args!("{} no longer has the role admin", self.user())));
        }
        Ok(())
    }

    /// The embedded metastore does this for its own tables as it changes them.
    pub(crate) fn move_rules(&self, before: &Table, after: Option<&Table>) -> Result<()> {
        if before.temporary || RemoteOptions::from_settings(self.settings(), self.user())?.is_none() {
            return Ok(());
        }
        self.metastore.follow_remote_table(&before.name, after)
    }
}

/// Fails if the user may not make the changes that the statement names.
pub(crate) fn admit(statement: &Statement, session: &mut Session) -> Result<()> {
    session.confirm_admin()?;
    if session.is_admin() || matches!(statement, Statement::Query(_)) {
        session.catalog.get().inspect(|catalog| catalog.unpin());
        return Ok(());
    }
    let gate = Gate { cx: Context::new(session)?, rights: Rights::new(session)? };
    session.catalog()?.pinning(session.user(), || gate.statement(statement))
}

/// Each of these statements checks the user's rights itself, as it has the rules at hand.
pub(crate) fn run(statement: &Access, session: &mut Session) -> Result<Outcome> {
    let rights = &Rights::new(session)?;
    let cx = &Context::new(session)?;
    match statement {
        Access::CreateRole(name) => roles::create(name, session)?,
        Access::DropRole(name) => roles::remove(name, rights, session)?,
        Access::SetRole(choice) => roles::set(choice, rights, session)?,
        Access::GrantRoles(change) => roles::grant(change, rights)?,
        Access::RevokeRoles(change) => roles::revoke(change, rights)?,
        Access::Grant(change) => grants::grant(change, rights, cx)?,
        Access::Revoke(change) => grants::revoke(change, rights, cx)?,
        Access::CreatePolicy(create) => policies::create(create, cx)?,
        Access::DropPolicy { name, table, is_mask, if_exists } => {
            policies::remove(name, table, *is_mask, *if_exists, cx)?
        }
        Access::ShowRoles => return roles::show_all(rights, session),
        Access::ShowCurrentRoles => return Ok(roles::show_current(rights)),
        Access::ShowRoleGrant(principal) => return roles::show_granted(principal, rights),
        Access::ShowPrincipals(role) => return roles::show_members(role, rights),
        Access::ShowGrant { principal, object } => {
            return grants::show(principal.as_ref(), object.as_ref(), rights, cx);
        }
        Access::ShowPolicies(table) => return policies::show(table.as_ref(), cx),
    }
    Ok(Outcome::none())
}

/// Role names are the same in any letter case.
fn normalized(owner: &Principal) -> Principal {
    if owner.kind == OwnerKind::Role { Principal::role(&owner.name) } else { owner.clone() }
}

/// Any user, as they may be added later, or a role that exists.
fn principal(written: &ast::Principal, rules: &skep_catalog::GeneralRules) -> Result<Principal> {
    let principal = normalized(&define::owner(written));
    match principal.kind {
        OwnerKind::User => Ok(principal),
        OwnerKind::Role => roles::existing(&principal.name, rules),
        OwnerKind::Group => Err(Error::unsupported("A group as a principal").note("grant to a role")),
    }
}

fn principals(written: &[ast::Principal], rules: &skep_catalog::GeneralRules) -> Result<Vec<Principal>> {
    written.iter().map(|written| principal(written, rules)).collect()
}

/// A table that can have grants and policies.
fn lasting_table(name: &ast::ObjectName, cx: &Context) -> Result<Table> {
    let table = require_table(&cx.name(name), cx).map_err(|error| error.at(name.span))?;
    if table.temporary || guard::is_built_in(&table) {
        return Err(Error::semantic(format_args!("{} is temporary or built in", table.name)).at(name.span));
    }
    Ok(table)
}

/// For a name that is not there, only those that the user can see are suggested.
fn require_table(name: &TableName, cx: &Context) -> Result<Table> {
    cx.catalog.table(name)?.map_or_else(|| cx.session.visible_catalog()?.require_table(name), Ok)
}

fn listing<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Outcome {
    Outcome::text(&header, rows.into_iter().map(|row| row.map(Some).into()).collect())
}

/// Hive lists times in milliseconds.
fn milliseconds(seconds: i64) -> String {
    (seconds * 1000).to_string()
}

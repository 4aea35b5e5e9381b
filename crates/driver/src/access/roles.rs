//! Roles: making, granting, choosing and listing them.

use skep_base::{Error, Result};
use skep_catalog::{ADMIN_ROLE, GeneralRules, Membership, OwnerKind, PUBLIC_ROLE, Principal, now};
use skep_syntax::ast::{self, Ident, RoleChange, RoleChoice};

use super::rights::Rights;
use super::{denied, for_admins, listing, milliseconds, principal, principals};
use crate::config::Roles;
use crate::ddl::define;
use crate::{Outcome, Session};

pub fn existing(name: &str, rules: &GeneralRules) -> Result<Principal> {
    match rules.roles.contains_key(name) {
        true => Ok(Principal::role(name)),
        false => Err(Error::semantic(format_args!("Role {name} does not exist"))),
    }
}

pub fn create(role: &Ident, session: &Session) -> Result<()> {
    session.require_admin("CREATE ROLE")?;
    define::check_name(role)?;
    let Ident { name, span } = role;
    if ["all", "default", "none"].contains(&name.as_str()) {
        return Err(Error::semantic(format_args!("The role name {name} is reserved")).at(*span));
    }
    session.metastore.change_general_rules(|rules| match rules.roles.insert(name.clone(), Vec::new()) {
        Some(_) => Err(Error::execution(format_args!("Role {name} already exists"))),
        None => Ok(()),
    })
}

pub fn remove(Ident { name, span }: &Ident, rights: &Rights, session: &Session) -> Result<()> {
    session.require_admin("DROP ROLE")?;
    if [ADMIN_ROLE, PUBLIC_ROLE].contains(&name.as_str()) {
        return Err(Error::semantic(format_args!("The role {name} can't be dropped")).at(*span));
    }
    session.metastore.drop_role(&existing(name, &rights.rules)?)
}

pub fn set(choice: &RoleChoice, rights: &Rights, session: &mut Session) -> Result<()> {
    let roles = match choice {
        RoleChoice::All => Roles::All,
        RoleChoice::None => Roles::None,
        RoleChoice::Only(Ident { name, span }) => {
            if session.config.is_enforced() && !rights.held.contains(&Principal::role(name)) {
                return Err(denied(format_args!("{} doesn't belong to role {name}", rights.name)).at(*span));
            }
            Roles::Only(existing(name, &rights.rules)?.name)
        }
    };
    session.config.choose_roles(roles);
    Ok(())
}

pub fn grant(change: &RoleChange, rights: &Rights) -> Result<()> {
    each_membership(change, rights, |role, member, rules| {
        if rules.with_roles([role.clone()]).contains(&member) {
            let message = format!("Granting {} to {} would make a cycle of roles", role.name, member.name);
            return Err(Error::semantic(message));
        }
        let members = rules.roles.entry(role.name.clone()).or_default();
        let had_option = members.extract_if(.., |it| it.member == member).any(|it| it.admin_option);
        let admin_option = had_option || change.admin_option;
        members.push(Membership { member, admin_option, grantor: rights.name.clone(), time: now() });
        Ok(())
    })
}

pub fn revoke(change: &RoleChange, rights: &Rights) -> Result<()> {
    each_membership(change, rights, |role, member, rules| {
        let members = rules.roles.entry(role.name.clone()).or_default();
        match members.iter().position(|it| it.member == member) {
            Some(position) if change.admin_option => members[position].admin_option = false,
            Some(position) => drop(members.remove(position)),
            None => return Err(Error::semantic(format_args!("{} was not granted role {}", member.name, role.name))),
        }
        Ok(())
    })
}

fn each_membership(
    change: &RoleChange,
    rights: &Rights,
    apply: impl Fn(&Principal, Principal, &mut GeneralRules) -> Result<()>,
) -> Result<()> {
    let policies = rights.all_policies()?;
    rights.store.change_general_rules(|rules| {
        for Ident { name, span } in &change.roles {
            check_manages(name, rights).map_err(|error| error.at(*span))?;
            if name == PUBLIC_ROLE {
                return Err(Error::semantic("Everybody has the role public").at(*span));
            }
            let role = existing(name, rules)?;
            for member in principals(&change.principals, rules)? {
                apply(&role, member, rules)?;
            }
        }
        let held = rules.with_roles([Principal::user(&rights.name), Principal::role(PUBLIC_ROLE)]);
        match policies.iter().all(|(_, policy)| policy.applies_to(&held)) {
            true => Ok(()),
            false => Err(denied(format_args!("{} would escape a policy", rights.name))),
        }
    })
}

fn check_manages(role: &str, rights: &Rights) -> Result<()> {
    let mut members = rights.rules.roles.get(role).into_iter().flatten();
    match rights.is_admin || members.any(|it| it.admin_option && rights.current.contains(&it.member)) {
        true => Ok(()),
        false => Err(denied(format_args!("{} lacks the admin option on role {role}", rights.name))),
    }
}

pub fn show_all(rights: &Rights, session: &Session) -> Result<Outcome> {
    session.require_admin("SHOW ROLES")?;
    Ok(Outcome::lines("role", rights.rules.roles.keys().cloned()))
}

pub fn show_current(rights: &Rights) -> Outcome {
    let roles = rights.current.iter().filter(|principal| principal.kind == OwnerKind::Role);
    Outcome::lines("role", roles.map(|role| role.name.clone()))
}

pub fn show_granted(member: &ast::Principal, rights: &Rights) -> Result<Outcome> {
    let member = principal(member, &rights.rules)?;
    if !rights.is_admin && !rights.held.contains(&member) {
        return Err(for_admins("showing the roles of others"));
    }
    let row = |(role, it): (&str, &Membership)| {
        [role.to_owned(), it.admin_option.to_string(), milliseconds(it.time), it.grantor.clone()]
    };
    let public = (member.kind == OwnerKind::User).then(|| [PUBLIC_ROLE, "false", "0", ""].map(String::from));
    let rows = public.into_iter().chain(rights.rules.memberships(&member).map(row));
    Ok(listing(["role", "grant_option", "grant_time", "grantor"], rows))
}

pub fn show_members(role: &Ident, rights: &Rights) -> Result<Outcome> {
    check_manages(&role.name, rights)?;
    let row = |Membership { member, admin_option, grantor, time }: &Membership| {
        let (kind, option) = (member.kind.name().into(), admin_option.to_string());
        [member.name.clone(), kind, option, grantor.clone(), OwnerKind::User.name().into(), milliseconds(*time)]
    };
    let mut rows: Vec<_> = rights.rules.roles[&existing(&role.name, &rights.rules)?.name].iter().map(row).collect();
    rows.sort();
    Ok(listing(["principal_name", "principal_type", "grant_option", "grantor", "grantor_type", "grant_time"], rows))
}

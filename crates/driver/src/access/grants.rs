//! GRANT, REVOKE and SHOW GRANT, on tables, their columns and URI prefixes.

use skep_base::{Error, Result, codes};
use skep_catalog::{GeneralRules, Grant, Privilege, Table, TableName, now};
use skep_syntax::ast::{self, Ident, PrivilegeChange, Securable};

use super::rights::Rights;
use super::{denied, for_admins, lasting_table, listing, milliseconds, normalized, principal, principals};
use crate::Outcome;
use crate::ddl::Context;

pub fn grant(change: &PrivilegeChange, rights: &Rights, cx: &Context) -> Result<()> {
    // Otherwise the user could open the table to somebody whom the policy doesn't name.
    if let Securable::Table(name) = &change.object {
        rights.over(&lasting_table(name, cx)?)?.require_any()?.require_no_policy()?;
    }
    change_grants(change, rights, cx, |grants, named, _| {
        for mut new in named {
            let is_repeat =
                |old: &mut Grant| is_for(old, &new) && old.column == new.column && old.grantor == new.grantor;
            let had_option = grants.extract_if(.., is_repeat).any(|old| old.grant_option);
            new.grant_option |= had_option;
            grants.push(new);
        }
        grants.sort();
        Ok(())
    })
}

/// A privilege on a table goes with those on its columns. Only an owner or an admin takes back what others gave.
pub fn revoke(change: &PrivilegeChange, rights: &Rights, cx: &Context) -> Result<()> {
    change_grants(change, rights, cx, |grants, named, is_owner| {
        let is_meant = |old: &Grant| {
            let names = |it: &Grant| is_for(old, it) && (it.column.is_none() || it.column == old.column);
            named.iter().any(names) && (is_owner || old.grantor == rights.name)
        };
        if !grants.iter().any(is_meant) {
            return Err(Error::semantic("There is no such grant to revoke"));
        } else if change.grant_option {
            grants.iter_mut().filter(|old| is_meant(old)).for_each(|old| old.grant_option = false);
        } else {
            grants.retain(|old| !is_meant(old));
        }
        Ok(())
    })
}

fn is_for(old: &Grant, named: &Grant) -> bool {
    old.grantee == named.grantee && old.privilege == named.privilege
}

/// `apply` gets the object's grants, those that the statement names, and whether the user owns the object.
fn change_grants(
    change: &PrivilegeChange,
    rights: &Rights,
    cx: &Context,
    apply: impl FnOnce(&mut Vec<Grant>, Vec<Grant>, bool) -> Result<()>,
) -> Result<()> {
    let privileges = privileges(change);
    let named = |rules: &GeneralRules| -> Result<Vec<Grant>> {
        let grantees = principals(&change.principals, rules)?;
        let pairs = grantees.iter().flat_map(|grantee| privileges.iter().map(move |privilege| (grantee, privilege)));
        let grants = pairs.map(|(grantee, (privilege, column))| Grant {
            grantee: grantee.clone(),
            column: column.map(|column| column.name.clone()),
            privilege: *privilege,
            grantor: rights.name.clone(),
            grant_option: change.grant_option,
            time: now(),
        });
        Ok(grants.collect())
    };
    match &change.object {
        Securable::Table(name) => {
            let table = lasting_table(name, cx)?;
            let standing = rights.over(&table)?;
            for &(privilege, column) in &privileges {
                let name = column.map(|column| column.name.as_str());
                if !standing.may_grant(privilege, name) {
                    return Err(standing.lacks(&format!("{} with grant option", privilege.name()), name));
                } else if let Some(column) = column.filter(|column| table.column(&column.name).is_none()) {
                    return Err(Error::coded(codes::INVALID_COLUMN, format_args!("'{}'", column.name)).at(column.span));
                }
            }
            rights.store.change_table_rules(&table, |rules, general| {
                apply(&mut rules.grants, named(general)?, standing.is_owner)
            })
        }
        Securable::Uri(uri) => {
            let prefix = cx.files.resolve(uri)?;
            for &(privilege, column) in &privileges {
                if let Some(column) = column {
                    return Err(Error::semantic("A URI has no columns").at(column.span));
                } else if !rights.is_admin && !rights.prefixes(privilege, true).any(|own| own == prefix) {
                    let (user, privilege) = (&rights.name, privilege.name());
                    return Err(denied(format_args!("{user} lacks {privilege} with grant option on the URI {prefix}")));
                }
            }
            rights.store.change_general_rules(|rules| {
                let named = named(rules)?;
                apply(rules.uris.entry(prefix.into()).or_default(), named, rights.is_admin)
            })
        }
    }
}

fn privileges(change: &PrivilegeChange) -> Vec<(Privilege, Option<&Ident>)> {
    let mut all = Vec::new();
    for (privilege, columns) in &change.privileges {
        let privilege = match privilege {
            ast::Privilege::Select => Privilege::Select,
            ast::Privilege::Insert => Privilege::Insert,
            ast::Privilege::Update => Privilege::Update,
            ast::Privilege::Delete => Privilege::Delete,
        };
        all.extend(columns.is_empty().then_some((privilege, None)));
        all.extend(columns.iter().map(|column| (privilege, Some(column))));
    }
    all
}

/// A user sees the grants to them, to their roles, and on what they own. A URI stands in the place of a table.
pub fn show(
    grantee: Option<&ast::Principal>,
    object: Option<&Securable>,
    rights: &Rights,
    cx: &Context,
) -> Result<Outcome> {
    let grantee = grantee.map(|grantee| principal(grantee, &rights.rules)).transpose()?;
    let (mut tables, mut uris) = (Vec::new(), Vec::from_iter(&rights.rules.uris));
    match object {
        Some(Securable::Table(name)) => {
            tables.push(lasting_table(name, cx)?);
            rights.over(&tables[0])?.require_any()?;
            uris.clear();
        }
        Some(Securable::Uri(uri)) => {
            let prefix = cx.files.resolve(uri)?;
            uris.retain(|(granted, _)| *granted == prefix.as_str());
        }
        None if !rights.is_admin && grantee.as_ref().is_some_and(|grantee| !rights.held.contains(grantee)) => {
            return Err(for_admins("showing all the grants of others"));
        }
        None => {
            for (name, _) in rights.store.all_table_rules()? {
                tables.extend(cx.catalog.table(&name)?.filter(|table| !table.temporary));
            }
        }
    }
    let mut rows = Vec::new();
    let mut list = |name: &TableName, grants: &[Grant], is_owner: bool| {
        let is_wanted = |grant: &&Grant| grantee.as_ref().is_none_or(|grantee| *grantee == grant.grantee);
        let shown = grants.iter().filter(is_wanted).filter(|grant| is_owner || rights.held.contains(&grant.grantee));
        rows.extend(shown.map(|grant| row(name, grant)));
    };
    for table in &tables {
        let mut grants = rights.store.table_rules(table)?.grants;
        grants.extend(
            Privilege::ALL.map(|privilege| of_owner(table, privilege)).into_iter().filter(|_| object.is_some()),
        );
        grants.sort();
        list(&table.name, &grants, rights.owns(&table.owner));
    }
    for (prefix, grants) in uris {
        list(&TableName { database: String::new(), name: prefix.clone() }, grants, rights.is_admin);
    }
    Ok(listing(HEADER, rows))
}

#[rustfmt::skip]
const HEADER: [&str; 10] = [
    "database", "table", "partition", "column", "principal_name", "principal_type", "privilege", "grant_option",
    "grant_time", "grantor",
];

fn of_owner(Table { owner, created, .. }: &Table, privilege: Privilege) -> Grant {
    let (grantee, grantor) = (normalized(owner), owner.name.clone());
    Grant { grantee, column: None, privilege, grantor, grant_option: true, time: *created }
}

fn row(object: &TableName, grant: &Grant) -> [String; 10] {
    [
        object.database.clone(),
        object.name.clone(),
        String::new(),
        grant.column.as_ref().map(|column| format!("[{column}]")).unwrap_or_default(),
        grant.grantee.name.clone(),
        grant.grantee.kind.name().into(),
        grant.privilege.name().into(),
        grant.grant_option.to_string(),
        milliseconds(grant.time),
        grant.grantor.clone(),
    ]
}

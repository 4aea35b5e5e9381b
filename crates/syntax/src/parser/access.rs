//! Roles, privileges, row filters and column masks.

use skep_base::Result;

use super::alter::principal;
use super::cursor::Parser;
use super::expr::expr;
use crate::ast::{
    Access, CreatePolicy, Ident, ObjectName, Privilege, PrivilegeChange, RoleChange, RoleChoice, Securable,
};
use crate::lexer::TokenKind;

type Production = fn(&mut Parser) -> Result<Access>;

const PRIVILEGES: [(&str, Privilege); 4] = [
    ("select", Privilege::Select),
    ("insert", Privilege::Insert),
    ("update", Privilege::Update),
    ("delete", Privilege::Delete),
];

/// One of these statements, if one comes next.
pub fn statement(p: &mut Parser) -> Result<Option<Access>> {
    let productions: &[(&str, Production)] = &[
        ("create role", |p| p.identifier().map(Access::CreateRole)),
        ("drop role", |p| p.identifier().map(Access::DropRole)),
        ("set role", set_role),
        ("grant", grant),
        ("revoke", revoke),
        ("create row filter", |p| create_policy(p, false, false)),
        ("create column mask", |p| create_policy(p, true, false)),
        ("create or replace row filter", |p| create_policy(p, false, true)),
        ("create or replace column mask", |p| create_policy(p, true, true)),
        ("drop row filter", |p| drop_policy(p, false)),
        ("drop column mask", |p| drop_policy(p, true)),
        ("show roles", |_| Ok(Access::ShowRoles)),
        ("show current roles", |_| Ok(Access::ShowCurrentRoles)),
        ("show role grant", |p| principal(p).map(Access::ShowRoleGrant)),
        ("show principals", |p| p.identifier().map(Access::ShowPrincipals)),
        ("show grant", show_grant),
        ("show policies", |p| p.optional("on", table).map(Access::ShowPolicies)),
    ];
    p.choice(productions).map(|production| production(p)).transpose()
}

/// `ALL | NONE | role`
fn set_role(p: &mut Parser) -> Result<Access> {
    Ok(Access::SetRole(if p.eat("all") {
        RoleChoice::All
    } else if p.eat("none") {
        RoleChoice::None
    } else {
        RoleChoice::Only(p.identifier()?)
    }))
}

fn grant(p: &mut Parser) -> Result<Access> {
    Ok(if p.group_has(0, &["on"]) {
        let change = privileges(p, "to")?;
        Access::Grant(PrivilegeChange { grant_option: p.eat("with grant option"), ..change })
    } else {
        let change = roles(p, "to")?;
        Access::GrantRoles(RoleChange { admin_option: p.eat("with admin option"), ..change })
    })
}

fn revoke(p: &mut Parser) -> Result<Access> {
    Ok(if p.group_has(0, &["on"]) {
        Access::Revoke(PrivilegeChange { grant_option: p.eat("grant option for"), ..privileges(p, "from")? })
    } else {
        Access::RevokeRoles(RoleChange { admin_option: p.eat("admin option for"), ..roles(p, "from")? })
    })
}

/// `[ROLE] role, ... TO | FROM principal, ...`
fn roles(p: &mut Parser, preposition: &str) -> Result<RoleChange> {
    p.eat("role");
    let roles = p.list(Parser::identifier)?;
    p.expect(preposition)?;
    Ok(RoleChange { roles, principals: p.list(principal)?, admin_option: false })
}

/// `privilege, ... ON object TO | FROM principal, ...`
fn privileges(p: &mut Parser, preposition: &str) -> Result<PrivilegeChange> {
    let privileges = p.list(privilege)?.concat();
    p.expect("on")?;
    let object = securable(p)?;
    p.expect(preposition)?;
    Ok(PrivilegeChange { privileges, object, principals: p.list(principal)?, grant_option: false })
}

/// `ALL [PRIVILEGES] | DELETE | SELECT | INSERT | UPDATE [(column, ...)]`
fn privilege(p: &mut Parser) -> Result<Vec<(Privilege, Vec<Ident>)>> {
    if p.eat_any(&["all privileges", "all"]) {
        return Ok(PRIVILEGES.map(|(_, privilege)| (privilege, Vec::new())).into());
    }
    let privilege = p.choice(&PRIVILEGES).ok_or_else(|| p.expected("SELECT, INSERT, UPDATE, DELETE or ALL"))?;
    Ok(vec![(privilege, if privilege == Privilege::Delete { Vec::new() } else { p.optional_identifiers()? })])
}

/// `[TABLE] name | URI 'prefix'`
fn securable(p: &mut Parser) -> Result<Securable> {
    if p.kind_ahead(1) == TokenKind::String && p.eat("uri") {
        p.string().map(Securable::Uri)
    } else if p.at_any(&["database", "schema"]) {
        Err(p.unsupported("A privilege on a database").note("its owner, which may be a role, creates tables in it"))
    } else {
        table(p).map(Securable::Table)
    }
}

/// `[TABLE] name`
fn table(p: &mut Parser) -> Result<ObjectName> {
    p.eat("table");
    p.object_name()
}

fn show_grant(p: &mut Parser) -> Result<Access> {
    let principal = p.at_any(&["user", "role", "group"]).then(|| principal(p)).transpose()?;
    Ok(Access::ShowGrant { principal, object: if p.eat("on all") { None } else { p.optional("on", securable)? } })
}

fn create_policy(p: &mut Parser, is_mask: bool, or_replace: bool) -> Result<Access> {
    let name = p.identifier()?;
    p.expect("on")?;
    let table = table(p)?;
    let column = is_mask.then(|| p.parens(Parser::identifier)).transpose()?;
    p.expect("to")?;
    let (subjects, exceptions) = (p.list(principal)?, p.or_empty("except", |p| p.list(principal))?);
    p.expect("using (")?;
    let start = p.span();
    let expression = expr(p)?;
    let text = p.source(p.span_from(start)).to_owned();
    p.expect(")")?;
    let policy = CreatePolicy { name, or_replace, table, column, subjects, exceptions, expression, text };
    Ok(Access::CreatePolicy(Box::new(policy)))
}

fn drop_policy(p: &mut Parser, is_mask: bool) -> Result<Access> {
    let (if_exists, name) = (p.eat("if exists"), p.identifier()?);
    p.expect("on")?;
    Ok(Access::DropPolicy { name, table: table(p)?, is_mask, if_exists })
}

//! Making, dropping and listing row filters and column masks. The analyzer applies them.

use std::sync::Arc;

use skep_base::{Error, Result};
use skep_catalog::{Policy, Principal, TableName};
use skep_syntax::ast::{CreatePolicy, Ident, ObjectName};

use super::{lasting_table, listing, principals};
use crate::Outcome;
use crate::ddl::{Context, define};

pub fn create(create: &CreatePolicy, cx: &Context) -> Result<()> {
    cx.session.require_admin("creating a policy")?;
    define::check_name(&create.name)?;
    let table = Arc::new(lasting_table(&create.table, cx)?);
    let mut policy = Policy {
        name: create.name.name.clone(),
        column: create.column.as_ref().map(|column| column.name.clone()),
        subjects: Vec::new(),
        exceptions: Vec::new(),
        expression: create.text.clone(),
    };
    // The stored text is read without the session's dialect, where a name in double quotes is a string.
    if skep_syntax::parse_expr(&policy.expression)?.to_string() != create.expression.to_string() {
        return Err(Error::semantic("In a policy, names are quoted with backticks").at(create.expression.span));
    }
    cx.session.analyzer()?.check_policy(&table, &policy).map_err(|error| error.at(create.expression.span))?;
    cx.session.metastore.change_table_rules(&table, |rules, general| {
        policy.subjects = principals(&create.subjects, general)?;
        policy.exceptions = principals(&create.exceptions, general)?;
        match rules.policies.binary_search_by(|other| other.name.cmp(&policy.name)) {
            Ok(position) if create.or_replace && kind(&rules.policies[position]) == kind(&policy) => {
                rules.policies[position] = policy
            }
            Ok(_) => return Err(Error::execution(format_args!("{} already has a policy {}", table.name, policy.name))),
            Err(position) => rules.policies.insert(position, policy),
        }
        Ok(())
    })
}

pub fn remove(name: &Ident, table: &ObjectName, is_mask: bool, if_exists: bool, cx: &Context) -> Result<()> {
    cx.session.require_admin("dropping a policy")?;
    let table = lasting_table(table, cx)?;
    cx.session.metastore.change_table_rules(&table, |rules, _| {
        let is_meant = |policy: &mut Policy| policy.name == name.name && policy.column.is_some() == is_mask;
        if rules.policies.extract_if(.., is_meant).count() > 0 || if_exists {
            return Ok(());
        }
        let what = if is_mask { "column mask" } else { "row filter" };
        Err(Error::semantic(format_args!("{} has no {what} {}", table.name, name.name)).at(name.span))
    })
}

pub fn show(table: Option<&ObjectName>, cx: &Context) -> Result<Outcome> {
    cx.session.require_admin("SHOW POLICIES")?;
    let mut tables = cx.session.metastore.all_table_rules()?;
    if let Some(table) = table {
        let wanted = lasting_table(table, cx)?.name;
        tables.retain(|(name, _)| *name == wanted);
    }
    let rows = tables.iter().flat_map(|(table, rules)| rules.policies.iter().map(move |policy| row(table, policy)));
    Ok(listing(["database", "table", "policy", "kind", "column", "applies_to", "except", "expression"], rows))
}

fn kind(policy: &Policy) -> &'static str {
    if policy.column.is_some() { "COLUMN MASK" } else { "ROW FILTER" }
}

fn row(table: &TableName, policy: &Policy) -> [String; 8] {
    let list = |principals: &[Principal]| {
        principals.iter().map(|it| format!("{} {}", it.kind.name(), it.name)).collect::<Vec<_>>().join(", ")
    };
    [
        table.database.clone(),
        table.name.clone(),
        policy.name.clone(),
        kind(policy).into(),
        policy.column.clone().unwrap_or_default(),
        list(&policy.subjects),
        list(&policy.exceptions),
        policy.expression.clone(),
    ]
}

//! Roles, grants and policies. They are kept here also for the tables of a remote metastore.

use rusqlite::{Connection, params};
use serde_json::to_string;
use skep_base::Result;

use super::{SqliteCatalog, Stored, bodies, execute};
use crate::{GeneralRules, Principal, Table, TableName, TableRules};

impl SqliteCatalog {
    pub fn general_rules(&self) -> Result<GeneralRules> {
        self.read(general)
    }

    pub fn table_rules(&self, table: &Table) -> Result<TableRules> {
        Ok(self.read(|db| get(db, &table.name))?.unwrap_or_default().fitted_to(table))
    }

    /// Of every table that has any, by name, whether or not it still exists.
    pub fn all_table_rules(&self) -> Result<Vec<(TableName, TableRules)>> {
        self.read(all)
    }

    /// Stores what `change` makes of the rules, unless it fails. Nobody else changes them meanwhile.
    pub fn change_general_rules(&self, change: impl FnOnce(&mut GeneralRules) -> Result<()>) -> Result<()> {
        self.write(|db| change_general(db, change))
    }

    /// Like [`Self::change_general_rules`].
    pub fn change_table_rules(
        &self,
        table: &Table,
        change: impl FnOnce(&mut TableRules, &GeneralRules) -> Result<()>,
    ) -> Result<()> {
        self.write(|db| {
            let mut rules = get(db, &table.name)?.unwrap_or_default().fitted_to(table);
            change(&mut rules, &general(db)?)?;
            put(db, &table.name, &rules)
        })
    }

    /// Drops a role with its memberships and grants. It fails if a policy names the role, which would then lapse.
    pub fn drop_role(&self, role: &Principal) -> Result<()> {
        self.write(|db| {
            for (table, mut rules) in all(db)? {
                let mut policies = rules.policies.iter();
                if let Some(policy) = policies.find(|it| it.subjects.contains(role) || it.exceptions.contains(role)) {
                    let message = format!("The policy {} on {table} names the role {}", policy.name, role.name);
                    return Err(skep_base::Error::execution(message).into());
                }
                if rules.grants.extract_if(.., |grant| grant.grantee == *role).count() > 0 {
                    put(db, &table, &rules)?;
                }
            }
            change_general(db, |rules| {
                rules.roles.remove(&role.name);
                rules.roles.values_mut().for_each(|members| members.retain(|it| it.member != *role));
                rules.uris.values_mut().for_each(|grants| grants.retain(|grant| grant.grantee != *role));
                Ok(())
            })
        })
    }

    /// Has the rules of a remote metastore's table follow it, now that it is `table` or is gone.
    pub fn follow_remote_table(&self, name: &TableName, table: Option<&Table>) -> Result<()> {
        // Nobody has made a rule yet, and whoever uses only a remote metastore needs no file here.
        if self.path.as_ref().is_some_and(|path| !path.exists()) {
            return Ok(());
        }
        self.write(|db| follow(db, name, table))
    }
}

/// Has the rules of the table called `name` follow it, now that it is `table` or is gone.
pub fn follow(db: &Connection, name: &TableName, table: Option<&Table>) -> Stored<()> {
    let Some(rules) = get(db, name)? else { return Ok(()) };
    execute(db, "DELETE FROM table_rules WHERE database = ? AND name = ?", [&name.database, &name.name])?;
    table.map_or(Ok(()), |table| put(db, &table.name, &rules.fitted_to(table)))
}

fn general(db: &Connection) -> Stored<GeneralRules> {
    Ok(bodies(db, "SELECT body FROM general_rules", [])?.pop().unwrap_or_default())
}

fn change_general(db: &Connection, change: impl FnOnce(&mut GeneralRules) -> Result<()>) -> Stored<()> {
    let mut rules = general(db)?;
    change(&mut rules)?;
    execute(db, "UPDATE general_rules SET body = ?", [to_string(&rules)?]).map(drop)
}

fn get(db: &Connection, table: &TableName) -> Stored<Option<TableRules>> {
    let sql = "SELECT body FROM table_rules WHERE database = ? AND name = ?";
    Ok(bodies(db, sql, [&table.database, &table.name])?.pop())
}

fn all(db: &Connection) -> Stored<Vec<(TableName, TableRules)>> {
    let mut statement = db.prepare_cached("SELECT database, name, body FROM table_rules ORDER BY 1, 2")?;
    let decode = |row: &rusqlite::Row| {
        let name = TableName { database: row.get(0)?, name: row.get(1)? };
        Ok((name, serde_json::from_str(row.get_ref(2)?.as_str()?)?))
    };
    statement.query_and_then([], decode)?.collect()
}

fn put(db: &Connection, table: &TableName, rules: &TableRules) -> Stored<()> {
    let row = params![table.database, table.name, to_string(rules)?];
    execute(db, "INSERT OR REPLACE INTO table_rules VALUES (?, ?, ?)", row).map(drop)
}

//! SHOW CREATE, down to Hive's spaces at the ends of lines.

use skep_base::Result;
use skep_catalog::{Buckets, Column, Constraint, ConstraintKind, Database, Skew, Storage, Table, TableName, property};
use skep_types::HiveType;

use crate::ddl::define::quoted;
use crate::ddl::{Context, folders};
use crate::materialized::state;

pub fn database(database: &Database, cx: &Context) -> Result<String> {
    let mut clauses = vec![format!("CREATE DATABASE {}", quoted(&database.name))];
    clauses.extend(database.comment.iter().map(|comment| format!("COMMENT\n  {}", literal(comment))));
    clauses.push(format!("LOCATION\n  {}", literal(folders::of_database(database, cx)?.as_str())));
    clauses.extend(database.managed_location.iter().map(|folder| format!("MANAGEDLOCATION\n  {}", literal(folder))));
    if !database.properties.is_empty() {
        clauses.push(format!("WITH DBPROPERTIES (\n{})", properties(&database.properties)));
    }
    Ok(clauses.join("\n"))
}

pub fn table(table: &Table, with_database: bool) -> String {
    let name = if with_database { qualified(&table.name) } else { quoted(&table.name.name) };
    let comment = table.properties.get(property::COMMENT).map(|comment| format!("COMMENT {}", literal(comment)));
    if let Some(text) = &table.view {
        let statement = if table.is_view() { view } else { materialized_view };
        return statement(table, &name, comment, &text.expanded);
    }
    let storage = &table.storage;
    let temporary = if table.temporary { "TEMPORARY " } else { "" };
    let external = if table.is_external() { "EXTERNAL " } else { "" };
    let mut clauses = vec![format!("CREATE {temporary}{external}TABLE {name}(\n{})", columns(&storage.columns))];
    clauses.extend(comment);
    if table.is_partitioned() {
        clauses.push(format!("PARTITIONED BY ( \n{})", columns(&table.partition_columns)));
    }
    clauses.extend(storage.buckets.as_ref().map(buckets));
    clauses.extend(storage.skew.as_ref().map(skew));
    clauses.push(format_clauses(storage));
    clauses.push(format!("LOCATION\n  {}", literal(&storage.location)));
    let has_own_clause =
        |key: &str| [property::COMMENT, property::EXTERNAL].contains(&key) || property::STATISTICS.contains(&key);
    clauses.push(format!(
        "TBLPROPERTIES (\n{})",
        properties(table.properties.iter().filter(|(key, _)| !has_own_clause(key)))
    ));
    let statement = clauses.join("\n");
    if table.constraints.is_empty() {
        return statement;
    }
    table.constraints.iter().fold(statement + ";", |text, added| format!("{text}\n{};", constraint(added, table)))
}

fn view(view: &Table, name: &str, comment: Option<String>, query: &str) -> String {
    let column = |column: &Column| quoted(&column.name) + &comment_clause(column);
    let mut clauses = vec![format!("CREATE VIEW {name} ({})", joined(view.columns().map(column), ", "))];
    clauses.extend(comment);
    if view.is_partitioned() {
        clauses.push(format!("PARTITIONED ON ({})", names(view.partition_columns.iter().map(|column| &column.name))));
    }
    format!("{} AS {query}", clauses.join(" "))
}

fn materialized_view(view: &Table, name: &str, comment: Option<String>, query: &str) -> String {
    let mut clauses = vec![format!("CREATE MATERIALIZED VIEW {name}")];
    clauses.extend((!view.flag(state::REWRITE)).then(|| "DISABLE REWRITE".to_owned()));
    clauses.extend(comment);
    if view.is_partitioned() {
        clauses.push(format!("PARTITIONED ON ({})", names(view.partition_columns.iter().map(|column| &column.name))));
    }
    for (clause, key) in [("DISTRIBUTED", state::DISTRIBUTE_COLUMNS), ("SORTED", state::SORT_COLUMNS)] {
        clauses.extend(state::read::<Vec<String>>(view, key).map(|it| format!("{clause} ON ({})", names(it.iter()))));
    }
    clauses.push(format_clauses(&view.storage));
    format!("{}\nAS {query}", clauses.join("\n"))
}

fn columns(columns: &[Column]) -> String {
    indented(
        columns
            .iter()
            .map(|column| format!("{} {}{}", quoted(&column.name), type_name(&column.ty), comment_clause(column))),
    )
}

fn comment_clause(column: &Column) -> String {
    column.comment.as_ref().map(|comment| format!(" COMMENT {}", literal(comment))).unwrap_or_default()
}

/// The type as a statement spells it, with the names of fields quoted.
fn type_name(ty: &HiveType) -> String {
    match ty {
        HiveType::Struct(fields) => {
            format!(
                "struct<{}>",
                joined(fields.iter().map(|field| format!("{}:{}", quoted(&field.name), type_name(&field.ty))), ", ")
            )
        }
        _ if ty.is_complex() => {
            format!("{}<{}>", ty.base_name(), joined(ty.children().into_iter().map(type_name), ","))
        }
        _ => ty.to_string(),
    }
}

fn buckets(buckets: &Buckets) -> String {
    let mut text = format!("CLUSTERED BY ( \n{}) \n", indented(buckets.columns.iter().map(|name| quoted(name))));
    if !buckets.sort.is_empty() {
        let keys = buckets
            .sort
            .iter()
            .map(|key| format!("{} {}", quoted(&key.name), if key.ascending { "ASC" } else { "DESC" }));
        text += &format!("SORTED BY ( \n{}) \n", indented(keys));
    }
    text + &format!("INTO {} BUCKETS", buckets.count)
}

fn skew(skew: &Skew) -> String {
    let values =
        skew.values.iter().map(|values| format!("({})", joined(values.iter().map(|value| literal(value)), ",")));
    let directories = if skew.as_directories { "\n  STORED AS DIRECTORIES" } else { "" };
    format!("SKEWED BY ({})\n  ON ({}){directories}", names(&skew.columns), joined(values, ","))
}

fn format_clauses(storage: &Storage) -> String {
    let mut text = format!("ROW FORMAT SERDE \n  {} \n", literal(&storage.serde));
    let is_default = |(key, value): &(&String, &String)| *key == "serialization.format" && *value == "1";
    let set = properties(storage.serde_properties.iter().filter(|property| !is_default(property)));
    if !set.is_empty() {
        text += &format!("WITH SERDEPROPERTIES ( \n{set}) \n");
    }
    text + &format!(
        "STORED AS INPUTFORMAT \n  {} \nOUTPUTFORMAT \n  {}",
        literal(&storage.input_format),
        literal(&storage.output_format)
    )
}

fn constraint(constraint: &Constraint, table: &Table) -> String {
    let (name, columns) = (quoted(&constraint.name), names(&constraint.columns));
    let add = |what: String| format!("ADD CONSTRAINT {name} {what}");
    let change = |what: String| {
        let ty = constraint.columns.first().and_then(|name| table.column(name)).map(|column| type_name(&column.ty));
        format!("CHANGE COLUMN {columns} {columns} {} CONSTRAINT {name} {what}", ty.unwrap_or_default())
    };
    let action = match &constraint.kind {
        ConstraintKind::PrimaryKey => add(format!("PRIMARY KEY ({columns})")),
        ConstraintKind::Unique => add(format!("UNIQUE ({columns})")),
        ConstraintKind::ForeignKey { parent, columns: keys } => {
            add(format!("FOREIGN KEY ({columns}) REFERENCES {}({})", qualified(parent), names(keys)))
        }
        ConstraintKind::Check(condition) => add(format!("CHECK ({condition})")),
        ConstraintKind::NotNull => change("NOT NULL".into()),
        ConstraintKind::Default(value) => change(format!("DEFAULT {value}")),
    };
    let enabled = if constraint.enabled { "ENABLE" } else { "DISABLE" };
    let rely = if constraint.rely { "RELY" } else { "NORELY" };
    format!("ALTER TABLE {} {action} {enabled} NOVALIDATE {rely}", qualified(&table.name))
}

fn properties<'a>(properties: impl IntoIterator<Item = (&'a String, &'a String)>) -> String {
    indented(properties.into_iter().map(|(key, value)| format!("{}={}", literal(key), literal(value))))
}

fn qualified(name: &TableName) -> String {
    format!("{}.{}", quoted(&name.database), quoted(&name.name))
}

fn names<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    joined(names.into_iter().map(|name| quoted(name)), ",")
}

fn indented(items: impl Iterator<Item = String>) -> String {
    joined(items.map(|item| format!("  {item}")), ", \n")
}

fn joined(items: impl Iterator<Item = String>, separator: &str) -> String {
    items.collect::<Vec<_>>().join(separator)
}

/// Hive's command line would end the statement at a bare `;`.
fn literal(text: &str) -> String {
    format!("'{}'", crate::ddl::describe::escaped(text, '\'').replace(';', r"\;"))
}

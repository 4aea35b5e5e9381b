//! SHOW and DESCRIBE under `hive.ddl.output.format=json`: one object on one line.

use serde::Serialize;
use skep_base::{Error, Result};
use skep_catalog::{Column, Database, Properties, Table};

use super::{Context, folders};
use crate::Outcome;

pub fn is_wanted(cx: &Context) -> bool {
    cx.settings.text("hive.ddl.output.format").eq_ignore_ascii_case("json")
}

/// For a statement that has a JSON form in Hive and none here.
pub fn refuse_if_wanted(statement: &str, cx: &Context) -> Result<()> {
    if is_wanted(cx) { Err(Error::unsupported(format_args!("{statement} as JSON"))) } else { Ok(()) }
}

/// `{"key":[items]}`
pub fn list(header: &str, key: &str, items: impl IntoIterator<Item = impl Serialize>) -> Result<Outcome> {
    line(header, std::collections::BTreeMap::from([(key, Vec::from_iter(items))]))
}

pub fn columns<'a>(columns: impl Iterator<Item = &'a Column>) -> Result<Outcome> {
    #[derive(Serialize)]
    struct Described<'a> {
        name: &'a str,
        r#type: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        comment: Option<&'a str>,
    }
    let describe =
        |it: &'a Column| Described { name: &it.name, r#type: it.ty.to_string(), comment: it.comment.as_deref() };
    list("col_name", "columns", columns.map(describe))
}

pub fn partitions(table: &Table, partitions: &[Vec<String>]) -> Result<Outcome> {
    let describe = |values: &Vec<String>| {
        let pairs = || table.partition_columns.iter().map(|column| &column.name).zip(values);
        let name = Vec::from_iter(pairs().map(|(column, value)| format!("{column}='{value}'"))).join(",");
        let values = pairs().map(|(column, value)| serde_json::json!({ "columnName": column, "columnValue": value }));
        serde_json::json!({ "name": name, "values": Vec::from_iter(values) })
    };
    list("partition", "partitions", partitions.iter().map(describe))
}

pub fn database(database: &Database, extended: bool, cx: &Context) -> Result<Outcome> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Described<'a> {
        database: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        comment: Option<&'a str>,
        location: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        managed_location: Option<&'a str>,
        owner: &'a str,
        owner_type: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        params: Option<&'a Properties>,
    }
    let described = Described {
        database: &database.name,
        comment: database.comment.as_deref(),
        location: folders::of_database(database, cx)?.into(),
        managed_location: database.managed_location.as_deref(),
        owner: &database.owner.name,
        owner_type: database.owner.kind.name(),
        params: Some(&database.properties).filter(|properties| extended && !properties.is_empty()),
    };
    line("db_name", described)
}

fn line(header: &str, object: impl Serialize) -> Result<Outcome> {
    Ok(Outcome::lines(header, [serde_json::to_string(&object).map_err(Error::execution)?]))
}

//! SHOW TABLE EXTENDED.

use std::time::UNIX_EPOCH;

use skep_base::Result;
use skep_catalog::{Column, PartitionFilter, Storage, Table, TableName};
use skep_storage::{Entry, Location};
use skep_syntax::ast::{Ident, PartitionSpec};

use crate::ddl::Context;
use crate::ddl::partition::Spec;

pub fn lines(
    database: Option<&Ident>,
    pattern: &str,
    spec: Option<&PartitionSpec>,
    cx: &Context,
) -> Result<Vec<String>> {
    let table = |name: &str| cx.catalog.require_table(&TableName::new(cx.database_name(database), name));
    if let Some(spec) = spec {
        let table = table(pattern)?;
        let partition = Spec::resolve(&table, spec, cx)?.require_one(cx)?;
        return status(&table, &partition.storage, || Ok(vec![partition.storage.clone()]), cx);
    }
    let mut lines = Vec::new();
    for (name, _) in super::tables(database, Some(pattern), cx)? {
        let table = table(&name)?;
        let storages = || match table.is_partitioned() {
            true => {
                Ok(cx.catalog.partitions(&table, &PartitionFilter::all())?.into_iter().map(|it| it.storage).collect())
            }
            false => Ok(vec![table.storage.clone()]),
        };
        lines.extend(status(&table, &table.storage, storages, cx)?);
    }
    Ok(lines)
}

/// Describes `storage`, and sums up the files of `folders` for a user who may read them all.
fn status(
    table: &Table,
    storage: &Storage,
    folders: impl FnOnce() -> Result<Vec<Storage>>,
    cx: &Context,
) -> Result<Vec<String>> {
    let or_null = |text: &str| if text.is_empty() { "null".to_owned() } else { text.to_owned() };
    let partition_columns =
        if table.is_partitioned() { structure("partition_columns", &table.partition_columns) } else { String::new() };
    let mut facts = vec![
        ("tableName", table.name.name.clone()),
        ("owner", table.owner.name.clone()),
        ("location", or_null(&storage.location)),
        ("inputformat", or_null(&storage.input_format)),
        ("outputformat", or_null(&storage.output_format)),
        ("columns", structure("columns", &table.storage.columns)),
        ("partitioned", table.is_partitioned().to_string()),
        ("partitionColumns", partition_columns),
    ];
    if !table.is_view() && cx.session.sees_all_of(table)? {
        let mut files = Vec::new();
        for folder in folders()? {
            files.extend(cx.files.data_files(&Location::parse(&folder.location)?)?);
        }
        facts.extend(file_facts(&files).map(|(key, value)| (key, value.to_string())));
    }
    Ok(facts.into_iter().map(|(key, value)| format!("{key}:{value}")).chain([String::new()]).collect())
}

fn file_facts(files: &[Entry]) -> [(&'static str, u64); 6] {
    let sizes = || files.iter().map(|file| file.status.len);
    let changed = files.iter().filter_map(|file| file.status.modified.duration_since(UNIX_EPOCH).ok()).max();
    [
        ("totalNumberFiles", files.len() as u64),
        ("totalFileSize", sizes().sum()),
        ("maxFileSize", sizes().max().unwrap_or(0)),
        ("minFileSize", sizes().min().unwrap_or(0)),
        ("lastAccessTime", 0),
        ("lastUpdateTime", changed.map_or(0, |since| since.as_millis() as u64)),
    ]
}

/// The columns as a struct of Thrift's language.
fn structure(name: &str, columns: &[Column]) -> String {
    let member = |column: &Column| {
        let ty = match column.ty.base_name() {
            "boolean" => "bool".into(),
            "tinyint" => "byte".into(),
            "smallint" => "i16".into(),
            "int" => "i32".into(),
            "bigint" => "i64".into(),
            _ => column.ty.to_string(),
        };
        format!("{ty} {}", column.name)
    };
    format!("struct {name} {{ {}}}", columns.iter().map(member).collect::<Vec<_>>().join(", "))
}

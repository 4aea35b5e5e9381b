//! ADD, REPLACE, CHANGE and UPDATE COLUMNS. Files stay as they are, and are read as the new columns.

use skep_base::{Code, Error, Result, codes};
use skep_catalog::{Change, Column, ConstraintKind, PartitionFilter, Storage, Table};
use skep_formats::classes;
use skep_syntax::ast::{AlterAction, ColumnDef, ColumnPosition, Ident};
use skep_types::HiveType;

use super::storage::is_guarded_orc;
use crate::ddl::Context;
use crate::ddl::define::{columns, constraints, layout};
use crate::ddl::partition::values;

const SKEWED_COLUMN: Code = Code::new(10207, "A skewed column can't change its name or type:");
const CASCADE_OF_PARTITION: Code = Code::new(10300, "Altering a partition does not support cascade");
const ORC_REORDERED: Code = Code::new(10311, "Reordering the columns of an ORC table would misread its files:");
const ORC_SHORTENED: Code = Code::new(10313, "Replacing columns cannot drop columns for table");
const CASCADE_WITHOUT_PARTITIONS: Code =
    Code::new(10410, "Alter table with non-partitioned table does not support cascade");

pub fn edits_columns(action: &AlterAction) -> bool {
    cascade_of(action).is_some()
}

fn cascade_of(action: &AlterAction) -> Option<bool> {
    match action {
        AlterAction::AddColumns { cascade, .. }
        | AlterAction::ReplaceColumns { cascade, .. }
        | AlterAction::ChangeColumn { cascade, .. }
        | AlterAction::UpdateColumns { cascade } => Some(*cascade),
        _ => None,
    }
}

/// Edits `table`, and returns the other changes that go with it.
pub fn alter_table(table: &mut Table, action: &AlterAction, cx: &Context) -> Result<Vec<Change>> {
    let cascade = cascade_of(action) == Some(true);
    if cascade && !table.is_partitioned() && !matches!(action, AlterAction::UpdateColumns { .. }) {
        return Err(Error::coded(CASCADE_WITHOUT_PARTITIONS, ""));
    }
    let mut storage = table.storage.clone();
    let mut changes = Vec::from_iter(alter_storage(&mut storage, &[], action, table, cx)?);
    if cx.settings.flag("hive.metastore.disallow.incompatible.col.type.changes") {
        check_types_widen(&table.storage.columns, &storage.columns)?;
    }
    table.storage = storage;
    changes.extend(follow_in_constraints(table, action, cx)?);
    if cascade {
        let mut partitions = cx.catalog.partitions(table, &PartitionFilter::all())?;
        for partition in &mut partitions {
            let old = std::mem::replace(&mut partition.storage.columns, table.storage.columns.clone());
            changes.extend(stale_statistics(table, &partition.values, &old, &table.storage.columns, cx)?);
        }
        changes.push(Change::PutPartitions { table: table.name.clone(), partitions });
    }
    Ok(changes)
}

/// Edits the columns of the table or of the partition with `values`.
pub fn alter_storage(
    storage: &mut Storage,
    values: &[String],
    action: &AlterAction,
    table: &Table,
    cx: &Context,
) -> Result<Option<Change>> {
    let old = storage.columns.clone();
    let takes_schema = matches!(action, AlterAction::UpdateColumns { .. });
    if !values.is_empty() && !takes_schema && cascade_of(action) == Some(true) {
        return Err(Error::coded(CASCADE_OF_PARTITION, ""));
    }
    if !takes_schema && storage.serde == classes::AVRO_SERDE && columns::of_serde(table, storage, cx)?.is_some() {
        let message = format!("The columns of {} come from its Avro schema", table.name);
        return Err(Error::semantic(message).note("set avro.schema.literal or avro.schema.url, or unset them"));
    }
    match action {
        AlterAction::AddColumns { columns, .. } => storage.columns.extend(columns::declared(columns)?),
        AlterAction::ReplaceColumns { columns, .. } if columns.len() < old.len() && is_guarded_orc(storage, cx) => {
            return Err(Error::coded(ORC_SHORTENED, &table.name));
        }
        AlterAction::ReplaceColumns { columns, .. } => storage.columns = columns::declared(columns)?,
        AlterAction::ChangeColumn { position: Some(_), .. } if is_guarded_orc(storage, cx) => {
            return Err(Error::coded(ORC_REORDERED, &table.name));
        }
        AlterAction::ChangeColumn { old, column, position, .. } => {
            change(storage, old, columns::one(column)?, position.as_ref())?
        }
        _ => {}
    }
    match columns::of_serde(table, storage, cx)? {
        Some(columns) => storage.columns = columns,
        None if takes_schema => {
            return Err(Error::semantic(format_args!(
                "The SerDe of {} has no schema to take columns from",
                table.name
            )));
        }
        None => {}
    }
    columns::check(&storage.columns, &table.partition_columns)?;
    layout::check_columns(storage)?;
    stale_statistics(table, values, &old, &storage.columns, cx)
}

fn change(storage: &mut Storage, old: &Ident, mut new: Column, position: Option<&ColumnPosition>) -> Result<()> {
    let index = position_of(&storage.columns, old)?;
    let previous = storage.columns.remove(index);
    if storage.skew.as_ref().is_some_and(|skew| skew.columns.contains(&old.name)) && previous.field() != new.field() {
        return Err(Error::coded(SKEWED_COLUMN, &old.name).at(old.span));
    }
    if let Some(buckets) = &mut storage.buckets {
        rename(
            buckets.columns.iter_mut().chain(buckets.sort.iter_mut().map(|sort| &mut sort.name)),
            &old.name,
            &new.name,
        );
    }
    let index = match position {
        None => index,
        Some(ColumnPosition::First) => 0,
        Some(ColumnPosition::After(other)) => position_of(&storage.columns, other)? + 1,
    };
    new.comment = new.comment.or(previous.comment);
    storage.columns.insert(index, new);
    Ok(())
}

pub fn change_partition_column(table: &mut Table, definition: &ColumnDef, cx: &Context) -> Result<()> {
    let (index, new) = (position_of(&table.partition_columns, &definition.name)?, columns::one(definition)?);
    let old = std::mem::replace(&mut table.partition_columns[index], new.clone());
    columns::check(&table.storage.columns, &table.partition_columns)?;
    if old.ty == new.ty {
        return Ok(());
    }
    let partitions = cx.catalog.partition_values(table, &PartitionFilter::all())?;
    let texts = || partitions.iter().map(|values| values[index].as_str()).filter(|text| *text != cx.null_partition());
    let converted = values::typed(texts(), &new.ty, cx)?;
    match texts().enumerate().find(|(row, _)| converted.is_null(*row)) {
        Some((_, text)) => {
            Err(Error::semantic(format_args!("The partition value '{text}' cannot be converted to {}", new.ty)))
        }
        None => Ok(()),
    }
}

fn position_of(columns: &[Column], name: &Ident) -> Result<usize> {
    let names = || columns.iter().map(|column| column.name.as_str());
    let missing = || Error::coded(codes::INVALID_COLUMN, &name.name).at(name.span).suggest(&name.name, names());
    names().position(|column| column == name.name).ok_or_else(missing)
}

fn rename<'a>(names: impl IntoIterator<Item = &'a mut String>, old: &str, new: &str) {
    names.into_iter().filter(|name| *name == old).for_each(|name| new.clone_into(name));
}

/// Constraints follow a renamed column and go with a dropped one. Returns the changes to other tables' foreign keys.
fn follow_in_constraints(table: &mut Table, action: &AlterAction, cx: &Context) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    if let AlterAction::ChangeColumn { old, column, constraints: added, .. } = action {
        let (parent, old, new) = (table.name.clone(), &old.name, &column.name.name);
        let rename_references = |child: &mut Table| {
            for constraint in &mut child.constraints {
                if let ConstraintKind::ForeignKey { parent: referred, columns } = &mut constraint.kind
                    && *referred == parent
                {
                    rename(columns, old, new);
                }
            }
        };
        for mut child in cx.catalog.referring_tables(&parent)?.into_iter().filter(|child| child.name != parent) {
            rename_references(&mut child);
            changes.push(Change::AlterTable { name: child.name.clone(), table: child.into() });
        }
        rename_references(table);
        rename(table.constraints.iter_mut().flat_map(|constraint| &mut constraint.columns), old, new);
        constraints::add_all(table, added, cx)?;
    }
    let names: Vec<_> = table.columns().map(|column| column.name.clone()).collect();
    table.constraints.retain(|constraint| constraint.columns.iter().all(|column| names.contains(column)));
    constraints::check_conditions(table, cx)?;
    Ok(changes)
}

/// Drops the statistics of the columns that have changed.
fn stale_statistics(
    table: &Table,
    partition: &[String],
    old: &[Column],
    new: &[Column],
    cx: &Context,
) -> Result<Option<Change>> {
    let mut statistics = cx.catalog.column_statistics(&table.name, partition)?;
    let count = statistics.len();
    statistics
        .retain(|known| old.iter().zip(new).any(|(old, new)| old.name == known.column && old.field() == new.field()));
    Ok((statistics.len() < count).then(|| Change::SetColumnStatistics {
        table: table.name.clone(),
        partition: partition.to_vec(),
        statistics,
    }))
}

/// Files are read by position, so each position's type must hold the values of the one before.
fn check_types_widen(old: &[Column], new: &[Column]) -> Result<()> {
    let narrowed: Vec<_> =
        old.iter().zip(new).filter(|(old, new)| !widens(&old.ty, &new.ty)).map(|(_, new)| new.name.as_str()).collect();
    if narrowed.is_empty() {
        return Ok(());
    }
    let message =
        "The following columns have types incompatible with the existing columns in their respective positions";
    Err(Error::execution(format_args!("{message}: {}", narrowed.join(", ")))
        .note("set hive.metastore.disallow.incompatible.col.type.changes=false to change them anyway"))
}

fn widens(from: &HiveType, to: &HiveType) -> bool {
    const NUMBERS: [&str; 7] = ["tinyint", "smallint", "int", "bigint", "decimal", "float", "double"];
    let rank = |ty: &HiveType| NUMBERS.iter().position(|name| *name == ty.base_name());
    from.base_name() == to.base_name()
        || rank(from).is_some_and(|from| Some(from) < rank(to))
        || (to.is_string() && (from.is_string() || from.is_numeric() || from.is_temporal()))
        || (from.is_string() && *to == HiveType::Double)
}

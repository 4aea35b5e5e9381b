//! ALTER TABLE and ALTER VIEW.

mod columns;
mod properties;
mod rename;
mod statistics;
mod storage;

use skep_base::{Code, Error, Result};
use skep_catalog::{Change, Constraint, ConstraintKind, Partition, Table};
use skep_storage::LockMode;
use skep_syntax::ast::{AlterAction, AlterTable, Ident, PartitionSpec};

use super::define::{self, constraints};
use super::partition::{self, Spec};
use super::{Context, view};
use crate::data;

const DYNAMIC_PARTITIONS_OFF: Code = Code::new(10095, "Dynamic partition is disabled.");
const ARCHIVING_OFF: Code = Code::new(10107, "Archiving methods are currently disabled.");
const IS_A_VIEW: Code = Code::new(10131, "To alter a view you need to use the ALTER VIEW command.");
const IS_A_TABLE: Code = Code::new(10132, "To alter a base table you need to use the ALTER TABLE command.");
const PARTIAL_SPEC: Code = Code::new(10299, "SET LOCATION does not allow partial partition spec");

pub(super) async fn run(alter: &AlterTable, cx: &Context<'_>) -> Result<()> {
    let table = cx.table(&alter.name)?;
    if table.is_materialized_view() {
        return Err(Error::semantic(format_args!("{} needs ALTER MATERIALIZED VIEW", table.name)).at(alter.name.span));
    }
    if table.is_view() != alter.view {
        return Err(Error::coded(if alter.view { IS_A_TABLE } else { IS_A_VIEW }, ""));
    }
    cx.catalog.check_writable(&table)?;
    let spec = alter.partition.as_ref();
    match &alter.action {
        AlterAction::Compact { kind, properties } => data::compact(&table, spec, kind, properties, cx),
        AlterAction::Concatenate if table.is_transactional() => data::compact(&table, spec, "major", &[], cx),
        AlterAction::Concatenate => {
            data::concatenate(cx.session, &table, partition::one_or_whole_table(&table, spec, cx)?).await
        }
        AlterAction::ExchangePartition { partition, source } => {
            partition::moves::exchange(&table.name, &cx.name(source), partition, cx)
        }
        action => {
            // New partitions disturb no reader.
            let mode = if matches!(action, AlterAction::AddPartitions { .. }) {
                LockMode::Shared
            } else {
                LockMode::Exclusive
            };
            let (table, _lock) = cx.lock(&table.name, mode)?;
            run_locked(table, spec, action, cx)
        }
    }
}

fn run_locked(mut table: Table, spec: Option<&PartitionSpec>, action: &AlterAction, cx: &Context) -> Result<()> {
    let mut changes = Vec::new();
    match (action, spec) {
        (AlterAction::Rename(name), _) => return rename::run(table, name, cx),
        (AlterAction::AddPartitions { partitions, if_not_exists }, _) => {
            return partition::add::run(&table, partitions, *if_not_exists, cx);
        }
        (AlterAction::DropPartitions { filters, if_exists, purge }, _) => {
            return partition::drop::run(&table, filters, *if_exists, *purge, cx);
        }
        (AlterAction::RenamePartition(new), Some(old)) => return partition::moves::rename(&table, old, new, cx),
        (AlterAction::UpdateStatistics { column: Some(column), properties }, _) => {
            return statistics::of_column(&table, spec, column, properties, cx);
        }
        (AlterAction::Archive(_) | AlterAction::Unarchive(_), _) => {
            return Err(match cx.settings.flag("hive.archive.enabled") {
                true => Error::unsupported("Archiving partitions"),
                false => Error::coded(ARCHIVING_OFF, ""),
            });
        }
        (AlterAction::Touch(Some(spec)), _) | (_, Some(spec)) => return alter_partitions(&table, spec, action, cx),

        (AlterAction::Touch(None), None) => {}
        (AlterAction::UpdateStatistics { properties, .. }, None) => {
            statistics::of_rows(&mut table.properties, properties)?
        }
        (AlterAction::SetOwner(owner), None) => table.owner = define::owner(owner),
        (AlterAction::SetQuery(query), None) => view::redefine(&mut table, query, &[], &[], cx)?,
        (AlterAction::SetProperties(set), None) => properties::set(&mut table, set, cx)?,
        (AlterAction::UnsetProperties { keys, if_exists }, None) => {
            properties::unset(&mut table, keys, *if_exists, cx)?
        }
        (AlterAction::AddConstraint(clause), None) => {
            constraints::add_all(&mut table, std::slice::from_ref(clause), cx)?
        }
        (AlterAction::DropConstraint(name), None) => drop_constraint(&mut table, name, cx)?,
        (AlterAction::ChangePartitionColumn(column), None) => columns::change_partition_column(&mut table, column, cx)?,
        (action, None) if columns::edits_columns(action) => changes = columns::alter_table(&mut table, action, cx)?,
        (action, None) => {
            let (mut storage, mut properties) = (table.storage.clone(), table.properties.clone());
            storage::alter(&mut storage, &mut properties, action, &table, cx)?;
            (table.storage, table.properties) = (storage, properties);
        }
    }
    define::touch(&mut table.properties);
    changes.push(Change::AlterTable { name: table.name.clone(), table: table.clone().into() });
    cx.catalog.apply(&changes)?;
    cx.session.move_rules(&table, Some(&table))?;
    let moved = matches!(action, AlterAction::SetLocation(_)) && !table.is_partitioned();
    data::adopt(cx.session, &table, moved.then(|| table.storage.location.clone()).as_slice())
}

fn alter_partitions(table: &Table, clause: &PartitionSpec, action: &AlterAction, cx: &Context) -> Result<()> {
    let mut partitions = named_partitions(table, clause, action, cx)?;
    let mut changes = Vec::new();
    for Partition { values, storage, properties, .. } in &mut partitions {
        match action {
            AlterAction::Touch(_) => {}
            AlterAction::UpdateStatistics { properties: figures, .. } => statistics::of_rows(properties, figures)?,
            action if columns::edits_columns(action) => {
                changes.extend(columns::alter_storage(storage, values, action, table, cx)?)
            }
            action => storage::alter(storage, properties, action, table, cx)?,
        }
        define::touch(properties);
    }
    if matches!(action, AlterAction::SetLocation(_)) {
        let folders: Vec<_> = partitions.iter().map(|partition| partition.storage.location.clone()).collect();
        data::adopt(cx.session, table, &folders)?;
    }
    changes.push(Change::PutPartitions { table: table.name.clone(), partitions });
    cx.catalog.apply(&changes)
}

/// A column that the clause leaves without a value stands for all its values.
fn named_partitions(
    table: &Table,
    clause: &PartitionSpec,
    action: &AlterAction,
    cx: &Context,
) -> Result<Vec<Partition>> {
    let spec = Spec::resolve(table, clause, cx)?;
    if spec.is_full() {
        return Ok(vec![spec.require_one(cx)?]);
    }
    if matches!(action, AlterAction::SetLocation(_)) {
        return Err(Error::coded(PARTIAL_SPEC, &spec).at(clause.span));
    }
    if !cx.settings.flag("hive.exec.dynamic.partition") {
        let advice = "Either enable it by setting hive.exec.dynamic.partition=true or specify partition column values";
        return Err(Error::coded(DYNAMIC_PARTITIONS_OFF, advice));
    }
    spec.require_any(cx)
}

fn drop_constraint(table: &mut Table, name: &Ident, cx: &Context) -> Result<()> {
    let names = || table.constraints.iter().map(|constraint| constraint.name.as_str());
    let Some(position) = names().position(|known| known == name.name) else {
        let message = format!("The constraint {} does not exist for the table {}", name.name, table.name);
        return Err(Error::semantic(message).at(name.span).suggest(&name.name, names()));
    };
    let dropped = table.constraints.remove(position);
    if matches!(dropped.kind, ConstraintKind::PrimaryKey | ConstraintKind::Unique) {
        let reference = ConstraintKind::ForeignKey { parent: table.name.clone(), columns: dropped.columns };
        for child in cx.catalog.referring_tables(&table.name)? {
            if let Some(Constraint { name: key, .. }) = child.constraints.iter().find(|key| key.kind == reference) {
                return Err(Error::semantic(format_args!(
                    "The foreign key {key} of {} refers to {}",
                    child.name, name.name
                )));
            }
        }
    }
    Ok(())
}

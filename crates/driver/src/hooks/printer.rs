//! The hooks that print, in the words of Hive's.

use std::collections::{BTreeMap, BTreeSet};

use skep_base::Settings;
use skep_catalog::partition_name;

use super::{Event, Stage};
use crate::{Analysis, ColumnLineage, Dependency, DependencyKind, Entity, Flow, Keyed, Source};

/// PreExecutePrinter and PostExecutePrinter.
pub(super) fn entities(event: &Event) -> Vec<String> {
    let (inputs, outputs) = (event.analysis.inputs(), event.analysis.outputs());
    let mut lines = vec![format!("query: {}", event.text), format!("type: {}", event.analysis.operation)];
    lines.extend(inputs.iter().map(|name| format!("Input: {name}")));
    lines.extend(outputs.iter().map(|name| format!("Output: {name}")));
    if event.stage == Stage::Succeeded {
        let all = event.flows().iter().flat_map(|flow| lineage(flow, &event.analysis));
        lines.extend(all.collect::<BTreeSet<_>>());
    }
    let prefix = if event.stage == Stage::Running { "PREHOOK" } else { "POSTHOOK" };
    lines.into_iter().map(|line| format!("{prefix}: {line}")).collect()
}

/// A line for each data column of the table, or of each partition that got rows.
fn lineage(flow: &Flow, analysis: &Analysis) -> Vec<String> {
    let Some((target, table)) = flow.target.as_ref().and_then(|it| Some((it, it.table_name()?))) else {
        return Vec::new();
    };
    let written = analysis.writes.iter().map(|write| &write.entity);
    let specs: BTreeSet<_> = written
        .filter_map(|entity| match entity {
            Entity::Partition(_, name)
                if entity == target || *target == Entity::Table(entity.table_name()?.clone()) =>
            {
                partition_name::parse(name)
            }
            _ => None,
        })
        .collect();
    let is_unpartitioned = specs.is_empty() && analysis.table(table).is_none_or(|table| !table.is_partitioned());
    let mut lines = Vec::new();
    for spec in specs.into_iter().chain(is_unpartitioned.then(Vec::new)) {
        let values: Vec<_> = spec.iter().map(|(column, value)| format!("{column}={value}")).collect();
        let partition = if spec.is_empty() { String::new() } else { format!(" PARTITION({})", values.join(",")) };
        for ColumnLineage { column, dependency } in &flow.columns {
            if spec.iter().all(|(name, _)| *name != column.name) {
                let origin = origin(dependency, analysis);
                lines.push(format!("Lineage: {}{partition}.{} {origin}", table.name, column.name));
            }
        }
    }
    lines
}

/// Hive's optimizer makes a constant of what a filter fixes, but it doesn't look into the branches of a multi-insert.
fn origin(Dependency { kind, sources, fixed, .. }: &Dependency, analysis: &Analysis) -> String {
    let shown: Vec<_> = sources.iter().filter(|it| analysis.lineage.len() > 1 || !fixed.contains(it)).collect();
    let kind = if shown.is_empty() && !sources.is_empty() { DependencyKind::Simple } else { *kind };
    format!("{} [{}]", kind.name(), String::from_iter(shown.into_iter().map(|source| base_column(source, analysis))))
}

fn base_column(Source { table, column }: &Source, analysis: &Analysis) -> String {
    let schema = column.as_ref().map_or("null".to_owned(), |name| {
        let (name, ty, comment) = match analysis.table(table).and_then(|table| table.column(name)) {
            Some(column) => (name.clone(), column.ty.to_string(), column.comment.as_deref().unwrap_or("null")),
            None => {
                let computed = skep_analyzer::plan::VirtualColumn::ALL.into_iter().find(|it| it.name() == name);
                (name.to_uppercase(), computed.map(|it| it.ty().to_string()).unwrap_or_default(), "")
            }
        };
        format!("FieldSchema(name:{name}, type:{ty}, comment:{comment})")
    });
    format!("({0}){0}.{schema}, ", table.name)
}

/// CheckColumnAccessHook.
pub(super) fn accessed_columns(event: &Event, settings: &Settings) -> Vec<String> {
    let mut tables = BTreeMap::<_, BTreeSet<&str>>::new();
    for read in event.analysis.reads.iter().filter(|_| settings.flag("hive.stats.collect.scancols")) {
        read.columns.iter().for_each(|column| _ = tables.entry(&read.entity).or_default().insert(column));
    }
    let tables = tables.into_iter().map(|(table, columns)| (table, Vec::from_iter(columns).join(",")));
    tables.map(|(table, columns)| format!("Table:{table}\nColumns:{columns}\n")).collect()
}

/// CheckTableAccessHook.
pub(super) fn table_keys(event: &Event, settings: &Settings) -> Vec<String> {
    let flows = event.analysis.lineage.iter().filter(|_| settings.flag("hive.stats.collect.tablekeys"));
    let mut entries = Vec::new();
    for (number, keys) in flows.flat_map(|flow| &flow.keys).enumerate() {
        let operator = if keys.by == Keyed::Join { "JOIN" } else { "GBY" };
        let tables = keys
            .tables
            .iter()
            .map(|(table, columns)| format!("Table:{}\nKeys:{}\n", Entity::Table(table.clone()), columns.join(",")));
        entries.push(format!("Operator:{operator}_{number}\n{}", String::from_iter(tables)));
    }
    entries
}

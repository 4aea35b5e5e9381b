//! The process that takes rows from inputs to outputs, and the lineage of each column.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use skep_base::Result;

use super::entities::Entities;
use crate::hooks::Event;
use crate::{Dependency, Entity, Source, WriteKind};

/// A table or a path, with its reference.
type Ends = BTreeMap<Entity, Value>;

pub(super) fn add(event: &Event, entities: &mut Entities) -> Result<()> {
    let (analysis, operation) = (&event.analysis, event.analysis.operation);
    let moves_files = matches!(operation, "LOAD" | "IMPORT" | "EXPORT" | "CREATETABLE" | "ALTERTABLE_LOCATION");
    if !moves_files && event.flows().iter().all(|flow| flow.target.is_none()) {
        return Ok(());
    }
    let (mut inputs, mut outputs) = (Ends::new(), Ends::new());
    for write in analysis.writes.iter().filter(|write| write.kind != WriteKind::Drop) {
        outputs.extend(end(&write.entity, entities)?);
    }
    if outputs.is_empty() {
        return Ok(());
    }
    for read in &analysis.reads {
        // A view's tables are added for their columns. What DDL only looks at gives no rows.
        let gives_rows = !moves_files || operation == "EXPORT" || read.table.is_none();
        let is_altered = operation == "ALTERVIEW_AS" && outputs.contains_key(&read.entity);
        inputs.extend(end(&read.entity, entities)?.filter(|_| read.through.is_none() && gives_rows && !is_altered));
    }
    if inputs.is_empty() {
        return Ok(());
    }
    let name = qualified_name(event, &inputs, &outputs, entities);
    let started = event.started.as_millisecond();
    let attributes = json!({
        "name": event.text,
        "inputs": Vec::from_iter(inputs.values()),
        "outputs": Vec::from_iter(outputs.values()),
        "operationType": operation,
        "startTime": started,
        "endTime": started + event.duration().as_millis() as i64,
        "userName": event.user,
        "queryId": event.query_id,
        "queryText": event.text,
        "queryPlan": "Not Supported",
        "recentQueries": [event.text],
    });
    let process = entities.put("hive_process", name.clone(), attributes);
    add_columns(event, &name, &process, entities);
    Ok(())
}

fn end(entity: &Entity, entities: &mut Entities) -> Result<Option<(Entity, Value)>> {
    let reference = match entity {
        Entity::Table(name) | Entity::Partition(name, _) => entities.table(name)?,
        Entity::Path { uri, local: false } => Some(entities.path(uri)),
        _ => None,
    };
    Ok(entity.dataset().zip(reference))
}

/// The same for each run of a job, whatever partitions and folders it takes, so that Atlas keeps one process for it.
fn qualified_name(event: &Event, inputs: &Ends, outputs: &Ends, entities: &Entities) -> String {
    let (operation, writes) = (event.analysis.operation, &event.analysis.writes);
    let stamped = |entity: &Entity| {
        let table = entity.table_name()?;
        Some(format!("{}:{}", entities.qualify(table), entities.created(table)?))
    };
    if (operation.starts_with("CREATE") || matches!(operation, "ALTERVIEW_AS" | "ALTERTABLE_LOCATION"))
        && let Some(name) = outputs.keys().find_map(stamped)
    {
        return name;
    }
    let touched = event.analysis.reads.iter().map(|read| &read.entity).chain(writes.iter().map(|write| &write.entity));
    let skips_paths = operation == "QUERY" || touched.into_iter().any(|entity| matches!(entity, Entity::Partition(..)));
    let part = |entity: &Entity| match stamped(entity) {
        None if skips_paths => String::new(),
        name => format!(":{}", name.unwrap_or_else(|| entity.to_string()).to_lowercase().replace('/', "")),
    };
    let output = |entity: &Entity| {
        let write =
            writes.iter().find(|write| write.entity.table_name().is_some_and(|it| Some(it) == entity.table_name()));
        let kind = match write.filter(|_| operation == "QUERY").map(|write| write.kind) {
            Some(WriteKind::Overwrite) => ":INSERT_OVERWRITE".to_owned(),
            kind => kind.map(|kind| format!(":{}", kind.name().to_uppercase())).unwrap_or_default(),
        };
        kind + &part(entity)
    };
    let (inputs, outputs) = (String::from_iter(inputs.keys().map(part)), String::from_iter(outputs.keys().map(output)));
    format!("{operation}{inputs}->{outputs}")
}

fn add_columns(event: &Event, process_name: &str, process: &Value, entities: &mut Entities) {
    let mut columns = BTreeMap::<_, Vec<&Dependency>>::new();
    for flow in event.flows() {
        let Some(table) = flow.target.as_ref().and_then(Entity::table_name) else { continue };
        flow.columns.iter().for_each(|it| columns.entry((table, &it.column.name)).or_default().push(&it.dependency));
    }
    let mut taken = BTreeSet::new();
    for ((table, column), dependencies) in columns {
        let find = |Source { table, column }: &Source| match column {
            Some(column) => entities.find("hive_column", entities.column_name(table, column)),
            None => entities.find("hive_table", entities.qualify(table)),
        };
        let sources: BTreeSet<_> = dependencies.iter().flat_map(|dependency| &dependency.sources).collect();
        let inputs: Vec<_> = sources.into_iter().filter_map(find).collect();
        let output = entities.find("hive_column", entities.column_name(table, column));
        let (Some(output), Some(last), [_, ..]) = (output, dependencies.iter().max_by_key(|it| it.kind), &inputs[..])
        else {
            continue;
        };
        // The tables of a multi-insert may have columns of one name.
        let suffix = if taken.insert(column) { column.clone() } else { format!("{table}.{column}") };
        let attributes = json!({
            "name": format!("{}:{suffix}", event.text),
            "inputs": inputs,
            "outputs": [output],
            "query": process,
            // Atlas's model spells it so.
            "depenendencyType": last.kind.name(),
            "expression": last.expression,
        });
        entities.put("hive_column_lineage", format!("{process_name}:{suffix}"), attributes);
    }
}

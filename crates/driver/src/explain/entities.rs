//! EXPLAIN DEPENDENCY, AUTHORIZATION and LOCKS, which tell what a statement touches and not how it runs.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use skep_base::Result;
use skep_syntax::ast::Statement;

use crate::{Analysis, Entity, Session, Wanted, Write, WriteKind};

fn analyze(statement: &Statement, session: &Session) -> Result<Analysis> {
    session.analyze_with(statement, Wanted { partitions: true, ..Wanted::default() })
}

pub(super) fn dependency(statement: &Statement, session: &Session) -> Result<Vec<String>> {
    let (mut tables, mut partitions) = (Vec::new(), Vec::new());
    for ways in analyze(statement, session)?.reads.chunk_by(|a, b| a.entity == b.entity) {
        let name = ways[0].entity.to_string();
        let (list, mut entry, key) = match (&ways[0].entity, &ways[0].table) {
            (Entity::Table(_), Some(table)) => {
                (&mut tables, json!({ "tablename": name, "tabletype": table.kind.name() }), "tableParents")
            }
            (Entity::Partition(..), _) => (&mut partitions, json!({ "partitionName": name }), "partitionParents"),
            _ => continue,
        };
        let parents: Vec<_> =
            ways.iter().flat_map(|way| way.through.clone()).map(|it| Entity::Table(it).to_string()).collect();
        if !parents.is_empty() {
            entry[key] = json!(format!("[{}]", parents.join(", ")));
        }
        list.push(entry);
    }
    Ok(vec![json!({ "input_tables": tables, "input_partitions": partitions }).to_string()])
}

pub(super) fn authorization(statement: &Statement, as_json: bool, session: &Session) -> Result<Vec<String>> {
    let analysis = analyze(statement, session)?;
    let (inputs, outputs, user, operation) =
        (analysis.inputs(), analysis.outputs(), session.user(), analysis.operation);
    if as_json {
        let all = json!({ "INPUTS": inputs, "OUTPUTS": outputs, "CURRENT_USER": user, "OPERATION": operation });
        return Ok(vec![all.to_string()]);
    }
    let sections = [
        ("INPUTS", inputs),
        ("OUTPUTS", outputs),
        ("CURRENT_USER", [user.into()].into()),
        ("OPERATION", [operation.into()].into()),
    ];
    let mut lines = Vec::new();
    for (heading, entries) in sections {
        lines.push(format!("{heading}: "));
        lines.extend(entries.iter().map(|entry| format!("  {entry}")));
    }
    Ok(lines)
}

/// From the weakest to the strongest.
const LOCK_TYPES: [&str; 4] = ["SHARED_READ", "SHARED_WRITE", "EXCL_WRITE", "EXCLUSIVE"];

/// The strongest lock on each table, in Hive's words. Only a transaction locks a partition alone.
pub(super) fn locks(statement: &Statement, as_json: bool, session: &Session) -> Result<Vec<String>> {
    let analysis = session.analyze(statement)?;
    let is_query = matches!(analysis.operation, "QUERY" | "EXECUTE QUERY");
    let scanned = analysis.reads.iter().filter(|_| is_query || !analysis.writes.is_empty());
    let read = scanned.map(|read| (&read.entity, &read.table, 0));
    let written = analysis.writes.iter().map(|it| (&it.entity, &it.table, strength(it, analysis.operation)));
    let mut locks = BTreeMap::new();
    for (entity, table, strength) in read.chain(written) {
        let Some(table) = table.as_ref().filter(|table| !table.is_view() && !table.temporary) else { continue };
        let name = match entity {
            Entity::Partition(_, partition) if is_query && table.is_transactional() => {
                format!("{}.{partition}", table.name)
            }
            _ => table.name.to_string(),
        };
        let held = locks.entry(name).or_insert(strength);
        *held = strength.max(*held);
    }
    let locks = locks.into_iter().map(|(name, strength)| (name, LOCK_TYPES[strength]));
    Ok(if as_json {
        let locks = Value::from_iter(locks.map(|(name, kind)| json!({ "name": name, "type": kind })));
        vec![json!({ "LOCK INFORMATION:": locks }).to_string()]
    } else {
        ["LOCK INFORMATION:".to_owned()]
            .into_iter()
            .chain(locks.map(|(name, kind)| format!("{name} -> {kind}")))
            .collect()
    })
}

/// An index into [`LOCK_TYPES`].
fn strength(write: &Write, operation: &str) -> usize {
    let is_transactional = write.table.as_ref().is_some_and(|table| table.is_transactional());
    match write.kind {
        _ if matches!(operation, "ALTERTABLE_ADDPARTS" | "ALTERTABLE_COMPACT" | "MSCK" | "ANALYZE_TABLE") => 0,
        WriteKind::Insert => 1,
        WriteKind::Update | WriteKind::Delete | WriteKind::Overwrite if is_transactional => 2,
        _ => 3,
    }
}

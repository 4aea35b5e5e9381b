//! LineageLogger: a statement's column lineage as one line of JSON.

use std::collections::BTreeSet;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use md5::{Digest, Md5};
use serde_json::{Value, json};
use skep_base::Result;

use super::{Event, Stage, Surroundings, delivery};
use crate::{Dependency, DependencyKind, Entity, Source};

/// Its type and its name.
type Vertex = (&'static str, String);

/// Edges that differ only in their targets are one.
#[derive(PartialEq, Eq, Hash)]
struct Edge<'e> {
    kind: &'static str,
    sources: BTreeSet<Vertex>,
    expression: Option<&'e str>,
}

pub(super) fn log(event: &Event, around: &Surroundings) -> Result<()> {
    if event.stage != Stage::Succeeded || event.flows().is_empty() {
        return Ok(());
    }
    let (edges, vertices) = graph(event);
    let line = json!({
        "version": "1.0",
        "user": event.user,
        "timestamp": event.started.as_second(),
        "duration": event.duration().as_millis() as u64,
        "jobIds": [],
        "engine": "skep",
        "database": event.database,
        "hash": hex::encode(Md5::digest(&event.text)),
        "queryText": event.text,
        "edges": edges,
        "vertices": vertices,
    });
    match around.settings.text("skep.lineage.log") {
        "" => (around.messages)(&line.to_string()),
        file => _ = delivery::append(Path::new(file), &line.to_string())?,
    }
    Ok(())
}

fn graph(event: &Event) -> (Vec<Value>, Vec<Value>) {
    let mut edges = IndexMap::<Edge, IndexSet<Vertex>>::new();
    for flow in event.flows() {
        let table = flow.target.as_ref().and_then(Entity::table_name);
        let vertex = |name: &str| ("COLUMN", table.map_or(name.to_owned(), |table| format!("{table}.{name}")));
        let targets: Vec<_> = flow.columns.iter().map(|it| vertex(&it.column.name)).collect();
        for (column, target) in flow.columns.iter().zip(&targets) {
            edges.entry(edge("PROJECTION", &column.dependency, event)).or_default().insert(target.clone());
        }
        for predicate in flow.predicates.iter().filter(|_| !targets.is_empty()) {
            edges.entry(edge("PREDICATE", predicate, event)).or_default().extend(targets.iter().cloned());
        }
    }
    let vertices: IndexSet<_> = edges.values().flatten().chain(edges.keys().flat_map(|edge| &edge.sources)).collect();
    let id = |vertex: &Vertex| vertices.get_index_of(vertex);
    let edges = edges.iter().map(|(Edge { kind, sources, expression }, targets)| {
        let mut edge = json!({
            "sources": Vec::from_iter(sources.iter().map(id)),
            "targets": Vec::from_iter(targets.iter().map(id)),
        });
        expression.inspect(|text| edge["expression"] = json!(text));
        edge["edgeType"] = json!(kind);
        edge
    });
    let vertex = |(id, (kind, name)): (usize, &&Vertex)| json!({ "id": id, "vertexType": kind, "vertexId": name });
    (edges.collect(), vertices.iter().enumerate().map(vertex).collect())
}

/// As in Hive, temporary tables are no sources, and a plain copy has no expression.
fn edge<'e>(kind: &'static str, dependency: &'e Dependency, event: &Event) -> Edge<'e> {
    let lasts = |source: &&Source| event.analysis.table(&source.table).is_some_and(|table| !table.temporary);
    let vertex = |Source { table, column }: &Source| match column {
        Some(column) => ("COLUMN", format!("{table}.{column}")),
        None => ("TABLE", table.to_string()),
    };
    let is_copy = kind == "PROJECTION" && dependency.kind == DependencyKind::Simple && !dependency.sources.is_empty();
    Edge {
        kind,
        sources: dependency.sources.iter().filter(lasts).map(vertex).collect(),
        expression: Some(dependency.expression.as_str()).filter(|text| !is_copy && !text.is_empty()),
    }
}

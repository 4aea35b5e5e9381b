//! OpenLineage's run events, for the statements that change a table's rows or its shape.

use std::collections::BTreeMap;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};
use skep_base::{Error, Result, Settings};
use skep_catalog::{Column, TableName};
use skep_storage::Location;

use super::event::Rename;
use super::{Event, Stage, Surroundings, delivery};
use crate::{ColumnLineage, Dependency, DependencyKind, Entity, Flow, Source, WriteKind};

const PRODUCER: &str = concat!("pkg:cargo/skep@", env!("CARGO_PKG_VERSION"));
const SPECIFICATION: &str = "https://openlineage.io/spec";

pub(super) fn emit(event: &Event, around: &Surroundings) -> Result<()> {
    let Some(body) = run_event(event, around)? else { return Ok(()) };
    let setting = |name: &str| around.settings.text(&format!("hive.openlineage.transport.{name}"));
    let required = |name: &str| match setting(name) {
        "" => Err(Error::execution(format_args!("hive.openlineage.transport.{name} is not set"))),
        value => Ok(value),
    };
    match setting("type").to_lowercase().as_str() {
        "console" => (around.messages)(&body.to_string()),
        "file" => _ = delivery::append(Path::new(required("location")?), &body.to_string())?,
        "http" => {
            let url = [required("url")?.trim_end_matches('/'), setting("endpoint").trim_start_matches('/')].join("/");
            let mut request = delivery::with_json(delivery::client(&url)?.post(&url), &body);
            if let Ok(key) = required("auth.apiKey") {
                request = request.bearer_auth(key);
            }
            delivery::wait_for(delivery::in_time(&around.settings, delivery::send(request, None)))?;
        }
        other => return Err(Error::unsupported(format_args!("The transport '{other}'"))),
    }
    Ok(())
}

fn run_event(event: &Event, around: &Surroundings) -> Result<Option<Value>> {
    let datasets = Datasets { event, around, warehouse: warehouse(&around.settings) };
    let mut written = BTreeMap::new();
    for write in event.analysis.writes.iter().filter(|_| !event.is_idle) {
        let is_source = matches!(write.entity, Entity::Path { .. }) && write.kind == WriteKind::Drop;
        let is_missing = write.kind == WriteKind::Drop && write.table.is_none();
        let is_renamed = matches!(event.rename, Some(Rename::Table { .. })) && write.kind == WriteKind::Alter;
        if let Some(whole) = write.entity.dataset().filter(|_| !is_source && !is_missing && !is_renamed) {
            // The change to a whole table comes first.
            written.entry(whole).or_insert_with_key(|whole| (*whole == write.entity).then_some(write.kind));
        }
    }
    let Some(first) = written.keys().next() else { return Ok(None) };
    let is_input = |entity: &Entity| !event.flows().is_empty() || !written.contains_key(entity);
    let read: IndexSet<_> = event.analysis.reads.iter().filter_map(|it| it.entity.dataset()).filter(is_input).collect();

    let operation = event.analysis.operation;
    let name = match around.settings.text("hive.openlineage.job.name") {
        "" => format!("{}.{}", operation.to_lowercase(), datasets.identify(first).1),
        name => name.to_owned(),
    };
    let engine = json!({ "name": "skep", "version": env!("CARGO_PKG_VERSION") });
    let mut run_facets = json!({ "processing_engine": facet("1-1-1", "ProcessingEngineRunFacet", engine) });
    if let Some(message) = event.stage.error() {
        let error = json!({ "message": message, "programmingLanguage": "HiveQL" });
        run_facets["errorMessage"] = facet("1-0-1", "ErrorMessageRunFacet", error);
    }
    let job_type = json!({ "processingType": "BATCH", "integration": "HIVE", "jobType": operation });
    let inputs = read.iter().map(|entity| datasets.input(entity));
    let outputs = written.iter().map(|(entity, kind)| datasets.output(entity, *kind)).collect::<Result<Vec<_>>>()?;
    Ok(Some(json!({
        "eventType": match event.stage {
            Stage::Running => "START",
            Stage::Succeeded => "COMPLETE",
            Stage::Failed(_) => "FAIL",
            Stage::Cancelled => "ABORT",
        },
        "eventTime": jiff::Timestamp::now().strftime("%FT%T%.6fZ").to_string(),
        "producer": PRODUCER,
        "schemaURL": format!("{SPECIFICATION}/2-0-2/OpenLineage.json#/$defs/RunEvent"),
        "run": { "runId": event.run_id.to_string(), "facets": run_facets },
        "job": {
            "namespace": around.settings.text("hive.openlineage.namespace"),
            "name": name,
            "facets": {
                "sql": facet("1-1-0", "SQLJobFacet", json!({ "query": event.text, "dialect": "hive" })),
                "jobType": facet("2-0-4", "JobTypeJobFacet", job_type),
            },
        },
        "inputs": Vec::from_iter(inputs),
        "outputs": outputs,
    })))
}

fn facet(version: &str, name: &str, mut fields: Value) -> Value {
    fields["_producer"] = json!(PRODUCER);
    fields["_schemaURL"] = json!(format!("{SPECIFICATION}/facets/{version}/{name}.json#/$defs/{name}"));
    fields
}

/// Other engines name a Hive table by its metastore too, so their lineage meets ours.
fn warehouse(settings: &Settings) -> String {
    let first = settings.text("hive.metastore.uris").split(',').next().and_then(|uri| uri.trim().split_once("://"));
    format!("hive://{}", first.map_or("localhost", |(_, address)| address.trim_end_matches('/')))
}

struct Datasets<'e> {
    event: &'e Event,
    around: &'e Surroundings,
    warehouse: String,
}

impl Datasets<'_> {
    /// The namespace and the name.
    fn identify(&self, entity: &Entity) -> (String, String) {
        match (entity.table_name(), Location::parse(&entity.to_string())) {
            (Some(table), _) => (self.warehouse.clone(), table.to_string()),
            (None, Ok(path)) if path.scheme().starts_with("s3") => {
                (format!("s3://{}", path.authority()), path.path().trim_start_matches('/').to_owned())
            }
            (None, Ok(path)) if !path.is_local() => {
                (format!("{}://{}", path.scheme(), path.authority()), path.path().to_owned())
            }
            (None, path) => ("file".to_owned(), path.map_or_else(|_| entity.to_string(), |it| it.path().to_owned())),
        }
    }

    fn input(&self, entity: &Entity) -> Value {
        let (namespace, name) = self.identify(entity);
        let table = entity.table_name().and_then(|name| self.event.analysis.table(name));
        let facets = table.map_or(json!({}), |table| json!({ "schema": schema(table.columns()) }));
        json!({ "namespace": namespace, "name": name, "facets": facets })
    }

    fn output(&self, entity: &Entity, kind: Option<WriteKind>) -> Result<Value> {
        let mut dataset = self.input(entity);
        let goes_here = |flow: &&Flow| flow.target.as_ref().and_then(Entity::dataset).as_ref() == Some(entity);
        let flows: Vec<_> = self.event.flows().iter().filter(goes_here).collect();
        if !flows.is_empty() {
            dataset["facets"]["columnLineage"] = self.column_lineage(&flows);
        }
        let Some(name) = entity.table_name().filter(|_| self.event.stage == Stage::Succeeded) else {
            return Ok(dataset);
        };
        let table = self.around.catalog.table(name)?;
        if let Some(table) = &table {
            dataset["facets"]["schema"] = schema(table.columns());
        }
        if let Some(change) = self.lifecycle(kind, table.as_ref().is_some_and(|table| table.is_partitioned())) {
            dataset["facets"]["lifecycleStateChange"] = facet("1-0-1", "LifecycleStateChangeDatasetFacet", change);
        }
        Ok(dataset)
    }

    /// What has become of a table as a whole.
    fn lifecycle(&self, kind: Option<WriteKind>, is_partitioned: bool) -> Option<Value> {
        if let Some(Rename::Table { from, .. }) = &self.event.rename {
            let previous = json!({ "namespace": self.warehouse, "name": from.to_string() });
            return Some(json!({ "lifecycleStateChange": "RENAME", "previousIdentifier": previous }));
        }
        let change = match kind? {
            WriteKind::Create => "CREATE",
            WriteKind::Drop => "DROP",
            WriteKind::Alter => "ALTER",
            WriteKind::Overwrite if self.event.analysis.operation == "TRUNCATETABLE" => "TRUNCATE",
            WriteKind::Overwrite if !is_partitioned => "OVERWRITE",
            _ => return None,
        };
        Some(json!({ "lifecycleStateChange": change }))
    }

    fn column_lineage(&self, flows: &[&Flow]) -> Value {
        let mut fields = IndexMap::<&str, IndexSet<&Dependency>>::new();
        for ColumnLineage { column, dependency } in flows.iter().flat_map(|flow| &flow.columns) {
            fields.entry(&column.name).or_default().insert(dependency);
        }
        let direct = |it: &Dependency| match it.kind {
            DependencyKind::Simple => self.fields(it, "DIRECT", "IDENTITY"),
            _ => self.fields(it, "DIRECT", "TRANSFORMATION"),
        };
        let fields = fields.into_iter().map(|(name, dependencies)| {
            (name, json!({ "inputFields": Vec::from_iter(dependencies.into_iter().flat_map(direct)) }))
        });
        let predicates: IndexSet<_> = flows.iter().flat_map(|flow| &flow.predicates).collect();
        let indirect = predicates.into_iter().flat_map(|it| {
            let tables: IndexSet<&TableName> = it.sources.iter().map(|source| &source.table).collect();
            self.fields(it, "INDIRECT", if tables.len() > 1 { "JOIN" } else { "FILTER" })
        });
        let lineage = json!({ "fields": Value::from_iter(fields), "dataset": Vec::from_iter(indirect) });
        facet("1-2-0", "ColumnLineageDatasetFacet", lineage)
    }

    fn fields(&self, dependency: &Dependency, kind: &str, subtype: &str) -> Vec<Value> {
        let how = json!([{ "type": kind, "subtype": subtype, "description": dependency.expression }]);
        let field = |Source { table, column }: &Source| {
            let (name, field) = (table.to_string(), column.as_ref()?);
            Some(json!({ "namespace": self.warehouse, "name": name, "field": field, "transformations": how }))
        };
        dependency.sources.iter().filter_map(field).collect()
    }
}

fn schema<'c>(columns: impl Iterator<Item = &'c Column>) -> Value {
    let field = |Column { name, ty, comment }: &Column| {
        let mut field = json!({ "name": name, "type": ty.to_string() });
        comment.iter().for_each(|comment| field["description"] = json!(comment));
        field
    };
    facet("1-2-0", "SchemaDatasetFacet", json!({ "fields": Vec::from_iter(columns.map(field)) }))
}

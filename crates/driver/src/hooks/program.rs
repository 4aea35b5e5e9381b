//! The hook that pipes each event, as JSON, to a program.

use std::io::{Read, Seek, Write};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use skep_base::{Error, Result, Settings};
use tokio::process::Command;

use super::{Event, Stage, delivery, milliseconds};
use crate::{Dependency, Entity, Flow, KeyUse, Keyed, Source};

const COMMAND: &str = "skep.hooks.program";

/// Files stand in for pipes: the program need not read its input, and may leave a child behind.
pub(super) fn run(event: &Event, settings: &Settings) -> Result<()> {
    let command = settings.text(COMMAND);
    if command.trim().is_empty() {
        return Err(Error::execution(format_args!("The hook skep.hooks.Program needs {COMMAND}")));
    }
    let (mut input, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    input.write_all(format!("{}\n", describe(event, settings)).as_bytes())?;
    input.rewind()?;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).stdin(input).stdout(Stdio::null()).stderr(errors.try_clone()?).process_group(0);
    let mut group = None;
    let status = delivery::wait_for(async {
        let mut child = shell.spawn()?;
        group = child.id().and_then(|id| Pid::from_raw(id as i32));
        delivery::in_time(settings, async { Ok(child.wait().await?) }).await
    });
    let cause = match status {
        Ok(status) if status.success() => return Ok(()),
        Ok(status) => {
            let mut said = Vec::new();
            errors.rewind()?;
            errors.take(1 << 12).read_to_end(&mut said)?;
            format!("{status}{}", delivery::complaint(&said))
        }
        Err(error) => {
            let _ = group.map(|group| kill_process_group(group, Signal::KILL));
            error.to_string()
        }
    };
    let effect = if event.stage == Stage::Running { "stopped the statement" } else { "failed" };
    Err(Error::execution(format_args!("The hook's program {effect} ({})", event.secrets.hide(&cause))))
}

fn describe(event: &Event, settings: &Settings) -> Value {
    let analysis = &event.analysis;
    let reads = analysis.reads.iter().map(|read| {
        let through = read.through.as_ref().map(ToString::to_string);
        json!({ "type": kind(&read.entity), "name": read.entity.to_string(), "columns": read.columns, "through": through })
    });
    let writes = (analysis.writes.iter())
        .map(|it| json!({ "type": kind(&it.entity), "name": it.entity.to_string(), "kind": it.kind.name() }));
    let keys = analysis.lineage.iter().flat_map(|flow| &flow.keys).map(key_use);
    let phases = event.phases.iter().map(|(name, took)| json!({ "name": name, "ms": milliseconds(*took) }));
    json!({
        "state": event.stage.name(),
        "queryId": event.query_id,
        "sessionId": event.session_id.to_string(),
        "user": event.user,
        "database": event.database,
        "operation": analysis.operation,
        "text": event.text,
        "startTime": event.started.to_string(),
        "error": event.stage.error(),
        "reads": Vec::from_iter(reads),
        "writes": Vec::from_iter(writes),
        "programs": analysis.programs,
        "lineage": Vec::from_iter(event.flows().iter().map(flow)),
        "tableKeys": settings.flag("hive.stats.collect.tablekeys").then(|| Vec::from_iter(keys)),
        "rowsReturned": event.rows_returned,
        "rowsWritten": event.rows_written,
        "phases": Vec::from_iter(phases),
        "tasks": event.task_times(),
    })
}

fn kind(entity: &Entity) -> &'static str {
    match entity {
        Entity::Database(_) => "database",
        Entity::Table(_) => "table",
        Entity::Partition(..) => "partition",
        Entity::Path { .. } => "path",
        Entity::Function(_) => "function",
    }
}

fn flow(flow: &Flow) -> Value {
    let columns = flow.columns.iter().map(|it| {
        let mut column = dependency(&it.dependency);
        column["name"] = json!(it.column.name);
        column
    });
    json!({
        "target": flow.target.as_ref().map(ToString::to_string),
        "columns": Vec::from_iter(columns),
        "predicates": Vec::from_iter(flow.predicates.iter().map(dependency)),
    })
}

fn dependency(Dependency { kind, expression, sources, .. }: &Dependency) -> Value {
    let source = |Source { table, column }: &Source| json!({ "table": table.to_string(), "column": column });
    json!({ "kind": kind.name(), "expression": expression, "sources": Vec::from_iter(sources.iter().map(source)) })
}

fn key_use(KeyUse { by, tables }: &KeyUse) -> Value {
    let tables = tables.iter().map(|(table, columns)| json!({ "table": table.to_string(), "columns": columns }));
    json!({ "by": if *by == Keyed::Join { "join" } else { "grouping" }, "tables": Vec::from_iter(tables) })
}

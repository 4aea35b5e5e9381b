//! Hive's history file: a line for the start and the end of each statement and task, as `Type KEY="value" ...`.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use skep_base::Result;

use crate::Session;
use crate::hooks::{Event, Stage, Task, delivery};

pub(super) fn path(session: &Session) -> PathBuf {
    let folder = match session.settings().text("hive.querylog.location") {
        "" => session.home().join("logs"),
        folder => folder.into(),
    };
    let path = folder.join(format!("hive_job_log_{}_{}.txt", session.id(), std::process::id()));
    if !path.exists() {
        session.info(format_args!("Hive history file={}", path.display()));
    }
    path
}

pub(super) fn begin(file: &Path, event: &Event) -> Result<()> {
    let mut lines = Vec::new();
    if !file.exists() {
        lines.push(line("SessionStart", &[("SESSION_ID", &event.session_id.to_string())], event.started));
    }
    lines.push(line("QueryStart", &[("QUERY_STRING", &event.text), ("QUERY_ID", &event.query_id)], event.started));
    delivery::append(file, &lines.join("\n")).map(drop)
}

pub(super) fn end(file: &Path, event: &Event) -> Result<()> {
    let (id, code) = (("QUERY_ID", event.query_id.as_str()), |succeeded| if succeeded { "0" } else { "1" });
    let mut lines = Vec::new();
    for (number, Task { name, started, took, succeeded }) in (1..).zip(&event.tasks) {
        let stage = format!("Stage-{number}");
        let task = [("TASK_RET_CODE", code(*succeeded)), ("TASK_NAME", name), ("TASK_ID", &stage), id];
        lines.extend([line("TaskStart", &task[1..], *started), line("TaskEnd", &task, *started + *took)]);
    }
    let (tasks, code) = (event.tasks.len().to_string(), code(event.stage == Stage::Succeeded));
    let query = [("QUERY_STRING", event.text.as_str()), id, ("QUERY_RET_CODE", code), ("QUERY_NUM_TASKS", &tasks)];
    lines.push(line("QueryEnd", &query, Timestamp::now()));
    delivery::append(file, &lines.join("\n")).map(drop)
}

/// Hive's reader knows no escapes, so a double quote in a value becomes a single one, and can't start a field.
fn line(kind: &str, fields: &[(&str, &str)], time: Timestamp) -> String {
    let field =
        |(key, value): &(&str, &str)| format!(" {key}=\"{}\"", value.replace(['\n', '\r'], " ").replace('"', "'"));
    format!("{kind}{} TIME=\"{}\"", String::from_iter(fields.iter().map(field)), time.as_millisecond())
}

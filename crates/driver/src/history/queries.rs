//! The rows of `sys.query_history`: lines of JSON in two files, of which the newer replaces the older when it is full.
//!
//! A line has the names of the table's columns as its keys, so later versions can add some.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, Cursor, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use serde_json::{Value, json};
use skep_base::{Error, Result};
use skep_catalog::Table;
use skep_catalog::information_schema::Row;

use crate::hooks::{Event, delivery, milliseconds};
use crate::{Entity, Session};

/// The most bytes of a statement, an error or a list of entities that are kept.
const MAX_TEXT: usize = 16 << 10;

pub(super) struct QueryLog {
    newer: PathBuf,
    older: PathBuf,
    size: u64,
}

impl QueryLog {
    pub fn of(session: &Session) -> Self {
        let [newer, older] = ["history/queries.jsonl", "history/queries.1.jsonl"].map(|it| session.home().join(it));
        Self { newer, older, size: session.settings().size("skep.history.size") }
    }

    pub fn add(&self, event: &Event) -> Result<()> {
        let locked = delivery::append(&self.newer, &record(event).to_string())?;
        let written = locked.metadata()?;
        // Another process may have moved the file while this one waited for its lock.
        if written.len() >= self.size / 2 && fs::metadata(&self.newer).is_ok_and(|now| now.ino() == written.ino()) {
            fs::rename(&self.newer, &self.older)?;
        }
        Ok(())
    }

    /// The oldest first. A line that is cut short, by a full disk or because it is being written, is passed over.
    fn records(&self) -> Result<impl Iterator<Item = Value> + use<>> {
        let read = |path: &PathBuf| match fs::read(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(Vec::new()),
            bytes => bytes.map_err(|error| Error::execution(format_args!("{}: {error}", path.display()))),
        };
        let (newer, older) = (read(&self.newer)?, read(&self.older)?);
        // If the newer file became the older one in between, it has been read twice.
        let files = if older.starts_with(&newer) { vec![older] } else { vec![older, newer] };
        let lines = files.into_iter().flat_map(|bytes| Cursor::new(bytes).split(b'\n'));
        Ok(lines.filter_map(|line| serde_json::from_slice(&line.ok()?).ok()))
    }
}

impl skep_analyzer::History for Session {
    fn rows(&self, table: &Table) -> Result<Vec<Row>> {
        let cell = |value: &Value| match value {
            Value::Null => None,
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        };
        let records = QueryLog::of(self).records()?;
        let visible = records.filter(|record| self.is_admin() || record["user_name"] == self.user());
        Ok(visible.map(|record| table.columns().map(|column| cell(&record[&column.name])).collect()).collect())
    }
}

fn record(event: &Event) -> Value {
    let cut = |text: &str| text[..text.floor_char_boundary(MAX_TEXT)].to_owned();
    let list = |entities: &mut dyn Iterator<Item = &Entity>| {
        let names: BTreeSet<_> = entities.map(|it| it.dataset().as_ref().unwrap_or(it).to_string()).collect();
        cut(&Vec::from_iter(names).join(","))
    };
    let phase = |name| event.phases.iter().find(|phase| phase.0 == name).map(|(_, took)| milliseconds(*took));
    json!({
        "query_id": event.query_id,
        "session_id": event.session_id.to_string(),
        "user_name": event.user,
        "db_name": event.database,
        "operation": event.analysis.operation,
        "query_text": cut(&event.text),
        "start_time": event.started.strftime("%F %T%.3f").to_string(),
        "state": event.stage.name(),
        "error": event.stage.error().map(cut),
        "inputs": list(&mut event.analysis.reads.iter().map(|read| &read.entity)),
        "outputs": list(&mut event.analysis.writes.iter().map(|write| &write.entity)),
        "rows_returned": event.rows_returned,
        "rows_written": event.rows_written,
        "total_ms": milliseconds(event.duration()),
        "analyze_ms": phase("analyze"),
        "execute_ms": phase("execute"),
        "fetch_ms": phase("fetch"),
        "tasks": event.task_times(),
    })
}

//! All that is known of a statement at some point of its way. No text in it holds a secret.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};
use skep_catalog::TableName;
use skep_syntax::ast::{AlterAction, Ddl, MaterializedView, ObjectName, Statement};
use uuid::Uuid;

use super::journal::{Entries, Task, milliseconds};
use super::secrets::Secrets;
use crate::analysis::operation;
use crate::{Analysis, Entity, Flow, Session, Write, WriteKind, query};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Running,
    Succeeded,
    Failed(String),
    Cancelled,
}

impl Stage {
    /// As HiveServer2 calls the states of an operation.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Running => "RUNNING",
            Self::Succeeded => "FINISHED",
            Self::Failed(_) => "ERROR",
            Self::Cancelled => "CANCELED",
        }
    }

    pub fn error(&self) -> Option<&str> {
        if let Self::Failed(message) = self { Some(message) } else { None }
    }
}

/// What a catalog must follow, lest it lose what it knows under the old name.
pub(super) enum Rename {
    Table { from: TableName, to: TableName },
    Column { table: TableName, from: String, to: String },
}

pub(crate) struct Event {
    pub query_id: String,
    pub session_id: Uuid,
    pub user: String,
    pub database: String,
    pub text: String,
    pub started: Timestamp,
    pub stage: Stage,
    /// Only its operation, if the statement doesn't compile.
    pub analysis: Analysis,
    pub rows_returned: Option<u64>,
    pub rows_written: Option<u64>,
    pub phases: Vec<(&'static str, Duration)>,
    pub tasks: Vec<Task>,
    pub(super) run_id: Uuid,
    pub(super) rename: Option<Rename>,
    pub(super) secrets: Secrets,
    /// Whether it only seems to write: EXPLAIN, or IF NOT EXISTS where the thing exists.
    pub(super) is_idle: bool,
}

impl Event {
    pub(super) fn new(statement: &Statement, text: &str, session: &Session) -> Self {
        let mut secrets = Secrets::of(text, session.config());
        // Only the prepared query tells which of the values is a key.
        if let Statement::Execute(execute) = statement
            && let Ok(query) = query::bind(execute, session)
        {
            secrets.find_in(&query.to_string());
        }
        Self {
            query_id: session.query_id().to_owned(),
            session_id: session.id(),
            user: session.user().to_owned(),
            database: session.database().to_owned(),
            text: secrets.hide(text.trim()),
            started: Timestamp::now(),
            stage: Stage::Running,
            analysis: Analysis { operation: operation::name(statement), ..Analysis::default() },
            rows_returned: None,
            rows_written: None,
            phases: Vec::new(),
            tasks: Vec::new(),
            run_id: Uuid::new_v4(),
            rename: rename(statement, session.database()),
            secrets,
            is_idle: matches!(statement, Statement::Explain { .. }),
        }
    }

    pub(super) fn adopt(&mut self, mut analysis: Analysis, statement: &Statement) {
        for view in analysis.reads.iter().filter_map(|read| read.table.as_ref()?.view.as_ref()) {
            self.secrets.find_in(&view.expanded);
        }
        // A key may also come from the view that is being rebuilt.
        for Flow { columns, predicates, .. } in &analysis.lineage {
            let all = columns.iter().map(|column| &column.dependency).chain(predicates);
            all.for_each(|dependency| self.secrets.find_in(&dependency.expression));
        }
        let hide = |text: &mut String| *text = self.secrets.hide(text);
        for Flow { columns, predicates, .. } in &mut analysis.lineage {
            let all = columns.iter_mut().map(|column| &mut column.dependency).chain(predicates);
            all.for_each(|dependency| hide(&mut dependency.expression));
        }
        let targets = analysis.lineage.iter_mut().flat_map(|flow| &mut flow.target);
        let read = analysis.reads.iter_mut().map(|read| &mut read.entity);
        for entity in read.chain(analysis.writes.iter_mut().map(|write| &mut write.entity)).chain(targets) {
            if let Entity::Path { uri, .. } = entity {
                hide(uri);
            }
        }
        analysis.programs.iter_mut().for_each(hide);
        let exists = |write: &Write| write.kind == WriteKind::Create && write.table.is_some();
        self.is_idle |= creates_if_missing(statement) && analysis.writes.iter().any(exists);
        self.analysis = analysis;
    }

    pub(super) fn conclude(&mut self, stage: Stage, Entries { tasks, partitions }: Entries) {
        (self.stage, self.tasks) = (stage, tasks);
        self.tasks.iter_mut().for_each(|task| task.name = self.secrets.hide(&task.name));
        let writes = &mut self.analysis.writes;
        let known: BTreeSet<_> = writes.iter().map(|write| write.entity.clone()).collect();
        let wholes: Vec<_> = writes.iter().filter(|it| matches!(it.entity, Entity::Table(_))).cloned().collect();
        for entity in partitions.into_iter().filter(|entity| !known.contains(entity)) {
            let whole = wholes.iter().find(|whole| whole.entity.table_name() == entity.table_name());
            writes.extend(whole.map(|whole| Write { entity, ..whole.clone() }));
        }
        writes.sort_by(|a, b| a.entity.cmp(&b.entity));
    }

    pub fn duration(&self) -> Duration {
        self.phases.iter().map(|(_, took)| *took).sum()
    }

    pub fn task_times(&self) -> Value {
        self.tasks.iter().map(|task| json!({ "name": task.name, "ms": milliseconds(task.took) })).collect()
    }

    /// The flows whose rows have gone, or are to go, somewhere.
    pub(super) fn flows(&self) -> &[Flow] {
        if self.is_idle { &[] } else { &self.analysis.lineage }
    }
}

fn creates_if_missing(statement: &Statement) -> bool {
    match statement {
        Statement::Ddl(ddl) => match &**ddl {
            Ddl::CreateTable(table) => table.if_not_exists && !table.temporary,
            Ddl::CreateView(view) => view.if_not_exists,
            _ => false,
        },
        Statement::MaterializedView(MaterializedView::Create(view)) => view.table.if_not_exists,
        _ => false,
    }
}

fn rename(statement: &Statement, database: &str) -> Option<Rename> {
    let Statement::Ddl(ddl) = statement else { return None };
    let Ddl::AlterTable(alter) = &**ddl else { return None };
    let full = |it: &ObjectName| TableName::new(it.database.as_ref().map_or(database, |it| &it.name), &it.name.name);
    match &alter.action {
        AlterAction::Rename(to) => Some(Rename::Table { from: full(&alter.name), to: full(to) }),
        AlterAction::ChangeColumn { old, column, .. } if old.name != column.name.name && alter.partition.is_none() => {
            Some(Rename::Column { table: full(&alter.name), from: old.name.clone(), to: column.name.name.clone() })
        }
        _ => None,
    }
}

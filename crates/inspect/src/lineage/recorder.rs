//! One script's lineage, from the analysis of each statement.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use skep_catalog::{Table, TableKind, TableName};
use skep_driver::{ColumnLineage, Dependency, DependencyKind, Entity, Flow, Session, Source, Wanted, WriteKind};
use skep_syntax::ast::{AlterAction, Ddl, Destination, Insert, ObjectName, Statement};

use super::{Column, Derivation, Graph, Line, Node, Target};
use crate::{Place, shell};

#[derive(Default)]
pub struct Recorder {
    graph: Graph,
    /// What each temporary table holds by now, in terms of lasting ones.
    temporaries: HashMap<TableName, Node>,
}

/// What a statement is about to move.
#[derive(Default)]
pub struct Flows {
    flows: Vec<Flow>,
    read: Vec<Arc<Table>>,
    /// The tables that keep none of their rows.
    replaced: HashSet<TableName>,
}

impl Flows {
    /// A statement that doesn't compile has none; its dry run says why.
    pub fn of(statement: &Statement, session: &Session) -> Self {
        match statement {
            Statement::Explain { .. } | Statement::Query(_) => Self::default(),
            Statement::Insert(insert) => Self::analyzed(statement, session).with_folders_as_written(insert),
            _ => Self::of_move(statement, session).unwrap_or_else(|| Self::analyzed(statement, session)),
        }
    }

    /// A resolved path would depend on the user and the working directory.
    fn with_folders_as_written(mut self, insert: &Insert) -> Self {
        for (flow, branch) in self.flows.iter_mut().zip(&insert.branches) {
            if let Destination::Directory(folder) = &branch.destination {
                flow.target = Some(Entity::Path { uri: folder.path.clone(), local: folder.local });
            }
        }
        self
    }

    fn analyzed(statement: &Statement, session: &Session) -> Self {
        let wanted = Wanted { lineage: true, keep_views: true, ..Wanted::default() };
        let analysis = session.analyze_with(statement, wanted).unwrap_or_default();
        let replaces = |write: &&skep_driver::Write| match write.kind {
            WriteKind::Overwrite => write.table.as_ref().is_some_and(|table| !table.is_partitioned()),
            kind => matches!(kind, WriteKind::Create | WriteKind::Drop),
        };
        Self {
            replaced: analysis
                .writes
                .iter()
                .filter(replaces)
                .filter_map(|it| it.entity.table_name().cloned())
                .collect(),
            read: analysis.reads.into_iter().filter_map(|read| read.table).collect(),
            flows: analysis.lineage,
        }
    }

    /// RENAME and EXCHANGE PARTITION, by which scripts swap a finished table in.
    fn of_move(statement: &Statement, session: &Session) -> Option<Self> {
        let Statement::Ddl(ddl) = statement else { return None };
        let Ddl::AlterTable(alter) = &**ddl else { return None };
        let (from, to): (&ObjectName, _) = match &alter.action {
            AlterAction::Rename(name) => (&alter.name, name),
            AlterAction::ExchangePartition { source, .. } => (source, &alter.name),
            _ => return None,
        };
        let table = session.table(&session.table_name(from)).ok()?;
        let copy = |column: &skep_catalog::Column| {
            let source = Source { table: table.name.clone(), column: Some(column.name.clone()) };
            let expression = format!("{}.{}", table.name, column.name);
            let dependency =
                Dependency { kind: DependencyKind::Simple, expression, sources: [source].into(), fixed: [].into() };
            ColumnLineage { column: column.clone(), dependency }
        };
        let target = Some(Entity::Table(session.table_name(to)));
        let (columns, tables) = (table.columns().map(copy).collect(), [table.name.clone()].into());
        let flow = Flow { target, columns, predicates: vec![], keys: vec![], tables };
        Some(Self { flows: vec![flow], read: vec![Arc::new(table)], ..Self::default() })
    }
}

impl Recorder {
    /// The session is as the statement has left it.
    pub fn record(&mut self, Flows { flows, read, replaced }: Flows, place: &Place, session: &Session) {
        let at = Line { file: place.file.path.display().to_string(), line: place.line_and_column().0 };
        let nodes: Vec<_> = flows.iter().map(|flow| self.node_of(flow, &read, &at, session)).collect();
        self.temporaries.retain(|name, _| !replaced.contains(name));
        for (flow, node) in flows.iter().zip(nodes) {
            match &flow.target {
                Some(Entity::Path { uri, .. }) => self.graph.add(shown(uri, session), Node { kind: "folder", ..node }),
                Some(entity) if let Some(Ok(table)) = entity.table_name().map(|name| session.table(name)) => {
                    self.write(&table, node);
                }
                _ => {}
            }
        }
        read.iter().for_each(|table| self.read(table, session));
    }

    pub fn finish(self) -> Graph {
        self.graph
    }

    fn write(&mut self, table: &Table, node: Node) {
        if table.temporary {
            let held = self.temporaries.entry(table.name.clone()).or_default();
            held.inputs.extend(node.inputs);
            held.columns.extend(node.columns);
        } else {
            self.graph.add(table.name.to_string(), outline(table));
            self.graph.add(table.name.to_string(), node);
        }
    }

    /// A view may be the metastore's alone, so its text is followed wherever it is read.
    fn read(&mut self, table: &Table, session: &Session) {
        let name = table.name.to_string();
        if table.temporary || self.graph.tables.contains_key(&name) {
            return;
        }
        self.graph.add(name.clone(), outline(table));
        let Some(Ok(query)) = table.view.as_ref().map(|view| session.parse(&view.expanded)) else { return };
        let Flows { flows, read, .. } = Flows::analyzed(&query, session);
        for flow in &flows {
            let mut node = self.node_of(flow, &read, &Line::IN_METASTORE, session);
            node.columns.iter_mut().zip(table.columns()).for_each(|(it, declared)| it.name.clone_from(&declared.name));
            self.graph.add(name.clone(), node);
        }
        read.iter().for_each(|table| self.read(table, session));
    }

    fn node_of(&self, flow: &Flow, read: &[Arc<Table>], at: &Line, session: &Session) -> Node {
        let nothing = Node::default();
        let temporary = |name: &TableName| {
            let is_temporary = read.iter().any(|table| table.temporary && table.name == *name);
            is_temporary.then(|| self.temporaries.get(name).unwrap_or(&nothing))
        };
        let targets = |Source { table, column }: &Source| -> BTreeSet<Target> {
            match (temporary(table), column) {
                (None, _) => [Target { table: table.to_string(), column: column.clone() }].into(),
                (Some(held), None) => held.inputs.iter().map(|it| Target { table: it.clone(), column: None }).collect(),
                (Some(held), Some(name)) => {
                    held.columns.iter().filter(|it| it.name == *name).flat_map(Column::sources).cloned().collect()
                }
            }
        };
        let column = |ColumnLineage { column, dependency: Dependency { expression, sources, .. } }: &ColumnLineage| {
            // Only a string can hold a secret.
            let expression = if expression.contains('\'') { shown(expression, session) } else { expression.clone() };
            let derivation =
                Derivation { at: at.clone(), expression, sources: sources.iter().flat_map(targets).collect() };
            Column { name: column.name.clone(), ty: column.ty.to_string(), derivations: [derivation].into() }
        };
        let lasting = |table| temporary(table).map_or([table.to_string()].into(), |it| it.inputs.clone());
        let inputs = flow.tables.iter().flat_map(lasting);
        Node {
            kind: "",
            inputs: inputs.collect(),
            written_at: [at.clone()].into(),
            columns: flow.columns.iter().map(column).collect(),
        }
    }
}

fn shown(text: &str, session: &Session) -> String {
    session.without_secrets(&text.replace(shell::UNKNOWN, "${"))
}

fn outline(table: &Table) -> Node {
    let kind = match table.kind {
        TableKind::Managed => "table",
        TableKind::External => "external table",
        TableKind::View => "view",
        TableKind::MaterializedView => "materialized view",
    };
    let column =
        |it: &skep_catalog::Column| Column { name: it.name.clone(), ty: it.ty.to_string(), ..Column::default() };
    Node { kind, columns: table.columns().map(column).collect(), ..Node::default() }
}

//! What a statement reads and writes, found without running it. Authorization, hooks and lineage all read this.

mod ddl;
mod entity;
pub(crate) mod operation;
mod partitions;
mod queries;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use skep_analyzer::{Analyzer, Tracing};
pub use skep_analyzer::{Dependency, DependencyKind, KeyUse, Keyed, Source};
use skep_base::Result;
use skep_catalog::{Column, Table, TableName};
use skep_syntax::ast::Statement;

pub use entity::{Entity, Read, Write, WriteKind};

use crate::ddl::Context;
use crate::{Session, query};

/// The costlier parts of an [`Analysis`], which are left out unless they are asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wanted {
    pub lineage: bool,
    /// A view counts as a table: what it reads is left out, and lineage ends at its columns.
    pub keep_views: bool,
    /// The partitions that filters leave to be read, and those that DDL names in part or by a filter.
    pub partitions: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Analysis {
    /// Hive's name, such as `QUERY` or `ALTERTABLE_ADDPARTS`.
    pub operation: &'static str,
    /// In order, one for each entity and each way to it.
    pub reads: Vec<Read>,
    /// In order, one for each entity and kind.
    pub writes: Vec<Write>,
    /// The commands that TRANSFORM runs, in views too.
    pub programs: Vec<String>,
    pub lineage: Vec<Flow>,
    /// Whether it reads what a policy or another's view hides from the user.
    pub conceals: bool,
}

/// The rows of one query, and where they go.
#[derive(Clone, Debug)]
pub struct Flow {
    /// `None` for the user.
    pub target: Option<Entity>,
    pub columns: Vec<ColumnLineage>,
    pub predicates: Vec<Dependency>,
    pub keys: Vec<KeyUse>,
    /// All that are read for it, also those that only decide how many rows there are.
    pub tables: BTreeSet<TableName>,
}

#[derive(Clone, Debug)]
pub struct ColumnLineage {
    pub column: Column,
    pub dependency: Dependency,
}

impl Analysis {
    /// Hive's names of what is read.
    pub fn inputs(&self) -> BTreeSet<String> {
        self.reads.iter().map(|read| read.entity.to_string()).collect()
    }

    pub fn outputs(&self) -> BTreeSet<String> {
        self.writes.iter().map(|write| write.entity.to_string()).collect()
    }

    /// A table that the statement reads or writes, as it was before.
    pub fn table(&self, name: &TableName) -> Option<&Table> {
        let read = self.reads.iter().filter_map(|read| read.table.as_deref());
        read.chain(self.writes.iter().filter_map(|write| write.table.as_deref())).find(|table| table.name == *name)
    }
}

impl Session {
    /// A query that doesn't compile is an error. DDL is checked only when it runs, so its table need not exist.
    pub fn analyze(&self, statement: &Statement) -> Result<Analysis> {
        self.analyze_with(statement, Wanted::default())
    }

    pub fn analyze_with(&self, statement: &Statement, wanted: Wanted) -> Result<Analysis> {
        let tracing = Tracing { spelling: wanted.lineage, keep_views: wanted.keep_views };
        let mut builder = Builder {
            cx: Context::new(self)?,
            analyzer: self.analyzer()?.traced(tracing),
            wanted,
            reads: BTreeMap::new(),
            writes: BTreeMap::new(),
            lineage: Vec::new(),
        };
        builder.statement(statement)?;
        Ok(builder.finish(operation::name(statement)))
    }
}

struct Builder<'s> {
    cx: Context<'s>,
    analyzer: Analyzer<'s>,
    wanted: Wanted,
    reads: BTreeMap<(Entity, Option<TableName>), Read>,
    writes: BTreeMap<(Entity, WriteKind), Option<Arc<Table>>>,
    lineage: Vec<Flow>,
}

impl Builder<'_> {
    fn statement(&mut self, statement: &Statement) -> Result<()> {
        match statement {
            Statement::Query(query) => self.query(query, None),
            Statement::Execute(execute) => self
                .query(&query::bind(execute, self.cx.session)?, None)
                .map_err(|error| query::in_prepared(error, &execute.name)),
            Statement::Insert(insert) => self.insert(insert),
            Statement::Modify(modify) => self.modify(modify),
            Statement::MaterializedView(statement) => self.materialized_view(statement),
            Statement::Load(load) => self.load(load),
            Statement::Analyze(analyze) => self.statistics(analyze),
            Statement::Export(export) => self.export(export),
            Statement::Import(import) => self.import(import),
            Statement::Ddl(ddl) => self.ddl(ddl),
            Statement::Function(function) => self.function(function),
            Statement::Explain { statement, .. } => self.statement(statement),
            Statement::Transaction(_) | Statement::Access(_) | Statement::Prepare { .. } => Ok(()),
        }
    }

    fn read(&mut self, entity: Entity, table: Option<Arc<Table>>, through: Option<TableName>) -> &mut Read {
        let key = (entity.clone(), through.clone());
        self.reads.entry(key).or_insert(Read { entity, table, through, columns: BTreeSet::new() })
    }

    fn write(&mut self, entity: Entity, table: Option<Arc<Table>>, kind: WriteKind) {
        self.writes.insert((entity, kind), table);
    }

    fn finish(mut self, operation: &'static str) -> Analysis {
        let names = self.analyzer.take_names();
        for mention in names.mentions {
            let entity = Entity::Table(mention.table.name.clone());
            self.read(entity, Some(mention.table), mention.through).columns.extend(mention.columns);
        }
        for function in names.functions {
            self.read(Entity::Function(function), None, None);
        }
        // A partition is read directly only if its table is.
        let ways: BTreeMap<_, _> = self.reads.keys().rev().cloned().collect();
        for read in self.reads.values_mut() {
            if let Entity::Partition(table, _) = &read.entity {
                read.through = ways.get(&Entity::Table(table.clone())).cloned().flatten();
            }
        }
        Analysis {
            operation,
            reads: self.reads.into_values().collect(),
            writes: self.writes.into_iter().map(|((entity, kind), table)| Write { entity, table, kind }).collect(),
            programs: names.programs,
            lineage: self.lineage,
            conceals: self.analyzer.conceals(),
        }
    }
}

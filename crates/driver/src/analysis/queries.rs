//! The statements that hold a query.

use datafusion::logical_expr::LogicalPlan;
use skep_analyzer::plan::Modification;
use skep_analyzer::{Destination, Lineage, Query};
use skep_base::Result;
use skep_catalog::Column;
use skep_syntax::ast::{self, MaterializedView, ModifyAction, ObjectName};

use super::{Builder, ColumnLineage, Entity, Flow, WriteKind, partitions};

impl Builder<'_> {
    pub(super) fn query(&mut self, query: &ast::Query, target: Option<Entity>) -> Result<()> {
        let query = self.analyzer.query(query)?;
        let column = |it: &skep_analyzer::ResultColumn| {
            Column::new(if target.is_some() { &it.name } else { &it.header }, it.ty.clone())
        };
        let columns = query.columns.iter().map(column).collect();
        self.flow(&query.plan, columns, target)
    }

    /// The query of a view, whose columns are called `names` if there are any.
    pub(super) fn view_query<'n>(
        &mut self,
        view: &ObjectName,
        query: &ast::Query,
        names: impl IntoIterator<Item = &'n str>,
    ) -> Result<()> {
        let query = self.analyzer.nested_query(query)?;
        let mut columns = columns_of(&query);
        columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name.to_owned());
        self.trace(&query.plan, columns, Some(Entity::Table(self.cx.name(view))));
        Ok(())
    }

    pub(super) fn insert(&mut self, insert: &ast::Insert) -> Result<()> {
        for skep_analyzer::Write { destination, query } in self.analyzer.insert(insert)? {
            let (target, table, kind) = match destination {
                Destination::Table { table, static_values, overwrite, .. } => {
                    (Entity::within(&table, &static_values), Some(table), WriteKind::of_insert(overwrite))
                }
                Destination::Directory(directory) => {
                    (self.path(&directory.path, directory.local), None, WriteKind::Overwrite)
                }
            };
            self.write(target.clone(), table, kind);
            self.flow(&query.plan, columns_of(&query), Some(target))?;
        }
        Ok(())
    }

    pub(super) fn modify(&mut self, modify: &ast::Modify) -> Result<()> {
        let Modification { table, deleted, inserts, .. } = self.analyzer.modify(modify)?;
        let target = Entity::Table(table.name.clone());
        for clause in &modify.clauses {
            let kind = match clause.action {
                ModifyAction::Update(_) => WriteKind::Update,
                ModifyAction::Delete => WriteKind::Delete,
                ModifyAction::Insert { .. } => WriteKind::Insert,
            };
            self.write(target.clone(), Some(table.clone()), kind);
        }
        for plan in &inserts {
            self.flow(plan, table.columns().cloned().collect(), Some(target.clone()))?;
        }
        match deleted.filter(|_| inserts.is_empty()) {
            Some(plan) => self.flow(&plan, Vec::new(), Some(target)),
            None => Ok(()),
        }
    }

    pub(super) fn materialized_view(&mut self, statement: &MaterializedView) -> Result<()> {
        match statement {
            MaterializedView::Create(create) => {
                let target = self.create(&create.table)?;
                self.query(&create.query.query, Some(target))
            }
            MaterializedView::Rebuild(name) => {
                let (target, view) = self.find(name)?;
                self.write(target.clone(), view.clone(), WriteKind::Overwrite);
                let Some(text) = view.as_ref().and_then(|view| view.view.as_ref()) else { return Ok(()) };
                skep_syntax::parse_query(&text.expanded)
                    .and_then(|query| self.query(&query, Some(target)))
                    .map_err(|error| error.without_span().note(format_args!("in the definition of {name}")))
            }
            MaterializedView::SetRewrite { name, .. } => self.change(name, None, WriteKind::Alter),
            MaterializedView::Drop { name, .. } => self.drop_table(name),
        }
    }

    /// Rows that the statement computes.
    fn flow(&mut self, plan: &LogicalPlan, columns: Vec<Column>, target: Option<Entity>) -> Result<()> {
        if self.wanted.partitions && self.analyzer.tables().iter().any(|table| table.is_partitioned()) {
            for (table, values) in partitions::read_by(plan, self.cx.session)? {
                self.read(Entity::within(&table, &values), Some(table), None);
            }
        }
        self.trace(plan, columns, target);
        Ok(())
    }

    fn trace(&mut self, plan: &LogicalPlan, columns: Vec<Column>, target: Option<Entity>) {
        if self.wanted.lineage {
            let Lineage { columns: dependencies, predicates, keys, tables } = self.analyzer.lineage(plan);
            let columns = columns.into_iter().zip(dependencies);
            let columns = columns.map(|(column, dependency)| ColumnLineage { column, dependency }).collect();
            self.lineage.push(Flow { target, columns, predicates, keys, tables });
        }
    }
}

fn columns_of(query: &Query) -> Vec<Column> {
    query.columns.iter().map(|column| Column::new(&column.name, column.ty.clone())).collect()
}

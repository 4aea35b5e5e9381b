//! What a dry run does with each kind of statement.

use std::collections::HashSet;

use datafusion::logical_expr::{LogicalPlan, TableScan};
use skep_analyzer::plan::{Query, Shared, extension};
use skep_analyzer::traps::Noticed;
use skep_base::{Error, Result, codes};
use skep_catalog::Table;
use skep_formats::avro;
use skep_optimizer::{Estimates, ScanEstimate};
use skep_syntax::ast::{
    Access, AlterAction, AlterTable, CreatePolicy, CreateTable, Ddl, Describe, Like, MaterializedView, ObjectName,
    PartitionSpec, PrivilegeChange, RowFormat, Securable, Show, Statement,
};

use super::{DryRun, UNKNOWN_COLUMNS, Verdict};
use crate::ddl::partition::Spec;
use crate::ddl::{self, Context, create_table, define};
use crate::{access, data, explain, functions, materialized, query};

/// The property of a table that is made from a query with guesses in it.
const GUESSED: &str = "skep.guessed";

impl DryRun {
    pub(super) async fn compile(&mut self, statement: &Statement, verdict: &mut Verdict) -> Result<()> {
        match statement {
            Statement::Query(_) | Statement::Insert(_) | Statement::Modify(_) | Statement::Execute(_) => {
                self.queries(statement, verdict).map(drop)
            }
            Statement::Explain { statement, .. } => self.queries(statement, verdict).map(|_| verdict.traps.clear()),
            Statement::Ddl(ddl) => self.ddl(ddl, statement, verdict).await,
            Statement::MaterializedView(view) => self.materialized_view(view).await,
            Statement::Function(statement) => functions::run(statement, &mut self.session).map(drop),
            Statement::Prepare { name, query, parameters } => {
                query::prepare(name, query, *parameters, &mut self.session).map(drop)
            }
            Statement::Analyze(analyze) => data::check_analyze(analyze, &self.session),
            Statement::Export(export) => self.find(&export.table, export.partition.as_ref()).map(drop),
            Statement::Load(load) => match self.find(&load.table, load.partition.as_ref())? {
                table if table.view.is_some() => Err(Error::coded(codes::VIEW_IS_NO_TARGET, "").at(load.table.span)),
                _ => Ok(()),
            },
            Statement::Import(import) => {
                if let Some(name) = import.table.as_ref().filter(|name| self.find(name, None).is_err()) {
                    self.draft.give_up_on(&self.session.table_name(name), false);
                }
                Ok(())
            }
            Statement::Access(statement) => self.access(statement),
            Statement::Transaction(_) => Ok(()),
        }
    }

    /// Tables, columns and expressions are checked. Which roles and grants there will be by then is not known.
    fn access(&mut self, statement: &Access) -> Result<()> {
        let for_nobody = match statement {
            Access::Grant(change) | Access::Revoke(change) => {
                Access::Grant(PrivilegeChange { principals: Vec::new(), ..change.clone() })
            }
            Access::CreatePolicy(create) => Access::CreatePolicy(Box::new(CreatePolicy {
                or_replace: true,
                subjects: Vec::new(),
                exceptions: Vec::new(),
                ..(**create).clone()
            })),
            Access::DropPolicy { table, .. }
            | Access::ShowPolicies(Some(table))
            | Access::ShowGrant { object: Some(Securable::Table(table)), .. } => {
                return self.find(table, None).map(drop);
            }
            _ => return Ok(()),
        };
        access::run(&for_nobody, &mut self.session).map(drop)
    }

    fn find(&self, name: &ObjectName, partition: Option<&PartitionSpec>) -> Result<Table> {
        let cx = Context::new(&self.session)?;
        let table = cx.table(name).map_err(|error| error.at(name.span))?;
        partition.map(|spec| Spec::resolve(&table, spec, &cx).map_err(|error| error.at(spec.span))).transpose()?;
        Ok(table)
    }

    /// Analyzes and optimizes the statement's queries, and returns them as analyzed.
    fn queries(&self, statement: &Statement, verdict: &mut Verdict) -> Result<Vec<Query>> {
        let analyzer = self.session.analyzer()?;
        let (queries, mut noticed) = analyzer.watching(|| explain::queries(statement, &analyzer, &self.session));
        verdict.is_guess |= analyzer.tables().iter().any(|table| table.properties.contains_key(GUESSED));
        verdict.errors.append(&mut noticed.missing);
        let queries: Vec<Query> = queries?.into_iter().map(|(_, query)| query).collect();
        let is_view = matches!(statement, Statement::Ddl(ddl) if matches!(**ddl, Ddl::CreateView(_)));
        for query in queries.iter().filter(|_| !is_view) {
            let plan = skep_optimizer::optimize(query.plan.clone(), &NoFiles, self.session.settings())?;
            notice_full_scans(&plan, &mut noticed);
        }
        // A prepared query's places are not in this statement's text.
        if !matches!(statement, Statement::Execute(_)) {
            verdict.traps = noticed.traps;
        }
        Ok(queries)
    }

    async fn ddl(&mut self, ddl: &Ddl, statement: &Statement, verdict: &mut Verdict) -> Result<()> {
        let cx = Context::new(&self.session)?;
        match ddl {
            Ddl::CreateTable(create) => return self.create_table(create, statement, verdict).await,
            Ddl::CreateView(create) => {
                let name = cx.name(&create.name);
                self.draft.make_way_for_table(&name, create.if_not_exists)?;
                let outcome = self.run(ddl).await.and_then(|()| self.queries(statement, verdict).map(drop));
                return outcome.inspect_err(|_| self.draft.give_up_on(&name, false));
            }
            Ddl::AlterTable(alter) => return self.alter_table(alter, ddl).await,
            Ddl::Truncate { table, partition, .. } => return self.find(table, partition.as_ref()).map(drop),
            Ddl::Msck(msck) => return self.find(&msck.table, None).map(drop),
            Ddl::Describe(Describe::Table { table, .. })
            | Ddl::Show(Show::Partitions { table, .. } | Show::Columns { table, .. } | Show::CreateTable(table)) => {
                return self.find(table, None).map(drop);
            }
            Ddl::Describe(_) | Ddl::Show(_) => return Ok(()),
            Ddl::DropDatabase { name, .. } => return self.drop_database(&name.name),
            Ddl::CreateDatabase(create) => self.draft.make_way_for_database(&create.name.name),
            Ddl::Use(name) => {
                verdict.errors.extend(cx.catalog.require_database(&name.name).err().map(|error| error.at(name.span)));
                self.draft.assume_database(&name.name);
            }
            _ => {}
        }
        self.run(ddl).await
    }

    /// Whether it will be empty by then depends on the other scripts, so all that is in it goes.
    fn drop_database(&self, name: &str) -> Result<()> {
        let cx = Context::new(&self.session)?;
        let temporaries = self.session.catalog()?.temporary_tables()?;
        temporaries.iter().filter(|it| it.name.database == name).try_for_each(|it| cx.catalog.drop_table(&it.name))?;
        cx.catalog.drop_database(name)
    }

    async fn run(&mut self, ddl: &Ddl) -> Result<()> {
        ddl::run(ddl, &mut self.session).await.map(drop)
    }

    async fn create_table(&mut self, create: &CreateTable, statement: &Statement, verdict: &mut Verdict) -> Result<()> {
        let name = self.session.table_name(&create.name);
        let outcome = match self.queries(statement, verdict) {
            Err(error) => Err(error),
            Ok(mut queries) => {
                if !create.temporary {
                    self.draft.make_way_for_table(&name, create.if_not_exists)?;
                }
                self.define(create, queries.pop(), verdict).await
            }
        };
        if outcome.is_err() || verdict.doubt.is_some() {
            self.draft.give_up_on(&name, create.temporary);
        }
        outcome.map_err(|error| error.at(create.name.span))
    }

    async fn define(&mut self, create: &CreateTable, query: Option<Query>, verdict: &mut Verdict) -> Result<()> {
        if takes_columns_from_file(create) {
            verdict.doubt = Some(UNKNOWN_COLUMNS);
            return Ok(());
        }
        match self.store(create, query.as_ref(), verdict.is_guess).await {
            // The columns serve the other statements, whatever the format.
            Err(error) if error.is_lacking() => {
                let plain = CreateTable { file_format: None, row_format: None, ..create.clone() };
                self.store(&plain, query.as_ref(), verdict.is_guess).await.or(Err(error.clone()))?;
                verdict.errors.push(error.at(create.name.span));
                Ok(())
            }
            outcome => outcome,
        }
    }

    async fn store(&mut self, create: &CreateTable, query: Option<&Query>, is_guess: bool) -> Result<()> {
        let Some(query) = query else { return self.run(&Ddl::CreateTable(Box::new(create.clone()))).await };
        let Some(mut table) = create_table::define_from_query(create, &query.columns, &self.session)? else {
            return Ok(());
        };
        table.properties.extend(is_guess.then(|| (GUESSED.to_owned(), String::new())));
        Context::new(&self.session)?.catalog.create_table(&table)
    }

    async fn alter_table(&mut self, alter: &AlterTable, ddl: &Ddl) -> Result<()> {
        let table = self.find(&alter.name, alter.partition.as_ref())?;
        match &alter.action {
            AlterAction::Compact { .. } | AlterAction::Concatenate => return Ok(()),
            AlterAction::SetProperties(set) | AlterAction::SetSerdeProperties(set)
                if avro::schema_url(&define::properties(set)).is_some() =>
            {
                Context::new(&self.session)?.catalog.drop_table(&table.name)?;
                self.draft.give_up_on(&table.name, table.temporary);
                return Ok(());
            }
            AlterAction::Rename(name) if !table.temporary => {
                self.draft.make_way_for_table(&self.session.table_name(name), false)?;
            }
            AlterAction::AddPartitions { .. } | AlterAction::DropPartitions { .. } => {}
            _ if alter.partition.is_none() && !table.temporary => self.draft.begin_altering(&table.name)?,
            _ => {}
        }
        self.run(ddl).await.map_err(|error| error.at(alter.name.span))
    }

    async fn materialized_view(&mut self, statement: &MaterializedView) -> Result<()> {
        let cx = &Context::new(&self.session)?;
        match statement {
            MaterializedView::Create(create) => {
                let name = cx.name(&create.table.name);
                self.draft.make_way_for_table(&name, create.table.if_not_exists)?;
                let view = materialized::define(create, cx).inspect_err(|_| self.draft.give_up_on(&name, false))?;
                view.iter().try_for_each(|view| cx.catalog.create_table(view))
            }
            MaterializedView::Rebuild(name) => self.find(name, None).map(drop),
            _ => materialized::run(statement, &self.session).await.map(drop),
        }
    }
}

fn takes_columns_from_file(create: &CreateTable) -> bool {
    let mut properties = define::properties(&create.properties);
    if let Some(RowFormat::Serde { properties: more, .. }) = &create.row_format {
        properties.extend(define::properties(more));
    }
    matches!(create.like, Some(Like::File { .. }))
        || (avro::schema_literal(&properties).is_none() && avro::schema_url(&properties).is_some())
}

/// A scan that stops after a few rows is no trap.
fn notice_full_scans(plan: &LogicalPlan, noticed: &mut Noticed) {
    let (mut pending, mut seen) = (vec![plan], HashSet::new());
    while let Some(node) = pending.pop() {
        if extension::<Shared>(node).is_none_or(|shared| seen.insert(shared.id)) {
            pending.extend(node.inputs());
        }
        if let LogicalPlan::TableScan(TableScan { fetch: None, .. }) = node
            && let Some(scan) = skep_optimizer::unfiltered(node)
        {
            noticed.add_full_scan(scan);
        }
    }
}

struct NoFiles;

impl Estimates for NoFiles {
    fn scan(&self, _scan: &TableScan) -> Result<ScanEstimate> {
        Ok(ScanEstimate::default())
    }
}

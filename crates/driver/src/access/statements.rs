//! What each statement asks of a confined user, besides the right to read its queries' tables.
//!
//! No match here has a catch-all arm: a new kind of statement doesn't compile until somebody has decided on it.

use skep_base::Result;
use skep_catalog::Privilege::{self, Delete, Insert, Select, Update};
use skep_catalog::{Table, TableName, query_history};
use skep_syntax::ast::{
    self, AlterAction, AlterDatabase, AlterTable, ConstraintKind, CreateTable, Ddl, Describe, Destination,
    FunctionStatement, Ident, Like, MaterializedView, ModifyAction, ObjectName, Show, Statement, Subject,
    TransactionStatement,
};

use super::guard::is_built_in;
use super::paths::{ALL, READ, REPLACE};
use super::rights::{Rights, Standing};
use super::{denied, for_admins, lasting_table, require_table};
use crate::ddl::Context;
use crate::{Analysis, data};

pub struct Gate<'a> {
    pub cx: Context<'a>,
    pub rights: Rights,
}

impl Gate<'_> {
    pub fn statement(&self, statement: &Statement) -> Result<()> {
        match statement {
            Statement::Query(_) | Statement::Prepare { .. } | Statement::Execute(_) | Statement::Access(_) => Ok(()),
            Statement::Explain { statement, .. } => self.explain(statement),
            Statement::Insert(insert) => insert.branches.iter().try_for_each(|it| self.destination(&it.destination)),
            Statement::Modify(modify) => self.modify(modify),
            Statement::Transaction(statement) => self.transaction(statement),
            Statement::MaterializedView(view) => self.materialized_view(view, statement),
            Statement::Load(load) if load.local => Err(for_admins("LOAD DATA LOCAL")),
            Statement::Load(load) => {
                self.on(&load.table, |it| if load.overwrite { replace(it) } else { it.require(Insert, None) })?;
                self.sources(&load.path)
            }
            Statement::Analyze(analyze) => {
                self.on(&analyze.table, |it| it.require(Select, None)?.require(Insert, None)?.require_no_policy())
            }
            Statement::Export(export) => {
                self.on(&export.table, |it| it.require(Select, None))?;
                self.uri(&export.path, &[Insert])
            }
            Statement::Import(import) => self.import(import),
            Statement::Ddl(ddl) => self.ddl(ddl),
            Statement::Function(statement) => match **statement {
                FunctionStatement::Show { .. } | FunctionStatement::Describe { .. } | FunctionStatement::Reload => {
                    Ok(())
                }
                // One could take the place of a function that a view calls.
                FunctionStatement::Create { .. }
                | FunctionStatement::Drop { .. }
                | FunctionStatement::CreateMacro { .. }
                | FunctionStatement::DropMacro { .. } => Err(for_admins("creating or dropping a function or a macro")),
            },
        }
    }

    /// A plan shows estimates, partitions and the text of policies, so it is for those who may see all that it reads.
    fn explain(&self, statement: &Statement) -> Result<()> {
        self.statement(statement)?;
        let analysis = self.unconcealed(statement, "EXPLAIN")?;
        for table in analysis.reads.iter().filter_map(|read| read.table.as_deref()).filter(|it| !is_built_in(it)) {
            self.check(table, |it| it.require(Select, None)?.require_no_policy())?;
        }
        let mut written = analysis.writes.iter().filter_map(|write| write.table.as_deref());
        written.try_for_each(|table| self.check(table, |it| it.require_partitions()?.require_no_policy()))
    }

    fn unconcealed(&self, statement: &Statement, what: &str) -> Result<Analysis> {
        match self.cx.session.analyze(statement)? {
            Analysis { conceals: true, .. } => {
                Err(denied(format_args!("{what} can't read what a policy or another's view hides in part")))
            }
            analysis => Ok(analysis),
        }
    }

    /// Runs a check on a table that must exist.
    fn on(
        &self,
        name: &ObjectName,
        check: impl for<'s, 't> FnOnce(&'s Standing<'t>) -> Result<&'s Standing<'t>>,
    ) -> Result<()> {
        let table = require_table(&self.cx.name(name), &self.cx);
        table.and_then(|table| self.check(&table, check)).map_err(|error| error.at(name.span))
    }

    fn check(
        &self,
        table: &Table,
        check: impl for<'s, 't> FnOnce(&'s Standing<'t>) -> Result<&'s Standing<'t>>,
    ) -> Result<()> {
        check(&self.rights.over(table)?).map(drop)
    }

    fn owner(&self, name: &ObjectName) -> Result<()> {
        self.on(name, |it| it.require_owner())
    }

    fn dropping(&self, name: &ObjectName, if_exists: bool) -> Result<()> {
        let is_nothing = self.cx.ignores_missing(if_exists) && self.cx.catalog.table(&self.cx.name(name))?.is_none();
        if is_nothing { Ok(()) } else { self.owner(name) }
    }

    fn database_owner(&self, name: &str) -> Result<()> {
        match self.rights.owns(&self.cx.catalog.require_database(name)?.owner) {
            true => Ok(()),
            false => Err(denied(format_args!("{} does not own the database {name}", self.rights.name))),
        }
    }

    fn destination(&self, destination: &Destination) -> Result<()> {
        match destination {
            Destination::Table(to) if to.overwrite => self.on(&to.table, replace),
            Destination::Table(to) => self.on(&to.table, |it| {
                let mut partition = to.partition.iter().flat_map(|spec| &spec.values).map(|value| &value.column);
                on_columns(it, Insert, &to.columns)?;
                partition.try_fold(it, |it, column| it.require(Insert, Some(&column.name)))
            }),
            Destination::Directory(to) if to.local => Err(for_admins("LOCAL DIRECTORY").at(to.span)),
            Destination::Directory(to) => {
                self.formats(to.row_format.as_ref(), to.file_format.as_ref())?;
                self.uri(&to.path, REPLACE).map_err(|error| error.at(to.span))
            }
        }
    }

    /// A row filter limits the rows that are changed. Under a mask, a changed row would keep the mask for its value.
    fn modify(&self, modify: &ast::Modify) -> Result<()> {
        self.on(&modify.target.name, |it| {
            for clause in &modify.clauses {
                match &clause.action {
                    ModifyAction::Delete => it.require(Delete, None)?,
                    ModifyAction::Insert { columns, .. } => on_columns(it, Insert, columns)?,
                    ModifyAction::Update(assignments) => {
                        assignments.iter().try_fold(it, |it, (column, _)| it.require(Update, Some(&column.name)))?
                    }
                };
            }
            if it.policies.iter().any(|policy| policy.column.is_some()) { Err(it.bound()) } else { Ok(it) }
        })
    }

    fn transaction(&self, statement: &TransactionStatement) -> Result<()> {
        match statement {
            TransactionStatement::Start { .. } | TransactionStatement::Commit | TransactionStatement::Rollback => {
                Ok(())
            }
            TransactionStatement::Abort(_) => Err(for_admins("ABORT TRANSACTIONS")),
            TransactionStatement::ShowTransactions => Err(for_admins("SHOW TRANSACTIONS")),
            TransactionStatement::ShowLocks(subject) | TransactionStatement::ShowCompactions { subject, .. } => {
                match subject {
                    // They list by name, so they would show the partitions of the table that a temporary one hides.
                    Subject::Table(name, _) => {
                        self.check(&lasting_table(name, &self.cx)?, |it| it.require_partitions())
                    }
                    Subject::Everything | Subject::Database(_) => Err(for_admins("a listing for more than one table")),
                }
            }
        }
    }

    fn materialized_view(&self, view: &MaterializedView, statement: &Statement) -> Result<()> {
        let build = |()| self.unconcealed(statement, "a materialized view").map(drop);
        match view {
            MaterializedView::Create(create) => self.create_table(&create.table).and_then(build),
            MaterializedView::Rebuild(name) => self.owner(name).and_then(build),
            MaterializedView::SetRewrite { name, .. } => self.owner(name),
            MaterializedView::Drop { name, if_exists } => self.dropping(name, *if_exists),
        }
    }

    fn import(&self, import: &ast::Import) -> Result<()> {
        // An external table keeps the export's own files.
        self.uri(&import.path, if import.external { ALL } else { READ })?;
        let (exported, partitions) = data::read_description(&self.cx.files.resolve(&import.path)?, &self.cx)?;
        for storage in partitions.iter().map(|partition| &partition.storage).chain([&exported.storage]) {
            self.properties(storage.serde_properties.iter())?;
        }
        self.properties(exported.properties.iter())?;
        import.location.iter().try_for_each(|location| self.uri(location, ALL))?;
        let name = data::imported_name(import, &self.cx)?;
        let Some(table) = self.cx.catalog.table(&name)? else {
            self.database_owner(&name.database)?;
            return if import.location.is_some() { Ok(()) } else { self.default_folders(&name) };
        };
        self.check(&table, |it| it.require_owner())?;
        if table.is_external() { self.uri(&import.path, ALL) } else { Ok(()) }
    }

    fn ddl(&self, ddl: &Ddl) -> Result<()> {
        match ddl {
            Ddl::Use(_) => Ok(()),
            // A table there could take the place of the history.
            Ddl::CreateDatabase(create) if create.name.name == query_history::DATABASE => {
                Err(for_admins(format_args!("creating the database {}", create.name.name)))
            }
            Ddl::CreateDatabase(create) => {
                let locations = [&create.location, &create.managed_location];
                locations.into_iter().flatten().try_for_each(|location| self.uri(location, ALL))?;
                if create.location.is_some() { Ok(()) } else { self.database_folder(&create.name.name) }
            }
            Ddl::AlterDatabase { name, action } => match action {
                AlterDatabase::SetProperties(_) => self.database_owner(&name.name),
                AlterDatabase::SetOwner(_) | AlterDatabase::SetLocation(_) | AlterDatabase::SetManagedLocation(_) => {
                    Err(for_admins("changing the owner or the location of a database"))
                }
            },
            Ddl::DropDatabase { name, cascade, .. } => self.drop_database(&name.name, *cascade),
            Ddl::CreateTable(create) => self.create_table(create),
            Ddl::AlterTable(alter) => self.alter_table(alter),
            Ddl::DropTable { name, if_exists, .. } | Ddl::DropView { name, if_exists } => {
                self.dropping(name, *if_exists)
            }
            Ddl::CreateView(create) => {
                let name = self.cx.name(&create.name);
                match self.cx.catalog.table(&name)? {
                    Some(_) if create.or_replace => self.owner(&create.name),
                    _ => self.database_owner(&name.database),
                }
            }
            Ddl::Truncate { table, .. } | Ddl::Msck(ast::Msck { table, .. }) => self.owner(table),
            Ddl::Show(show) => self.show(show),
            Ddl::Describe(Describe::Database { .. }) => Ok(()),
            Ddl::Describe(Describe::Table { table, .. }) => self.on(table, |it| it.require_any()),
        }
    }

    fn drop_database(&self, name: &str, cascade: bool) -> Result<()> {
        if self.cx.catalog.database(name)?.is_none() {
            return Ok(());
        }
        self.database_owner(name)?;
        for (table, _) in self.cx.catalog.table_names(name)?.iter().filter(|_| cascade) {
            let table = self.cx.catalog.require_table(&TableName::new(name, table))?;
            if table.temporary {
                return Err(denied(format_args!("the temporary table {} may hide one of another owner", table.name)));
            }
            self.check(&table, |it| it.require_owner())?;
        }
        Ok(())
    }

    fn create_table(&self, create: &CreateTable) -> Result<()> {
        let name = self.cx.name(&create.name);
        if !create.temporary {
            self.database_owner(&name.database)?;
        }
        self.clause_properties(&create.properties)?;
        self.formats(create.row_format.as_ref(), create.file_format.as_ref())?;
        self.constraints(&create.constraints, &name)?;
        match &create.like {
            // The skewed values are copied too.
            Some(Like::Table(source)) => self.on(source, |it| {
                it.require(Select, None)?;
                if it.table.storage.skew.is_some() { it.require_no_policy() } else { Ok(it) }
            })?,
            Some(Like::File { path, .. }) => self.uri(path, READ)?,
            None => {}
        }
        match &create.location {
            Some(location) => self.uri(location, ALL),
            None if create.temporary => Ok(()),
            None => self.default_folders(&name),
        }
    }

    /// A foreign key keeps its parent's key from being dropped.
    fn constraints(&self, constraints: &[ast::Constraint], of: &TableName) -> Result<()> {
        for constraint in constraints {
            if let ConstraintKind::ForeignKey { table, columns } = &constraint.kind
                && self.cx.name(table) != *of
            {
                self.on(table, |it| on_columns(it, Select, columns))?;
            }
        }
        Ok(())
    }

    fn alter_table(&self, AlterTable { name, action, .. }: &AlterTable) -> Result<()> {
        let owner = || self.owner(name);
        match action {
            AlterAction::AddPartitions { partitions, .. } => {
                self.on(name, |it| it.require(Insert, None)?.require_no_policy())?;
                let mut locations = partitions.iter().filter_map(|partition| partition.location.as_ref());
                locations.try_for_each(|location| owner().and_then(|()| self.partition_folder(name, location)))
            }
            AlterAction::DropPartitions { .. } => self.on(name, |it| it.require(Delete, None)?.require_no_policy()),
            AlterAction::ExchangePartition { source, .. } => {
                self.on(name, |it| it.require(Insert, None)?.require_no_policy())?;
                self.on(source, |it| it.require(Select, None)?.require(Delete, None)?.require_no_policy())
            }
            // A view reads with the rights of its owner.
            AlterAction::SetOwner(_) => Err(for_admins("SET OWNER")),
            AlterAction::Rename(new) => {
                owner()?;
                let (table, new) = (self.cx.table(name)?, self.cx.name(new));
                if table.temporary {
                    return Ok(());
                }
                self.database_owner(&new.database)?;
                self.renamed_folder(&table, &new)
            }
            AlterAction::SetLocation(location) => owner().and_then(|()| self.uri(location, ALL)),
            AlterAction::SetSkewedLocations(locations) => {
                owner().and_then(|()| locations.iter().try_for_each(|(_, location)| self.uri(location, ALL)))
            }
            AlterAction::SetProperties(properties)
            | AlterAction::SetSerde { properties, .. }
            | AlterAction::SetSerdeProperties(properties)
            | AlterAction::Compact { properties, .. }
            | AlterAction::UpdateStatistics { properties, .. } => {
                owner().and_then(|()| self.clause_properties(properties))
            }
            AlterAction::SetFileFormat(format) => owner().and_then(|()| self.formats(None, Some(format))),
            AlterAction::AddConstraint(constraint) => {
                owner().and_then(|()| self.constraints(std::slice::from_ref(constraint), &self.cx.name(name)))
            }
            AlterAction::ChangeColumn { constraints, .. } => {
                owner().and_then(|()| self.constraints(constraints, &self.cx.name(name)))
            }
            AlterAction::UnsetProperties { .. }
            | AlterAction::SetQuery(_)
            | AlterAction::AddColumns { .. }
            | AlterAction::ReplaceColumns { .. }
            | AlterAction::UpdateColumns { .. }
            | AlterAction::ChangePartitionColumn(_)
            | AlterAction::DropConstraint(_)
            | AlterAction::RenamePartition(_)
            | AlterAction::Touch(_)
            | AlterAction::Archive(_)
            | AlterAction::Unarchive(_)
            | AlterAction::UnsetSerdeProperties(_)
            | AlterAction::Concatenate
            | AlterAction::ClusteredBy(_)
            | AlterAction::SetBucketCount(_)
            | AlterAction::NotClustered
            | AlterAction::NotSorted
            | AlterAction::SkewedBy(_)
            | AlterAction::NotSkewed
            | AlterAction::NotStoredAsDirectories => owner(),
        }
    }

    /// They all read the visible catalog, which has the last word.
    fn show(&self, show: &Show) -> Result<()> {
        match show {
            Show::Databases { .. }
            | Show::CreateDatabase(_)
            | Show::Tables { .. }
            | Show::Views { .. }
            | Show::MaterializedViews { .. }
            | Show::TableExtended { .. }
            | Show::Conf(_) => Ok(()),
            Show::Columns { table, .. }
            | Show::CreateTable(table)
            | Show::Properties { table, .. }
            | Show::Partitions { table, .. } => self.on(table, |it| it.require_any()),
        }
    }
}

fn replace<'s, 't>(standing: &'s Standing<'t>) -> Result<&'s Standing<'t>> {
    standing.require(Insert, None)?.require(Delete, None)?.require_no_policy()
}

/// No columns stand for all.
fn on_columns<'s, 't>(standing: &'s Standing<'t>, privilege: Privilege, columns: &[Ident]) -> Result<&'s Standing<'t>> {
    if columns.is_empty() {
        return standing.require(privilege, None);
    }
    columns.iter().try_fold(standing, |standing, column| standing.require(privilege, Some(&column.name)))
}

//! The statements that name their entities outright. As in Hive, what is altered or dropped is read as well.

use std::sync::Arc;

use skep_base::Result;
use skep_catalog::{Table, TableName};
use skep_storage::Location;
use skep_syntax::ast::{
    self, AlterAction, AlterDatabase, ConstraintKind, Ddl, Describe, FunctionStatement, Ident, Like, ObjectName,
    PartitionSpec, Show,
};

use super::{Builder, Entity, WriteKind};
use crate::data;
use crate::ddl::partition::{Filter, Spec};

impl Builder<'_> {
    pub(super) fn ddl(&mut self, statement: &Ddl) -> Result<()> {
        match statement {
            Ddl::CreateDatabase(create) => {
                self.write(Entity::Database(create.name.name.clone()), None, WriteKind::Create);
                self.locations(create.location.iter().chain(&create.managed_location));
            }
            Ddl::AlterDatabase { name, action } => {
                self.write(Entity::Database(name.name.clone()), None, WriteKind::Alter);
                if let AlterDatabase::SetLocation(path) | AlterDatabase::SetManagedLocation(path) = action {
                    self.locations([path]);
                }
            }
            Ddl::DropDatabase { name, cascade, .. } => self.drop_database(name, *cascade)?,
            Ddl::Use(name) => self.look_in(Some(name)),
            Ddl::CreateTable(create) => {
                let target = self.create(create)?;
                if let Some(query) = &create.query {
                    self.query(query, Some(target))?;
                }
            }
            Ddl::CreateView(view) => {
                self.define(self.cx.name(&view.name))?;
                self.view_query(&view.name, &view.query.query, view.columns.iter().map(|it| it.0.name.as_str()))?;
            }
            Ddl::AlterTable(alter) => self.alter(alter)?,
            Ddl::DropTable { name, .. } | Ddl::DropView { name, .. } => self.drop_table(name)?,
            Ddl::Truncate { table, partition, .. } => self.change(table, partition.as_ref(), WriteKind::Overwrite)?,
            Ddl::Msck(msck) if msck.repair => self.change(&msck.table, None, WriteKind::Alter)?,
            Ddl::Msck(msck) => self.look_at(&msck.table, None)?,
            Ddl::Describe(Describe::Table { table, partition, .. }) => self.look_at(table, partition.as_ref())?,
            Ddl::Describe(Describe::Database { name, .. }) | Ddl::Show(Show::CreateDatabase(name)) => {
                self.look_in(Some(name));
            }
            Ddl::Show(
                Show::Tables { database, .. }
                | Show::Views { database, .. }
                | Show::MaterializedViews { database, .. }
                | Show::TableExtended { database, .. },
            ) => self.look_in(database.as_ref()),
            Ddl::Show(
                Show::Columns { table, .. }
                | Show::Partitions { table, .. }
                | Show::CreateTable(table)
                | Show::Properties { table, .. },
            ) => self.look_at(table, None)?,
            Ddl::Show(Show::Databases { .. } | Show::Conf(_)) => {}
        }
        Ok(())
    }

    pub(super) fn create(&mut self, create: &ast::CreateTable) -> Result<Entity> {
        match &create.like {
            Some(Like::Table(model)) => self.look_at(model, None)?,
            Some(Like::File { path, .. }) => self.locations([path]),
            None => {}
        }
        self.locations(&create.location);
        self.parents(&create.constraints)?;
        self.define(self.cx.name(&create.name))
    }

    fn define(&mut self, name: TableName) -> Result<Entity> {
        let existing = self.cx.catalog.table(&name)?.map(Arc::new);
        self.write(Entity::Database(name.database.clone()), None, WriteKind::Within);
        self.write(Entity::Table(name.clone()), existing, WriteKind::Create);
        Ok(Entity::Table(name))
    }

    pub(super) fn drop_table(&mut self, name: &ObjectName) -> Result<()> {
        self.write(Entity::Database(self.cx.name(name).database), None, WriteKind::Within);
        self.change(name, None, WriteKind::Drop)
    }

    fn drop_database(&mut self, name: &Ident, cascade: bool) -> Result<()> {
        self.look_in(Some(name));
        self.write(Entity::Database(name.name.clone()), None, WriteKind::Drop);
        if cascade && self.cx.catalog.database(&name.name)?.is_some() {
            for (table, _) in self.cx.catalog.table_names(&name.name)? {
                let table = TableName::new(&name.name, table);
                self.write(Entity::Table(table.clone()), self.cx.catalog.table(&table)?.map(Arc::new), WriteKind::Drop);
            }
        }
        Ok(())
    }

    fn alter(&mut self, ast::AlterTable { name, partition, action, .. }: &ast::AlterTable) -> Result<()> {
        let mut partition = partition.as_ref();
        match action {
            AlterAction::Rename(new) => _ = self.define(self.cx.name(new))?,
            AlterAction::SetQuery(view) => self.view_query(name, &view.query, [])?,
            AlterAction::ChangeColumn { constraints, .. } => self.parents(constraints)?,
            AlterAction::AddConstraint(constraint) => self.parents([&**constraint])?,
            AlterAction::SetLocation(path) => self.locations([path]),
            AlterAction::SetSkewedLocations(locations) => self.locations(locations.iter().map(|(_, path)| path)),
            AlterAction::Touch(spec) | AlterAction::Archive(spec) | AlterAction::Unarchive(spec) => {
                partition = spec.as_ref();
            }
            AlterAction::AddPartitions { partitions, .. } => {
                self.locations(partitions.iter().flat_map(|new| &new.location));
                self.write_partitions(name, partitions.iter().map(|new| &new.spec), WriteKind::Create)?;
            }
            AlterAction::RenamePartition(new) => self.write_partitions(name, [new], WriteKind::Create)?,
            AlterAction::ExchangePartition { partition, source } => {
                self.change(source, Some(partition), WriteKind::Drop)?;
                self.write_partitions(name, [partition], WriteKind::Create)?;
            }
            AlterAction::DropPartitions { filters, .. } if self.wanted.partitions => {
                if let (_, Some(table)) = self.find(name)? {
                    for filter in filters {
                        for values in Filter::resolve(&table, filter, &self.cx)?.matching_values(&table, &self.cx)? {
                            self.write(Entity::within(&table, &values), Some(table.clone()), WriteKind::Drop);
                        }
                    }
                }
            }
            _ => {}
        }
        self.change(name, partition, WriteKind::Alter)
    }

    pub(super) fn load(&mut self, load: &ast::Load) -> Result<()> {
        let source = self.path(&load.path, load.local);
        self.read(source.clone(), None, None);
        if !load.local {
            self.write(source, None, WriteKind::Drop);
        }
        let (whole, table) = self.find(&load.table)?;
        let named = self.named(table.as_deref(), load.partition.as_ref(), false)?;
        self.write(named.into_iter().next().unwrap_or(whole), table, WriteKind::of_insert(load.overwrite));
        Ok(())
    }

    pub(super) fn statistics(&mut self, analyze: &ast::Analyze) -> Result<()> {
        self.change(&analyze.table, analyze.partition.as_ref(), WriteKind::Alter)?;
        match &analyze.columns {
            Some(columns) => self.read_columns(&analyze.table, columns),
            None => Ok(()),
        }
    }

    pub(super) fn export(&mut self, export: &ast::Export) -> Result<()> {
        self.look_at(&export.table, export.partition.as_ref())?;
        self.write(self.path(&export.path, false), None, WriteKind::Create);
        self.read_columns(&export.table, &[])
    }

    pub(super) fn import(&mut self, import: &ast::Import) -> Result<()> {
        self.locations([&import.path].into_iter().chain(&import.location));
        let name = data::imported_name(import, &self.cx)?;
        match self.cx.catalog.table(&name)? {
            Some(table) => self.write(Entity::Table(name), Some(Arc::new(table)), WriteKind::Insert),
            None => _ = self.define(name)?,
        }
        Ok(())
    }

    pub(super) fn function(&mut self, statement: &FunctionStatement) -> Result<()> {
        let (name, database, kind) = match statement {
            FunctionStatement::Create { name, temporary, resources, .. } => {
                self.locations(resources.iter().map(|(_, uri)| uri));
                (&name.name, (!temporary).then(|| self.cx.name(name).database), WriteKind::Create)
            }
            FunctionStatement::Drop { name, temporary, .. } => {
                (&name.name, (!temporary).then(|| self.cx.name(name).database), WriteKind::Drop)
            }
            FunctionStatement::CreateMacro { name, .. } => (name, None, WriteKind::Create),
            FunctionStatement::DropMacro { name, .. } => (name, None, WriteKind::Drop),
            FunctionStatement::Show { .. } | FunctionStatement::Describe { .. } | FunctionStatement::Reload => {
                return Ok(());
            }
        };
        let mut name = name.name.clone();
        if let Some(database) = database {
            name = format!("{database}.{name}");
            self.write(Entity::Database(database), None, WriteKind::Within);
        }
        self.write(Entity::Function(name), None, kind);
        Ok(())
    }

    pub(super) fn find(&self, name: &ObjectName) -> Result<(Entity, Option<Arc<Table>>)> {
        let name = self.cx.name(name);
        let table = self.cx.catalog.table(&name)?.map(Arc::new);
        Ok((Entity::Table(name), table))
    }

    /// The partitions that `spec` names. With `search`, one that lacks values names those that match it.
    fn named(&self, table: Option<&Table>, spec: Option<&PartitionSpec>, search: bool) -> Result<Vec<Entity>> {
        let Some((table, spec)) = table.zip(spec) else { return Ok(Vec::new()) };
        let spec = Spec::resolve(table, spec, &self.cx)?;
        let values = match spec.full() {
            Ok(values) => vec![values],
            Err(_) if search && self.wanted.partitions => spec.matching_values(&self.cx)?,
            Err(_) => Vec::new(),
        };
        Ok(values.iter().map(|values| Entity::within(table, values)).collect())
    }

    fn look_in(&mut self, database: Option<&Ident>) {
        self.read(Entity::Database(self.cx.database_name(database).to_owned()), None, None);
    }

    fn look_at(&mut self, name: &ObjectName, spec: Option<&PartitionSpec>) -> Result<()> {
        let (whole, table) = self.find(name)?;
        for entity in self.named(table.as_deref(), spec, true)?.into_iter().chain([whole]) {
            self.read(entity, table.clone(), None);
        }
        Ok(())
    }

    /// Those listed or, if none is, all.
    fn read_columns(&mut self, name: &ObjectName, listed: &[Ident]) -> Result<()> {
        let (entity, table) = self.find(name)?;
        let all = table.iter().flat_map(|table| table.columns()).map(|column| column.name.clone());
        let columns = all.filter(|name| listed.is_empty() || listed.iter().any(|it| it.name == *name));
        self.read(entity, table.clone(), None).columns.extend(columns);
        Ok(())
    }

    /// A change to the partitions that `spec` names. Where they aren't known, it is one to the table.
    pub(super) fn change(&mut self, name: &ObjectName, spec: Option<&PartitionSpec>, kind: WriteKind) -> Result<()> {
        let (whole, table) = self.find(name)?;
        let named = self.named(table.as_deref(), spec, true)?;
        if named.is_empty() {
            let only_in_part = spec.is_some() && kind == WriteKind::Drop;
            self.write(whole.clone(), table.clone(), if only_in_part { WriteKind::Alter } else { kind });
        }
        self.read(whole, table.clone(), None);
        for entity in named {
            self.read(entity.clone(), table.clone(), None);
            self.write(entity, table.clone(), kind);
        }
        Ok(())
    }

    fn write_partitions<'p>(
        &mut self,
        name: &ObjectName,
        specs: impl IntoIterator<Item = &'p PartitionSpec>,
        kind: WriteKind,
    ) -> Result<()> {
        let (_, table) = self.find(name)?;
        for spec in specs {
            for entity in self.named(table.as_deref(), Some(spec), false)? {
                self.write(entity, table.clone(), kind);
            }
        }
        Ok(())
    }

    /// The tables that foreign keys refer to.
    fn parents<'c>(&mut self, constraints: impl IntoIterator<Item = &'c ast::Constraint>) -> Result<()> {
        constraints.into_iter().try_for_each(|constraint| match &constraint.kind {
            ConstraintKind::ForeignKey { table, .. } => self.look_at(table, None),
            _ => Ok(()),
        })
    }

    fn locations<'p>(&mut self, paths: impl IntoIterator<Item = &'p String>) {
        for path in paths {
            self.read(self.path(path, false), None, None);
        }
    }

    /// What is no location stays as it is written, for the statement to refuse when it runs.
    pub(super) fn path(&self, text: &str, local: bool) -> Entity {
        let location = if local { Location::parse(text) } else { self.cx.files.resolve(text) };
        Entity::Path { uri: location.map_or_else(|_| text.to_owned(), String::from), local }
    }
}

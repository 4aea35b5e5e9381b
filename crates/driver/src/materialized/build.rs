//! Computes a view's rows, and commits them together with their stamp.

use std::collections::HashMap;
use std::sync::Arc;

use datafusion::logical_expr::LogicalPlan;
use skep_analyzer::plan::{Distribute, build};
use skep_base::{Error, Result};
use skep_catalog::{Change, Column, DEFAULT_PARTITION, PartitionFilter, Properties, Table, property};
use skep_engine::JobContext;
use skep_engine::scan::publish;
use skep_engine::write::{WriteSpec, Written};
use skep_optimizer::views::Increment;
use skep_storage::{Change as FileChange, Commit, Disposal, Location};

use super::state::{self, DISTRIBUTE_COLUMNS, Definition, SORT_COLUMNS, SOURCES, STAMP, Stamp};
use crate::{Session, data};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Create,
    Replace,
    Append,
}

pub struct Build {
    view: Table,
    method: Method,
    pub plan: LogicalPlan,
    stamp: Option<Stamp>,
    definition: Definition,
    pub is_incremental: bool,
}

impl Build {
    pub fn full(view: Table, method: Method, context: &JobContext, session: &Session) -> Result<Self> {
        let definition = Definition::new(&view, session)?;
        let (plan, stamp) = (definition.plan.clone(), definition.stamp(context)?);
        Ok(Self { view, method, plan, stamp, definition, is_incremental: false })
    }

    /// The least work that makes the view fresh, which may be none.
    pub fn refresh(view: &Table, context: &JobContext, session: &Session) -> Result<Option<Self>> {
        context.snapshot.lock(view, context)?;
        let full = Self::full(context.catalog.require_table(&view.name)?, Method::Replace, context, session)?;
        let stamps = state::read::<Stamp>(&full.view, STAMP).zip(full.stamp.as_ref());
        let Some((old, new)) = stamps.filter(|(old, new)| {
            old.recipe == new.recipe && context.settings.flag("hive.materializedview.rebuild.incremental")
        }) else {
            return Ok(Some(full));
        };
        let versions = full.definition.sources.iter().map(|table| {
            let name = table.name.to_string();
            (table, old.versions.get(&name), &new.versions[&name])
        });
        let increment = match versions.filter(|(_, old, new)| *old != Some(new)).collect::<Vec<_>>()[..] {
            [] => return Ok(None),
            [(table, Some(old), new)]
                if new.only_inserts_since(old)
                    && let Some(view) = full.definition.for_optimizer(&full.view)? =>
            {
                view.increment(&Arc::new(old.rows_after(table)), &session.context())?
            }
            _ => None,
        };
        Ok(Some(match increment {
            Some(Increment::Append(plan)) => Self { plan, method: Method::Append, is_incremental: true, ..full },
            Some(Increment::Merge(plan)) => Self { plan, is_incremental: true, ..full },
            None => full,
        }))
    }

    pub async fn run(self, context: &JobContext, session: &Session) -> Result<()> {
        let (view, files) = (&self.view, &context.file_systems);
        let commit = Commit::begin(files, &Location::parse(&view.storage.location)?)?;
        let spec = WriteSpec {
            staging: commit.staging(),
            table: Arc::new(Table::clone(view)),
            layout: view.storage.clone(),
            dynamic: view.partition_columns.iter().map(Column::field).collect(),
            events: None,
            is_local: false,
        };
        session.announce_jobs(1);
        let job = session.engine()?.prepare_write(self.arranged(), spec, context)?;
        let manifest = session.journal.task(format!("write {}", view.name), job.run()).await?;
        context.snapshot.release();
        data::report_misfits(context, session);
        session.info(format_args!("Loading data to table {}", view.name));
        let mut emptied = Vec::new();
        commit.finish(Disposal::Purge, &|note| publish(&*context.catalog, note), || {
            let (moves, changes) = self.changes(manifest, &mut emptied, context)?;
            Ok((moves, serde_json::to_string(&changes).map_err(Error::execution)?))
        })?;
        for folder in emptied {
            files.remove_if_empty(&folder);
        }
        Ok(())
    }

    /// The plan with DISTRIBUTED ON and SORTED ON.
    fn arranged(&self) -> LogicalPlan {
        let columns = |key| {
            let names = state::read::<Vec<String>>(&self.view, key).unwrap_or_default();
            let position = |name: &String| self.view.columns().position(|column| column.name == *name);
            let all = build::columns(&self.plan);
            names.iter().filter_map(position).map(|position| all[position].clone()).collect::<Vec<_>>()
        };
        let (input, keys) = (self.plan.clone(), columns(DISTRIBUTE_COLUMNS));
        let order = columns(SORT_COLUMNS).into_iter().map(|column| column.sort(true, true)).collect();
        if keys.is_empty() { input } else { build::node(Distribute { input, keys, order }) }
    }

    /// Runs in the commit's turn. The folders of the partitions that go are added to `emptied`.
    fn changes(
        &self,
        mut manifest: Vec<Written>,
        emptied: &mut Vec<Location>,
        context: &JobContext,
    ) -> Result<(Vec<FileChange>, Vec<Change>)> {
        let (view, table) = (&self.view, || self.view.name.clone());
        let mut changes = Vec::new();
        let mut old = HashMap::new();
        match (self.method, context.catalog.table(&view.name)?) {
            (Method::Create, None) => changes.push(Change::CreateTable(Box::new(view.clone()))),
            (Method::Create, Some(_)) => return Err(super::already_exists(&view.name)),
            (_, Some(now)) if self.follows(&now) => {
                let partitions = context.catalog.partitions(view, &PartitionFilter::all())?;
                old.extend(partitions.into_iter().map(|partition| (partition.values, partition.properties)));
            }
            _ => {
                return Err(Error::execution(format_args!("{} was rebuilt or dropped during this rebuild", view.name)));
            }
        }
        if !view.is_partitioned() {
            old.insert(Vec::new(), view.properties.clone());
            manifest.extend(manifest.is_empty().then(Written::default));
        }

        // NULL and the empty string share the default partition, and neither is read back from it.
        let is_lossy = |written: &Written| {
            let mut values = written.values.iter().zip(&view.partition_columns);
            values.any(|(value, column)| column.ty.is_string() && is_default(value, context))
        };
        let stamp = self.stamp.as_ref().filter(|_| !manifest.iter().any(is_lossy));
        let sources: Vec<_> = self.definition.sources.iter().map(|table| &table.name).collect();
        let mut set = Properties::from([state::entry(STAMP, stamp), state::entry(SOURCES, sources)]);

        let (mut moves, mut partitions) = (Vec::new(), Vec::new());
        for Written { values, files, rows, bytes } in manifest {
            let kept = old.remove(&values).filter(|_| self.method == Method::Append).unwrap_or_default();
            let before = |key| kept.get(key).and_then(|count| count.parse::<u64>().ok()).unwrap_or(0);
            let (count, rows) = (before(property::NUM_FILES) as usize + files.len(), before(property::NUM_ROWS) + rows);
            let statistics = data::statistics(count, before(property::TOTAL_SIZE) + bytes, Some(rows));
            let folder = self.folder(&values)?;
            moves.push(match self.method {
                Method::Append => FileChange::Append { folder, files },
                Method::Create | Method::Replace => FileChange::Replace { folder, files },
            });
            if view.is_partitioned() {
                partitions
                    .push(skep_catalog::Partition { properties: statistics, ..view.new_partition(values.clone()) });
            } else {
                set.extend(statistics);
            }
            changes.push(Change::SetColumnStatistics { table: table(), partition: values, statistics: Vec::new() });
        }
        if self.method == Method::Replace {
            *emptied = old.keys().map(|values| self.folder(values)).collect::<Result<_>>()?;
            moves
                .extend(emptied.iter().map(|folder| FileChange::Replace { folder: folder.clone(), files: Vec::new() }));
            changes.push(Change::DropPartitions { table: table(), values: old.into_keys().collect() });
        }
        changes.push(Change::PutPartitions { table: table(), partitions });
        changes.push(Change::SetProperties { table: table(), set, unset: Vec::new() });
        Ok((moves, changes))
    }

    /// Whether these rows can take the place of, or join, those that the view has now.
    fn follows(&self, now: &Table) -> bool {
        let view = &self.view;
        (&now.view, &now.storage, &now.partition_columns) == (&view.view, &view.storage, &view.partition_columns)
            && (self.method == Method::Replace || now.properties.get(STAMP) == view.properties.get(STAMP))
    }

    fn folder(&self, values: &[String]) -> Result<Location> {
        let view = &self.view;
        Location::parse(&if values.is_empty() {
            view.storage.location.clone()
        } else {
            view.partition_location(values)
        })
    }
}

fn is_default(value: &str, context: &JobContext) -> bool {
    value == DEFAULT_PARTITION || value == context.settings.text("hive.exec.default.partition.name")
}

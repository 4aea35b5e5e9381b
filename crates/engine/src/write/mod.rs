//! Writing rows into files in a staging folder. The driver commits them.
//!
//! Every thread sorts its rows by *target*, a partition or one of its buckets, and hands them to the targets, which
//! all threads share. A target gathers rows until they are worth a file, and opens a second file only while the first
//! can't keep up. So a small insert makes one file for each target, and a large one at most one for each thread.
//! Targets that can't have a file, since too many are open, wait in memory or on disk until the input ends.

mod file;
mod operator;
mod router;
mod targets;

use std::sync::Arc;

use datafusion::logical_expr::{LogicalPlan, SortExpr};
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use skep_analyzer::plan::build;
use skep_base::Result;
use skep_catalog::{Storage, Table};
use skep_storage::Location;
use skep_storage::acid::Directory;
use skep_types::Field;

pub(crate) use self::file::{Numbering, Sink};
pub(crate) use self::operator::{Role, Write, manifest_schema};
pub(crate) use self::targets::Targets;
use crate::planner::Sequence;
use crate::remote::Goal;
use crate::scan::Clustering;
use crate::{Engine, Job, JobContext};

/// How to store rows that have the columns of `layout` and then the `dynamic` ones.
#[derive(Clone, Serialize, Deserialize)]
pub struct WriteSpec {
    pub staging: Location,
    pub table: Arc<Table>,
    /// The table's own, or that of the partition whose files the new ones join.
    pub layout: Storage,
    /// The partition columns whose values come from the rows.
    pub dynamic: Vec<Field>,
    /// If the rows get ids, the base or delta that they are for.
    pub events: Option<Directory>,
    /// The files belong on this machine, wherever the query runs.
    pub is_local: bool,
}

impl WriteSpec {
    pub(crate) fn clustering(&self) -> Option<Clustering> {
        Clustering::of(&self.table, &self.layout)
    }

    /// The rows in the order that the table declares.
    pub(crate) fn sorted(&self, plan: LogicalPlan) -> LogicalPlan {
        let ids: Vec<_> = build::ids(&plan).collect();
        // Hive's sorted tables have NULL as their lowest value, whatever ORDER BY does.
        let key =
            |(position, ascending): (usize, bool)| SortExpr::new(build::column(ids[position]), ascending, ascending);
        let order = self.clustering().into_iter().flat_map(|clustering| clustering.order).map(key).collect();
        build::sort(plan, order, None)
    }
}

/// The files of one partition, or of a table or directory that has none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Written {
    /// The values of the dynamic partition columns.
    pub values: Vec<String>,
    pub files: Vec<Location>,
    pub rows: u64,
    pub bytes: u64,
}

/// A job that writes files. Once it is dropped no more appear, so the staging folder can be removed.
pub struct WriteJob {
    job: Job,
    targets: Arc<Targets>,
}

impl Engine {
    pub fn prepare_write(&self, plan: LogicalPlan, spec: WriteSpec, context: &JobContext) -> Result<WriteJob> {
        let targets = Arc::new(Targets::new(spec.clone(), Numbering::ALL, context)?);
        let mut optimized = self.optimize(plan, context)?;
        optimized.logical =
            if optimized.cluster.is_some() { optimized.logical } else { spec.sorted(optimized.logical) };
        let (goal, role) = match optimized.cluster {
            None => (Goal::Rows(Sequence::Partitions), Role::Whole),
            Some(_) if spec.is_local => (Goal::Rows(Sequence::Sorted), Role::Whole),
            Some(_) => (Goal::Files(Box::new(spec)), Role::Collector),
        };
        let write = Write::new(Arc::clone(&targets), role, &optimized.logical, context);
        Ok(WriteJob { job: self.job(optimized, goal, context, |input| Ok(write.above(input)))?, targets })
    }
}

impl WriteJob {
    /// Gives an entry for each partition that got rows, in the order of their values.
    pub async fn run(self) -> Result<Vec<Written>> {
        self.job.stream().try_for_each(|_| async { Ok(()) }).await?;
        Ok(self.targets.manifest())
    }
}

impl Drop for WriteJob {
    fn drop(&mut self) {
        self.targets.files.close();
    }
}

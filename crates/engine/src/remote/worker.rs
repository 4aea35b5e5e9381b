//! An executor's part: from a stage's program and a task's share to the task's rows.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use arrow::array::{RecordBatch, UInt32Array};
use arrow::datatypes::{DataType, Schema};
use datafusion::logical_expr::TableScan;
use futures::StreamExt;
use serde::{Deserialize, Serialize};
use skep_analyzer::plan::build;
use skep_base::{Error, Result, Settings};
use skep_cluster::{Assignment, Source, Work, Worker};
use skep_formats::Misfit;
use skep_storage::{Connections, FileSystems};

use super::received::{Portion, Received};
use super::stage::{Output, Stage};
use super::{codec, resources};
use crate::explain::counters;
use crate::job::rows_of;
use crate::operator::{Plan, partitions};
use crate::planner::{Files, Sources};
use crate::scan::{Selection, Share, mention, table_of};
use crate::write::{Numbering, Role, Targets, Write, WriteSpec};
use crate::{Engine, Resources, RunContext};

/// The settings that describe a machine. An executor's own, where it has them, win over a statement's.
const OF_THE_MACHINE: [&str; 2] = ["skep.memory.limit", "skep.spill.dir"];

/// What a task tells the driver besides its rows.
#[derive(Serialize, Deserialize)]
pub struct Remarks {
    pub misfits: Vec<Misfit>,
    /// Of its operators.
    pub counts: Vec<u64>,
}

struct Executor {
    engine: Engine,
    connections: Arc<Connections>,
    settings: Settings,
    home: PathBuf,
}

/// Runs the tasks of one executor, which share its memory.
pub fn worker(settings: Settings, home: PathBuf) -> Worker {
    let executor = Executor { engine: Engine::new(), connections: Arc::default(), settings, home };
    Arc::new(move |assignment| executor.start(assignment))
}

struct Inputs {
    files: Files,
    stages: HashMap<(usize, bool), Source>,
    task: usize,
    tasks: usize,
}

impl Sources for Inputs {
    fn files(&self, scan: &TableScan) -> Result<Arc<Selection>> {
        self.files.files(scan)
    }

    fn received(&self, received: &Received) -> Option<Source> {
        let source = self.stages.get(&received.input())?.clone();
        Some(if received.portion == Portion::Some { source.share(self.task, self.tasks) } else { source })
    }
}

impl Executor {
    fn start(&self, Assignment { program, share, task, inputs, scratch }: Assignment) -> Result<Work> {
        let (stage, mut settings, packed) = codec::decode(program)?;
        for (key, value) in self.settings.iter().filter(|(key, _)| OF_THE_MACHINE.contains(key)) {
            settings.set(key, value);
        }
        let folder = (!packed.is_empty()).then(|| tempfile::tempdir_in(scratch)).transpose()?;
        let resources = folder.as_ref().map_or(Ok(Resources::default()), |it| resources::unpack(&packed, it.path()))?;
        let file_systems = FileSystems::new(&settings, &self.home)?.with_connections(Arc::clone(&self.connections));
        let context = RunContext::new(Arc::new(file_systems), settings, resources).allotting(stage.layout.threads);

        let (files, stages) = (files(&stage, &share, &context)?, stage.inputs().into_iter().zip(inputs).collect());
        let operators = stage.operators(&Inputs { files, stages, task, tasks: stage.layout.tasks }, &context)?;
        let (mut work, attempt) = match &stage.layout.output {
            Output::Rows => (self.work(&operators, &context), None),
            Output::Hashed { keys, .. } => (Work { keys: keys.clone(), ..self.work(&operators, &context) }, None),
            Output::Bucketed { spec, .. } => (by_bucket(self.work(&operators, &context), spec), None),
            Output::Files(spec) => {
                let targets =
                    attempt(spec, Numbering { first: task as u32, step: stage.layout.tasks as u32 }, &context)?;
                let write = Write::new(Arc::clone(&targets), Role::Task, &stage.plan, &context);
                (self.work(&write.above(Arc::clone(&operators)), &context), Some(targets))
            }
        };
        work.conclude = Box::new(move |has_succeeded| {
            drop(folder);
            if let Some(targets) = attempt.filter(|_| !has_succeeded) {
                targets.files.close();
                let _ = context.file_systems.remove(&targets.files.spec.staging);
            }
            let counts = counters(&operators).flat_map(|it| it.all()).map(|count| count.load(Relaxed)).collect();
            serde_json::to_vec(&Remarks { misfits: context.misfits.report(), counts }).ok().map(Into::into)
        });
        Ok(work)
    }

    fn work(&self, plan: &Plan, context: &RunContext) -> Work {
        let context = self.engine.task_context(context);
        let rows = (0..partitions(plan)).map(|partition| rows_of(plan, partition, &context)).collect();
        Work { schema: plan.schema(), rows, keys: Vec::new(), conclude: Box::new(|_| None) }
    }
}

fn files(stage: &Stage, share: &[u8], context: &RunContext) -> Result<Files> {
    let mut shares: HashMap<String, Share> = serde_json::from_slice(share).map_err(Error::execution)?;
    let files = |scan| {
        let (id, share) = shares.remove_entry(mention(scan)?).ok_or_else(|| Error::execution("a scan has no share"))?;
        let table = table_of(scan)?;
        Ok((id, Arc::new(share.into_selection(table, context).map_err(|error| table.disclosed(error))?)))
    };
    stage.scans().map(files).collect::<Result<_>>().map(Files)
}

/// Each run of a task has a folder of its own, and the driver commits only the files of the run that counts.
fn attempt(spec: &WriteSpec, numbering: Numbering, context: &RunContext) -> Result<Arc<Targets>> {
    spec.staging.parent().map_or(Ok(()), |folder| context.require_visible(&folder))?;
    let staging = spec.staging.join(&uuid::Uuid::new_v4().simple().to_string());
    Targets::new(WriteSpec { staging, ..spec.clone() }, numbering, context).map(Arc::new)
}

/// Adds each row's bucket as a last column, which its reader drops.
fn by_bucket(work: Work, spec: &WriteSpec) -> Work {
    let Some(clustering) = spec.clustering().map(Arc::new) else { return work };
    let fields: Vec<_> =
        work.schema.fields().iter().cloned().chain([build::field("bucket", DataType::UInt32)]).collect();
    let (keys, schema) = ((spec.layout.columns.len()..fields.len()).collect(), Arc::new(Schema::new(fields)));
    let with_buckets = |rows: skep_cluster::Rows| {
        let (clustering, schema) = (Arc::clone(&clustering), Arc::clone(&schema));
        let add = move |batch: Result<RecordBatch>| {
            let mut columns = batch?.columns().to_vec();
            columns.push(Arc::new(UInt32Array::from(clustering.assign_rows(&columns))));
            RecordBatch::try_new(Arc::clone(&schema), columns).map_err(Error::execution)
        };
        rows.map(add).boxed()
    };
    Work { rows: work.rows.into_iter().map(with_buckets).collect(), schema, keys, ..work }
}

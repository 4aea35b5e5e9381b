//! Cuts an optimized plan into stages, wherever rows have to move between tasks.

use std::collections::HashMap;
use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion::logical_expr::{Aggregate, Expr, LogicalPlan, Union};
use skep_analyzer::plan::build::{self, Ids};
use skep_analyzer::plan::walk::nodes;
use skep_analyzer::plan::{Barrier, Distribute, Shared, extension};
use skep_base::Result;
use skep_optimizer::Estimator;

use super::received::{Portion, Received};
use super::stage::{Layout, Output, Stage};
use super::{Cluster, Goal};
use crate::planner::{Files, HashedBy, Sequence, Sources, first_call, function_of, plain_column};
use crate::scan::{Scans, mention};
use crate::write::WriteSpec;
use crate::{RunContext, from_datafusion};

/// Each task of a stage has a piece for each partition, and the scheduler keeps the place of every piece.
const MOST_PARTITIONS: usize = 1000;
/// A row id has room for 4,096 files in a partition, and a task may write several.
const MOST_WRITERS_OF_EVENTS: usize = 128;

/// The stages of all the jobs of a statement.
pub struct Stages {
    pub all: Vec<Stage>,
    /// For each stage, those of its job. Two jobs may read different files for one mention of a table.
    pub files: Vec<Arc<Files>>,
    /// By the id of the shared subplan that it computes.
    pub shared: HashMap<usize, Part>,
    pub ids: Ids,
}

impl Default for Stages {
    fn default() -> Self {
        Self { all: Vec::new(), files: Vec::new(), shared: HashMap::new(), ids: Ids::new("#c") }
    }
}

/// The top of a stage that is still growing.
#[derive(Clone)]
pub struct Part {
    pub plan: LogicalPlan,
    pub spread: Spread,
    /// About how many bytes its tasks read in all.
    pub work: u64,
}

#[derive(Clone)]
pub enum Spread {
    /// One task has all the rows.
    Single,
    /// Any number of tasks can share the work.
    Open,
    Fixed {
        tasks: usize,
        keys: HashedBy,
    },
}

impl Part {
    pub fn is_single(&self) -> bool {
        matches!(self.spread, Spread::Single)
    }

    fn gathers(&self, keys: &[Expr]) -> bool {
        self.is_single() || matches!(&self.spread, Spread::Fixed { keys: hashed, .. } if hashed.gathers(keys))
    }

    /// With `node` on top, in the place of its input.
    fn under(self, node: &LogicalPlan) -> Result<Self> {
        let spread = match (self.spread, node) {
            (Spread::Fixed { tasks, keys }, _) => {
                let keys = match node {
                    LogicalPlan::Projection(node) => keys.among(&node.expr),
                    LogicalPlan::Aggregate(node) => keys.among(&node.group_expr),
                    LogicalPlan::Unnest(_) => HashedBy::default(),
                    _ => keys.among(&build::columns(node)),
                };
                Spread::Fixed { tasks, keys }
            }
            (spread, _) => spread,
        };
        Ok(Self { plan: build::rebuild(node, vec![self.plan], &mut |expr| expr)?, spread, ..self })
    }

    /// Makes each key a column, so that it is computed once.
    pub fn with_columns(self, keys: &[Expr], ids: &Ids) -> Result<(Self, Vec<Expr>)> {
        let output =
            |key: &Expr| if plain_column(key).is_some() { key.clone() } else { key.clone().alias(ids.fresh("key")) };
        let outputs: Vec<_> = keys.iter().map(output).collect();
        let computed = outputs.iter().filter(|output| plain_column(output).is_none()).cloned().collect();
        let column = |output| build::column(plain_column(output).unwrap_or_else(|| build::id_of(output)));
        Ok((Self { plan: build::extend(self.plan, computed)?, ..self }, outputs.iter().map(column).collect()))
    }
}

pub struct Cutter<'a> {
    pub stages: &'a mut Stages,
    pub cluster: &'a Cluster,
    pub scans: &'a Scans,
    pub files: Files,
    /// About how many bytes a stage gives, for those that are hashed or broadcast.
    pub sizes: HashMap<usize, u64>,
    pub estimator: Estimator<'a>,
    pub context: &'a RunContext,
}

impl Cutter<'_> {
    /// Gives the position of the last stage.
    pub fn job(mut self, plan: &LogicalPlan, goal: Goal) -> Result<usize> {
        let last = match goal {
            Goal::Rows(sequence) => self.cut(plan, sequence).map(|rows| self.close(rows, sequence, Output::Rows)),
            Goal::Files(spec) => self.rows_to_write(plan).and_then(|rows| self.write(rows, self.size(plan)?, *spec)),
        };
        self.stages.files.resize(self.stages.all.len(), Arc::new(self.files));
        last
    }

    /// Right before a write, SORT BY orders each file. Elsewhere it orders all rows, as it does on one machine.
    fn rows_to_write(&mut self, plan: &LogicalPlan) -> Result<Part> {
        match plan {
            LogicalPlan::Projection(_) | LogicalPlan::Filter(_) => self.rows_to_write(plan.inputs()[0])?.under(plan),
            _ if let Some(sort) = extension::<Distribute>(plan).filter(|node| node.keys.is_empty()) => {
                self.cut(&sort.input, Sequence::Partitions)?.under(plan)
            }
            _ => self.cut(plan, Sequence::Partitions),
        }
    }

    /// `sequence` is how much of the rows' order will be seen.
    pub fn cut(&mut self, plan: &LogicalPlan, sequence: Sequence) -> Result<Part> {
        match plan {
            LogicalPlan::TableScan(scan) => {
                let files = self.scans.files(scan)?;
                let work = files.bytes();
                self.files.0.insert(mention(scan)?.to_owned(), files);
                let spread = if self.context.is_small(work) { Spread::Single } else { Spread::Open };
                Ok(Part { plan: plan.clone(), spread, work })
            }
            LogicalPlan::Values(_) | LogicalPlan::EmptyRelation(_) => {
                Ok(Part { plan: plan.clone(), spread: Spread::Single, work: 0 })
            }
            LogicalPlan::Join(join) => self.join(join),
            LogicalPlan::Union(union) => self.union(union, sequence),
            LogicalPlan::Aggregate(aggregate) => self.aggregate(aggregate, plan),
            LogicalPlan::Window(window) => {
                let keys = &first_call(window).map_err(from_datafusion)?.params.partition_by;
                self.by_keys(plan, &window.input, keys)
            }
            LogicalPlan::Sort(sort) => {
                let mut rows = self.cut(&sort.input, Sequence::Partitions)?;
                if sort.fetch.is_some() && !rows.is_single() {
                    rows = rows.under(plan)?;
                }
                self.gather(rows, self.size(&sort.input)?, Sequence::Partitions).under(plan)
            }
            LogicalPlan::Limit(limit) => {
                let (mut rows, (skip, fetch)) = (self.cut(&limit.input, Sequence::Files)?, build::bounds(limit));
                if !rows.is_single() {
                    rows.plan = build::limit(rows.plan, 0, fetch.map(|fetch| fetch.saturating_add(skip)));
                }
                self.gather(rows, self.size(plan)?, Sequence::Files).under(plan)
            }
            _ if let Some(Distribute { input, keys, .. }) = extension(plan) => match sequence {
                Sequence::Partitions => self.by_keys(plan, input, keys),
                Sequence::Sorted | Sequence::Files => self.by_keys(plan, input, &[]),
            },
            _ if let Some(Barrier { input }) = extension(plan) => self.cut(input, sequence),
            _ if let Some(shared) = extension(plan) => self.shared(shared),
            _ => self.cut(plan.inputs()[0], sequence)?.under(plan),
        }
    }

    /// For a node that needs the rows of each key in one task.
    fn by_keys(&mut self, node: &LogicalPlan, input: &LogicalPlan, keys: &[Expr]) -> Result<Part> {
        let rows = self.cut(input, Sequence::Partitions)?;
        if rows.gathers(keys) {
            return rows.under(node);
        }
        let (rows, keys) = rows.with_columns(keys, &self.stages.ids)?;
        let moved = self.exchange(rows, self.size(input)?, &keys);
        Part { plan: build::project(moved.plan, build::columns(input))?, ..moved }.under(node)
    }

    fn aggregate(&mut self, aggregate: &Aggregate, node: &LogicalPlan) -> Result<Part> {
        let Aggregate { input, group_expr: keys, aggr_expr: outputs, .. } = aggregate;
        let calls = outputs.iter().map(function_of).collect::<Result<Vec<_>, _>>().map_err(from_datafusion)?;
        // The states of a DISTINCT call would hold all its values.
        if !keys.is_empty() && calls.iter().any(|call| call.params.distinct) {
            return self.by_keys(node, input, keys);
        }
        let rows = self.cut(input, Sequence::Partitions)?;
        if rows.gathers(keys) || (!calls.is_empty() && calls.iter().all(|call| skep_functions::gives_states(call))) {
            return rows.under(node);
        }
        let steps = calls
            .iter()
            .zip(outputs)
            .map(|(call, output)| build::in_steps(call, build::id_of(output), input, &self.stages.ids));
        let (states, merges) = steps.collect::<Result<Vec<_>>>()?.into_iter().map(Into::into).unzip();
        let groups = self.estimator.estimate(node)?.rows * self.tasks(&rows) as f64;
        let partial = Part { plan: build::aggregate(rows.plan, keys.clone(), states)?, ..rows };
        let size = groups.min(self.estimator.estimate(input)?.rows) * width(&partial.plan);
        let keys = build::columns_named(keys);
        let moved = self.exchange(partial, size as u64, &keys);
        Ok(Part { plan: build::aggregate(moved.plan, keys, merges)?, ..moved })
    }

    fn union(&mut self, union: &Union, sequence: Sequence) -> Result<Part> {
        let branches = union.inputs.iter().map(|branch| self.cut(branch, sequence)).collect::<Result<Vec<_>>>()?;
        let fixed = |part: &Part| if let Spread::Fixed { tasks, .. } = part.spread { Some(tasks) } else { None };
        let spread = match branches.iter().filter_map(fixed).max() {
            _ if branches.iter().all(Part::is_single) => Spread::Single,
            Some(tasks) => Spread::Fixed { tasks, keys: HashedBy::default() },
            None => Spread::Open,
        };
        let (mut plans, mut work) = (Vec::new(), 0);
        for (mut branch, original) in branches.into_iter().zip(&union.inputs) {
            let fits = match (&branch.spread, &spread) {
                (Spread::Open, _) | (_, Spread::Single) => true,
                (Spread::Fixed { tasks: own, .. }, Spread::Fixed { tasks, .. }) => own == tasks,
                _ => false,
            };
            if !fits {
                branch = self.loosen(branch, self.size(original)?, sequence);
            }
            work = branch.work.saturating_add(work);
            plans.push(branch.plan);
        }
        Ok(Part { plan: build::union(plans), spread, work })
    }

    fn shared(&mut self, shared: &Shared) -> Result<Part> {
        if !self.stages.shared.contains_key(&shared.id) {
            let rows = self.cut(&shared.input, Sequence::Partitions)?;
            // The readers must find the rows as a SORT BY has left them, which several threads would mix.
            let in_order = nodes(&rows.plan)
                .any(|node| matches!(node, LogicalPlan::Sort(_)) || extension::<Distribute>(node).is_some());
            let spread = match &rows.spread {
                Spread::Open => Spread::Fixed { tasks: self.tasks(&rows), keys: HashedBy::default() },
                spread => spread.clone(),
            };
            let stage = self.close(rows, Sequence::Partitions, Output::Rows);
            if in_order {
                self.stages.all[stage].layout.threads = 1;
            }
            let plan = self.receive(stage, Portion::Own, in_order);
            self.stages.shared.insert(shared.id, Part { plan, spread, work: self.size(&shared.input)? });
        }
        let Part { plan, spread, work } = self.stages.shared[&shared.id].clone();
        let renamed: Vec<_> =
            build::columns(&plan).into_iter().zip(shared.schema.fields()).map(|(it, to)| it.alias(to.name())).collect();
        let spread = match spread {
            Spread::Fixed { tasks, keys } => Spread::Fixed { tasks, keys: keys.among(&renamed) },
            spread => spread,
        };
        let received =
            extension::<Received>(&plan).map(|received| Received { schema: shared.schema.clone(), ..received.clone() });
        Ok(Part { plan: received.map_or(plan.clone(), build::node), spread, work })
    }

    fn write(&mut self, mut rows: Part, size: u64, spec: WriteSpec) -> Result<usize> {
        match spec.clustering() {
            _ if rows.is_single() => {}
            Some(clustering) => {
                let most = if spec.dynamic.is_empty() { clustering.buckets as usize } else { usize::MAX };
                let partitions = self.partitions(size).min(most);
                let stage = self.close(rows, Sequence::Partitions, Output::Bucketed { spec: spec.clone(), partitions });
                let spread = Spread::Fixed { tasks: partitions, keys: HashedBy::default() };
                rows = Part { plan: self.receive(stage, Portion::Own, false), spread, work: size };
            }
            None if spec.events.is_some() && self.tasks(&rows) > MOST_WRITERS_OF_EVENTS => {
                let spread = Spread::Fixed { tasks: MOST_WRITERS_OF_EVENTS, keys: HashedBy::default() };
                rows = Part { spread, ..self.loosen(rows, size, Sequence::Partitions) };
            }
            None => {}
        }
        rows.plan = spec.sorted(rows.plan);
        Ok(self.close(rows, Sequence::Partitions, Output::Files(spec)))
    }

    /// Brings rows with equal `keys`, which are columns, together.
    fn exchange(&mut self, rows: Part, size: u64, keys: &[Expr]) -> Part {
        if keys.is_empty() || self.context.is_small(size) {
            return self.gather(rows, size, Sequence::Partitions);
        }
        self.shuffle(rows, size, keys, self.partitions(size))
    }

    pub fn shuffle(&mut self, rows: Part, size: u64, keys: &[Expr], partitions: usize) -> Part {
        let names: Vec<_> = keys.iter().filter_map(plain_column).map(str::to_owned).collect();
        let keys = names.iter().filter_map(|name| build::ids(&rows.plan).position(|id| id == name)).collect();
        let stage = self.close(rows, Sequence::Partitions, Output::Hashed { keys, partitions });
        self.sizes.insert(stage, size);
        let spread = Spread::Fixed { tasks: partitions, keys: HashedBy::columns(names) };
        Part { plan: self.receive(stage, Portion::Own, false), spread, work: size }
    }

    pub fn gather(&mut self, rows: Part, size: u64, sequence: Sequence) -> Part {
        if rows.is_single() {
            return rows;
        }
        let stage = self.close(rows, sequence, Output::Rows);
        Part {
            plan: self.receive(stage, Portion::Whole, sequence != Sequence::Partitions),
            spread: Spread::Single,
            work: size,
        }
    }

    /// The same rows for any number of tasks.
    fn loosen(&mut self, rows: Part, size: u64, sequence: Sequence) -> Part {
        let stage = self.close(rows, sequence, Output::Rows);
        Part {
            plan: self.receive(stage, Portion::Some, sequence != Sequence::Partitions),
            spread: Spread::Open,
            work: size,
        }
    }

    /// Ends a stage, and gives its position.
    pub fn close(&mut self, rows: Part, sequence: Sequence, output: Output) -> usize {
        let threads = if rows.is_single() && self.context.is_small(rows.work) { 1 } else { self.cluster.threads };
        let earlier_scripts = self.stages.all.last().map_or(0, |last| last.layout.earlier_scripts + last.scripts());
        let layout = Layout { tasks: self.tasks(&rows), threads, sequence, output, earlier_scripts };
        self.stages.all.push(Stage { plan: rows.plan, layout });
        self.stages.all.len() - 1
    }

    pub fn receive(&self, stage: usize, portion: Portion, in_order: bool) -> LogicalPlan {
        build::node(Received { stage, portion, in_order, schema: self.stages.all[stage].plan.schema().clone() })
    }

    pub fn tasks(&self, rows: &Part) -> usize {
        match rows.spread {
            Spread::Single => 1,
            Spread::Open => self.tasks_for(rows.work),
            Spread::Fixed { tasks, .. } => tasks,
        }
    }

    /// The same number for each executor.
    fn tasks_for(&self, bytes: u64) -> usize {
        let threads = (self.cluster.executors * self.cluster.threads) as u64;
        let each = (bytes / threads).div_ceil(self.context.settings.size("skep.cluster.task.size").max(1));
        self.cluster.executors.saturating_mul(each.max(1) as usize)
    }

    pub fn partitions(&self, bytes: u64) -> usize {
        self.tasks_for(bytes).min(MOST_PARTITIONS.max(self.cluster.executors))
    }

    /// About how many bytes the rows of a plan take, which must not have been cut.
    pub fn size(&self, plan: &LogicalPlan) -> Result<u64> {
        const MOST: f64 = (1_u64 << 50) as f64;
        Ok((self.estimator.estimate(plan)?.rows * width(plan)).min(MOST) as u64)
    }
}

fn width(plan: &LogicalPlan) -> f64 {
    fn of(ty: &DataType) -> usize {
        match ty {
            DataType::Struct(fields) => fields.iter().map(|field| of(field.data_type())).sum(),
            DataType::Boolean => 1,
            _ if ty.is_nested() => 128,
            _ => ty.primitive_width().unwrap_or(32),
        }
    }
    build::fields(plan).map(|field| of(field.data_type())).sum::<usize>().max(1) as f64
}

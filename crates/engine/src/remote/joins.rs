//! How the two sides of a join come together, and how its keys reach the scans of earlier stages.

use datafusion::common::NullEquality;
use datafusion::logical_expr::{Expr, Join, JoinType, LogicalPlan};
use skep_analyzer::plan::{JoinHints, JoinSide, build, extension};
use skep_base::Result;

use super::cut::{Cutter, Part, Spread};
use super::received::{Portion, Received};
use super::stage::Output;
use crate::join::{Kind, Singles};
use crate::planner::{HashedBy, Sequence, Sources, plain_column};

/// One input of a join.
struct Side {
    rows: Part,
    size: u64,
    keys: Vec<Expr>,
}

/// A key of a build side that is in a stage of its own.
struct Sieve<'a> {
    source: &'a Received,
    key: &'a str,
    /// What it costs one task to read that stage.
    size: u64,
}

impl Cutter<'_> {
    pub(super) fn join(&mut self, join: &Join) -> Result<Part> {
        let (left_keys, right_keys) = join.on.iter().cloned().unzip();
        let (mut left, mut right) = (self.side(&join.left, left_keys)?, self.side(&join.right, right_keys)?);
        let (kind, is_keyed) = (Kind::of(join.join_type), !join.on.is_empty());
        let (left_hints, right_hints) = (JoinHints::of(&join.left), JoinHints::of(&join.right));
        let hints = left_hints.joined(right_hints);

        // A side that all tasks read can't give rows by itself, or each task would give them.
        let pays = |whole: &Side, stays: &Side, singles: Singles, is_asked: bool| {
            let is_cheaper = whole.size.saturating_mul(self.tasks(&stays.rows) as u64) <= 2 * (whole.size + stays.size);
            let fits = whole.size <= self.context.settings.size("skep.cluster.broadcast.size");
            (singles == Singles::None || stays.rows.is_single())
                && (!is_keyed || (fits && !hints.partitioned && (is_cheaper || is_asked)))
        };
        let sends_left = pays(&left, &right, kind.build, left_hints.side == JoinSide::Build);
        // The probe side is the larger, and a shuffle lets the keys sift it first.
        let sends_right = pays(&right, &left, kind.probe, false) && (!is_keyed || right.rows.is_single());
        let spread = match (&left.rows.spread, &right.rows.spread) {
            (Spread::Single, Spread::Single) => Spread::Single,
            (Spread::Fixed { tasks, keys: ours }, Spread::Fixed { tasks: as_many, keys: theirs })
                if tasks == as_many && ours.meets(theirs, join) =>
            {
                Spread::Fixed { tasks: *tasks, keys: ours.clone().joined(theirs.clone(), join.join_type) }
            }
            _ if sends_left => {
                left = self.broadcast(left);
                right.rows.spread.clone()
            }
            _ if sends_right => {
                right = self.broadcast(right);
                left.rows.spread.clone()
            }
            _ if !is_keyed || self.context.is_small(left.size + right.size) => {
                left.rows = self.gather(left.rows, left.size, Sequence::Partitions);
                right.rows = self.gather(right.rows, right.size, Sequence::Partitions);
                Spread::Single
            }
            _ => {
                let spread;
                (left, right, spread) = self.shuffle_both(left, right, join.join_type)?;
                spread
            }
        };

        let filters_keys = self.context.settings.flag("skep.join.key.filters") && !hints.without_key_filters;
        if filters_keys && kind.ignores_unmatched_probes() && join.null_equality == NullEquality::NullEqualsNothing {
            right.rows.plan = self.sift_probe_side(join, &left, right.rows.plan)?;
        }
        let on = left.keys.into_iter().zip(right.keys).collect();
        let joined = rejoin(&Join { on, ..join.clone() }, left.rows.plan, right.rows.plan)?;
        let plan =
            build::project(joined, join.schema.fields().iter().map(|field| build::column(field.name())).collect())?;
        Ok(Part { plan, spread, work: left.rows.work.saturating_add(right.rows.work) })
    }

    fn side(&mut self, plan: &LogicalPlan, keys: Vec<Expr>) -> Result<Side> {
        Ok(Side { rows: self.cut(plan, Sequence::Partitions)?, size: self.size(plan)?, keys })
    }

    fn broadcast(&mut self, side: Side) -> Side {
        let (spread, stage) = (Spread::Single, self.close(side.rows, Sequence::Partitions, Output::Rows));
        self.sizes.insert(stage, side.size);
        Side { rows: Part { plan: self.receive(stage, Portion::Whole, false), spread, work: side.size }, ..side }
    }

    /// A side that is divided by some of its keys already stays where it is.
    fn shuffle_both(&mut self, left: Side, right: Side, kind: JoinType) -> Result<(Side, Side, Spread)> {
        let layout = |side: &Side| match &side.rows.spread {
            Spread::Fixed { tasks, keys } => Some((*tasks, keys.positions(&side.keys)?)),
            _ => None,
        };
        let anew = || (self.partitions(left.size + right.size), (0..left.keys.len()).collect());
        let chosen = layout(&right).or_else(|| layout(&left)).unwrap_or_else(anew);
        let mut divide = |side: Side| -> Result<(Side, HashedBy)> {
            let stays = layout(&side).as_ref() == Some(&chosen);
            let (mut rows, keys) = side.rows.with_columns(&side.keys, &self.stages.ids)?;
            let hashed: Vec<_> = chosen.1.iter().map(|position| keys[*position].clone()).collect();
            if !stays {
                rows = self.shuffle(rows, side.size, &hashed, chosen.0);
            }
            let hashed = HashedBy::columns(hashed.iter().map(|key| build::id_of(key).to_owned()));
            Ok((Side { rows, keys, size: side.size }, hashed))
        };
        let ((left, ours), (right, theirs)) = (divide(left)?, divide(right)?);
        Ok((left, right, Spread::Fixed { tasks: chosen.0, keys: ours.joined(theirs, kind) }))
    }

    /// A key filter lives in one process. Where the probe side has scans in earlier stages, and the build side is
    /// expected to drop most of their rows, those stages read the build side too and join with its keys.
    fn sift_probe_side(&mut self, join: &Join, build: &Side, mut probe: LogicalPlan) -> Result<LogicalPlan> {
        let (kept, all) = (self.estimator.estimate(&join.left)?, self.estimator.estimate(&join.right)?);
        for ((left, right), key) in join.on.iter().zip(&build.keys) {
            let matched = kept.join_rows(&all, JoinType::RightSemi, &[left.clone().eq(right.clone())]);
            if matched <= all.rows / 2.0
                && let Some(column) = plain_column(right)
                && let Some(sieve) = plain_column(key).and_then(|key| self.sieve(&build.rows.plan, key))
            {
                probe = self.sift(&probe, column, &sieve, None)?;
            }
        }
        Ok(probe)
    }

    /// The earlier stage that `column` comes from, which has all of its values and perhaps more, if that is small.
    fn sieve<'p>(&self, plan: &'p LogicalPlan, column: &'p str) -> Option<Sieve<'p>> {
        match plan {
            LogicalPlan::Projection(node) => self.sieve(&node.input, source_of(column, &node.expr)?),
            LogicalPlan::Filter(_) | LogicalPlan::Join(_) => {
                self.sieve(plan.inputs().into_iter().find(|input| has_column(input, column))?, column)
            }
            _ => {
                let source = extension::<Received>(plan)?;
                let size = *self.sizes.get(&source.stage)?;
                let fits = size <= self.context.settings.size("skep.cluster.broadcast.size");
                fits.then_some(Sieve { source, key: column, size })
            }
        }
    }

    /// Follows `column` down the ways that a key filter takes. `tasks` are those of the earlier stage that it is in.
    fn sift(&mut self, plan: &LogicalPlan, column: &str, sieve: &Sieve, tasks: Option<usize>) -> Result<LogicalPlan> {
        let below = match plan {
            _ if !has_column(plan, column) => None,
            LogicalPlan::TableScan(scan) => {
                let bytes = self.files.files(scan)?.bytes();
                let pays = tasks.is_some_and(|tasks| {
                    !self.context.is_small(bytes) && sieve.size.saturating_mul(tasks as u64) <= bytes
                });
                return if pays { self.semi_join(plan, column, sieve) } else { Ok(plan.clone()) };
            }
            LogicalPlan::Join(join) => {
                let mut side = |side: &LogicalPlan, pairs: Vec<(&Expr, &Expr)>| {
                    let equal = pairs.into_iter().find(|(_, other)| plain_column(other) == Some(column));
                    self.sift(side, equal.and_then(|(own, _)| plain_column(own)).unwrap_or(column), sieve, tasks)
                };
                let left = side(&join.left, join.on.iter().map(|(left, right)| (left, right)).collect())?;
                let right = side(&join.right, join.on.iter().map(|(left, right)| (right, left)).collect())?;
                return rejoin(join, left, right);
            }
            LogicalPlan::Projection(node) => source_of(column, &node.expr),
            LogicalPlan::Aggregate(node) => source_of(column, &node.group_expr),
            LogicalPlan::Filter(_) | LogicalPlan::Union(_) => Some(column),
            _ => {
                if let Some(&Received { stage, .. }) = extension(plan)
                    && !self.is_shared(stage)
                {
                    let earlier = self.stages.all[stage].clone();
                    self.stages.all[stage].plan =
                        self.sift(&earlier.plan, column, sieve, Some(earlier.layout.tasks))?;
                }
                None
            }
        };
        below.map_or_else(
            || Ok(plan.clone()),
            |column| build::map_inputs(plan, &mut |input| self.sift(input, column, sieve, tasks)),
        )
    }

    fn is_shared(&self, stage: usize) -> bool {
        self.stages.shared.values().filter_map(|part| extension::<Received>(&part.plan)).any(|it| it.stage == stage)
    }

    fn semi_join(&self, scan: &LogicalPlan, column: &str, Sieve { source, key, .. }: &Sieve) -> Result<LogicalPlan> {
        let name = self.stages.ids.fresh(key);
        let rename = |id: &str| if id == *key { name.clone() } else { self.stages.ids.fresh(id) };
        let schema = build::schema(
            source.schema.fields().iter().map(|it| build::field(&rename(it.name()), it.data_type().clone())),
        )?;
        let keys = build::node(Received { stage: source.stage, portion: Portion::Whole, in_order: false, schema });
        let keys = build::project(keys, vec![build::column(&name)])?;
        let joined = build::join(keys, scan.clone(), JoinType::RightSemi, Vec::new())?;
        Ok(with_keys(joined, vec![(build::column(name), build::column(column))], None, NullEquality::NullEqualsNothing))
    }
}

fn has_column(plan: &LogicalPlan, column: &str) -> bool {
    build::ids(plan).any(|id| id == column)
}

/// The column of the input that an output merely passes on.
fn source_of<'e>(column: &str, outputs: &'e [Expr]) -> Option<&'e str> {
    outputs.iter().find(|output| build::id_of(output) == column).and_then(plain_column)
}

/// The same join of other inputs.
fn rejoin(join: &Join, left: LogicalPlan, right: LogicalPlan) -> Result<LogicalPlan> {
    let joined = build::join_marking(left, right, join.join_type, Vec::new(), build::mark_of(join))?;
    Ok(with_keys(joined, join.on.clone(), join.filter.clone(), join.null_equality))
}

pub(super) fn with_keys(
    joined: LogicalPlan,
    on: Vec<(Expr, Expr)>,
    filter: Option<Expr>,
    null_equality: NullEquality,
) -> LogicalPlan {
    match joined {
        LogicalPlan::Join(join) => LogicalPlan::Join(Join { on, filter, null_equality, ..join }),
        other => other,
    }
}

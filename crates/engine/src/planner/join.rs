//! Planning a join, and the way of key filters through it.

use std::sync::Arc;

use arrow::datatypes::{DataType, Schema};
use datafusion::common::{NullEquality, not_impl_err};
use datafusion::error::Result;
use datafusion::logical_expr::{self as df, Expr, LogicalPlan};
use skep_analyzer::plan::build::{ids, used};
use skep_analyzer::plan::walk::nodes;
use skep_analyzer::plan::{ByName, JoinHints};

use super::{Demand, Planner, Sequence, plain_column};
use crate::basic::InRanges;
use crate::expr;
use crate::filter::KeyFilterSlot;
use crate::join::{HashJoin, Join, Kind, Residual, Source};
use crate::operator::{Plan, node, partitions};

/// Only the nearest go on, or each table of a long star of joins would be tested against all the others.
const MOST_KEY_FILTERS: usize = 32;

impl Planner<'_> {
    pub(super) fn join(&self, join: &df::Join, demand: &Demand) -> Result<Plan> {
        if join.null_aware {
            return not_impl_err!("a null-aware anti join");
        }
        let kind = Kind::of(join.join_type);
        let null_equals_null = join.null_equality == NullEquality::NullEqualsNull;
        let (build_keys, probe_keys): (Vec<_>, Vec<_>) = join.on.iter().map(|(left, right)| (left, right)).unzip();
        let all = demand.and_reading(build_keys.iter().chain(&probe_keys).copied().chain(&join.filter));

        let partitioned = !join.on.is_empty() && JoinHints::hold_for(join, |hints| hints.partitioned);
        let filters_keys = self.context.settings.flag("skep.join.key.filters")
            && !JoinHints::hold_for(join, |hints| hints.without_key_filters);

        let filters_keys = filters_keys && !partitioned && kind.ignores_unmatched_probes() && !null_equals_null;
        // A join by ranges can't tell its keys beforehand, which saves more where the build side has lost rows.
        let sorted = self.sorted_keys(join).filter(|_| !(filters_keys && drops_rows(&join.left)));

        let mut key_filters = Vec::new();
        if filters_keys && sorted.is_none() {
            let probe = ByName::new(join.right.schema().as_arrow());
            let slots = probe_keys.iter().enumerate().filter_map(|(at, key)| Some((at, slot_for(key, &probe)?)));
            key_filters.extend(slots.take(MOST_KEY_FILTERS));
        }
        let build = self.plan(&join.left, &side_demand(&all, &join.left, &build_keys, &probe_keys))?;
        let probe = {
            let mut demand = side_demand(&all, &join.right, &probe_keys, &build_keys);
            demand.key_filters.extend(key_filters.iter().map(|(_, slot)| slot.clone()));
            self.plan(&join.right, &demand)?
        };
        key_filters.retain(|(_, slot)| slot.is_read());

        let schemas = (build.schema(), probe.schema());
        let sides = Sides { build: ByName::new(&schemas.0), probe: ByName::new(&schemas.1) };
        let schema = Arc::new(join.schema.inner().project(&demand.positions(join.schema.inner()))?);
        let operator = Join {
            kind,
            build_keys: expr::compile_all(build_keys, sides.build.schema)?,
            probe_keys: expr::compile_all(probe_keys, sides.probe.schema)?,
            null_equals_null,
            residual: join.filter.as_ref().map(|filter| sides.residual(filter)).transpose()?,
            output: sides.sources(&schema),
            key_filters,
            partitioned,
        };
        if let Some(([build_key, probe_key], ascending)) = sorted {
            let (keys, operator) =
                (vec![sides.build.position(build_key)?, sides.probe.position(probe_key)?], Arc::new(operator));
            let step = Box::new(move || Arc::new(HashJoin::new(Arc::clone(&operator), 1, String::new())) as _);
            let merge = InRanges { name: "MergeJoin", details: details(join), keys, ascending, step };
            return Ok(node(merge, vec![build, probe], schema, 1));
        }
        let partitions = partitions(&probe);
        Ok(node(HashJoin::new(operator, partitions, details(join)), vec![build, probe], schema, partitions))
    }

    /// A pair of keys by which both sides are in one order, and whether it ascends.
    fn sorted_keys<'j>(&self, join: &'j df::Join) -> Option<([&'j str; 2], bool)> {
        join.on.iter().find_map(|(left, right)| {
            let ascending =
                self.order_of(left, &join.left).filter(|it| Some(*it) == self.order_of(right, &join.right))?;
            Some(([plain_column(left)?, plain_column(right)?], ascending))
        })
    }
}

fn drops_rows(plan: &LogicalPlan) -> bool {
    nodes(plan).any(|node| match node {
        LogicalPlan::TableScan(scan) => scan.filters.iter().any(|filter| !matches!(filter, Expr::IsNotNull(_))),
        node => matches!(node, LogicalPlan::Filter(_)),
    })
}

/// A filter from above goes to the side that has its column, and to the key on the other side that must equal it.
/// That is right for outer joins too: a row that loses its partner gets a NULL in the column, which no filter passes.
fn side_demand(all: &Demand, side: &LogicalPlan, keys: &[&Expr], other_keys: &[&Expr]) -> Demand {
    let columns = ByName::new(side.schema().as_arrow());
    let has = |name: &str| columns.find(name).is_some();
    let pass = |slot: &KeyFilterSlot| {
        if has(slot.column()) {
            return Some(slot.clone());
        }
        let key = other_keys.iter().position(|key| plain_column(key) == Some(slot.column()))?;
        Some(slot.renamed(plain_column(keys[key])?))
    };
    let mut key_filters: Vec<_> = all.key_filters.iter().filter_map(pass).collect();
    key_filters.drain(..key_filters.len().saturating_sub(MOST_KEY_FILTERS));
    Demand {
        columns: ids(side).filter(|id| all.columns.contains(*id)).map(str::to_owned).collect(),
        key_filters,
        sequence: Sequence::Partitions,
    }
}

/// A slot for the column that a key is, or widens.
fn slot_for(key: &Expr, side: &ByName) -> Option<KeyFilterSlot> {
    let field = |expr| Some(Arc::clone(&side.schema.fields()[side.find(plain_column(expr)?)?]));
    let field = match key {
        Expr::Cast(cast) if cast.field.data_type().is_signed_integer() => {
            field(&cast.expr).filter(|field| field.data_type().is_signed_integer())?
        }
        _ => field(key)?,
    };
    let data_type = field.data_type();
    let is_plain = data_type.is_signed_integer()
        || matches!(data_type, DataType::Date32 | DataType::Decimal128(..) | DataType::BinaryView);
    is_plain.then(|| KeyFilterSlot::new(field))
}

struct Sides<'s> {
    build: ByName<'s>,
    probe: ByName<'s>,
}

impl Sides<'_> {
    fn sources(&self, schema: &Schema) -> Vec<Source> {
        let source = |name: &str| match (self.build.find(name), self.probe.find(name)) {
            (Some(column), _) => Source::Build(column),
            (None, Some(column)) => Source::Probe(column),
            (None, None) => Source::Mark,
        };
        schema.fields().iter().map(|field| source(field.name())).collect()
    }

    fn residual(&self, filter: &Expr) -> Result<Residual> {
        let names = used([filter]);
        let fields = self.build.schema.fields().iter().chain(self.probe.schema.fields());
        let fields = fields.filter(|field| names.contains(field.name()));
        let schema = Arc::new(Schema::new(fields.cloned().collect::<Vec<_>>()));
        let predicate = expr::compile(filter, &ByName::new(&schema))?;
        Ok(Residual { predicate, columns: self.sources(&schema), schema })
    }
}

fn details(join: &df::Join) -> String {
    let equals = if join.null_equality == NullEquality::NullEqualsNull { "<=>" } else { "=" };
    let keys = join.on.iter().map(|(left, right)| format!("{} {equals} {}", expr::label(left), expr::label(right)));
    match keys.chain(join.filter.iter().map(expr::label)).collect::<Vec<_>>() {
        conditions if conditions.is_empty() => join.join_type.to_string(),
        conditions => format!("{} on {}", join.join_type, conditions.join(" and ")),
    }
}

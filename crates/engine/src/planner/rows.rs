//! Planning the steps that keep their input's partitions, and the leaves that aren't tables.

use std::sync::Arc;

use arrow::array::{RecordBatch, new_empty_array};
use arrow::datatypes::Schema;
use datafusion::common::{ScalarValue, not_impl_err};
use datafusion::error::Result;
use datafusion::logical_expr::{self as df, Expr, LogicalPlan};
use skep_analyzer::plan::build::{id_of, value_of};
use skep_analyzer::plan::{self as logical, ByName};

use super::window::rank_limit;
use super::{Demand, Planner, Sequence, above, filters_below, plain_column};
use crate::basic::{Filter, Project, Replay, Union, Unnest, Values};
use crate::batches::batch_of;
use crate::filter::RowFilter;
use crate::operator::{Plan, node, partitions};
use crate::remote::Received;
use crate::{expr, to_datafusion};

pub fn empty(empty: &df::EmptyRelation) -> Result<Plan> {
    let (schema, rows) = (empty.schema.inner(), usize::from(empty.produce_one_row));
    let columns = schema.fields().iter().map(|field| arrow::array::new_null_array(field.data_type(), rows));
    Ok(constant(batch_of(schema, columns.collect(), rows)?))
}

pub fn values(values: &df::Values) -> Result<Plan> {
    let nothing = batch_of(&Arc::new(Schema::empty()), Vec::new(), 1)?;
    let value = |cell: &Expr| match value_of(cell) {
        Expr::Literal(value, _) => Ok(value.clone()),
        other => ScalarValue::try_from_array(
            &expr::evaluate(&expr::compile(other, &ByName::new(nothing.schema_ref()))?, &nothing)?,
            0,
        ),
    };
    let mut columns = Vec::new();
    for (position, field) in values.schema.fields().iter().enumerate() {
        let cells = values.values.iter().map(|row| value(&row[position])).collect::<Result<Vec<_>>>()?;
        columns.push(match field.data_type() {
            data_type if cells.is_empty() => new_empty_array(data_type),
            // Building nested columns from scalars would rename their fields.
            data_type if data_type.is_nested() => {
                let cells = cells.iter().map(ScalarValue::to_array).collect::<Result<Vec<_>>>()?;
                arrow::compute::concat(&cells.iter().map(AsRef::as_ref).collect::<Vec<_>>())?
            }
            _ => ScalarValue::iter_to_array(cells)?,
        });
    }
    Ok(constant(batch_of(values.schema.inner(), columns, values.values.len())?))
}

fn constant(batch: RecordBatch) -> Plan {
    let schema = batch.schema();
    node(Values(batch), Vec::new(), schema, 1)
}

impl Planner<'_> {
    pub(super) fn projection(&self, projection: &df::Projection, demand: &Demand) -> Result<Plan> {
        let positions = demand.positions(projection.schema.inner());
        let outputs = || positions.iter().map(|position| &projection.expr[*position]);
        let key_filters = filters_below(&demand.key_filters, &projection.expr);
        let below = Demand { key_filters, sequence: demand.sequence, ..Demand::reading(outputs()) };
        let input = self.plan(&projection.input, &below)?;
        let computed: Vec<_> = outputs().filter(|output| plain_column(output) != Some(id_of(output))).collect();
        if computed.is_empty() && input.schema().fields().len() == positions.len() {
            return Ok(input);
        }
        let outputs = expr::compile_all(outputs().map(value_of), &input.schema())?;
        let schema = Arc::new(projection.schema.inner().project(&positions)?);
        Ok(above(Project { outputs, details: expr::labels(computed) }, input, schema))
    }

    pub(super) fn filter(&self, filter: &df::Filter, demand: &Demand) -> Result<Plan> {
        let sequence = demand.sequence.min(Sequence::Sorted);
        let below = Demand { sequence, ..demand.and_reading([&filter.predicate]) };
        let input = match filter.input.as_ref() {
            LogicalPlan::Window(window) => self.window(window, &below, rank_limit(&filter.predicate, window))?,
            input => self.plan(input, &below)?,
        };
        let filter = RowFilter::new(std::slice::from_ref(&filter.predicate), &[], &input.schema())?;
        filtered(filter, input, demand)
    }

    pub(super) fn union(&self, union: &df::Union, demand: &Demand) -> Result<Plan> {
        let schema = Arc::new(union.schema.inner().project(&demand.positions(union.schema.inner()))?);
        let branches = union.inputs.iter().map(|branch| self.plan_exactly(branch, &schema, demand.clone()));
        let branches = branches.collect::<Result<Vec<_>>>()?;
        let count = branches.iter().map(partitions).max().unwrap_or(1);
        let all =
            branches.iter().enumerate().flat_map(|(input, plan)| (0..partitions(plan)).map(move |at| (input, at)));
        let mut sources = vec![Vec::new(); count];
        all.enumerate().for_each(|(turn, source)| sources[turn % count].push(source));
        Ok(node(Union { sources }, branches, schema, count))
    }

    pub(super) fn unnest(&self, unnest: &df::Unnest, demand: &Demand) -> Result<Plan> {
        let ([list], []) = (unnest.exec_columns.as_slice(), unnest.struct_type_columns.as_slice()) else {
            return not_impl_err!("unnesting anything but one list");
        };
        let mut below = Demand { sequence: demand.sequence.min(Sequence::Sorted), ..demand.clone() };
        below.columns.insert(list.name.clone());
        below.key_filters.retain(|slot| slot.column() != list.name);
        let input = self.plan(&unnest.input, &below)?;
        let (from, to) = (input.schema(), unnest.schema.inner().project(&demand.positions(unnest.schema.inner()))?);
        let from = ByName::new(&from);
        let operator = Unnest {
            list: from.position(&list.name)?,
            outer: unnest.options.expand_empty_as_null(),
            output: to.fields().iter().map(|field| from.position(field.name())).collect::<Result<_>>()?,
        };
        Ok(above(operator, input, Arc::new(to)))
    }

    pub(super) fn shared(&self, shared: &logical::Shared, demand: &Demand) -> Result<Plan> {
        let known = self.shared.borrow().get(&shared.id).cloned();
        let input = known.map_or_else(|| self.plan_all(&shared.input, Sequence::Partitions), Ok)?;
        self.shared.borrow_mut().insert(shared.id, Arc::clone(&input));
        let output = demand.positions(shared.schema.inner());
        let schema = Arc::new(shared.schema.inner().project(&output)?);
        let replay = Replay::new(&self.context.shared, shared.id, output, partitions(&input));
        let replay = above(replay, input, Arc::clone(&schema));
        filtered(RowFilter::new(&[], &demand.key_filters, &schema)?, replay, demand)
    }

    pub(super) fn received(&self, received: &Received, demand: &Demand) -> Result<Plan> {
        let threads = if received.in_order { 1 } else { self.context.threads() };
        let rows = received.plan(self.sources.received(received), threads);
        filtered(RowFilter::new(&[], &demand.key_filters, &rows.schema())?, rows, demand)
    }

    pub(super) fn transform(&self, transform: &logical::Transform, demand: &Demand) -> Result<Plan> {
        let input = self.plan_all(&transform.input, demand.sequence.min(Sequence::Sorted))?;
        let script = self.scripts.operator(transform).map_err(to_datafusion)?;
        Ok(above(script, input, Arc::clone(transform.schema.inner())))
    }
}

fn filtered(filter: RowFilter, input: Plan, demand: &Demand) -> Result<Plan> {
    if filter.is_empty() {
        return Ok(input);
    }
    let output = demand.positions(&input.schema());
    let schema = Arc::new(input.schema().project(&output)?);
    Ok(above(Filter { filter, output }, input, schema))
}

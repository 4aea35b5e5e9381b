//! The one place where a reducer becomes a DataFusion aggregate: by groups, over all rows, or over a moving frame.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, BooleanArray};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::compute::filter;
use arrow::datatypes::{DataType, Field, FieldRef};
use datafusion_common::{Result, ScalarValue};
use datafusion_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion_expr::utils::AggregateOrderSensitivity;
use datafusion_expr::{Accumulator, AggregateUDF, AggregateUDFImpl, EmitTo, GroupsAccumulator, Signature, Volatility};

use super::distinct::Distinct;
use super::sliding::Sliding;
use super::{Reducer, Reducers};
use crate::framework::{Identity, Recipe, to_datafusion};

pub(super) fn function(identity: Identity, recipe: Arc<Recipe>, reducers: Reducers) -> Arc<AggregateUDF> {
    let signature = Signature::user_defined(Volatility::Immutable);
    Arc::new(AggregateUDF::new_from_impl(HiveAggregate { identity, recipe, signature, reducers }))
}

pub(crate) struct HiveAggregate {
    pub identity: Identity,
    pub recipe: Arc<Recipe>,
    signature: Signature,
    reducers: Reducers,
}

impl HiveAggregate {
    pub fn of(function: &AggregateUDF) -> Option<&Self> {
        function.inner().downcast_ref()
    }

    fn start(&self, distinct: bool) -> Grouped {
        if !distinct {
            return Grouped::new(self.reducers.clone());
        }
        let empty = Distinct::new(&self.identity.parameters, self.reducers.clone());
        Grouped::new(Arc::new(move || Box::new(empty.clone())))
    }
}

impl AggregateUDFImpl for HiveAggregate {
    fn name(&self) -> &str {
        &self.identity.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn coerce_types(&self, types: &[DataType]) -> Result<Vec<DataType>> {
        Ok(types.to_vec())
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(self.identity.result.arrow())
    }

    fn state_fields(&self, args: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        let columns = self.start(args.is_distinct).state(EmitTo::All)?;
        let field = |(index, column): (usize, &ArrayRef)| {
            Arc::new(Field::new(format!("{}[{index}]", args.name), column.data_type().clone(), true))
        };
        Ok(columns.iter().enumerate().map(field).collect())
    }

    fn accumulator(&self, args: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        Ok(Box::new(Whole::new(self.start(args.is_distinct))))
    }

    fn groups_accumulator_supported(&self, _: AccumulatorArgs) -> bool {
        true
    }

    fn create_groups_accumulator(&self, args: AccumulatorArgs) -> Result<Box<dyn GroupsAccumulator>> {
        Ok(Box::new(self.start(args.is_distinct)))
    }

    fn create_sliding_accumulator(&self, args: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        Ok(Box::new(Sliding::new(Whole::new(self.start(args.is_distinct)))))
    }

    fn order_sensitivity(&self) -> AggregateOrderSensitivity {
        AggregateOrderSensitivity::Insensitive
    }

    fn default_value(&self, _: &DataType) -> Result<ScalarValue> {
        Whole::new(self.start(false)).evaluate()
    }
}

struct Grouped {
    reducers: Reducers,
    reducer: Box<dyn Reducer>,
    groups: usize,
}

impl Grouped {
    fn new(reducers: Reducers) -> Self {
        Self { reducer: reducers(), reducers, groups: 0 }
    }

    fn grow(&mut self, groups: usize) {
        self.groups = groups;
        self.reducer.grow(groups);
    }

    /// The rows that count, unless all do.
    fn wanted(&self, args: &[ArrayRef], chosen: Option<&BooleanArray>) -> Option<BooleanBuffer> {
        let mut wanted = chosen
            .and_then(|chosen| NullBuffer::union(Some(&NullBuffer::new(chosen.values().clone())), chosen.nulls()));
        for arg in args.iter().filter(|_| !self.reducer.takes_nulls()) {
            wanted = NullBuffer::union(wanted.as_ref(), arg.logical_nulls().as_ref());
        }
        wanted.filter(|wanted| wanted.null_count() > 0).map(NullBuffer::into_inner)
    }

    fn emit<T>(&mut self, to: EmitTo, read: fn(&mut dyn Reducer, usize) -> skep_base::Result<T>) -> Result<T> {
        let count = if let EmitTo::First(count) = to { count } else { self.groups };
        let output = read(self.reducer.as_mut(), count).map_err(to_datafusion)?;
        self.groups -= count;
        if self.groups == 0 {
            self.reducer = (self.reducers)();
        } else {
            self.reducer.forget(count).map_err(to_datafusion)?;
        }
        Ok(output)
    }
}

fn keep_rows(args: &[ArrayRef], wanted: BooleanBuffer) -> Result<Vec<ArrayRef>> {
    let wanted = BooleanArray::new(wanted, None);
    args.iter().map(|arg| Ok(filter(arg, &wanted)?)).collect()
}

impl GroupsAccumulator for Grouped {
    fn update_batch(
        &mut self,
        args: &[ArrayRef],
        groups: &[usize],
        chosen: Option<&BooleanArray>,
        total: usize,
    ) -> Result<()> {
        self.grow(total);
        let Some(wanted) = self.wanted(args, chosen) else {
            return self.reducer.update(args, groups).map_err(to_datafusion);
        };
        let groups: Vec<_> = wanted.set_indices().map(|row| groups[row]).collect();
        self.reducer.update(&keep_rows(args, wanted)?, &groups).map_err(to_datafusion)
    }

    fn merge_batch(&mut self, states: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.grow(total);
        self.reducer.merge(states, groups).map_err(to_datafusion)
    }

    fn evaluate(&mut self, to: EmitTo) -> Result<ArrayRef> {
        self.emit(to, |reducer, groups| reducer.finish(groups))
    }

    fn state(&mut self, to: EmitTo) -> Result<Vec<ArrayRef>> {
        self.emit(to, |reducer, groups| reducer.state(groups))
    }

    fn convert_to_state(&self, args: &[ArrayRef], chosen: Option<&BooleanArray>) -> Result<Vec<ArrayRef>> {
        let rows = args[0].len();
        let mut singles = Self::new(self.reducers.clone());
        singles.update_batch(args, &(0..rows).collect::<Vec<_>>(), chosen, rows)?;
        singles.state(EmitTo::All)
    }

    fn size(&self) -> usize {
        self.reducer.size()
    }
}

/// All rows as one group.
pub(super) struct Whole {
    grouped: Grouped,
    zeros: Vec<usize>,
}

impl Whole {
    fn new(mut grouped: Grouped) -> Self {
        grouped.grow(1);
        Self { grouped, zeros: Vec::new() }
    }

    /// The same aggregate, before any rows.
    pub fn emptied(&self) -> Self {
        Self::new(Grouped::new(self.grouped.reducers.clone()))
    }

    /// Takes rows out, and tells whether the reducer could.
    pub fn retract(&mut self, args: &[ArrayRef]) -> Result<bool> {
        let args =
            self.grouped.wanted(args, None).map_or_else(|| Ok(args.to_vec()), |wanted| keep_rows(args, wanted))?;
        Ok(self.grouped.reducer.retract(&args))
    }

    pub fn state_size(&self) -> usize {
        self.grouped.size()
    }

    /// What `merge_batch` takes.
    pub fn saved(&mut self) -> Result<Vec<ArrayRef>> {
        self.grouped.reducer.state(1).map_err(to_datafusion)
    }
}

impl Accumulator for Whole {
    fn update_batch(&mut self, args: &[ArrayRef]) -> Result<()> {
        self.zeros.resize(args[0].len(), 0);
        self.grouped.update_batch(args, &self.zeros, None, 1)
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        self.zeros.resize(states[0].len(), 0);
        self.grouped.merge_batch(states, &self.zeros, 1)
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        ScalarValue::try_from_array(&self.grouped.reducer.finish(1).map_err(to_datafusion)?, 0)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        self.saved()?.iter().map(|column| ScalarValue::try_from_array(column, 0)).collect()
    }

    fn size(&self) -> usize {
        self.grouped.size() + size_of_val(self.zeros.as_slice())
    }
}

impl fmt::Debug for Whole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Whole")
    }
}

impl fmt::Debug for HiveAggregate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.identity.fmt(f)
    }
}

impl PartialEq for HiveAggregate {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Eq for HiveAggregate {}

impl Hash for HiveAggregate {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity.hash(state);
    }
}

//! An aggregate in steps: one turns rows into a state for each group, and another merges such states.
//!
//! A state is an ordinary struct column, so joins and shuffles can carry it. A NULL state stands for a row of NULLs.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, StructArray, new_null_array};
use arrow::compute::{filter, is_not_null};
use arrow::datatypes::{DataType, Field, FieldRef, Fields, Schema};
use datafusion_common::{Result, ScalarValue, internal_err};
use datafusion_expr::expr::AggregateFunction;
use datafusion_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, EmitTo, Expr, GroupsAccumulator, Signature, Volatility,
};
use datafusion_physical_expr::aggregate::{AggregateExprBuilder, AggregateFunctionExpr};
use datafusion_physical_expr::expressions::Column;

use crate::framework::internal;

/// Cuts a call, whose arguments have these types, in two. The second step reads the first one's result from `state`.
pub fn split_aggregate(
    call: &AggregateFunction,
    arguments: Vec<DataType>,
    state: Expr,
) -> skep_base::Result<[Expr; 2]> {
    let whole = Stepped::of(&call.func).map_or_else(
        || Step {
            function: call.func.clone(),
            distinct: call.params.distinct,
            arguments,
            takes_states: false,
            gives_states: false,
        },
        |stepped| stepped.step.clone(),
    );
    let mut first = call.clone();
    first.func = Step { gives_states: true, ..whole.clone() }.into_function()?;
    first.params.distinct = false;
    let second = Step { takes_states: true, ..whole }.into_function()?;
    Ok([first, AggregateFunction::new_udf(second, vec![state], false, None, Vec::new(), None)]
        .map(Expr::AggregateFunction))
}

/// Whether the call gives a state, so that it doesn't matter if a group comes out in several rows.
pub fn gives_states(call: &AggregateFunction) -> bool {
    Stepped::of(&call.func).is_some_and(|stepped| stepped.step.gives_states)
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Step {
    pub function: Arc<AggregateUDF>,
    pub distinct: bool,
    /// Those of `function`.
    pub arguments: Vec<DataType>,
    pub takes_states: bool,
    pub gives_states: bool,
}

impl Step {
    pub fn into_function(self) -> skep_base::Result<Arc<AggregateUDF>> {
        let states = self.bind().and_then(|whole| whole.state_fields()).map_err(internal)?;
        let field =
            |(position, state): (usize, &FieldRef)| Field::new(position.to_string(), state.data_type().clone(), true);
        let suffix = if self.takes_states { "merge" } else { "state" };
        Ok(Arc::new(AggregateUDF::new_from_impl(Stepped {
            name: format!("{}_{}{suffix}", self.function.name(), if self.distinct { "distinct_" } else { "" }),
            signature: Signature::user_defined(Volatility::Immutable),
            states: states.iter().enumerate().map(field).collect(),
            step: self,
        })))
    }

    fn bind(&self) -> Result<AggregateFunctionExpr> {
        let schema = Schema::new(Fields::from_iter(self.arguments.iter().map(|ty| Field::new("", ty.clone(), true))));
        let columns = (0..self.arguments.len()).map(|position| Arc::new(Column::new("", position)) as _).collect();
        let builder = AggregateExprBuilder::new(self.function.clone(), columns).alias(self.function.name());
        builder.schema(Arc::new(schema)).with_distinct(self.distinct).build()
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stepped {
    pub step: Step,
    name: String,
    signature: Signature,
    states: Fields,
}

impl Stepped {
    pub fn of(function: &AggregateUDF) -> Option<&Self> {
        function.inner().downcast_ref()
    }

    fn around<T>(&self, whole: T) -> Running<T> {
        let gives = self.step.gives_states.then(|| self.states.clone());
        Running { whole, step: self.step.clone(), gives }
    }
}

impl AggregateUDFImpl for Stepped {
    fn name(&self) -> &str {
        &self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn coerce_types(&self, types: &[DataType]) -> Result<Vec<DataType>> {
        Ok(types.to_vec())
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        match self.step.gives_states {
            true => Ok(DataType::Struct(self.states.clone())),
            false => Ok(self.step.bind()?.field().data_type().clone()),
        }
    }

    fn state_fields(&self, _: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        Ok(self.states.to_vec())
    }

    fn accumulator(&self, _: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        Ok(Box::new(self.around(self.step.bind()?.create_accumulator()?)))
    }

    fn groups_accumulator_supported(&self, _: AccumulatorArgs) -> bool {
        self.step.bind().is_ok_and(|whole| whole.groups_accumulator_supported())
    }

    fn create_groups_accumulator(&self, _: AccumulatorArgs) -> Result<Box<dyn GroupsAccumulator>> {
        Ok(Box::new(self.around(self.step.bind()?.create_groups_accumulator()?)))
    }
}

#[derive(Debug)]
struct Running<T> {
    whole: T,
    step: Step,
    /// The fields of the state, if that is the result.
    gives: Option<Fields>,
}

/// The columns of those states that aren't NULL.
fn unpack(states: &ArrayRef) -> Result<Vec<ArrayRef>> {
    let present = if states.null_count() == 0 { states.clone() } else { filter(states, &is_not_null(states)?)? };
    Ok(present.as_struct().columns().to_vec())
}

impl Accumulator for Running<Box<dyn Accumulator>> {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        if self.step.takes_states {
            self.whole.merge_batch(&unpack(&values[0])?)
        } else {
            self.whole.update_batch(values)
        }
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        self.whole.merge_batch(states)
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        let Some(fields) = &self.gives else { return self.whole.evaluate() };
        let columns = self.whole.state()?.iter().map(ScalarValue::to_array).collect::<Result<_>>()?;
        Ok(ScalarValue::Struct(Arc::new(StructArray::try_new(fields.clone(), columns, None)?)))
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        self.whole.state()
    }

    fn size(&self) -> usize {
        self.whole.size()
    }
}

impl GroupsAccumulator for Running<Box<dyn GroupsAccumulator>> {
    fn update_batch(
        &mut self,
        values: &[ArrayRef],
        groups: &[usize],
        chosen: Option<&BooleanArray>,
        total: usize,
    ) -> Result<()> {
        match values[0].nulls().filter(|nulls| nulls.null_count() > 0) {
            _ if !self.step.takes_states => self.whole.update_batch(values, groups, chosen, total),
            None => self.whole.merge_batch(&unpack(&values[0])?, groups, total),
            Some(nulls) => {
                // An accumulator takes every group to have had a row, unless it has seen a NULL.
                let blank: Vec<_> = (!nulls.inner()).set_indices().map(|row| groups[row]).collect();
                let arguments: Vec<_> = self.step.arguments.iter().map(|ty| new_null_array(ty, blank.len())).collect();
                self.whole.update_batch(&arguments, &blank, None, total)?;
                let groups: Vec<_> = nulls.valid_indices().map(|row| groups[row]).collect();
                self.whole.merge_batch(&unpack(&values[0])?, &groups, total)
            }
        }
    }

    fn merge_batch(&mut self, states: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.whole.merge_batch(states, groups, total)
    }

    fn evaluate(&mut self, to: EmitTo) -> Result<ArrayRef> {
        let Some(fields) = &self.gives else { return self.whole.evaluate(to) };
        Ok(Arc::new(StructArray::try_new(fields.clone(), self.whole.state(to)?, None)?))
    }

    fn state(&mut self, to: EmitTo) -> Result<Vec<ArrayRef>> {
        self.whole.state(to)
    }

    fn convert_to_state(&self, _: &[ArrayRef], _: Option<&BooleanArray>) -> Result<Vec<ArrayRef>> {
        internal_err!("skep's groupings never pass rows on as states")
    }

    fn size(&self) -> usize {
        self.whole.size()
    }
}

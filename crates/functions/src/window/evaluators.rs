//! What Hive's window functions need beyond DataFusion's.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::compute::{cast, interleave};
use arrow::datatypes::{DataType, Field, FieldRef};
use datafusion_common::{Result, ScalarValue};
use datafusion_expr::function::{PartitionEvaluatorArgs, WindowUDFFieldArgs};
use datafusion_expr::window_state::WindowAggState;
use datafusion_expr::{PartitionEvaluator, Signature, Volatility, WindowUDF, WindowUDFImpl};

/// One of DataFusion's functions that count rows, giving INT.
pub(super) fn as_int(function: Arc<WindowUDF>) -> Arc<WindowUDF> {
    Arc::new(WindowUDF::new_from_impl(AsInt { name: format!("hive_{}", function.name()), function }))
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct AsInt {
    name: String,
    function: Arc<WindowUDF>,
}

impl WindowUDFImpl for AsInt {
    fn name(&self) -> &str {
        &self.name
    }

    fn signature(&self) -> &Signature {
        self.function.signature()
    }

    fn field(&self, args: WindowUDFFieldArgs) -> Result<FieldRef> {
        Ok(Arc::new(Field::new(args.name(), DataType::Int32, true)))
    }

    fn partition_evaluator(&self, args: PartitionEvaluatorArgs) -> Result<Box<dyn PartitionEvaluator>> {
        Ok(Box::new(IntEvaluator(self.function.partition_evaluator_factory(args)?)))
    }
}

#[derive(Debug)]
struct IntEvaluator(Box<dyn PartitionEvaluator>);

impl PartitionEvaluator for IntEvaluator {
    fn evaluate(&mut self, values: &[ArrayRef], range: &Range<usize>) -> Result<ScalarValue> {
        match self.0.evaluate(values, range)? {
            ScalarValue::UInt64(number) => Ok(ScalarValue::Int32(number.and_then(|number| number.try_into().ok()))),
            other => other.cast_to(&DataType::Int32),
        }
    }

    fn evaluate_all(&mut self, values: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        Ok(cast(&self.0.evaluate_all(values, rows)?, &DataType::Int32)?)
    }

    fn evaluate_all_with_rank(&self, rows: usize, ties: &[Range<usize>]) -> Result<ArrayRef> {
        Ok(cast(&self.0.evaluate_all_with_rank(rows, ties)?, &DataType::Int32)?)
    }

    fn memoize(&mut self, state: &mut WindowAggState) -> Result<()> {
        self.0.memoize(state)
    }

    fn get_range(&self, index: usize, rows: usize) -> Result<Range<usize>> {
        self.0.get_range(index, rows)
    }

    fn is_causal(&self) -> bool {
        self.0.is_causal()
    }

    fn supports_bounded_execution(&self) -> bool {
        self.0.supports_bounded_execution()
    }

    fn include_rank(&self) -> bool {
        self.0.include_rank()
    }
}

/// `lead` and `lag` with a default that depends on the row.
pub(super) fn shift_or_column(offset: i64) -> Arc<WindowUDF> {
    Arc::new(WindowUDF::new_from_impl(Shift { offset, signature: Signature::any(3, Volatility::Immutable) }))
}

pub(crate) fn shift_of(function: &WindowUDF) -> Option<i64> {
    function.inner().downcast_ref::<Shift>().map(|shift| shift.offset)
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Shift {
    offset: i64,
    signature: Signature,
}

impl WindowUDFImpl for Shift {
    fn name(&self) -> &str {
        if self.offset < 0 { "hive_lag" } else { "hive_lead" }
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn field(&self, args: WindowUDFFieldArgs) -> Result<FieldRef> {
        Ok(Arc::new(Field::new(args.name(), args.input_fields()[0].data_type().clone(), true)))
    }

    fn partition_evaluator(&self, _: PartitionEvaluatorArgs) -> Result<Box<dyn PartitionEvaluator>> {
        Ok(Box::new(self.clone()))
    }
}

impl PartitionEvaluator for Shift {
    fn evaluate_all(&mut self, values: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let source = |row: usize| match row.checked_add_signed(self.offset as isize) {
            Some(other) if other < rows => (0, other),
            _ => (1, row),
        };
        Ok(interleave(&[&values[0], &values[2]], &(0..rows).map(source).collect::<Vec<_>>())?)
    }
}

//! Rows that stand for many. A last column says for how many, so a footer can give two in place of a whole file.

use std::sync::Arc;

use arrow::array::{ArrayRef, Decimal128Array, Int64Array, RecordBatch};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::error::Result;
use skep_formats::{Bounds, Value};
use skep_types::HiveType;

use crate::batches::batch_of;

/// Writers cut strings short, leave NaN out and round timestamps, so the bounds of those need not occur.
pub fn has_exact_bounds(ty: &HiveType) -> bool {
    ty.is_integer() || ty.is_decimal() || *ty == HiveType::Date
}

pub fn with_weights(schema: &Schema) -> SchemaRef {
    let weights = Arc::new(Field::new("rows", DataType::Int64, false));
    Arc::new(Schema::new(Vec::from_iter(schema.fields().iter().cloned().chain([weights]))))
}

/// The least and the greatest value, if both are known.
pub fn extremes(bounds: &Bounds, ty: &DataType) -> Option<ArrayRef> {
    let digits = match (&bounds.min, &bounds.max) {
        _ if bounds.only_nulls => return Some(arrow::array::new_null_array(ty, 2)),
        (Some(Value::Int(min)), Some(Value::Int(max))) => [*min, *max],
        _ => return None,
    };
    let values: ArrayRef = match ty {
        DataType::Decimal128(precision, _) => {
            let values = Decimal128Array::from_iter_values(digits).null_if_overflow_precision(*precision);
            Arc::new(values.with_data_type(ty.clone()))
        }
        _ => cast(&Int64Array::from_iter(digits.map(|it| i64::try_from(it).ok())), ty).ok()?,
    };
    (values.null_count() == 0).then_some(values)
}

pub fn weigh(rows: &RecordBatch, weights: Int64Array, schema: &SchemaRef) -> Result<RecordBatch> {
    batch_of(schema, [rows.columns(), &[Arc::new(weights)]].concat(), rows.num_rows())
}

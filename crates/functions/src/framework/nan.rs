//! The one NaN. The processor makes negative ones too, which Arrow would sort before every number.

use std::sync::Arc;

use arrow::array::{ArrayRef, ArrowPrimitiveType, AsArray};
use arrow::datatypes::{DataType, Float32Type, Float64Type};

/// The column with Java's NaN in place of any other.
pub(crate) fn with_one_nan(array: ArrayRef) -> ArrayRef {
    match array.data_type() {
        DataType::Float32 => replace::<Float32Type>(array, f32::is_nan, f32::NAN),
        DataType::Float64 => replace::<Float64Type>(array, f64::is_nan, f64::NAN),
        _ => array,
    }
}

fn replace<T: ArrowPrimitiveType>(array: ArrayRef, is_nan: impl Fn(T::Native) -> bool, nan: T::Native) -> ArrayRef {
    let numbers = array.as_primitive::<T>();
    // Without an early exit, the search takes many values at a step.
    if !numbers.values().iter().fold(false, |found, x| found | is_nan(*x)) {
        return array;
    }
    Arc::new(numbers.unary::<_, T>(|x| if is_nan(x) { nan } else { x }))
}

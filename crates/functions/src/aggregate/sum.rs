//! Sums and averages of decimals and doubles.

use std::sync::Arc;

use arrow::array::{ArrayRef, ArrowPrimitiveType, AsArray, Float64Array, Int64Array, PrimitiveArray};
use arrow::datatypes::{Decimal128Type, Float64Type, Int64Type, i256};
use datafusion_functions_aggregate::sum::sum_udaf;
use skep_base::Result;
use skep_types::{HiveType, MAX_PRECISION, layout, parse, text};

use super::{Aggregate, AggregateCall, Reducer, forget_first};
use crate::framework::with_one_nan;

pub(super) fn sum(call: &mut AggregateCall) -> Result<Aggregate> {
    call.arity(1..=1)?;
    match *call.ty(0) {
        ref ty if ty.is_integer() => {
            call.cast(0, &HiveType::BigInt)?;
            Ok(Aggregate::Native(sum_udaf(), HiveType::BigInt))
        }
        HiveType::Decimal { precision, scale } => {
            Ok(decimal((precision + 10).min(MAX_PRECISION), scale, |sum, _| Some(sum)))
        }
        ref ty if ty.is_string() => {
            // Text that is no number adds nothing, but keeps the sum from being NULL.
            call.combine("addend", |call| call.map(|text: &[u8]| parse::double(text::trim(text)).unwrap_or(0.0)))?;
            double(call, |sum, _| sum)
        }
        _ => double(call, |sum, _| sum),
    }
}

pub(super) fn average(call: &mut AggregateCall) -> Result<Aggregate> {
    call.arity(1..=1)?;
    let HiveType::Decimal { precision, scale } = *call.ty(0) else {
        return double(call, |sum, count| sum / count as f64);
    };
    let whole_digits = precision - scale;
    let result_scale = (scale + 4).min(MAX_PRECISION - whole_digits);
    let shift = 10i128.pow((result_scale - scale).into());
    Ok(decimal(whole_digits + result_scale, result_scale, move |sum, count| {
        // Half is added away from zero before the division cuts towards it.
        let half = i128::from(count / 2) * sum.signum();
        match sum.checked_mul(shift).and_then(|shifted| shifted.checked_add(half)) {
            Some(dividend) => Some(dividend / i128::from(count)),
            None => {
                let wide = i256::from_i128;
                ((wide(sum) * wide(shift) + wide(half)) / wide(count.into())).to_i128()
            }
        }
    }))
}

fn double(call: &mut AggregateCall, result: fn(f64, i64) -> f64) -> Result<Aggregate> {
    call.number(0)?;
    let totals = Totals::<Float64Type>::new(move |sums, counts| {
        let results = sums.iter().zip(counts).map(|(&sum, &count)| (count > 0).then(|| result(sum, count)));
        with_one_nan(Arc::new(results.collect::<Float64Array>()))
    });
    Ok(Aggregate::new(HiveType::Double, totals))
}

fn decimal(precision: u8, scale: u8, result: impl Fn(i128, i64) -> Option<i128> + Send + Sync + 'static) -> Aggregate {
    let ty = HiveType::decimal(precision, scale);
    let limit = 10u128.pow(precision.into());
    let totals = Totals::<Decimal128Type>::new(move |sums, counts| {
        let results = sums.iter().zip(counts).map(|(&sum, &count)| {
            (count > 0).then(|| result(sum, count)).flatten().filter(|digits| digits.unsigned_abs() < limit)
        });
        layout::decimals(results.collect(), &HiveType::decimal(precision, scale))
    });
    Aggregate::new(ty, totals)
}

trait Addend: Copy {
    /// The sum, and whether it overflowed.
    fn plus(self, other: Self) -> (Self, bool);
    /// The difference, if it undoes the addition.
    fn minus(self, other: Self) -> Option<Self>;
}

impl Addend for i128 {
    #[inline]
    fn plus(self, other: Self) -> (Self, bool) {
        self.overflowing_add(other)
    }

    fn minus(self, other: Self) -> Option<Self> {
        self.checked_sub(other)
    }
}

impl Addend for f64 {
    #[inline]
    fn plus(self, other: Self) -> (Self, bool) {
        (self + other, false)
    }

    /// Taking out a value that dwarfs the rest would leave mostly rounding error.
    fn minus(self, other: Self) -> Option<Self> {
        Some(self - other).filter(|rest| rest.is_finite() && other.abs() <= rest.abs() * 1024.0)
    }
}

/// The count of a group whose sum has overflowed. No number of rows brings it back above zero.
const OVERFLOWED: i64 = i64::MIN;

type Finisher<N> = dyn Fn(&[N], &[i64]) -> ArrayRef + Send + Sync;

/// A sum and a count for each group.
struct Totals<T: ArrowPrimitiveType> {
    sums: Vec<T::Native>,
    counts: Vec<i64>,
    finisher: Arc<Finisher<T::Native>>,
}

impl<T: ArrowPrimitiveType> Totals<T> {
    fn new(finisher: impl Fn(&[T::Native], &[i64]) -> ArrayRef + Send + Sync + 'static) -> Self {
        Self { sums: Vec::new(), counts: Vec::new(), finisher: Arc::new(finisher) }
    }
}

impl<T: ArrowPrimitiveType> Clone for Totals<T> {
    fn clone(&self) -> Self {
        Self { sums: self.sums.clone(), counts: self.counts.clone(), finisher: self.finisher.clone() }
    }
}

impl<T: ArrowPrimitiveType<Native: Addend>> Reducer for Totals<T> {
    fn grow(&mut self, groups: usize) {
        self.sums.resize(groups, T::Native::default());
        self.counts.resize(groups, 0);
    }

    fn update(&mut self, args: &[ArrayRef], groups: &[usize]) -> Result<()> {
        let sums = self.sums.as_mut_slice();
        let counts = &mut self.counts[..sums.len()];
        for (&value, &group) in args[0].as_primitive::<T>().values().iter().zip(groups) {
            let (sum, overflowed) = sums[group].plus(value);
            sums[group] = sum;
            counts[group] = if overflowed { OVERFLOWED } else { counts[group] + 1 };
        }
        Ok(())
    }

    fn merge(&mut self, states: &[ArrayRef], groups: &[usize]) -> Result<()> {
        let (sums, counts) = (states[0].as_primitive::<T>().values(), states[1].as_primitive::<Int64Type>().values());
        for ((&value, &count), &group) in sums.iter().zip(counts).zip(groups) {
            let (sum, overflowed) = self.sums[group].plus(value);
            self.sums[group] = sum;
            self.counts[group] = if overflowed || count < 0 { OVERFLOWED } else { self.counts[group] + count };
        }
        Ok(())
    }

    fn state(&mut self, groups: usize) -> Result<Vec<ArrayRef>> {
        let sums = PrimitiveArray::<T>::new(self.sums[..groups].to_vec().into(), None);
        Ok(vec![Arc::new(sums), Arc::new(Int64Array::from(self.counts[..groups].to_vec()))])
    }

    fn finish(&mut self, groups: usize) -> Result<ArrayRef> {
        Ok((self.finisher)(&self.sums[..groups], &self.counts[..groups]))
    }

    fn forget(&mut self, groups: usize) -> Result<()> {
        forget_first(&mut self.sums, groups);
        forget_first(&mut self.counts, groups);
        Ok(())
    }

    fn size(&self) -> usize {
        self.sums.capacity() * (size_of::<T::Native>() + size_of::<i64>())
    }

    fn retract(&mut self, args: &[ArrayRef]) -> bool {
        let values = args[0].as_primitive::<T>().values();
        let rest = values.iter().try_fold(self.sums[0], |sum, &value| sum.minus(value));
        let Some(rest) = rest.filter(|_| self.counts[0] >= 0) else { return false };
        self.sums[0] = rest;
        self.counts[0] -= values.len() as i64;
        true
    }
}

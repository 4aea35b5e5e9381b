//! Random numbers. With a seed they are those of `java.util.Random`.

use std::sync::Arc;

use arrow::array::{Array, AsArray, Float64Array};
use arrow::datatypes::Int64Type;
use parking_lot::Mutex;
use skep_base::Result;
use skep_types::HiveType;

use crate::framework::{Call, Registry, Typed};

pub(super) fn register(r: &mut Registry) {
    r.function("rand", "_FUNC_([seed]) - a random DOUBLE from 0 up to 1; a seed gives the same sequence each time")
        .class("UDFRand")
        .example("_FUNC_(3)", "0.731057369148862")
        .bind(rand);
}

fn rand(mut call: Call) -> Result<Typed> {
    call.arity(0..=1)?;
    if call.args.is_empty() {
        return call.volatile().kernel(HiveType::Double, |batch| {
            let mut random = fastrand::Rng::new();
            Ok(Arc::new(Float64Array::from_iter_values((0..batch.rows).map(|_| random.f64()))))
        });
    }
    call.coerce(0, &HiveType::BigInt)?;
    let sequence = Mutex::new(None);
    call.volatile().kernel(HiveType::Double, move |batch| {
        // As in Hive, only the first row's seed counts.
        let seeds = batch.columns[0].array.as_primitive::<Int64Type>();
        let mut sequence = sequence.lock();
        let random =
            sequence.get_or_insert_with(|| JavaRandom::new(if seeds.is_valid(0) { seeds.value(0) } else { 0 }));
        Ok(Arc::new(Float64Array::from_iter_values((0..batch.rows).map(|_| random.double()))))
    })
}

/// A linear congruential generator of 48 bits.
#[derive(Clone)]
pub(crate) struct JavaRandom(u64);

impl JavaRandom {
    const MULTIPLIER: u64 = 0x5_DEEC_E66D;

    pub fn new(seed: i64) -> Self {
        Self(seed as u64 ^ Self::MULTIPLIER)
    }

    fn bits(&mut self, count: u32) -> u64 {
        self.0 = self.0.wrapping_mul(Self::MULTIPLIER).wrapping_add(11) % (1 << 48);
        self.0 >> (48 - count)
    }

    pub fn double(&mut self) -> f64 {
        (self.bits(26) << 27 | self.bits(27)) as f64 / (1u64 << 53) as f64
    }
}

//! Mathematical functions.

mod elementary;
mod integers;
mod random;
mod rounding;

pub(crate) use random::JavaRandom;
pub(crate) use rounding::truncate;

use crate::framework::Registry;

pub(crate) fn register(r: &mut Registry) {
    elementary::register(r);
    rounding::register(r);
    integers::register(r);
    random::register(r);
}

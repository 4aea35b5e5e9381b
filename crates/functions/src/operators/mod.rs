//! Operators, casts and conditional expressions.

mod arithmetic;
mod compare;
mod conditional;
mod convert;
mod decimal;
mod keys;
mod logic;
mod membership;
mod temporal;

pub use compare::comparable;
pub(crate) use compare::saturate;
pub(crate) use convert::convert;
pub use convert::{cast, cast_format, explicit_cast};
pub(crate) use keys::canonical;
pub use keys::key;
pub(crate) use membership::between_at_once;

use crate::framework::Registry;

pub(crate) fn register(r: &mut Registry) {
    arithmetic::register(r);
    compare::register(r);
    logic::register(r);
    membership::register(r);
    conditional::register(r);
    convert::register(r);
}

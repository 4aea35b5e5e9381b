//! Schema evolution: from the type that a file holds to the type that its table has now.

use arrow::array::{Array, ArrayRef};
use skep_base::{Error, Result};
use skep_types::cast::{CastOptions, can_cast, cast};
use skep_types::{HiveType, layout};

/// A cast that also lets structs and unions gain or lose members at their ends.
#[derive(Clone, Debug)]
pub struct Conversion {
    from: HiveType,
    to: HiveType,
    casts: CastOptions,
}

impl Conversion {
    pub fn new(from: &HiveType, to: &HiveType, casts: &CastOptions) -> Result<Self> {
        if !convertible(from, to) {
            return Err(Error::execution(format_args!("the file holds {from}, which can't be read as {to}")));
        }
        Ok(Self { from: from.clone(), to: to.clone(), casts: casts.clone() })
    }

    pub fn apply(&self, array: &ArrayRef) -> Result<ArrayRef> {
        self.convert(array, &self.from, &self.to)
    }

    fn convert(&self, array: &ArrayRef, from: &HiveType, to: &HiveType) -> Result<ArrayRef> {
        if from == to {
            return Ok(array.clone());
        } else if *from == HiveType::Timestamp && to.is_numeric() {
            // Hive goes by way of seconds here, so that small integers wrap around and decimals lose digits.
            let by = if to.is_integer() { HiveType::BigInt } else { HiveType::Double };
            return cast(&cast(array, from, &by, &self.casts)?, &by, to, &self.casts);
        } else if !from.is_complex() {
            return cast(array, from, to, &self.casts);
        }
        let (stored, stored_types) = (layout::members(array, from), from.children());
        let member = |(index, to): (usize, &HiveType)| match stored.get(index) {
            Some(member) => self.convert(member, stored_types[index], to),
            None => Ok(to.null_array(array.len())),
        };
        let members = to.children().into_iter().enumerate().map(member).collect::<Result<_>>()?;
        Ok(layout::with_members(array, to, members))
    }
}

fn convertible(from: &HiveType, to: &HiveType) -> bool {
    if !from.is_complex() {
        return can_cast(from, to);
    }
    from.base_name() == to.base_name() && from.children().into_iter().zip(to.children()).all(|(a, b)| convertible(a, b))
}

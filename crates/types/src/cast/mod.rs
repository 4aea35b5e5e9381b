//! Converts columns between types. A value that doesn't convert becomes NULL.

mod number;
mod text;
mod time;

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, ArrowPrimitiveType, AsArray, NullBufferBuilder, PrimitiveArray};
use skep_base::{Error, Result, Settings};

use crate::HiveType::{self, *};
use crate::parse::Dates;
use crate::{Zone, coerce, layout};

/// The settings that casts depend on.
#[derive(Clone, Debug)]
pub struct CastOptions {
    pub zone: Zone,
    pub hive_version: u8,
    /// Whether an integer counts seconds when it becomes a timestamp, rather than milliseconds.
    pub integer_seconds: bool,
    /// Whether a user wrote the cast. Hive 4 then counts a timestamp's whole seconds in `zone`.
    pub explicit: bool,
}

impl Default for CastOptions {
    fn default() -> Self {
        Self { zone: Zone::utc(), hive_version: 4, integer_seconds: false, explicit: false }
    }
}

impl CastOptions {
    pub fn from_settings(settings: &Settings) -> Result<Self> {
        Ok(Self { zone: Zone::from_settings(settings)?, ..Self::in_utc(settings) })
    }

    /// The options for one pair of types. Loading a zone takes a while, and few pairs need it.
    pub fn between(from: &HiveType, to: &HiveType, settings: &Settings) -> Result<Self> {
        let either = |test: fn(&HiveType) -> bool| from.contains(&test) || to.contains(&test);
        let counts_seconds = either(|ty| *ty == Timestamp) && either(|ty| ty.is_numeric() || *ty == Boolean);
        if counts_seconds || either(|ty| *ty == TimestampLocalTz) {
            return Self::from_settings(settings);
        }
        Ok(Self::in_utc(settings))
    }

    fn in_utc(settings: &Settings) -> Self {
        let integer_seconds = settings.flag("hive.int.timestamp.conversion.in.seconds");
        Self { hive_version: settings.hive_version(), integer_seconds, ..Self::default() }
    }

    pub fn dates(&self) -> Dates {
        Dates::of_version(self.hive_version)
    }
}

/// Whether [`cast`] takes this pair. Complex types convert member by member, in order.
pub fn can_cast(from: &HiveType, to: &HiveType) -> bool {
    let is_number = |ty: &HiveType| ty.is_numeric() || *ty == Boolean;
    match (from, to) {
        _ if from == to => true,
        (Void, _) => true,
        (_, Void) => false,
        _ if from.is_complex() || to.is_complex() => {
            let (from_parts, to_parts) = (from.children(), to.children());
            from.base_name() == to.base_name()
                && from_parts.len() == to_parts.len()
                && from_parts.into_iter().zip(to_parts).all(|(from, to)| can_cast(from, to))
        }
        _ if from.is_string() || to.is_string() => true,
        _ if is_number(from) => is_number(to) || *to == Timestamp,
        (Date | Timestamp, _) if is_number(to) => true,
        _ => from.is_temporal() && to.is_temporal(),
    }
}

/// Converts `array`, which has the layout of `from`, to the layout of `to`.
pub fn cast(array: &ArrayRef, from: &HiveType, to: &HiveType, options: &CastOptions) -> Result<ArrayRef> {
    if coerce::is_relabeling(from, to) {
        return Ok(array.clone());
    }
    if !can_cast(from, to) {
        return Err(Error::semantic(format!("Cannot convert {from} to {to}")));
    }
    Ok(match (from, to) {
        _ if from.is_void() || array.null_count() == array.len() => to.null_array(array.len()),
        _ if from.is_complex() => {
            let members = layout::members(array, from).iter().zip(from.children()).zip(to.children());
            let members = members.map(|((member, from), to)| cast(member, from, to, options));
            layout::with_members(array, to, members.collect::<Result<_>>()?)
        }
        _ if to.is_string() || *to == Binary => text::to_text(array, from, to, options),
        _ if from.is_string() => text::from_text(array.as_binary_view(), to, options),
        _ if from.is_temporal() || to.is_temporal() => time::cast(array, from, to, options),
        _ => number::cast(array, from, to),
    })
}

/// A column of type `to` from values that may be missing.
fn collect<T: ArrowPrimitiveType>(values: impl Iterator<Item = Option<T::Native>>, to: &HiveType) -> ArrayRef {
    let mut nulls = NullBufferBuilder::new(values.size_hint().0);
    let values = values.inspect(|value| nulls.append(value.is_some())).map(Option::unwrap_or_default).collect();
    Arc::new(PrimitiveArray::<T>::new(values, nulls.finish()).with_data_type(to.arrow()))
}

/// Converts each value. Slots under NULLs hold arbitrary values, so `convert` must not panic on any.
fn map<F: ArrowPrimitiveType, T: ArrowPrimitiveType>(
    array: &dyn Array,
    to: &HiveType,
    convert: impl Fn(F::Native) -> T::Native,
) -> ArrayRef {
    Arc::new(array.as_primitive::<F>().unary::<_, T>(convert).with_data_type(to.arrow()))
}

/// Converts each value that isn't NULL, perhaps to NULL.
fn try_map<F: ArrowPrimitiveType, T: ArrowPrimitiveType>(
    array: &dyn Array,
    to: &HiveType,
    convert: impl Fn(F::Native) -> Option<T::Native>,
) -> ArrayRef {
    Arc::new(array.as_primitive::<F>().unary_opt::<_, T>(convert).with_data_type(to.arrow()))
}

#[cfg(test)]
mod tests {
    use arrow::array::BinaryViewArray;

    use super::*;

    #[test]
    fn every_allowed_cast_gives_the_layout_of_its_type() {
        let types = "void,boolean,tinyint,smallint,int,bigint,float,double,decimal(5,2),decimal(38,38),decimal(38,0),\
            string,varchar(2),char(3),binary,date,timestamp,timestamplocaltz,interval_year_month,interval_day_time";
        let types = HiveType::parse_list(types).unwrap();
        let samples = ["1", "-9223372036854775808", "1e308", "NaN", "0.5", "9999-12-31 23:59:59.9", "1-2", "1 2:3:4"];
        let text: ArrayRef = Arc::new(BinaryViewArray::from_iter_values(samples));
        let options = CastOptions::default();
        for from in &types[1..] {
            let values = cast(&text, &String, from, &options).unwrap();
            assert!(values.null_count() < values.len(), "{from}");
            for to in types.iter().filter(|to| can_cast(from, to)) {
                let result = cast(&values, from, to, &options).unwrap();
                assert_eq!((result.data_type(), result.len()), (&to.arrow(), samples.len()), "{from} to {to}");
            }
        }
    }
}

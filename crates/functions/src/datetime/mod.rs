//! Functions of dates, timestamps and intervals.

mod intervals;
mod parts;
mod shifts;
mod sql_format;
mod truncation;
mod unix;
mod zones;

use skep_base::Result;
use skep_types::HiveType;

pub(crate) use sql_format::cast_format;

use crate::framework::{Call, Registry};

pub(crate) fn register(r: &mut Registry) {
    parts::register(r);
    shifts::register(r);
    truncation::register(r);
    unix::register(r);
    zones::register(r);
    intervals::register(r);
}

/// Converts an argument that may be a date, a timestamp or a string that spells one.
fn time_argument(call: &mut Call, index: usize, to: &HiveType) -> Result<()> {
    call.require(index, "a date, a timestamp or a string", |ty| ty.is_temporal() || ty.is_string())?;
    if call.ty(index).is_string() && call.settings().hive_version() == 2 {
        // The functions of Hive 2 read dates as leniently as the casts of Hive 3.
        let mut lenient = call.context.clone();
        lenient.settings.set("skep.hive.version", "3");
        call.args[index] = crate::cast(call.args[index].clone(), to, &lenient)?;
    }
    call.cast(index, to)
}

fn string_argument(call: &mut Call, index: usize) -> Result<()> {
    call.require(index, "a string", HiveType::is_string)?;
    call.cast(index, &HiveType::String)
}

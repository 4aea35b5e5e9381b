//! The present, and changes of zone and calendar.

use arrow::array::AsArray;
use arrow::datatypes::Decimal128Type;
use skep_base::Result;
use skep_types::calendar::{self, Moment};
use skep_types::{HiveType, Zone};

use crate::framework::{Call, Compiled, Date, Registry, Timestamp, Typed, each_value};

pub(super) fn register(r: &mut Registry) {
    r.function("current_date", "_FUNC_() - the date on which the statement began, in the session's zone")
        .class("GenericUDFCurrentDate")
        .example("_FUNC_() = to_date(current_timestamp())", "true")
        .bind(|call| {
            let today = Date(calendar::day_of(now(&call)?.0));
            call.map(move || today)
        });
    r.function("current_timestamp", "_FUNC_() - the time at which the statement began, in the session's zone")
        .class("GenericUDFCurrentTimestamp")
        .example("_FUNC_() = _FUNC_()", "true")
        .bind(|call| {
            let now = now(&call)?;
            call.map(move || now)
        });
    r.function("from_utc_timestamp", "_FUNC_(timestamp, zone) - a time in UTC as the clocks of the zone show it")
        .class("GenericUDFFromUtcTimestamp")
        .example("_FUNC_('2024-07-01 12:00:00', 'Europe/Paris')", "2024-07-01 14:00:00")
        .bind(|call| change_zone(call, Zone::to_local, Zone::legacy_to_local));
    r.function("to_utc_timestamp", "_FUNC_(timestamp, zone) - a time in the zone as the clocks of UTC show it")
        .class("GenericUDFToUtcTimestamp")
        .example("_FUNC_('2024-01-01 12:00:00', 'PST')", "2024-01-01 20:00:00")
        .bind(|call| change_zone(call, Zone::to_utc, Zone::legacy_to_utc));
    r.function(
        "datetime_legacy_hybrid_calendar",
        "_FUNC_(time) - the same day as the Julian calendar names it, before 1582",
    )
    .class("GenericUDFDatetimeLegacyHybridCalendar")
    .example("_FUNC_(DATE '1000-03-10')", "1000-03-04")
    .bind(|call| {
        call.arity(1..=1)?;
        match call.ty(0) {
            HiveType::Date => call.map(|date: Date| Date(calendar::hybrid_to_proleptic(date.0))),
            _ => call.map(|time: Timestamp| Timestamp(calendar::hybrid_to_proleptic_nanos(time.0))),
        }
    });
}

/// To the millisecond, like Java's clock.
fn now(call: &Call) -> Result<Timestamp> {
    let nanos = Moment::from_system_time(call.context.now).nanos();
    Ok(Timestamp(Zone::from_settings(call.settings())?.to_local(nanos - nanos % 1_000_000)))
}

type Change = fn(&Zone, i128) -> i128;

fn change_zone(mut call: Call, change: Change, in_hive_2: Change) -> Result<Typed> {
    call.arity(2..=2)?;
    call.convert(0, &HiveType::Timestamp)?;
    let zones = Compiled::new(&mut call, 1, |name| Ok(zone_or_utc(name)))?;
    let change = if call.settings().hive_version() == 2 { in_hive_2 } else { change };
    call.kernel(HiveType::Timestamp, move |batch| {
        let (times, mut zones) = (batch.columns[0].array.as_primitive::<Decimal128Type>(), zones.rows(batch));
        each_value(batch.rows, batch.nulls(), &HiveType::Timestamp, &mut |row| {
            Ok(zones.get(row)?.map(|zone| Timestamp(change(zone, times.value(batch.columns[0].index(row))))))
        })
    })
}

/// Hive takes any name that `java.util.TimeZone` doesn't know for UTC. That minds case, and knows offsets only after
/// `GMT`.
fn zone_or_utc(name: &str) -> Zone {
    let is_bare_offset = name.trim_start_matches(['U', 'T', 'C']).starts_with(['+', '-']);
    let is_in_other_case = |zone: &Zone| zone.name() != name && zone.name().eq_ignore_ascii_case(name);
    Zone::parse(name).filter(|zone| !is_bare_offset && !is_in_other_case(zone)).unwrap_or_default()
}

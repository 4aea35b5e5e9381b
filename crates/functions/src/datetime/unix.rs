//! Between times, Unix seconds and text in Java's patterns.

use arrow::array::AsArray;
use arrow::datatypes::{Decimal128Type, Int64Type};
use skep_base::Result;
use skep_types::calendar::{self, Moment, checked_timestamp, join_seconds, split_seconds};
use skep_types::pattern::{Dialect, Pattern};
use skep_types::{HiveType, Zone, parse, print};

use super::{string_argument, time_argument};
use crate::framework::{Call, Compiled, Registry, Text, Typed, Unscaled, each_text, each_value};

const DEFAULT_PATTERN: &str = "yyyy-MM-dd HH:mm:ss";

pub(super) fn register(r: &mut Registry) {
    r.function("from_unixtime", "_FUNC_(seconds[, pattern]) - seconds since 1970 as a time in the session's zone")
        .class("GenericUDFFromUnixTime")
        .example("_FUNC_(1700049600, 'MMM yyyy')", "Nov 2023")
        .bind(from_unixtime);
    r.function(
        "unix_timestamp",
        "_FUNC_([time[, pattern]]) - the seconds since 1970 of a time in the session's zone, or of now",
    )
    .class("GenericUDFUnixTimeStamp")
    .example("_FUNC_('1970-01-02 00:00 +0100', 'yyyy-MM-dd HH:mm Z')", "82800")
    .bind(|call| match call.args.len() {
        0 => Ok(Typed::bigint(Moment::from_system_time(call.context.now).seconds())),
        _ => to_unix_timestamp(call),
    });
    r.function("to_unix_timestamp", "_FUNC_(time[, pattern]) - the seconds since 1970 of a time in the session's zone")
        .class("GenericUDFToUnixTimeStamp")
        .example("_FUNC_('02/01/1970 UTC', 'dd/MM/yyyy z')", "86400")
        .bind(to_unix_timestamp);
    r.function("date_format", "_FUNC_(time, pattern) - the time as text; NULL if the pattern is invalid")
        .class("GenericUDFDateFormat")
        .example("_FUNC_('2024-02-29 13:14:15', 'EEE d MMM, h:mm a')", "Thu 29 Feb, 1:14 PM")
        .bind(date_format);
    r.function("to_epoch_milli", "_FUNC_(timestamp) - the milliseconds since 1970, taking a TIMESTAMP to be in UTC")
        .class("GenericUDFEpochMilli")
        .example("_FUNC_(TIMESTAMP '1970-01-01 00:00:01.5')", "1500")
        .bind(|call| {
            call.arity(1..=1)?;
            call.require(0, "a timestamp", |ty| matches!(ty, HiveType::Timestamp | HiveType::TimestampLocalTz))?;
            call.map(|time: Unscaled| time.0.div_euclid(1_000_000) as i64)
        });
}

fn from_unixtime(mut call: Call) -> Result<Typed> {
    call.arity(1..=2)?;
    let (zone, dialect) = (Zone::from_settings(call.settings())?, Dialect::from_settings(call.settings()));
    call.default(1, Typed::string(DEFAULT_PATTERN));
    call.coerce(0, &HiveType::BigInt)?;
    string_argument(&mut call, 1)?;
    let is_default = call.args[1].constant_str() == Some(DEFAULT_PATTERN);
    let patterns = Compiled::new(&mut call, 1, move |pattern| Pattern::compile(pattern, dialect))?;
    call.kernel(HiveType::String, move |batch| {
        let seconds = batch.columns[0].array.as_primitive::<Int64Type>();
        let mut patterns = patterns.rows(batch);
        each_text(batch.rows, batch.nulls(), &mut |row, out: &mut Text| {
            let seconds = seconds.value(batch.columns[0].index(row));
            // In these years every dialect prints the default pattern as a TIMESTAMP prints.
            if is_default && (0..1 << 33).contains(&seconds) {
                print::timestamp(join_seconds(seconds + i64::from(zone.offset_at(seconds)), 0), out);
                return Ok(Some(()));
            }
            let instant = checked_timestamp(join_seconds(seconds, 0));
            Ok(patterns.get(row)?.zip(instant).map(|(pattern, instant)| pattern.write_instant(instant, &zone, out)))
        })
    })
}

fn to_unix_timestamp(mut call: Call) -> Result<Typed> {
    call.arity(1..=2)?;
    let (zone, dialect) = (Zone::from_settings(call.settings())?, Dialect::from_settings(call.settings()));
    if !call.ty(0).is_string() {
        call.args.truncate(1);
        time_argument(&mut call, 0, &HiveType::TimestampLocalTz)?;
        return call.map(|instant: Unscaled| split_seconds(instant.0).0);
    }
    if call.args.len() == 1 && dialect != Dialect::Simple {
        return call.map(move |text: &[u8]| {
            // A bare date is no timestamp here.
            let (local, _) = split_seconds(parse::timestamp(text).filter(|_| text.contains(&b':'))?);
            Some(local - i64::from(zone.offset_of_local(local)))
        });
    }
    call.default(1, Typed::string(DEFAULT_PATTERN));
    let patterns = valid_patterns(&mut call, dialect)?;
    call.kernel(HiveType::BigInt, move |batch| {
        let texts = batch.columns[0].array.as_binary_view();
        let mut patterns = patterns.rows(batch);
        each_value(batch.rows, batch.nulls(), &HiveType::BigInt, &mut |row| {
            let text = texts.value(batch.columns[0].index(row));
            let instant = patterns.get(row)?.and_then(|pattern| pattern.as_ref()?.parse_instant(text, &zone));
            Ok(instant.map(|nanos| split_seconds(nanos).0))
        })
    })
}

/// The second argument, for the functions that give NULL where it is no pattern.
fn valid_patterns(call: &mut Call, dialect: Dialect) -> Result<Compiled<Option<Pattern>>> {
    string_argument(call, 1)?;
    Compiled::new(call, 1, move |pattern| Ok(Pattern::compile(pattern, dialect).ok()))
}

fn date_format(mut call: Call) -> Result<Typed> {
    call.arity(2..=2)?;
    time_argument(&mut call, 0, &HiveType::Timestamp)?;
    let (zone, dialect) = (Zone::from_settings(call.settings())?, Dialect::from_settings(call.settings()));
    let patterns = valid_patterns(&mut call, dialect)?;
    // Hive 4 finds the instant by today's rules even for the old formatter, which then shows old dates shifted.
    let all_legacy = dialect == Dialect::Simple && call.settings().hive_version() < 4;
    call.kernel(HiveType::String, move |batch| {
        let times = batch.columns[0].array.as_primitive::<Decimal128Type>();
        let mut patterns = patterns.rows(batch);
        each_text(batch.rows, batch.nulls(), &mut |row, out: &mut Text| {
            let local = times.value(batch.columns[0].index(row));
            let instant = if all_legacy {
                zone.legacy_to_utc(calendar::proleptic_to_hybrid_nanos(local))
            } else {
                zone.to_utc(local)
            };
            Ok(patterns.get(row)?.and_then(Option::as_ref).map(|pattern| pattern.write_instant(instant, &zone, out)))
        })
    })
}

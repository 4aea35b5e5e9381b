//! Primitive values as the text SerDes spell them.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use skep_base::{Result, Settings};
use skep_types::parse::{self, Dates};
use skep_types::pattern::{Dialect, Pattern, Resolver};
use skep_types::{HiveType, Zone, print};

use crate::Properties;
use crate::column::{Builder, Cell};
use crate::misfits::Flaw;

const NANOS_PER_MILLI: i128 = 1_000_000;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

#[derive(Clone, Debug)]
pub struct TextValues {
    pub zone: Zone,
    pub dates: Dates,
    /// Whether BINARY is written in Base64.
    pub base64: bool,
    extended_booleans: bool,
    timestamp_formats: Vec<TimestampFormat>,
}

#[derive(Clone, Debug)]
enum TimestampFormat {
    Millis,
    Pattern(Pattern),
}

impl TextValues {
    pub fn new(properties: &Properties, settings: &Settings) -> Result<Self> {
        let format = |name: &str| match name.to_ascii_lowercase().as_str() {
            "millis" => Ok(TimestampFormat::Millis),
            "iso8601" => pattern("yyyy-MM-dd'T'HH:mm:ss[.SSS][XXX]"),
            "rfc1123" => pattern("EEE, d MMM yyyy HH:mm:ss z"),
            _ => pattern(name),
        };
        let formats = properties.get("timestamp.formats").map(|formats| split_formats(formats)).unwrap_or_default();
        let base64 = properties.get("hive.serialization.decode.binary.as.base64");
        Ok(Self {
            zone: Zone::from_settings(settings)?,
            dates: Dates::of_version(settings.hive_version()),
            base64: base64.is_none_or(|flag| flag.eq_ignore_ascii_case("true")),
            extended_booleans: settings.flag("hive.lazysimple.extended_boolean_literal"),
            timestamp_formats: formats.iter().map(|name| format(name)).collect::<Result<_>>()?,
        })
    }

    #[inline]
    pub fn boolean(&self, text: &[u8]) -> Option<bool> {
        if self.extended_booleans { parse::extended_boolean(text) } else { parse::boolean(text) }
    }

    /// The table's own formats come first. They keep milliseconds only, as in Hive.
    #[inline]
    pub fn timestamp(&self, text: &[u8]) -> Option<i128> {
        let own = self.timestamp_formats.iter().find_map(|format| match format {
            TimestampFormat::Millis => millis(text),
            TimestampFormat::Pattern(pattern) => {
                pattern.parse(text).map(|time| time.local - time.local.rem_euclid(NANOS_PER_MILLI))
            }
        });
        own.or_else(|| self.dates.timestamp(text))
    }

    pub fn timestamp_local_tz(&self, text: &[u8]) -> Option<i128> {
        let own = self.timestamp_formats.iter().find_map(|format| match format {
            TimestampFormat::Millis => millis(text),
            TimestampFormat::Pattern(pattern) => pattern.parse_instant(text, &self.zone),
        });
        // Unlike a cast, the SerDe doesn't know ISO's `T` between date and time.
        own.or_else(|| parse::timestamp_local_tz(text, &self.zone).filter(|_| text.get(10) != Some(&b'T')))
    }

    /// Appends the value that `text` spells. If it spells none of the column's type, appends NULL.
    pub fn push(&self, text: &[u8], column: &mut Builder) -> Result<(), Flaw> {
        use HiveType::*;
        let rows = column.len();
        let number = match *column.ty() {
            Boolean => self.boolean(text).map(i128::from),
            TinyInt => parse::tinyint(text).map(i128::from),
            SmallInt => parse::smallint(text).map(i128::from),
            Int => parse::int(text).map(i128::from),
            BigInt => parse::bigint(text).map(i128::from),
            Decimal { precision, scale } => parse::decimal(text, precision, scale),
            Date => self.dates.date(text).map(i128::from),
            Timestamp => self.timestamp(text),
            TimestampLocalTz => self.timestamp_local_tz(text),
            IntervalYearMonth => parse::interval_year_month(text).map(i128::from),
            IntervalDayTime => parse::interval_day_time(text),
            _ => {
                self.push_other(text, column);
                None
            }
        };
        number.into_iter().for_each(|number| column.push_int(number));
        if column.len() == rows {
            column.push_null();
            return Err(Flaw::Cell);
        }
        if column.ty().is_integer() && has_fraction(text) { Err(Flaw::Fraction) } else { Ok(()) }
    }

    fn push_other(&self, text: &[u8], column: &mut Builder) {
        match column.ty() {
            HiveType::Float => parse::float(text).into_iter().for_each(|number| column.push_float(number)),
            HiveType::Double => parse::double(text).into_iter().for_each(|number| column.push_float(number)),
            // What isn't Base64 is taken as it is.
            HiveType::Binary if self.base64 => column.push_bytes(BASE64.decode(text).as_deref().unwrap_or(text)),
            HiveType::Binary | HiveType::String | HiveType::Varchar(_) | HiveType::Char(_) => column.push_bytes(text),
            _ => {}
        }
    }

    /// Appends a primitive value of type `ty`, and nothing for NULL.
    #[inline]
    pub fn write(&self, value: &Cell, ty: &HiveType, out: &mut Vec<u8>) {
        match (value, ty) {
            (Cell::Bytes(text), HiveType::Char(length)) => print::char(text, *length, out),
            (Cell::Bytes(bytes), HiveType::Binary) if self.base64 => out.extend(BASE64.encode(bytes).into_bytes()),
            (Cell::Bytes(text), _) => out.extend_from_slice(text),
            (Cell::Int(days), HiveType::Date) => print::date(*days as i32, out),
            (Cell::Int(months), HiveType::IntervalYearMonth) => print::interval_year_month(*months as i32, out),
            (Cell::Int(number), _) => print::int(*number, out),
            (Cell::Wide(digits), HiveType::Decimal { scale, .. }) => print::decimal(*digits, *scale, out),
            (Cell::Wide(nanos), HiveType::Timestamp) => print::timestamp(*nanos, out),
            (Cell::Wide(nanos), HiveType::TimestampLocalTz) => print::timestamp_local_tz(*nanos, &self.zone, out),
            (Cell::Wide(nanos), _) => print::interval_day_time(*nanos, out),
            (Cell::Boolean(flag), _) => print::boolean(*flag, out),
            (Cell::Float(number), _) => print::float(*number, out),
            (Cell::Double(number), _) => print::double(*number, out),
            (Cell::Null | Cell::Array(..) | Cell::Map(..) | Cell::Struct(_) | Cell::Union(..), _) => {}
        }
    }
}

/// Whether a number is more than the integer that Hive reads it as.
pub fn has_fraction(number: &[u8]) -> bool {
    number.iter().skip_while(|&&byte| byte != b'.').any(|digit| matches!(digit, b'1'..=b'9'))
}

fn pattern(text: &str) -> Result<TimestampFormat> {
    let pattern = Pattern::compile(text, Dialect::DateTime(Resolver::Smart));
    pattern.map(TimestampFormat::Pattern).map_err(|error| error.context("timestamp.formats"))
}

fn millis(text: &[u8]) -> Option<i128> {
    skep_types::calendar::checked_timestamp(i128::from(parse::bigint(text)?) * NANOS_PER_MILLI)
}

/// Splits at the commas that have no backslash before them.
fn split_formats(list: &str) -> Vec<String> {
    let list = list.replace("\\,", "\0");
    list.split(',').filter(|format| !format.is_empty()).map(|format| format.replace('\0', ",")).collect()
}

//! A date pattern, a text and a time zone, a line each.

use skep_base::Settings;
use skep_functions::{Context, Typed, cast_format};
use skep_types::pattern::{Dialect, Pattern, Resolver};
use skep_types::{HiveType, Zone, calendar, parse};

const DIALECTS: [Dialect; 4] = [
    Dialect::Simple,
    Dialect::DateTime(Resolver::Strict),
    Dialect::DateTime(Resolver::Smart),
    Dialect::DateTime(Resolver::Lenient),
];

pub fn check(input: &[u8]) -> bool {
    let mut lines = input.splitn(3, |&byte| byte == b'\n');
    let (Some(pattern), Some(text), Some(zone)) = (lines.next(), lines.next(), lines.next()) else { return false };
    let zone = Zone::parse(&String::from_utf8_lossy(zone)).unwrap_or_else(Zone::utc);
    let pattern = String::from_utf8_lossy(pattern);
    let mut accepted = sql_format(&pattern, text);
    for pattern in DIALECTS.iter().filter_map(|&dialect| Pattern::compile(&pattern, dialect).ok()) {
        // A text without a pattern lets any instant be written by any pattern.
        for instant in [pattern.parse_instant(text, &zone), parse::timestamp(text)].into_iter().flatten() {
            assert!(calendar::checked_timestamp(instant).is_some());
            let mut written = Vec::new();
            pattern.write_instant(instant, &zone, &mut written);
            pattern.parse_instant(&written, &zone);
            accepted = true;
        }
    }
    accepted
}

/// `CAST … FORMAT` has a language of its own. A call on literals is computed as it is bound.
fn sql_format(pattern: &str, text: &[u8]) -> bool {
    let context = crate::hiveql::context(Settings::new());
    let through = |ty: HiveType, context: &Context| {
        let read = cast_format(Typed::string(text), &ty, pattern, context);
        let plain = skep_functions::explicit_cast(Typed::string(text), &ty, context);
        let written = [read, plain].map(|value| cast_format(value?, &HiveType::String, pattern, context));
        written.iter().flatten().any(|text| !text.is_null())
    };
    through(HiveType::Date, &context) | through(HiveType::Timestamp, &context)
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = [
        "yyyy-MM-dd HH:mm:ss.SSS\n2024-03-10 02:30:00.123\nAmerica/Los_Angeles",
        "EEEE, d MMMM yy h:mm a XXX\nSunday, 31 December 23 11:59 PM +05:30\nUTC",
        "uuuu-DDD'T'kk[:mm[:ss]] VV\n1582-280T24:00 Europe/Berlin\nGMT+8",
        "YYYY-ww-e G QQQ W F A n N O z Z x\n0001-01-01 00:00:00.000000001\nAsia/Tokyo",
        "yyyyMMddHHmmssZ\n99991231235959-0800\nPST",
        "YYYY-MM-DD HH24:MI:SS.FF3\n2020-02-29 23:59:59.999\nUTC",
        "FXFMMonth DD, RRRR \"at\" HH12:MI A.M.\nMay 01, 1999 at 01:02 P.M.\nUTC",
        "IYYY-IW-ID SSSSS\n2020-53-7 86399\nUTC",
        "Q WW W DDD Day Dy Mon\n9999-12-31\nUTC",
    ];
    seeds.map(Vec::from).into()
}

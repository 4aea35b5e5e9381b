//! Takes a text apart by a pattern.

use std::time::SystemTime;

use super::{Item, Pattern, UNITS, Unit};
use crate::Zone;
use crate::calendar::Moment;
use crate::zone::parse_offset;

/// Abbreviations and their offsets in minutes. Where one has several meanings, it has the one that Java prefers.
const ZONE_ABBREVIATIONS: &[(&str, i32)] = &[
    ("PST", -480),
    ("PDT", -420),
    ("MST", -420),
    ("MDT", -360),
    ("CST", -360),
    ("CDT", -300),
    ("EST", -300),
    ("EDT", -240),
    ("BST", 60),
    ("CET", 60),
    ("CEST", 120),
    ("EET", 120),
    ("EEST", 180),
    ("SAST", 120),
    ("MSK", 180),
    ("ICT", 420),
    ("SGT", 480),
    ("HKT", 480),
    ("KST", 540),
    ("AEST", 600),
    ("AEDT", 660),
];

/// What a text says, before it is checked and combined.
#[derive(Clone, Default)]
pub(super) struct Fields {
    values: [i64; UNITS],
    present: u32,
    pub offset: Option<i32>,
    pub zone: Option<Zone>,
}

impl Fields {
    #[inline]
    pub fn get(&self, unit: Unit) -> Option<i64> {
        (self.present >> unit as u32 & 1 == 1).then(|| self.values[unit as usize])
    }

    #[inline]
    fn set(&mut self, unit: Unit, value: i64) {
        self.values[unit as usize] = value;
        self.present |= 1 << unit as u32;
    }
}

impl Pattern {
    /// Reads `items` from the start of `text`, and returns the rest of it.
    pub(super) fn read<'a>(&self, mut items: &[Item], mut text: &'a [u8], fields: &mut Fields) -> Option<&'a [u8]> {
        while let Some(item) = items.split_off_first() {
            text = match *item {
                Item::Byte(byte) => {
                    let (first, rest) = text.split_first()?;
                    (*first == byte || !self.is_simple() && first.eq_ignore_ascii_case(&byte)).then_some(rest)?
                }
                Item::Number { unit, width, reserved } => {
                    let read = if self.is_simple() { simple_number } else { exact_number };
                    let (value, rest) = read(text, unit, width, reserved)?;
                    fields.set(unit, value);
                    rest
                }
                Item::Name { unit, width } => self.read_name(text, unit, width, fields)?,
                Item::ZoneName { .. } | Item::Offset { .. } => read_zone(text, fields)?,
                Item::Optional(length) => {
                    let before = fields.clone();
                    self.read(items.split_off(..length)?, text, fields).unwrap_or_else(|| {
                        *fields = before;
                        text
                    })
                }
            };
        }
        Some(text)
    }

    fn read_name<'a>(&self, text: &'a [u8], unit: Unit, width: usize, fields: &mut Fields) -> Option<&'a [u8]> {
        let text = if self.is_simple() { text.trim_ascii_start() } else { text };
        let (names, first) = unit.names();
        let lengths: &[usize] = match width {
            _ if self.is_simple() => &[usize::MAX, 3],
            4 => &[usize::MAX],
            _ => &[3],
        };
        let mut candidates = lengths.iter().flat_map(|length| {
            (first..).zip(names).map(|(value, name)| (value, &name.as_bytes()[..name.len().min(*length)]))
        });
        let (value, name) = candidates.find(|(_, name)| starts_with_word(text, name))?;
        fields.set(unit, value);
        Some(&text[name.len()..])
    }
}

/// `SimpleDateFormat` takes any number of digits, unless another number follows without a separator.
fn simple_number(text: &[u8], unit: Unit, width: usize, reserved: usize) -> Option<(i64, &[u8])> {
    let text = text.trim_ascii_start();
    let (sign, digits) = text.strip_prefix(b"-").map_or((1, text), |digits| (-1, digits));
    // A minus sign counts towards the width, which is how `yyyyMMdd` misreads `2020-01-01`.
    let length = count_digits(digits, if reserved > 0 { width - usize::from(sign < 0) } else { usize::MAX });
    let mut value = sign * number(digits.get(..length)?)?;
    if unit.is_year() && width <= 2 && length == 2 {
        // Two digits name the year within 80 years before, and 20 after, the present.
        let earliest = i64::from(Moment::from_system_time(SystemTime::now()).date().year) - 80;
        value = earliest + (value - earliest).rem_euclid(100);
    }
    Some((value, &digits[length..]))
}

/// `DateTimeFormatter` takes as many digits as there are letters, or any number for a single letter.
#[inline]
fn exact_number(text: &[u8], unit: Unit, width: usize, reserved: usize) -> Option<(i64, &[u8])> {
    let (sign, digits) = match text {
        [sign @ (b'-' | b'+'), digits @ ..] if unit.is_year() && width != 2 => (Some(*sign), digits),
        _ => (None, text),
    };
    let varies = match unit {
        Unit::Fraction => false,
        Unit::Nano | Unit::NanoOfDay | Unit::MilliOfDay => true,
        _ => width == 1 || sign.is_some() || width == 3 && unit.is_year() || width == 2 && unit == Unit::DayOfYear,
    };
    let length = if varies { count_digits(digits, usize::MAX).saturating_sub(reserved).max(width) } else { width };
    let (digits, rest) = digits.split_at_checked(length)?;
    let value = match (number(digits)?, unit) {
        (value, Unit::Fraction) => value * 10i64.pow(9 - width as u32),
        (value, _) if width == 2 && unit.is_year() => 2000 + value,
        (value, _) if sign == Some(b'-') => -value,
        (value, _) => value,
    };
    Some((value, rest))
}

fn read_zone<'a>(text: &'a [u8], fields: &mut Fields) -> Option<&'a [u8]> {
    let is_name = |byte: &u8| byte.is_ascii_alphabetic() || b"/_".contains(byte);
    let (name, rest) = text.split_at(text.iter().take_while(|byte| is_name(byte)).count());
    let name = str::from_utf8(name).ok()?;
    if matches!(name, "" | "GMT" | "UTC" | "UT" | "Z") {
        let offset = (2..=9).rev().find_map(|length| Some((parse_offset(rest.get(..length)?)?, length)));
        let (offset, length) = offset.or((!name.is_empty()).then_some((0, 0)))?;
        fields.offset = Some(offset);
        return Some(&rest[length..]);
    }
    match ZONE_ABBREVIATIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
        Some((_, minutes)) => fields.offset = Some(minutes * 60),
        None => fields.zone = Some(Zone::parse(name)?),
    }
    Some(rest)
}

fn starts_with_word(text: &[u8], word: &[u8]) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

fn count_digits(text: &[u8], max: usize) -> usize {
    text.iter().take(max).take_while(|byte| byte.is_ascii_digit()).count()
}

#[inline]
fn number(digits: &[u8]) -> Option<i64> {
    let push = |value: i64, byte: &u8| byte.is_ascii_digit().then(|| value * 10 + i64::from(byte - b'0'));
    if (1..=18).contains(&digits.len()) { digits.iter().try_fold(0, push) } else { None }
}

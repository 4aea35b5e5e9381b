//! Constants and intervals.

use skep_base::Result;

use super::cursor::Parser;
use crate::ast::{IntervalUnit, Literal};
use crate::lexer::TokenKind;

type FromText = fn(String) -> Literal;

const TYPED_STRINGS: &[(&str, FromText)] =
    &[("date", Literal::Date), ("timestamp", Literal::Timestamp), ("timestamplocaltz", Literal::TimestampLocalTz)];

/// The literal that comes next, if one does.
pub fn literal(p: &mut Parser) -> Result<Option<Literal>> {
    Ok(Some(match p.kind() {
        TokenKind::Number => number(p.advance()),
        TokenKind::String => Literal::String(p.string()?),
        TokenKind::Word if p.eat("null") => Literal::Null,
        TokenKind::Word if p.eat("true") => Literal::Boolean(true),
        TokenKind::Word if p.eat("false") => Literal::Boolean(false),
        TokenKind::Word if p.kind_ahead(3) == TokenKind::String && p.eat("_utf - 8") => Literal::String(p.string()?),
        TokenKind::Word if p.eat("timestamp with local time zone") => Literal::TimestampLocalTz(p.string()?),
        TokenKind::Word if p.kind_ahead(1) == TokenKind::String => {
            let Some(typed) = p.choice(TYPED_STRINGS) else { return Ok(None) };
            typed(p.string()?)
        }
        _ => return Ok(None),
    }))
}

fn number(text: &str) -> Literal {
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let literal = match text[digits.len()..].to_ascii_lowercase().as_str() {
        "y" => Literal::TinyInt,
        "s" => Literal::SmallInt,
        "l" => Literal::BigInt,
        "f" => Literal::Float,
        "d" => Literal::Double,
        "bd" => Literal::Decimal,
        _ => Literal::Number,
    };
    literal(digits.to_owned())
}

/// The unit of an interval, if one comes next.
pub fn interval_unit(p: &mut Parser) -> Option<IntervalUnit> {
    if p.kind() != TokenKind::Word {
        return None;
    }
    let unit = p.choice(&[
        ("year", IntervalUnit::Year),
        ("years", IntervalUnit::Year),
        ("month", IntervalUnit::Month),
        ("months", IntervalUnit::Month),
        ("day", IntervalUnit::Day),
        ("days", IntervalUnit::Day),
        ("hour", IntervalUnit::Hour),
        ("hours", IntervalUnit::Hour),
        ("minute", IntervalUnit::Minute),
        ("minutes", IntervalUnit::Minute),
        ("second", IntervalUnit::Second),
        ("seconds", IntervalUnit::Second),
    ])?;
    Some(match unit {
        IntervalUnit::Year if p.eat_any(&["to month", "to months"]) => IntervalUnit::YearToMonth,
        IntervalUnit::Day if p.eat_any(&["to second", "to seconds"]) => IntervalUnit::DayToSecond,
        _ => unit,
    })
}

//! Function calls and their windows.

use skep_base::{Error, Result};

use super::cursor::Parser;
use super::expr::{expr, expr_or_star};
use super::query::{keys, order_items};
use crate::ast::{Call, Expr, ExprKind, Frame, FrameBound, FrameUnit, Ident, Literal, OrderItem, Window};
use crate::lexer::TokenKind;

/// Each unit of EXTRACT and FLOOR, with the function that extracts it.
const TIME_UNITS: &[(&str, &str)] = &[
    ("year", "year"),
    ("quarter", "quarter"),
    ("month", "month"),
    ("week", "weekofyear"),
    ("day", "day"),
    ("hour", "hour"),
    ("minute", "minute"),
    ("second", "second"),
];

pub fn at_call(p: &Parser) -> bool {
    if p.ahead(1, "(") {
        p.at_identifier() || p.at_any(&["left", "right", "like", "rlike", "regexp"])
    } else {
        p.ahead(1, ".") && p.ahead(3, "(") && p.at_identifier()
    }
}

/// `[database.]name(arguments) [WITHIN GROUP (ORDER BY ...)] [IGNORE | RESPECT NULLS] [OVER window]`
pub fn call(p: &mut Parser) -> Result<Call> {
    let mut name = p.word()?;
    if let Some(function) = p.optional(".", Parser::word)? {
        name = Ident { name: format!("{}.{}", name.name, function.name), span: name.span.to(function.span) };
    }
    let mut call = Call::plain(name, Vec::new());
    p.expect("(")?;
    call.distinct = p.choice(&[("distinct", true), ("all", false)]).unwrap_or(false);
    if !call.distinct && p.at("* )") {
        call.star = p.eat("*");
    } else if !p.at(")") {
        call.args = p.list(expr_or_star)?;
    }
    let inside = null_treatment(p);
    p.expect(")")?;
    if p.eat("within group") {
        call.within_group = p.parens(|p| p.expect("order by").and_then(|()| order_items(p)))?;
    }
    call.ignore_nulls = inside.or_else(|| null_treatment(p));
    call.over = p.optional("over", window)?;
    Ok(call)
}

fn null_treatment(p: &mut Parser) -> Option<bool> {
    p.choice(&[("ignore nulls", true), ("respect nulls", false)])
}

/// The call that comes next, if it is one of those with a syntax of their own.
pub fn special_call(p: &mut Parser) -> Result<Option<Call>> {
    type Arguments = fn(&mut Parser) -> Result<(String, Vec<Expr>)>;
    let span = p.span();
    if let Some(call) = encoded_string(p)? {
        return Ok(Some(call));
    } else if !p.ahead(1, "(") {
        let bare = p.at_any(&["current_date", "current_timestamp"]);
        return Ok(bare.then(|| Call::plain(Ident::new(p.advance(), span), Vec::new())));
    }
    let forms: [(&str, &str, Arguments); 5] = [
        ("extract", "from", extract),
        ("floor", "to", floor),
        ("trim", "from", trim),
        ("substring", "from", substring),
        ("substr", "from", substring),
    ];
    let Some(&(_, _, arguments)) = forms.iter().find(|(name, mark, _)| p.at(name) && p.group_has(2, &[mark])) else {
        return Ok(None);
    };
    p.advance();
    let (name, args) = p.parens(arguments)?;
    Ok(Some(Call::plain(Ident { name, span }, args)))
}

/// `_charset 0xHEX`, such as `_UTF-8 0xE6B58B`, if that comes next.
fn encoded_string(p: &mut Parser) -> Result<Option<Call>> {
    /// `_ISO-8859-1` is five tokens.
    const LONGEST_NAME: usize = 9;
    if !p.peek().starts_with('_') {
        return Ok(None);
    }
    let is_part = |ahead: &usize| {
        p.span_ahead(ahead - 1).end == p.span_ahead(*ahead).start
            && (p.ahead(*ahead, "-") || matches!(p.kind_ahead(*ahead), TokenKind::Word | TokenKind::Number))
    };
    let last = (1..LONGEST_NAME).take_while(is_part).last().unwrap_or(0);
    let (name, bytes) = (p.span().to(p.span_ahead(last)), p.span_ahead(last + 1));
    let Some(("0x" | "0X", digits)) = p.source(bytes).split_at_checked(2) else { return Ok(None) };
    if digits.len() % 2 == 1 || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err(Error::parse("expected pairs of hexadecimal digits").at(bytes));
    }
    p.skip(last + 2);
    let string = |text: &str, span| Expr::new(ExprKind::Literal(Literal::String(text.to_owned())), span);
    let unhex = Call::plain(Ident::new("unhex", bytes), vec![string(digits, bytes)]);
    let args = vec![Expr::new(ExprKind::Call(Box::new(unhex)), bytes), string(&p.source(name)[1..], name)];
    Ok(Some(Call::plain(Ident::new("decode", name), args)))
}

/// `unit FROM expr`
fn extract(p: &mut Parser) -> Result<(String, Vec<Expr>)> {
    let function = if p.eat_any(&["dayofweek", "dow"]) { "dayofweek" } else { time_unit(p)?.1 };
    p.expect("from")?;
    Ok((function.to_owned(), vec![expr(p)?]))
}

/// `expr [TO unit]`
fn floor(p: &mut Parser) -> Result<(String, Vec<Expr>)> {
    let operand = expr(p)?;
    let unit = p.optional("to", time_unit)?;
    Ok((unit.map_or("floor".to_owned(), |(unit, _)| format!("floor_{unit}")), vec![operand]))
}

fn time_unit(p: &mut Parser) -> Result<(&'static str, &'static str)> {
    let found = TIME_UNITS.iter().find(|(unit, _)| p.eat(unit) || p.eat(&format!("{unit}s")));
    found.copied().ok_or_else(|| p.expected("a unit such as DAY"))
}

/// `[LEADING | TRAILING | BOTH] [characters] FROM expr`
fn trim(p: &mut Parser) -> Result<(String, Vec<Expr>)> {
    let function = p.choice(&[("leading", "ltrim"), ("trailing", "rtrim"), ("both", "trim")]).unwrap_or("trim");
    let space = Expr::new(ExprKind::Literal(Literal::String(" ".to_owned())), p.span());
    let characters = if p.at("from") { space } else { expr(p)? };
    p.expect("from")?;
    Ok((function.to_owned(), vec![expr(p)?, characters]))
}

/// `expr FROM start [FOR length]`
fn substring(p: &mut Parser) -> Result<(String, Vec<Expr>)> {
    let mut args = vec![expr(p)?];
    args.extend(p.optional("from", expr)?);
    args.extend(p.optional("for", expr)?);
    Ok(("substring".to_owned(), args))
}

/// `name | ([name] [partitioning] [frame])`
pub fn window(p: &mut Parser) -> Result<Window> {
    let start = p.span();
    if !p.eat("(") {
        let base = Some(p.identifier()?);
        return Ok(Window { base, partition_by: Vec::new(), order_by: Vec::new(), frame: None, span: start });
    }
    let named = p.at_identifier() && !p.ahead(1, "by") && !p.at_any(&["rows", "range"]);
    let base = if named { Some(p.identifier()?) } else { None };
    let (partition_by, order_by) = partitioning(p)?;
    let unit = p.choice(&[("rows", FrameUnit::Rows), ("range", FrameUnit::Range)]);
    let frame = unit.map(|unit| frame(p, unit)).transpose()?;
    p.expect(")")?;
    Ok(Window { base, partition_by, order_by, frame, span: p.span_from(start) })
}

/// `[PARTITION | DISTRIBUTE BY ...] [ORDER | SORT BY ...]`, or `CLUSTER BY ...` for both.
pub fn partitioning(p: &mut Parser) -> Result<(Vec<Expr>, Vec<OrderItem>)> {
    if let Some(keys) = p.optional("cluster by", |p| p.copied("CLUSTER BY", keys))? {
        let ascending = keys.iter().map(|key| OrderItem { expr: key.clone(), descending: false, nulls_first: None });
        let order_by = ascending.collect();
        return Ok((keys, order_by));
    }
    let partition_by = if p.eat_any(&["partition by", "distribute by"]) { keys(p)? } else { Vec::new() };
    let order_by = if p.eat_any(&["order by", "sort by"]) { order_items(p)? } else { Vec::new() };
    Ok((partition_by, order_by))
}

/// `bound | BETWEEN bound AND bound`
fn frame(p: &mut Parser, unit: FrameUnit) -> Result<Frame> {
    let between = p.eat("between");
    if !between && p.ahead(1, "following") {
        return Err(p.expected("BETWEEN, or a bound that precedes the current row"));
    }
    let start = frame_bound(p)?;
    let end = if between { p.expect("and").and_then(|()| frame_bound(p))? } else { FrameBound::CurrentRow };
    Ok(Frame { unit, start, end })
}

fn frame_bound(p: &mut Parser) -> Result<FrameBound> {
    let fixed = p.choice(&[
        ("current row", FrameBound::CurrentRow),
        ("unbounded preceding", FrameBound::UnboundedPreceding),
        ("unbounded following", FrameBound::UnboundedFollowing),
    ]);
    if let Some(bound) = fixed {
        return Ok(bound);
    } else if p.kind() != TokenKind::Number {
        return Err(p.expected("CURRENT ROW, UNBOUNDED or a number"));
    }
    let span = p.span();
    let amount = p.number().map_err(|_| Error::semantic("A window frame's offset must be a whole number").at(span))?;
    p.choice(&[("preceding", FrameBound::Preceding(amount)), ("following", FrameBound::Following(amount))])
        .ok_or_else(|| p.expected("PRECEDING or FOLLOWING"))
}

//! Expressions, by precedence climbing.

use skep_base::{Error, Result, Span};

use super::call::{at_call, call, special_call};
use super::cursor::Parser;
use super::literal::{interval_unit, literal};
use super::query::{at_subquery, subquery};
use super::types::data_type;
use crate::ast::{BinaryOp, Expr, ExprKind, Literal, ObjectName, Quantifier, UnaryOp};
use crate::lexer::TokenKind;

/// How tightly an operator binds, from the loosest up.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Lowest,
    Or,
    And,
    Not,
    Equality,
    Comparison,
    BitOr,
    BitAnd,
    Concat,
    Sum,
    Product,
    BitXor,
    Sign,
}

const SYMBOLS: &[(&str, BinaryOp, Level)] = &[
    ("=", BinaryOp::Equal, Level::Equality),
    ("==", BinaryOp::Equal, Level::Equality),
    ("!=", BinaryOp::NotEqual, Level::Equality),
    ("<>", BinaryOp::NotEqual, Level::Equality),
    ("<=>", BinaryOp::NullSafeEqual, Level::Equality),
    ("<", BinaryOp::Less, Level::Comparison),
    ("<=", BinaryOp::LessOrEqual, Level::Comparison),
    (">", BinaryOp::Greater, Level::Comparison),
    (">=", BinaryOp::GreaterOrEqual, Level::Comparison),
    ("|", BinaryOp::BitOr, Level::BitOr),
    ("&", BinaryOp::BitAnd, Level::BitAnd),
    ("||", BinaryOp::Concat, Level::Concat),
    ("+", BinaryOp::Add, Level::Sum),
    ("-", BinaryOp::Subtract, Level::Sum),
    ("*", BinaryOp::Multiply, Level::Product),
    ("/", BinaryOp::Divide, Level::Product),
    ("%", BinaryOp::Modulo, Level::Product),
    ("div", BinaryOp::Div, Level::Product),
    ("^", BinaryOp::BitXor, Level::BitXor),
];

const QUANTIFIERS: &[(&str, Quantifier)] =
    &[("any", Quantifier::Any), ("some", Quantifier::Any), ("all", Quantifier::All)];

pub fn expr(p: &mut Parser) -> Result<Expr> {
    above(p, Level::Lowest)
}

/// An expression without comparisons or logic outside parentheses.
pub fn value(p: &mut Parser) -> Result<Expr> {
    above(p, Level::Comparison)
}

/// `= | != | < | <= | > | >= | LIKE`
pub fn comparison_operator(p: &mut Parser) -> Result<BinaryOp> {
    if p.eat("like") {
        return Ok(BinaryOp::Like);
    }
    let found = SYMBOLS.iter().find(|(symbol, _, level)| *level <= Level::Comparison && p.eat(symbol));
    found.map(|(_, op, _)| *op).ok_or_else(|| p.expected("a comparison"))
}

/// An expression whose operators all bind tighter than `floor`.
fn above(p: &mut Parser, floor: Level) -> Result<Expr> {
    p.nested(|p| {
        let start = p.span();
        let mut left = prefixed(p)?;
        while let Some(level) = next_level(p).filter(|level| *level > floor) {
            left = Expr::new(infix(p, left, level)?, p.span_from(start));
            p.deepen()?;
            if level == Level::Comparison && next_level(p) == Some(level) {
                return Err(p.expected("AND or OR between two comparisons"));
            }
        }
        Ok(left)
    })
}

/// The level of the infix or postfix operator that comes next.
fn next_level(p: &Parser) -> Option<Level> {
    if matches!(p.peek(), "," | ")" | "") {
        return None;
    }
    let after_not = usize::from(p.at_any(&["not", "!"]));
    if ["in", "between", "like", "rlike", "regexp"].iter().any(|word| p.ahead(after_not, word)) {
        return Some(Level::Comparison);
    }
    let words = [("and", Level::And), ("or", Level::Or), ("is", Level::Equality)];
    let symbols = SYMBOLS.iter().map(|&(symbol, _, level)| (symbol, level));
    words.into_iter().chain(symbols).find(|(operator, _)| p.at(operator)).map(|(_, level)| level)
}

fn infix(p: &mut Parser, left: Expr, level: Level) -> Result<ExprKind> {
    if level == Level::Or {
        return chain(p, left, "or", level).map(ExprKind::Or);
    } else if level == Level::And {
        return chain(p, left, "and", level).map(ExprKind::And);
    }
    let left = Box::new(left);
    if p.eat("is") {
        return is_test(p, left);
    }
    let Some(&(_, op, _)) = SYMBOLS.iter().find(|(symbol, ..)| p.eat(symbol)) else { return predicate(p, left) };
    if level <= Level::Comparison
        && at_subquery(p, 1)
        && let Some(quantifier) = p.choice(QUANTIFIERS)
    {
        return Ok(ExprKind::Quantified { operand: left, op, quantifier, query: subquery(p)? });
    }
    let mut right = above(p, level)?;
    if level == Level::Equality && tests_right_operand(p, &left) && p.eat("is") {
        let start = right.span;
        right = Expr::new(is_test(p, Box::new(right))?, p.span_from(start));
        p.deepen()?;
    }
    Ok(ExprKind::Binary { op, left, right: Box::new(right) })
}

/// Whether a test such as IS NULL comes next that belongs to the right side of an `=`, as it does before Hive 4.
/// Hive 4 refuses `a IS NULL = b IS NULL`, so that has only the older meaning.
fn tests_right_operand(p: &Parser, left: &Expr) -> bool {
    let left_is_test = matches!(left.kind, ExprKind::Unary { op, .. } if op.is_test());
    (p.dialect.tests_before_equality || left_is_test && !p.source(left.span).ends_with(')'))
        && !p.at_any(&["is distinct", "is not distinct"])
}

/// `first AND operand AND ...`, or the same with OR.
fn chain(p: &mut Parser, first: Expr, operator: &str, level: Level) -> Result<Vec<Expr>> {
    let mut operands = vec![first];
    while p.eat(operator) {
        operands.push(above(p, level)?);
    }
    Ok(operands)
}

/// After IS: `[NOT] NULL | TRUE | FALSE | UNKNOWN | DISTINCT FROM operand`
fn is_test(p: &mut Parser, operand: Box<Expr>) -> Result<ExprKind> {
    let negated = p.eat_any(&["not", "!"]);
    if p.eat("distinct from") {
        let right = Box::new(above(p, Level::Equality)?);
        let span = p.span_from(operand.span);
        return Ok(not_if(!negated, ExprKind::Binary { op: BinaryOp::NullSafeEqual, left: operand, right }, span));
    }
    let tests = [
        ("null", (UnaryOp::IsNull, UnaryOp::IsNotNull)),
        ("unknown", (UnaryOp::IsNull, UnaryOp::IsNotNull)),
        ("true", (UnaryOp::IsTrue, UnaryOp::IsNotTrue)),
        ("false", (UnaryOp::IsFalse, UnaryOp::IsNotFalse)),
    ];
    let (is, is_not) = p.choice(&tests).ok_or_else(|| p.expected("NULL, TRUE, FALSE or DISTINCT FROM"))?;
    Ok(ExprKind::Unary { op: if negated { is_not } else { is }, operand })
}

/// `[NOT] IN ... | BETWEEN ... | LIKE ... | RLIKE ...`
fn predicate(p: &mut Parser, operand: Box<Expr>) -> Result<ExprKind> {
    let negated = p.eat_any(&["not", "!"]);
    if p.eat("in") {
        return Ok(if at_subquery(p, 0) {
            ExprKind::InSubquery { operand, query: subquery(p)?, negated }
        } else {
            ExprKind::InList { operand, items: p.paren_list(expr)?, negated }
        });
    }
    if p.eat("between") {
        let low = Box::new(value(p)?);
        p.expect("and")?;
        return Ok(ExprKind::Between { operand, low, high: Box::new(value(p)?), negated });
    }
    let op = if p.advance().eq_ignore_ascii_case("like") { BinaryOp::Like } else { BinaryOp::Rlike };
    if op == BinaryOp::Like
        && p.ahead(1, "(")
        && let Some(quantifier) = p.choice(QUANTIFIERS)
    {
        return Ok(ExprKind::LikeQuantified { operand, quantifier, patterns: p.paren_list(expr)?, negated });
    }
    let right = Box::new(value(p)?);
    let span = p.span_from(operand.span);
    Ok(not_if(negated, ExprKind::Binary { op, left: operand, right }, span))
}

fn not_if(negated: bool, kind: ExprKind, span: Span) -> ExprKind {
    if negated { ExprKind::Unary { op: UnaryOp::Not, operand: Box::new(Expr::new(kind, span)) } } else { kind }
}

/// `NOT | - | + | ~ operand`, or an operand alone.
fn prefixed(p: &mut Parser) -> Result<Expr> {
    let start = p.span();
    let prefixes = [
        ("not", UnaryOp::Not),
        ("!", UnaryOp::Not),
        ("-", UnaryOp::Negative),
        ("+", UnaryOp::Positive),
        ("~", UnaryOp::BitNot),
    ];
    let Some(op) = p.choice(&prefixes) else { return selection(p) };
    let operand = Box::new(above(p, if op == UnaryOp::Not { Level::Not } else { Level::Sign })?);
    Ok(Expr::new(ExprKind::Unary { op, operand }, p.span_from(start)))
}

/// `atom {.field | [index]}`
fn selection(p: &mut Parser) -> Result<Expr> {
    let start = p.span();
    let mut base = atom(p)?;
    loop {
        let kind = if p.eat(".") {
            ExprKind::Field { base: Box::new(base), name: p.word()? }
        } else if p.eat("[") {
            let index = Box::new(expr(p)?);
            p.expect("]")?;
            ExprKind::Index { base: Box::new(base), index }
        } else {
            return Ok(base);
        };
        base = Expr::new(kind, p.span_from(start));
        p.deepen()?;
    }
}

fn atom(p: &mut Parser) -> Result<Expr> {
    let start = p.span();
    let kind = if let Some(literal) = literal(p)? {
        maybe_interval(p, Expr::new(ExprKind::Literal(literal), p.span_from(start)))
    } else if at_subquery(p, 0) {
        ExprKind::Subquery(subquery(p)?)
    } else if p.at("(") {
        match <[Expr; 1]>::try_from(p.paren_list(expr)?) {
            Ok([inner]) => maybe_interval(p, inner),
            Err(items) => ExprKind::Tuple(items),
        }
    } else if p.eat("case") {
        case(p)?
    } else if p.eat("cast") {
        p.parens(cast)?
    } else if p.eat("exists") {
        ExprKind::Exists(subquery(p)?)
    } else if at_interval(p) {
        interval(p)?
    } else if p.at("?") {
        parameter(p)?
    } else if let Some(call) = special_call(p)? {
        ExprKind::Call(Box::new(call))
    } else if at_call(p) {
        ExprKind::Call(Box::new(call(p)?))
    } else if p.at_identifier() {
        ExprKind::Column(p.identifier()?)
    } else {
        return Err(p.expected("an expression"));
    };
    Ok(Expr::new(kind, p.span_from(start)))
}

/// `expr | * | table.* | database.table.*`
pub fn expr_or_star(p: &mut Parser) -> Result<Expr> {
    let start = p.span();
    let table = if p.at("*") {
        None
    } else if p.at_identifier() && p.ahead(1, ". *") {
        let name = p.identifier()?;
        Some(ObjectName { database: None, span: name.span, name })
    } else if p.at_identifier() && p.ahead(1, ".") && p.ahead(3, ". *") {
        Some(p.object_name()?)
    } else {
        return expr(p);
    };
    p.expect(if table.is_some() { ". *" } else { "*" })?;
    Ok(Expr::new(ExprKind::Star(table), p.span_from(start)))
}

/// A number or a string with a unit after it is an interval, even without the keyword.
fn maybe_interval(p: &mut Parser, value: Expr) -> ExprKind {
    if matches!(value.kind, ExprKind::Literal(Literal::Number(_) | Literal::String(_)))
        && let Some(unit) = interval_unit(p)
    {
        return ExprKind::Interval { value: Box::new(value), unit };
    }
    value.kind
}

fn at_interval(p: &Parser) -> bool {
    let signed = p.ahead(1, "-") && p.kind_ahead(2) == TokenKind::Number;
    p.at("interval") && (signed || p.ahead(1, "(") || matches!(p.kind_ahead(1), TokenKind::Number | TokenKind::String))
}

/// `INTERVAL [-]number | string | (expr) unit`
fn interval(p: &mut Parser) -> Result<ExprKind> {
    p.expect("interval")?;
    let negative = p.eat("-");
    let start = p.span();
    let mut value = match literal(p)? {
        Some(literal) => Expr::new(ExprKind::Literal(literal), p.span_from(start)),
        None => p.parens(expr)?,
    };
    if negative {
        value = Expr::new(ExprKind::Unary { op: UnaryOp::Negative, operand: Box::new(value) }, start);
    }
    let unit = interval_unit(p).ok_or_else(|| p.expected("a unit such as DAY"))?;
    Ok(ExprKind::Interval { value: Box::new(value), unit })
}

/// After CASE: `[operand] WHEN expr THEN expr ... [ELSE expr] END`
fn case(p: &mut Parser) -> Result<ExprKind> {
    let operand = if p.at("when") { None } else { Some(Box::new(expr(p)?)) };
    let mut branches = Vec::new();
    while branches.is_empty() || p.at("when") {
        p.expect("when")?;
        let when = expr(p)?;
        p.expect("then")?;
        branches.push((when, expr(p)?));
    }
    let otherwise = p.optional("else", expr)?.map(Box::new);
    p.expect("end")?;
    Ok(ExprKind::Case { operand, branches, otherwise })
}

/// `expr AS type [FORMAT 'pattern']`
fn cast(p: &mut Parser) -> Result<ExprKind> {
    let operand = Box::new(expr(p)?);
    p.expect("as")?;
    Ok(ExprKind::Cast { operand, ty: data_type(p)?, format: p.optional("format", Parser::string)? })
}

fn parameter(p: &mut Parser) -> Result<ExprKind> {
    let number = p.parameters.ok_or_else(|| Error::semantic("A parameter can only stand in PREPARE").at(p.span()))?;
    p.parameters = Some(number + 1);
    p.advance();
    Ok(ExprKind::Parameter(number))
}

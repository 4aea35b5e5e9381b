//! Queries and their clauses, but for FROM.

use skep_base::{Error, Result};

use super::call::window;
use super::clauses::row_format;
use super::cursor::Parser;
use super::expr::{expr, expr_or_star};
use super::relation::{from_clause, lateral_views, with_lateral_views};
use super::types::data_type;
use crate::ast::{
    ColumnDef, Cte, DataType, Expr, ExprKind, GroupBy, Grouping, Hint, Ident, Limit, NamedWindow, OrderItem, Query,
    QueryBody, Relation, Select, SelectItem, SetOp, SetOperand, Transform, Values,
};
use crate::lexer::TokenKind;

const SET_OPERATORS: &[(&str, SetOp)] =
    &[("union", SetOp::Union), ("intersect", SetOp::Intersect), ("except", SetOp::Except), ("minus", SetOp::Except)];

/// What may follow a parenthesized query inside a larger one.
const AFTER_OPERAND: &[&str] =
    &[")", "union", "intersect", "except", "minus", "order by", "cluster by", "distribute by", "sort by", "limit"];

/// Unreserved words that go on with the statement, and so are no alias without AS.
const NO_ALIAS: &[&str] =
    &["except", "minus", "limit", "qualify", "cluster by", "distribute by", "sort by", "anti join"];

/// Whether `(query)` starts so many tokens on, as opposed to a parenthesized expression, list or join.
pub fn at_subquery(p: &Parser, mut ahead: usize) -> bool {
    if !p.ahead(ahead, "(") {
        return false;
    }
    ahead += 1;
    while p.ahead(ahead, "(") {
        if !AFTER_OPERAND.iter().any(|phrase| p.ahead(p.after(ahead), phrase)) {
            return false;
        }
        ahead += 1;
    }
    let starts = |phrases: &[&str]| phrases.iter().any(|phrase| p.ahead(ahead, phrase));
    starts(&["select", "with", "from", "values ("]) || starts(&["map", "reduce"]) && p.group_has(ahead, &["using"])
}

/// `(query)`
pub fn subquery(p: &mut Parser) -> Result<Box<Query>> {
    let in_insert = std::mem::take(&mut p.in_insert);
    let query = p.parens(query)?;
    p.in_insert = in_insert;
    Ok(Box::new(query))
}

/// `[WITH ...] operand {set-operator operand} [trailing clauses]`
pub fn query(p: &mut Parser) -> Result<Query> {
    p.nested(|p| {
        let start = p.span();
        let with = with_clause(p)?;
        let first = operand(p)?;
        let mut rest: Vec<SetOperand> = Vec::new();
        while let Some(op) = p.choice(SET_OPERATORS) {
            let all = p.choice(&[("all", true), ("distinct", false)]).unwrap_or(false);
            let next = SetOperand { op, all, query: operand(p)? };
            if rest.last().is_some_and(|last| !last.is_like_union(&next)) {
                p.deepen()?;
            }
            rest.push(next);
        }
        let has_clauses = !first.with.is_empty() || first.has_trailing_clauses();
        let body = match rest.is_empty() {
            true if has_clauses => QueryBody::Nested(Box::new(first)),
            true => first.body,
            false => QueryBody::SetOperation { first: Box::new(first), rest },
        };
        let query = trailing_clauses(p, Query { with, ..Query::of(body, start) })?;
        let bare = query.with.is_empty() && !query.has_trailing_clauses();
        Ok(match query.body {
            QueryBody::Nested(inner) if bare => *inner,
            _ => query,
        })
    })
}

/// `[WITH name [(column, ...)] AS (query), ...]`
pub fn with_clause(p: &mut Parser) -> Result<Vec<Cte>> {
    let cte = |p: &mut Parser| {
        let name = p.identifier()?;
        let columns = p.optional_identifiers()?;
        p.expect("as")?;
        Ok(Cte { name, columns, query: *subquery(p)? })
    };
    p.or_empty("with", |p| p.list(cte))
}

/// `(query) | VALUES ... | SELECT ... [FROM ...] ... | FROM ... SELECT ...`
fn operand(p: &mut Parser) -> Result<Query> {
    let start = p.span();
    let body = if p.at("(") {
        return p.parens(query);
    } else if p.at("values") {
        QueryBody::Values(values(p)?)
    } else if p.eat("from") {
        let from = from_clause(p)?;
        QueryBody::Select(select(p, Source::Before(from))?)
    } else {
        QueryBody::Select(select(p, Source::After)?)
    };
    Ok(Query::of(body, p.span_from(start)))
}

/// The query of one branch of a multi-insert.
pub fn branch_query(p: &mut Parser) -> Result<Query> {
    let start = p.span();
    let body = QueryBody::Select(select(p, Source::Shared)?);
    trailing_clauses(p, Query::of(body, start))
}

/// `[ORDER BY ...] [CLUSTER BY ...] [DISTRIBUTE BY ...] [SORT BY ...] [LIMIT ...]`
fn trailing_clauses(p: &mut Parser, query: Query) -> Result<Query> {
    Ok(Query {
        order_by: p.or_empty("order by", order_items)?,
        cluster_by: p.or_empty("cluster by", keys)?,
        distribute_by: p.or_empty("distribute by", keys)?,
        sort_by: p.or_empty("sort by", order_items)?,
        limit: p.optional("limit", limit)?,
        span: p.span_from(query.span),
        ..query
    })
}

/// `[offset,] count | count OFFSET offset`
fn limit(p: &mut Parser) -> Result<Limit> {
    let first = p.number()?;
    Ok(match p.optional(",", Parser::number)? {
        Some(count) => Limit { offset: first, count },
        None => Limit { offset: p.optional("offset", Parser::number)?.unwrap_or(0), count: first },
    })
}

/// `expr, ...`, with or without parentheses around the list.
pub fn keys(p: &mut Parser) -> Result<Vec<Expr>> {
    Ok(match <[Expr; 1]>::try_from(p.list(expr)?) {
        Ok([only]) => untuple(only),
        Err(keys) => keys,
    })
}

fn untuple(expr: Expr) -> Vec<Expr> {
    match expr.kind {
        ExprKind::Tuple(items) => items,
        _ => vec![expr],
    }
}

/// `expr [ASC | DESC] [NULLS FIRST | LAST], ...`, with or without parentheses around the list.
pub fn order_items(p: &mut Parser) -> Result<Vec<OrderItem>> {
    let item = |p: &mut Parser| {
        let expr = expr(p)?;
        let (descending, nulls_first) = direction(p);
        Ok(OrderItem { expr, descending, nulls_first })
    };
    let wraps_list = p.at("(") && !at_subquery(p, 0) && p.group_has(1, &[",", "asc", "desc", "nulls"]);
    let goes_on = [",", "asc", "desc", "nulls", "in", "not", "="].iter().any(|word| p.ahead(p.after(0), word));
    if wraps_list && !goes_on { p.paren_list(item) } else { p.list(item) }
}

/// `[ASC | DESC] [NULLS FIRST | LAST]`: whether descending, and whether nulls come first.
pub fn direction(p: &mut Parser) -> (bool, Option<bool>) {
    let descending = p.choice(&[("desc", true), ("asc", false)]).unwrap_or(false);
    (descending, p.choice(&[("nulls first", true), ("nulls last", false)]))
}

/// `VALUES (expr [[AS] alias], ...), (expr, ...), ...`
pub fn values(p: &mut Parser) -> Result<Values> {
    let start = p.span();
    p.expect("values")?;
    let first = p.paren_list(|p| Ok((or_default(p, expr)?, alias(p)?)))?;
    let (first, mut aliases): (Vec<_>, Vec<_>) = first.into_iter().unzip();
    if aliases.iter().all(Option::is_none) {
        aliases.clear();
    }
    let mut rows = vec![first];
    while p.eat(",") {
        rows.push(p.paren_list(|p| or_default(p, expr))?);
    }
    Ok(Values { rows, aliases, span: p.span_from(start) })
}

/// In an INSERT, an item that is the bare word DEFAULT names no column.
pub fn or_default(p: &mut Parser, item: fn(&mut Parser) -> Result<Expr>) -> Result<Expr> {
    let keyword = p.in_insert && p.at("default");
    let item = item(p)?;
    Ok(if keyword && matches!(item.kind, ExprKind::Column(_)) { Expr::new(ExprKind::Default, item.span) } else { item })
}

/// `[[AS] name]`
pub fn alias(p: &mut Parser) -> Result<Option<Ident>> {
    let window_clause = p.at("window") && p.ahead(2, "as");
    let present = p.eat("as") || p.at_identifier() && !p.at_any(NO_ALIAS) && !window_clause;
    present.then(|| p.identifier()).transpose()
}

/// Where the FROM of a SELECT stands.
enum Source {
    Before(Relation),
    After,
    /// At the head of a multi-insert.
    Shared,
}

/// `select-clause [FROM ...] [WHERE ...] [GROUP BY ...] [HAVING ...] [WINDOW ...] [QUALIFY ...]`
fn select(p: &mut Parser, source: Source) -> Result<Box<Select>> {
    let start = p.span();
    let mut hints = Vec::new();
    let mut distinct = false;
    let (items, transform) = if p.eat_any(&["map", "reduce"]) {
        (p.list(expr_or_star)?.into_iter().map(unnamed).collect(), Some(transform(p)?))
    } else {
        p.expect("select")?;
        hints = self::hints(p);
        distinct = p.choice(&[("distinct", true), ("all", false)]).unwrap_or(false);
        if p.at("transform (") && p.eat("transform") {
            (p.paren_list(expr_or_star)?.into_iter().map(unnamed).collect(), Some(transform(p)?))
        } else {
            (p.list(select_item)?, None)
        }
    };
    let (from, lateral_views) = match source {
        Source::Before(from) => (Some(with_lateral_views(p, from)?), Vec::new()),
        Source::After => (p.optional("from", from_clause)?, Vec::new()),
        Source::Shared => (None, lateral_views(p)?),
    };
    Ok(Box::new(Select {
        hints,
        distinct,
        items,
        transform,
        from,
        lateral_views,
        filter: p.optional("where", expr)?,
        group_by: p.optional("group by", group_by)?,
        having: p.optional("having", expr)?,
        windows: p.or_empty("window", |p| p.list(named_window))?,
        qualify: p.optional("qualify", expr)?,
        span: p.span_from(start),
    }))
}

fn unnamed(expr: Expr) -> SelectItem {
    SelectItem { expr, aliases: Vec::new() }
}

/// `* | table.* | expr [[AS] alias | AS (alias, ...)]`
pub fn select_item(p: &mut Parser) -> Result<SelectItem> {
    let expr = or_default(p, expr_or_star)?;
    let aliases = match expr.kind {
        ExprKind::Star(_) => Vec::new(),
        _ if p.at("as (") => p.or_empty("as", Parser::identifiers)?,
        _ => Vec::from_iter(alias(p)?),
    };
    Ok(SelectItem { expr, aliases })
}

/// `[/*+ name[(argument, ...)], ... */]`. A malformed hint is only a warning.
fn hints(p: &mut Parser) -> Vec<Hint> {
    if p.kind() != TokenKind::Hint {
        return Vec::new();
    }
    let text = p.advance();
    let all = |p: &mut Parser| {
        let mut hints = Vec::new();
        while p.kind() != TokenKind::End {
            let name = p.word()?.name;
            let argument = |p: &mut Parser| Ok(p.advance().trim_matches('`').to_lowercase());
            hints.push(Hint { name, arguments: if p.at("(") { p.paren_list(argument)? } else { Vec::new() } });
            p.eat(",");
        }
        Ok(hints)
    };
    Parser::new(&text[3..text.len() - 2], Default::default()).and_then(|mut inner| inner.whole(all)).unwrap_or_else(
        |_| {
            p.warnings.push(format!("The malformed hint {text} is ignored"));
            Vec::new()
        },
    )
}

/// `[ROW FORMAT ...] [RECORDWRITER 'class'] USING 'command' [AS columns] [ROW FORMAT ...] [RECORDREADER 'class']`
fn transform(p: &mut Parser) -> Result<Box<Transform>> {
    let start = p.span();
    let column = |p: &mut Parser| {
        let name = p.identifier()?;
        let typed = p.at_identifier() && !p.at_any(NO_ALIAS) && !p.at_any(&["row format", "recordreader", "window"]);
        Ok(ColumnDef { name, ty: if typed { data_type(p)? } else { DataType::String }, comment: None })
    };
    Ok(Box::new(Transform {
        input_format: row_format(p)?,
        record_writer: p.optional("recordwriter", Parser::string)?,
        command: p.expect("using").and_then(|()| p.string())?,
        columns: p.or_empty("as", |p| if p.at("(") { p.paren_list(column) } else { p.list(column) })?,
        output_format: row_format(p)?,
        record_reader: p.optional("recordreader", Parser::string)?,
        span: p.span_from(start),
    }))
}

/// `() | ROLLUP | CUBE (expr, ...) | [expr, ...] [WITH ROLLUP | WITH CUBE | GROUPING SETS (set, ...)]`
fn group_by(p: &mut Parser) -> Result<GroupBy> {
    let start = p.span();
    let (keys, grouping) = if p.eat("( )") {
        (Vec::new(), Grouping::Plain)
    } else if p.at_any(&["rollup (", "cube ("]) {
        let grouping = if p.advance().eq_ignore_ascii_case("cube") { Grouping::Cube } else { Grouping::Rollup };
        (p.paren_list(expr)?, grouping)
    } else if let Some(sets) = p.optional("grouping sets", |p| p.copied("GROUPING SETS", grouping_sets))? {
        let mut seen = std::collections::HashSet::new();
        let keys = sets.iter().flatten().filter(|key| seen.insert(key.to_string()));
        (keys.cloned().collect(), Grouping::Sets(sets))
    } else {
        let keys = keys(p)?;
        let grouping = if p.eat("with rollup") {
            Grouping::Rollup
        } else if p.eat("with cube") {
            Grouping::Cube
        } else {
            p.optional("grouping sets", grouping_sets)?.map_or(Grouping::Plain, Grouping::Sets)
        };
        (keys, grouping)
    };
    if p.at("grouping sets") {
        return Err(Error::semantic("Grouping sets cannot be combined with ROLLUP or CUBE").at(p.span()));
    }
    Ok(GroupBy { keys, grouping, span: p.span_from(start) })
}

fn grouping_sets(p: &mut Parser) -> Result<Vec<Vec<Expr>>> {
    p.paren_list(|p| if p.eat("( )") { Ok(Vec::new()) } else { expr(p).map(untuple) })
}

/// `name AS window`
fn named_window(p: &mut Parser) -> Result<NamedWindow> {
    let name = p.identifier()?;
    p.expect("as")?;
    Ok(NamedWindow { name, window: window(p)? })
}

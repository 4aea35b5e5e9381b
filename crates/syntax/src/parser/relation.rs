//! The FROM clause.

use skep_base::{Error, Result, Span};

use super::call::{call, partitioning};
use super::clauses::properties;
use super::cursor::Parser;
use super::expr::expr;
use super::query::{alias, at_subquery, subquery, values};
use crate::ast::{
    Call, Expr, ExprKind, Ident, Join, JoinCondition, JoinKind, LateralView, PartitionedTableFunction, Relation,
    RelationKind, Sample, TableSource, UniqueJoinSource,
};
use crate::lexer::TokenKind;

const JOINS: &[(&str, JoinKind)] = &[
    ("join", JoinKind::Inner),
    ("inner join", JoinKind::Inner),
    ("cross join", JoinKind::Cross),
    ("left join", JoinKind::Left),
    ("left outer join", JoinKind::Left),
    ("right join", JoinKind::Right),
    ("right outer join", JoinKind::Right),
    ("full join", JoinKind::Full),
    ("full outer join", JoinKind::Full),
    ("left semi join", JoinKind::LeftSemi),
    ("left anti join", JoinKind::LeftAnti),
    ("anti join", JoinKind::LeftAnti),
];

/// `UNIQUEJOIN source, ... | source {join source [ON expr | USING (column, ...)]}`. A comma binds like any join.
pub fn from_clause(p: &mut Parser) -> Result<Relation> {
    let start = p.span();
    p.nested(|p| {
        if let Some(sources) = p.optional("uniquejoin", |p| p.list(unique_join_source))? {
            return Ok(Relation { kind: RelationKind::UniqueJoin(sources), span: p.span_from(start) });
        }
        let mut left = source(p)?;
        loop {
            let comma = p.eat(",");
            let Some(kind) = (if comma { Some(JoinKind::Inner) } else { p.choice(JOINS) }) else { return Ok(left) };
            let right = source(p)?;
            let condition = if comma {
                JoinCondition::None
            } else if p.eat("on") {
                JoinCondition::On(expr(p)?)
            } else {
                p.optional("using", Parser::identifiers)?.map_or(JoinCondition::None, JoinCondition::Using)
            };
            let kind = RelationKind::Join(Box::new(Join { left, kind, right, condition }));
            left = Relation { kind, span: p.span_from(start) };
            left = with_lateral_views(p, left)?;
            p.deepen()?;
        }
    })
}

/// `table | (query) alias | TABLE(VALUES ...) alias | function(ON ...) | (joins)`, then its lateral views.
fn source(p: &mut Parser) -> Result<Relation> {
    let start = p.span();
    let kind = if at_subquery(p, 0) || p.at("table (") && p.eat("table") {
        let query = subquery(p)?;
        let alias = table_alias(p)?;
        let columns = if alias.is_some() { p.optional_identifiers()? } else { Vec::new() };
        RelationKind::Derived { query, alias, columns }
    } else if p.at("(") {
        p.parens(from_clause)?.kind
    } else if p.ahead(1, "( on") {
        RelationKind::TableFunction(Box::new(p.nested(table_function)?))
    } else {
        RelationKind::Table(Box::new(table(p)?))
    };
    let relation = Relation { kind, span: p.span_from(start) };
    with_lateral_views(p, relation)
}

/// An alias that isn't the start of what follows a leading FROM.
fn table_alias(p: &mut Parser) -> Result<Option<Ident>> {
    if p.at_any(&["map", "reduce"]) { Ok(None) } else { alias(p) }
}

/// `name [(properties)] [TABLESAMPLE (...)] [[AS] alias]`
fn table(p: &mut Parser) -> Result<TableSource> {
    let name = p.object_name()?;
    let has_properties = p.at("(") && p.kind_ahead(1) == TokenKind::String && p.ahead(2, "=");
    let properties = if has_properties { properties(p)? } else { Vec::new() };
    if p.at_any(&["for system_time", "for system_version"]) {
        return Err(p.unsupported("Time travel"));
    }
    let sample = p.optional("tablesample", |p| p.parens(sample))?;
    Ok(TableSource { name, properties, sample, alias: table_alias(p)? })
}

/// `BUCKET x OUT OF y [ON expr, ...] | n PERCENT | n ROWS | 100M`
fn sample(p: &mut Parser) -> Result<Sample> {
    if p.eat("bucket") {
        let bucket = p.number()?;
        p.expect("out of")?;
        return Ok(Sample::Bucket { bucket, of: p.number()?, on: p.or_empty("on", |p| p.list(expr))? });
    }
    let span = p.span();
    if p.ahead(1, "percent") {
        let percent = p.number()?;
        p.advance();
        if !(0.0..=100.0).contains(&percent) {
            return Err(Error::semantic("Sampling percentage should be between 0 and 100").at(span));
        }
        return Ok(Sample::Percent(percent));
    }
    if p.ahead(1, "rows") {
        let rows = p.number()?;
        p.advance();
        return Ok(Sample::Rows(rows));
    }
    let bytes = skep_base::settings::parse_size(p.peek()).filter(|_| p.kind() == TokenKind::Word);
    let bytes = bytes.ok_or_else(|| p.expected("BUCKET, a percentage, a number of rows or a size"))?;
    p.advance();
    Ok(Sample::Bytes(bytes))
}

pub fn with_lateral_views(p: &mut Parser, input: Relation) -> Result<Relation> {
    Ok(lateral_views(p)?.into_iter().fold(input, |input, view| Relation {
        span: input.span.to(view.span),
        kind: RelationKind::LateralView { input: Box::new(input), view: Box::new(view) },
    }))
}

pub fn lateral_views(p: &mut Parser) -> Result<Vec<LateralView>> {
    let mut views = Vec::new();
    while p.at_any(&["lateral", ", lateral"]) {
        p.eat(",");
        views.push(lateral_view(p)?);
        p.deepen()?;
    }
    Ok(views)
}

/// `LATERAL VIEW [OUTER] call alias [AS column, ...]` or `LATERAL TABLE(VALUES ...) [AS] alias [(column, ...)]`
fn lateral_view(p: &mut Parser) -> Result<LateralView> {
    let start = p.span();
    if p.eat("lateral table") {
        let generator =
            p.parens(|p| if p.at("values") { values(p).map(|v| inline(v.rows, v.span)) } else { call(p) })?;
        p.eat("as");
        let (alias, columns) = (p.identifier()?, p.optional_identifiers()?);
        return Ok(LateralView { outer: false, generator, alias, columns, span: p.span_from(start) });
    }
    p.expect("lateral view")?;
    let outer = p.eat("outer");
    let generator = call(p)?;
    let alias = p.identifier()?;
    let mut columns = Vec::from_iter(p.optional("as", Parser::identifier)?);
    while !columns.is_empty() && !p.at_any(&[", lateral", ", ("]) && p.eat(",") {
        columns.push(p.identifier()?);
    }
    Ok(LateralView { outer, generator, alias, columns, span: p.span_from(start) })
}

/// `inline(array(struct(...), ...))`, which generates the rows.
fn inline(rows: Vec<Vec<Expr>>, span: Span) -> Call {
    let call = |name, args| Call::plain(Ident::new(name, span), args);
    let expr = |name, args| Expr::new(ExprKind::Call(Box::new(call(name, args))), span);
    call("inline", vec![expr("array", rows.into_iter().map(|row| expr("struct", row)).collect())])
}

/// `[PRESERVE] table (key, ...)`
fn unique_join_source(p: &mut Parser) -> Result<UniqueJoinSource> {
    p.deepen()?;
    Ok(UniqueJoinSource { preserve: p.eat("preserve"), table: table(p)?, keys: p.paren_list(expr)? })
}

/// `name(ON source [partitioning] [argument(expr), ...]) [alias]`
fn table_function(p: &mut Parser) -> Result<PartitionedTableFunction> {
    let name = p.identifier()?;
    p.expect("( on")?;
    let input = source(p)?;
    let (partition_by, order_by) = partitioning(p)?;
    let arguments = if p.at(")") { Vec::new() } else { p.list(|p| Ok((p.identifier()?, p.parens(expr)?)))? };
    p.expect(")")?;
    Ok(PartitionedTableFunction { name, input, partition_by, order_by, arguments, alias: table_alias(p)? })
}

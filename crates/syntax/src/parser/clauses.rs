//! Clauses that several statements share: properties, partitions, storage and constraints.

use skep_base::{Error, Result};

use super::cursor::Parser;
use super::expr::{comparison_operator, expr, value};
use super::query::direction;
use super::types::data_type;
use crate::ast::{
    Buckets, ColumnDef, Constraint, ConstraintKind, Delimiters, Expr, ExprKind, FileFormat, Ident, PartitionFilter,
    PartitionSpec, PartitionTerm, PartitionValue, Property, RowFormat, Skew, SortColumn,
};
use crate::lexer::TokenKind;

/// `('key' [= 'value'], ...)`
pub fn properties(p: &mut Parser) -> Result<Vec<Property>> {
    p.paren_list(|p| Ok(Property { key: p.string()?, value: p.optional("=", Parser::string)?.unwrap_or_default() }))
}

/// `[COMMENT 'text']`
pub fn comment(p: &mut Parser) -> Result<Option<String>> {
    p.optional("comment", Parser::string)
}

/// `[PARTITION (column [= constant], ...)]`
pub fn optional_partition(p: &mut Parser) -> Result<Option<PartitionSpec>> {
    p.at("partition (").then(|| partition_spec(p)).transpose()
}

pub fn partition_spec(p: &mut Parser) -> Result<PartitionSpec> {
    let start = p.span();
    p.expect("partition")?;
    let values = p.paren_list(|p| Ok(PartitionValue { column: p.identifier()?, value: p.optional("=", constant)? }))?;
    Ok(PartitionSpec { values, span: p.span_from(start) })
}

/// `(column op constant, ...)`
pub fn partition_filter(p: &mut Parser) -> Result<PartitionFilter> {
    let start = p.span();
    let term = |p: &mut Parser| {
        Ok(PartitionTerm { column: p.identifier()?, op: comparison_operator(p)?, value: constant(p)? })
    };
    Ok(PartitionFilter { terms: p.paren_list(term)?, span: p.span_from(start) })
}

/// A value that names no column.
fn constant(p: &mut Parser) -> Result<Expr> {
    let value = value(p)?;
    if value.any(&|part| matches!(part.kind, ExprKind::Column(_))) {
        return Err(Error::parse("expected a constant").at(value.span).note("text needs quotes around it"));
    }
    Ok(value)
}

/// `[ROW FORMAT SERDE 'class' [WITH SERDEPROPERTIES (...)] | ROW FORMAT DELIMITED ...]`
pub fn row_format(p: &mut Parser) -> Result<Option<RowFormat>> {
    p.optional("row format", |p| {
        if p.eat("serde") {
            return Ok(RowFormat::Serde { class: p.string()?, properties: serde_properties(p)? });
        }
        p.expect("delimited")?;
        Ok(RowFormat::Delimited(Delimiters {
            fields: p.optional("fields terminated by", Parser::string)?,
            escape: p.optional("escaped by", Parser::string)?,
            collection_items: p.optional("collection items terminated by", Parser::string)?,
            map_keys: p.optional("map keys terminated by", Parser::string)?,
            lines: p.optional("lines terminated by", Parser::string)?,
            null: p.optional("null defined as", Parser::string)?,
        }))
    })
}

/// `[WITH SERDEPROPERTIES (...)]`
pub fn serde_properties(p: &mut Parser) -> Result<Vec<Property>> {
    p.or_empty("with serdeproperties", properties)
}

/// `[STORED AS format | STORED BY handler ...]`
pub fn stored_as(p: &mut Parser) -> Result<Option<FileFormat>> {
    if !p.eat("stored by") {
        return p.optional("stored as", file_format);
    }
    Ok(Some(FileFormat::Handler {
        class: if p.kind() == TokenKind::String { p.string()? } else { p.identifier()?.name },
        properties: serde_properties(p)?,
        stored_as: p.optional("stored as", Parser::identifier)?,
    }))
}

/// `name | INPUTFORMAT 'class' OUTPUTFORMAT 'class' [SERDE 'class']`
pub fn file_format(p: &mut Parser) -> Result<FileFormat> {
    let Some(input) = p.optional("inputformat", Parser::string)? else { return p.identifier().map(FileFormat::Named) };
    p.expect("outputformat")?;
    let (output, serde) = (p.string()?, p.optional("serde", Parser::string)?);
    // These were for HCatalog, and Hive ignores them too.
    p.optional("inputdriver", Parser::string)?;
    p.optional("outputdriver", Parser::string)?;
    Ok(FileFormat::Classes { input, output, serde })
}

/// After CLUSTERED BY: `(column, ...) [SORTED BY (column [ASC | DESC], ...)] INTO count BUCKETS`
pub fn buckets(p: &mut Parser) -> Result<Buckets> {
    let sort_column = |p: &mut Parser| {
        let name = p.identifier()?;
        let (descending, nulls_first) = direction(p);
        Ok(SortColumn { name, descending, nulls_first })
    };
    let columns = p.identifiers()?;
    let sorted_by = p.or_empty("sorted by", |p| p.paren_list(sort_column))?;
    Ok(Buckets { columns, sorted_by, count: bucket_count(p)? })
}

/// `INTO count BUCKETS`
pub fn bucket_count(p: &mut Parser) -> Result<u32> {
    p.expect("into")?;
    let count = p.number()?;
    p.expect("buckets")?;
    Ok(count)
}

/// After SKEWED BY: `(column, ...) ON (values, ...) [STORED AS DIRECTORIES]`
pub fn skew(p: &mut Parser) -> Result<Skew> {
    let columns = p.identifiers()?;
    p.expect("on")?;
    Ok(Skew { columns, values: p.paren_list(skewed_values)?, as_directories: p.eat("stored as directories") })
}

/// `constant | (constant, ...)`
pub fn skewed_values(p: &mut Parser) -> Result<Vec<String>> {
    let text = |p: &mut Parser| {
        let value = value(p)?;
        value.literal_text().ok_or_else(|| Error::parse("expected a constant").at(value.span))
    };
    if p.at("(") { p.paren_list(text) } else { Ok(vec![text(p)?]) }
}

/// `name type {constraint} [COMMENT 'text']`. The column's constraints are added to the list.
pub fn column(p: &mut Parser, constraints: &mut Vec<Constraint>) -> Result<ColumnDef> {
    let name = p.identifier()?;
    let ty = data_type(p)?;
    let mut comment = self::comment(p)?;
    while p.at_any(&["constraint", "not null", "default", "check", "primary key", "unique", "references"]) {
        constraints.push(constraint(p, Some(&name))?);
    }
    if comment.is_none() {
        comment = self::comment(p)?;
    }
    Ok(ColumnDef { name, ty, comment })
}

/// `name type [COMMENT 'text']`
pub fn plain_column(p: &mut Parser) -> Result<ColumnDef> {
    Ok(ColumnDef { name: p.identifier()?, ty: data_type(p)?, comment: comment(p)? })
}

pub fn at_table_constraint(p: &Parser) -> bool {
    let kinds = ["primary key", "foreign key", "unique (", "check ("];
    p.at_any(&kinds) || p.at("constraint") && kinds.iter().any(|kind| p.ahead(2, kind))
}

/// `[CONSTRAINT name] kind [options]`, written on a column or for the table.
pub fn constraint(p: &mut Parser, on: Option<&Ident>) -> Result<Constraint> {
    let start = p.span();
    let name = p.optional("constraint", Parser::identifier)?;
    let listed = |p: &mut Parser| on.map_or_else(|| p.identifiers(), |column| Ok(vec![column.clone()]));
    let (columns, kind) = if p.eat("primary key") {
        (listed(p)?, ConstraintKind::PrimaryKey)
    } else if p.eat("unique") {
        (listed(p)?, ConstraintKind::Unique)
    } else if on.is_some() && p.at("references") || p.eat("foreign key") {
        let columns = listed(p)?;
        p.expect("references")?;
        (columns, ConstraintKind::ForeignKey { table: p.object_name()?, columns: p.identifiers()? })
    } else if p.eat("check") {
        let condition = p.parens(expr)?;
        let text = p.source(condition.span).to_owned();
        (Vec::from_iter(on.cloned()), ConstraintKind::Check { condition, text })
    } else if on.is_some() && p.eat("not null") {
        (listed(p)?, ConstraintKind::NotNull)
    } else if on.is_some() && p.eat("default") {
        let value = value(p)?;
        (listed(p)?, ConstraintKind::Default { text: p.source(value.span).to_owned(), value })
    } else {
        return Err(p.expected("a constraint"));
    };
    let enable = p.choice(&[("enable", true), ("enforced", true), ("disable", false), ("not enforced", false)]);
    let validate = p.choice(&[("validate", true), ("novalidate", false)]);
    let rely = p.choice(&[("rely", true), ("norely", false)]);
    Ok(Constraint { name, kind, columns, enable, validate, rely, span: p.span_from(start) })
}

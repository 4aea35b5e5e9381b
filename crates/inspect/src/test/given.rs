//! `GIVEN table`: the rows of a test as an INSERT.

use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryViewArray};
use serde_json::Value;
use skep_base::{Error, Result, Settings, Span};
use skep_syntax::ast::{
    Call, Destination, Expr, ExprKind, Ident, Insert, InsertBranch, Literal, ObjectName, Query, QueryBody, Statement,
    TableDestination, Values,
};
use skep_types::HiveType;
use skep_types::cast::{CastOptions, cast};

use super::table::Table;

/// The columns that the header leaves out get their defaults.
pub fn insert(name: ObjectName, target: &skep_catalog::Table, rows: &Table, settings: &Settings) -> Result<Statement> {
    let skipped = ["skip.header.line.count", "skip.footer.line.count"];
    let properties = target.format_properties(&target.storage);
    if let Some(key) = skipped.into_iter().find(|key| properties.get(*key).is_some_and(|lines| lines != "0")) {
        let error = Error::semantic(format_args!("{} has {key}, so it would skip some of these rows", target.name));
        return Err(error.note("give it a file with GIVEN FILE"));
    }
    let ty = |(name, span): &(String, Span)| {
        let error = || Error::semantic(format_args!("{} has no column {name}", target.name)).at(*span);
        let names = target.columns().map(|column| column.name.as_str());
        target.column(name).map(|column| &column.ty).ok_or_else(|| error().suggest(name, names))
    };
    let types = rows.header.iter().map(ty).collect::<Result<Vec<_>>>()?;
    let cell = |((text, span), ty): (&(Option<String>, Span), &&HiveType)| {
        let json = match text {
            Some(text) if ty.is_complex() && !text.is_empty() => serde_json::from_str(text)
                .map_err(|error| Error::parse(format_args!("A value of {ty} is written in JSON: {error}")).at(*span))?,
            text => text.clone().map_or(Value::Null, Value::String),
        };
        value(&json, ty, settings).map_err(|error| error.at(*span))
    };
    let values = rows.rows.iter().map(|row| row.iter().zip(&types).map(cell).collect()).collect::<Result<_>>()?;

    let span = name.span;
    let query = Query::of(QueryBody::Values(Values { rows: values, aliases: Vec::new(), span }), span);
    let columns = rows.header.iter().map(|(name, span)| Ident::new(name, *span)).collect();
    let table = TableDestination { table: name, partition: None, columns, overwrite: false, if_not_exists: false };
    let branches = vec![InsertBranch { destination: Destination::Table(table), query }];
    Ok(Statement::Insert(Box::new(Insert { with: Vec::new(), source: None, branches, span })))
}

fn value(json: &Value, ty: &HiveType, settings: &Settings) -> Result<Expr> {
    let misfit = || Error::semantic(format_args!("{json} is no value of {ty}"));
    let inner = |json, ty| value(json, ty, settings);
    let text = |text: &str| literal(Literal::String(text.to_owned()));
    Ok(match (json, ty) {
        (Value::Null, _) => literal(Literal::Null),
        (Value::String(empty), _) if empty.is_empty() && !ty.is_string() && *ty != HiveType::Binary => {
            literal(Literal::Null)
        }
        (Value::Array(items), HiveType::Array(item)) => {
            call("array", items.iter().map(|json| inner(json, item)).collect::<Result<_>>()?)
        }
        (Value::Object(entries), HiveType::Map(key, item)) => {
            let entry =
                |(name, json): (&String, _)| Ok([value(&name.as_str().into(), key, settings)?, inner(json, item)?]);
            call("map", entries.iter().map(entry).collect::<Result<Vec<_>>>()?.concat())
        }
        (Value::Object(members), HiveType::Struct(fields)) => {
            if !members.keys().all(|name| fields.iter().any(|field| field.name.eq_ignore_ascii_case(name))) {
                return Err(misfit());
            }
            let mut arguments = Vec::new();
            for field in fields.iter() {
                let member = members.iter().find(|(name, _)| field.name.eq_ignore_ascii_case(name));
                arguments.extend([text(&field.name), inner(member.map_or(&Value::Null, |(_, json)| json), &field.ty)?]);
            }
            call("named_struct", arguments)
        }
        _ if ty.is_complex() || json.is_array() || json.is_object() => return Err(misfit()),
        _ => {
            let written = json.as_str().map_or_else(|| json.to_string(), str::to_owned);
            match ty {
                HiveType::Boolean => literal(Literal::Boolean(written.to_lowercase().parse().map_err(|_| misfit())?)),
                _ if fits(&written, ty, settings)? => text(&written),
                _ => return Err(misfit()),
            }
        }
    })
}

/// Hive would quietly take `1,5` for NULL and `1.5` for the INT 1, and cut or round what is too long.
fn fits(text: &str, ty: &HiveType, settings: &Settings) -> Result<bool> {
    let array: ArrayRef = Arc::new(BinaryViewArray::from_iter_values([text]));
    let converted = cast(&array, &HiveType::String, ty, &CastOptions::between(&HiveType::String, ty, settings)?)?;
    let is_whole = match *ty {
        HiveType::Char(length) => text.trim_end_matches(' ').chars().count() <= length as usize,
        HiveType::Varchar(length) => text.chars().count() <= length as usize,
        HiveType::Decimal { scale, .. } if !text.contains(['e', 'E']) => {
            text.split_once('.').is_none_or(|(_, fraction)| fraction.trim_end_matches('0').len() <= scale.into())
        }
        _ => !ty.is_integer() || text.parse::<i64>().is_ok(),
    };
    Ok(converted.null_count() == 0 && is_whole)
}

fn literal(literal: Literal) -> Expr {
    Expr::new(ExprKind::Literal(literal), Span::default())
}

fn call(name: &str, arguments: Vec<Expr>) -> Expr {
    Expr::new(ExprKind::Call(Box::new(Call::plain(Ident::new(name, Span::default()), arguments))), Span::default())
}

//! DESCRIBE of one column.

use skep_base::{Error, Result, codes};
use skep_catalog::{Column, Partition, Table};
use skep_syntax::ast::Ident;
use skep_types::{Field, HiveType};

use super::FROM_DESERIALIZER;
use super::sheet::{Sheet, padded};
use crate::Outcome;
use crate::ddl::Context;

/// The type at the end of the steps or, for a struct, its fields.
pub fn members(table: &Table, name: &Ident, steps: &[Ident], cx: &Context) -> Result<Outcome> {
    let mut field = find(table, name)?.field();
    for step in steps {
        let ty = member(&field.ty, &step.name).ok_or_else(|| {
            Error::semantic(format_args!("{} of type {} has no member {}", field.name, field.ty, step.name))
                .at(step.span)
        })?;
        field = Field::new(&step.name, ty.clone());
    }
    let fields = if let HiveType::Struct(fields) = &field.ty { fields } else { std::slice::from_ref(&field) };
    let mut sheet = Sheet::new(cx.session);
    fields.iter().for_each(|field| sheet.column_row([&field.name, &field.ty.to_string(), FROM_DESERIALIZER]));
    Ok(sheet.finish())
}

fn member<'t>(ty: &'t HiveType, name: &str) -> Option<&'t HiveType> {
    match (ty, name) {
        (HiveType::Array(inner), "$elem$")
        | (HiveType::Map(inner, _), "$key$")
        | (HiveType::Map(_, inner), "$value$") => Some(inner),
        (HiveType::Struct(fields), _) => {
            fields.iter().find(|field| field.name.eq_ignore_ascii_case(name)).map(|field| &field.ty)
        }
        _ => None,
    }
}

pub fn statistics(table: &Table, partition: Option<&Partition>, name: &Ident, cx: &Context) -> Result<Outcome> {
    let column = find(table, name)?;
    let all = cx.catalog.column_statistics(&table.name, partition.map_or(&[], |partition| &partition.values))?;
    let known = all.into_iter().find(|known| known.column == column.name).unwrap_or_default();
    let count = |count: Option<u64>| count.map(|count| count.to_string());
    let figures = [
        ("col_name", Some(column.name.clone())),
        ("data_type", Some(column.ty.to_string())),
        ("min", known.min),
        ("max", known.max),
        ("num_nulls", count(known.nulls)),
        ("distinct_count", count(known.distinct)),
        ("avg_col_len", known.average_length.map(|length| format!("{length:?}"))),
        ("max_col_len", count(known.max_length)),
        ("num_trues", count(known.trues)),
        ("num_falses", count(known.falses)),
        ("bit_vector", None),
        ("comment", Some(FROM_DESERIALIZER.into())),
    ];
    let rows = figures.map(|(name, value)| vec![Some(padded(name)), Some(padded(&value.unwrap_or_default()))]);
    Ok(Outcome::text(&["column_property", "value"], rows.into()))
}

fn find<'t>(table: &'t Table, name: &Ident) -> Result<&'t Column> {
    let names = table.columns().map(|column| column.name.as_str());
    table
        .column(&name.name)
        .ok_or_else(|| Error::coded(codes::INVALID_COLUMN, &name.name).at(name.span).suggest(&name.name, names))
}

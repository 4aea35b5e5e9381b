//! UPDATE STATISTICS.

use std::str::FromStr;

use skep_base::{Error, Result, codes};
use skep_catalog::{Change, ColumnStatistics, Properties, Table, property};
use skep_syntax::ast::{Ident, PartitionSpec, Property};

use crate::ddl::partition::{self, values};
use crate::ddl::{Context, define};

/// Figures that a user gave are not marked as accurate, so nobody answers a query from them.
pub fn of_rows(properties: &mut Properties, figures: &[Property]) -> Result<()> {
    for Property { key, value } in figures {
        if ![property::NUM_ROWS, property::RAW_DATA_SIZE].contains(&key.as_str()) {
            return Err(Error::semantic(format_args!("UPDATE STATISTICS sets numRows and rawDataSize, not '{key}'")));
        }
        count(key, value)?;
    }
    properties.extend(define::properties(figures));
    properties.remove(property::STATS_ACCURATE);
    Ok(())
}

pub fn of_column(
    table: &Table,
    spec: Option<&PartitionSpec>,
    name: &Ident,
    figures: &[Property],
    cx: &Context,
) -> Result<()> {
    let partition =
        partition::one_or_whole_table(table, spec, cx)?.map(|partition| partition.values).unwrap_or_default();
    let Some(column) = table.storage.columns.iter().find(|column| column.name == name.name) else {
        return Err(Error::coded(codes::INVALID_COLUMN, &name.name).at(name.span));
    };
    let mut statistics = cx.catalog.column_statistics(&table.name, &partition)?;
    let known =
        statistics.iter().position(|known| known.column == column.name).map(|position| statistics.remove(position));
    let mut new = known.unwrap_or_else(|| ColumnStatistics { column: column.name.clone(), ..Default::default() });
    let ty = &column.ty;
    let has_bounds = ty.is_numeric() || ty.is_temporal();
    for Property { key, value } in figures {
        // A date's bound may also be a number of days.
        let bound =
            || Ok::<_, Error>(values::canonical([value.as_str()], ty, cx)?.pop().flatten().or(Some(value.clone())));
        match key.as_str() {
            "lowValue" if has_bounds => new.min = bound()?,
            "highValue" if has_bounds => new.max = bound()?,
            "numNulls" => new.nulls = Some(number(key, value)?),
            "numDVs" => new.distinct = Some(number(key, value)?),
            "avgColLen" if !has_bounds => {
                new.average_length = Some(number(key, value)?).filter(|length: &f64| length.is_finite())
            }
            "maxColLen" if !has_bounds => new.max_length = Some(number(key, value)?),
            "numTrues" if !has_bounds => new.trues = Some(number(key, value)?),
            "numFalses" if !has_bounds => new.falses = Some(number(key, value)?),
            _ => return Err(Error::semantic(format_args!("A column of type {ty} has no statistic '{key}'"))),
        }
    }
    statistics.push(new);
    cx.catalog.apply(&[Change::SetColumnStatistics { table: table.name.clone(), partition, statistics }])
}

pub fn count(key: &str, value: &str) -> Result<i64> {
    number(key, value)
}

fn number<T: FromStr>(key: &str, value: &str) -> Result<T> {
    value.trim().parse().map_err(|_| Error::semantic(format_args!("'{value}' is not a valid number for {key}")))
}

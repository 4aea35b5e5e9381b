//! CLUSTERED BY and SKEWED BY.

use skep_base::{Code, Error, Result, codes};
use skep_catalog::{Buckets, Skew, SortColumn, Storage};
use skep_syntax::ast::{self, Ident};

const BUCKET_COUNT: Code = Code::new(10037, "The number of buckets must be from 1 to 1000000, not");
const REPEATED_SKEWED_COLUMN: Code = Code::new(10202, "Duplicate skewed column name:");
const UNKNOWN_SKEWED_COLUMN: Code = Code::new(10203, "Invalid skewed column name:");
const SKEWED_VALUE_COUNT: Code =
    Code::new(10206, "The number of skewed column names and the number of skewed column values are different:");

pub fn buckets(clause: &ast::Buckets, storage: &Storage) -> Result<Buckets> {
    let column = |name: &Ident| data_column(name, storage, codes::INVALID_COLUMN);
    let sort_column = |sort: &ast::SortColumn| {
        if sort.nulls_first == Some(sort.descending) {
            return Err(Error::semantic("Buckets are sorted ASC NULLS FIRST or DESC NULLS LAST").at(sort.name.span));
        }
        Ok(SortColumn { name: column(&sort.name)?, ascending: !sort.descending })
    };
    Ok(Buckets {
        columns: clause.columns.iter().map(column).collect::<Result<_>>()?,
        count: bucket_count(clause.count)?,
        sort: clause.sorted_by.iter().map(sort_column).collect::<Result<_>>()?,
    })
}

pub fn bucket_count(count: u32) -> Result<u32> {
    // A bucket's number has six digits in the name of its file.
    match count {
        1..=1_000_000 => Ok(count),
        _ => Err(Error::coded(BUCKET_COUNT, count)),
    }
}

pub fn skew(clause: &ast::Skew, storage: &Storage) -> Result<Skew> {
    let mut columns = Vec::new();
    for name in &clause.columns {
        if columns.contains(&name.name) {
            return Err(Error::coded(REPEATED_SKEWED_COLUMN, &name.name).at(name.span));
        }
        columns.push(data_column(name, storage, UNKNOWN_SKEWED_COLUMN)?);
    }
    if let Some(values) = clause.values.iter().find(|values| values.len() != columns.len()) {
        return Err(Error::coded(SKEWED_VALUE_COUNT, format_args!("{} : {}", columns.len(), values.len())));
    }
    Ok(Skew { columns, values: clause.values.clone(), as_directories: clause.as_directories, locations: Vec::new() })
}

/// Refuses columns that lack one which the layout needs.
pub fn check_columns(storage: &Storage) -> Result<()> {
    let bucketed = storage
        .buckets
        .iter()
        .flat_map(|buckets| buckets.columns.iter().chain(buckets.sort.iter().map(|sort| &sort.name)));
    let mut needed = bucketed.chain(storage.skew.iter().flat_map(|skew| &skew.columns));
    match needed.find(|name| storage.columns.iter().all(|column| column.name != **name)) {
        Some(name) => Err(Error::semantic(format_args!(
            "The table is clustered, sorted or skewed by the column {name}, which must stay"
        ))),
        None => Ok(()),
    }
}

fn data_column(name: &Ident, storage: &Storage, missing: Code) -> Result<String> {
    let names = || storage.columns.iter().map(|column| column.name.as_str());
    match names().any(|column| column == name.name) {
        true => Ok(name.name.clone()),
        false => Err(Error::coded(missing, &name.name).at(name.span).suggest(&name.name, names())),
    }
}

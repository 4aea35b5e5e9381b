//! `PARTITION (column = value, ...)`, matched to a table.

use std::fmt;

use regex::Regex;
use skep_base::{Code, Error, Result, codes};
use skep_catalog::{Partition, PartitionFilter, Table};
use skep_syntax::ast::{Ident, PartitionSpec};

use crate::ddl::Context;

const NO_PARTITION: Code = Code::new(10115, "Table is partitioned and partition specification is needed:");

/// The endings of the folders that Hive uses while it archives a partition.
const RESERVED_SUFFIXES: [&str; 3] = ["_INTERMEDIATE_ORIGINAL", "_INTERMEDIATE_ARCHIVED", "_INTERMEDIATE_EXTRACTED"];

pub(crate) struct Spec<'t> {
    table: &'t Table,
    /// One for each partition column; none where any value will do.
    pub values: Vec<Option<String>>,
}

impl<'t> Spec<'t> {
    pub fn resolve(table: &'t Table, spec: &PartitionSpec, cx: &Context) -> Result<Self> {
        let analyzer = cx.session.analyzer()?;
        let mut values = vec![None; table.partition_columns.len()];
        for given in &spec.values {
            let position = column_position(table, &given.column)?;
            if values[position].is_some() {
                return Err(Error::coded(codes::DUPLICATE_COLUMN, &given.column.name).at(given.column.span));
            }
            let column = &table.partition_columns[position];
            values[position] = given.value.as_ref().map(|value| analyzer.partition_value(column, value)).transpose()?;
        }
        Ok(Self { table, values })
    }

    pub fn is_full(&self) -> bool {
        self.values.iter().all(Option::is_some)
    }

    /// The values, if every column has one.
    pub fn full(&self) -> Result<Vec<String>> {
        self.values.iter().cloned().collect::<Option<_>>().ok_or_else(|| {
            let columns: Vec<_> = self.table.partition_columns.iter().map(|column| column.name.as_str()).collect();
            let name = &self.table.name;
            Error::semantic(format_args!(
                "Partition spec {self} doesn't contain all partition columns of {name}: {}",
                columns.join(", ")
            ))
        })
    }

    /// Checks the given values for a partition that is about to be made.
    pub fn check_new_values(&self, cx: &Context) -> Result<()> {
        let values: Vec<_> = self.values.iter().flatten().cloned().collect();
        if values.iter().any(String::is_empty) {
            return Err(Error::semantic(format_args!("A partition value can't be empty: {self}")));
        }
        check_whitelist(&values, cx)?;
        values.iter().filter(|value| *value != cx.null_partition()).try_for_each(|value| check_unreserved(value, cx))
    }

    /// The values of a partition that ALTER is about to make. Unlike LOAD, it can't make the default partition.
    pub(super) fn for_added_partition(&self, cx: &Context) -> Result<Vec<String>> {
        let values = self.full()?;
        self.check_new_values(cx)?;
        values.iter().try_for_each(|value| check_unreserved(value, cx))?;
        Ok(values)
    }

    /// The values of the partitions that match.
    pub fn matching_values(&self, cx: &Context) -> Result<Vec<Vec<String>>> {
        let given = || self.values.iter().enumerate().filter_map(|(position, value)| Some((position, value.as_ref()?)));
        let filter = given()
            .fold(PartitionFilter::all(), |filter, (position, value)| filter.one_of(position, vec![value.clone()]));
        let mut found = cx.catalog.partition_values(self.table, &filter)?;
        found.retain(|values| given().all(|(position, value)| values[position] == *value));
        Ok(found)
    }

    /// The partitions that match, of which there must be some.
    pub fn require_any(&self, cx: &Context) -> Result<Vec<Partition>> {
        let found = cx.catalog.partitions_with(self.table, &self.matching_values(cx)?)?;
        if found.is_empty() { Err(self.not_found()) } else { Ok(found) }
    }

    pub fn require_one(&self, cx: &Context) -> Result<Partition> {
        cx.catalog.partition(self.table, &self.full()?)?.ok_or_else(|| self.not_found())
    }

    fn not_found(&self) -> Error {
        Error::coded(codes::PARTITION_NOT_FOUND, self)
    }
}

impl fmt::Display for Spec<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs = self.table.partition_columns.iter().zip(&self.values);
        let given: Vec<_> =
            pairs.filter_map(|(column, value)| Some(format!("{}={}", column.name, value.as_ref()?))).collect();
        write!(f, "{{{}}}", given.join(", "))
    }
}

/// The partitions that the clause matches, or all without one. A clause with every value must name one that exists.
pub(crate) fn matching(table: &Table, spec: Option<&PartitionSpec>, cx: &Context) -> Result<Vec<Partition>> {
    match spec.map(|spec| Spec::resolve(table, spec, cx)).transpose()? {
        Some(spec) if spec.is_full() => spec.require_any(cx),
        Some(spec) => cx.catalog.partitions_with(table, &spec.matching_values(cx)?),
        None if table.is_partitioned() => cx.catalog.partitions(table, &PartitionFilter::all()),
        None => Ok(Vec::new()),
    }
}

/// For a statement that works on one folder: the partition, or none for a table without partitions.
pub(crate) fn one_or_whole_table(
    table: &Table,
    spec: Option<&PartitionSpec>,
    cx: &Context,
) -> Result<Option<Partition>> {
    if spec.is_none() && table.is_partitioned() {
        return Err(Error::coded(NO_PARTITION, &table.name));
    }
    spec.map(|spec| Spec::resolve(table, spec, cx)?.require_one(cx)).transpose()
}

pub(super) fn column_position(table: &Table, column: &Ident) -> Result<usize> {
    table.partition_column_index(&column.name).ok_or_else(|| {
        let (name, names) = (&table.name, table.partition_columns.iter().map(|column| column.name.as_str()));
        let message = match table.is_partitioned() {
            true => format!("'{}' is not a partition column of {name}", column.name),
            false => format!("Table {name} is not partitioned, but a partition is specified"),
        };
        Error::semantic(message).at(column.span).suggest(&column.name, names)
    })
}

fn check_unreserved(value: &str, cx: &Context) -> Result<()> {
    match RESERVED_SUFFIXES.into_iter().chain([cx.null_partition()]).find(|word| value.ends_with(word)) {
        Some(word) => {
            Err(Error::coded(codes::RESERVED_VALUE, format_args!("(User value: {value} Reserved substring: {word})")))
        }
        None => Ok(()),
    }
}

fn check_whitelist(values: &[String], cx: &Context) -> Result<()> {
    const KEY: &str = "hive.metastore.partition.name.whitelist.pattern";
    let pattern = cx.settings.text(KEY);
    if pattern.is_empty() {
        return Ok(());
    }
    let regex = Regex::new(&format!("^(?:{pattern})$")).map_err(|error| Error::semantic(error).context(KEY))?;
    match values.iter().find(|value| !regex.is_match(value)) {
        Some(value) => Err(Error::execution(format_args!("Partition value '{value}' doesn't match {KEY}, {pattern}"))),
        None => Ok(()),
    }
}

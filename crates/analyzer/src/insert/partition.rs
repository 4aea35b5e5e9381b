//! The PARTITION clause of an INSERT.

use skep_base::{Code, Error, Result, codes};
use skep_catalog::{Column, DEFAULT_PARTITION, Table};
use skep_syntax::ast;
use skep_types::HiveType;

use crate::Analyzer;
use crate::frame::Frame;

const DYNAMIC_PARENT: Code = Code::new(10094, "Dynamic partition cannot be the parent of a static partition");
const DYNAMIC_DISABLED: Code = Code::new(
    10095,
    "Dynamic partition is disabled. Either enable it by setting hive.exec.dynamic.partition=true or specify partition column values",
);
const DYNAMIC_STRICT: Code = Code::new(
    10096,
    "Dynamic partition strict mode requires at least one static partition column. To turn this off set hive.exec.dynamic.partition.mode=nonstrict",
);
const NOT_A_PARTITION_COLUMN: Code = Code::new(10098, "Non-Partition column appears in the partition specification:");
const DYNAMIC_IF_NOT_EXISTS: Code = Code::new(10127, "Dynamic partitions do not support IF NOT EXISTS.");
const WRONG_TYPE: Code = Code::new(10248, "Cannot add partition column");

impl Analyzer<'_> {
    /// A partition's value as the metastore keeps it: `'07'` is `7` in an INT column.
    pub fn partition_value(&self, column: &Column, expr: &ast::Expr) -> Result<String> {
        let frame = self.frame();
        let given = self.constant(expr)?;
        if given.is_null() || given.constant_str() == Some(DEFAULT_PARTITION) {
            return Ok(DEFAULT_PARTITION.to_owned());
        }
        let written = expr.literal_text();
        if let Some(text) =
            written.filter(|_| column.ty == HiveType::String || !self.settings().flag("hive.typecheck.on.insert"))
        {
            return Ok(text);
        }
        let from = given.ty.clone();
        let value = frame.cast(frame.cast(given, &column.ty)?, &HiveType::String)?;
        let text = value.constant_str().ok_or_else(|| {
            let detail = format!("{} of type {from} as it cannot be converted to type {}", column.name, column.ty);
            Error::coded(WRONG_TYPE, detail).at(expr.span)
        })?;
        Ok(if column.ty == HiveType::Boolean { text.to_lowercase() } else { text.to_owned() })
    }
}

impl Frame<'_> {
    /// The values of the leading partition columns. The other partition columns are dynamic.
    pub(super) fn static_partition(&self, table: &Table, target: &ast::TableDestination) -> Result<Vec<String>> {
        let mut given = vec![None; table.partition_columns.len()];
        for ast::PartitionValue { column, value } in target.partition.iter().flat_map(|spec| &spec.values) {
            let unknown = || Error::coded(NOT_A_PARTITION_COLUMN, &column.name).at(column.span);
            given[table.partition_column_index(&column.name).ok_or_else(unknown)?] = value.as_ref();
        }
        let mut values = Vec::new();
        for (column, expr) in table.partition_columns.iter().zip(given.iter().map_while(|expr| *expr)) {
            let value = self.analyzer.partition_value(column, expr)?;
            if expr.literal_text().is_some_and(|text| text.contains(DEFAULT_PARTITION)) {
                return Err(Error::coded(codes::RESERVED_VALUE, format_args!("({DEFAULT_PARTITION})")).at(expr.span));
            }
            values.push(if value.is_empty() { DEFAULT_PARTITION.to_owned() } else { value });
        }

        let dynamic = &given[values.len()..];
        let settings = self.settings();
        let refusal = match dynamic {
            [] => return Ok(values),
            _ if dynamic.iter().any(Option::is_some) => DYNAMIC_PARENT,
            _ if !settings.flag("hive.exec.dynamic.partition") => DYNAMIC_DISABLED,
            _ if values.is_empty()
                && settings.text("hive.exec.dynamic.partition.mode").eq_ignore_ascii_case("strict") =>
            {
                DYNAMIC_STRICT
            }
            _ if target.if_not_exists => DYNAMIC_IF_NOT_EXISTS,
            _ => return Ok(values),
        };
        Err(Error::coded(refusal, ""))
    }
}

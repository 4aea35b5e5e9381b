//! Finding many columns in a wide schema. Arrow and DataFusion search it from its start for each.

use std::collections::HashMap;

use arrow::datatypes::{FieldRef, Schema};
use datafusion_common::{Column, ExprSchema, Result, internal_datafusion_err};

#[derive(Debug)]
pub struct ByName<'s> {
    pub schema: &'s Schema,
    positions: HashMap<&'s str, usize>,
}

impl<'s> ByName<'s> {
    pub fn new(schema: &'s Schema) -> Self {
        let positions = schema.fields().iter().enumerate().map(|(position, field)| (field.name().as_str(), position));
        Self { schema, positions: positions.collect() }
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.positions.get(id).copied()
    }

    /// Of a column that the plan is sure to have.
    pub fn position(&self, id: &str) -> Result<usize> {
        self.find(id).ok_or_else(|| internal_datafusion_err!("the plan has lost the column {id}"))
    }
}

impl ExprSchema for ByName<'_> {
    fn field_from_column(&self, column: &Column) -> Result<&FieldRef> {
        Ok(&self.schema.fields()[self.position(&column.name)?])
    }
}

//! Queries, a module per clause.

mod from;
mod generator;
mod grouping;
mod join;
mod match_path;
mod order;
mod partitioned;
mod select;
mod set_operation;
mod table;
mod transform;
mod values;
mod window;

use skep_base::Result;
use skep_syntax::ast::{self, QueryBody};

pub use grouping::{GROUPING_ID, Grouping};
pub use window::row_number;

use crate::expr::Block;
use crate::frame::{Frame, With};
use crate::scope::Output;

/// Whether anybody sees the order of a query's rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Top,
    Nested,
}

impl Frame<'_> {
    pub fn query(&self, query: &ast::Query, position: Position) -> Result<Output> {
        let with = With::new(&query.with, self)?;
        let frame = Frame { with: Some(&with), ..self.deeper().map_err(|error| error.at(query.span))? };
        let body = match &query.body {
            QueryBody::Select(select) => {
                let source = Frame { hints: &select.hints, ..frame }.source(select.from.as_ref())?;
                return frame.select(select, source, query, position);
            }
            QueryBody::Values(values) => frame.values(values, None)?,
            QueryBody::Nested(inner) if query.order_by.is_empty() => frame.query(inner, position)?,
            QueryBody::Nested(inner) => frame.query(inner, Position::Nested)?,
            QueryBody::SetOperation { first, rest } => frame.set_operation(first, rest)?,
        };
        frame.arrange(body, query, position)
    }

    /// Applies the clauses that follow a body whose own columns are all that they can name.
    fn arrange(&self, body: Output, query: &ast::Query, position: Position) -> Result<Output> {
        if !query.has_trailing_clauses() {
            return Ok(body);
        }
        let (columns, values) = (body.columns.clone(), body.values());
        let mut block = Block::new(*self, body.into_relation(None));
        let arrangement = block.arrangement(query, position, &values)?;
        Ok(Output { plan: arrangement.apply(block.plan, values)?, columns })
    }
}

//! The bounds on a plan that the parser can't see: a short text can name a long chain, or double at every step.

use datafusion_expr::Expr;
use skep_base::{Error, Result, Span};
use skep_syntax::MAX_DEPTH;

use crate::frame::Frame;
use crate::plan::build;

/// The most parts of expressions and nodes of plans that a statement may gain by macros, views and subqueries.
const MAX_GROWTH: usize = 1_000_000;

/// What a subquery or a WITH query counts for, so that there are at most ten thousand.
pub const QUERY_PARTS: usize = 100;

/// The most parts that an expression may have, beyond a few for each byte of its text.
const MAX_EXPRESSION: usize = 100_000;

/// A function such as `nullif` uses an argument twice, so a nest of them doubles at every level.
pub fn check_size(bound: &Expr, written: Span) -> Result<()> {
    if build::size(bound) > MAX_EXPRESSION + 4 * written.range().len() {
        let message = format!("Spelt out, the expression passes the limit of {MAX_EXPRESSION} parts");
        return Err(Error::semantic(message).at(written).note("compute a part of it in a subquery"));
    }
    Ok(())
}

impl Frame<'_> {
    /// The frame of what lies one level further down in the plan.
    pub fn deeper(self) -> Result<Self> {
        if self.depth >= MAX_DEPTH {
            return Err(Error::semantic(format_args!("The plan nests deeper than the limit of {MAX_DEPTH} levels"))
                .note("each WITH query or view in a chain is a level, and so is each subquery or window of a SELECT"));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }

    pub fn count_growth(&self, parts: usize) -> Result<()> {
        self.analyzer.growth.update(|growth| growth + parts);
        if self.analyzer.growth.get() > MAX_GROWTH {
            return Err(Error::semantic(format_args!(
                "With its macros, views and subqueries spelt out, the statement passes the limit of {MAX_GROWTH} parts"
            )));
        }
        Ok(())
    }
}

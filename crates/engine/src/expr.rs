//! From logical expressions to the ones that run.

use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch};
use arrow::datatypes::Schema;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::error::Result;
use datafusion::logical_expr::Expr;
use datafusion::logical_expr::execution_props::ExecutionProps;
use datafusion::logical_expr::physical_planning_context::PhysicalPlanningContext;
use datafusion::physical_expr::expressions::Column;
use datafusion::physical_expr::{PhysicalExpr, create_physical_expr};
use skep_analyzer::plan::ByName;
use skep_analyzer::plan::build::{column, replace};

/// EXPLAIN cuts an expression at this many characters.
const LABEL_LENGTH: usize = 200;
/// And where its calls nest this deep.
const LABEL_DEPTH: usize = 16;

pub type Compiled = Arc<dyn PhysicalExpr>;

/// Compiles over the columns that it reads and then points at their true places, since DataFusion would search the
/// whole input for each.
pub fn compile(expr: &Expr, input: &ByName) -> Result<Compiled> {
    if let Expr::Column(column) = expr {
        return Ok(Arc::new(Column::new(&column.name, input.position(&column.name)?)));
    }
    let read = columns_of([expr], input)?;
    let schema = DFSchema::try_from(input.schema.project(&read)?)?;
    let compiled = create_physical_expr(expr, &schema, &ExecutionProps::new(), &PhysicalPlanningContext::default())?;
    if read.iter().copied().eq(0..read.len()) {
        return Ok(compiled);
    }
    let placed = compiled.transform_up(|part| {
        Ok(match part.downcast_ref::<Column>() {
            Some(column) => Transformed::yes(Arc::new(Column::new(column.name(), read[column.index()])) as Compiled),
            None => Transformed::no(part),
        })
    });
    Ok(placed?.data)
}

pub fn compile_all<'a>(exprs: impl IntoIterator<Item = &'a Expr>, schema: &Schema) -> Result<Vec<Compiled>> {
    let input = ByName::new(schema);
    exprs.into_iter().map(|expr| compile(expr, &input)).collect()
}

pub fn evaluate(expr: &Compiled, batch: &RecordBatch) -> Result<ArrayRef> {
    expr.evaluate(batch)?.into_array(batch.num_rows())
}

pub fn evaluate_all(exprs: &[Compiled], batch: &RecordBatch) -> Result<Vec<ArrayRef>> {
    exprs.iter().map(|expr| evaluate(expr, batch)).collect()
}

/// The positions of the columns that the expressions read, ascending.
pub fn columns_of<'a>(exprs: impl IntoIterator<Item = &'a Expr>, input: &ByName) -> Result<Vec<usize>> {
    let columns = exprs.into_iter().flat_map(Expr::column_refs);
    let mut positions = columns.map(|column| input.position(&column.name)).collect::<Result<Vec<_>>>()?;
    positions.sort_unstable();
    positions.dedup();
    Ok(positions)
}

/// An expression as EXPLAIN shows it.
pub fn label(expr: &Expr) -> String {
    let mut text = spell(expr, 0);
    if let Some((end, _)) = text.char_indices().nth(LABEL_LENGTH) {
        text.replace_range(end.., "...");
    }
    text
}

pub fn labels<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> String {
    exprs.into_iter().map(label).collect::<Vec<_>>().join(", ")
}

/// DataFusion's spelling, but with constants and calls as they would be written. A column prints as its bare name.
fn spell(expr: &Expr, depth: usize) -> String {
    if depth == LABEL_DEPTH {
        return "...".to_owned();
    }
    let mut readable = |part: &Expr| {
        Some(column(match part {
            Expr::Literal(ScalarValue::BinaryView(Some(text)), _) => format!("'{}'", String::from_utf8_lossy(text)),
            Expr::Literal(value, _) => value.to_string(),
            Expr::ScalarFunction(call) => spell_call(call.name(), "", &call.args, depth),
            Expr::AggregateFunction(call) if call.params.filter.is_none() => {
                let modifier = if call.params.distinct { "DISTINCT " } else { "" };
                spell_call(call.func.name(), modifier, &call.params.args, depth)
            }
            Expr::WindowFunction(call) => {
                let frame = &call.params.window_frame;
                format!("{} OVER ({frame})", spell_call(call.fun.name(), "", &call.params.args, depth))
            }
            _ => return None,
        }))
    };
    replace(expr.clone(), &mut readable).to_string()
}

fn spell_call(name: &str, modifier: &str, arguments: &[Expr], depth: usize) -> String {
    let name = name.trim_start_matches("hive_");
    let arguments: Vec<_> = arguments.iter().map(|argument| spell(argument, depth + 1)).collect();
    match arguments.as_slice() {
        [left, right] if !name.starts_with(char::is_alphabetic) => format!("({left} {name} {right})"),
        _ => format!("{name}({modifier}{})", arguments.join(", ")),
    }
}

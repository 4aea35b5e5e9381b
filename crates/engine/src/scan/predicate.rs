//! The parts of a filter that statistics, buckets and the catalog can act on.

use std::ops::Bound::{Excluded, Included, Unbounded};

use datafusion::common::ScalarValue;
use datafusion::logical_expr::{Between, BinaryExpr, Expr, Operator};
use skep_analyzer::plan::{ByName, ScanColumn};
use skep_formats::{Predicate, Value};

use crate::filter::KeyFilter;

/// The only values that `column` can have where `filter` is true. The list is not empty.
pub fn wanted_values(filter: &Expr, column: &ScanColumn) -> Option<Vec<ScalarValue>> {
    let is_column = |expr: &Expr| matches!(expr, Expr::Column(named) if named.name == column.id);
    let value = |expr: &Expr| expr.as_literal().filter(|value| value.data_type() == column.ty.arrow()).cloned();
    match filter {
        Expr::InList(list) if !list.negated && is_column(&list.expr) && !list.list.is_empty() => {
            list.list.iter().map(value).collect()
        }
        Expr::BinaryExpr(BinaryExpr { left, op, right }) => match op {
            Operator::Eq if is_column(left) => Some(vec![value(right)?]),
            Operator::Eq if is_column(right) => Some(vec![value(left)?]),
            Operator::And => wanted_values(left, column).or_else(|| wanted_values(right, column)),
            Operator::Or => Some([wanted_values(left, column)?, wanted_values(right, column)?].concat()),
            _ => None,
        },
        _ => None,
    }
}

/// A predicate on the columns of `data` that holds wherever `filter` is true.
pub fn from_filter(filter: &Expr, data: &ByName) -> Option<Predicate> {
    let position = |expr: &Expr| data.find(&expr.try_as_col()?.name);
    let value = |expr: &Expr, column: usize| {
        value_of(expr.as_literal().filter(|value| value.data_type() == *data.schema.field(column).data_type())?)
    };
    let compare = |column: &Expr, op: Operator, literal: &Expr| {
        let column = position(column)?;
        comparison(column, op, value(literal, column)?)
    };
    let all = |parts: [Option<Predicate>; 2]| {
        Some(parts.into_iter().flatten().collect::<Vec<_>>()).filter(|parts| !parts.is_empty()).map(Predicate::And)
    };
    match filter {
        Expr::BinaryExpr(BinaryExpr { left, op, right }) => match op {
            Operator::And => all([from_filter(left, data), from_filter(right, data)]),
            Operator::Or => Some(Predicate::Or(vec![from_filter(left, data)?, from_filter(right, data)?])),
            _ => compare(left, *op, right).or_else(|| compare(right, op.swap()?, left)),
        },
        Expr::Between(Between { expr, negated: false, low, high }) => {
            all([compare(expr, Operator::GtEq, low), compare(expr, Operator::LtEq, high)])
        }
        Expr::InList(list) if !list.negated => {
            let column = position(&list.expr)?;
            Some(Predicate::In {
                column,
                values: list.list.iter().map(|item| value(item, column)).collect::<Option<_>>()?,
            })
        }
        Expr::IsNull(expr) => Some(Predicate::IsNull { column: position(expr)? }),
        Expr::IsNotNull(expr) => Some(Predicate::IsNotNull { column: position(expr)? }),
        Expr::Column(_) => comparison(position(filter)?, Operator::Eq, Value::Int(1)),
        Expr::Not(expr) => comparison(position(expr)?, Operator::Eq, Value::Int(0)),
        _ => None,
    }
}

/// A predicate that holds for the keys of a join.
pub fn from_keys(column: usize, keys: &KeyFilter) -> Option<Predicate> {
    if let Some(values) = keys.values() {
        let values = (0..values.len()).map(|row| Value::at(values, row).filter(is_ordered));
        return Some(Predicate::In { column, values: values.collect::<Option<_>>()? });
    }
    let (min, max) = keys.bounds()?;
    Some(Predicate::Range { column, low: Included(value_of(min)?), high: Included(value_of(max)?) })
}

fn comparison(column: usize, op: Operator, value: Value) -> Option<Predicate> {
    let range = |low, high| Predicate::Range { column, low, high };
    Some(match op {
        Operator::Eq | Operator::IsNotDistinctFrom => Predicate::In { column, values: vec![value] },
        Operator::NotEq => {
            Predicate::Or(vec![range(Unbounded, Excluded(value.clone())), range(Excluded(value), Unbounded)])
        }
        Operator::Lt => range(Unbounded, Excluded(value)),
        Operator::LtEq => range(Unbounded, Included(value)),
        Operator::Gt => range(Excluded(value), Unbounded),
        Operator::GtEq => range(Included(value), Unbounded),
        _ => return None,
    })
}

fn value_of(scalar: &ScalarValue) -> Option<Value> {
    Value::at(&scalar.to_array().ok()?, 0).filter(is_ordered)
}

fn is_ordered(value: &Value) -> bool {
    !matches!(value, Value::Float(number) if number.is_nan())
}

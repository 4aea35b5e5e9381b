//! The share of rows that meet a condition.

use arrow::datatypes::DataType;
use datafusion_common::ScalarValue;
use datafusion_expr::{BinaryExpr, Expr, Operator};
use indexmap::IndexMap;
use skep_analyzer::plan::build;

use super::{Estimate, Origin};

/// For a condition of which nothing is known.
const UNKNOWN: f64 = 0.25;
/// The values that a column without statistics is taken to have, if a query picks one of them.
const CATEGORIES: f64 = 20.0;

/// The share that each column's own conditions keep, and the share that meets all the conditions.
pub fn shares<'e>(conditions: &[&'e Expr], rows: &Estimate) -> (IndexMap<&'e str, f64>, f64) {
    let (mut by_column, mut others) = (IndexMap::<_, Vec<_>>::new(), 1.0);
    for &condition in conditions {
        match Vec::from_iter(condition.column_refs())[..] {
            [column] => by_column.entry(column.name.as_str()).or_default().push(condition),
            _ => others *= of_one(condition, rows),
        }
    }
    let shares: IndexMap<_, _> = by_column.into_iter().map(|(id, own)| (id, of_one_column(&own, rows))).collect();
    let all = others * shares.values().product::<f64>();
    (shares, all)
}

fn selectivity(conditions: &[&Expr], rows: &Estimate) -> f64 {
    shares(conditions, rows).1
}

/// Conditions on one column tend to overlap, as `year IN (1, 2)` and `year = 1` do, so the narrowest counts.
fn of_one_column(conditions: &[&Expr], rows: &Estimate) -> f64 {
    // What a lower bound and an upper bound cut off adds up.
    let (mut cut, mut share) = ([0.0_f64; 2], 1.0_f64);
    for condition in conditions {
        match bound(condition, rows) {
            Some((end, part)) => cut[end] = cut[end].max(part),
            None => share = share.min(of_one(condition, rows)),
        }
    }
    share.min((1.0 - cut[0] - cut[1]).max(1e-4))
}

/// For `value < constant` and the like: the end of the value's range that is cut off, and how much of it.
fn bound(condition: &Expr, rows: &Estimate) -> Option<(usize, f64)> {
    let Expr::BinaryExpr(BinaryExpr { left, op, right }) = condition else { return None };
    let (value, op, constant) = match (&**left, &**right) {
        (value, Expr::Literal(constant, _)) => (value, *op, number(constant)?),
        (Expr::Literal(constant, _), value) => (value, op.swap()?, number(constant)?),
        _ => return None,
    };
    let origin = rows.origin(value);
    let (min, max) = (origin.values.min?, origin.values.max?);
    let step = origin.values.distinct.map_or(0.0, |distinct| (max - min) / (distinct - 1.0).max(1.0));
    let below = |point: f64| ((point - min) / (max - min + step).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    match op {
        Operator::GtEq => Some((0, below(constant))),
        Operator::Gt => Some((0, below(constant + step))),
        Operator::Lt => Some((1, 1.0 - below(constant))),
        Operator::LtEq => Some((1, 1.0 - below(constant + step))),
        _ => None,
    }
}

fn number(constant: &ScalarValue) -> Option<f64> {
    match constant {
        ScalarValue::Date32(days) => days.map(f64::from),
        _ if constant.data_type().is_numeric() => f64::try_from(constant.cast_to(&DataType::Float64).ok()?).ok(),
        _ => None,
    }
}

fn of_one(condition: &Expr, rows: &Estimate) -> f64 {
    match condition {
        Expr::BinaryExpr(BinaryExpr { left, op, right }) => match op {
            Operator::And => selectivity(&build::conjuncts(condition.clone()).iter().collect::<Vec<_>>(), rows),
            Operator::Or => 1.0 - (1.0 - selectivity(&[left], rows)) * (1.0 - selectivity(&[right], rows)),
            Operator::Eq | Operator::IsNotDistinctFrom => {
                one_value(rows.origin(left)).min(one_value(rows.origin(right)))
            }
            Operator::NotEq | Operator::IsDistinctFrom => 0.9,
            _ => 0.4,
        },
        Expr::InList(test) => {
            let share = (test.list.len() as f64 * one_value(rows.origin(&test.expr))).min(0.9);
            if test.negated { 1.0 - share } else { share }
        }
        Expr::Between(test) if !test.negated => {
            let value = || (*test.expr).clone();
            selectivity(&[&value().gt_eq((*test.low).clone()), &value().lt_eq((*test.high).clone())], rows)
        }
        Expr::Not(condition) => (1.0 - selectivity(&[condition], rows)).max(0.05),
        Expr::IsNotNull(_) => 1.0,
        Expr::IsNull(_) | Expr::ScalarFunction(_) => 0.1,
        _ => UNKNOWN,
    }
}

fn one_value(origin: Origin) -> f64 {
    1.0 / origin.values.distinct.unwrap_or(origin.table_rows.min(CATEGORIES)).max(1.0)
}

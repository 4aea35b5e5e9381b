//! IN and BETWEEN.

use std::sync::Arc;

use arrow::array::Array;
use arrow::compute::and_kleene;
use arrow::compute::kernels::cmp;
use datafusion_common::ScalarValue;
use datafusion_expr::{Expr, Operator};
use indexmap::IndexMap;
use skep_base::Result;
use skep_types::HiveType;

use super::compare::{comparable, compare, comparison_type, mismatch};
use super::keys::key;
use super::logic::balanced;
use crate::framework::{Call, Context, Entry, Registry, Typed, internal};

pub(super) fn register(r: &mut Registry) {
    r.function("in", "x IN (a, b, ...) - whether x equals any of the values; NULL if only a NULL might equal it")
        .example("2 IN (1, 2), 3 IN (1, NULL), (1, 'a') IN ((1, 'a'), (2, 'b'))", "true\tNULL\ttrue")
        .bind(|mut call| {
            call.arity(2..)?;
            let subject = call.args.remove(0);
            match subject.ty {
                HiveType::Struct(_) => row_in_list(&subject, call.args, call.context),
                _ => in_list(&subject, call.args, call.context),
            }
        });
    r.function("between", "x BETWEEN low AND high - whether x is at least low and at most high")
        .example("2 BETWEEN 1 AND 2", "true")
        .bind(between);
}

/// Each item is compared as by `=`. Those that need the subject in the same type share one list.
fn in_list(subject: &Typed, items: Vec<Typed>, context: &Context) -> Result<Typed> {
    let mut lists = IndexMap::<Expr, (HiveType, Vec<Expr>)>::new();
    // Hive 2 looks for a string among the numbers' spellings.
    let spells_numbers = subject.ty.is_string() && context.settings.hive_version() == 2;
    for item in items {
        let item =
            if spells_numbers && item.ty.is_numeric() { crate::cast(item, &HiveType::String, context)? } else { item };
        let is_text_literal = item.constant_bytes().is_some();
        let (subject, item) = comparable(subject.clone(), item, context)?;
        // Text that is no number matches no number; unlike a NULL, it leaves no doubt.
        if is_text_literal && item.is_null() && item.ty.is_numeric() {
            continue;
        }
        let item = if item.ty.is_floating() { key(item) } else { item };
        lists.entry(subject.expr).or_insert((subject.ty, Vec::new())).1.push(item.expr);
    }
    if lists.is_empty() {
        let is_null = Typed::native(subject.expr.clone().is_null(), HiveType::Boolean);
        return Ok(balanced(vec![is_null, Typed::null_of(&HiveType::Boolean)], Operator::And));
    }
    let mut alternatives = Vec::new();
    for (subject, (ty, items)) in lists {
        let boolean = |expr| Typed::native(expr, HiveType::Boolean);
        if items.len() == 1 || ty.is_complex() {
            alternatives.extend(items.into_iter().map(|item| boolean(subject.clone().eq(item))));
        } else {
            alternatives.push(boolean(key(Typed::new(subject, ty)).expr.in_list(items, false)));
        }
    }
    Ok(balanced(alternatives, Operator::Or))
}

/// Rows are compared member by member, so that a NULL member makes the answer unknown and each column can prune.
fn row_in_list(subject: &Typed, items: Vec<Typed>, context: &Context) -> Result<Typed> {
    let columns = members(subject)?;
    let matches = |item: Typed| {
        match &item.ty {
            HiveType::Void => return Ok(Typed::null_of(&HiveType::Boolean)),
            HiveType::Struct(fields) if fields.len() == columns.len() => {}
            other => return Err(mismatch(&subject.ty, other)),
        }
        let pairs = columns.iter().cloned().zip(members(&item)?);
        let equalities = pairs.map(|(column, value)| compare(column, Operator::Eq, value, context));
        Ok(balanced(equalities.collect::<Result<_>>()?, Operator::And))
    };
    Ok(balanced(items.into_iter().map(matches).collect::<Result<_>>()?, Operator::Or))
}

fn members(row: &Typed) -> Result<Vec<Typed>> {
    let HiveType::Struct(fields) = &row.ty else { return Ok(Vec::new()) };
    let member = |(position, field): (usize, &skep_types::Field)| match &row.expr {
        Expr::ScalarFunction(call) if matches!(call.name(), "hive_struct" | "hive_named_struct") => {
            Ok(Typed::new(call.args[position].clone(), field.ty.clone()))
        }
        Expr::Literal(ScalarValue::Struct(value), _) if value.is_valid(0) => {
            Typed::from_array(value.column(position), field.ty.clone())
        }
        _ => crate::field(row.clone(), &field.name),
    };
    fields.iter().enumerate().map(member).collect()
}

fn between(mut call: Call) -> Result<Typed> {
    call.arity(3..=3)?;
    let context = call.context;
    let common = comparison_type(&comparison_type(call.ty(0), call.ty(1), context)?, call.ty(2), context)?;
    // Two comparisons would draw two random numbers.
    if call.args[0].expr.is_volatile() && common.is_primitive() {
        (0..3).try_for_each(|index| call.cast(index, &common))?;
        return between_at_once(call.args, context);
    }
    if call.ty(0).is_string() && !common.is_string() {
        call.cast(0, &common)?;
    }
    let (high, low, value) = (call.args.remove(2), call.args.remove(1), call.args.remove(0));
    let bounds =
        vec![compare(value.clone(), Operator::GtEq, low, context)?, compare(value, Operator::LtEq, high, context)?];
    Ok(balanced(bounds, Operator::And))
}

/// BETWEEN over three values of one type.
pub(crate) fn between_at_once(args: Vec<Typed>, context: &Context) -> Result<Typed> {
    Call::new(Entry::Between, "between", args, context).kernel(HiveType::Boolean, |batch| {
        let [value, low, high] = [0, 1, 2].map(|index| &batch.columns[index]);
        let within = || and_kleene(&cmp::gt_eq(value, low)?, &cmp::lt_eq(value, high)?);
        Ok(Arc::new(within().map_err(internal)?))
    })
}

//! Subqueries in expressions, lowered to joins as they are met.
//!
//! A test such as IN has three outcomes and a join only two, so it takes two joins: one looks for a row that makes
//! the comparison true, the other for a row that makes it NULL.

mod correlation;
mod dependent;

use std::collections::HashMap;

use datafusion_expr::{BinaryExpr, Expr, JoinType, LogicalPlan, lit};
use skep_base::{Code, Error, Result};
use skep_functions::{AggregateOptions, Typed};
use skep_syntax::ast::{self, BinaryOp, ExprKind, Quantifier, UnaryOp};
use skep_types::HiveType;

use correlation::{Correlation, Lifted};

use crate::expr::{Block, conjuncts, has_subquery};
use crate::frame::{Frame, Outer};
use crate::limits::QUERY_PARTS;
use crate::plan::{Shared, build, extension, walk};
use crate::query::Position;
use crate::scope::Output;

const INVALID_SUBQUERY: Code = Code::new(10250, "Invalid SubQuery expression");

/// `[NOT] EXISTS (query)`, or `[NOT] (operand op ANY (query))`, to which IN and ALL come down.
#[derive(Clone, Copy)]
struct Test<'q> {
    query: &'q ast::Query,
    comparison: Option<(&'q ast::Expr, BinaryOp)>,
    /// For ALL, which holds unless the comparison fails for some row.
    seeks_failure: bool,
    negated: bool,
}

impl<'q> Test<'q> {
    fn of(expr: &'q ast::Expr) -> Option<Self> {
        let test = |query, comparison, seeks_failure, negated| Some(Self { query, comparison, seeks_failure, negated });
        match &expr.kind {
            ExprKind::Exists(query) => test(query, None, false, false),
            ExprKind::InSubquery { operand, query, negated } => {
                test(query, Some((&**operand, BinaryOp::Equal)), false, *negated)
            }
            ExprKind::Quantified { operand, op: BinaryOp::NotEqual, quantifier: Quantifier::All, query } => {
                test(query, Some((&**operand, BinaryOp::Equal)), false, true)
            }
            ExprKind::Quantified { operand, op, quantifier, query } => {
                let all = *quantifier == Quantifier::All;
                test(query, Some((&**operand, *op)), all, all)
            }
            ExprKind::Unary { op: UnaryOp::Not, operand } => {
                Self::of(operand).map(|test| Self { negated: !test.negated, ..test })
            }
            _ => None,
        }
    }
}

/// Rows to look for: those of `plan` that meet the conditions together with the block's row.
struct Search {
    plan: LogicalPlan,
    conditions: Vec<Expr>,
}

/// How a test is decided.
enum Decision {
    /// The subquery has exactly one row, which is now part of the block's.
    Value(Expr),
    Searches {
        matching: Box<Search>,
        unknown: Option<Box<Search>>,
    },
}

impl<'f> Block<'f> {
    /// WHERE, HAVING and the like. A test that stands alone needs no mark, only a semi join or anti joins.
    pub fn filter(&mut self, condition: &ast::Expr) -> Result<()> {
        let (with_subqueries, plain): (Vec<_>, Vec<_>) =
            conjuncts(condition).into_iter().partition(|it| has_subquery(it));
        let plain = plain.into_iter().map(|expr| self.condition(expr)).collect::<Result<_>>()?;
        self.grow(|plan| build::filter(plan, plain))?;
        for expr in with_subqueries {
            let Some(test) = Test::of(expr) else {
                let condition = self.condition(expr)?;
                self.keep(condition)?;
                continue;
            };
            match self.decide(test, test.negated).map_err(|error| error.at(expr.span))? {
                Decision::Value(value) => self.keep(if test.negated { !value } else { value })?,
                Decision::Searches { matching, .. } if !test.negated => {
                    self.search(*matching, JoinType::LeftSemi, None)?
                }
                Decision::Searches { matching, unknown } => {
                    for search in [Some(matching), unknown].into_iter().flatten() {
                        self.search(*search, JoinType::LeftAnti, None)?;
                    }
                }
            }
        }
        self.before_subqueries = None;
        Ok(())
    }

    fn keep(&mut self, condition: Expr) -> Result<()> {
        self.plan = build::filter(self.plan.clone(), vec![condition])?;
        Ok(())
    }

    /// A subquery may read the block's rows a second time, and must then find the same ones.
    fn correlation(&mut self) -> Correlation<'f> {
        if self.before_subqueries.is_none() && walk::nodes(&self.plan).any(walk::must_run_once) {
            self.plan = build::shared(self.plan.clone(), &self.frame.analyzer.ids, false);
        }
        let source = self.before_subqueries.get_or_insert_with(|| self.plan.clone()).clone();
        Correlation::with(self.frame, &self.plan, source)
    }

    pub fn subquery_test(&mut self, expr: &ast::Expr) -> Result<Typed> {
        let test = Test::of(expr).ok_or_else(|| Error::semantic("Not a test of a subquery"))?;
        let value = match self.decide(test, true)? {
            Decision::Value(value) => value,
            Decision::Searches { matching, unknown: None } => self.mark(*matching)?,
            Decision::Searches { matching, unknown: Some(unknown) } => {
                self.mark(*matching)?.or(self.mark(*unknown)?.and(Typed::null_of(&HiveType::Boolean).expr))
            }
        };
        Ok(Typed::new(if test.negated { !value } else { value }, HiveType::Boolean))
    }

    pub fn scalar_subquery(&mut self, query: &ast::Query) -> Result<Typed> {
        let output = self.subquery(query)?;
        let Ok([value]) = <[Typed; 1]>::try_from(output.values()) else {
            return Err(Error::semantic("More than one column expression in subquery"));
        };
        let correlation = self.correlation();
        let lifted = correlation.lift(output.plan.clone(), vec![value.expr.clone()], false);
        let (lifted, exact) = if is_one_row(&lifted.plan) {
            (lifted, false)
        } else {
            let context = self.frame.analyzer.context();
            let only =
                skep_functions::aggregate("single_value", vec![value.clone()], AggregateOptions::default(), context)?;
            let (call, only) = self.frame.name("value", only);
            let plan = build::aggregate(output.plan, Vec::new(), vec![call])?;
            // Rows that no outer row asks for must not raise the error for a second row.
            (Lifted { plan, values: vec![only.expr], conditions: Vec::new() }, true)
        };
        let (plan, mut values, present) = correlation.attach_row(lifted, exact)?;
        self.plan = plan;
        let null = Typed::null_of(&value.ty).expr;
        let found = values.remove(0);
        Ok(Typed::new(present.map_or(found.clone(), |present| build::choose(present, found, null)), value.ty))
    }

    fn subquery(&mut self, query: &ast::Query) -> Result<Output> {
        self.frame.count_growth(QUERY_PARTS)?;
        self.frame = self.frame.deeper()?;
        let outer = Outer {
            scope: &self.scope,
            grouping: self.grouping.as_ref(),
            computed: &self.computed,
            parent: self.frame.outer,
        };
        Frame { outer: Some(&outer), ..self.frame }.query(query, Position::Nested)
    }

    /// `tells_null` says whether it matters if the comparison, where it doesn't hold, is NULL or false.
    fn decide(&mut self, test: Test, tells_null: bool) -> Result<Decision> {
        let operands = match test.comparison {
            Some((ast::Expr { kind: ExprKind::Tuple(items), .. }, BinaryOp::Equal)) => self.bind_all(items)?,
            Some((operand, _)) => vec![self.bind(operand)?],
            None => Vec::new(),
        };
        let operands = operands.into_iter().map(|it| self.settled("operand", it)).collect::<Result<Vec<_>>>()?;
        let output = self.subquery(test.query)?;
        let selected = if test.comparison.is_some() { output.values() } else { Vec::new() };
        if selected.len() != operands.len() {
            let counts = format!("{} columns where {} are compared", selected.len(), operands.len());
            return Err(Error::coded(INVALID_SUBQUERY, format_args!("that gives {counts}")));
        }

        let frame = self.frame;
        if let Some((_, op)) = test.comparison {
            let is_not_in = op == BinaryOp::Equal && test.negated && !test.seeks_failure;
            frame.watch_subquery(&operands, &selected, is_not_in.then_some(&output.plan), test.query.span);
        }
        let compare = |values: Vec<Expr>| -> Result<Option<Expr>> {
            let Some((_, op)) = test.comparison else { return Ok(None) };
            let pairs = operands.iter().zip(values.into_iter().zip(&selected));
            let each = pairs.map(|(operand, (value, it))| {
                Ok(frame.call(op.name(), [operand.clone(), Typed::new(value, it.ty.clone())])?.expr)
            });
            Ok(build::all_of(each.collect::<Result<_>>()?).map(|holds| if test.seeks_failure { !holds } else { holds }))
        };
        let correlation = self.correlation();
        let lifted = correlation.lift(output.plan, selected.iter().map(|value| value.expr.clone()).collect(), true);
        if is_one_row(&lifted.plan) {
            let (plan, values, present) = correlation.attach_row(lifted, false)?;
            self.plan = plan;
            let holds = present.map(Expr::is_true).into_iter().chain(compare(values)?);
            return Ok(Decision::Value(holds.reduce(Expr::and).unwrap_or(lit(true))));
        }

        let Lifted { mut plan, values, conditions } = correlation.detach(lifted)?;
        let comparison = compare(values)?;
        let mut unknown = None;
        if let Some(comparison) = comparison.clone().filter(|_| tells_null) {
            // Both searches must see the same rows.
            plan = build::shared(plan, &frame.analyzer.ids, false);
            unknown = Some(self.unknown_search(&plan, &conditions, comparison)?);
        }
        let conditions = conditions.into_iter().chain(comparison.into_iter().flat_map(build::conjuncts)).collect();
        Ok(Decision::Searches { matching: Box::new(Search { plan, conditions }), unknown: unknown.map(Box::new) })
    }

    /// The search for a row that makes `comparison` NULL.
    ///
    /// It could try every pair of rows. But a plain comparison is NULL only if a side is, so it is enough to know
    /// whether there are any rows, and any NULL: two rows tell that, for each value of what the conditions read.
    fn unknown_search(&self, plan: &LogicalPlan, conditions: &[Expr], comparison: Expr) -> Result<Search> {
        let (copy, names) = self.frame.copy_naming(plan)?;
        let translate = |expr: &Expr| build::substitute(expr.clone(), &names);
        let mut conditions: Vec<_> = conditions.iter().map(translate).collect();
        let plain = match &comparison {
            Expr::Not(inner) => inner,
            other => other,
        };
        if let Expr::BinaryExpr(BinaryExpr { left, op, right }) = plain
            && op.returns_null_on_null()
            && !right.contains_outer()
            && build::used([&**right]).iter().all(|id| names.contains_key(id))
            && build::used([&**left]).iter().all(|id| !names.contains_key(id))
        {
            let (id, read) = (self.frame.fresh("is_null"), build::used(&conditions));
            let keys = build::ids(&copy).filter(|id| read.contains(*id)).map(build::column);
            let outputs = keys.chain([translate(right).is_null().alias(&id)]).collect();
            conditions.push(left.clone().is_null().or(build::column(id)));
            return Ok(Search { plan: build::distinct(build::project(copy, outputs)?)?, conditions });
        }
        conditions.push(translate(&comparison.is_null()));
        Ok(Search { plan: copy, conditions })
    }

    fn search(&mut self, Search { plan: rows, conditions }: Search, kind: JoinType, mark: Option<&str>) -> Result<()> {
        self.plan = build::join_marking(self.plan.clone(), rows, kind, conditions, mark)?;
        Ok(())
    }

    /// A column that tells whether the search found a row.
    fn mark(&mut self, search: Search) -> Result<Expr> {
        let id = self.frame.fresh("found");
        self.search(search, JoinType::LeftMark, Some(&id))?;
        Ok(build::column(id))
    }
}

fn is_one_row(plan: &LogicalPlan) -> bool {
    match plan {
        LogicalPlan::Aggregate(aggregate) => aggregate.group_expr.is_empty(),
        LogicalPlan::EmptyRelation(empty) => empty.produce_one_row,
        LogicalPlan::Projection(projection) => is_one_row(&projection.input),
        _ => extension::<Shared>(plan).is_some_and(|shared| is_one_row(&shared.input)),
    }
}

/// What stands for an aggregate's column where an outer join may have found no group: `count` is then 0, not NULL.
pub fn over_no_rows(calls: &[Expr], joined: &LogicalPlan) -> Result<HashMap<String, Expr>> {
    let mut values = HashMap::new();
    for call in calls {
        let Expr::AggregateFunction(function) = build::value_of(call) else { continue };
        let column = build::column(build::id_of(call));
        let empty = function.func.default_value(&build::type_of(&column, joined)?).map_err(build::planning_error)?;
        if !empty.is_null() {
            values.insert(build::id_of(call).to_owned(), build::choose(column.clone().is_null(), lit(empty), column));
        }
    }
    Ok(values)
}

//! Expressions, bound in a query block.

mod call;
mod column;
mod literal;

use std::collections::HashMap;

use datafusion_expr::{Expr, LogicalPlan};
use skep_base::{Error, Result};
use skep_functions::Typed;
use skep_syntax::ast::{self, ExprKind, IntervalUnit, Quantifier};
use skep_types::HiveType;

pub use call::{Callee, no_null_treatment};

use crate::frame::Frame;
use crate::hive_type;
use crate::limits::check_size;
use crate::plan::build;
use crate::query::Grouping;
use crate::scope::{Relation, Scope};

/// The aggregates and window calls that a plan has computed, by their place in the tree.
pub type Computed = HashMap<*const ast::Expr, Typed>;

/// A query block while its clauses are analyzed in turn. Each clause, and each subquery, grows the plan.
pub struct Block<'f> {
    pub frame: Frame<'f>,
    pub plan: LogicalPlan,
    /// The columns of the FROM clause.
    pub scope: Scope,
    /// Once rows are grouped, a column of `scope` can be named only through a key.
    pub grouping: Option<Grouping>,
    pub computed: Computed,
    /// The aliases of the select list, for names that `scope` doesn't give: in HAVING, windows and QUALIFY.
    pub aliases: Vec<(&'f str, &'f ast::Expr)>,
    /// The selected columns, which come before `scope`: in ORDER BY and its kin.
    pub selected: HashMap<String, Typed>,
    /// `plan` as the first subquery found it, until anything but a subquery grows it.
    pub before_subqueries: Option<LogicalPlan>,
}

impl<'f> Block<'f> {
    pub fn new(frame: Frame<'f>, Relation { plan, scope }: Relation) -> Self {
        let (computed, aliases, selected) = Default::default();
        Self { frame, plan, scope, grouping: None, computed, aliases, selected, before_subqueries: None }
    }

    pub fn into_relation(self) -> Relation {
        Relation { plan: self.plan, scope: self.scope }
    }

    /// Puts a node on top of the plan.
    pub fn grow(&mut self, node: impl FnOnce(LogicalPlan) -> Result<LogicalPlan>) -> Result<()> {
        self.before_subqueries = None;
        self.plan = node(std::mem::replace(&mut self.plan, build::one_row()))?;
        Ok(())
    }

    /// Gives each value a new column of the plan.
    pub fn materialize<'n>(&mut self, values: impl IntoIterator<Item = (&'n str, Typed)>) -> Result<Vec<Typed>> {
        let (outputs, columns) = values.into_iter().map(|(like, value)| self.frame.name(like, value)).unzip();
        self.grow(|plan| build::extend(plan, outputs))?;
        Ok(columns)
    }

    /// A value that can stand in several places: a new column, if it calls something like `rand()`.
    pub fn settled(&mut self, like: &str, value: Typed) -> Result<Typed> {
        if value.expr.is_volatile() { Ok(self.materialize([(like, value)])?.remove(0)) } else { Ok(value) }
    }

    pub fn remember(&mut self, expr: &ast::Expr, value: Typed) {
        self.computed.insert(expr, value);
    }

    /// Binds an expression that has no rows to attach a subquery to.
    pub fn bind_alone(&mut self, expr: &ast::Expr) -> Result<Typed> {
        if has_subquery(expr) {
            return Err(Error::semantic("A subquery is not allowed here").at(expr.span));
        }
        self.bind(expr)
    }

    pub fn bind_all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e ast::Expr>) -> Result<Vec<Typed>> {
        exprs.into_iter().map(|expr| self.bind(expr)).collect()
    }

    pub fn condition(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let value = self.bind(expr)?;
        Ok(self.frame.cast(value, &HiveType::Boolean).map_err(|error| error.at(expr.span))?.expr)
    }

    pub fn bind(&mut self, expr: &ast::Expr) -> Result<Typed> {
        let value = match self.computed.get(&std::ptr::from_ref(expr)).cloned().or_else(|| self.grouping_key(expr)) {
            Some(value) => value,
            None => self.bind_node(expr).map_err(|error| error.at(expr.span))?,
        };
        check_size(&value.expr, expr.span)?;
        self.frame.spell(&value.expr, || expr.clone());
        Ok(value)
    }

    fn bind_node(&mut self, expr: &ast::Expr) -> Result<Typed> {
        match &expr.kind {
            ExprKind::Literal(literal) => self.frame.literal(literal),
            ExprKind::Column(name) => self.column(name),
            ExprKind::Field { base, name } => self.field(expr, base, name),
            ExprKind::Index { .. } => self.operator("index", expr),
            ExprKind::Unary { op, .. } => self.operator(op.name(), expr),
            ExprKind::Binary { op, .. } => self.operator(op.name(), expr),
            ExprKind::And(_) => self.operator("and", expr),
            ExprKind::Or(_) => self.operator("or", expr),
            ExprKind::Tuple(_) => self.operator("struct", expr),
            ExprKind::Case { operand, .. } => self.operator(if operand.is_some() { "case" } else { "when" }, expr),
            ExprKind::Between { negated, .. } => self.test("between", *negated, expr),
            ExprKind::InList { negated, .. } => self.test("in", *negated, expr),
            ExprKind::LikeQuantified { quantifier, negated, .. } => {
                self.test(if *quantifier == Quantifier::Any { "likeany" } else { "likeall" }, *negated, expr)
            }
            ExprKind::Cast { operand, ty, format } => {
                let (value, to) = (self.bind(operand)?, hive_type(ty));
                match format {
                    Some(format) => skep_functions::cast_format(value, &to, format, self.frame.analyzer.context()),
                    None => {
                        self.frame.watch_cast(&value, &to, expr.span);
                        skep_functions::explicit_cast(value, &to, self.frame.analyzer.context())
                    }
                }
            }
            ExprKind::Interval { value, unit } => {
                let value = self.bind(value)?;
                self.frame.call(interval_function(*unit), [value])
            }
            ExprKind::Call(call) => {
                match self.frame.outer.and_then(|outer| outer.computed.get(&std::ptr::from_ref(expr))) {
                    Some(aggregate) => Ok(column::outer_reference(aggregate.clone())),
                    None => self.call(call),
                }
            }
            ExprKind::Subquery(query) => self.scalar_subquery(query),
            ExprKind::Exists(_) | ExprKind::InSubquery { .. } | ExprKind::Quantified { .. } => self.subquery_test(expr),
            ExprKind::Star(_) => Err(Error::semantic("* stands for columns only in a select list or a function call")),
            ExprKind::Default => Err(Error::semantic("DEFAULT is allowed only as a whole value of an INSERT")),
            ExprKind::Parameter(_) => Err(Error::semantic("A parameter is allowed only in a prepared statement")),
        }
    }

    /// The function `name` of the node's children.
    fn operator(&mut self, name: &str, expr: &ast::Expr) -> Result<Typed> {
        let operands = self.bind_all(expr.children())?;
        self.frame.watch_operator(name, &operands, expr.span);
        self.frame.call(name, operands)
    }

    fn test(&mut self, name: &str, negated: bool, expr: &ast::Expr) -> Result<Typed> {
        let test = self.operator(name, expr)?;
        if negated { self.frame.call("not", [test]) } else { Ok(test) }
    }
}

pub fn has_subquery(expr: &ast::Expr) -> bool {
    expr.any(&|expr| expr.subquery().is_some())
}

/// The operands of the outermost ANDs.
pub fn conjuncts(expr: &ast::Expr) -> Vec<&ast::Expr> {
    match &expr.kind {
        ExprKind::And(operands) => operands.iter().flat_map(conjuncts).collect(),
        _ => vec![expr],
    }
}

fn interval_function(unit: IntervalUnit) -> &'static str {
    match unit {
        IntervalUnit::Year => "interval_year",
        IntervalUnit::Month => "interval_month",
        IntervalUnit::YearToMonth => "interval_year_month",
        IntervalUnit::Day => "interval_day",
        IntervalUnit::Hour => "interval_hour",
        IntervalUnit::Minute => "interval_minute",
        IntervalUnit::Second => "interval_second",
        IntervalUnit::DayToSecond => "interval_day_time",
    }
}

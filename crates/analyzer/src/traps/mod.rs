//! What Hive runs without a word, though it is seldom what was meant.

mod guess;
mod nulls;
mod versions;

use skep_base::{Error, Span};
use skep_catalog::{Column, Table, TableName};
use skep_functions::Typed;
use skep_syntax::ast::{self, ExprKind, QueryBody};
use skep_types::HiveType;

use crate::Analyzer;
use crate::frame::Frame;
use crate::plan::{HiveTable, ResultColumn};
use crate::scope::Relation;
pub use guess::GUESS_FUNCTIONS;

/// The decimal digits that a DOUBLE always keeps.
const DOUBLE_DIGITS: u8 = 15;

const COMPARISONS: [&str; 9] = ["=", "!=", "<", "<=", ">", ">=", "<=>", "in", "between"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    InsertOrder,
    LossyComparison,
    NotInNull,
    AllPartitions,
    HiveVersion,
}

impl Trap {
    /// Whether it can come from a value or a type that only stands in for the real one.
    pub fn is_about_values(self) -> bool {
        matches!(self, Self::LossyComparison | Self::HiveVersion)
    }
}

#[derive(Default)]
pub struct Noticed {
    pub traps: Vec<(Trap, Error)>,
    /// The calls that were guessed at.
    pub missing: Vec<Error>,
    /// Each mention of a partitioned table, with the id of its first column.
    scans: Vec<(TableName, String, Span)>,
}

impl Noticed {
    /// Adds a scan that is without a partition filter once the plan is optimized.
    pub fn add_full_scan(&mut self, scan: &HiveTable) {
        let Table { name, partition_columns, .. } = &*scan.table;
        let mentions = || self.scans.iter().filter(|(table, ..)| table == name);
        let mention = mentions().find(|(_, id, _)| scan.column(id).is_some()).or_else(|| mentions().next());
        let columns: Vec<_> = partition_columns.iter().map(|column| column.name.as_str()).collect();
        let warning = Error::semantic(format_args!("This reads every partition of {name}"))
            .note(format_args!("no condition on {} reaches the table", columns.join(" or ")));
        let warning = mention.iter().fold(warning, |warning, (.., span)| warning.at(*span));
        self.traps.push((Trap::AllPartitions, warning));
    }
}

impl Analyzer<'_> {
    /// Does `work` with an eye out for traps.
    pub fn watching<T>(&self, work: impl FnOnce() -> T) -> (T, Noticed) {
        self.noticed.replace(Some(Noticed::default()));
        (work(), self.noticed.take().unwrap_or_default())
    }
}

impl Frame<'_> {
    /// The text of a view or a macro is not the statement's.
    fn is_watched(&self) -> bool {
        self.view.is_none() && self.macro_depth == 0 && self.analyzer.noticed.borrow().is_some()
    }

    fn watch(&self, trap: Trap, span: Span, find: impl FnOnce() -> Option<Error>) {
        if self.is_watched()
            && let Some(warning) = find()
            && let Some(noticed) = self.analyzer.noticed.borrow_mut().as_mut()
        {
            noticed.traps.push((trap, warning.at(span)));
        }
    }

    pub(crate) fn watch_scan(&self, table: &Table, read: &Relation, span: Span) {
        if self.is_watched()
            && table.is_partitioned()
            && let Some(noticed) = self.analyzer.noticed.borrow_mut().as_mut()
        {
            noticed.scans.push((table.name.clone(), read.plan.schema().field(0).name().clone(), span));
        }
    }

    /// A value is out of place if it has the name of a column that gets some other value.
    pub(crate) fn watch_insert(&self, targets: &[&Column], selected: &[ResultColumn], query: &ast::Query, span: Span) {
        self.watch(Trap::InsertOrder, span, || {
            let misnamed = || targets.iter().zip(selected).enumerate().filter(|(_, (to, value))| to.name != value.name);
            let (index, (target, value)) =
                misnamed().find(|(_, (_, value))| misnamed().any(|(_, (other, _))| other.name == value.name))?;
            let warning = Error::semantic(format_args!("{} goes into the column {}", value.name, target.name));
            let names: Vec<_> = targets.iter().map(|column| column.name.as_str()).collect();
            let warning = warning.note(format_args!("INSERT goes by position, not by name: {}", names.join(", ")));
            let is_star = |item: &ast::SelectItem| matches!(item.expr.kind, ExprKind::Star(_));
            Some(match &query.body {
                QueryBody::Select(select)
                    if select.items.len() == selected.len() && !select.items.iter().any(is_star) =>
                {
                    warning.at(select.items[index].expr.span)
                }
                _ => warning,
            })
        });
    }

    pub(crate) fn watch_operator(&self, name: &str, operands: &[Typed], span: Span) {
        if let [left, others @ ..] = operands
            && COMPARISONS.contains(&name)
        {
            self.watch(Trap::LossyComparison, span, || others.iter().find_map(|right| loss(left, right)));
        }
    }

    /// `excluded` has the rows of the subquery, if the test is NOT IN.
    pub(crate) fn watch_subquery(
        &self,
        operands: &[Typed],
        selected: &[Typed],
        excluded: Option<&datafusion_expr::LogicalPlan>,
        span: Span,
    ) {
        self.watch(Trap::LossyComparison, span, || operands.iter().zip(selected).find_map(|(a, b)| loss(a, b)));
        self.watch(Trap::NotInNull, span, || {
            let column = selected.iter().find_map(|value| nulls::nullable_source(&value.expr, excluded?))?;
            let warning = Error::semantic(format_args!("One NULL in {column} makes this NOT IN true for no row"));
            Some(warning.note("add IS NOT NULL to the subquery, or use NOT EXISTS"))
        });
    }
}

fn loss(left: &Typed, right: &Typed) -> Option<Error> {
    let loses = |exact: &Typed, other: &Typed| match (&exact.ty, &other.ty) {
        _ if exact.constant().is_some() && other.constant().is_some() => false,
        (HiveType::Float, HiveType::Double) => other.constant().is_none(),
        _ if !has_many_digits(exact) => false,
        (_, HiveType::Float | HiveType::Double) => other.constant().is_none(),
        (HiveType::BigInt, _) if other.constant_str().is_some_and(|text| text.parse::<i64>().is_ok()) => false,
        (_, other) => other.is_string(),
    };
    (loses(left, right) || loses(right, left)).then(|| {
        Error::semantic(format_args!("{} and {} are compared as floating-point numbers", left.ty, right.ty))
            .note("values that differ may match, and values that print alike may not; cast one side")
    })
}

fn has_many_digits(value: &Typed) -> bool {
    match (&value.ty, value.constant_int()) {
        (HiveType::BigInt, Some(number)) => number.unsigned_abs() >= 10_u64.pow(DOUBLE_DIGITS.into()),
        (HiveType::BigInt, None) => true,
        (HiveType::Decimal { precision, .. }, _) => *precision > DOUBLE_DIGITS,
        _ => false,
    }
}

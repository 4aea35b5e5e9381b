//! UPDATE, DELETE and MERGE, as rows to delete and rows to insert. An update is both.

use datafusion_expr::{Expr, LogicalPlan, lit};
use skep_base::{Code, Error, Result, Span, codes};
use skep_catalog::{Column, Table};
use skep_functions::{AggregateOptions, Typed};
use skep_syntax::ast::{self, ExprKind, Ident, ModifyAction};

use crate::Analyzer;
use crate::expr::Block;
use crate::frame::Frame;
use crate::insert::{converts, given_columns};
use crate::plan::{FETCH_DELETED_ROWS, Modification, VirtualColumn, build};
use crate::scope::{Relation, TablePath};

const PARTITION_COLUMN: Code = Code::new(10292, "Updating values of partition columns is not supported");
const NO_MANAGER: Code = Code::new(
    10294,
    "Attempt to do update or delete using transaction manager that does not support these operations.",
);
const NOT_TRANSACTIONAL: Code = Code::new(10297, "Attempt to do update or delete on table");
const BUCKET_COLUMN: Code = Code::new(10302, "Updating values of bucketing columns is not supported.");
const IS_A_VIEW: Code = Code::new(10402, "You cannot update or delete records in a view");
const NEVER_REACHED: Code = Code::new(10404, "MERGE statement with both UPDATE and DELETE clauses requires");
const UNKNOWN_TARGET: Code = Code::new(10408, "Target column");
const INSERT_ONLY: Code = Code::new(10414, "Attempt to do update or delete on table");

/// A clause once it is bound. Each row of the join goes to the first clause whose condition it meets.
struct Clause {
    condition: Expr,
    /// The part of it that follows AND in the statement.
    written: Option<Expr>,
    deletes: bool,
    /// A value for each column of the table.
    row: Option<Vec<Typed>>,
}

impl Analyzer<'_> {
    pub fn modify(&self, statement: &ast::Modify) -> Result<Modification> {
        let (frame, name) = (self.frame(), &statement.target.name);
        let table = self.table(name, frame.database)?;
        let changes_rows = statement.clauses.iter().any(|clause| !is_insert(clause));
        frame.check_target(&table, changes_rows).map_err(|error| error.at(name.span))?;
        refuse_unreachable(&statement.clauses)?;

        let mut block = Block::new(frame, Frame { target: Some(name.span), ..frame }.candidates(statement)?);
        let alias = statement.target.alias.as_ref().unwrap_or(&name.name);
        let target = |column: &str| -> Result<Typed> {
            let found = block.scope.find_even_withheld(
                Some(TablePath { database: None, name: &alias.name }),
                column,
                &|_| true,
            )?;
            Ok(found.ok_or_else(|| Error::coded(codes::INVALID_COLUMN, column))?.value.clone())
        };
        let old = table.columns().map(|column| target(&column.name)).collect::<Result<Vec<_>>>()?;
        let file = target(VirtualColumn::FileName.name())?;
        let id = changes_rows.then(|| target(VirtualColumn::RowId.name())).transpose()?;

        let matched = file.expr.clone().is_not_null();
        let mut clauses = Vec::new();
        for clause in &statement.clauses {
            let mut conditions = vec![if is_insert(clause) { !matched.clone() } else { matched.clone() }];
            if let (Some(condition), Some(_)) = (&clause.condition, &statement.source) {
                conditions.push(block.condition(condition)?);
            }
            let row = match &clause.action {
                ModifyAction::Delete => None,
                ModifyAction::Update(assignments) => Some(block.updated_row(&table, &old, assignments)?),
                ModifyAction::Insert { columns, values } => {
                    Some(block.new_row(&table, columns, values, clause.span)?)
                }
            };
            clauses.push(Clause {
                written: conditions.get(1).cloned(),
                condition: build::all_of(conditions).unwrap_or(lit(true)),
                deletes: !is_insert(clause),
                row,
            });
        }

        let identity: Vec<_> = id.iter().chain([&file]).map(|it| it.expr.clone()).collect();
        let (rows, chosen) = frame.choose_clauses(block.plan, &clauses, &identity)?;
        let takes = |number: usize| chosen.clone().eq(lit(number as i32));
        clauses.iter().enumerate().for_each(|(number, it)| frame.note_stand_in(takes(number), it.written.clone()));
        let deleting = clauses.iter().enumerate().filter(|(_, clause)| clause.deletes);
        let deleted = deleting.map(|(number, _)| takes(number)).reduce(Expr::or);
        let deleted = deleted.map(|deleted| build::project(build::filter(rows.clone(), vec![deleted])?, identity));
        let mut inserts = Vec::new();
        for (number, row) in clauses.into_iter().enumerate().filter_map(|(number, it)| Some((number, it.row?))) {
            inserts.push(frame.stored_rows(build::filter(rows.clone(), vec![takes(number)])?, row, &table)?);
        }
        let is_checked = statement.source.is_some() && self.settings().flag("hive.merge.cardinality.check");
        let ambiguous = id.filter(|_| is_checked).map(|id| frame.matched_twice(rows, id, file));
        Ok(Modification { table, ambiguous: ambiguous.transpose()?, deleted: deleted.transpose()?, inserts })
    }
}

fn is_insert(clause: &ast::ModifyClause) -> bool {
    matches!(clause.action, ModifyAction::Insert { .. })
}

/// A WHEN MATCHED clause without a condition leaves no rows for another.
fn refuse_unreachable(clauses: &[ast::ModifyClause]) -> Result<()> {
    let mut matched = clauses.iter().filter(|clause| !is_insert(clause));
    match (matched.find(|clause| clause.condition.is_none()), matched.next()) {
        (Some(first), Some(_)) => {
            Err(Error::coded(NEVER_REACHED, "\"AND <boolean>\" on the 1st WHEN MATCHED clause").at(first.span))
        }
        _ => Ok(()),
    }
}

impl Frame<'_> {
    fn check_target(&self, table: &Table, changes_rows: bool) -> Result<()> {
        let name = &table.name.name;
        let has_no_manager =
            self.settings().explicit("hive.txn.manager").is_some_and(|it| it.ends_with("DummyTxnManager"));
        Err(if table.view.is_some() {
            Error::coded(IS_A_VIEW, "")
        } else if table.has_row_ids() || !changes_rows {
            return Ok(());
        } else if table.is_transactional() {
            Error::coded(INSERT_ONLY, format_args!("{name} that is insert-only transactional"))
        } else if has_no_manager {
            Error::coded(NO_MANAGER, "").note(format_args!("{name} is not transactional"))
        } else {
            Error::coded(NOT_TRANSACTIONAL, format_args!("{name} that is not transactional"))
                .note("an ORC table becomes so by ALTER TABLE ... SET TBLPROPERTIES ('transactional'='true')")
        })
    }

    /// The rows that WHERE leaves or, for MERGE, those of the source with their matches.
    fn candidates(&self, statement: &ast::Modify) -> Result<Relation> {
        let mut target = statement.target.clone();
        target.properties.push(ast::Property { key: FETCH_DELETED_ROWS.to_owned(), value: "false".to_owned() });
        let Some((source, on)) = statement.source.clone() else {
            let mut block = Block::new(*self, self.named_source(&target)?);
            statement.clauses.iter().flat_map(|clause| &clause.condition).try_for_each(|it| block.filter(it))?;
            return Ok(block.into_relation());
        };
        self.join(&ast::Join {
            left: source,
            kind: if statement.clauses.iter().any(is_insert) { ast::JoinKind::Left } else { ast::JoinKind::Inner },
            right: ast::Relation { span: target.name.span, kind: ast::RelationKind::Table(Box::new(target)) },
            condition: ast::JoinCondition::On(on),
        })
    }

    /// The rows, computed once, with what the clauses need of them and a column for the number of their clause.
    fn choose_clauses(&self, plan: LogicalPlan, clauses: &[Clause], identity: &[Expr]) -> Result<(LogicalPlan, Expr)> {
        let choose =
            |later, (number, it): (usize, &Clause)| build::choose(it.condition.clone(), lit(number as i32), later);
        let (chosen, id) = (clauses.iter().enumerate().rfold(lit(-1), choose), self.fresh("clause"));
        let values = clauses.iter().flat_map(|clause| clause.row.iter().flatten()).map(|value| &value.expr);
        let used = build::used(values.chain(identity));
        let kept = build::ids(&plan).filter(|id| used.contains(*id)).map(build::column);
        let outputs = kept.chain([chosen.alias(&id)]).collect();
        Ok((build::shared(build::project(plan, outputs)?, &self.analyzer.ids, true), build::column(id)))
    }

    fn stored_rows(&self, plan: LogicalPlan, row: Vec<Typed>, table: &Table) -> Result<LogicalPlan> {
        let (outputs, values): (_, Vec<_>) =
            table.columns().zip(row).map(|(it, value)| self.name(&it.name, value)).unzip();
        self.enforce_constraints(build::project(plan, outputs)?, table, table.columns().zip(values).collect(), &[])
    }

    /// The file of a row of the target that more than one row of the source matches, if there is any.
    fn matched_twice(&self, rows: LogicalPlan, id: Typed, file: Typed) -> Result<LogicalPlan> {
        let part = |name: &str| Ok(self.name(name, skep_functions::field(id.clone(), name)?).0);
        let mut outputs = ["writeid", "bucketid", "rowid"].into_iter().map(part).collect::<Result<Vec<_>>>()?;
        outputs.push(file.expr.clone());
        let matches = build::project(build::filter(rows, vec![file.expr.clone().is_not_null()])?, outputs)?;
        let context = self.analyzer.context();
        let count = skep_functions::aggregate("count", vec![Typed::int(1)], AggregateOptions::default(), context)?;
        let ((call, count), keys) = (self.name("matches", count), build::columns(&matches));
        let repeated = build::filter(build::aggregate(matches, keys, vec![call])?, vec![count.expr.gt(lit(1_i64))])?;
        Ok(build::limit(build::project(repeated, vec![file.expr])?, 0, Some(1)))
    }
}

impl Block<'_> {
    fn updated_row(&mut self, table: &Table, old: &[Typed], assignments: &[(Ident, ast::Expr)]) -> Result<Vec<Typed>> {
        let (mut row, columns) = (old.to_vec(), &table.storage.columns);
        for (index, (Ident { name, span }, value)) in assignments.iter().enumerate() {
            let error = match columns.iter().position(|column| column.name == *name) {
                _ if assignments[..index].iter().any(|(earlier, _)| earlier.name == *name) => {
                    Error::coded(codes::DUPLICATE_COLUMN, name)
                }
                _ if table.partition_column_index(name).is_some() => Error::coded(PARTITION_COLUMN, ""),
                _ if table.storage.buckets.as_ref().is_some_and(|buckets| buckets.columns.contains(name)) => {
                    Error::coded(BUCKET_COLUMN, format_args!("Column {name}."))
                }
                Some(position) => {
                    row[position] = self.value_for(table, &columns[position], Some(value))?;
                    continue;
                }
                None => Error::coded(
                    UNKNOWN_TARGET,
                    format_args!("\"{name}\" of set clause is not found in table \"{}\".", table.name),
                )
                .suggest(name, columns.iter().map(|column| column.name.as_str())),
            };
            return Err(error.at(*span));
        }
        Ok(row)
    }

    fn new_row(&mut self, table: &Table, listed: &[Ident], values: &[ast::Expr], span: Span) -> Result<Vec<Typed>> {
        let given = given_columns(table, &table.columns().collect::<Vec<_>>(), listed)?;
        if given.len() != values.len() {
            let (columns, values) = (given.len(), values.len());
            let message = format!("Column schema must have the same length as values ({columns} vs {values})");
            return Err(Error::semantic(message).at(span));
        }
        let written = |column: &Column| given.iter().position(|given| given.name == column.name).map(|at| &values[at]);
        table.columns().map(|column| self.value_for(table, column, written(column))).collect()
    }

    /// What is `written`, or else the column's default, in the column's type.
    fn value_for(&mut self, table: &Table, column: &Column, written: Option<&ast::Expr>) -> Result<Typed> {
        let Some(written) = written.filter(|written| !matches!(written.kind, ExprKind::Default)) else {
            return self.frame.cast(self.frame.default_value(table, column)?, &column.ty);
        };
        let value = self.bind(written)?;
        let Column { name, ty, .. } = column;
        let converted = match converts(&value.ty, ty) {
            true => self.frame.cast(value, ty),
            false => Err(Error::semantic(format_args!("Cannot convert column {name} from {} to {ty}.", value.ty))),
        };
        converted.map_err(|error| error.at(written.span))
    }
}

//! Joins: ON, USING and UNIQUEJOIN.

use std::rc::Rc;

use datafusion_expr::{Expr, JoinType};
use skep_base::{Error, Result, codes};
use skep_functions::Typed;
use skep_syntax::ast::{self, ExprKind, Ident, JoinCondition, JoinKind, QueryBody, RelationKind};

use crate::expr::{Block, has_subquery};
use crate::frame::{AMBIGUOUS_TABLE, Frame};
use crate::plan::build;
use crate::scope::{Relation, Scope, ScopeColumn, Visibility, first_repeated};

const ONE_SIDE_ONLY: &str = "A subquery in the ON of an outer join can name the columns of one side only";

impl Frame<'_> {
    pub fn join(&self, join: &ast::Join) -> Result<Relation> {
        let left = self.relation(&join.left)?;
        let kind = match join.kind {
            JoinKind::Inner | JoinKind::Cross => JoinType::Inner,
            JoinKind::Left => JoinType::Left,
            JoinKind::Right => JoinType::Right,
            JoinKind::Full => JoinType::Full,
            JoinKind::LeftSemi => JoinType::LeftSemi,
            JoinKind::LeftAnti => JoinType::LeftAnti,
        };
        if let (Some((values, alias, labels)), JoinType::Inner, JoinCondition::None) =
            (lateral_values(&join.right), kind, &join.condition)
        {
            let mut block = Block::new(*self, left);
            block.lateral_values(values, alias, labels)?;
            return Ok(block.into_relation());
        }
        let right = self.relation(&join.right)?;
        let known = left.scope.tables();
        if let Some(twice) = right.scope.tables().into_iter().find(|new| known.iter().any(|it| it.clashes_with(new))) {
            return Err(Error::coded(AMBIGUOUS_TABLE, format_args!("'{}'", twice.name)).at(join.right.span));
        }
        match &join.condition {
            JoinCondition::None => combine(left, right, kind, Vec::new()),
            JoinCondition::Using(names) => self.join_using(left, right, kind, names),
            JoinCondition::On(on) if kind == JoinType::Inner => {
                let mut block = Block::new(*self, combine(left, right, kind, Vec::new())?);
                block.filter(on)?;
                Ok(block.into_relation())
            }
            JoinCondition::On(on) => self.join_on(left, right, kind, on),
        }
    }

    fn join_on(&self, mut left: Relation, mut right: Relation, kind: JoinType, on: &ast::Expr) -> Result<Relation> {
        let mut both = Block::new(*self, Relation { plan: build::one_row(), scope: left.scope.beside(&right.scope) });
        if has_subquery(on) {
            let mut sides = [self.side(&right, &left), self.side(&left, &right)];
            attach_subqueries(on, &mut sides, &mut both)?;
            [right.plan, left.plan] = sides.map(|side| side.plan);
        }
        combine(left, right, kind, build::conjuncts(both.condition(on)?))
    }

    /// A block over `own` that refuses the names of `other`, so that they don't reach a query further out.
    fn side(&self, own: &Relation, other: &Relation) -> Block<'_> {
        let refusal = Some(Rc::new(Error::semantic(ONE_SIDE_ONLY)));
        let refused = other.scope.columns().iter().map(|it| ScopeColumn { refusal: refusal.clone(), ..it.clone() });
        Block::new(*self, Relation { plan: own.plan.clone(), scope: own.scope.beside(&Scope::new(refused.collect())) })
    }

    /// Each USING column comes once, before all the others.
    fn join_using(&self, left: Relation, right: Relation, kind: JoinType, names: &[Ident]) -> Result<Relation> {
        if let Some(twice) = first_repeated(names) {
            return Err(Error::coded(codes::DUPLICATE_COLUMN, &twice.name).at(twice.span));
        }
        let (mut conditions, mut merged) = (Vec::new(), Vec::new());
        for Ident { name, span } in names {
            let find = |side: &Relation| {
                let missing =
                    || Error::semantic(format_args!("column '{name}' is not present on both sides of the join"));
                side.scope.find(None, name)?.cloned().ok_or_else(missing)
            };
            let (first, second) =
                find(&left).and_then(|first| Ok((first, find(&right)?))).map_err(|error| error.at(*span))?;
            self.note_column(&first);
            self.note_column(&second);
            conditions.push(self.call("=", [first.value.clone(), second.value.clone()])?.expr);
            let value = match kind {
                JoinType::Right => second.value,
                JoinType::Full => self.call("coalesce", [first.value, second.value])?,
                _ => first.value,
            };
            merged.push((name.as_str(), value));
        }
        let mut block = Block::new(*self, combine(left, right, kind, conditions)?);
        let values = block.materialize(merged)?;
        let mut columns: Vec<_> =
            names.iter().zip(values).map(|(name, value)| ScopeColumn::new(&name.name, value)).collect();
        for column in block.scope.columns() {
            let hidden = names.iter().any(|name| name.name == column.name);
            columns.push(ScopeColumn {
                visibility: if hidden { Visibility::ByTable } else { column.visibility },
                ..column.clone()
            });
        }
        Ok(Relation { plan: block.plan, scope: Scope::new(columns) })
    }

    /// A full join on the keys, less the rows in which no PRESERVE table takes part and some table doesn't.
    pub fn unique_join(&self, sources: &[ast::UniqueJoinSource]) -> Result<Relation> {
        let mut joined: Option<(Relation, Vec<Typed>)> = None;
        let (mut all_present, mut preserved) = (Vec::new(), Vec::new());
        for source in sources {
            let mut block = Block::new(*self, self.named_source(&source.table)?);
            let keys = block.bind_all(&source.keys)?;
            let present = block.materialize([("present", Typed::boolean(true))])?.remove(0).expr.is_not_null();
            preserved.extend(source.preserve.then(|| present.clone()));
            all_present.push(present);
            joined = Some(match joined {
                None => (block.into_relation(), keys),
                Some((_, known)) if known.len() != keys.len() => {
                    return Err(Error::semantic("Tables with different or invalid number of keys in UNIQUEJOIN"));
                }
                Some((left, known)) => {
                    let pairwise = |name| -> Result<Vec<_>> {
                        known.iter().zip(&keys).map(|(a, b)| self.call(name, [a.clone(), b.clone()])).collect()
                    };
                    let conditions = pairwise("=")?.into_iter().map(|equal| equal.expr).collect();
                    (combine(left, block.into_relation(), JoinType::Full, conditions)?, pairwise("coalesce")?)
                }
            });
        }
        let (Relation { plan, scope }, _) = joined.ok_or_else(|| Error::semantic("UNIQUEJOIN needs tables"))?;
        let kept = preserved.into_iter().chain(build::all_of(all_present)).reduce(Expr::or);
        Ok(Relation { plan: build::filter(plan, kept.into_iter().collect())?, scope })
    }
}

fn combine(left: Relation, right: Relation, kind: JoinType, conditions: Vec<Expr>) -> Result<Relation> {
    let scope = if build::visible_sides(kind).1 { left.scope.beside(&right.scope) } else { left.scope };
    Ok(Relation { plan: build::join(left.plan, right.plan, kind, conditions)?, scope })
}

/// Computes each subquery of an outer join's condition on the one side that it depends on.
fn attach_subqueries(expr: &ast::Expr, sides: &mut [Block; 2], both: &mut Block) -> Result<()> {
    if expr.subquery().is_none() {
        let mut children = expr.children().into_iter().filter(|child| has_subquery(child));
        return children.try_for_each(|child| attach_subqueries(child, sides, both));
    }
    let [first, second] = sides;
    let before = (first.plan.clone(), first.before_subqueries.clone());
    let value = match first.bind(expr) {
        Err(error) if error.message() == ONE_SIDE_ONLY => {
            (first.plan, first.before_subqueries) = before;
            second.bind(expr)
        }
        other => other,
    };
    both.remember(expr, value?);
    Ok(())
}

/// `LATERAL TABLE(VALUES ...)`, which names columns of the tables before it.
fn lateral_values(relation: &ast::Relation) -> Option<(&ast::Values, &Ident, &[Ident])> {
    let RelationKind::Derived { query, alias: Some(alias), columns } = &relation.kind else { return None };
    let QueryBody::Values(values) = &query.body else { return None };
    let names_columns =
        values.rows.iter().flatten().any(|expr| expr.any(&|expr| matches!(expr.kind, ExprKind::Column(_))));
    names_columns.then_some((values, alias, columns))
}

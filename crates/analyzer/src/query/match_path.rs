//! `matchpath`: the runs of rows that fit a pattern such as `LATE.EARLY*.LATE+`, as windows and a join.
//!
//! A step of the pattern takes all the rows that it can and gives none back. So where a match ends depends only on the
//! row and the step that it starts from, and a window can find that for each step, from the last to the first.

use std::collections::HashMap;

use datafusion_expr::{Expr, JoinType, WindowFrame, lit};
use skep_base::{Error, Result};
use skep_functions::{AggregateOptions, Typed, WindowOptions};
use skep_syntax::ast::{self, ExprKind, Ident};
use skep_types::HiveType;

use super::partitioned::Partitioning;
use super::row_number;
use crate::expr::Block;
use crate::frame::Frame;
use crate::plan::{Distribute, ResultColumn, build};
use crate::scope::{Output, Relation, Scope, ScopeColumn};

/// Where a match ends that has failed. Rows are numbered from 1.
const NO_MATCH: i32 = 0;

struct Step {
    /// Never NULL.
    fits: Expr,
    /// Any number of rows, and not just one. `A+` is `A.A*`.
    repeats: bool,
}

/// The columns that tell a row's place.
struct Place {
    keys: Vec<Expr>,
    number: Expr,
}

impl Block<'_> {
    /// The arguments are the pattern, each symbol's name and condition, and the text of a select list.
    pub(super) fn match_path(mut self, partitioning: Partitioning, arguments: &[(Ident, ast::Expr)]) -> Result<Output> {
        let [(_, pattern), symbols @ .., (_, results)] = arguments else { return Err(usage()) };
        let steps = self.steps(pattern, symbols)?;
        let text = self.text_argument(results)?;
        let in_results = |error: Error| error.without_span().at(results.span).note("in the result list of matchpath");
        let items = skep_syntax::parse_select_list(&text).map_err(in_results)?;

        let number = self.frame.fresh("row");
        let call = row_number(&self.frame, partitioning.keys.clone(), partitioning.order)?.alias(&number);
        let keys: Vec<_> = partitioning.keys.into_iter().map(|key| key.alias(self.frame.fresh("key"))).collect();
        let place = Place { keys: build::columns_named(&keys), number: build::column(number) };
        self.grow(|plan| build::extend(build::window(plan, vec![call])?, keys))?;
        let end = self.match_ends(&steps, &place)?;
        self.paths(&place, end)?.results(&items).map_err(in_results)
    }

    fn text_argument(&mut self, expr: &ast::Expr) -> Result<String> {
        self.bind(expr)?.constant_str().map(str::to_owned).ok_or_else(|| usage().at(expr.span))
    }

    fn steps(&mut self, pattern: &ast::Expr, symbols: &[(Ident, ast::Expr)]) -> Result<Vec<Step>> {
        let (pairs, []) = symbols.as_chunks() else { return Err(usage()) };
        let mut conditions = HashMap::new();
        for [(_, name), (_, condition)] in pairs {
            let (name, value) = (self.text_argument(name)?.to_lowercase(), self.bind(condition)?);
            if value.ty != HiveType::Boolean {
                return Err(usage().at(condition.span));
            }
            conditions.insert(name, self.settled("symbol", value)?.expr.is_true());
        }
        let mut steps = Vec::new();
        for part in self.text_argument(pattern)?.split('.').map(str::trim) {
            let name = part.strip_suffix(['*', '+']).unwrap_or(part);
            let unknown = || Error::semantic(format_args!("Unknown Symbol {name}")).at(pattern.span);
            let fits = conditions.get(&name.to_lowercase()).ok_or_else(unknown)?;
            steps.extend((!part.ends_with('*')).then(|| Step { fits: fits.clone(), repeats: false }));
            steps.extend((name != part).then(|| Step { fits: fits.clone(), repeats: true }));
        }
        Ok(steps)
    }

    /// For each row, the number of the row after the match that starts there.
    fn match_ends(&mut self, steps: &[Step], place: &Place) -> Result<Expr> {
        let int = |expr: Expr| Typed::new(expr, HiveType::Int);
        let last = self.looking_ahead("max", vec![int(place.number.clone())], false, place)?;
        // Where the steps so far end from this row, and from past the partition's last row.
        let (mut end, mut from_past_last) = (place.number.clone(), last + lit(1_i32));
        for Step { fits, repeats } in steps.iter().rev() {
            let (name, offered) = match repeats {
                true => ("last_value", build::choose(fits.clone(), Typed::null_of(&HiveType::Int).expr, end)),
                false => ("lag", end),
            };
            let next = self.looking_ahead(name, vec![int(offered)], *repeats, place)?;
            end = build::choose(next.clone().is_null(), from_past_last.clone(), next);
            if !repeats {
                (end, from_past_last) = (build::choose(fits.clone(), end, lit(NO_MATCH)), lit(NO_MATCH));
            }
        }
        Ok(end)
    }

    /// A window function over the rows from the partition's last one back to this one.
    fn looking_ahead(&mut self, name: &str, args: Vec<Typed>, ignore_nulls: bool, place: &Place) -> Result<Expr> {
        self.frame = self.frame.deeper()?;
        let options = WindowOptions { ignore_nulls, ..WindowOptions::default() };
        let (mut call, _) = self.frame.window_function(name, args, options)?;
        call.params.partition_by = place.keys.clone();
        call.params.order_by = vec![place.number.clone().sort(false, false)];
        call.params.window_frame = WindowFrame::new(Some(true));
        let id = self.frame.fresh(name);
        self.grow(|plan| build::window(plan, vec![Expr::from(call).alias(&id)]))?;
        Ok(build::column(id))
    }

    /// A row for each match: the columns of its first row, and `tpath`, an array of all its rows.
    fn paths(mut self, place: &Place, end: Expr) -> Result<Self> {
        let (frame, columns) = (self.frame, self.scope.star(None).cloned().collect::<Vec<_>>());
        let mut fields = Vec::new();
        for column in &columns {
            frame.note_column(column);
            fields.extend([Typed::string(column.name.as_str()), self.value_of(column)?]);
        }
        let row = self.materialize([("row", frame.call("named_struct", fields)?)])?.remove(0);
        self.grow(|plan| Ok(build::shared(plan, &frame.analyzer.ids, false)))?;
        let (members, names) = frame.copy_naming(&self.plan)?;
        let of_member = |expr: &Expr| build::substitute(expr.clone(), &names);

        // Splitting n - 1 spaces gives n elements, whose positions count the rows of the match.
        self.grow(|plan| build::filter(plan, vec![end.clone().not_eq(lit(NO_MATCH))]))?;
        let spaces = frame.call("space", [Typed::new(end - place.number.clone() - lit(1_i32), HiveType::Int)])?;
        let elements = frame.call("split", [spaces, Typed::string(" ")])?;
        let offset = self.explode("posexplode", vec![elements], None, &[], false)?.remove(0).value.expr;
        let same_keys = place.keys.iter().map(|key| build::same(key.clone(), of_member(key)));
        let conditions = same_keys.chain([(place.number.clone() + offset.clone()).eq(of_member(&place.number))]);
        let input = build::join(self.plan, members, JoinType::Inner, conditions.collect())?;

        let keys: Vec<_> = place.keys.iter().chain([&place.number]).cloned().collect();
        let order = keys.iter().chain([&offset]).map(|key| key.clone().sort(true, true)).collect();
        let ordered = build::node(Distribute { input, keys: keys.clone(), order });
        let (member, context) = (Typed::new(of_member(&row.expr), row.ty), frame.analyzer.context());
        let path = skep_functions::aggregate("collect_list", vec![member], AggregateOptions::default(), context)?;
        let (call, path) = frame.name("tpath", path);

        let first = frame.call("index", [path.clone(), Typed::int(0)])?;
        let mut scope = Vec::new();
        for ScopeColumn { name, table, .. } in columns {
            scope.push(ScopeColumn::new(&name, skep_functions::field(first.clone(), &name)?).of(table));
        }
        scope.push(ScopeColumn::new("tpath", path));
        let relation = Relation { plan: build::aggregate(ordered, keys, vec![call])?, scope: Scope::new(scope) };
        // Like a macro's body, the result list has a text of its own.
        Ok(Block::new(Frame { outer: None, macro_depth: frame.macro_depth + 1, ..frame }, relation))
    }

    fn results(mut self, items: &[ast::SelectItem]) -> Result<Output> {
        let (mut columns, mut outputs) = (Vec::new(), Vec::new());
        for (index, ast::SelectItem { expr, aliases }) in items.iter().enumerate() {
            let name = match (aliases.first(), &expr.kind) {
                (Some(name), _) | (None, ExprKind::Column(name)) => name.name.clone(),
                _ => format!("matchpath_col_{index}"),
            };
            let value = self.bind_alone(expr)?;
            columns.push(ResultColumn::new(&name, value.ty.clone()));
            outputs.push(self.frame.name(&name, value).0);
        }
        Ok(Output { plan: build::project(self.plan, outputs)?, columns })
    }
}

fn usage() -> Error {
    Error::semantic("matchpath takes a pattern, a name and a BOOLEAN condition for each symbol, and a select list")
        .note("all but the conditions are constant strings")
}

//! How bound expressions were written. Binding folds constants, adds casts and compiles patterns away.

use std::collections::HashMap;

use datafusion_expr::Expr;
use skep_base::Span;
use skep_syntax::ast::{self, ExprKind, Ident};

use crate::frame::Frame;

/// A span, and how many views deep its text is.
type Place = (usize, Span);

#[derive(Default)]
pub(super) struct Spellings {
    /// The column of the plan that was last bound at each place.
    columns: HashMap<Place, String>,
    /// The trees name columns by their names in the plan.
    pub trees: HashMap<Expr, ast::Expr>,
    /// The analyzer's own conditions, each with the user's that it takes the place of, if any.
    stand_ins: HashMap<Expr, Option<Expr>>,
}

impl Spellings {
    /// What the user has written of a condition of the plan.
    pub fn written_for<'e>(&'e self, condition: &'e Expr) -> Option<&'e Expr> {
        match condition {
            Expr::ScalarFunction(call) if call.name().ends_with("enforce_constraint") => None,
            _ => self.stand_ins.get(condition).map_or(Some(condition), Option::as_ref),
        }
    }

    fn name_columns(&self, tree: &mut ast::Expr, depth: usize) {
        match self.columns.get(&(depth, tree.span)) {
            Some(id) => tree.kind = ExprKind::Column(Ident { name: id.clone(), span: tree.span }),
            None => tree.children_mut().into_iter().for_each(|child| self.name_columns(child, depth)),
        }
    }
}

impl Frame<'_> {
    /// Notes that `written`, whose parts have just been bound, gives `value`.
    pub fn spell(&self, value: &Expr, written: impl FnOnce() -> ast::Expr) {
        let trace = self.analyzer.trace.as_ref().filter(|trace| trace.options.spelling && self.macro_depth == 0);
        let Some(mut spellings) = trace.map(|trace| trace.spellings.borrow_mut()) else { return };
        let (mut tree, depth) = (written(), std::iter::successors(self.view, |view| view.parent).count());
        if let Expr::Column(column) | Expr::OuterReferenceColumn(_, column) = value {
            spellings.columns.insert((depth, tree.span), column.name.clone());
        } else {
            spellings.columns.remove(&(depth, tree.span));
            spellings.name_columns(&mut tree, depth);
            spellings.trees.insert(value.clone(), tree);
        }
    }

    pub fn note_stand_in(&self, condition: Expr, written: Option<Expr>) {
        if let Some(trace) = &self.analyzer.trace {
            trace.spellings.borrow_mut().stand_ins.insert(condition, written);
        }
    }

    /// The same as [`Self::spell`] for an aggregate, a window call or a table function.
    pub fn spell_call(&self, value: &Expr, call: &ast::Call) {
        self.spell(value, || ast::Expr::new(ExprKind::Call(Box::new(call.clone())), call.name.span));
    }
}

//! The HiveQL that lineage shows for an expression of the plan.

use datafusion_common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion_expr::{BinaryExpr, Expr, Operator};
use skep_base::Span;
use skep_catalog::{DEFAULT_DATABASE, TableName};
use skep_syntax::ast::{self, BinaryOp, ExprKind, Ident, Literal, UnaryOp};

use super::Walk;

/// A larger expression stands in others by its column's name, or each layer of subqueries could double the text.
const MAX_INLINED_NODES: usize = 100;

impl Walk<'_> {
    pub(super) fn text(&self, expr: &Expr) -> Option<ast::Expr> {
        let mut tree = self.spelling(expr)?;
        self.inline(&mut tree);
        Some(tree)
    }

    /// What the analyzer adds of its own, such as a conversion, shows as its operands.
    fn spelling(&self, expr: &Expr) -> Option<ast::Expr> {
        if let Expr::Column(column) = expr {
            return self.column(&column.name).tree.as_ref().map(|_| tree(ExprKind::Column(ident(&column.name))));
        } else if let Some(tree) = self.spellings.trees.get(expr) {
            return Some(tree.clone());
        }
        let mut parts = Vec::new();
        let _ = expr.apply_children(|child| {
            parts.extend(self.spelling(child).map(Box::new));
            Ok(TreeNodeRecursion::Continue)
        });
        let kind = match (expr, parts.len()) {
            (_, 0) => return None,
            (Expr::Not(_), 1) => ExprKind::Unary { op: UnaryOp::Not, operand: parts.remove(0) },
            (Expr::IsNull(_), 1) => ExprKind::Unary { op: UnaryOp::IsNull, operand: parts.remove(0) },
            (Expr::IsNotNull(_), 1) => ExprKind::Unary { op: UnaryOp::IsNotNull, operand: parts.remove(0) },
            (_, 1) => parts.remove(0).kind,
            (Expr::BinaryExpr(binary), 2) if let Some(op) = comparison(binary.op) => {
                ExprKind::Binary { op, left: parts.remove(0), right: parts.remove(0) }
            }
            _ => {
                let parts = parts.into_iter().map(|part| *part).collect();
                match expr {
                    Expr::BinaryExpr(BinaryExpr { op: Operator::And, .. }) => ExprKind::And(parts),
                    Expr::BinaryExpr(BinaryExpr { op: Operator::Or, .. }) => ExprKind::Or(parts),
                    _ => ExprKind::Tuple(parts),
                }
            }
        };
        Some(tree(kind))
    }

    /// Replaces the plan's columns by what they stand for.
    fn inline(&self, tree: &mut ast::Expr) {
        let ExprKind::Column(Ident { name, .. }) = &mut tree.kind else {
            return tree.children_mut().into_iter().for_each(|child| self.inline(child));
        };
        match self.origins.get(name).and_then(|origin| origin.tree.as_ref()) {
            Some(definition) if size(definition) <= MAX_INLINED_NODES => tree.kind = definition.kind.clone(),
            _ => name.truncate(name.rfind('#').unwrap_or(name.len())),
        }
    }
}

/// `database.table.column`, without the database if it is the default one.
pub(super) fn stored_column(table: &TableName, column: &str) -> ast::Expr {
    let field = |base, name: &str| tree(ExprKind::Field { base: Box::new(base), name: ident(name) });
    let table = match table.database.as_str() {
        DEFAULT_DATABASE => tree(ExprKind::Column(ident(&table.name))),
        database => field(tree(ExprKind::Column(ident(database))), &table.name),
    };
    field(table, column)
}

pub(super) fn string(text: &str) -> ast::Expr {
    tree(ExprKind::Literal(Literal::String(text.to_owned())))
}

fn comparison(op: Operator) -> Option<BinaryOp> {
    Some(match op {
        Operator::Eq => BinaryOp::Equal,
        Operator::NotEq => BinaryOp::NotEqual,
        Operator::Lt => BinaryOp::Less,
        Operator::LtEq => BinaryOp::LessOrEqual,
        Operator::Gt => BinaryOp::Greater,
        Operator::GtEq => BinaryOp::GreaterOrEqual,
        Operator::IsNotDistinctFrom => BinaryOp::NullSafeEqual,
        _ => return None,
    })
}

fn size(tree: &ast::Expr) -> usize {
    1 + tree.children().into_iter().map(size).sum::<usize>()
}

fn tree(kind: ExprKind) -> ast::Expr {
    ast::Expr::new(kind, Span::default())
}

fn ident(name: &str) -> Ident {
    Ident { name: name.to_owned(), span: Span::default() }
}

pub(super) fn call(name: &str, args: Vec<ast::Expr>) -> ast::Expr {
    tree(ExprKind::Call(Box::new(ast::Call::plain(ident(name), args))))
}

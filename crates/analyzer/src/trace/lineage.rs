//! Column lineage: from the columns of a plan down to those of its tables.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use datafusion_common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion_expr::{BinaryExpr, Expr, LogicalPlan, Operator};
use indexmap::IndexSet;
use skep_base::Span;
use skep_catalog::TableName;
use skep_syntax::ast::{self, BinaryOp, ExprKind, Ident, Literal, UnaryOp};

use crate::Analyzer;
use crate::plan::{HiveTable, ScanRole, Shared, Transform, build, extension};

/// A larger expression stands in others by its column's name, or each layer of subqueries could double the text.
const MAX_INLINED_NODES: usize = 100;

/// Hive's three kinds. A column that passes through several has the last of them in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DependencyKind {
    /// A column as it is, or a constant.
    #[default]
    Simple,
    Expression,
    /// The output of a program or a table function.
    Script,
}

impl DependencyKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Simple => "SIMPLE",
            Self::Expression => "EXPRESSION",
            Self::Script => "SCRIPT",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    pub table: TableName,
    /// `None` for the rows alone, as in `count(*)`.
    pub column: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dependency {
    pub kind: DependencyKind,
    /// HiveQL over `database.table.column`. Empty for a column of VALUES.
    pub expression: String,
    pub sources: BTreeSet<Source>,
}

/// A join or a grouping whose keys are all columns of tables, as they are stored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KeyUse {
    pub by: Keyed,
    pub tables: Vec<(TableName, Vec<String>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Keyed {
    Join,
    Grouping,
}

#[derive(Clone, Debug)]
pub struct Lineage {
    /// One for each column of the plan.
    pub columns: Vec<Dependency>,
    /// The conditions of filters and joins.
    pub predicates: Vec<Dependency>,
    pub keys: Vec<KeyUse>,
}

impl Analyzer<'_> {
    /// Of a plan that this analyzer has made. Its expressions have texts only if their spelling was traced.
    pub fn lineage(&self, plan: &LogicalPlan) -> Lineage {
        let (spellings, none) = (self.trace.as_ref().map(|trace| trace.spellings.borrow()), HashMap::new());
        let mut walk = Walk {
            trees: spellings.as_ref().map_or(&none, |spellings| &spellings.trees),
            origins: HashMap::new(),
            shared: HashMap::new(),
            scans: 0,
            predicates: IndexSet::new(),
            keys: IndexSet::new(),
        };
        walk.visit(plan);
        Lineage {
            columns: walk.outputs(plan).iter().map(|origin| origin.dependency()).collect(),
            predicates: walk.predicates.into_iter().collect(),
            keys: walk.keys.into_iter().collect(),
        }
    }
}

#[derive(Clone, Default)]
struct Origin {
    kind: DependencyKind,
    tree: Option<ast::Expr>,
    sources: BTreeSet<Source>,
    /// For a column of a table, the number of the scan that gives it.
    scan: Option<usize>,
}

impl Origin {
    fn dependency(&self) -> Dependency {
        let expression = self.tree.as_ref().map(ToString::to_string).unwrap_or_default();
        Dependency { kind: self.kind, expression, sources: self.sources.clone() }
    }

    fn of_all<'o>(kind: DependencyKind, parts: impl IntoIterator<Item = &'o Rc<Self>>) -> Self {
        parts.into_iter().fold(Self { kind, ..Self::default() }, |mut all, part| {
            all.kind = all.kind.max(part.kind);
            all.sources.extend(part.sources.iter().cloned());
            all
        })
    }
}

type Tables = BTreeSet<TableName>;

struct Walk<'t> {
    trees: &'t HashMap<Expr, ast::Expr>,
    /// By the columns' names in the plan.
    origins: HashMap<String, Rc<Origin>>,
    shared: HashMap<usize, (Vec<Rc<Origin>>, Tables)>,
    scans: usize,
    predicates: IndexSet<Dependency>,
    keys: IndexSet<KeyUse>,
}

impl Walk<'_> {
    /// Finds the origins of the columns that `plan` makes. Gives the tables that its rows come from.
    fn visit(&mut self, plan: &LogicalPlan) -> Tables {
        match plan {
            LogicalPlan::TableScan(scan) if let Some(table) = HiveTable::of(scan) => return self.scan(table),
            LogicalPlan::Union(_) => return self.union(plan),
            _ if let Some(shared) = extension::<Shared>(plan) => return self.share(shared, plan),
            _ => {}
        }
        let mut inputs: Vec<_> = plan.inputs().into_iter().map(|input| self.visit(input)).collect();
        match plan {
            LogicalPlan::Projection(node) => self.compute(&node.expr, None),
            LogicalPlan::Window(node) => self.compute(&node.window_expr, Some(&inputs[0])),
            LogicalPlan::Aggregate(node) => {
                self.note_keys(Keyed::Grouping, node.group_expr.iter().collect());
                self.compute(&node.aggr_expr, Some(&inputs[0]));
            }
            LogicalPlan::Filter(node) => self.conditions(&build::conjuncts(node.predicate.clone())),
            LogicalPlan::Join(node) => {
                let conditions = build::join_conditions(node);
                self.conditions(&conditions);
                if let Some(mark) = build::mark_of(node) {
                    let test = build::all_of(conditions).map(|test| self.origin(&test)).unwrap_or_default();
                    self.origins.insert(mark.to_owned(), with_rows(test, &inputs[1]));
                }
                if !build::visible_sides(node.join_type).1 {
                    inputs.pop();
                }
            }
            LogicalPlan::Unnest(node) => {
                let id = &node.exec_columns[0].name;
                let rows = Origin { kind: DependencyKind::Script, ..Origin::clone(&self.column(id)) };
                self.origins.insert(id.clone(), Rc::new(rows));
            }
            _ if let Some(node) = extension::<Transform>(plan) => {
                let fed = self.outputs(&node.input);
                let command = tree(ExprKind::Literal(Literal::String(node.command.clone())));
                let args = [command].into_iter().chain(fed.iter().filter_map(|origin| origin.tree.clone()));
                let tree = Some(call("transform", args.collect()));
                let origin = Rc::new(Origin { tree, ..Origin::of_all(DependencyKind::Script, &fed) });
                self.define(plan, std::iter::repeat(origin));
            }
            _ => {}
        }
        inputs.into_iter().flatten().collect()
    }

    fn scan(&mut self, HiveTable { table, columns, .. }: &HiveTable) -> Tables {
        self.scans += 1;
        for column in columns {
            let name = match column.role {
                ScanRole::Data(index) => &table.storage.columns[index].name,
                ScanRole::Partition(index) => &table.partition_columns[index].name,
                ScanRole::Virtual(column) => column.name(),
            };
            let field = |base, name: &str| tree(ExprKind::Field { base: Box::new(base), name: ident(name) });
            let database = tree(ExprKind::Column(ident(&table.name.database)));
            let origin = Origin {
                kind: DependencyKind::Simple,
                tree: Some(field(field(database, &table.name.name), name)),
                sources: [Source { table: table.name.clone(), column: Some(name.to_owned()) }].into(),
                scan: Some(self.scans),
            };
            self.origins.insert(column.id.clone(), Rc::new(origin));
        }
        [table.name.clone()].into()
    }

    /// The branches all give the same names, so each one's origins are taken before the next replaces them.
    fn union(&mut self, plan: &LogicalPlan) -> Tables {
        let (mut tables, mut branches) = (Tables::new(), Vec::new());
        for input in plan.inputs() {
            tables.extend(self.visit(input));
            branches.push(self.outputs(input));
        }
        let merged = (0..plan.schema().fields().len()).map(|index| {
            let parts = || branches.iter().map(|branch| &branch[index]);
            let trees = parts().filter_map(|origin| origin.tree.clone()).collect();
            let tree = Some(call("union", trees));
            Rc::new(Origin { tree, ..Origin::of_all(DependencyKind::Expression, parts()) })
        });
        self.define(plan, merged);
        tables
    }

    fn share(&mut self, shared: &Shared, plan: &LogicalPlan) -> Tables {
        if !self.shared.contains_key(&shared.id) {
            let tables = self.visit(&shared.input);
            self.shared.insert(shared.id, (self.outputs(&shared.input), tables));
        }
        let (origins, tables) = self.shared[&shared.id].clone();
        self.define(plan, origins);
        tables
    }

    fn define(&mut self, plan: &LogicalPlan, origins: impl IntoIterator<Item = Rc<Origin>>) {
        self.origins.extend(build::ids(plan).map(str::to_owned).zip(origins));
    }

    fn column(&self, id: &str) -> Rc<Origin> {
        self.origins.get(id).cloned().unwrap_or_default()
    }

    fn outputs(&self, plan: &LogicalPlan) -> Vec<Rc<Origin>> {
        build::ids(plan).map(|id| self.column(id)).collect()
    }

    /// With `rows`, the outputs are calls over the rows of these tables.
    fn compute(&mut self, outputs: &[Expr], rows: Option<&Tables>) {
        for output in outputs.iter().filter(|output| !matches!(output, Expr::Column(_))) {
            let mut origin = self.origin(build::value_of(output));
            if let Some(tables) = rows {
                origin = with_rows(origin, tables);
            }
            self.origins.insert(build::id_of(output).to_owned(), origin);
        }
    }

    fn origin(&self, expr: &Expr) -> Rc<Origin> {
        let kind = match expr {
            Expr::Column(column) => return self.column(&column.name),
            Expr::Literal(..) => DependencyKind::Simple,
            _ => DependencyKind::Expression,
        };
        let used = build::used([expr]);
        let mut tree = self.spelling(expr);
        tree.iter_mut().for_each(|tree| self.inline(tree));
        Rc::new(Origin { tree, ..Origin::of_all(kind, used.iter().filter_map(|id| self.origins.get(id))) })
    }

    /// What the analyzer adds of its own, such as a conversion, shows as its operands.
    fn spelling(&self, expr: &Expr) -> Option<ast::Expr> {
        if let Expr::Column(column) = expr {
            return Some(tree(ExprKind::Column(ident(&column.name))));
        } else if let Some(tree) = self.trees.get(expr) {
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

    fn conditions(&mut self, conditions: &[Expr]) {
        let mut keys = Vec::new();
        for condition in conditions {
            if matches!(condition, Expr::ScalarFunction(call) if call.name().ends_with("enforce_constraint")) {
                continue;
            }
            let origin = self.origin(condition);
            if !origin.sources.is_empty() {
                self.predicates.insert(origin.dependency());
            }
            if let Expr::BinaryExpr(BinaryExpr { left, op: Operator::Eq | Operator::IsNotDistinctFrom, right }) =
                condition
                && let (Some(first), Some(second)) = (self.stored(left), self.stored(right))
                && first.0 != second.0
            {
                keys.extend([&**left, &**right]);
            }
        }
        self.note_keys(Keyed::Join, keys);
    }

    /// The scan and the column that `expr` is, if it is one.
    fn stored(&self, expr: &Expr) -> Option<(usize, &Source)> {
        let origin = self.origins.get(&expr.try_as_col()?.name)?;
        Some((origin.scan?, origin.sources.first()?))
    }

    fn note_keys(&mut self, by: Keyed, keys: Vec<&Expr>) {
        let mut scans = BTreeMap::<usize, (TableName, Vec<String>)>::new();
        for key in keys {
            let Some((scan, Source { table, column })) = self.stored(key) else { return };
            scans.entry(scan).or_insert_with(|| (table.clone(), Vec::new())).1.extend(column.clone());
        }
        if !scans.is_empty() && (by == Keyed::Join || scans.len() == 1) {
            self.keys.insert(KeyUse { by, tables: scans.into_values().collect() });
        }
    }
}

/// What depends on no column, as `count(*)` doesn't, still depends on the rows of `tables`.
fn with_rows(origin: Rc<Origin>, tables: &Tables) -> Rc<Origin> {
    let mut origin = Rc::unwrap_or_clone(origin);
    origin.kind = origin.kind.max(DependencyKind::Expression);
    if origin.sources.is_empty() {
        origin.sources.extend(tables.iter().map(|table| Source { table: table.clone(), column: None }));
    }
    Rc::new(origin)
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

fn call(name: &str, args: Vec<ast::Expr>) -> ast::Expr {
    tree(ExprKind::Call(Box::new(ast::Call::plain(ident(name), args))))
}

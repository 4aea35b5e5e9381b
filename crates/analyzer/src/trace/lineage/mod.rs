//! Column lineage: from the columns of a plan down to those of its tables.

mod text;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use datafusion_common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion_expr::{BinaryExpr, Expr, JoinType, LogicalPlan, Operator};
use indexmap::IndexSet;
use skep_catalog::TableName;
use skep_syntax::ast;

use super::Spellings;
use crate::Analyzer;
use crate::plan::{HiveTable, ScanRole, Shared, Transform, build, extension};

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
    /// HiveQL over the names of stored columns. Empty for a column of VALUES.
    pub expression: String,
    pub sources: BTreeSet<Source>,
    /// The sources that Hive's optimizer replaces by a constant, since a filter holds them to one, as `key = 5` does.
    pub fixed: BTreeSet<Source>,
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
    /// All that are read, also those that only decide how many rows there are.
    pub tables: BTreeSet<TableName>,
}

impl Analyzer<'_> {
    /// Of a plan that this analyzer has made. Its expressions have texts only if their spelling was traced.
    pub fn lineage(&self, plan: &LogicalPlan) -> Lineage {
        let (spellings, none) = (self.trace.as_ref().map(|trace| trace.spellings.borrow()), Spellings::default());
        let mut walk = Walk {
            spellings: spellings.as_deref().unwrap_or(&none),
            origins: HashMap::new(),
            shared: HashMap::new(),
            scans: Vec::new(),
            // Hive's optimizer passes over a statement with TABLESAMPLE.
            fixed: self.trace.as_ref().is_none_or(|trace| !trace.names.borrow().has_sample).then(HashSet::new),
            predicates: IndexSet::new(),
            keys: IndexSet::new(),
        };
        walk.visit(plan);
        Lineage {
            columns: walk.outputs(plan).iter().map(|origin| origin.dependency()).collect(),
            predicates: walk.predicates.into_iter().collect(),
            keys: walk.keys.into_iter().collect(),
            tables: walk.scans.into_iter().collect(),
        }
    }
}

#[derive(Clone, Default)]
struct Origin {
    kind: DependencyKind,
    tree: Option<ast::Expr>,
    sources: BTreeSet<Source>,
    /// The sources that are not fixed.
    varying: BTreeSet<Source>,
    /// For a column of a table, the number of the scan that gives it.
    scan: Option<usize>,
}

impl Origin {
    fn dependency(&self) -> Dependency {
        let expression = self.tree.as_ref().map(ToString::to_string).unwrap_or_default();
        Dependency { kind: self.kind, expression, sources: self.sources.clone(), fixed: &self.sources - &self.varying }
    }

    fn of_all<'o>(kind: DependencyKind, parts: impl IntoIterator<Item = &'o Rc<Self>>) -> Self {
        parts.into_iter().fold(Self { kind, ..Self::default() }, |mut all, part| {
            all.kind = all.kind.max(part.kind);
            all.sources.extend(part.sources.iter().cloned());
            all.varying.extend(part.varying.iter().cloned());
            all
        })
    }
}

type Tables = BTreeSet<TableName>;

struct Walk<'t> {
    spellings: &'t Spellings,
    /// By the columns' names in the plan.
    origins: HashMap<String, Rc<Origin>>,
    shared: HashMap<usize, (Vec<Rc<Origin>>, Tables)>,
    scans: Vec<TableName>,
    /// The expressions that filters hold to one value, if these count. A plain column has that in its origin.
    fixed: Option<HashSet<Expr>>,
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
            LogicalPlan::Filter(node) => {
                let conditions = build::conjuncts(node.predicate.clone());
                self.conditions(&conditions);
                conditions.iter().filter_map(fixed_by).for_each(|value| self.fix(value));
            }
            LogicalPlan::Join(node) => {
                let conditions = build::join_conditions(node);
                self.conditions(&conditions);
                if let Some(mark) = build::mark_of(node) {
                    let test = build::all_of(conditions).map(|test| self.origin(&test)).unwrap_or_default();
                    self.origins.insert(mark.to_owned(), with_rows(test, &inputs[1]));
                }
                // A side that is padded with NULLs has no fixed value any more.
                let padded = [(&node.left, JoinType::Right), (&node.right, JoinType::Left)];
                for (side, _) in padded.iter().filter(|(_, kind)| [*kind, JoinType::Full].contains(&node.join_type)) {
                    build::ids(side).for_each(|id| self.unfix(id));
                }
                if !build::visible_sides(node.join_type).1 {
                    inputs.pop();
                }
            }
            LogicalPlan::Unnest(node) => {
                // Grouping sets are unnested too, from an array that nobody has written.
                let id = &node.exec_columns[0].name;
                if self.column(id).tree.is_some() {
                    self.amend(id, |origin| origin.kind = DependencyKind::Script);
                }
            }
            _ if let Some(node) = extension::<Transform>(plan) => {
                let fed = self.outputs(&node.input);
                let command = text::string(&node.command);
                let args = [command].into_iter().chain(fed.iter().filter_map(|origin| origin.tree.clone()));
                let tree = Some(text::call("script", args.collect()));
                let origin = Rc::new(Origin { tree, ..Origin::of_all(DependencyKind::Script, &fed) });
                self.define(plan, std::iter::repeat(origin));
            }
            _ => {}
        }
        inputs.into_iter().flatten().collect()
    }

    fn scan(&mut self, HiveTable { table, columns, .. }: &HiveTable) -> Tables {
        self.scans.push(table.name.clone());
        for column in columns {
            let name = match column.role {
                ScanRole::Data(index) => &table.storage.columns[index].name,
                ScanRole::Partition(index) => &table.partition_columns[index].name,
                ScanRole::Virtual(column) => column.name(),
            };
            let sources = BTreeSet::from([Source { table: table.name.clone(), column: Some(name.to_owned()) }]);
            let origin = Origin {
                kind: DependencyKind::Simple,
                tree: Some(text::stored_column(&table.name, name)),
                varying: sources.clone(),
                sources,
                scan: Some(self.scans.len()),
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
            let tree = Some(text::call("one_of", trees));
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

    fn amend(&mut self, id: &str, change: impl FnOnce(&mut Origin)) {
        if let Some(origin) = self.origins.get_mut(id) {
            change(Rc::make_mut(origin));
        }
    }

    fn fix(&mut self, value: &Expr) {
        match (&mut self.fixed, value) {
            (None, _) => {}
            (Some(_), Expr::Column(column)) => self.amend(&column.name, |origin| origin.varying.clear()),
            (Some(fixed), _) => fixed.extend((!value.is_volatile()).then(|| value.clone())),
        }
    }

    fn unfix(&mut self, id: &str) {
        self.amend(id, |origin| origin.varying = origin.sources.clone());
        self.fixed.iter_mut().for_each(|fixed| fixed.retain(|value| !build::used([value]).contains(id)));
    }

    /// The sources that `expr` has outside its fixed parts.
    fn varying(&self, expr: &Expr, fixed: &HashSet<Expr>) -> BTreeSet<Source> {
        let mut varying = BTreeSet::new();
        let _ = expr.apply(|part| {
            varying.extend(part.try_as_col().into_iter().flat_map(|it| self.column(&it.name).varying.clone()));
            Ok(if fixed.contains(part) { TreeNodeRecursion::Jump } else { TreeNodeRecursion::Continue })
        });
        varying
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
        let (used, tree) = (build::used([expr]), self.text(expr));
        let mut origin = Origin { tree, ..Origin::of_all(kind, used.iter().filter_map(|id| self.origins.get(id))) };
        if let Some(fixed) = self.fixed.as_ref().filter(|fixed| !fixed.is_empty()) {
            origin.varying = self.varying(expr, fixed);
        }
        Rc::new(origin)
    }

    fn conditions(&mut self, conditions: &[Expr]) {
        let mut keys = Vec::new();
        for condition in conditions.iter().filter_map(|condition| self.spellings.written_for(condition)) {
            let origin = self.origin(condition);
            if !origin.sources.is_empty() && !self.compares_copies(condition) {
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

    /// A subquery's equality with an outer column becomes one with a copy of its own column.
    fn compares_copies(&self, condition: &Expr) -> bool {
        let Expr::BinaryExpr(BinaryExpr { left, right, .. }) = condition else { return false };
        let sides = [left, right].map(|side| self.origins.get(&side.try_as_col()?.name));
        matches!(sides, [Some(left), Some(right)] if Rc::ptr_eq(left, right))
            && !self.spellings.trees.contains_key(condition)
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

/// What has one value in all rows that meet the condition.
fn fixed_by(condition: &Expr) -> Option<&Expr> {
    match condition {
        Expr::IsNull(value) => Some(value),
        Expr::BinaryExpr(BinaryExpr { left, op: Operator::Eq, right }) => match (&**left, &**right) {
            (value, Expr::Literal(..)) | (Expr::Literal(..), value) => Some(value),
            _ => None,
        },
        _ => None,
    }
}

/// What depends on no column, as `count(*)` doesn't, still depends on the rows of `tables`.
fn with_rows(origin: Rc<Origin>, tables: &Tables) -> Rc<Origin> {
    let mut origin = Rc::unwrap_or_clone(origin);
    origin.kind = origin.kind.max(DependencyKind::Expression);
    if origin.sources.is_empty() {
        origin.sources.extend(tables.iter().map(|table| Source { table: table.clone(), column: None }));
        origin.varying = origin.sources.clone();
    }
    Rc::new(origin)
}

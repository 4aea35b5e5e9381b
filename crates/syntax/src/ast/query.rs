//! Queries.

use skep_base::Span;

use super::{Call, ColumnDef, Expr, Ident, ObjectName, Property, RowFormat, Window};

/// `[WITH ...] body [ORDER BY ...] [CLUSTER BY ...] [DISTRIBUTE BY ...] [SORT BY ...] [LIMIT ...]`
///
/// The parser takes any mix of the BY clauses; which may go together is for the analyzer to say.
#[derive(Clone, Debug)]
pub struct Query {
    pub with: Vec<Cte>,
    pub body: QueryBody,
    pub order_by: Vec<OrderItem>,
    pub cluster_by: Vec<Expr>,
    pub distribute_by: Vec<Expr>,
    pub sort_by: Vec<OrderItem>,
    pub limit: Option<Limit>,
    pub span: Span,
}

impl Query {
    /// A query that is only a body.
    pub fn of(body: QueryBody, span: Span) -> Self {
        Self {
            with: Vec::new(),
            body,
            order_by: Vec::new(),
            cluster_by: Vec::new(),
            distribute_by: Vec::new(),
            sort_by: Vec::new(),
            limit: None,
            span,
        }
    }

    /// Whether any clause follows the body.
    pub fn has_trailing_clauses(&self) -> bool {
        !(self.order_by.is_empty()
            && self.cluster_by.is_empty()
            && self.distribute_by.is_empty()
            && self.sort_by.is_empty()
            && self.limit.is_none())
    }
}

/// `name [(column, ...)] AS (query)`
#[derive(Clone, Debug)]
pub struct Cte {
    pub name: Ident,
    pub columns: Vec<Ident>,
    pub query: Query,
}

#[derive(Clone, Debug)]
pub enum QueryBody {
    /// `FROM t SELECT ...` is the same tree as `SELECT ... FROM t`.
    Select(Box<Select>),
    Values(Values),
    /// A parenthesized query that has clauses both inside and outside the parentheses.
    Nested(Box<Query>),
    /// All set operators bind equally, from the left. `rest` is not empty.
    SetOperation {
        first: Box<Query>,
        rest: Vec<SetOperand>,
    },
}

#[derive(Clone, Debug)]
pub struct SetOperand {
    pub op: SetOp,
    pub all: bool,
    pub query: Query,
}

impl SetOperand {
    /// Whether both follow the same kind of UNION. A run of such operands makes one node of a plan.
    pub fn is_like_union(&self, other: &Self) -> bool {
        self.op == SetOp::Union && (self.op, self.all) == (other.op, other.all)
    }
}

/// `MINUS` is `Except`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOp {
    Union,
    Intersect,
    Except,
}

/// `VALUES (a [AS name], ...), ...`. The rows may differ in length.
#[derive(Clone, Debug)]
pub struct Values {
    pub rows: Vec<Vec<Expr>>,
    /// The aliases in the first row: one entry per column, or empty if there are none.
    pub aliases: Vec<Option<Ident>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Select {
    pub hints: Vec<Hint>,
    pub distinct: bool,
    /// With `transform`, the script's input.
    pub items: Vec<SelectItem>,
    pub transform: Option<Box<Transform>>,
    pub from: Option<Relation>,
    /// Lateral views in a branch of a multi-insert, which apply to the shared source. Empty anywhere else.
    pub lateral_views: Vec<LateralView>,
    pub filter: Option<Expr>,
    pub group_by: Option<GroupBy>,
    pub having: Option<Expr>,
    pub windows: Vec<NamedWindow>,
    pub qualify: Option<Expr>,
    pub span: Span,
}

/// `expr [[AS] alias | AS (alias, ...)]`. `*` and `t.*` are `ExprKind::Star`.
#[derive(Clone, Debug)]
pub struct SelectItem {
    pub expr: Expr,
    /// Several only for a table function.
    pub aliases: Vec<Ident>,
}

/// One entry of `/*+ name(argument, ...), ... */`, in lower case.
#[derive(Clone, Debug)]
pub struct Hint {
    pub name: String,
    pub arguments: Vec<String>,
}

/// `TRANSFORM(...) | MAP ... | REDUCE ... [row format] USING 'command' [AS columns] [row format]`
#[derive(Clone, Debug)]
pub struct Transform {
    pub input_format: Option<RowFormat>,
    pub record_writer: Option<String>,
    pub command: String,
    /// Empty without AS. A column without a declared type is a STRING.
    pub columns: Vec<ColumnDef>,
    pub output_format: Option<RowFormat>,
    pub record_reader: Option<String>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct GroupBy {
    /// Empty for `GROUP BY ()`. For `GROUP BY GROUPING SETS (...)`, the sets' distinct expressions in order.
    pub keys: Vec<Expr>,
    pub grouping: Grouping,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Grouping {
    Plain,
    Rollup,
    Cube,
    Sets(Vec<Vec<Expr>>),
}

#[derive(Clone, Debug)]
pub struct NamedWindow {
    pub name: Ident,
    pub window: Window,
}

#[derive(Clone, Debug)]
pub struct OrderItem {
    pub expr: Expr,
    pub descending: bool,
    /// `None` unless NULLS FIRST or LAST is written.
    pub nulls_first: Option<bool>,
}

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub offset: u64,
    pub count: u64,
}

/// What a FROM clause reads. Joins lean to the left unless parentheses say otherwise.
#[derive(Clone, Debug)]
pub struct Relation {
    pub kind: RelationKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum RelationKind {
    Table(Box<TableSource>),
    /// `(query) [AS] alias [(column, ...)]`, and also `[LATERAL] TABLE(VALUES ...) alias (column, ...)`.
    Derived {
        query: Box<Query>,
        alias: Option<Ident>,
        columns: Vec<Ident>,
    },
    Join(Box<Join>),
    LateralView {
        input: Box<Relation>,
        view: Box<LateralView>,
    },
    UniqueJoin(Vec<UniqueJoinSource>),
    TableFunction(Box<PartitionedTableFunction>),
}

/// `name [(properties)] [TABLESAMPLE (...)] [[AS] alias]`
#[derive(Clone, Debug)]
pub struct TableSource {
    pub name: ObjectName,
    pub properties: Vec<Property>,
    pub sample: Option<Sample>,
    pub alias: Option<Ident>,
}

#[derive(Clone, Debug)]
pub enum Sample {
    /// `BUCKET bucket OUT OF of [ON expr, ...]`
    Bucket {
        bucket: u32,
        of: u32,
        on: Vec<Expr>,
    },
    Percent(f64),
    Rows(u64),
    Bytes(u64),
}

#[derive(Clone, Debug)]
pub struct Join {
    pub left: Relation,
    pub kind: JoinKind,
    pub right: Relation,
    pub condition: JoinCondition,
}

/// A comma is `Inner`, with no condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Cross,
    Left,
    Right,
    Full,
    LeftSemi,
    LeftAnti,
}

#[derive(Clone, Debug)]
pub enum JoinCondition {
    None,
    On(Expr),
    Using(Vec<Ident>),
}

/// `LATERAL VIEW [OUTER] generator(...) alias [AS column, ...]`
#[derive(Clone, Debug)]
pub struct LateralView {
    pub outer: bool,
    pub generator: Call,
    pub alias: Ident,
    pub columns: Vec<Ident>,
    pub span: Span,
}

/// `[PRESERVE] table [alias] (key, ...)`
#[derive(Clone, Debug)]
pub struct UniqueJoinSource {
    pub preserve: bool,
    pub table: TableSource,
    pub keys: Vec<Expr>,
}

/// `name(ON input [PARTITION BY ...] [ORDER BY ...] [argument(expr), ...]) [alias]`, such as `noop` or `matchpath`.
#[derive(Clone, Debug)]
pub struct PartitionedTableFunction {
    pub name: Ident,
    pub input: Relation,
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<OrderItem>,
    pub arguments: Vec<(Ident, Expr)>,
    pub alias: Option<Ident>,
}

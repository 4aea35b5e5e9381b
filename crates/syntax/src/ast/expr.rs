//! Expressions.

use skep_base::Span;

use super::{DataType, Ident, ObjectName, OrderItem, Query};

/// An expression. Parentheses leave no node.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    /// A bare name. `t.c` is a `Field` of the `Column` `t`: only a scope can tell a table from a struct.
    Column(Ident),
    /// `base.name`
    Field {
        base: Box<Expr>,
        name: Ident,
    },
    /// `base[index]`
    Index {
        base: Box<Expr>,
        index: Box<Expr>,
    },
    /// `*`, `t.*` or `db.t.*`: a select item, or an argument that stands for several columns.
    Star(Option<ObjectName>),
    /// Prefix operators and the `IS [NOT] NULL | TRUE | FALSE` tests.
    Unary {
        op: UnaryOp,
        operand: Box<Expr>,
    },
    /// `a NOT LIKE b` and `a IS DISTINCT FROM b` are `NOT` of the plain form.
    Binary {
        op: BinaryOp,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// Two or more operands.
    And(Vec<Expr>),
    /// Two or more operands.
    Or(Vec<Expr>),
    Between {
        operand: Box<Expr>,
        low: Box<Expr>,
        high: Box<Expr>,
        negated: bool,
    },
    InList {
        operand: Box<Expr>,
        items: Vec<Expr>,
        negated: bool,
    },
    /// `operand [NOT] LIKE ANY | ALL (pattern, ...)`
    LikeQuantified {
        operand: Box<Expr>,
        quantifier: Quantifier,
        patterns: Vec<Expr>,
        negated: bool,
    },
    /// `(a, b, ...)`, which means `struct(a, b, ...)`. Two or more items.
    Tuple(Vec<Expr>),
    Case {
        operand: Option<Box<Expr>>,
        branches: Vec<(Expr, Expr)>,
        otherwise: Option<Box<Expr>>,
    },
    /// `CAST(operand AS ty [FORMAT 'pattern'])`
    Cast {
        operand: Box<Expr>,
        ty: DataType,
        format: Option<String>,
    },
    /// `INTERVAL value unit`, also written `1 DAY` or `'1-2' YEAR TO MONTH`. The value need not be a literal.
    Interval {
        value: Box<Expr>,
        unit: IntervalUnit,
    },
    /// Special forms become ordinary calls: `CURRENT_DATE` is `current_date()`, `EXTRACT(day FROM x)` is `day(x)`,
    /// `FLOOR(x TO day)` is `floor_day(x)`, `TRIM(LEADING c FROM x)` is `ltrim(x, c)`, and `_GBK 0xC4E3` is
    /// `decode(unhex('C4E3'), 'GBK')`.
    Call(Box<Call>),
    /// A scalar subquery.
    Subquery(Box<Query>),
    Exists(Box<Query>),
    /// With several columns, the operand is a `Tuple`.
    InSubquery {
        operand: Box<Expr>,
        query: Box<Query>,
        negated: bool,
    },
    /// `operand op ANY | SOME | ALL (query)`
    Quantified {
        operand: Box<Expr>,
        op: BinaryOp,
        quantifier: Quantifier,
        query: Box<Query>,
    },
    /// `DEFAULT`, in the VALUES or the select list of an INSERT.
    Default,
    /// A `?` of a prepared statement, numbered from 0. EXECUTE replaces them all before analysis.
    Parameter(usize),
}

/// Numbers keep their text, without suffix or sign: a minus is a `Unary`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Literal {
    Null,
    Boolean(bool),
    /// No suffix: `1`, `1.5`, `1e3`. Its type depends on its form and size.
    Number(String),
    /// `1Y`
    TinyInt(String),
    /// `1S`
    SmallInt(String),
    /// `1L`
    BigInt(String),
    /// `1F`
    Float(String),
    /// `1D`
    Double(String),
    /// `1BD`
    Decimal(String),
    /// With escapes resolved and adjacent literals joined.
    String(String),
    Date(String),
    Timestamp(String),
    TimestampLocalTz(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    Negative,
    Positive,
    BitNot,
    IsNull,
    IsNotNull,
    IsTrue,
    IsNotTrue,
    IsFalse,
    IsNotFalse,
}

impl UnaryOp {
    /// Whether it is written after its operand, with IS.
    pub fn is_test(self) -> bool {
        !matches!(self, Self::Not | Self::Negative | Self::Positive | Self::BitNot)
    }

    /// The name of the function that implements the operator.
    pub fn name(self) -> &'static str {
        match self {
            Self::Not => "not",
            Self::Negative => "negative",
            Self::Positive => "positive",
            Self::BitNot => "~",
            Self::IsNull => "isnull",
            Self::IsNotNull => "isnotnull",
            Self::IsTrue => "istrue",
            Self::IsNotTrue => "isnottrue",
            Self::IsFalse => "isfalse",
            Self::IsNotFalse => "isnotfalse",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Div,
    BitAnd,
    BitOr,
    BitXor,
    Concat,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    NullSafeEqual,
    Like,
    Rlike,
}

impl BinaryOp {
    /// The name of the function that implements the operator.
    pub fn name(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Modulo => "%",
            Self::Div => "div",
            Self::BitAnd => "&",
            Self::BitOr => "|",
            Self::BitXor => "^",
            Self::Concat => "concat",
            Self::Equal => "=",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::NullSafeEqual => "<=>",
            Self::Like => "like",
            Self::Rlike => "rlike",
        }
    }
}

/// `SOME` is `Any`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Any,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntervalUnit {
    Year,
    Month,
    YearToMonth,
    Day,
    Hour,
    Minute,
    Second,
    DayToSecond,
}

/// `name([DISTINCT] args | *) [WITHIN GROUP (ORDER BY ...)] [IGNORE | RESPECT NULLS] [OVER window]`
#[derive(Clone, Debug)]
pub struct Call {
    /// For a function of a database, `database.function`.
    pub name: Ident,
    pub args: Vec<Expr>,
    pub distinct: bool,
    /// `name(*)`; `args` is then empty.
    pub star: bool,
    pub within_group: Vec<OrderItem>,
    /// `Some(true)` for IGNORE NULLS, `Some(false)` for RESPECT NULLS.
    pub ignore_nulls: Option<bool>,
    pub over: Option<Window>,
}

impl Call {
    pub fn plain(name: Ident, args: Vec<Expr>) -> Self {
        Self { name, args, distinct: false, star: false, within_group: Vec::new(), ignore_nulls: None, over: None }
    }
}

/// What follows OVER. DISTRIBUTE, SORT and CLUSTER BY arrive as `partition_by` and `order_by`.
#[derive(Clone, Debug)]
pub struct Window {
    /// The named window that supplies the parts left out here.
    pub base: Option<Ident>,
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<OrderItem>,
    pub frame: Option<Frame>,
    pub span: Span,
}

/// A frame written without BETWEEN ends at the current row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub unit: FrameUnit,
    pub start: FrameBound,
    pub end: FrameBound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameUnit {
    Rows,
    Range,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameBound {
    UnboundedPreceding,
    Preceding(u64),
    CurrentRow,
    Following(u64),
    UnboundedFollowing,
}

/// One body for the shared and the mutable list of children.
macro_rules! children {
    ($kind:expr, $iter:ident $(, $mutable:tt)?) => {
        match $kind {
            ExprKind::Literal(_)
            | ExprKind::Column(_)
            | ExprKind::Star(_)
            | ExprKind::Subquery(_)
            | ExprKind::Exists(_)
            | ExprKind::Default
            | ExprKind::Parameter(_) => Vec::new(),
            ExprKind::Field { base: operand, .. }
            | ExprKind::Unary { operand, .. }
            | ExprKind::Cast { operand, .. }
            | ExprKind::Interval { value: operand, .. }
            | ExprKind::InSubquery { operand, .. }
            | ExprKind::Quantified { operand, .. } => vec![operand],
            ExprKind::Index { base: left, index: right } | ExprKind::Binary { left, right, .. } => vec![left, right],
            ExprKind::And(items) | ExprKind::Or(items) | ExprKind::Tuple(items) => items.$iter().collect(),
            ExprKind::Between { operand, low, high, .. } => vec![operand, low, high],
            ExprKind::InList { operand, items, .. } | ExprKind::LikeQuantified { operand, patterns: items, .. } => {
                std::iter::once(&$($mutable)? **operand).chain(items).collect()
            }
            ExprKind::Case { operand, branches, otherwise } => {
                let branches = branches.$iter().flat_map(|(when, then)| [when, then]);
                let operand = operand.$iter().map(|operand| &$($mutable)? **operand);
                operand.chain(branches).chain(otherwise.$iter().map(|otherwise| &$($mutable)? **otherwise)).collect()
            }
            ExprKind::Call(call) => {
                let Call { args, within_group, over, .. } = &$($mutable)? **call;
                let mut all: Vec<_> = args.$iter().collect();
                all.extend(within_group.$iter().map(|item| &$($mutable)? item.expr));
                if let Some(Window { partition_by, order_by, .. }) = over {
                    all.extend(partition_by);
                    all.extend(order_by.$iter().map(|item| &$($mutable)? item.expr));
                }
                all
            }
        }
    };
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind, span }
    }

    /// The expressions directly below this one, a window's keys included. Subqueries are not entered.
    pub fn children(&self) -> Vec<&Expr> {
        children!(&self.kind, iter)
    }

    pub fn children_mut(&mut self) -> Vec<&mut Expr> {
        children!(&mut self.kind, iter_mut, mut)
    }

    /// The query that this very node holds, if it is one of the subquery forms.
    pub fn subquery(&self) -> Option<&Query> {
        match &self.kind {
            ExprKind::Subquery(query)
            | ExprKind::Exists(query)
            | ExprKind::InSubquery { query, .. }
            | ExprKind::Quantified { query, .. } => Some(query),
            _ => None,
        }
    }

    /// Whether the test holds for this expression or any below it. Subqueries are not entered.
    pub fn any(&self, test: &dyn Fn(&Expr) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.any(test))
    }

    /// The text of a literal: a string's or a date's content, a number's sign and digits. `None` for NULL.
    pub fn literal_text(&self) -> Option<String> {
        match &self.kind {
            ExprKind::Literal(Literal::Null) => None,
            ExprKind::Literal(Literal::Boolean(value)) => Some(value.to_string()),
            ExprKind::Literal(
                Literal::Number(text)
                | Literal::TinyInt(text)
                | Literal::SmallInt(text)
                | Literal::BigInt(text)
                | Literal::Float(text)
                | Literal::Double(text)
                | Literal::Decimal(text)
                | Literal::String(text)
                | Literal::Date(text)
                | Literal::Timestamp(text)
                | Literal::TimestampLocalTz(text),
            ) => Some(text.clone()),
            ExprKind::Unary { op: UnaryOp::Negative, operand } => Some(format!("-{}", operand.literal_text()?)),
            _ => None,
        }
    }
}

//! What the analyzer hands on: DataFusion's logical plans, with a few nodes of our own.
//!
//! A plan is made of `TableScan`, `Values`, `EmptyRelation`, `Projection`, `Filter`, `Join`, `Aggregate`, `Window`,
//! `Sort`, `Limit`, `Union`, `Unnest` and the extension nodes [`Barrier`], [`Distribute`], [`Shared`] and
//! [`Transform`]. It holds no subquery expression, grouping set or implicit cast.
//!
//! Every column has a name of its own, such as `key#3`, without a qualifier. A name keeps its meaning from where it is
//! made to the top of the plan, so an expression can move without being rewritten. The branches of a union all give
//! the union's names. Grouping keys are plain columns; aggregates and window calls are wrapped in an alias. The mark of
//! a mark join is its last column.

pub mod build;
mod by_name;
mod hints;
mod nodes;
mod rename;
mod table;
pub mod walk;

use std::sync::Arc;

use datafusion_expr::LogicalPlan;
use skep_catalog::Table;
use skep_syntax::ast;
use skep_types::HiveType;

pub use by_name::ByName;
pub use hints::{JoinHints, JoinSide};
pub use nodes::{Barrier, Distribute, ScriptFormat, Shared, Transform, extension};
pub use rename::{with_fresh_names, with_names};
pub use table::{CONCEALED, FETCH_DELETED_ROWS, HiveTable, Sample, ScanColumn, ScanRole, VirtualColumn};

/// A plan and what its columns are to the user.
#[derive(Clone, Debug)]
pub struct Query {
    pub plan: LogicalPlan,
    pub columns: Vec<ResultColumn>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResultColumn {
    /// The name in a table or view made from the query.
    pub name: String,
    /// The name in a printed header, where `*` gives `table.column`.
    pub header: String,
    pub ty: HiveType,
}

impl ResultColumn {
    pub fn new(name: &str, ty: HiveType) -> Self {
        Self { name: name.to_owned(), header: name.to_owned(), ty }
    }
}

/// One destination of an INSERT, and the rows that go there.
#[derive(Clone, Debug)]
pub struct Write {
    pub destination: Destination,
    /// For a table: its data columns, then its dynamic partition columns, each cast to the declared type.
    pub query: Query,
}

#[derive(Clone, Debug)]
pub enum Destination {
    Table {
        table: Arc<Table>,
        /// The values of the leading partition columns, spelt as their type prints them. The others are dynamic.
        static_values: Vec<String>,
        overwrite: bool,
        if_not_exists: bool,
    },
    Directory(Box<ast::DirectoryDestination>),
}

/// An UPDATE, DELETE or MERGE. Its plans share the rows that they start from.
#[derive(Clone, Debug)]
pub struct Modification {
    pub table: Arc<Table>,
    /// Gives a row if a MERGE matches some row of the table more than once.
    pub ambiguous: Option<LogicalPlan>,
    /// Gives `ROW__ID` and `INPUT__FILE__NAME` of the rows to delete.
    pub deleted: Option<LogicalPlan>,
    /// Each gives the table's data columns and then its partition columns.
    pub inserts: Vec<LogicalPlan>,
}

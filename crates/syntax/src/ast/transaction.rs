//! Statements about transactional tables.

use skep_base::Span;

use super::{Expr, Ident, ObjectName, PartitionSpec, Relation, TableSource};

/// UPDATE, DELETE or MERGE. The first two have no source, and one clause whose condition is their WHERE.
#[derive(Clone, Debug)]
pub struct Modify {
    pub target: TableSource,
    /// `USING source ON condition`
    pub source: Option<(Relation, Expr)>,
    pub clauses: Vec<ModifyClause>,
}

/// `WHEN [NOT] MATCHED [AND condition] THEN action`
#[derive(Clone, Debug)]
pub struct ModifyClause {
    pub condition: Option<Expr>,
    pub action: ModifyAction,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ModifyAction {
    /// `UPDATE SET column = value, ...`
    Update(Vec<(Ident, Expr)>),
    Delete,
    /// `INSERT [(column, ...)] VALUES (value, ...)`, for a row of the source that matches none.
    Insert {
        columns: Vec<Ident>,
        values: Vec<Expr>,
    },
}

#[derive(Clone, Debug)]
pub enum TransactionStatement {
    Start {
        read_only: bool,
    },
    Commit,
    Rollback,
    /// `ABORT TRANSACTIONS id ...`
    Abort(Vec<i64>),
    ShowTransactions,
    ShowLocks(Subject),
    /// `SHOW COMPACTIONS [subject] filter`
    ShowCompactions {
        subject: Subject,
        filter: CompactionFilter,
    },
}

/// `COMPACTIONID = id | [TYPE 'type'] [STATUS 'state'] [LIMIT count]`
#[derive(Clone, Debug)]
pub struct CompactionFilter {
    pub id: Option<i64>,
    pub kind: Option<String>,
    pub state: Option<String>,
    pub limit: Option<usize>,
}

/// What SHOW LOCKS or SHOW COMPACTIONS asks about.
#[derive(Clone, Debug)]
pub enum Subject {
    Everything,
    Database(Ident),
    Table(ObjectName, Option<PartitionSpec>),
}

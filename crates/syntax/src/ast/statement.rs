//! Whole statements.

use super::{
    Access, Analyze, DataType, Ddl, Execute, Export, Expr, Ident, Import, Insert, Load, MaterializedView, Modify,
    ObjectName, Query, TransactionStatement,
};

#[derive(Clone, Debug)]
pub enum Statement {
    Query(Box<Query>),
    Insert(Box<Insert>),
    Modify(Box<Modify>),
    Transaction(TransactionStatement),
    MaterializedView(MaterializedView),
    Load(Box<Load>),
    Analyze(Box<Analyze>),
    Export(Box<Export>),
    Import(Box<Import>),
    Ddl(Box<Ddl>),
    Access(Access),
    Function(Box<FunctionStatement>),
    Explain {
        mode: ExplainMode,
        statement: Box<Statement>,
    },
    /// `PREPARE name FROM query`
    Prepare {
        name: Ident,
        query: Box<Query>,
        parameters: usize,
    },
    Execute(Execute),
}

/// Options that only choose how much of Hive's own plan is shown, such as EXTENDED, give `Plan`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExplainMode {
    Plan,
    Ast,
    /// Also `EXPLAIN CBO`.
    Logical,
    Analyze,
    /// The plan as JSON.
    Formatted,
    Dependency,
    /// `json` with FORMATTED.
    Authorization {
        json: bool,
    },
    Locks {
        json: bool,
    },
}

/// Statements about functions and macros.
#[derive(Clone, Debug)]
pub enum FunctionStatement {
    /// `CREATE [TEMPORARY] FUNCTION name AS 'class' [USING JAR 'uri', ...]`
    Create {
        name: ObjectName,
        temporary: bool,
        class: String,
        resources: Vec<(ResourceKind, String)>,
    },
    Drop {
        name: ObjectName,
        temporary: bool,
        if_exists: bool,
    },
    /// `CREATE TEMPORARY MACRO name(parameter type, ...) body`
    CreateMacro {
        name: Ident,
        parameters: Vec<(Ident, DataType)>,
        body: Expr,
    },
    DropMacro {
        name: Ident,
        if_exists: bool,
    },
    Show {
        pattern: Option<String>,
    },
    Describe {
        name: String,
        extended: bool,
    },
    Reload,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ResourceKind {
    Jar,
    File,
    Archive,
}

impl From<Ddl> for Statement {
    fn from(statement: Ddl) -> Self {
        Self::Ddl(Box::new(statement))
    }
}

impl From<FunctionStatement> for Statement {
    fn from(statement: FunctionStatement) -> Self {
        Self::Function(Box::new(statement))
    }
}
